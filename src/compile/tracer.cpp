#include "compile/tracer.h"

#include <algorithm>
#include <exception>
#include <unordered_set>

#include "compile/boundary.h"
#include "compile/host_bytes.h"
#include "compile/slots.h"
#include "ir/interpreter.h"
#include "ops/lowering.h"
#include "passes/fusion.h"

namespace radeonml::compile {
namespace {

/// Unwinds the lowering when the follower has had enough.
struct Stopped : std::exception {};

/// What a segment computes, and where each result goes.
struct Results {
  std::vector<ir::Tensor> tensors;
  Addresses addresses;

  void Add(const ir::Tensor& tensor, const Address& address) {
    tensors.push_back(tensor);
    addresses[tensor.serial()] = address;
  }
  bool Has(const ir::Tensor& tensor) const { return addresses.contains(tensor.serial()); }
};

Segment::Place PlaceOf(const ir::Tensor& tensor, const Address& address) {
  return {tensor.dtype(),
          tensor.shape().dims(),
          {address.space, address.index, static_cast<size_t>(address.offset.value())}};
}

/// How far a trace has come. A jump puts it back to what it was at the header.
struct Progress {
  Slots slots;
  size_t segments = 0;
  size_t symbols = 0;
};

class Tracer {
 public:
  Tracer(const graph::CheckedModel& model, const Signature& signature, const PlanOptions& options,
         ops::StringTable& strings, Follower& follower)
      : model_(model),
        signature_(signature),
        options_(options),
        follower_(follower),
        lowering_(model,
                  {[this](const ir::Tensor& tensor) { return Read(tensor); },
                   [this](const ir::Tensor& tensor) { return ReadValues(tensor); },
                   [this] { return StartLoop(); },
                   [this](ops::HostCall call) { return EndInCall(std::move(call)); }},
                  strings, run_number_) {}

  void Run() {
    BindInputs();
    try {
      Finish(lowering_.Lower(signature_.outputs));
    } catch (const Stopped&) {
      return;
    }
  }

 private:
  class Loop;

  std::unique_ptr<ops::Repeater> StartLoop();

  void BindInputs() {
    InputMaker maker(lowering_.complexes);
    for (const Signature::Input& input : signature_.inputs) {
      const ops::Value& value =
          inputs_.emplace_back(maker.Make(model_.values[input.value].type, input));
      if (input.growth) views_.insert(value.tensor().serial());
      lowering_.Bind(input.value, value);
    }
    for (size_t i = 0; const ir::Tensor& input : maker.tensors())
      now_.slots.Store(input, {Space::kInput, i++});
    now_.slots.Store(run_number_, {Space::kRunNumber});
    now_.symbols = maker.symbol_count();
  }

  /// Adds those of `live` that a later segment could not compute for itself.
  void Carry(std::span<const ir::Tensor> live, Results& results) {
    for (const ir::Tensor& tensor : live) {
      if (tensor->knowledge != ir::Knowledge::kData || now_.slots.Has(tensor) ||
          results.Has(tensor) || views_.contains(tensor.serial())) {
        continue;
      }
      results.Add(tensor, {Space::kCarried, now_.slots.Take()});
    }
  }

  /// A map with the elements of `tensor` that can be given an address of its own.
  ir::Tensor Writable(const ir::Tensor& tensor, const Results& results) const {
    const bool is_free = !passes::IsFolded(tensor) && !now_.slots.Has(tensor) &&
                         !results.Has(tensor) && !views_.contains(tensor.serial());
    return is_free ? tensor : ir::Copy(tensor);
  }

  ir::Expr NextSymbol(DType dtype) {
    const size_t number = now_.symbols++;
    return ir::Symbol(number, dtype, follower_.Symbol(number));
  }

  HostTensor Read(const ir::Tensor& tensor) {
    EndInRead(tensor, /*is_symbolic=*/false);
    return follower_.ValueRead(now_.segments - 1);
  }

  std::vector<ir::Expr> ReadValues(const ir::Tensor& tensor) {
    EndInRead(tensor, /*is_symbolic=*/true);
    std::vector<ir::Expr> values(tensor.shape().Count().value());
    for (ir::Expr& value : values) value = NextSymbol(tensor.dtype());
    return values;
  }

