#include "runtime/executor.h"

#include <algorithm>

#include "base/hash.h"
#include "base/lru_cache.h"
#include "ops/lowering.h"
#include "ops/registry.h"
#include "runtime/summary.h"
#include "runtime/tracer.h"

namespace radeonml::runtime {
namespace {

/// Enough for a few viewports of a static model, or for the stretches of a dynamic one.
constexpr size_t kCachedStretches = 128;

uint64_t Hash(const Signature& signature) {
  uint64_t hash = signature.inputs.size();
  for (const Signature::Input& input : signature.inputs) {
    hash = HashCombine(HashCombine(hash, input.value), input.dims.size());
    for (const int64_t dim : input.dims) hash = HashCombine(hash, dim);
  }
  for (const import::ValueId output : signature.outputs) hash = HashCombine(hash, output);
  return hash;
}

bool OverwritesAnInput(std::span<const DeviceTensor> inputs,
                       std::span<const DeviceTensor> outputs) {
  return std::ranges::find_first_of(inputs, outputs, {}, &DeviceTensor::buffer,
                                    &DeviceTensor::buffer) != inputs.end();
}

}  // namespace

import::Options ImportOptions() {
  return {
      .has_lowering = [](std::string_view domain,
                         std::string_view op) { return ops::FindOperator(domain, op) != nullptr; },
      .supports_type =
          [](const import::Type& type) {
            const import::Type* innermost = &type;
            while (innermost->element) innermost = innermost->element.get();
            return innermost->kind == import::Type::Kind::kTensor &&
                   ops::CarrierOf(innermost->dtype) != DType::kUndefined;
          }};
}

class Executor::Impl {
 public:
  Impl(std::shared_ptr<Context> context, std::shared_ptr<const import::CheckedModel> model)
      : context_(std::move(context)),
        model_(std::move(model)),
        runner_(*context_),
        schedule_(context_->target().schedule) {}

  std::shared_ptr<Stretch> FirstStretch(const Signature& signature) {
    const uint64_t key = FirstKey(signature, /*in_order=*/false);
    std::shared_ptr<Stretch> stretch = stretches_.Find(key);
    if (stretch) return stretch;
    Trace(*model_, signature, Options(false), [&](const std::function<Stretch()>& plan) {
      stretch = stretches_.Insert(key, plan());
      return std::nullopt;
    });
    return stretch;
  }

  std::shared_ptr<Stretch> Prepare(const Signature& signature) {
    ProveMatrixUnits();
    std::shared_ptr<Stretch> stretch = FirstStretch(signature);
    NamingFaults([&] { runner_.Prepare(stretch->program); });
    return stretch;
  }

  void Run(const Signature& signature, std::span<const DeviceTensor> inputs,
           std::span<DeviceTensor> outputs, std::vector<double>* step_seconds) {
    ProveMatrixUnits();
    const bool in_order = OverwritesAnInput(inputs, outputs);
    const Binding binding(runner_, inputs);
    last_signature_ = 0;
    last_run_.clear();

    // Follow the stretches of earlier runs for as long as the values read are theirs.
    uint64_t key = FirstKey(signature, in_order);
    std::vector<HostTensor> reads;
    const auto run = [&](const std::shared_ptr<Stretch>& stretch) -> std::optional<HostTensor> {
      if (!stretch->read) BindOutputs(*stretch, signature, outputs);
      NamingFaults([&] {
        step_seconds ? runner_.Time(stretch->program, *step_seconds)
                     : runner_.Run(stretch->program);
      });
      last_run_.push_back(stretch);
      if (!stretch->read) {
        last_signature_ = Hash(signature);
        return std::nullopt;
      }
      reads.push_back(
          runner_.Read(stretch->program, stretch->read->address, stretch->read->tensor));
      key = HashCombine(key, reads.back().ContentHash());
      return reads.back();
    };
    while (const std::shared_ptr<Stretch> stretch = stretches_.Find(key)) {
      if (!run(stretch)) return;
    }

    // Lower again, past what has run already, and plan the rest as it comes.
    size_t position = 0;
    Trace(*model_, signature, Options(in_order), [&](const std::function<Stretch()>& plan) {
      if (position++ < reads.size()) return std::optional(reads[position - 1]);
      const std::shared_ptr<Stretch> known = stretches_.Find(key);
      return run(known ? known : stretches_.Insert(key, plan()));
    });
  }

