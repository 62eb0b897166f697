// Filters through the C interface: layouts in memory, tiles, cancelling, and misuse.

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <random>
#include <string>
#include <vector>

#include "RadeonML_filter.h"
#include "api/support.h"
#include "cli/temporary_folder.h"

namespace radeonml::testing {
namespace {

using FilterHandle = cli::Owner<rml_filter, rmlReleaseFilter>;
using Bytes = std::vector<uint8_t>;

constexpr uint32_t kWidth = 61;
constexpr uint32_t kHeight = 47;
constexpr size_t kPixels = size_t{kWidth} * kHeight;
/// Too little for such a frame.
constexpr uint64_t kTightCap = 130'000;

FilterHandle Blur(uint64_t cap = 0, rml_context context = SharedContext()) {
  const TemporaryFolder folder;
  const std::string path = folder.Write(
      "blur.txt",
      ModelText(Declare("input", "x", "1 3 H W") + Declare("output", "y", "1 3 H W") +
                Node("AveragePool", {"x"}, "y",
                     IntsAttribute("kernel_shape", "5, 5") + IntsAttribute("pads", "2, 2, 2, 2"))));
  const rml_filter_options options{sizeof options, path.c_str(), cap};
  return FilterHandle::From(rmlCreateDenoiser, context, &options);
}

Floats Noise(size_t count) {
  std::mt19937 random(1);
  Floats values(count);
  for (float& value : values) value = std::exponential_distribution<float>()(random);
  return values;
}

rml_image View(void* data, uint32_t channels = 4) {
  return {.struct_size = sizeof(rml_image),
          .width = kWidth,
          .height = kHeight,
          .channels = channels,
          .data = data};
}

rml_frame Frame(const rml_image& color, const rml_image& output) {
  return {.struct_size = sizeof(rml_frame), .color = &color, .output = &output};
}

rml_status Run(rml_filter filter, const rml_image& color, const rml_image& output) {
  const rml_frame frame = Frame(color, output);
  return rmlRunFilter(filter, &frame);
}

Floats Blurred(Floats rgba) {
  Floats result(rgba.size());
  Check(Run(Blur(), View(rgba.data()), View(result.data())));
  return result;
}

float LargestError(const Floats& a, const Floats& b) {
  float largest = 0;
  for (size_t i = 0; i < a.size(); ++i) largest = std::max(std::abs(a[i] / b[i] - 1), largest);
  return largest;
}

/// RGBA at an odd address, bottom row first, with gaps between pixels and rows.
struct Scattered {
  static constexpr int64_t kPixel = 19;
  static constexpr int64_t kRow = kWidth * kPixel + 6;
  static constexpr int64_t kTop = 3 + (kHeight - 1) * kRow;
  static size_t At(size_t pixel) { return kTop - pixel / kWidth * kRow + pixel % kWidth * kPixel; }

  explicit Scattered(const Floats& rgba) {
    for (size_t i = 0; i < kPixels; ++i) std::memcpy(&bytes[At(i)], &rgba[4 * i], 16);
  }

  rml_image Image() {
    rml_image image = View(bytes.data());
    image.offset = kTop;
    image.pixel_stride = kPixel;
    image.row_stride = -kRow;
    return image;
  }

  Floats Gathered() const {
    Floats rgba(4 * kPixels);
    for (size_t i = 0; i < kPixels; ++i) std::memcpy(&rgba[4 * i], &bytes[At(i)], 16);
    return rgba;
  }

