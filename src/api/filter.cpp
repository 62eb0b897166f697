#include "api/filter.h"

#include <cmath>
#include <map>

#include "api/filter_options.h"

using namespace radeonml;
using namespace radeonml::api;
using filter::Role;

static_assert(filter::kMaxSide == RML_IMAGE_MAX_SIDE && filter::kMaxPixels == RML_IMAGE_MAX_PIXELS);

namespace {

filter::Format ToFormat(const rml_image& image, std::string_view name) {
  const int type = NumberOf(image.type);
  const int encoding = NumberOf(image.encoding);
  const bool is_integer = type == RML_ELEMENT_UINT8 || type == RML_ELEMENT_UINT16;
  if (type != 0 && type != RML_ELEMENT_FLOAT32 && type != RML_ELEMENT_FLOAT16 && !is_integer) {
    Refuse("{}->type is {}, which is not float32, float16, uint8 or uint16", name, type);
  }
  if (image.channels > 4) Refuse("{}->channels is {}, and may be at most 4", name, image.channels);
  if (encoding < RML_ENCODING_USUAL || encoding > RML_ENCODING_SRGB) {
    Refuse("{}->encoding is {}, which is not a valid choice", name, encoding);
  }
  return {.dtype = type == 0 ? DType::kFloat32 : ToDType(image.type),
          .channels = image.channels == 0 ? 3 : image.channels,
          .is_srgb = encoding == RML_ENCODING_USUAL ? is_integer : encoding == RML_ENCODING_SRGB};
}

filter::Image ToImage(const rml_image* given, std::string_view name, const filter::Filter& user,
                      bool is_written) {
  rml_image image = Read(given, name);
  const std::array<const void*, 3> places = {image.data, image.tensor, image.vk_image};
  if (std::ranges::count(places, nullptr) != 2) {
    Refuse("{} needs either data or a tensor or a vk_image", name);
  }
  std::optional<device::Texture> texture;
  if (image.vk_image != nullptr) {
    texture = ToTexture(user.context().device(), image, name, is_written);
    // Blended tiles read back what they have written.
    if (user.options().tile_side) ToTexture(user.context().device(), image, name, false);
  }
  filter::Image ours = filter::Image::Dense(ToFormat(image, name), {image.width, image.height});
  ours.format.is_pair = user.options().has_oidn_pixels && image.channels == 2;
  ours.texture = texture;
  ours.host = static_cast<std::byte*>(image.data);
  if (image.tensor != nullptr) {
    ours.buffer = BufferOf(image.tensor->tensor, user.context(), fmt::format("{}->tensor", name));
  }
  ours.offset = static_cast<int64_t>(image.offset);
  if (image.pixel_stride != 0) ours.pixel_stride = image.pixel_stride;
  ours.row_stride =
      image.row_stride != 0 ? image.row_stride : CheckedMul(ours.pixel_stride, image.width);
  return ours;
}

/// Gathers the layers of a frame. An image that several of them name is read once.
class LayerReader {
 public:
  LayerReader(const filter::Filter& user, filter::Frame& frame, bool has_outputs)
      : user_(user), frame_(frame), has_outputs_(has_outputs) {}

  /// `prefix` goes before the name of a field in messages.
  void Add(const rml_layer& given, const std::string& prefix) {
    filter::Frame::Layer layer;
    layer.inputs[Role::kColor] = Input(given.color, prefix + "color");
    if (given.albedo != nullptr)
      layer.inputs[Role::kAlbedo] = Input(given.albedo, prefix + "albedo");
    if (given.normal != nullptr)
      layer.inputs[Role::kNormal] = Input(given.normal, prefix + "normal");
    if (has_outputs_) AddOutput(given, prefix, layer);
    frame_.layers.push_back(std::move(layer));
  }