  void EndInRead(const ir::Tensor& wanted, bool is_symbolic) {
    // The host reads from a fixed place, which a row of a stack does not have.
    const bool moves =
        now_.slots.Has(wanted) && now_.slots.stored().at(wanted.serial()).offset.symbolic();
    const ir::Tensor tensor = moves || views_.contains(wanted.serial()) ? ir::Copy(wanted) : wanted;
    // Unless the value is in memory already, all that is pending runs now, and is kept for later.
    std::vector<ir::Tensor> live;
    Results results;
    if (!now_.slots.Has(tensor)) {
      live = lowering_.LiveTensors();
      live.push_back(tensor);
      Carry(live, results);
    }
    const Address& address =
        (results.Has(tensor) ? results.addresses : now_.slots.stored()).at(tensor.serial());
    Segment segment{.read = Segment::Read{PlaceOf(tensor, address), is_symbolic}};
    std::vector<ir::Expr> sizes = KnownOutputs(segment);
    HandOver(std::move(segment), results, std::move(sizes));
    now_.slots.Store(std::move(results.addresses));
    if (!live.empty() && now_.slots.IsWorthSweeping()) now_.slots.Sweep(live);
  }

  /// The segment fills the outputs' buffers with their blanks, which the host then overwrites.
  std::vector<ir::Tensor> EndInCall(ops::HostCall call) {
    std::vector<ir::Tensor> live = lowering_.LiveTensors();
    Results results;
    Carry(live, results);
    Addresses kept = results.addresses;
    const auto place = [&](const ir::Tensor& tensor) -> Address {
      if (tensor.IsEmpty()) return {Space::kCarried};
      if (results.Has(tensor)) return results.addresses.at(tensor.serial());
      const Address address{Space::kCarried, now_.slots.Take()};
      const ir::Tensor copy = ir::Copy(tensor);
      copy.Attribute(lowering_.current());
      results.Add(copy, address);
      return kept[copy.serial()] = address;
    };
    Segment segment{.call = Segment::Call{.function = std::move(call.function)}};
    for (const ir::Tensor& input : call.inputs)
      segment.call->inputs.push_back(PlaceOf(input, place(input)));
    std::vector<ir::Tensor> outputs;
    for (const ir::Tensor& blank : call.blanks) {
      const Address address = place(blank);
      segment.call->outputs.push_back(PlaceOf(blank, address));
      outputs.push_back(blank.IsEmpty() ? blank : ir::Input(blank.dtype(), blank.shape()));
      if (blank.IsEmpty()) continue;
      kept.erase(results.tensors.back().serial());
      kept[live.emplace_back(outputs.back()).serial()] = address;
    }
    std::vector<ir::Expr> sizes = KnownOutputs(segment);
    HandOver(std::move(segment), results, std::move(sizes));
    now_.slots.Store(std::move(kept));
    if (now_.slots.IsWorthSweeping()) now_.slots.Sweep(live);
    return outputs;
  }

  /// Lists the plain tensors that have been lowered, and returns their sizes.
  std::vector<ir::Expr> KnownOutputs(Segment& segment) const {
    std::vector<ir::Expr> sizes;
    for (const graph::ValueId output : signature_.outputs) {
      const std::optional<ops::Value>& value = lowering_.Peek(output);
      const graph::Type& type = model_.values[output].type;
      runtime::DeviceValue& known = segment.outputs.emplace_back();
      if (!value || type.kind != graph::Type::Kind::kTensor) continue;
      known = runtime::DeviceTensor{type.dtype, Dims(value->tensor().Rank())};
      AddSizes(*value, sizes);
    }
    return sizes;
  }

  static void AddSizes(const ops::Value& value, std::vector<ir::Expr>& sizes) {
    std::vector<ir::Tensor> tensors;
    value.AddTensorsTo(tensors);
    for (const ir::Tensor& tensor : tensors) {
      std::ranges::transform(tensor.shape(), std::back_inserter(sizes), &ir::Size::expr);
    }
  }

