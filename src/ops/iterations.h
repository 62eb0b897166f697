// The trips of a Loop, a Scan or a recurrent layer.
//
//   Iterations trips(node, first_states, length);
//   while (trips.count() < length) trips.Add(Body(trips.number(), trips.states()));
//
// That reads as if it unrolled the loop, and for the first trip it does. After that the count and
// the states are symbols and tensors in memory, and each `Add` passes over all the trips that the
// plans so far can run. The body is thus lowered only a few times.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "ops/node.h"

namespace radeonml::ops {

class Iterations {
 public:
  /// `most` bounds the count, if anything does.
  Iterations(const Node& node, Values states, std::optional<Size> most, bool must_unroll = false);

  const Size& count() const { return count_; }
  /// The count, as an index that kernels take as an argument.
  Expr number() const;
  const Values& states() const { return states_; }

  /// Takes a trip's states, and then a piece of each scan output, or none for one that is unwanted.
  void Add(std::span<const Value> results);

  /// The pieces of a scan output along a new first axis, after at least one trip. `length` equals
  /// the count.
  Tensor Stacked(size_t which, const Size& length) const;

 private:
  /// How a state gets from one trip to the next. A later place can stand in for an earlier one.
  enum class Place : uint8_t {
    kSame,    ///< It does not change.
    kHost,    ///< Its few elements are symbols, so shapes and conditions can use them with no wait.
    kStack,   ///< It is also a piece of a scan output, and is stored only there.
    kDevice,  ///< Two buffers take turns.
  };
  /// What a header assumes of a state.
  struct Form {
    Place place = Place::kSame;
    size_t stack = 0;
    std::vector<bool> varies;  ///< For each axis.

    bool operator==(const Form&) const = default;
  };
  struct Piece {
    DType dtype = DType::kUndefined;  ///< Undefined if it is unwanted.
    Shape shape;
  };

  bool Folds(std::span<const Value> results) const;
  void CheckPieces(std::span<const Value> pieces);
  void Unroll(std::span<const Value> states, std::span<const Value> pieces);
  Form FormAfter(size_t which, const Tensor& next, std::span<const Value> pieces) const;
  Handover HandoverOf(std::span<const Value> states, std::span<const Value> pieces) const;
  void TakeOver(std::span<const Value> examples);

  const Node& node_;
  std::optional<Size> most_;
  std::unique_ptr<Repeater> repeater_;  ///< Null if the loop is unrolled.
  Size count_;
  bool has_begun_ = false;
  Values states_;
  std::vector<Form> forms_;
  std::vector<Piece> pieces_;
  Values unrolled_;  ///< The pieces of each trip in turn.
  Keeping kept_states_;
  Keeping kept_pieces_;
};

}  // namespace radeonml::ops