 private:
  void AddOutput(const rml_layer& given, const std::string& prefix, filter::Frame::Layer& layer) {
    layer.output = ToImage(given.output, prefix + "output", user_, /*is_written=*/true);
    if (!outputs_.insert(given.output).second)
      Refuse("{}output is the output of another layer too", prefix);
    if (given.part_of != nullptr) {
      const auto whole = layer_of_color_.find(given.part_of);
      if (whole == layer_of_color_.end())
        Refuse("{}part_of is not the color of the frame or of an earlier layer", prefix);
      layer.part_of = {whole->second, given.sum};
    }
    layer_of_color_.try_emplace(given.color, frame_.layers.size());
  }

  size_t Input(const rml_image* image, std::string_view name) {
    const auto [entry, is_new] = positions_.try_emplace(image, frame_.inputs.size());
    if (is_new) frame_.inputs.push_back(ToImage(image, name, user_, /*is_written=*/false));
    return entry->second;
  }

  const filter::Filter& user_;
  filter::Frame& frame_;
  bool has_outputs_;
  std::map<const rml_image*, size_t> positions_;
  std::map<const rml_image*, size_t> layer_of_color_;
  std::set<const rml_image*> outputs_;
};

/// `prefix` goes before the name of a field in messages.
filter::Frame ImagesOf(const rml_frame& given, const std::string& prefix,
                       const filter::Filter& user, bool has_outputs) {
  filter::Frame frame;
  LayerReader reader(user, frame, has_outputs);
  reader.Add({sizeof(rml_layer), given.color, given.albedo, given.normal, given.output}, prefix);
  for (size_t i = 0; i < given.num_layers; ++i) {
    const std::string name = fmt::format("{}layers[{}]", prefix, i);
    rml_layer layer = ItemOf(given.layers, i, name);
    if (layer.albedo == nullptr && layer.normal == nullptr) {
      layer.albedo = given.albedo;
      layer.normal = given.normal;
    }
    reader.Add(layer, name + ".");
  }
  filter::Frame::Clues& clues = frame.clues;
  if (given.motion != nullptr) clues.motion = ToImage(given.motion, prefix + "motion", user, false);
  if (given.depth != nullptr) clues.depth = ToImage(given.depth, prefix + "depth", user, false);
  const auto [x, y] = given.motion_scale;
  if (!std::isfinite(x) || !std::isfinite(y))
    Refuse("{}motion_scale is [{}, {}], and must be finite", prefix, x, y);
  if (x != 0 || y != 0) clues.motion_scale = {x, y};
  return frame;
}

std::vector<filter::Frame> ToNeighbours(const rml_frame* given, size_t count, std::string_view side,
                                        const filter::Filter& user) {
  std::vector<filter::Frame> frames;
  for (size_t i = 0; i < count; ++i) {
    const std::string name = fmt::format("frame->{}[{}]", side, i);
    frames.push_back(ImagesOf(ItemOf(given, i, name), name + ".", user, /*has_outputs=*/false));
  }
  return frames;
}

filter::Frame ToFrame(const rml_frame& given, const filter::Filter& user) {
  filter::Frame frame = ImagesOf(given, "frame->", user, /*has_outputs=*/true);
  RequireKnownFlags(given.reserved, 0, "reserved");
  frame.resets = NumberOf(given.reset) != 0;
  frame.earlier = ToNeighbours(given.earlier, given.num_earlier, "earlier", user);
  frame.later = ToNeighbours(given.later, given.num_later, "later", user);
  if (const auto [x, y, width, height] = given.region; (x | y | width | height) != 0) {
    frame.region = {{x, y}, {width, height}};
  }
  if (given.exposure != 0) {
    if (!std::isnormal(given.exposure) || given.exposure < 0) {
      Refuse("frame->exposure is {}, and must be positive, or 0 to have it measured",
             given.exposure);
    }
    frame.exposure = given.exposure;
  }
  frame.progress = [given](double fraction) {
    if (given.progress == nullptr) return;
    const CallersModes modes;
    if (NumberOf(given.progress(fraction, given.user_data)) != 0) return;
    Fail(Status::kCancelled, "the progress callback cancelled the run");
  };
  return frame;
}

rml_filter NewFilter(rml_context handle, const rml_filter_options* given, bool enlarges) {
  const std::shared_ptr<session::Context>& context = NotNull(handle, "context")->context;
  const rml_filter_options options = ReadOptions(given);
  const filter::Options ours = ToFilterOptions(options, enlarges);
  return new _rml_filter{{context, NetworksOf(options, *context, enlarges), ours}};
}

}  // namespace

