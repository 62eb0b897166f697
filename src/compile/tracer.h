// From a model to plans. A run is cut into *segments* wherever the host needs a value from the
// device, and at the header of each loop. A static model without loops is a single one.
#pragma once

#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "compile/plan.h"
#include "compile/signature.h"
#include "executable/instance.h"
#include "ops/carriers.h"
#include "runtime/device_value.h"

namespace radeonml::compile {

/// It ends in a read, in a call, in a jump, or else with the run's outputs.
struct Segment {
  /// A tensor that the host reads or writes.
  struct Place {
    DType dtype = DType::kUndefined;
    Dims dims;
    executable::Address address;
  };
  struct Read {
    Place place;
    /// Whether its elements are the next symbols. Otherwise each value has segments of its own.
    bool is_symbolic = false;
  };
  /// Of an operator of the application's.
  struct Call {
    std::vector<Place> inputs;
    std::vector<Place> outputs;
    std::function<std::vector<HostTensor>(std::vector<HostTensor>)> function;
  };
  /// To the header of a loop, which comes next when the loop starts.
  struct Jump {
    size_t header = 0;        ///< How many segments lead to it, from the start of the run.
    size_t first_symbol = 0;  ///< The plan's last exports replace the symbols from this one on.
    size_t symbol_count = 0;
    /// Carried tensors that change places: a state, and the next one.
    std::vector<std::pair<size_t, size_t>> swaps;
  };

  bool is_last() const { return !read && !call && !jump; }

  Plan plan;
  size_t host_bytes = 0;            ///< Roughly, what it takes.
  ir::Origin node = ir::kNoOrigin;  ///< That reads, calls or jumps.
  std::optional<Read> read;
  std::optional<Call> call;
  std::optional<Jump> jump;
  /// Each output without elements, if it is known by then. Their tensors are numbered in order, and
  /// the sizes of those are the plan's first exports.
  std::vector<runtime::DeviceValue> outputs;
};

/// Runs the segments of a trace, and so tells it which way to go.
class Follower {
 public:
  virtual ~Follower() = default;

  /// Is handed each segment in turn, as a function that plans it. `position` counts those that lead
  /// to it, so it goes back after a jump. Returns whether to go on.
  virtual bool Take(size_t position, const std::function<Segment()>& plan) = 0;
  virtual Scalar Symbol(size_t number) const = 0;
  /// What that segment has read, if it is not symbolic.
  virtual HostTensor ValueRead(size_t position) const = 0;
};

/// Lowers the model from the start. Wherever symbols pass the guards of the same segments, the
/// trace goes the same way and numbers its buffers alike. So segments of different traces can
/// follow one another, for as long as they share their `strings`.
void Trace(const graph::CheckedModel& model, const Signature& signature, const PlanOptions& options,
           ops::StringTable& strings, Follower& follower);

}  // namespace radeonml::compile
