#include "filter/filter.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "base/log.h"
#include "base/named_error.h"
#include "filter/widen.h"

namespace radeonml::filter {
namespace {

constexpr uint64_t kUsualBytes = uint64_t{2} << 30U;
/// One part in so many of a cap is left for the allocator, which rounds buffers up to its blocks.
constexpr uint64_t kParts = 16;

std::string_view NameOf(Role role) {
  return role == Role::kColor ? "colour" : role == Role::kAlbedo ? "albedo" : "normal";
}

double Mebibytes(uint64_t bytes) { return static_cast<double>(bytes) / (1 << 20); }

}  // namespace

Filter::Filter(std::shared_ptr<session::Context> context, Network network, const Options& options)
    : context_(std::move(context)), network_(std::move(network)), options_(options) {
  if (context_->DemandsFloat32()) WidenToFloat32(network_);
}

void Filter::Run(Frame frame, const runtime::Destination& destination) {
  context_->pending().Sweep();
  const Formats formats = Admit(frame, destination.kind == runtime::Destination::Kind::kBlocking);
  try {
    RunAdmitted(frame, formats, destination);
  } catch (const NotFiniteError&) {
    if (!WidenToFloat32(network_)) throw;
    layout_.reset();
    pipeline_.reset();
    RunAdmitted(frame, formats, destination);
    Warn("the filter's network overflowed float16, and computes in float32 from now on");
  }
}

void Filter::RunAdmitted(const Frame& frame, const Formats& formats,
                         const runtime::Destination& destination) {
  const Extent extent = frame.inputs.at(Role::kColor).extent;
  if (!layout_ || layout_->frame != extent || pipeline_->formats() != formats) {
    layout_.reset();
    if (!pipeline_ || pipeline_->formats() != formats)
      pipeline_.emplace(context_, network_, formats);
    const Layout layout = LayOut(extent);
    // A cap has no room for what a pipeline keeps from its earlier frames.
    if (options_.max_bytes && !pipeline_->Shrink(layout.grid))
      pipeline_.emplace(context_, network_, formats);
    pipeline_->Allocate(layout.grid);
    layout_ = layout;
  }
  pipeline_->Run(frame, layout_->grid, destination);
}

Formats Filter::Admit(Frame& frame, bool is_blocking) const {
  const Image& color = frame.inputs.at(Role::kColor);
  // A picture for a screen is already what most networks want.
  const bool is_for_screen = color.format.is_srgb || IsInteger(color.format.dtype);
  Formats formats{
      .output = frame.output.format,
      .is_hdr = !options_.is_ldr && !(is_for_screen && !network_.declared.takes_only_hdr)};
  const auto check = [&](const Image& image, std::string_view name, const Extent& wanted) {
    Validate(image, name);
    if (!is_blocking && image.host != nullptr) {
      Fail(Status::kBadParameter, "the {} image is in host memory, which only rmlRunFilter takes",
           name);
    }
    if (image.extent == wanted) return;
    Fail(Status::kBadParameter,
         "the {} image is {}x{}, but must be {}x{} for a colour image of {}x{}", name,
         image.extent.width, image.extent.height, wanted.width, wanted.height, color.extent.width,
         color.extent.height);
  };
  for (const Role role : {Role::kColor, Role::kAlbedo, Role::kNormal}) {
    const auto given = frame.inputs.find(role);
    if (given != frame.inputs.end()) check(given->second, NameOf(role), color.extent);
    if (!network_.ports.Takes(role)) continue;
    if (given == frame.inputs.end()) {
      if (network_.declared.are_guides_optional) continue;
      Fail(Status::kBadParameter, "the model needs the frame's {} image, and was given none",
           NameOf(role));
    }
    if (role == Role::kNormal && given->second.format.IsGrey()) {
      Fail(Status::kBadParameter, "the normal image is grey, and needs three channels");
    }
    formats.inputs[role] = given->second.format;
  }
  check(frame.output, "output", color.extent * network_.geometry.scale);
  std::erase_if(frame.inputs,
                [&](const auto& input) { return !formats.inputs.contains(input.first); });
  return formats;
}

Filter::Layout Filter::LayOut(const Extent& frame) {
  const uint64_t cap = std::min(options_.max_bytes.value_or(UINT64_MAX), context_->memory_bytes());
  const uint64_t most = cap - cap / kParts;
  const uint64_t aim = options_.max_bytes ? most : std::min(kUsualBytes, cap / 4);
  const auto cost = [&](const TileGrid& grid) { return pipeline_->Cost(frame, grid); };
  const TileGrid grid = FitGrid(frame, FrameGeometry(network_, pipeline_->formats()), aim, cost);
  const uint64_t bytes = cost(grid).Total();
  if (bytes <= most) return {frame, grid, bytes};

  const std::string need =
      bytes > context_->memory_bytes()
          ? "more memory than the device can give"
          : fmt::format("{:.2f} MiB, and may take {:.2f}",
                        Mebibytes(bytes + bytes / (kParts - 1)) + 0.005, Mebibytes(cap));
  const std::string& cause = network_.geometry.untileable;
  if (cause.empty()) {
    Fail(Status::kOutOfMemory, "the model's smallest tile, of {}x{}, needs {}",
         grid.Largest().width, grid.Largest().height, need);
  }
  Fail(Status::kOutOfMemory, "a frame of {}x{} needs {}. The model cannot run in tiles: {}",
       frame.width, frame.height, need, cause);
}

}  // namespace radeonml::filter
