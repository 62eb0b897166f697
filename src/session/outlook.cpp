#include "session/outlook.h"

#include <utility>

#include "session/hosts_part.h"
#include "session/summary.h"

namespace radeonml::session {
namespace {

/// A loop may never end, so the walk gives up after so many trips, as if it had come to a read.
constexpr size_t kMostJumps = size_t{1} << 22U;

}  // namespace

Lookout::Lookout(const graph::CheckedModel& model, const Signature& signature,
                 runtime::Arena* arena)
    : model_(model),
      signature_(signature),
      arena_(arena),
      outlook_{.hosts_part = HostsStrings(model, signature)} {}

Lookout::~Lookout() {
  if (arena_ != nullptr) arena_->EndRun();
}

bool Lookout::Visit(const Segment& segment, std::span<const Scalar> /*symbols*/, size_t times,
                    std::optional<HostTensor>& /*value*/) {
  if (arena_ != nullptr) arena_->Reserve(*segment.program, nullptr);
  if (times <= 1) NoteSteps(segment);
  outlook_.dispatches += segment.plan.steps.size();
  if (segment.call) {  // What it gives changes no size.
    if (!outlook_.hosts_part) outlook_.hosts_part = HostsTurnAfter(segment);
    return true;
  }
  if (segment.jump && ++jumps_ < kMostJumps) {
    if (arena_ != nullptr) arena_->Swap(segment.jump->swaps);
    return true;
  }
  outlook_.stops_early = segment.read || segment.jump;
  if (outlook_.stops_early && !outlook_.hosts_part) outlook_.hosts_part = HostsTurnAfter(segment);
  for (size_t i = 0; const DeviceValue& output : segment.outputs) {
    const bool is_plain =
        model_.values[signature_.outputs[i++]].type.kind == graph::Type::Kind::kTensor;
    outlook_.output_dims.push_back(
        is_plain && output.is_tensor() ? std::optional(output.tensor().dims) : std::nullopt);
  }
  return false;
}

Outlook Lookout::Finish(const Walker& walker) {
  outlook_.scratch_bytes = ScratchBytes(walker.visited());
  return std::move(outlook_);
}

void Lookout::NoteSteps(const Segment& segment) {
  outlook_.sets_words |= segment.program->sets_words();
  for (const compile::Step& step : segment.plan.steps) {
    if (!step.kernel && !outlook_.hosts_part) outlook_.hosts_part = HostsStep(step);
    outlook_.schedules.insert(std::string(step.schedule()));
  }
  for (const auto& [digest, bytes] : segment.program->executable.constants) {
    if (outlook_.constants.insert(digest).second) outlook_.constant_bytes += bytes;
  }
}

}  // namespace radeonml::session
