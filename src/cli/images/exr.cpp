#include "cli/images/exr.h"

#include <ImfChannelList.h>
#include <ImfContextInit.h>
#include <ImfDeepScanLineInputPart.h>
#include <ImfDeepScanLineOutputPart.h>
#include <ImfDeepTiledInputPart.h>
#include <ImfDeepTiledOutputPart.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputPart.h>
#include <ImfMultiPartInputFile.h>
#include <ImfMultiPartOutputFile.h>
#include <ImfOutputFile.h>
#include <ImfOutputPart.h>
#include <ImfPartType.h>
#include <ImfRgbaFile.h>
#include <ImfStandardAttributes.h>
#include <ImfStdIO.h>
#include <ImfTiledInputPart.h>
#include <ImfTiledOutputPart.h>

#include <algorithm>
#include <exception>
#include <iterator>
#include <map>
#include <new>
#include <set>

#include "base/error.h"
#include "cli/images/color_space.h"
#include "cli/images/framing.h"

namespace radeonml::cli {
namespace {

/// The message of OpenEXR's last error on this thread, since its exceptions name no cause.
thread_local std::string last_cause;

template <typename Function>
void Explaining(const Function& read) {
  last_cause.clear();
  try {
    read();
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    if (last_cause.empty()) last_cause = error.what();
    Fail(Status::kBadParameter, "it is damaged, cut off or of a later OpenEXR: {}", last_cause);
  }
}

int64_t Width(const Imath::Box2i& window) { return int64_t{window.max.x} - window.min.x + 1; }
int64_t Height(const Imath::Box2i& window) { return int64_t{window.max.y} - window.min.y + 1; }
Rectangle RectangleOf(const Imath::Box2i& window) {
  return {window.min.x, window.min.y, Width(window), Height(window)};
}
bool IsDeep(const Imf::Header& header) {
  return header.hasType() && Imf::isDeepData(header.type());
}
Imf::PixelType TypeOf(const Picture& picture) {
  return picture.format.ChannelBytes() == 2 ? Imf::HALF : Imf::FLOAT;
}

void Insert(Imf::FrameBuffer& buffer, const std::vector<std::string>& channels, Picture& picture,
            const Imath::Box2i& window) {
  for (size_t i = 0; i < channels.size(); ++i) {
    buffer.insert(channels[i], Imf::Slice::Make(TypeOf(picture),
                                                &picture.pixels[i * picture.format.ChannelBytes()],
                                                window, picture.PixelBytes(), picture.RowBytes()));
  }
}

/// Allocates a plane for one channel. Its bits are only copied, so integers can pass as floats.
Picture PlaneOf(const Imf::Channel& channel, const Imath::Box2i& window) {
  return {Width(window) / channel.xSampling, Height(window) / channel.ySampling, 1,
          channel.type == Imf::HALF ? RML_ELEMENT_FLOAT16 : RML_ELEMENT_FLOAT32};
}

Imf::FrameBuffer BufferOf(std::map<std::string, Picture>& planes, const Imf::Header& header) {
  Imf::FrameBuffer buffer;
  for (auto& [name, plane] : planes) {
    const Imf::Channel& channel = header.channels()[name];
    buffer.insert(name, Imf::Slice::Make(channel.type, plane.pixels.data(), header.dataWindow(),
                                         plane.PixelBytes(), plane.RowBytes(), channel.xSampling,
                                         channel.ySampling));
  }
  return buffer;
}

PartNames NamesOf(const Imf::MultiPartInputFile& file, int part) {
  const Imf::Header& header = file.header(part);
  PartNames names{.index = part, .name = file.parts() > 1 ? header.name() : ""};
  if (header.hasView()) names.view = header.view();
  if (Imf::hasMultiView(header)) names.views = Imf::multiView(header);
  for (auto channel = header.channels().begin(); channel != header.channels().end(); ++channel) {
    names.channels.emplace_back(channel.name());
  }
  return names;
}

void NoteMipMaps(const Imf::Header& header, Picture& picture) {
  if (!header.hasTileDescription() || header.tileDescription().mode == Imf::ONE_LEVEL) return;
  picture.about.notes.emplace("the input's mip maps are left out");
}

void Describe(const Imf::Header& header, Picture& picture) {
  picture.about.windows = {RectangleOf(header.dataWindow()), RectangleOf(header.displayWindow())};
  const double across = Imf::hasXDensity(header) ? Imf::xDensity(header) : 1;
  picture.about.SetDensity(1, header.pixelAspectRatio(), /*is_per_inch=*/false);
  picture.about.SetDensity(across, across * header.pixelAspectRatio(), Imf::hasXDensity(header));
  NoteMipMaps(header, picture);
  const std::set<std::string> structural = {"channels",
                                            "chromaticities",
                                            "chunkCount",
                                            "compression",
                                            "dataWindow",
                                            "displayWindow",
                                            "dwaCompressionLevel",
                                            "lineOrder",
                                            "multiView",
                                            "name",
                                            "pixelAspectRatio",
                                            "screenWindowCenter",
                                            "screenWindowWidth",
                                            "tiles",
                                            "type",
                                            "version",
                                            "view",
                                            "xDensity"};
  for (auto attribute = header.begin(); attribute != header.end(); ++attribute) {
    if (!structural.contains(attribute.name()))
      picture.about.metadata.push_back({attribute.name(), {}});
  }
  if (!Imf::hasChromaticities(header)) return;
  const auto& [red, green, blue, white] = Imf::chromaticities(header);
  SetPrimaries(picture, {red.x, red.y, green.x, green.y, blue.x, blue.y, white.x, white.y});
}

/// "left." of "left.Y"
std::string PrefixOf(const std::string& channel) {
  return channel.substr(0, channel.rfind('.') + 1);
}

/// Luminance and chroma become R, G and B, which keep the detail of the filtered colour.
std::vector<std::string> WrittenChannels(const Layer& layer) {
  std::vector<std::string> channels = layer.channels;
  for (int c = 0; layer.has_chroma && c < 3; ++c) channels[c] = PrefixOf(channels[c]) + "RGB"[c];
  return channels;
}

void Replace(Imf::Header& header, const Layer& layer, const Picture& picture) {
  Imf::ChannelList channels;
  for (auto channel = header.channels().begin(); channel != header.channels().end(); ++channel) {
    if (layer.has_chroma && std::ranges::count(layer.channels, channel.name()) > 0) continue;
    channels.insert(channel.name(), channel.channel());
  }
  for (const std::string& name : WrittenChannels(layer)) {
    if (layer.has_chroma) channels.insert(name, Imf::Channel());
    channels[name].type = TypeOf(picture);
  }
  header.channels() = channels;
}

void Multiply(Picture& picture, int channel, Scale scale) {
  for (int64_t y = 0; y < picture.height; ++y) {
    std::vector<Rgba> row = picture.Load(y);
    for (Rgba& pixel : row) pixel[channel < picture.format.Colors() ? channel : 3] *= scale.factor;
    picture.Store(y, row);
  }
}

/// Adapts the header of a part whose pixels are encoded again.
void Adapt(Imf::Header& header, Scale scale) {
  if (IsDeep(header))
    Fail(Status::kUnsupportedData, "it has a part of deep data, which cannot be enlarged");
  for (Imath::Box2i* window : {&header.dataWindow(), &header.displayWindow()}) {
    const auto narrowed = [](const Imath::V2i64& point) {
      if (Imath::V2i64(Imath::V2i(point)) != point)
        Fail(Status::kUnsupportedData, "its window lies too far out");
      return Imath::V2i(point);
    };
    const auto [x, y, width, height] = scale.Of(RectangleOf(*window));
    *window = {narrowed({x, y}), narrowed({x + width - 1, y + height - 1})};
  }
  // A second lossy pass would change the layers that are only carried over.
  if (Imf::isLossyCompression(header.compression())) header.compression() = Imf::ZIP_COMPRESSION;
  if (header.hasTileDescription()) header.tileDescription().mode = Imf::ONE_LEVEL;
  header.erase("chunkCount");
  header.erase("preview");
}

void WritePart(Imf::MultiPartOutputFile& file, int part, const Imf::FrameBuffer& buffer) {
  if (file.header(part).hasTileDescription()) {
    Imf::TiledOutputPart tiles(file, part);
    tiles.setFrameBuffer(buffer);
    tiles.writeTiles(0, tiles.numXTiles() - 1, 0, tiles.numYTiles() - 1);
    return;
  }
  Imf::OutputPart lines(file, part);
  lines.setFrameBuffer(buffer);
  lines.writePixels(Height(lines.header().dataWindow()));
}

template <typename Input, typename Output>
void CopyAs(Imf::MultiPartInputFile& from, Imf::MultiPartOutputFile& to, int part) {
  Input input(from, part);
  Output(to, part).copyPixels(input);
}

/// Copies a part without decoding it.
void CopyPart(Imf::MultiPartInputFile& from, Imf::MultiPartOutputFile& to, int part) {
  const std::string& type = from.header(part).type();
  if (type == Imf::DEEPSCANLINE)
    return CopyAs<Imf::DeepScanLineInputPart, Imf::DeepScanLineOutputPart>(from, to, part);
  if (type == Imf::DEEPTILE)
    return CopyAs<Imf::DeepTiledInputPart, Imf::DeepTiledOutputPart>(from, to, part);
  if (type == Imf::TILEDIMAGE)
    return CopyAs<Imf::TiledInputPart, Imf::TiledOutputPart>(from, to, part);
  CopyAs<Imf::InputPart, Imf::OutputPart>(from, to, part);
}

}  // namespace

struct ExrFile::Source {
  explicit Source(const std::string& contents) : file("OpenEXR", Reading(stream, contents)) {}