  void Finish(const ops::Values& values) {
    Segment segment;
    std::vector<ir::Tensor> outputs;
    std::vector<ir::Expr> sizes;
    std::unordered_map<size_t, Address> appended;
    for (size_t i = 0; i < values.size(); ++i) {
      segment.outputs.push_back(LayOutOutput(model_.values[signature_.outputs[i]].type, values[i],
                                             lowering_.complexes, outputs));
      AddSizes(values[i], sizes);
      if (const Signature::Input* input = signature_.AppendedTo(i)) {
        appended[outputs.size() - 1] = KeepNewRows(*input, outputs.back());
      }
    }
    Results results;
    std::vector<size_t> positions;
    for (size_t i = 0; i < outputs.size(); ++i) {
      if (outputs[i].IsEmpty()) continue;
      results.Add(Writable(outputs[i], results), {Space::kScratch});
      positions.push_back(i);
    }
    for (size_t i = 0; i < positions.size(); ++i) {
      Address address = appended[positions[i]];
      address.space = Space::kOutput;
      address.index = positions[i];
      if (options_.in_order) {  // It may overwrite an input, so it is copied out last.
        results.addresses.erase(results.tensors[i].serial());
        results.Add(ir::Copy(results.tensors[i]), address);
      } else {
        results.addresses[results.tensors[i].serial()] = address;
      }
    }
    HandOver(std::move(segment), results, std::move(sizes));
  }

  /// Replaces an output that begins with `input` by its new rows, and returns where in the stack
  /// they go.
  Address KeepNewRows(const Signature::Input& input, ir::Tensor& output) const {
    const int axis = input.growth->axis;
    const ir::Tensor& past = inputs_[&input - signature_.inputs.data()].tensor();
    if (output.Rank() != past.Rank()) {
      Fail(Status::kBadParameter, "the state of input {:?} would change its rank",
           model_.values[input.value].name);
    }
    const ir::Size first = past.IsEmpty() || input.growth->may_replace_rows ? 0 : past.Dim(axis);
    const ir::Origin origin = output->origin;
    output = RowsFrom(output, axis, first);
    output.Attribute(origin);
    return {.offset = first * output.Dim(1) * (BitWidth(output.dtype()) / 8),
            .overlays = past.IsEmpty() || first > 0 ? ir::Tensor() : past->operands.front()};
  }

  /// Ends a segment. The follower plans it unless an earlier trace has.
  void HandOver(Segment&& segment, const Results& results, std::vector<ir::Expr> exports) {
    const auto plan = [&] {
      segment.plan = MakePlan(results.tensors, now_.slots.stored(), results.addresses, options_);
      segment.node = lowering_.current();
      segment.plan.guards = guards_.Take();
      segment.plan.exports = std::move(exports);
      segment.host_bytes = host_bytes_.Of(segment.plan);
      return std::move(segment);
    };
    bool goes_on = false;
    try {
      goes_on = follower_.Take(now_.segments++, plan);
    } catch (const NamedError&) {
      throw;
    } catch (const ir::NodeError& fault) {
      ops::FailInNode(model_, fault.origin(), fault);
    } catch (const Error& error) {
      throw NamedError(error);  // It is not the error of the node that is being lowered.
    }
    if (!goes_on) throw Stopped();
    guards_.Take();
  }

  const graph::CheckedModel& model_;
  const Signature& signature_;
  const PlanOptions& options_;
  Follower& follower_;
  ir::GuardScope guards_;
  const ir::Tensor run_number_ = ir::Input(DType::kUInt32, {});
  ops::Lowering lowering_;
  ops::Values inputs_;
  /// The inputs that are views of stacks, which any segment can make anew.
  std::unordered_set<uint64_t> views_;
  Progress now_;
  HostBytes host_bytes_;
};

class Tracer::Loop final : public ops::Repeater {
 public:
  explicit Loop(Tracer& tracer) : tracer_(tracer), slots_(tracer.now_.slots) {}
  Loop(const Loop&) = delete;
  Loop& operator=(const Loop&) = delete;
  ~Loop() override {
    for (const size_t slot : states_) slots_.Release(slot);
    for (const size_t slot : stacks_) slots_.Release(slot);
  }

