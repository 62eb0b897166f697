#include <doctest/doctest.h>
#include <fmt/ranges.h>

#include <random>

#include "device/registry.h"
#include "session/harness.h"

namespace radeonml::session {
namespace {

/// Over the whole range of the type.
HostTensor Bytes(DType dtype, const Dims& dims) {
  std::mt19937 random(ElementCount(dims));
  std::vector<std::byte> bytes(ElementCount(dims));
  for (std::byte& byte : bytes) byte = static_cast<std::byte>(random());
  return {dtype, dims, std::move(bytes)};
}

std::string ByteWeights(DType dtype, const Dims& dims) {
  return fmt::format("{}[{}] w = {{{}}}", dtype, fmt::join(dims, ","),
                     fmt::join(Bytes(dtype, dims).ToFloats(), ","));
}

/// Checks each schedule's results against the interpreter's.
bool MultipliesWords(const std::string& graph, const std::vector<HostTensor>& inputs) {
  CAPTURE(graph);
  const HostTensor expected = Harness(graph, {}, device::OpenDevice("host")).Run(inputs).front();
  bool multiplies_words = true;
  for (const auto schedule : Schedules()) {
    Harness model(graph, {.schedule = schedule, .has_guards = true});
    CHECK(model.Run(inputs).front().ToFloats() == expected.ToFloats());
    const std::string text = model.Summary().steps.back().kernel->text;
    const bool has_units = schedule == codegen::Schedule::kMatrix &&
                           SharedDevice()->info().capabilities.matrix->has_other_operands;
    multiplies_words &= text.find(has_units ? "Operand = Bytes" : "dot_bytes") != std::string::npos;
  }
  return multiplies_words;
}

TEST_CASE("a quantized convolution multiplies words, whatever its padding and zero point") {
  const auto check = [](DType dtype, int64_t channels, int zero) {
    return MultipliesWords(
        fmt::format("({0}[1,{1},H,W] x) => (y) <{2}, {0} z = {{{3}}}> {{"
                    "y = ConvInteger<pads=[1,0,1,2]>(x, w, z) }}",
                    dtype, channels, ByteWeights(DType::kInt8, {12, channels, 3, 3}), zero),
        {Bytes(dtype, {1, channels, 5, 6})});
  };
  CHECK(check(DType::kUInt8, 16, 0));
  CHECK(check(DType::kUInt8, 7, 255));
  CHECK(check(DType::kInt8, 20, -128));
}

TEST_CASE("zero points that come from data, one for each row, are taken off the sums") {
  CHECK(MultipliesWords(
      fmt::format("(uint8[T,32] x, uint8[T] z) => (y) <{}> {{ y = MatMulInteger(x, w, z) }}",
                  ByteWeights(DType::kInt8, {32, 9})),
      {Bytes(DType::kUInt8, {5, 32}), Bytes(DType::kUInt8, {5})}));
}

TEST_CASE("weights are packed only if each fits an int8 without its zero point") {
  const auto check = [](DType dtype, const std::string& zeros) {
    return MultipliesWords(
        fmt::format("(uint8[T,18] x) => (y) <{}, uint8 z = {{9}}, {}[4] zeros = {{{}}}> {{"
                    "y = MatMulInteger(x, w, z, zeros) }}",
                    ByteWeights(dtype, {18, 4}), dtype, zeros),
        {Bytes(DType::kUInt8, {3, 18})});
  };
  CHECK(check(DType::kInt8, "0, 0, 0, 0"));
  CHECK(check(DType::kUInt8, "128, 128, 128, 128"));
  CHECK_FALSE(check(DType::kInt8, "0, 0, 1, 0"));
}

TEST_CASE("words keep the fused requantization, and the groups of a convolution") {
  CHECK(MultipliesWords(
      fmt::format("(uint8[1,16,H,W] x) => (y) <{}, float s = {{0.03125}}, float t = {{0.5}},"
                  "uint8 z = {{100}}, int8 none = {{0}}> {{"
                  "c = QLinearConv<group=2, pads=[1,1,1,1]>(x, s, z, w, s, none, t, z)"
                  "y = MaxPool<kernel_shape=[2,2], strides=[2,2]>(c) }}",
                  ByteWeights(DType::kInt8, {16, 8, 3, 3})),
      {Bytes(DType::kUInt8, {1, 16, 6, 4})}));
}

TEST_CASE("bytes fill a halo tile, and are shared out along a long K") {
  CHECK(MultipliesWords(fmt::format("(uint8[1,40,H,W] x) => (y) <{}, uint8 z = {{7}}> {{ y = "
                                    "ConvInteger<pads=[1,1,1,1]>(x, w, z) }}",
                                    ByteWeights(DType::kInt8, {20, 40, 3, 3})),
                        {Bytes(DType::kUInt8, {1, 40, 18, 17})}));
  CHECK(MultipliesWords(fmt::format("(int8[5,600] x) => (y) <{}> {{ y = MatMulInteger(x, w) }}",
                                    ByteWeights(DType::kInt8, {600, 9})),
                        {Bytes(DType::kInt8, {5, 600})}));
}

TEST_CASE("a QDQ model multiplies bytes, unless a scale varies along K") {
  const auto check = [](int axis) {
    return MultipliesWords(
        fmt::format(
            "(uint8[1,8,H,W] x) => (y) <{}, float s = {{0.5}}, uint8 z = {{100}},"
            "float[8] scales = {{1, 2, 1, 0.5, 2, 1, 1, 0.5}}> {{ a = DequantizeLinear(x, s, z)"
            "b = DequantizeLinear<axis={}>(w, scales)  y = Conv<pads=[1,1,1,1]>(a, b) }}",
            ByteWeights(DType::kInt8, {8, 8, 3, 3}), axis),
        {Bytes(DType::kUInt8, {1, 8, 6, 5})});
  };
  CHECK(check(0));
  CHECK_FALSE(check(1));
}

TEST_CASE("a QDQ GEMM may read what was dequantised before the host read a value") {
  const std::string graph = fmt::format(
      "(float[T,16] x) => (y, n) <{}, float s = {{0.25}}, uint8 z = {{100}}> {{"
      "q = QuantizeLinear(x, s, z)  d = DequantizeLinear(q, s, z)  n = NonZero(d)"
      "b = DequantizeLinear(w, s)  y = MatMul(d, b) }}",
      ByteWeights(DType::kInt8, {16, 8}));
  const HostTensor x = Seeded(DType::kFloat32, {5, 16});
  CHECK(Harness(graph).Run({x}).front().ToFloats() ==
        Harness(graph, {}, device::OpenDevice("host")).Run({x}).front().ToFloats());
}

}  // namespace
}  // namespace radeonml::session
