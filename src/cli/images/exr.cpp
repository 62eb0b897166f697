#include "cli/images/exr.h"

#include <ImfChannelList.h>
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
#include <ImfStdIO.h>
#include <ImfTiledInputPart.h>
#include <ImfTiledOutputPart.h>

#include <algorithm>
#include <cstring>
#include <iterator>
#include <map>

#include "base/error.h"

namespace radeonml::cli {
namespace {

int64_t Width(const Imath::Box2i& window) { return int64_t{window.max.x} - window.min.x + 1; }
int64_t Height(const Imath::Box2i& window) { return int64_t{window.max.y} - window.min.y + 1; }
bool IsDeep(const Imf::Header& header) {
  return header.hasType() && Imf::isDeepData(header.type());
}
Imf::PixelType TypeOf(const Picture& picture) {
  return picture.ChannelBytes() == 2 ? Imf::HALF : Imf::FLOAT;
}

void Insert(Imf::FrameBuffer& buffer, const std::vector<std::string>& channels, Picture& picture,
            const Imath::Box2i& window) {
  for (size_t i = 0; i < channels.size(); ++i) {
    buffer.insert(
        channels[i],
        Imf::Slice::Make(TypeOf(picture), &picture.pixels[i * picture.ChannelBytes()], window,
                         picture.channels * picture.ChannelBytes(), picture.RowBytes()));
  }
}

/// One channel, whose bits are only moved.
Picture PlaneOf(const Imf::Channel& channel, const Imath::Box2i& window) {
  return {Width(window) / channel.xSampling, Height(window) / channel.ySampling, 1,
          channel.type == Imf::HALF ? RML_ELEMENT_FLOAT16 : RML_ELEMENT_FLOAT32};
}

Imf::FrameBuffer BufferOf(std::map<std::string, Picture>& planes, const Imf::Header& header) {
  Imf::FrameBuffer buffer;
  for (auto& [name, plane] : planes) {
    const Imf::Channel& channel = header.channels()[name];
    buffer.insert(name, Imf::Slice::Make(channel.type, plane.pixels.data(), header.dataWindow(),
                                         plane.ChannelBytes(), plane.RowBytes(), channel.xSampling,
                                         channel.ySampling));
  }
  return buffer;
}

/// Depths, ids and masks mean nothing if they are blended.
Picture Repeated(Picture& plane, int64_t scale) {
  Picture large(plane.width * scale, plane.height * scale, 1, plane.type);
  const size_t bytes = plane.ChannelBytes();
  for (int64_t y = 0; y < large.height; ++y) {
    for (int64_t x = 0; x < large.width; ++x) {
      std::memcpy(large.Row(y) + x * bytes, plane.Row(y / scale) + x / scale * bytes, bytes);
    }
  }
  return large;
}

/// For a part whose pixels are written anew.
void Adapt(Imf::Header& header, int scale) {
  if (IsDeep(header))
    Fail(Status::kUnsupportedData, "it has a part of deep data, which cannot be enlarged");
  for (Imath::Box2i* window : {&header.dataWindow(), &header.displayWindow()}) {
    const Imath::Box2i old = *window;
    const auto scaled = [&](const Imath::V2i& point) {
      const Imath::V2i64 far = Imath::V2i64(point) * scale;
      if (Imath::V2i64(Imath::V2i(far)) != far)
        Fail(Status::kUnsupportedData, "its window lies too far out");
      return Imath::V2i(far);
    };
    *window = {scaled(old.min), scaled(old.max + Imath::V2i(1)) - Imath::V2i(1)};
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

/// Without decoding it.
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
  explicit Source(const std::string& contents) : file((stream.str(contents), stream)) {}

  void ReadInto(int part, const Imf::FrameBuffer& buffer) {
    Imf::InputPart input(file, part);
    input.setFrameBuffer(buffer);
    input.readPixels(input.header().dataWindow().min.y, input.header().dataWindow().max.y);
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

  Imf::StdISStream stream;
  Imf::MultiPartInputFile file;
};

ExrFile::ExrFile(const std::string& contents) : source_(std::make_unique<Source>(contents)) {
  const int parts = source_->file.parts();
  for (int part = 0; part < parts; ++part) {
    const Imf::Header& header = source_->file.header(part);
    if (IsDeep(header) && parts == 1)
      Fail(Status::kUnsupportedData, "it holds deep data; flatten it first");
    if (IsDeep(header)) continue;
    std::vector<std::string> channels;
    for (auto channel = header.channels().begin(); channel != header.channels().end(); ++channel) {
      channels.emplace_back(channel.name());
    }
    std::ranges::move(LayersOf(part, parts > 1 ? header.name() : "", channels),
                      std::back_inserter(layers_));
  }
}

ExrFile::~ExrFile() = default;

Picture ExrFile::Read(const Layer& layer) {
  const Imf::Header& header = source_->file.header(layer.part);
  const bool is_half = std::ranges::all_of(
      layer.channels, [&](auto& name) { return header.channels()[name].type == Imf::HALF; });
  Picture picture(Width(header.dataWindow()), Height(header.dataWindow()), layer.channels.size(),
                  is_half ? RML_ELEMENT_FLOAT16 : RML_ELEMENT_FLOAT32);
  picture.corner = {header.dataWindow().min.x, header.dataWindow().min.y};
  Imf::FrameBuffer buffer;
  Insert(buffer, layer.channels, picture, header.dataWindow());
  source_->ReadInto(layer.part, buffer);
  return picture;
}

std::string ExrFile::With(const Layer& layer, Picture& picture) {
  Imf::MultiPartInputFile& input = source_->file;
  const auto scale = static_cast<int>(picture.width / Width(input.header(layer.part).dataWindow()));
  const auto is_copied = [&](int part) { return scale == 1 && part != layer.part; };
  std::vector<Imf::Header> headers;
  for (int part = 0; part < input.parts(); ++part) {
    headers.push_back(input.header(part));
    if (!is_copied(part)) Adapt(headers.back(), scale);
  }
  for (const std::string& name : layer.channels)
    headers[layer.part].channels()[name].type = TypeOf(picture);

  Imf::StdOSStream stream;
  {
    Imf::MultiPartOutputFile output(stream, headers.data(), input.parts());
    for (int part = 0; part < input.parts(); ++part) {
      if (is_copied(part)) {
        CopyPart(input, output, part);
        continue;
      }
      const std::vector<std::string> replaced =
          part == layer.part ? layer.channels : std::vector<std::string>();
      std::map<std::string, Picture> planes = source_->Planes(part, replaced);
      for (auto& [name, plane] : planes) {
        if (scale > 1) plane = Repeated(plane, scale);
      }
      Imf::FrameBuffer buffer = BufferOf(planes, headers[part]);
      Insert(buffer, replaced, picture, headers[part].dataWindow());
      WritePart(output, part, buffer);
    }
  }
  return stream.str();
}

std::string EncodeExr(Picture& picture) {
  using Names = std::vector<std::string>;
  Names channels = picture.channels < 3 ? Names{"Y", "A"} : Names{"R", "G", "B", "A"};
  channels.resize(picture.channels);
  Imf::Header header(static_cast<int>(picture.width), static_cast<int>(picture.height));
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
