// The way of a run through a model's segments. It follows those of the cache for as long as one
// admits the symbols, and has the compiler trace the model for any that is missing.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "session/context.h"
#include "session/segment_cache.h"

namespace radeonml::session {

/// What is done with each segment on the way.
class Visitor {
 public:
  virtual ~Visitor() = default;

  /// `times` counts this walk's visits to it, or is 0 if it is not listed. Returns whether to go
  /// on. If the segment reads, `value` is then what it has read.
  virtual bool Visit(const Segment& segment, std::span<const Scalar> symbols, size_t times,
                     std::optional<HostTensor>& value) = 0;
};

/// It keeps its memory from one walk to the next.
class Walker final : private compile::Follower {
 public:
  /// A segment of the last walk, and how often it came there.
  struct Visited {
    std::shared_ptr<Segment> segment;
    size_t times = 0;
  };
  /// So many distinct ones are listed. Only a long loop that is unrolled has more.
  static constexpr size_t kMostListed = 1024;

  Walker(Context& context, const graph::CheckedModel& model) : context_(context), model_(model) {}

  /// Starts a walk. Returns a digest that is the same only for one that starts alike.
  Digest Start(const Signature& signature, const compile::PlanOptions& options);
  /// Goes to the end of the run, or until the visitor stops. `load` may be empty.
  void Walk(const Signature& signature, const compile::PlanOptions& options,
            ops::StringTable& strings, std::function<void(Segment&)> load, Visitor& visitor);

  const std::vector<Visited>& visited() const { return visited_; }
  template <typename Function>
  void ForEachSegment(const Function& function) const {
    cache_.ForEach(function);
  }
  /// Drops the least recently used segment that this walk has not come to. False if there is none.
  bool Evict() { return cache_.EvictBefore(walks_); }
  void Forget();

 private:
  /// The point before a segment.
  struct Point {
    Digest key;
    std::optional<HostTensor>
        value;  ///< That the segment before it has read, if it is not symbolic.
  };

  bool Take(size_t position, const std::function<compile::Segment()>& plan) override;
  Scalar Symbol(size_t number) const override { return symbols_.at(number); }
  HostTensor ValueRead(size_t position) const override {
    return points_.at(position + 1).value.value();
  }

  void Follow();
  /// False if it no longer admits the symbols once it is loaded: other kernels bring other guards.
  bool Enter(const std::shared_ptr<Segment>& segment);
  void Jump(const Segment& segment);

  Context& context_;
  const graph::CheckedModel& model_;
  SegmentCache cache_;
  uint64_t walks_ = 0;
  std::function<void(Segment&)> load_;
  Visitor* visitor_ = nullptr;
  /// From the start to where the walk is. A jump cuts both back to the loop's header.
  std::vector<Point> points_;
  std::vector<Scalar> symbols_;
  size_t earliest_header_ = 0;  ///< Of the jumps since the trace last had its turn.
  bool is_over_ = false;
  std::vector<Visited> visited_;
};

}  // namespace radeonml::session