  static Imf::ContextInitializer Reading(Imf::StdISStream& stream, const std::string& contents) {
    stream.str(contents);
    return Imf::ContextInitializer()
        .setInputStream(&stream)
        .strictHeaderValidation(false)
        .setErrorHandler(
            [](exr_const_context_t /*context*/, exr_result_t /*code*/, const char* message) {
              if (last_cause.empty()) last_cause = message;
            });
  }

  void ReadInto(int part, const Imf::FrameBuffer& buffer) {
    // OpenEXR 3.3 caches the decoder for a part's first buffer, which may not suit this buffer.
    file.flushPartCache();
    Imf::InputPart input(file, part);
    input.setFrameBuffer(buffer);
    const Imath::Box2i window = input.header().dataWindow();
    Explaining([&] { input.readPixels(window.min.y, window.max.y); });
  }

  /// All channels of a part but `skipped`.
  std::map<std::string, Picture> Planes(int part, const std::vector<std::string>& skipped) {
    const Imf::Header& header = file.header(part);
    std::map<std::string, Picture> planes;
    for (auto channel = header.channels().begin(); channel != header.channels().end(); ++channel) {
      if (std::ranges::count(skipped, channel.name()) > 0) continue;
      planes.emplace(channel.name(), PlaneOf(channel.channel(), header.dataWindow()));
    }
    if (!planes.empty()) ReadInto(part, BufferOf(planes, header));
    return planes;
  }