  void Enter(const ops::Handover& handover) override {
    const std::vector<ir::Tensor> live = tracer_.lowering_.LiveTensors();
    Results results;
    tracer_.Carry(live, results);
    Addresses carried = results.addresses;
    while (stacks_.size() < handover.rows.size()) slots_.Hold(stacks_.emplace_back(slots_.Take()));
    for (const size_t slot : std::exchange(states_, {})) slots_.Release(slot);
    for (const ir::Tensor& state : handover.states) {
      slots_.Hold(states_.emplace_back(slots_.Take()));
      if (!state.IsEmpty())
        results.Add(tracer_.Writable(state, results), {Space::kCarried, states_.back()});
    }
    Jump({tracer_.now_.segments + 1, tracer_.now_.symbols}, handover, results);
    slots_.Store(std::move(carried));
    slots_.Sweep(live);
    header_ = tracer_.now_;
    TakeValues(handover);
  }

  void Repeat(const ops::Handover& handover) override {
    Segment::Jump jump{header_.segments, header_.symbols};
    Results results;
    for (size_t i = 0; i < states_.size(); ++i) {
      const ir::Tensor& state = handover.states.at(i);
      const bool stays = slots_.Has(state) &&
                         slots_.stored().at(state.serial()).space == Space::kCarried &&
                         slots_.stored().at(state.serial()).index == states_[i];
      if (stays || state.IsEmpty()) continue;
      const size_t next = jump.swaps.emplace_back(states_[i], slots_.Take()).second;
      results.Add(tracer_.Writable(state, results), {Space::kCarried, next});
    }
    Jump(std::move(jump), handover, results);
    tracer_.now_ = header_;
    TakeValues(handover);
  }

  ir::Expr Value(size_t which) const override { return values_.at(which); }

  ir::Tensor State(size_t which, DType dtype, const ir::Shape& shape) override {
    return InSlot(states_.at(which), dtype, 0, shape);
  }

  ir::Tensor Stack(size_t which, DType dtype, const ir::Size& first,
                   const ir::Shape& shape) override {
    return InSlot(stacks_.at(which), dtype, first * (BitWidth(dtype) / 8), shape);
  }

 private:
  ir::Tensor InSlot(size_t slot, DType dtype, const ir::Size& offset, const ir::Shape& shape) {
    if (shape.IsEmpty()) return ir::FromElements(dtype, shape, {});
    ir::Tensor tensor = ir::Input(dtype, shape);
    slots_.Store(tensor, {Space::kCarried, slot, offset});
    return tensor;
  }

  void Jump(Segment::Jump jump, const ops::Handover& handover, Results& results) {
    for (size_t i = 0; const auto& [row, position, most_rows] : handover.rows) {
      const size_t slot = stacks_.at(i++);
      if (row.IsNull() || row.IsEmpty()) continue;
      const ir::Size stride =
          ops::RowStride(row.dtype(), row.shape()) * (BitWidth(row.dtype()) / 8);
      const int64_t limit = std::min({tracer_.options_.memory_bytes,
                                      tracer_.options_.target.capabilities.max_buffer_bytes,
                                      uint64_t{ir::Size::kLargestSymbolic}});
      const ir::Size room = ir::Size(limit) / stride;
      if (position >= room) {
        Fail(Status::kOutOfMemory,
             "a scan output has outgrown the {} bytes that one buffer may take", limit);
      }
      results.Add(tracer_.Writable(row, results),
                  {Space::kCarried, slot, position * stride, Min(most_rows, room) * stride});
    }
    for (const ir::Tensor& result : results.tensors) result.Attribute(tracer_.lowering_.current());
    jump.symbol_count = handover.values.size();
    Segment segment{.jump = std::move(jump)};
    std::vector<ir::Expr> exports = tracer_.KnownOutputs(segment);
    exports.insert(exports.end(), handover.values.begin(), handover.values.end());
    tracer_.HandOver(std::move(segment), results, std::move(exports));
  }

  void TakeValues(const ops::Handover& handover) {
    values_.clear();
    for (const ir::Expr& value : handover.values)
      values_.push_back(tracer_.NextSymbol(value.dtype()));
  }

  Tracer& tracer_;
  Slots& slots_;
  std::vector<size_t> states_;
  std::vector<size_t> stacks_;
  Progress header_;
  std::vector<ir::Expr> values_;
};

std::unique_ptr<ops::Repeater> Tracer::StartLoop() { return std::make_unique<Loop>(*this); }

}  // namespace

void Trace(const graph::CheckedModel& model, const Signature& signature, const PlanOptions& options,
           ops::StringTable& strings, Follower& follower) {
  Tracer(model, signature, options, strings, follower).Run();
}

}  // namespace radeonml::compile