void api::StartFilter(rml_filter filter, const rml_frame* frame,
                      const runtime::Destination& destination, rml_run* run) {
  const std::scoped_lock lock(NotNull(filter, "filter")->mutex);
  filter::Frame ours = ToFrame(Read(frame, "frame"), filter->filter);
  if (!filter->filter.context().CanQueue()) {
    Refuse("the host and contexts on an OpenCL queue have only rmlRunFilter");
  }
  ours.progress = [](double /*fraction*/) {};
  const auto execute = [&](const runtime::Destination& to) { filter->filter.Run(ours, to); };
  if (destination.kind != runtime::Destination::Kind::kNowhere) {
    return StartRun(filter->filter.context(), destination, execute, run);
  }
  ours.exposure.reset();  // Preparing to measure it also covers a given exposure.
  execute(destination);
}

rml_status rmlCreateDenoiser(rml_context context, const rml_filter_options* options,
                             rml_filter* filter) {
  return Produce(__func__, filter, "filter",
                 [&] { return NewFilter(context, options, /*enlarges=*/false); });
}

rml_status rmlCreateUpscaler(rml_context context, const rml_filter_options* options,
                             rml_filter* filter) {
  return Produce(__func__, filter, "filter",
                 [&] { return NewFilter(context, options, /*enlarges=*/true); });
}

rml_status rmlGetFilterInfo(rml_filter filter, rml_filter_info* info) {
  return Guard(__func__, [&] {
    const std::scoped_lock lock(NotNull(filter, "filter")->mutex);
    const filter::NetworkPointer network = filter->filter.network();
    const auto& [model, declared, ports, geometry] = *network;
    const bool chooses = filter->filter.chooses_by_guides();
    const bool uses_matrix_units = filter->filter.schedules().contains("matrix");
    Write(
        rml_filter_info{
            .scale = static_cast<uint32_t>(geometry.scale),
            .takes_albedo = chooses || ports.Takes(Role::kAlbedo) ? RML_TRUE : RML_FALSE,
            .takes_normal = chooses || ports.Takes(Role::kNormal) ? RML_TRUE : RML_FALSE,
            .guides_are_optional = chooses ? RML_TRUE : RML_FALSE,
            .overlap = static_cast<uint32_t>(filter->filter.Overlap()),
            .alignment = static_cast<uint32_t>(geometry.alignment),
            .untileable = filter->untileable.emplace(geometry.untileable).first->c_str(),
            .num_tiles = static_cast<uint64_t>(filter->filter.tile_count()),
            .device_bytes = filter->filter.device_bytes(),
            .uses_matrix_units = uses_matrix_units ? RML_TRUE : RML_FALSE,
            .weights = declared.weights},
        info, "info");
  });
}

rml_status rmlRunFilter(rml_filter filter, const rml_frame* frame) {
  return Guard(__func__, [&] {
    const std::scoped_lock lock(NotNull(filter, "filter")->mutex);
    const filter::Frame ours = ToFrame(Read(frame, "frame"), filter->filter);
    filter->filter.context().pending().AwaitAndReportFaults();
    filter->filter.Run(ours);
  });
}

rml_status rmlPrepareFilter(rml_filter filter, const rml_frame* frame) {
  return Guard(__func__, [&] {
    StartFilter(filter, frame, {runtime::Destination::Kind::kNowhere}, nullptr);
  });
}

rml_status rmlSubmitFilter(rml_filter filter, const rml_frame* frame, rml_run* run) {
  if (run != nullptr) *run = nullptr;
  return Guard(__func__, [&] {
    StartFilter(filter, frame, QueueOf(NotNull(filter, "filter")->filter.context()), run);
  });
}

void rmlReleaseFilter(rml_filter filter) { Release(filter); }
