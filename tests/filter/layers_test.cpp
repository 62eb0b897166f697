// Regions and layers of a frame, and models from memory, through the C++ class.

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#include "RadeonML_filter.hpp"
#include "api/support.h"
#include "cli/files.h"
#include "cli/temporary_folder.h"
#include "filter/support.h"

namespace radeonml::testing {
namespace {

constexpr uint32_t kWidth = 90;
constexpr uint32_t kHeight = 70;
constexpr uint64_t kTightCap = 500'000;

/// RGB noise, and its description.
struct Picture {
  explicit Picture(unsigned seed = 0, uint32_t width = kWidth, uint32_t height = kHeight)
      : values(size_t{3} * width * height), image(rmlImage(width, height, 3, values.data())) {
    std::mt19937 random(seed);
    for (float& x : values) x = seed == 0 ? 0 : std::exponential_distribution<float>(seed)(random);
  }
  Picture(const Picture&) = delete;
  Picture& operator=(const Picture&) = delete;

  Floats values;
  rml_image image;
};

/// It blurs tone-mapped colour, so it is not linear.
rml::Filter Blur(uint64_t cap = 0) {
  const TemporaryFolder folder;
  const std::string path = folder.Write(
      "blur.txt",
      ModelText(Declare("input", "x", "1 3 H W") + Declare("output", "y", "1 3 H W") +
                Node("AveragePool", {"x"}, "y",
                     IntsAttribute("kernel_shape", "7, 7") + IntsAttribute("pads", "3, 3, 3, 3"))));
  return Denoiser({.model = path.c_str(), .max_memory_bytes = cap});
}

Floats Alone(const rml::Filter& filter, const Picture& color, const rml_image* albedo = nullptr) {
  const Picture output(0, color.image.width, color.image.height);
  filter.Run(rmlFrame(&color.image, albedo, nullptr, &output.image));
  return output.values;
}

Floats Sum(Floats a, const Floats& b) {
  for (size_t i = 0; i < a.size(); ++i) a[i] += b[i];
  return a;
}

void RunLayers(const rml::Filter& filter, rml_frame frame, const std::vector<rml_layer>& layers) {
  frame.num_layers = layers.size();
  frame.layers = layers.data();
  filter.Run(frame);
}

TEST_CASE("a region gets the values of the whole frame, and nothing else is written") {
  const Floats whole = Alone(Blur(), Picture(1));
  for (const uint64_t cap : {uint64_t{0}, uint64_t{130'000}}) {
    const rml::Filter filter = Blur(cap);
    for (const rml_region region : {rml_region{33, 21, 30, 27}, {0, 69, 1, 1}, {1, 0, 89, 70}}) {
      CAPTURE(cap);
      CAPTURE(region.x);
      const Picture picture(1);
      Floats wanted = picture.values;
      for (size_t y = region.y; y < region.y + region.height; ++y) {
        const size_t first = 3 * (y * kWidth + region.x);
        std::copy_n(&whole[first], 3 * region.width, &wanted[first]);
      }
      rml_frame frame = rmlFrame(&picture.image, nullptr, nullptr, &picture.image);
      frame.region = region;
      filter.Run(frame);
      CHECK(LargestDifference(picture.values, wanted) < 1e-5);
    }
    CHECK((filter.Info().num_tiles > 1) == (cap != 0));
  }
}

TEST_CASE("a region outside the frame is refused") {
  const Picture picture(1);
  rml_frame frame = rmlFrame(&picture.image, nullptr, nullptr, &picture.image);
  for (const rml_region region : {rml_region{80, 0, 11, 1}, {5, 5, 0, 3}, {0, UINT32_MAX, 2, 2}}) {
    frame.region = region;
    CHECK_THROWS_WITH(Blur().Run(frame), doctest::Contains("no part of a frame of 90x70"));
  }
}

TEST_CASE("each layer comes out as it does alone, in place and in tiles too") {
  for (const uint64_t cap : {uint64_t{0}, kTightCap}) {
    const Picture first(1);
    const Picture dim(50);
    Picture grey(3);
    grey.image.channels = 1;
    const Picture grey_output;
    const std::vector wanted = {Alone(Blur(), first), Alone(Blur(), dim), Alone(Blur(), grey)};
    const rml::Filter filter = Blur(cap);
    RunLayers(filter, rmlFrame(&first.image, nullptr, nullptr, &first.image),
              {rmlLayer(&dim.image, &dim.image, nullptr),
               rmlLayer(&grey.image, &grey_output.image, nullptr)});
    CHECK((filter.Info().num_tiles > 1) == (cap != 0));
    CHECK(LargestDifference(first.values, wanted[0]) < 1e-5);
    CHECK(LargestDifference(dim.values, wanted[1]) < 1e-6);
    CHECK(LargestDifference(grey_output.values, wanted[2]) < 1e-5);
  }
}

TEST_CASE("parts that added up to a whole still do, and others are left as they are") {
  const rml::Filter filter = Blur();
  const std::array<Picture, 4> parts = {Picture(1), Picture(2), Picture(3), Picture()};
  const std::array<Picture, 5> outputs;
  Picture whole;
  std::ranges::copy(Sum(parts[0].values, parts[1].values), whole.values.begin());
  const Floats wanted = Alone(filter, whole);
  REQUIRE(LargestDifference(Sum(Alone(filter, parts[0]), Alone(filter, parts[1])), wanted) > 0.1);

  std::vector<rml_layer> layers;
  layers.reserve(parts.size());
  for (size_t i = 0; i < parts.size(); ++i)
    layers.push_back(rmlLayer(&parts[i].image, &outputs[i].image, &whole.image));
  layers[2].sum = 1;
  RunLayers(filter, rmlFrame(&whole.image, nullptr, nullptr, &outputs[4].image), layers);
  CHECK(LargestDifference(outputs[4].values, wanted) < 1e-5);
  CHECK(LargestDifference(Sum(outputs[0].values, outputs[1].values), wanted) < 1e-5);
  CHECK(LargestDifference(outputs[2].values, Alone(filter, parts[2])) < 1e-5);
  CHECK(outputs[3].values == parts[3].values);
}

TEST_CASE("a faulty layer is named") {
  const Picture picture(1);
  const Picture small(1, 8, 8);
  const rml_frame frame = rmlFrame(&picture.image, nullptr, nullptr, &picture.image);
  const auto refuses = [&](const rml_layer& layer, const char* words) {
    CHECK_THROWS_WITH(RunLayers(Blur(), frame, {layer}), doctest::Contains(words));
  };
  refuses(rmlLayer(&small.image, &small.image, nullptr), "layers[0] colour image is 8x8");
  refuses(rmlLayer(&picture.image, nullptr, nullptr), "layers[0].output is NULL");
  refuses(rmlLayer(&picture.image, &small.image, &small.image), "layers[0].part_of");
  refuses(rmlLayer(&picture.image, &picture.image, nullptr), "the output of another layer");
}

TEST_CASE(
    "layers share the frame's guides unless they have their own, and one copy of the weights") {
  const Picture color(1, 16, 16);
  const Picture other(2, 16, 16);
  const Picture albedo(3, 16, 16);
  const Picture own_albedo(4, 16, 16);
  const std::array<Picture, 3> outputs = {Picture(0, 16, 16), Picture(0, 16, 16),
                                          Picture(0, 16, 16)};
  const rml::Filter filter = Denoiser({.quality = RML_QUALITY_FAST});
  const Floats shared = Alone(filter, other, &albedo.image);
  const Floats own = Alone(filter, other, &own_albedo.image);
  const uint64_t bytes_of_one = filter.Info().device_bytes;
  CHECK(std::string(filter.Info().weights) == "rt_hdr_alb_small");

  rml_layer view = rmlLayer(&other.image, &outputs[2].image, nullptr);
  view.albedo = &own_albedo.image;
  RunLayers(filter, rmlFrame(&color.image, &albedo.image, nullptr, &outputs[0].image),
            {rmlLayer(&other.image, &outputs[1].image, nullptr), view});
  CHECK(LargestDifference(outputs[1].values, shared) < 1e-3);
  CHECK(LargestDifference(outputs[2].values, own) < 1e-3);
  CHECK(LargestDifference(own, shared) > 1e-2);
  CHECK(filter.Info().device_bytes < bytes_of_one * 3 / 2);
}

TEST_CASE("a model from memory is copied, and gives what its file gives") {
  const std::string path = RML_SOURCE_DIR "/models/upscale2x.onnx";
  const Picture color(1, 8, 8);
  const auto enlarged = [&](const rml::Filter& filter) {
    const Picture output(0, 16, 16);
    filter.Run(rmlFrame(&color.image, nullptr, nullptr, &output.image));
    return output.values;
  };
  const rml::Context context = rml::CreateDefaultContext();
  std::string bytes = cli::ReadFile(path);
  const rml::Filter filter =
      rml::CreateUpscaler(context, {.model_data = bytes.data(), .model_size = bytes.size()});
  std::ranges::fill(bytes, 0);
  CHECK(enlarged(filter) == enlarged(rml::CreateUpscaler(context, {.model = path.c_str()})));
  CHECK_THROWS_WITH(rml::CreateDenoiser(context, {.model = path.c_str(), .model_size = 1}),
                    doctest::Contains("both a model and model_data"));
  CHECK_THROWS_WITH(rml::CreateDenoiser(context, {.transfer = RML_TRANSFER_LINEAR}),
                    doctest::Contains("options->transfer"));
}

TEST_CASE("an exception of the progress function cancels the run, and reaches the caller") {
  const Picture picture(1);
  const auto stop = [](double fraction) {
    if (fraction == 1) throw std::domain_error("stop");
    return true;
  };
  CHECK_THROWS_AS(Blur().Run(rmlFrame(&picture.image, nullptr, nullptr, &picture.image), stop),
                  std::domain_error);
  CHECK(picture.values == Picture(1).values);
}

}  // namespace
}  // namespace radeonml::testing
