// `rml denoise` on several layers of one OpenEXR file.

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfOutputFile.h>
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "cli/images/image_file.h"
#include "cli/rml_program.h"

namespace radeonml::testing {
namespace {

using Pixels = std::vector<float>;
using Layers = std::map<std::string, Pixels>;

constexpr int kWidth = 32;
constexpr int kHeight = 16;

Pixels Noise(unsigned seed) {
  std::mt19937 random(seed);
  Pixels pixels(size_t{3} * kWidth * kHeight);
  for (float& x : pixels) x = std::exponential_distribution<float>(seed)(random);
  return pixels;
}

Pixels Combined(Pixels a, const Pixels& b, float factor = 1) {
  for (size_t i = 0; i < a.size(); ++i) a[i] += factor * b[i];
  return a;
}

void Write(const std::string& path, Layers layers) {
  Imf::Header header(kWidth, kHeight);
  Imf::FrameBuffer buffer;
  for (auto& [name, pixels] : layers) {
    for (size_t c = 0; c < 3; ++c) {
      const std::string channel = name + "." + "RGB"[c];
      header.channels().insert(channel, Imf::Channel(Imf::FLOAT));
      buffer.insert(channel, Imf::Slice::Make(Imf::FLOAT, &pixels[c], header.dataWindow(), 12));
    }
  }
  Imf::OutputFile file(path.c_str(), header);
  file.setFrameBuffer(buffer);
  file.writePixels(kHeight);
}

Pixels Read(const std::string& path, const std::string& name) {
  cli::ImageFile file(path);
  cli::Notes notes;
  const cli::Picture picture = file.Read(file.Views({{name}}, cli::ImageFormat::kExr, notes).at(0));
  Pixels pixels(picture.pixels.size() / sizeof(float));
  std::memcpy(pixels.data(), picture.pixels.data(), picture.pixels.size());
  return pixels;
}

float Mismatch(const Pixels& a, const Pixels& b) {
  const Pixels difference = Combined(a, b, -1);
  return std::abs(std::ranges::max(difference, {}, [](float x) { return std::abs(x); }));
}

/// A beauty with two light groups and two passes, a stray pass, and a second view layer.
struct Shot {
  Shot() {
    layers["A.Combined"] = Combined(layers["A.Combined_key"], layers["A.Combined_sky"]);
    layers["A.glossy"] = Combined(layers["A.Combined"], layers["A.diffuse"], -1);
    Write(in, layers);
  }

  Outcome Denoise(std::vector<std::string> words) const {
    words.insert(words.begin(), {"denoise", in, "--device", "cpu", "--quality", "fast"});
    return Rml(words);
  }

