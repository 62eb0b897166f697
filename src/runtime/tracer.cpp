#include "runtime/tracer.h"

#include <algorithm>
#include <exception>
#include <map>
#include <set>

#include "ops/lowering.h"
#include "passes/fusion.h"

namespace radeonml::runtime {
namespace {

using Space = Address::Space;

/// Unwinds the lowering when the handler has had enough.
struct Stopped : std::exception {};

class Tracer {
 public:
  Tracer(const import::CheckedModel& model, const Signature& signature, const PlanOptions& options,
         const StretchHandler& handle)
      : model_(model),
        signature_(signature),
        options_(options),
        handle_(handle),
        lowering_(
            model, [this](const ir::Tensor& tensor) { return Read(tensor); }, strings_,
            ir::Input(DType::kUInt32, {})) {}

  void Run() {
    BindInputs();
    try {
      std::vector<ir::Tensor> outputs;
      for (const ops::Value& value : lowering_.Lower(signature_.outputs))
        value.AddTensorsTo(outputs);
      Finish(outputs);
    } catch (const Stopped&) {
      return;
    }
  }

 private:
  /// Marks each size that the model leaves open. Dimensions of one name share their mark.
  void BindInputs() {
    std::map<std::string, ir::Size> named;
    for (size_t i = 0; const auto& [value, dims] : signature_.inputs) {
      const import::Type& type = model_.values[value].type;
      ir::Shape shape;
      for (size_t axis = 0; axis < dims.size(); ++axis) {
        const import::Dim dim = type.shape ? (*type.shape)[axis] : import::Dim{};
        const ir::Size size = dim.size ? ir::Size(dims[axis]) : ir::Size::Marked(dims[axis]);
        shape.push_back(dim.name.empty() ? size : named.try_emplace(dim.name, size).first->second);
      }
      const ir::Tensor input = ir::Input(type.dtype, std::move(shape));
      stored_[input.serial()] = {Space::kInput, i++};
      lowering_.Bind(value, input);
    }
  }

  HostTensor Read(const ir::Tensor& tensor) {
    // Unless the value is in memory already, all that is pending runs now, and is kept for later.
    std::vector<ir::Tensor> live;
    if (!stored_.contains(tensor.serial())) {
      live = lowering_.LiveTensors();
      live.push_back(tensor);
    }
    std::vector<ir::Tensor> results;
    Addresses wanted;
    for (const ir::Tensor& kept : live) {
      if (kept->knowledge != ir::Knowledge::kData || stored_.contains(kept.serial()) ||
          wanted.contains(kept.serial())) {
        continue;
      }
      wanted[kept.serial()] = {Space::kCarried, TakeSlot()};
      results.push_back(kept);
    }
    const Stretch::Read read = {tensor, (results.empty() ? stored_ : wanted).at(tensor.serial())};

    std::optional<HostTensor> value;
    try {
      value = handle_([&] {
        return Stretch{{MakePlan(results, stored_, wanted, options_)}, read, KnownOutputDims()};
      });
    } catch (const Error& error) {
      throw ops::NamedError(error);
    }
    if (!value) throw Stopped();
    if (!results.empty()) KeepOnly(live);
    stored_.merge(wanted);
    return *value;
  }

  size_t TakeSlot() {
    return free_slots_.empty() ? slots_++ : free_slots_.extract(free_slots_.begin()).value();
  }

  void KeepOnly(const std::vector<ir::Tensor>& live) {
    std::set<uint64_t> serials;
    for (const ir::Tensor& tensor : live) serials.insert(tensor.serial());
    std::erase_if(stored_, [&](const auto& entry) {
      const bool is_dead = entry.second.space == Space::kCarried && !serials.contains(entry.first);
      if (is_dead) free_slots_.insert(entry.second.index);
      return is_dead;
    });
  }

  std::vector<std::optional<Dims>> KnownOutputDims() const {
    std::vector<std::optional<Dims>> dims;
    for (const import::ValueId output : signature_.outputs) {
      const ir::Tensor tensor = lowering_.Peek(output).value_or(ops::Value()).tensor();
      dims.push_back(tensor.IsNull() ? std::nullopt : std::optional(tensor.shape().dims()));
    }
    return dims;
  }

  void Finish(const std::vector<ir::Tensor>& outputs) {
    std::vector<ir::Tensor> results;
    std::vector<size_t> positions;
    std::set<uint64_t> taken;
    for (size_t i = 0; i < outputs.size(); ++i) {
      const ir::Tensor& output = outputs[i];
      if (output.IsEmpty()) continue;
      const bool is_computed = !passes::IsFolded(output) && !stored_.contains(output.serial()) &&
                               taken.insert(output.serial()).second;
      results.push_back(is_computed ? output : ir::Copy(output));
      positions.push_back(i);
    }
    Addresses wanted;
    for (size_t i = 0; i < positions.size(); ++i) {
      // An output that may overwrite an input is made in scratch memory, and copied out last.
      if (options_.in_order) results.push_back(ir::Copy(results[i]));
      wanted[(options_.in_order ? results.back() : results[i]).serial()] = {Space::kOutput,
                                                                            positions[i]};
    }
    handle_([&] {
      return Stretch{
          {MakePlan(results, stored_, wanted, options_)}, std::nullopt, KnownOutputDims()};
    });
  }

  const import::CheckedModel& model_;
  const Signature& signature_;
  const PlanOptions& options_;
  const StretchHandler& handle_;
  ops::StringTable strings_;
  ops::Lowering lowering_;
  Addresses stored_;
  size_t slots_ = 0;
  std::set<size_t> free_slots_;
};

}  // namespace

void Trace(const import::CheckedModel& model, const Signature& signature,
           const PlanOptions& options, const StretchHandler& handle) {
  Tracer(model, signature, options, handle).Run();
}

}  // namespace radeonml::runtime
