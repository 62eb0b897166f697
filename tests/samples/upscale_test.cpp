#include <doctest/doctest.h>
#include <fmt/format.h>
#include <png.h>
#include <sys/wait.h>

#include <array>
#include <cmath>
#include <cstdio>
#include <string>
#include <vector>

namespace {

constexpr const char* kModel = RML_SOURCE_DIR "/models/upscale2x.onnx";
constexpr const char* kPicture = RML_SOURCE_DIR "/samples/picture.png";
// The scores of PyTorch's bicubic interpolation, and of the model in ONNX Runtime, on that picture.
constexpr double kBicubicPsnr = 30.075;
constexpr double kModelPsnr = 33.034;

struct Outcome {
  int status;
  std::string text;
};

Outcome Upscale(const char* model, const char* input, const char* output) {
  std::remove(output);
  const std::string command =
      fmt::format("'{}' '{}' '{}' '{}' 2>&1", RML_UPSCALE_PROGRAM, model, input, output);
  // NOLINTNEXTLINE(bugprone-command-processor): the command is our own.
  FILE* pipe = popen(command.c_str(), "r");
  REQUIRE(pipe != nullptr);
  std::string text;
  for (std::array<char, 256> line; std::fgets(line.data(), line.size(), pipe);) text += line.data();
  const int status = pclose(pipe);
  REQUIRE_MESSAGE(WIFEXITED(status), text);
  return {WEXITSTATUS(status), text};
}

struct Png {
  png_image header{.version = PNG_IMAGE_VERSION};
  std::vector<png_byte> rgb;
};

Png Read(const char* path) {
  Png png;
  REQUIRE(png_image_begin_read_from_file(&png.header, path));
  png.header.format = PNG_FORMAT_RGB;
  png.rgb.resize(PNG_IMAGE_SIZE(png.header));
  REQUIRE(png_image_finish_read(&png.header, nullptr, png.rgb.data(), 0, nullptr));
  return png;
}

void WriteGrey(const char* path, png_uint_32 width, png_uint_32 height, png_byte shade) {
  png_image png{.version = PNG_IMAGE_VERSION, .width = width, .height = height};
  const std::vector<png_byte> pixels(width * height, shade);
  REQUIRE(png_image_write_to_file(&png, path, 0, pixels.data(), 0, nullptr));
}

double PanelPsnr(const Png& comparison, size_t panel, const Png& original) {
  const size_t row = PNG_IMAGE_ROW_STRIDE(original.header);
  double squares = 0;
  for (size_t i = 0; i < original.rgb.size(); ++i) {
    squares +=
        std::pow(comparison.rgb.at((i / row * 3 + panel) * row + i % row) - original.rgb[i], 2);
  }
  return 10 * std::log10(255.0 * 255.0 * original.rgb.size() / squares);
}

TEST_CASE("the demo beats bicubic, in what it prints and in the picture that it writes") {
  const Outcome outcome = Upscale(kModel, kPicture, "demo.png");
  INFO(outcome.text);
  REQUIRE(outcome.status == 0);
  CHECK(outcome.text.starts_with("device "));
  CHECK(outcome.text.find("PSNR     33.03 dB (bicubic: 30.08 dB)") != std::string::npos);
  const bool is_lavapipe = outcome.text.find("llvmpipe") != std::string::npos;
  CHECK((!is_lavapipe || outcome.text.find("not a GPU") != std::string::npos));

  // Rounding to 8 bits costs up to 0.02 dB.
  const Png comparison = Read("demo.png"), original = Read(kPicture);
  CHECK(std::abs(PanelPsnr(comparison, 0, original) - kBicubicPsnr) < 0.02);
  CHECK(std::abs(PanelPsnr(comparison, 1, original) - kModelPsnr) < 0.02);
  CHECK(std::isinf(PanelPsnr(comparison, 2, original)));
}

TEST_CASE("a grey picture of odd size loses a row and a column, and keeps its shade") {
  WriteGrey("grey.png", 37, 23, 120);
  const Outcome outcome = Upscale(kModel, "grey.png", "grey_out.png");
  INFO(outcome.text);
  REQUIRE(outcome.status == 0);
  const Png comparison = Read("grey_out.png");
  REQUIRE(comparison.header.width == 3 * 36);
  REQUIRE(comparison.header.height == 22);
  const size_t centre = comparison.rgb.size() / 2 + PNG_IMAGE_ROW_STRIDE(comparison.header) / 2;
  CHECK(std::abs(comparison.rgb[centre] - 120) <= 1);
}

TEST_CASE("a file that the sample cannot use is named") {
  const auto refuses = [](const Outcome& outcome, const char* words) {
    INFO(outcome.text);
    CHECK(outcome.status == 1);
    CHECK(outcome.text.find(words) != std::string::npos);
  };
  WriteGrey("thin.png", 1, 8, 0);
  refuses(Upscale(kModel, "thin.png", "unused.png"), "thin.png: smaller than 2x2");
  refuses(Upscale(kModel, "absent.png", "unused.png"), "absent.png: No such file");
  refuses(Upscale(kModel, kModel, "unused.png"), "upscale2x.onnx: Not a PNG file");
  refuses(Upscale("absent.onnx", kPicture, "unused.png"), "absent.onnx");
  refuses(Upscale(kModel, kPicture, "absent/out.png"), "absent/out.png: No such file");
}

}  // namespace
