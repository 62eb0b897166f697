// What the kernels on matrix units compute, and which of them a layer gets.

#include <doctest/doctest.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "device/registry.h"
#include "session/harness.h"

namespace radeonml::session {
namespace {

using codegen::Precision;
using codegen::Schedule;

constexpr int kOpset = 22;  // Its Conv takes bfloat16.

device::MatrixShape Unit() { return *SharedDevice()->info().capabilities.matrix; }

/// Checks the result against the interpreter's, and gives the last step.
StepSummary Checked(const std::string& graph, const std::vector<HostTensor>& inputs,
                    Precision precision = Precision::kFloat16, double tolerance = 0) {
  CAPTURE(graph.substr(graph.rfind('>')));
  const HostTensor expected =
      Harness(graph, {}, device::OpenDevice("host"), kOpset).Run(inputs).front();
  Harness model(graph, {.schedule = Schedule::kMatrix, .precision = precision, .has_guards = true},
                SharedDevice(), kOpset);
  CHECK(std::ranges::equal(model.Run(inputs).front().ToFloats(), expected.ToFloats(),
                           [&](double a, double b) { return std::abs(a - b) <= tolerance; }));
  return model.Summary().steps.back();
}

bool Says(const StepSummary& step, std::string_view text) {
  return step.kernel->text.find(text) != std::string::npos;
}

/// A decoder's layer of a U-Net, in float16. `join` is the order of its two inputs.
StepSummary Decoder(int64_t low, int64_t skip, const std::string& join = "u, s",
                    const std::string& pads = "1,1,1,1") {
  const std::string graph = fmt::format(
      "(float16[N,{},H,W] x, float16[N,{},Y,X] s) => (y) <{}, float[4] twice = {{1, 1, 2, 2}}> {{"
      "w = Cast<to=10>(v)  u = Resize(x, , twice)  j = Concat<axis=1>({})  y = Conv<pads=[{}]>(j, "
      "w) }}",
      low, skip, Weights("v", {24, low + skip, 3, 3}), join, pads);
  return Checked(graph, {Seeded(DType::kFloat16, {2, low, 10, 17}),
                         Seeded(DType::kFloat16, {2, skip, 20, 34}, 2)});
}

TEST_CASE("an enlarged image takes four taps, and its skip connection nine") {
  constexpr double kOutputs = 2 * 24 * 20 * 34;
  CHECK(Decoder(32, 9).flops == doctest::Approx(2 * kOutputs * (4 * 32 + 9 * 9)));
  CHECK(Decoder(11, 16, "s, u").flops == doctest::Approx(2 * kOutputs * (4 * 11 + 9 * 16)));
}

TEST_CASE("a stage that has channels of both kinds takes nine taps") {
  CHECK(Decoder(24, 8).flops == doctest::Approx(2 * 2 * 24 * 20 * 34 * (4 * 16 + 9 * 16)));
}

TEST_CASE("other padding pairs other taps, so there are no phases") {
  CHECK(Says(Decoder(16, 8, "u, s", "2,1,0,1"), "#define SIDE 1"));
}

TEST_CASE("a persistent workgroup goes through many tiles, with its weights resident or not") {
  for (const int64_t channels : {24, 200}) {
    const std::string graph = fmt::format(
        "(float16[N,H,W,{}] x) => (y) <{}> {{ w = Cast<to=10>(v)  t = Transpose<perm=[0,3,1,2]>(x)"
        "y = Conv<pads=[1,1,1,1]>(t, w) }}",
        channels, Weights("v", {64, channels, 3, 3}));
    const StepSummary step = Checked(graph, {Seeded(DType::kFloat16, {1, 35, 19, channels})});
    if (Unit().has_other_operands) {
      CHECK(Says(step, fmt::format("#define KEEPS_WEIGHTS {}", channels == 24)));
    }
  }
}

/// A halo tile, a plain GEMM and split-K, with lengths that end in part of a vector or in none.
void CheckFamilies(DType dtype, Precision precision) {
  const auto check = [&](const Dims& image, const Dims& weights, const std::string& node) {
    const std::string graph =
        fmt::format("({}[{}] x) => (y) <{}> {{ w = CastLike(v, x)  y = {}(x, w) }}",
                    dtype == DType::kFloat32 ? "float" : "bfloat16", fmt::join(image, ","),
                    Weights("v", weights), node);
    const StepSummary step = Checked(graph, {Seeded(dtype, image)}, precision);
    CHECK(step.schedule == (Unit().has_other_operands ? "matrix" : "tiled"));
  };
  check({1, 5, 18, 34}, {20, 5, 3, 3}, "Conv");
  check({70, 40}, {40, 36}, "MatMul");
  check({9, 203}, {203, 20}, "MatMul");
}

TEST_CASE("bfloat16 runs on tensor cores") { CheckFamilies(DType::kBFloat16, Precision::kDefault); }

TEST_CASE("float32 runs on tensor cores on request") {
  CheckFamilies(DType::kFloat32, Precision::kTensorFloat32);
}

TEST_CASE("TF32 rounds to nearest, keeps a NaN and float32's range, and is never the default") {
  const std::string graph = "(float[2,2] a, float[2,2] b) => (y) { y = MatMul(a, b) }";
  const double large = 0x1p100 * (1 + 0x3p-12);
  const std::vector inputs = {
      Floats({2, 2}, {large, 0, std::numeric_limits<double>::quiet_NaN(), 0}),
      Floats({2, 2}, {1, 0, 0, 1})};
  const auto run = [&](Precision precision) {
    return Harness(graph, {Schedule::kMatrix, precision}).Run(inputs).front().ToFloats();
  };
  const std::vector<double> rounded = run(Precision::kTensorFloat32);
  CHECK(rounded[0] == (Unit().has_other_operands ? 0x1p100 * (1 + 0x1p-10) : large));
  CHECK(std::isnan(rounded[2]));
  CHECK(run(Precision::kDefault)[0] == large);
}

TEST_CASE("attention is right where a mask hides whole tiles of keys, before or after the others") {
  constexpr int64_t kLength = 150;
  for (const bool is_upper : {false, true}) {
    std::vector<double> mask(kLength * kLength);
    for (int64_t i = 0; i < std::ssize(mask); ++i) {
      const bool is_hidden = is_upper ? i % kLength > i / kLength : i % kLength < i / kLength;
      mask[i] = is_hidden ? -std::numeric_limits<double>::infinity() : 0;
    }
    const StepSummary step = Checked(
        "(float[T,8] q, float[8,T] k, float[T,40] v, float[T,T] mask) => (y) {"
        "s = MatMul(q, k)  m = Add(s, mask)  p = Softmax(m)  y = MatMul(p, v) }",
        {Seeded(DType::kFloat32, {kLength, 8}), Seeded(DType::kFloat32, {8, kLength}, 2),
         Seeded(DType::kFloat32, {kLength, 40}, 3), Floats({kLength, kLength}, mask)},
        Precision::kFloat16, 0x1p-9);
    CHECK(step.schedule == "attention");
    CHECK(step.kernel->uses_matrix_units);
  }
}

}  // namespace
}  // namespace radeonml::session