  TemporaryFolder folder;
  std::string in = folder.Path("in.exr");
  std::string out = folder.Path("out.exr");
  Layers layers = {{"A.Combined_key", Noise(1)},     {"A.Combined_sky", Noise(2)},
                   {"A.diffuse", Noise(30)},         {"A.mist", Noise(4)},
                   {"A.Denoising Albedo", Noise(5)}, {"A.CryptoObject00", Noise(6)},
                   {"B.Combined", Noise(7)},         {"B.Denoising Albedo", Noise(8)}};
};

TEST_CASE_FIXTURE(Shot, "a pattern takes the layers of light, and both sums of the beauty hold") {
  const Outcome result = Denoise({"--layer", "*", "-o", out});
  REQUIRE(result.status == 0);
  const Pixels beauty = Read(out, "A.Combined");
  CHECK(Mismatch(beauty, layers["A.Combined"]) > 1);
  CHECK(Mismatch(beauty, Combined(Read(out, "A.Combined_key"), Read(out, "A.Combined_sky"))) <
        1e-5);
  CHECK(Mismatch(beauty, Combined(Read(out, "A.diffuse"), Read(out, "A.glossy"))) < 1e-5);
  for (const char* data : {"A.mist", "A.Denoising Albedo", "A.CryptoObject00"}) {
    CHECK(Read(out, data) == layers[data]);
    CHECK(result.Says(data));
  }
}

TEST_CASE_FIXTURE(Shot, "a temporal denoiser covers all the layers, and their sums still hold") {
  layers["A.Vector"] = layers["B.Vector"] = Pixels(layers["A.mist"].size());
  const auto write = [&](const char* name) { Write(folder.Path(name), layers); };
  write("in.1.exr");
  layers["A.Combined_key"] = Combined(Pixels(layers["A.mist"].size()), Noise(9), 9);
  layers["A.Combined"] = Combined(layers["A.Combined_key"], layers["A.Combined_sky"]);
  write("in.2.exr");
  in = folder.Path("in.#.exr");
  REQUIRE(
      Denoise({"--layer", "Combined*", "--frames", "2", "-o", folder.Path("alone.exr")}).status ==
      0);
  const Outcome result =
      Denoise({"--layer", "Combined*", "--frames", "2", "--temporal", "-o", out});
  REQUIRE(result.status == 0);
  CHECK(result.Says("motion from \"A.Vector\""));
  CHECK(result.Says("1 earlier"));
  CHECK(Mismatch(Read(out, "A.Combined"),
                 Combined(Read(out, "A.Combined_key"), Read(out, "A.Combined_sky"))) < 1e-5);
  for (const char* name : {"A.Combined", "A.Combined_key"})
    CHECK(Mismatch(Read(out, name), Read(folder.Path("alone.exr"), name)) > 1e-3);
}

TEST_CASE("motion and depth are found by the names that renderers give them") {
  using Names = std::vector<std::string>;
  const auto channels_of = [](cli::Guide guide, const Names& channels) {
    const cli::PartNames part{.channels = channels};
    const auto layers =
        guide == cli::Guide::kMotion ? cli::MotionLayersOf(part) : cli::DepthLayersOf(part);
    return cli::GuideLayer(layers, guide, {}, "").value_or(cli::Layer()).channels;
  };
  const Names blender = {"V.Depth.Z",  "V.Normal.X", "V.Normal.Y", "V.Normal.Z",
                         "V.Vector.W", "V.Vector.X", "V.Vector.Y", "V.Vector.Z"};
  const Names nuke = {"R", "G", "B", "Z", "forward.u", "forward.v", "backward.u", "backward.v"};
  const Names in_units = {"velocity.x", "velocity.y", "velocity.z"};
  CHECK(channels_of(cli::Guide::kMotion, blender) == Names{"V.Vector.X", "V.Vector.Y"});
  CHECK(channels_of(cli::Guide::kDepth, blender) == Names{"V.Depth.Z"});
  CHECK(channels_of(cli::Guide::kMotion, nuke) == Names{"backward.u", "backward.v"});
  CHECK(channels_of(cli::Guide::kDepth, nuke) == Names{"Z"});
  CHECK(channels_of(cli::Guide::kMotion, in_units).empty());
  CHECK(channels_of(cli::Guide::kDepth, in_units).empty());
}

TEST_CASE_FIXTURE(Shot, "any factor scales the other layers, and the vectors in them") {
  layers["A.Vector"] = Pixels(layers["A.mist"].size(), 2);
  Write(in, layers);
  REQUIRE(
      Rml({"upscale", in, "--layer", "A.Combined", "--scale", "1.5", "--device", "cpu", "-o", out})
          .status == 0);
  const Pixels vectors = Read(out, "A.Vector");
  CHECK(vectors.size() == layers["A.Vector"].size() * 9 / 4);
  CHECK(Read(out, "A.Combined").size() == vectors.size());
  CHECK(vectors.front() == 3);
  CHECK(Read(out, "A.mist").back() == layers["A.mist"].back());
}

TEST_CASE("data is told from light by the names that renderers give it") {
  for (const char* name : {"crypto_object00", "VRayRenderID", "VRayZDepth", "VRayVelocity",
                           "Pworld", "A.Vector", "sampleCount", "MultiMatteElement", "A.IndexOB"}) {
    CHECK_MESSAGE(cli::HoldsData({.name = name, .stem = name}), std::string(name));
  }
  for (const char* name :
       {"", "A.Combined_position lamp", "RGBA_key", "fluid", "A.DiffDir", "specular"})
    CHECK_MESSAGE(!cli::HoldsData({.name = name, .stem = name}), std::string(name));
}

TEST_CASE("plain channels are RGBA, so that Arnold's light groups are found with their beauty") {
  const std::vector<cli::Layer> layers =
      cli::LayersOf({.channels = {"R", "G", "B", "RGBA_key.R", "RGBA_key.G", "RGBA_key.B", "sss.R",
                                  "sss.G", "sss.B"}});
  cli::Notes notes;
  CHECK(cli::ChosenLayers(layers, {{"RGBA*"}}, notes).size() == 2);
  CHECK(cli::ChosenLayers(layers, {{"RGBA"}}, notes).at(0).name.empty());
}

TEST_CASE_FIXTURE(Shot, "for a guide alone, a pattern takes only such guides") {
  REQUIRE(Denoise({"--layer", "*", "--content", "albedo", "-o", out}).status == 0);
  for (const auto& [name, pixels] : layers)
    CHECK((Read(out, name) != pixels) == name.ends_with("Albedo"));
}

TEST_CASE_FIXTURE(Shot, "each layer that is named takes the guides of its own view layer") {
  const std::string alone = folder.Path("alone.exr");
  REQUIRE(Denoise({"--layer", "A.Combined", "--layer", "B.Combined", "-o", out}).status == 0);
  for (const char* name : {"A.Combined", "B.Combined"}) {
    REQUIRE(Denoise({"--layer", name, "-o", alone}).status == 0);
    CHECK(Read(out, name) == Read(alone, name));
  }
  CHECK(Read(out, "A.Combined_key") == layers["A.Combined_key"]);
}

TEST_CASE_FIXTURE(Shot, "a pattern that matches nothing is refused, as are many layers for a PFM") {
  CHECK(Denoise({"--layer", "light*", "-o", out}).Says("matches no layer"));
  const Outcome result = Denoise({"--layer", "Combined_*", "-o", folder.Path("out.pfm")});
  CHECK(result.status == 1);
  CHECK(result.Says("holds one layer"));
}

}  // namespace
}  // namespace radeonml::testing