  /// Reads and enlarges the channels that are in none of `layers`. Pixels are repeated, because
  /// interpolated depths, ids and masks would mean nothing.
  std::map<std::string, Picture> CarriedPlanes(int part, std::span<const Layer> layers,
                                               Scale scale) {
    std::vector<std::string> replaced;
    for (const Layer& layer : layers) {
      if (layer.part == part) std::ranges::copy(layer.channels, std::back_inserter(replaced));
    }
    std::map<std::string, Picture> planes = Planes(part, replaced);
    if (scale.factor == 1) return planes;
    const Rectangle window = scale.Of(RectangleOf(file.header(part).dataWindow()));
    const std::set<std::string> lengths = ChannelsInPixels(NamesOf(file, part));
    for (auto& [name, plane] : planes) {
      const Imf::Channel& channel = file.header(part).channels()[name];
      if (channel.type != Imf::UINT && lengths.contains(name)) Multiply(plane, 0, scale);
      plane = Repeated(plane, window.width / channel.xSampling, window.height / channel.ySampling);
    }
    return planes;
  }

  void ReadLuminanceChroma(const Layer& layer, Picture& picture) {
    Planes(layer.part, {});  // Detect damage here, since the RGBA interface would print it.
    std::string name = PrefixOf(layer.channels[0]);
    if (!name.empty()) name.pop_back();
    Imf::StdISStream copy;
    copy.str(stream.str());
    Imf::RgbaInputFile input(layer.part, copy, name);
    const Imath::Box2i window = input.dataWindow();
    std::vector<Imf::Rgba> pixels(picture.width * picture.height);
    input.setFrameBuffer(Imf::ComputeBasePointer(pixels.data(), window), 1, picture.width);
    input.readPixels(window.min.y, window.max.y);
    std::vector<Rgba> row(picture.width);
    for (int64_t y = 0; y < picture.height; ++y) {
      for (int64_t x = 0; x < picture.width; ++x) {
        const Imf::Rgba& pixel = pixels[y * picture.width + x];
        row[x] = {pixel.r, pixel.g, pixel.b, pixel.a};
      }
      picture.Store(y, row);
    }
  }