  Bytes bytes = Bytes(3 + kHeight * kRow, 0xAB);
};

TEST_CASE(
    "any layout gives the same pixels, in place, on the host or in a tensor, whole or in tiles") {
  const Floats rgba = Noise(4 * kPixels);
  const Floats wanted = Blurred(rgba);
  for (const uint64_t cap : {uint64_t{0}, kTightCap}) {
    const FilterHandle filter = Blur(cap);
    for (const bool in_tensor : {false, true}) {
      CAPTURE(cap);
      CAPTURE(in_tensor);
      Scattered frame(rgba);
      rml_image image = frame.Image();
      const TensorHandle tensor = MakeTensor({std::ssize(frame.bytes)}, RML_ELEMENT_UINT8);
      if (in_tensor) {
        Fill(tensor, frame.bytes);
        image.data = nullptr;
        image.tensor = tensor;
      }
      Check(Run(filter, image, image));
      if (in_tensor) frame.bytes = Contents<uint8_t>(tensor);
      CHECK(LargestError(frame.Gathered(), wanted) < 1e-4);
      CHECK(frame.bytes == Scattered(frame.Gathered()).bytes);  // The gaps are untouched.
      CHECK((Get<rml_filter_info>(rmlGetFilterInfo, filter).num_tiles > 1) == (cap != 0));
    }
  }
}

TEST_CASE("alpha keeps its bits, and is 1 where there was none") {
  Floats rgba = Noise(4 * kPixels);
  const Floats kept = Blurred(rgba);
  Floats opaque(4 * kPixels);
  Check(Run(Blur(), View(rgba.data(), 3), View(opaque.data())));
  for (size_t i = 3; i < rgba.size(); i += 4) {
    REQUIRE(kept[i] == rgba[i]);
    REQUIRE(opaque[i] == 1);
  }
  CHECK(kept[0] != rgba[0]);
}

/// Of a disc with a smooth edge.
float Coverage(size_t pixel) {
  const size_t row = pixel / kWidth;
  const float radius =
      std::hypot(static_cast<float>(pixel % kWidth) - 30, static_cast<float>(row) - 23);
  return std::clamp(15.5F - radius, 0.0F, 1.0F);
}

TEST_CASE("enlarged alpha matches its colour, premultiplied or straight") {
  constexpr std::array kColor = {0.9F, 0.6F, 0.3F};
  for (const uint64_t flags : {0U, RML_FILTER_LDR}) {
    const rml_filter_options options{.struct_size = sizeof options, .flags = flags};
    const auto filter = FilterHandle::From(rmlCreateUpscaler, SharedContext(), &options);
    for (const bool is_premultiplied : {true, false}) {
      CAPTURE(flags);
      CAPTURE(is_premultiplied);
      Floats rgba;
      for (size_t i = 0; i < kPixels; ++i) {
        const float alpha = Coverage(i);
        for (const float c : kColor) rgba.push_back(is_premultiplied ? c * alpha : c);
        rgba.push_back(alpha);
      }
      Floats large(4 * rgba.size());
      rml_image output = View(large.data());
      output.width *= 2;
      output.height *= 2;
      Check(Run(filter, View(rgba.data()), output));

      float outline = 0;
      Floats coverage(kPixels);
      for (size_t i = 0; i < 4 * kPixels; ++i) {
        const float alpha = large[4 * i + 3];
        coverage[i / (size_t{4} * kWidth) * kWidth + i / 2 % kWidth] += alpha / 4;
        for (size_t c = 0; c < 3; ++c) {
          const float wanted = kColor.at(c) * (is_premultiplied ? alpha : 1);
          outline = std::max(outline, std::abs(large[4 * i + c] - wanted));
        }
      }
      CHECK(outline < 0.03);
      for (size_t i = 0; i < kPixels; ++i) REQUIRE(std::abs(coverage[i] - Coverage(i)) < 1e-5);
    }
  }
}

TEST_CASE("bytes are sRGB, and float16 is linear") {
  Bytes grey(kPixels, 188);
  std::vector<uint16_t> halves(3 * kPixels);
  rml_image color = View(grey.data(), 1);
  rml_image output = View(halves.data(), 3);
  color.type = RML_ELEMENT_UINT8;
  output.type = RML_ELEMENT_FLOAT16;
  const FilterHandle filter = Blur();
  Check(Run(filter, color, output));
  CHECK(halves == std::vector<uint16_t>(halves.size(), 0x3806));  // 0.5029
  color.encoding = RML_ENCODING_LINEAR;
  Check(Run(filter, color, output));
  CHECK(halves.back() == 0x39E6);  // 188 / 255
}

TEST_CASE("a highlight that overflowed float16 stays bright, and NaN is black") {
  constexpr uint16_t kInfinity = 0x7C00;
  constexpr uint16_t kNan = 0x7E00;
  for (const uint16_t bits : {kInfinity, kNan}) {
    std::vector<uint16_t> halves(kPixels, bits);
    Floats grey(kPixels);
    rml_image color = View(halves.data(), 1);
    color.type = RML_ELEMENT_FLOAT16;
    Check(Run(Blur(), color, View(grey.data(), 1)));
    CHECK(grey.back() == doctest::Approx(bits == kInfinity ? 65504 : 0));
  }
}

TEST_CASE("a run that is cancelled at any point leaves the frame whole") {
  struct Watcher {
    size_t limit;
    std::vector<double> heard;
  };
  const Floats before = Noise(4 * kPixels);
  const FilterHandle filter = Blur(kTightCap);
  for (size_t limit = 1;; ++limit) {
    Floats rgba = before;
    const rml_image image = View(rgba.data());
    Watcher watcher{limit};
    rml_frame frame = Frame(image, image);
    frame.user_data = &watcher;
    frame.progress = [](double fraction, void* data) {
      auto& [most, heard] = *static_cast<Watcher*>(data);
      heard.push_back(fraction);
      return heard.size() < most ? RML_TRUE : RML_FALSE;
    };
    const rml_status status = rmlRunFilter(filter, &frame);
    if (status == RML_OK) {
      CHECK(watcher.heard.size() > 2);
      CHECK(std::ranges::is_sorted(watcher.heard));
      CHECK(watcher.heard.front() == 0);
      CHECK(watcher.heard.back() == 1);
      CHECK(LargestError(rgba, Blurred(before)) < 1e-4);
      break;
    }
    REQUIRE(status == RML_ERROR_CANCELLED);
    CHECK(rgba == before);
  }
}

TEST_CASE("the cap holds through a change of size, which compiles nothing") {
  constexpr uint64_t kCap = 1 << 20;
  // With float16 operands, the frame would fit in one tile.
  const rml_context_options device{.struct_size = sizeof device,
                                   .flags = RML_CONTEXT_FLOAT32_OPERANDS};
  const auto context = ContextHandle::From(rmlCreateContext, &device);
  const auto counters = [&] { return Get<rml_counters>(rmlGetContextCounters, context); };
  const rml_filter_options options{.struct_size = sizeof options, .max_memory_bytes = kCap};
  const auto filter = FilterHandle::From(rmlCreateUpscaler, context, &options);
  Floats small = Noise(3 * kPixels);
  Floats large(4 * small.size());
  const auto run = [&](uint32_t width, uint32_t height) {
    rml_image color = View(small.data(), 3);
    rml_image output = View(large.data(), 3);
    output.width = 2 * (color.width = width);
    output.height = 2 * (color.height = height);
    Check(Run(filter, color, output));
    const auto info = Get<rml_filter_info>(rmlGetFilterInfo, filter);
    CHECK(info.num_tiles > 1);
    CHECK(counters().live_bytes <= info.device_bytes);
    CHECK(info.device_bytes <= kCap);
  };
  run(kWidth, kHeight);
  const uint64_t compilations = counters().compilations;
  run(kHeight, kWidth - 2);
  CHECK(counters().compilations == compilations);
  const uint64_t allocations = counters().allocations;
  run(kHeight, kWidth - 2);
  CHECK(counters().allocations == allocations);
}

TEST_CASE("the built-in denoiser needs no options, and uses the guides that it is given") {
  const rml_context_options host{.struct_size = sizeof host, .device = "host"};
  const auto context = ContextHandle::From(rmlCreateContext, &host);
  const auto filter = FilterHandle::From(rmlCreateDenoiser, context, nullptr);
  CHECK(Get<rml_filter_info>(rmlGetFilterInfo, filter).guides_are_optional == RML_TRUE);
  const Floats noisy = Noise(4 * 3);
  const auto denoised = [&](bool has_albedo) {
    Floats rgba = noisy;
    rml_image image = View(rgba.data());
    image.width = 3;
    image.height = 1;
    rml_frame frame = Frame(image, image);
    if (has_albedo) frame.albedo = &image;
    Check(rmlRunFilter(filter, &frame));
    CHECK(rgba[7] == noisy[7]);
    return rgba;
  };
  const Floats alone = denoised(false);
  CHECK(alone != noisy);
  CHECK(alone != denoised(true));
}

TEST_CASE("a faulty frame is refused with its cause") {
  Floats rgba(4 * kPixels);
  const FilterHandle filter = Blur();
  const rml_image good = View(rgba.data());
  const auto refuses = [&](const auto& spoil, const Strings& words) {
    rml_image bad = good;
    spoil(bad);
    CheckRefused(Run(filter, bad, good), RML_ERROR_BAD_PARAMETER, words);
  };
  refuses([](rml_image& x) { x.data = nullptr; }, {"frame->color", "data or a tensor"});
  refuses([](rml_image& x) { x.channels = 5; }, {"channels is 5"});
  refuses([](rml_image& x) { x.type = RML_ELEMENT_INT32; }, {"type is 6"});
  refuses([](rml_image& x) { x.width = 0; }, {"0x47"});
  refuses([](rml_image& x) { x.width = 65537; }, {"65537x47", "65536"});
  refuses([](rml_image& x) { x.width = x.height = 30000; }, {"536870912"});
  refuses([](rml_image& x) { x.height = 46; }, {"output image is 61x47", "must be 61x46"});
  refuses([](rml_image& x) { x.pixel_stride = 4; }, {"pixels take 16 bytes", "stride is 4"});
  refuses([](rml_image& x) { x.row_stride = 244; }, {"rows take 976 bytes"});
  refuses([](rml_image& x) { x.row_stride = INT64_MIN; }, {"stride of"});

  const TensorHandle tensor = MakeTensor({100});
  rml_image inside = View(nullptr);
  inside.tensor = tensor;
  CheckRefused(Run(filter, inside, good), RML_ERROR_BAD_PARAMETER, {"to 45872", "has 400"});
  const auto other = ContextHandle::From(rmlCreateContext, nullptr);
  CheckRefused(Run(Blur(0, other), inside, good), RML_ERROR_BAD_PARAMETER, {"another context"});

  rml_frame frame = Frame(good, good);
  frame.exposure = NAN;
  CheckRefused(rmlRunFilter(filter, &frame), RML_ERROR_BAD_PARAMETER, {"exposure is nan"});
  CheckRefused(rmlRunFilter(filter, nullptr), RML_ERROR_BAD_PARAMETER, {"frame is NULL"});
  CHECK(Run(filter, good, good) == RML_OK);
}

}  // namespace
}  // namespace radeonml::testing
