#include "session/session.h"

#include <algorithm>
#include <iterator>
#include <ranges>
#include <utility>

#include "base/log.h"
#include "ops/lowering.h"
#include "session/execution.h"
#include "session/hosts_part.h"

namespace radeonml::session {
namespace {

/// A run that is submitted with more goes on in a thread, which sends them in parts.
constexpr size_t kMostSubmitted = 8 * Execution::kMostCommands;
/// Enough for the tiles of a frame, which have up to nine sizes.
constexpr size_t kMostOutlooks = 16;

}  // namespace

Session::Session(std::shared_ptr<Context> context, std::shared_ptr<const graph::CheckedModel> model,
                 codegen::Tolerance bears)
    : context_(std::move(context)),
      model_(std::move(model)),
      target_(context_->target()),
      arena_(context_->runtime()),
      strings_(context_->device()),
      walker_(*context_, *model_),
      outputs_(context_->device(), *model_) {
  target_.float16_operands |= bears.float16_operands && context_->PrefersFloat16();
  target_.float16_accumulators = bears.float16_accumulators && context_->PrefersFloat16();
}

std::vector<std::optional<Dims>> Session::OutputDims(const Signature& signature) {
  return Look(signature, false, false).output_dims;
}

MemoryNeed Session::Memory(const Signature& signature) {
  const Outlook& outlook = Look(signature, false, false);
  return {outlook.constant_bytes, outlook.scratch_bytes,
          arena_.constants().Bytes(outlook.constants)};
}

bool Session::NeedsHost(const Signature& signature, bool in_place) {
  const Outlook& outlook = Look(signature, in_place, false);
  if (!context_->runtime().has_kernels()) return outlook.stops_early;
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
      outlooks_.clear();
    }
  } else if (const auto& part = Look(signature, in_order, false).hosts_part) {
    ops::FailInNode(*model_, part->origin(), *part);
  }
  // With all its memory in place beforehand, the first run has the commands of the later ones.
  Look(signature, in_order, true);

  Execution execution({signature, outputs, list, step_seconds != nullptr}, arena_, bindings_,
                      outputs_);
  for (const DeviceTensor& input : inputs) {
    bindings_.inputs.push_back(
        {input.strings ? strings_.Upload(*input.strings) : input.buffer, input.offset});
  }
  Walk(signature, Options(in_order), /*loads=*/true, execution);
  for (DeviceValue& output : outputs) {
    output.ForEach([&](DeviceTensor& tensor) {
      if (tensor.dtype != DType::kString) return;
      list.Wait();
      strings_.Spell(tensor);
    });
  }
  if (step_seconds != nullptr) {
    std::ranges::copy(execution.seconds() | std::views::join, std::back_inserter(*step_seconds));
  }
  last_run_ = walker_.Start(signature, Options(false));
}

PlanSummary Session::Summarize(const Signature& signature) {
  if (last_run_ != walker_.Start(signature, Options(false))) {
    outlooks_.clear();
    Look(signature, false, true);
  }
  return SummaryOf(walker_.visited(), *model_);
}

void Session::Shrink() {
  outlooks_.clear();
  arena_.Shrink();
  walker_.ForEachSegment([](Segment& segment) { segment.program->per_size.Replace(nullptr); });
}

compile::PlanOptions Session::Options(bool in_order) const {
  return {.target = target_,
          .on_host = !context_->runtime().has_kernels(),
          .in_order = in_order,
          .keeps_tensors_apart = context_->has_guards(),
          .is_tuned = context_->compiler().tuner().is_on(),
          .memory_bytes = context_->memory_bytes()};
}

const Outlook& Session::Look(const Signature& signature, bool in_order, bool prepares) {
  const compile::PlanOptions options = Options(in_order);
  const Digest start = walker_.Start(signature, options);
  const auto known = std::ranges::find_if(outlooks_, [&](const KnownOutlook& other) {
    return other.start == start && (other.is_prepared || !prepares);
  });
  if (known != outlooks_.end()) {
    outlooks_.splice(outlooks_.begin(), outlooks_, known);
    return known->outlook;
  }
  Lookout lookout(*model_, signature, prepares ? &arena_ : nullptr);
  Walk(signature, options, prepares, lookout);
  std::erase_if(outlooks_, [&](const KnownOutlook& other) { return other.start == start; });
  if (outlooks_.size() == kMostOutlooks) outlooks_.pop_back();
  outlooks_.push_front({start, prepares, lookout.Finish(walker_)});
  return outlooks_.front().outlook;
}

void Session::Walk(const Signature& signature, const compile::PlanOptions& options, bool loads,
                   Visitor& visitor) {
  last_run_.reset();
  walker_.Start(signature, options);
  std::function<void(Segment&)> load;
  if (loads) load = [this](Segment& segment) { Load(segment); };
  try {
    walker_.Walk(signature, options, strings_.table(), std::move(load), visitor);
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
      if (const auto& buffer = other.program->per_size.buffer()) bytes += buffer->size();
    });
    return bytes;
  };
  const uint64_t most_bytes = context_->memory_bytes() / 2;
  while (context_->device().counters().live_bytes > most_bytes && held_bytes() > most_bytes &&
         walker_.Evict()) {
    outlooks_.clear();  // They say what is prepared.
  }
}

}  // namespace radeonml::session
