#include "session/session.h"

#include <algorithm>
#include <iterator>
#include <ranges>
#include <utility>

#include "base/log.h"
#include "ops/lowering.h"
#include "session/hosts_part.h"
#include "session/pass.h"

namespace radeonml::session {
namespace {

/// A walk that runs nothing gives up after so many segments, as if it had come to a read.
constexpr size_t kMostLookedAt = size_t{1} << 22U;
/// A run that is submitted with more goes on in a thread, which sends them in parts.
constexpr size_t kMostSubmitted = 8 * Pass::kMostCommands;

}  // namespace

class Session::Looking final : public Visitor {
 public:
  Looking(Session& session, Outlook& outlook) : session_(session), outlook_(outlook) {}
  Looking(const Looking&) = delete;
  Looking& operator=(const Looking&) = delete;
  ~Looking() override { session_.arena_.EndRun(); }

  void Prepare(Segment& segment) override {
    if (outlook_.is_prepared) session_.Load(segment);
  }

  bool Visit(Segment& segment, std::optional<HostTensor>& /*value*/) override {
    if (outlook_.is_prepared) session_.arena_.Reserve(*segment.program, nullptr);
    if (session_.walker_.IsFirstVisit(segment)) NoteSteps(segment);
    outlook_.dispatches += segment.plan.steps.size();
    outlook_.sets_words |= segment.program->sets_words();
    outlook_.reads = segment.read || (segment.jump && ++jumps_ == kMostLookedAt);
    if (segment.jump && !outlook_.reads) {
      for (const auto& [state, next] : segment.jump->swaps) session_.arena_.Swap(state, next);
      return true;
    }
    if (outlook_.reads && !outlook_.hosts_part) outlook_.hosts_part = HostsTurnAfter(segment);
    for (const DeviceValue& output : segment.outputs) {
      outlook_.output_dims.push_back(output.is_tensor() ? std::optional(output.tensor().dims)
                                                        : std::nullopt);
    }
    return false;
  }

 private:
  void NoteSteps(const Segment& segment) {
    for (const compile::Step& step : segment.plan.steps) {
      if (!step.kernel && !outlook_.hosts_part) outlook_.hosts_part = HostsStep(step);
      if (schedules_.insert(step.schedule()).second) outlook_.schedules.emplace(step.schedule());
    }
    for (const executable::Constant& constant : segment.program->executable.constants) {
      if (outlook_.constants.insert(constant.digest).second)
        outlook_.memory.constant_bytes += constant.bytes;
    }
  }

  Session& session_;
  Outlook& outlook_;
  size_t jumps_ = 0;
  std::set<std::string_view> schedules_;
};

class Session::Running final : public Visitor {
 public:
  Running(Session& session, const Signature& signature, std::span<DeviceValue> outputs,
          runtime::CommandList& list, bool is_timed)
      : session_(session),
        signature_(signature),
        outputs_(outputs),
        list_(list),
        is_timed_(is_timed),
        pass_(session.arena_, session.bindings_, list) {}

  void Prepare(Segment& segment) override { session_.Load(segment); }

  bool Visit(Segment& segment, std::optional<HostTensor>& value) override {
    if (session_.walker_.IsFirstVisit(segment)) {
      if (segment.KeepsChanging()) list_.ExpectNoReplay();
      if (is_timed_) seconds_.emplace_back(segment.plan.steps.size());
    }
    if (!segment.read && !segment.jump) {
      session_.outputs_.Bind(signature_, segment.outputs, outputs_, session_.bindings_.outputs,
                             list_);
    }
    value =
        pass_.Run(segment, segment.visit < seconds_.size() ? &seconds_[segment.visit] : nullptr);
    return true;
  }

  /// For each segment that was visited, and each of its steps.
  const std::vector<std::vector<double>>& seconds() const { return seconds_; }

