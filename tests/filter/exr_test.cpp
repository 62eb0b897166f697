// OpenEXR files as renderers save them.

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfInputPart.h>
#include <ImfMultiPartInputFile.h>
#include <ImfMultiPartOutputFile.h>
#include <ImfOutputPart.h>
#include <ImfPartType.h>
#include <ImfStandardAttributes.h>
#include <ImfTiledOutputPart.h>
#include <doctest/doctest.h>
#include <half.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "cli/images/image_file.h"
#include "cli/rml_program.h"

namespace radeonml::testing {
namespace {

using cli::Guide;
using Names = std::vector<std::string>;

constexpr const char* kBlender = RML_SOURCE_DIR "/tests/filter/blender_multilayer.exr";

Imath::Box2i Window() { return {{-3, 10}, {8, 16}}; }

Imf::Header Part(const std::string& name, const Names& channels, Imf::PixelType type,
                 bool is_tiled = false) {
  Imf::Header header(Imath::Box2i({0, 0}, {31, 23}), Window());
  header.setName(name);
  header.setType(is_tiled ? Imf::TILEDIMAGE : Imf::SCANLINEIMAGE);
  if (is_tiled) header.setTileDescription({8, 4});
  for (const std::string& channel : channels) header.channels().insert(channel, Imf::Channel(type));
  return header;
}

/// Each channel is the same ramp of whole numbers.
void Write(const std::string& path, const std::vector<Imf::Header>& parts) {
  std::vector<float> floats(12 * 7);
  for (size_t i = 0; i < floats.size(); ++i) floats[i] = static_cast<float>(i);
  const std::vector<half> halves(floats.begin(), floats.end());
  const std::vector<uint32_t> ids(floats.begin(), floats.end());
  const std::map<Imf::PixelType, const void*> ramps = {
      {Imf::FLOAT, floats.data()}, {Imf::HALF, halves.data()}, {Imf::UINT, ids.data()}};
  Imf::MultiPartOutputFile file(path.c_str(), parts.data(), parts.size());
  for (int part = 0; const Imf::Header& header : parts) {
    Imf::FrameBuffer buffer;
    for (auto channel = header.channels().begin(); channel != header.channels().end(); ++channel) {
      const Imf::PixelType type = channel.channel().type;
      buffer.insert(channel.name(), Imf::Slice::Make(type, ramps.at(type), Window()));
    }
    if (header.hasTileDescription()) {
      Imf::TiledOutputPart tiles(file, part++);
      tiles.setFrameBuffer(buffer);
      for (int level = 0; level < tiles.numLevels(); ++level) {
        tiles.writeTiles(0, tiles.numXTiles(level) - 1, 0, tiles.numYTiles(level) - 1, level);
      }
    } else {
      Imf::OutputPart lines(file, part++);
      lines.setFrameBuffer(buffer);
      lines.writePixels(7);
    }
  }
}

Imf::Header HeaderOf(const std::string& path, int part = 0) {
  return Imf::MultiPartInputFile(path.c_str()).header(part);
}

std::vector<float> Channel(const std::string& path, const std::string& name, int part = 0) {
  Imf::MultiPartInputFile file(path.c_str());
  Imf::InputPart input(file, part);
  REQUIRE(input.header().channels().findChannel(name) != nullptr);
  const Imath::Box2i window = input.header().dataWindow();
  std::vector<float> values((window.size().x + 1) * (window.size().y + 1));
  Imf::FrameBuffer buffer;
  buffer.insert(name, Imf::Slice::Make(Imf::FLOAT, values.data(), window));
  input.setFrameBuffer(buffer);
  input.readPixels(window.min.y, window.max.y);
  return values;
}

cli::Layer ColorOf(const cli::ImageFile& file, const std::string& name = "") {
  cli::Notes notes;
  return file.Views({{name}}, cli::ImageFormat::kExr, notes).at(0);
}

/// Writes a copy whose colour is black.
void Blacken(const std::string& from, const std::string& to) {
  cli::ImageFile file(from);
  cli::Notes notes;
  const std::vector<cli::Layer> views = file.Views({}, cli::ImageFormat::kExr, notes);
  std::vector<cli::Picture> pictures;
  pictures.reserve(views.size());
  for (const cli::Layer& view : views)
    std::ranges::fill(pictures.emplace_back(file.Read(view)).pixels, 0);
  cli::ReplaceFile(to, file.Encode(views, pictures, cli::ImageFormat::kExr, {}));
}

/// Each layer has R, G and B. Gives the colour, the albedo and the normal.
Names Chosen(const Names& layers, const std::string& name = "") {
  Names channels;
  for (const std::string& layer : layers) {
    for (const char* letter : {"R", "G", "B"})
      channels.push_back(layer + (layer.empty() ? "" : ".") + letter);
  }
  const std::vector<cli::Layer> found = cli::LayersOf({.channels = channels});
  const cli::Layer color = ColorLayers(found, name).at(0);
  Names chosen = {color.name};
  for (const Guide guide : {Guide::kAlbedo, Guide::kNormal}) {
    chosen.push_back(GuideLayer(found, guide, color, "").value_or(cli::Layer{"none"}).name);
  }
  return chosen;
}

TEST_CASE("layers are found by the names that renderers give them") {
  CHECK(Chosen({"", "albedo", "N", "diffuse"}) == Names{"", "albedo", "N"});
  CHECK(Chosen({"C", "aov.Albedo", "aov.normals"}) == Names{"C", "aov.Albedo", "aov.normals"});
  CHECK(Chosen({"L.Combined", "L.Noisy Image", "L.Normal", "L.Denoising Normal"}) ==
        Names{"L.Combined", "none", "L.Denoising Normal"});
  CHECK(Chosen({"a.Combined", "a.Albedo", "a.Normal", "b.Combined", "b.Albedo"}, "b.combined") ==
        Names{"b.Combined", "b.Albedo", "none"});
  CHECK(Chosen({"L.Combined", "L.001.Combined", "L.001.Albedo"}, "L.Combined")[1] == "none");
  CHECK(Chosen({"Main.Combined", "BG.Combined", "BG.Albedo"}, "Main.Combined")[1] == "none");
  CHECK(Chosen({"Beauty.Combined", "Beauty.Albedo"})[0] == "Beauty.Combined");
  CHECK(Chosen({"", "N", "Ns"})[2] == "Ns");
  CHECK(Chosen({"whatever"})[0] == "whatever");
}

TEST_CASE("a choice between layers is left to the user") {
  CHECK_THROWS_WITH(
      Chosen({"a.Combined", "b.Combined"}),
      R"(2 layers could be the image: "a.Combined", "b.Combined". Choose one with --layer)");
  CHECK_THROWS_WITH(Chosen({"", "a.albedo", "b.albedo"}), doctest::Contains("--albedo-layer"));
  CHECK_THROWS_WITH(Chosen({"one", "two"}),
                    doctest::Contains("none of its layers has a usual name"));
  CHECK_THROWS_WITH(Chosen({"one", "two"}, "three"),
                    doctest::Contains(R"(layers are "one", "two")"));
}

TEST_CASE("grey is a layer, and so is luminance with chroma") {
  CHECK(cli::LayersOf({.channels = {"A", "Y", "Z"}}).at(0).channels == Names{"Y", "A"});
  CHECK(cli::LayersOf({.channels = {"BY", "RY", "Y"}}).at(0).channels == Names{"Y", "RY", "BY"});
}

TEST_CASE("Blender's layers are found, and those that are not filtered keep their bits") {
  const cli::ImageFile file(kBlender);
  const cli::Layer color = ColorOf(file);
  CHECK(color.channels.back() == "ViewLayer.Combined.A");
  CHECK(file.GuideOf(color, Guide::kAlbedo, "")->name == "ViewLayer.Denoising Albedo");
  CHECK(file.GuideOf(color, Guide::kNormal, "")->channels[0] == "ViewLayer.Denoising Normal.X");

  const TemporaryFolder folder;
  const std::string copy = folder.Path("copy.exr");
  Blacken(kBlender, copy);
  const Imf::Header before = HeaderOf(kBlender);
  const Imf::Header after = HeaderOf(copy);
  CHECK(after.channels() == before.channels());
  for (auto each = before.begin(); each != before.end(); ++each)
    CHECK(after.find(each.name()) != after.end());
  CHECK(Channel(copy, "ViewLayer.Denoising Normal.Y") ==
        Channel(kBlender, "ViewLayer.Denoising Normal.Y"));
  CHECK(Channel(copy, "ViewLayer.Combined.G") == std::vector<float>(256 * 192));
}

TEST_CASE("parts, tiles, windows and types are kept") {
  const TemporaryFolder folder;
  const std::string source = folder.Path("a.exr");
  const std::string result = folder.Path("b.exr");
  std::vector parts = {Part("id", {"object"}, Imf::UINT),
                       Part("beauty", {"R", "G", "B", "A"}, Imf::HALF, true),
                       Part("albedo", {"R", "G", "B"}, Imf::FLOAT, true)};
  Imf::addOwner(parts[1], "a studio");
  parts[1].channels().insert("Z", Imf::Channel(Imf::FLOAT));
  parts[1].compression() = Imf::PXR24_COMPRESSION;
  Write(source, parts);
  const cli::ImageFile file(source);
  CHECK(file.GuideOf(ColorOf(file), Guide::kAlbedo, "")->part == 2);

  SUBCASE("at the same size") {
    Blacken(source, result);
    CHECK(HeaderOf(result, 1).dataWindow() == Window());
    CHECK(Channel(result, "R", 1) == std::vector<float>(12 * 7));
    CHECK(Channel(result, "Z", 1) == Channel(source, "Z", 1));
    CHECK(Channel(result, "R", 2) == Channel(source, "R", 2));
    CHECK(Channel(result, "object") == Channel(source, "object"));
  }
  SUBCASE("at twice the size") {
    REQUIRE(Rml({"upscale", source, "-o", result}).status == 0);
    CHECK(HeaderOf(result, 2).dataWindow() == Imath::Box2i({-6, 20}, {17, 33}));
    CHECK(HeaderOf(result, 2).displayWindow() == Imath::Box2i({0, 0}, {63, 47}));
    const size_t middle = 7 * 24 + 11;  // Of pixel 41, and a quarter of the way to 42 and to 53.
    CHECK(Channel(result, "object")[middle] == 41);
    // Alpha follows the network's colour, and the pixel's four parts keep its coverage.
    const std::vector<float> alpha = Channel(result, "A", 1);
    CHECK(alpha[middle] == doctest::Approx(44.25).epsilon(0.005));
    CHECK(alpha[middle] + alpha[middle - 1] + alpha[middle - 24] + alpha[middle - 25] ==
          doctest::Approx(4 * 41).epsilon(0.0005));
    CHECK(Channel(result, "G", 1)[middle] == doctest::Approx(44.25).epsilon(0.05));
  }
  const Imf::Header header = HeaderOf(result, 1);
  CHECK(Imf::owner(header) == "a studio");
  CHECK(header.hasTileDescription());
  CHECK(header.channels() == parts[1].channels());
  CHECK(header.compression() == Imf::ZIP_COMPRESSION);
}

TEST_CASE("each eye has its own guides, and a guide's file must say which layer it means") {
  const TemporaryFolder folder;
  const Names channels = {"R", "G", "B", "albedo.R", "albedo.G", "albedo.B"};
  Write(folder.Path("a.exr"),
        {Part("left", channels, Imf::HALF), Part("right", channels, Imf::HALF)});
  const cli::ImageFile file(folder.Path("a.exr"));
  CHECK(file.GuideOf(ColorOf(file), Guide::kAlbedo, "")->part == 0);
  CHECK(file.GuideOf(ColorOf(file, "right"), Guide::kAlbedo, "")->part == 1);
  CHECK_THROWS_WITH(file.AsGuide({}, Guide::kNormal, ""), doctest::Contains("--normal-layer"));
}

TEST_CASE("parts that are views are all filtered, however they are named") {
  const TemporaryFolder folder;
  const std::string source = folder.Path("a.exr");
  const std::string result = folder.Path("b.exr");
  for (const Names& names : {Names{"rgba_near", "albedo_near", "rgba_far", "albedo_far"},
                             Names{"one", "albedo.near", "two", "albedo.far"}}) {
    std::vector<Imf::Header> parts;
    for (const std::string& name : names) {
      const char* view = parts.size() < 2 ? "near" : "far";
      parts.emplace_back(Part(name, {"R", "G", "B"}, Imf::HALF)).setView(view);
    }
    Write(source, parts);
    const cli::ImageFile file(source);
    CHECK(file.GuideOf(ColorOf(file, "far"), Guide::kAlbedo, "")->part == 3);
    Blacken(source, result);
    for (int part = 0; part < 4; ++part) CHECK(Channel(result, "G", part)[5] == (part % 2) * 5);
  }
}

TEST_CASE("a grey image stays grey, and other formats become OpenEXR") {
  const TemporaryFolder folder;
  Write(folder.Path("a.exr"), {Part("grey", {"Y"}, Imf::FLOAT)});
  REQUIRE(Rml({"upscale", folder.Path("a.exr"), "-o", folder.Path("b.pfm")}).status == 0);
  REQUIRE(Rml({"upscale", folder.Path("b.pfm"), "-o", folder.Path("c.exr")}).status == 0);
  // The PFM holds the display window, in which the data starts at -3, 10.
  const size_t middle = (14 + 40) * 128 + 24 - 12;
  CHECK(Channel(folder.Path("c.exr"), "Y").at(middle) == doctest::Approx(43).epsilon(0.05));
}

TEST_CASE("mip maps are not dropped without a word") {
  const TemporaryFolder folder;
  Imf::Header header = Part("texture", {"R", "G", "B"}, Imf::HALF, true);
  header.tileDescription().mode = Imf::MIPMAP_LEVELS;
  Write(folder.Path("a.exr"), {header});
  cli::ImageFile file(folder.Path("a.exr"));
  CHECK(file.Read(ColorOf(file)).about.notes == cli::Notes{"the input's mip maps are left out"});

  Write(folder.Path("b.exr"), {Part("beauty", {"R", "G", "B"}, Imf::HALF), header});
  const auto says_so = [&](const char* command) {
    return Rml({command, folder.Path("b.exr"), "-o", folder.Path("c.exr")}).Says("mip maps");
  };
  CHECK(says_so("upscale"));
  CHECK(!says_so("denoise"));
  CHECK(HeaderOf(folder.Path("c.exr"), 1).tileDescription().mode == Imf::MIPMAP_LEVELS);
}

TEST_CASE("a file that is cut off is refused, and leaves no output") {
  const TemporaryFolder folder;
  const std::string cut = folder.Write("cut.exr", cli::ReadFile(kBlender).substr(0, 900'000));
  const Outcome outcome = Rml({"upscale", cut, "-o", folder.Path("b.exr")});
  CHECK(outcome.status == 1);
  CHECK(outcome.Says("cut.exr: it is damaged, cut off"));
  CHECK(!std::filesystem::exists(folder.Path("b.exr")));
}

}  // namespace
}  // namespace radeonml::testing