  PlanSummary Summarize(const Signature& signature) {
    PlanSummary summary;
    for (const auto& stretch :
         last_signature_ == Hash(signature) ? last_run_ : std::vector{Prepare(signature)}) {
      AddToSummary(stretch->program, *model_, summary);
      summary.complete = !stretch->read;
    }
    return summary;
  }

 private:
  /// Lends a run's buffers to the runner, which must not keep the caller's tensors alive after it.
  class Binding {
   public:
    Binding(Runner& runner, std::span<const DeviceTensor> inputs) : runner_(runner) {
      runner_.inputs.reserve(inputs.size());
      for (const DeviceTensor& input : inputs) runner_.inputs.push_back(input.buffer);
    }
    Binding(const Binding&) = delete;
    Binding& operator=(const Binding&) = delete;
    ~Binding() {
      runner_.inputs.clear();
      runner_.outputs.clear();
    }

   private:
    Runner& runner_;
  };

  uint64_t FirstKey(const Signature& signature, bool in_order) const {
    return HashCombine(HashCombine(Hash(signature), in_order ? 1 : 0),
                       static_cast<uint64_t>(schedule_));
  }

  PlanOptions Options(bool in_order) const {
    PlanOptions options{context_->target(),
                        context_->device().info().backend == device::Backend::kHost, in_order};
    options.target.schedule = schedule_;
    return options;
  }

  void ProveMatrixUnits() {
    if (schedule_ != codegen::Schedule::kMatrix || is_proven_) return;
    const auto is_float16 = [](const import::Value& value) {
      return value.type.dtype == DType::kFloat16;
    };
    const bool may_use_them =
        context_->target().float16_operands || std::ranges::any_of(model_->values, is_float16);
    if (may_use_them && !context_->MatrixUnitsAreSound()) schedule_ = codegen::Schedule::kTiled;
    is_proven_ = true;
  }

  template <typename Function>
  void NamingFaults(const Function& function) const {
    try {
      function();
    } catch (const ir::IndexFault& fault) {
      ops::FailOnIndex(*model_, fault.origin());
    }
  }

  void BindOutputs(const Stretch& last, const Signature& signature,
                   std::span<DeviceTensor> outputs) {
    own_outputs_.resize(outputs.size());
    for (size_t i = 0; i < outputs.size(); ++i) {
      const import::Value& value = model_->values[signature.outputs[i]];
      const Dims& dims = *last.output_dims[i];
      DeviceTensor& output = outputs[i];
      if (!output.buffer) {
        std::shared_ptr<device::Buffer>& own = own_outputs_[i];
        const size_t bytes = ByteSize(value.type.dtype, dims);
        if (own.use_count() != 1 || own->size() < bytes) own = context_->device().Allocate(bytes);
        output.dtype = value.type.dtype;
        output.dims = dims;
        output.buffer = own;
      } else if (output.dims != dims) {
        Fail(Status::kBadParameter, "output {:?} is {}, and the tensor bound to it is {}",
             value.name, Describe(value.type.dtype, dims), Describe(output.dtype, output.dims));
      }
      runner_.outputs.push_back(output.buffer);
    }
  }

  std::shared_ptr<Context> context_;
  std::shared_ptr<const import::CheckedModel> model_;
  Runner runner_;
  codegen::Schedule schedule_;
  bool is_proven_ = false;
  /// By the signature, and the values that were read before the stretch.
  LruCache<Stretch> stretches_{kCachedStretches};
  Buffers own_outputs_;
  uint64_t last_signature_ = 0;
  std::vector<std::shared_ptr<Stretch>> last_run_;
};

Executor::Executor(std::shared_ptr<Context> context,
                   std::shared_ptr<const import::CheckedModel> model)
    : impl_(std::make_unique<Impl>(std::move(context), std::move(model))) {}

Executor::~Executor() = default;

std::vector<std::optional<Dims>> Executor::OutputDims(const Signature& signature) {
  return impl_->FirstStretch(signature)->output_dims;
}

void Executor::Prepare(const Signature& signature) { impl_->Prepare(signature); }

void Executor::Run(const Signature& signature, std::span<const DeviceTensor> inputs,
                   std::span<DeviceTensor> outputs, std::vector<double>* step_seconds) {
  impl_->Run(signature, inputs, outputs, step_seconds);
}

PlanSummary Executor::Summarize(const Signature& signature) { return impl_->Summarize(signature); }

}  // namespace radeonml::runtime