 private:
  Session& session_;
  const Signature& signature_;
  std::span<DeviceValue> outputs_;
  runtime::CommandList& list_;
  bool is_timed_;
  Pass pass_;
  std::vector<std::vector<double>> seconds_;
};

Session::Session(std::shared_ptr<Context> context, std::shared_ptr<const graph::CheckedModel> model,
                 bool bears_float16)
    : context_(std::move(context)),
      model_(std::move(model)),
      target_(context_->target()),
      arena_(context_->runtime()),
      strings_(context_->device()),
      walker_(*context_, *model_),
      outputs_(context_->device(), *model_) {
  target_.float16_operands |= bears_float16 && context_->PrefersFloat16();
}

std::vector<std::optional<Dims>> Session::OutputDims(const Signature& signature) {
  std::vector<std::optional<Dims>> dims = Look(signature, false, false).output_dims;
  for (size_t i = 0; i < dims.size(); ++i) {
    if (model_->values[signature.outputs[i]].type.kind != graph::Type::Kind::kTensor)
      dims[i].reset();
  }
  return dims;
}

MemoryNeed Session::Memory(const Signature& signature) {
  const Outlook& outlook = Look(signature, false, false);
  MemoryNeed need = outlook.memory;
  need.unused_bytes = arena_.constants().Bytes(outlook.constants);
  return need;
}

bool Session::NeedsHost(const Signature& signature, bool in_place) {
  const Outlook& outlook = Look(signature, in_place, false);
  if (!context_->runtime().has_kernels()) return outlook.reads;
  return outlook.hosts_part || outlook.dispatches > kMostSubmitted;
}

std::set<std::string> Session::Schedules(const Signature& signature) {
  return Look(signature, false, false).schedules;
}

void Session::Prepare(const Signature& signature, bool in_place, runtime::CommandList& list) {
  if (Look(signature, in_place, true).sets_words) list.Reserve();
}

void Session::Encode(const Signature& signature, std::span<const DeviceTensor> inputs,
                     std::span<DeviceValue> outputs, runtime::CommandList& list,
                     std::vector<double>* step_seconds) {
  const bool in_order = Outputs::OverwriteAnInput(signature, inputs, outputs);
  if (list.is_blocking()) {
    if (strings_.StartRun()) {
      walker_.Forget();
      outlook_.reset();
    }
  } else if (const auto& part = Look(signature, in_order, false).hosts_part) {
    ops::FailInNode(*model_, part->origin(), *part);
  }
  // With all its memory in place beforehand, the first run has the commands of the later ones.
  Look(signature, in_order, true);

  Running running(*this, signature, outputs, list, step_seconds != nullptr);
  for (const DeviceTensor& input : inputs) {
    bindings_.inputs.push_back(
        {input.strings ? strings_.Upload(*input.strings) : input.buffer, input.offset});
  }
  Walk(signature, Options(in_order), running);
  for (DeviceValue& output : outputs) {
    output.ForEach([&](DeviceTensor& tensor) {
      if (tensor.dtype != DType::kString) return;
      list.Wait();
      strings_.Spell(tensor);
    });
  }
  if (step_seconds != nullptr) {
    std::ranges::copy(running.seconds() | std::views::join, std::back_inserter(*step_seconds));
  }
  last_run_ = walker_.Start(signature, Options(false));
}

PlanSummary Session::Summarize(const Signature& signature) {
  if (last_run_ != walker_.Start(signature, Options(false))) {
    outlook_.reset();
    Look(signature, false, true);
  }
  return SummaryOf(walker_.visited(), *model_);
}

void Session::Shrink() {
  outlook_.reset();
  arena_.Shrink();
  walker_.ForEachSegment([](Segment& segment) { segment.program->per_size.buffer.reset(); });
}

compile::PlanOptions Session::Options(bool in_order) const {
  return {.target = target_,
          .on_host = !context_->runtime().has_kernels(),
          .in_order = in_order,
          .keeps_tensors_apart = context_->has_guards(),
          .is_tuned = context_->compiler().tuner().is_on(),
          .memory_bytes = context_->memory_bytes()};
}

const Session::Outlook& Session::Look(const Signature& signature, bool in_order, bool prepares) {
  const compile::PlanOptions options = Options(in_order);
  const Digest start = walker_.Start(signature, options);
  if (outlook_ && outlook_->start == start && (outlook_->is_prepared || !prepares))
    return *outlook_;
  Outlook outlook{
      .start = start, .is_prepared = prepares, .hosts_part = HostsStrings(*model_, signature)};
  Looking looking(*this, outlook);
  Walk(signature, options, looking);
  outlook.memory.scratch_bytes = ScratchBytes(walker_.visited());
  return outlook_.emplace(std::move(outlook));
}

void Session::Walk(const Signature& signature, const compile::PlanOptions& options,
                   Visitor& visitor) {
  last_run_.reset();
  walker_.Start(signature, options);
  try {
    walker_.Walk(signature, options, strings_.table(), visitor);
  } catch (const ir::NodeError& fault) {  // The interpreter and the passes know only its number.
    ops::FailInNode(*model_, fault.origin(), fault);
  }
}

void Session::Load(Segment& segment) {
  if (!has_warned_of_fallback_ && context_->runtime().has_kernels()) {
    if (const std::optional<std::string> warning = DescribeFallback(*model_, segment.plan)) {
      Warn(*warning);
      has_warned_of_fallback_ = true;
    }
  }
  compile::Compiler& compiler = context_->compiler();
  if (!segment.has_final_kernels) compiler.ChooseKernels(segment.plan, target_);
  segment.has_final_kernels = true;
  segment.Relink(*model_);
  segment.plan.guards = {};  // It is never linked again.
  compiler.Load(segment.plan, *segment.program, arena_);

  // Other sizes may have the weights packed otherwise, and have per-size tensors of their own.
  const auto held_bytes = [&] {
    size_t bytes = arena_.constants().Bytes();
    walker_.ForEachSegment([&](const Segment& other) {
      if (const auto& buffer = other.program->per_size.buffer) bytes += buffer->size();
    });
    return bytes;
  };
  const uint64_t most_bytes = context_->memory_bytes() / 2;
  while (context_->device().counters().live_bytes > most_bytes && held_bytes() > most_bytes &&
         walker_.Evict()) {
  }
}

}  // namespace radeonml::session