  Imf::StdISStream stream;
  Imf::MultiPartInputFile file;
};

ExrFile::ExrFile(const std::string& contents) {
  Explaining([&] { source_ = std::make_unique<Source>(contents); });
  if (source_->file.parts() == 1 && IsDeep(source_->file.header(0)))
    Fail(Status::kUnsupportedData, "it holds deep data; flatten it first");
  for (const PartNames& part : Parts())
    std::ranges::move(LayersOf(part), std::back_inserter(layers_));
}

ExrFile::~ExrFile() = default;

std::vector<PartNames> ExrFile::Parts() const {
  std::vector<PartNames> parts;
  for (int part = 0; part < source_->file.parts(); ++part) {
    if (!IsDeep(source_->file.header(part))) parts.push_back(NamesOf(source_->file, part));
  }
  return parts;
}

bool ExrFile::HasMoreThan(std::span<const Layer> layers) const {
  size_t count = 0;
  for (int part = 0; part < source_->file.parts(); ++part) {
    count += NamesOf(source_->file, part).channels.size();
  }
  for (const Layer& layer : layers) count -= layer.channels.size();
  return count > 0;
}

Picture ExrFile::Read(const Layer& layer) {
  const Imf::Header& header = source_->file.header(layer.part);
  const bool is_half = std::ranges::all_of(
      layer.channels, [&](auto& name) { return header.channels()[name].type == Imf::HALF; });
  Picture picture(Width(header.dataWindow()), Height(header.dataWindow()), layer.channels.size(),
                  is_half ? RML_ELEMENT_FLOAT16 : RML_ELEMENT_FLOAT32);
  Describe(header, picture);
  if (layer.has_chroma) {
    source_->ReadLuminanceChroma(layer, picture);
    return picture;
  }
  Imf::FrameBuffer buffer;
  Insert(buffer, layer.channels, picture, header.dataWindow());
  source_->ReadInto(layer.part, buffer);
  return picture;
}

void ExrFile::ScaleLengths(const Layer& layer, Picture& picture, Scale scale) const {
  const std::set<std::string> lengths = ChannelsInPixels(NamesOf(source_->file, layer.part));
  for (int c = 0; c < std::min<int>(picture.format.channels, layer.channels.size()); ++c) {
    if (scale.factor != 1 && lengths.contains(layer.channels[c])) Multiply(picture, c, scale);
  }
}

bool ExrFile::HaveOneWindow(const Layer& a, const Layer& b) const {
  return source_->file.header(a.part).dataWindow() == source_->file.header(b.part).dataWindow();
}

std::string ExrFile::With(std::span<const Layer> layers, std::span<Picture> pictures, Scale scale) {
  Imf::MultiPartInputFile& input = source_->file;
  const auto is_copied = [&](int part) {
    return scale.factor == 1 && std::ranges::count(layers, part, &Layer::part) == 0;
  };
  std::vector<Imf::Header> headers;
  for (int part = 0; part < input.parts(); ++part) {
    headers.push_back(input.header(part));
    if (is_copied(part)) continue;
    NoteMipMaps(headers.back(), pictures[0]);
    Adapt(headers.back(), scale);
  }
  for (size_t i = 0; i < layers.size(); ++i)
    Replace(headers[layers[i].part], layers[i], pictures[i]);

  Imf::StdOSStream stream;
  {
    Imf::MultiPartOutputFile output(stream, headers.data(), input.parts());
    for (int part = 0; part < input.parts(); ++part) {
      if (is_copied(part)) {
        Explaining([&] { CopyPart(input, output, part); });
        continue;
      }
      std::map<std::string, Picture> planes = source_->CarriedPlanes(part, layers, scale);
      Imf::FrameBuffer buffer = BufferOf(planes, headers[part]);
      for (size_t i = 0; i < layers.size(); ++i) {
        if (layers[i].part != part) continue;
        Insert(buffer, WrittenChannels(layers[i]), pictures[i], headers[part].dataWindow());
      }
      WritePart(output, part, buffer);
    }
  }
  return stream.str();
}

std::string EncodeExr(Picture& picture) {
  using Names = std::vector<std::string>;
  Names channels = picture.format.channels < 3 ? Names{"Y", "A"} : Names{"R", "G", "B", "A"};
  channels.resize(picture.format.channels);
  Imf::Header header(static_cast<int>(picture.width), static_cast<int>(picture.height));
  const Density& density = picture.about.density;
  header.pixelAspectRatio() = density.Aspect();
  if (density.is_per_inch) Imf::addXDensity(header, density.x);
  for (const std::string& name : channels)
    header.channels().insert(name, Imf::Channel(TypeOf(picture)));
  Imf::FrameBuffer buffer;
  Insert(buffer, channels, picture, header.dataWindow());
  Imf::StdOSStream stream;
  {
    Imf::OutputFile output(stream, header);
    output.setFrameBuffer(buffer);
    output.writePixels(picture.height);
  }
  return stream.str();
}

}  // namespace radeonml::cli
