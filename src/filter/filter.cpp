#include "filter/filter.h"

#include <algorithm>
#include <string>
#include <utility>

#include "base/error.h"
#include "base/log.h"
#include "base/named_error.h"

namespace radeonml::filter {
namespace {

constexpr uint64_t kUsualBytes = uint64_t{2} << 30U;
/// One part in so many of a cap is left for the allocator, which rounds buffers up to its blocks.
constexpr uint64_t kParts = 16;

double Mebibytes(uint64_t bytes) { return static_cast<double>(bytes) / (1 << 20); }

}  // namespace

Filter::Filter(std::shared_ptr<session::Context> context, Networks networks, const Options& options)
    : context_(std::move(context)), networks_(std::move(networks)), options_(options) {
  if (context_->DemandsFloat32()) networks_.Widen();
  const Geometry geometry = networks_.has_own() ? networks_.For({})->geometry : Geometry();
  BlendingOf(options_, geometry);
  if (options_.temporal == Temporal::kNone || !networks_.has_own()) return;
  if (geometry.fixed || networks_.For({})->declared.transfer == TransferFunction::kSigned) {
    Fail(Status::kUnsupportedData,
         "a temporal denoiser needs a model that takes light, in images of any size");
  }
}

NetworkPointer Filter::network() {
  if (pipeline_) return pipeline_->recipe().layers.front().network;
  const bool is_clean = options_.has_clean_guides || options_.prefilters_guides;
  return networks_.Nearest(
      {options_.content, !options_.is_ldr, is_clean ? Guides::kBothClean : Guides::kBoth});
}

int64_t Filter::Overlap() {
  const NetworkPointer main = network();
  if (const auto blending = BlendingOf(options_, main->geometry)) return blending->overlap;
  int64_t overlap = main->geometry.overlap;
  // The networks for the two guides have one shape.
  if (options_.prefilters_guides && main->ports.Takes(Role::kAlbedo))
    overlap += networks_.Published({Content::kAlbedo})->geometry.overlap;
  return options_.temporal == Temporal::kNone ? overlap
                                              : std::max(overlap + kSettleReach, kGatherReach);
}

void Filter::Run(const Frame& frame, const runtime::Destination& destination) {
  context_->pending().Sweep();
  try {
    RunOnce(frame, destination);
  } catch (const NotFiniteError&) {
    if (!networks_.Widen()) throw;
    RunOnce(frame, destination);
    Warn("the filter's network overflowed float16, and computes in float32 from now on");
  }
}

void Filter::RunOnce(Frame frame, const runtime::Destination& destination) {
  const bool is_blocking = destination.kind == runtime::Destination::Kind::kBlocking;
  const Recipe recipe = Admit(frame, networks_, options_, is_blocking);
  const Geometry geometry = GeometryOf(recipe);
  const Extent extent = frame.extent();
  const Rectangle covered =
      frame.region ? Surroundings(*frame.region, extent, geometry) : Rectangle{{}, extent};
  if (!pipeline_ || pipeline_->recipe() != recipe) {
    layout_.reset();
    pipeline_.emplace(context_, recipe);
  }
  if (!layout_ || layout_->frame != extent || layout_->covered != covered.extent) {
    layout_.reset();
    const Layout layout = LayOut(extent, covered.extent, geometry);
    // A cap has no room for what a pipeline keeps from its earlier frames.
    if (options_.max_bytes && !pipeline_->Shrink(extent, layout.grid))
      pipeline_.emplace(context_, recipe);
    pipeline_->Allocate(extent, layout.grid);
    layout_ = layout;
  }
  pipeline_->Run(std::move(frame), layout_->grid, covered.corner, destination);
}

Filter::Layout Filter::LayOut(const Extent& frame, const Extent& covered,
                              const Geometry& geometry) {
  const uint64_t cap = std::min(options_.max_bytes.value_or(UINT64_MAX), context_->memory_bytes());
  const uint64_t most = cap - cap / kParts;
  const uint64_t held = pipeline_->FrameBytes(frame);
  const uint64_t aim =
      options_.max_bytes ? most : std::min(most, std::min(kUsualBytes, cap / 4) + held);
  const auto cost = [&](const TileGrid& grid) { return pipeline_->Cost(frame, grid); };
  const TileGrid grid = FitGrid(covered, geometry, aim, cost);
  const uint64_t bytes = cost(grid).Total();
  if (bytes <= most) return {frame, covered, grid, bytes};

  const std::string need =
      bytes > context_->memory_bytes()
          ? "more memory than the device can give"
          : fmt::format("{:.2f} MiB, and may take {:.2f}",
                        Mebibytes(bytes + bytes / (kParts - 1)) + 0.005, Mebibytes(cap));
  const auto [width, height] = grid.Largest();
  if (held > 0) {
    Fail(Status::kOutOfMemory,
         "a frame of {}x{} needs {}. A temporal denoiser holds {:.2f} MiB of whole frames",
         frame.width, frame.height, need, Mebibytes(held));
  }
  if (geometry.blending)
    Fail(Status::kOutOfMemory, "a tile of {}x{} needs {}", width, height, need);
  if (geometry.untileable.empty()) {
    Fail(Status::kOutOfMemory, "the model's smallest tile, of {}x{}, needs {}. {}", width, height,
         need, kBlendingAdvice);
  }
  Fail(Status::kOutOfMemory,
       "a frame of {}x{} needs {}. The model cannot run in exact tiles: {}. {}", frame.width,
       frame.height, need, geometry.untileable, kBlendingAdvice);
}

}  // namespace radeonml::filter
