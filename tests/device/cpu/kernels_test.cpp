// Each loop nest of the CPU device against the interpreter, at sizes that leave tiles partly empty.
#include <doctest/doctest.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <random>
#include <ranges>

#include "device/cpu/support.h"

namespace radeonml::session {
namespace {

constexpr DType kFloat = DType::kFloat32;

/// Requires that the plan has that schedule, and that threads change no bit. The error may be a
/// share of the largest result. With none, the seeded values must give the very same numbers.
void Check(const std::string& graph, const std::vector<HostTensor>& inputs,
           std::string_view schedule, double share = 0) {
  CAPTURE(graph.substr(0, 80));
  CAPTURE(graph.substr(graph.rfind('>') - std::min<size_t>(graph.rfind('>'), 80)));
  Harness model(graph, {.has_guards = true}, Cpu());
  const HostTensor result = model.Run(inputs).front();
  CHECK(std::ranges::count(model.Summary().steps, schedule, &StepSummary::schedule) > 0);
  CHECK(HaveSameBits(result, Harness(graph, {}, Cpu(1)).Run(inputs).front()));

  const std::vector<double> actual = result.ToFloats();
  const std::vector<double> expected =
      Harness(graph, {}, Interpreter()).Run(inputs).front().ToFloats();
  REQUIRE(actual.size() == expected.size());
  double largest = 0;
  for (const double x : expected) largest = std::max(largest, std::isfinite(x) ? std::abs(x) : 0);
  size_t wrong = 0;
  for (size_t i = 0; i < actual.size(); ++i) {
    const bool is_right =
        std::isnan(expected[i])
            ? std::isnan(actual[i])
            : actual[i] == expected[i] || std::abs(actual[i] - expected[i]) <= share * largest;
    wrong += is_right ? 0 : 1;
  }
  CHECK(wrong == 0);
}

std::string ConvGraph(const Dims& weights, const std::string& attributes,
                      const std::string& after = "y = Relu(c)",
                      const std::string& image = "N,{},H,W") {
  return fmt::format("(float[{}] x) => (y) <{}, {}> {{ c = Conv<{}>(x, w, b)  {} }}", image,
                     Weights("w", weights), Weights("b", {weights[0]}), attributes, after);
}

HostTensor WithElements(const HostTensor& tensor,
                        std::initializer_list<std::pair<size_t, double>> elements) {
  std::vector<double> values = tensor.ToFloats();
  for (const auto& [at, value] : elements) values.at(at) = value;
  return Floats(tensor.dims(), values);
}

constexpr double kWinogradError = 1e-5;
constexpr const char* kPool = "y = MaxPool<kernel_shape=[2,2], strides=[2,2]>(c)";

TEST_CASE("Winograd's convolution holds for any channels, sides and padding") {
  for (const auto& [inputs, outputs, height, width, pad] : {std::array<int64_t, 5>{8, 3, 13, 17, 1},
                                                            {9, 17, 6, 81, 0},
                                                            {24, 70, 15, 14, 2},
                                                            {17, 33, 4, 5, 1}}) {
    const std::string pads = fmt::format("pads=[{0},{0},{0},{0}]", pad);
    const std::string image = fmt::format("N,{},H,W", inputs);
    const HostTensor x = Seeded(kFloat, {2, inputs, height, width});
    Check(ConvGraph({outputs, inputs, 3, 3}, pads, "y = Relu(c)", image), {x}, "winograd",
          kWinogradError);
    Check(ConvGraph({outputs, inputs, 3, 3}, pads, kPool, image), {x}, "winograd", kWinogradError);
  }
  Check(ConvGraph({36, 12, 3, 3}, "group=2", "y = Relu(c)", "1,24,H,W"),
        {Seeded(kFloat, {1, 24, 11, 9})}, "winograd", kWinogradError);
}

TEST_CASE("Winograd's convolution spreads a NaN or an infinity no further than the direct one") {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const HostTensor x =
      WithElements(Seeded(kFloat, {1, 8, 14, 15}), {{0, std::nan("")},
                                                    {5 * 15 + 6, kInfinity},
                                                    {3 * 210 + 9 * 15 + 11, -kInfinity},
                                                    {8 * 210 - 1, kInfinity}});
  Check(ConvGraph({20, 8, 3, 3}, "pads=[1,1,1,1]", "y = Neg(c)", "1,8,H,W"), {x}, "winograd",
        kWinogradError);
}

TEST_CASE("Winograd's convolution keeps a bright pixel's rounding error out of other windows") {
  const std::string graph =
      fmt::format("(float[1,9,H,W] x) => (y) <{}> {{ v = Abs(w)  y = Conv<pads=[1,1,1,1]>(x, v) }}",
                  Weights("w", {20, 9, 3, 3}));
  for (const double background : {0.0, 0.05}) {
    const HostTensor x =
        WithElements(Floats({1, 9, 14, 15}, std::vector(size_t{9} * 210, background)),
                     {{0, 3},
                      {5 * 15 + 6, 6e4},
                      {3 * 210 + 9 * 15 + 11, 1e6},
                      {9 * 210 - 1, 1e30},
                      {210 + 12 * 15 + 2, 20}});
    const std::vector<double> actual = Harness(graph, {}, Cpu()).Run({x}).front().ToFloats();
    const std::vector<double> expected =
        Harness(graph, {}, Interpreter()).Run({x}).front().ToFloats();
    // A window that holds a bright pixel may have a weight of 0 for it.
    const auto is_near = [&](size_t i) {
      double brightest = 0;
      for (size_t filter = 0; filter < 20; ++filter)
        brightest = std::max(brightest, expected[filter * 210 + i % 210]);
      return std::abs(actual[i] - expected[i]) <= 1e-4 * brightest;
    };
    CHECK(std::ranges::all_of(std::views::iota(size_t{0}, actual.size()), is_near));
  }
}

TEST_CASE("Winograd's convolution of an enlarged image may have a skip connection on either side") {
  for (const char* joined : {"large", "large, skip", "skip, large"}) {
    const int64_t channels = joined[5] == '\0' ? 32 : 37;
    const std::string graph = fmt::format(
        R"((float[1,32,H,W] x, float[1,5,A,B] skip) => (y) <float[4] twice = {{1,1,2,2}}, {}> {{
        large = Resize(x, , twice)  both = Concat<axis=1>({})  y = Conv<pads=[1,1,1,1]>(both, w) }})",
        Weights("w", {9, channels, 3, 3}), joined);
    Check(graph, {Seeded(kFloat, {1, 32, 7, 9}), Seeded(kFloat, {1, 5, 14, 18})}, "winograd",
          kWinogradError);
  }
}

TEST_CASE("a direct convolution is exact with any taps, strides, dilations and groups") {
  std::mt19937 random(1);
  const auto pick = [&](std::initializer_list<int64_t> choices) {
    return std::data(choices)[random() % choices.size()];
  };
  for (int i = 0; i < 24; ++i) {
    const int64_t groups = pick({1, 1, 2});
    const Dims weights = {groups * pick({4, 7, 18, 70}), pick({1, 3, 7}), pick({1, 2, 5}),
                          pick({2, 4, 5})};
    const std::string attributes = fmt::format(
        "group={}, {}=[{},{}], pads=[{},{},{},{}]", groups, i % 2 == 0 ? "strides" : "dilations",
        pick({1, 2, 3}), pick({1, 2}), pick({0, 1}), pick({0, 2}), pick({0, 3}), pick({0, 1}));
    Check(ConvGraph(weights, attributes, i % 4 == 0 ? kPool : "y = Relu(c)",
                    fmt::format("2,{},H,W", groups * weights[1])),
          {Seeded(kFloat, {2, groups * weights[1], 15, pick({14, 19})})},

          // With one axis of taps, a convolution that is pooled or has one channel is a plain GEMM.
          weights[2] == 1 && (i % 4 == 0 || weights[1] == 1) ? "gemm" : "direct");
  }
  Check(ConvGraph({9, 5, 7}, "pads=[3,1], strides=[2]", "y = Relu(c)", "1,5,T"),
        {Seeded(kFloat, {1, 5, 333})}, "direct");
}

TEST_CASE("depthwise convolutions and pools between convolutions slide over patches") {
  for (const int64_t channels : {8, 27, 530}) {
    for (const std::string& window :
         {fmt::format("Conv<group={}, pads=[1,1,1,1]>(wide, d)", channels),
          fmt::format("Conv<group={}, strides=[2,2]>(wide, d)", channels),
          std::string("MaxPool<kernel_shape=[3,3], strides=[2,2], pads=[1,1,1,1]>(wide)"),
          std::string("AveragePool<kernel_shape=[3,4], pads=[1,1,1,1]>(wide)")}) {
      const std::string graph = fmt::format(
          "(float[1,2,H,W] x) => (y) <{}, {}, {}> {{ wide = Conv(x, a)  slid = {}  y = Conv(slid, "
          "b) }}",
          Weights("a", {channels, 2, 1, 1}), Weights("d", {channels, 1, 3, 3}),
          Weights("b", {4, channels, 1, 1}), window);
      Check(graph, {Seeded(kFloat, {1, 2, 9, 10})}, "depthwise",
            window.starts_with("Average") ? 1e-5 : 0);
    }
  }
}

TEST_CASE("windows over planes, and over a few interleaved channels, slide along their rows") {
  for (const char* window : {"Conv<group=3, pads=[2,1,2,1]>(p, d)",
                             "Conv<group=3, strides=[2,1], dilations=[1,2]>(p, d)",
                             "MaxPool<kernel_shape=[5,5], pads=[2,2,2,2]>(p)",
                             "AveragePool<kernel_shape=[1,9], pads=[0,4,0,4]>(p)"}) {
    const std::string weights = Weights("d", {3, 1, 5, 3});
    const double share = window[0] == 'A' ? 1e-6 : 0;
    Check(fmt::format("(float[2,3,H,W] p) => (y) <{}> {{ y = {} }}", weights, window),
          {Seeded(kFloat, {2, 3, 9, 530})}, "depthwise", share);
    Check(fmt::format("(float[1,H,W,3] x) => (y) <{}> {{ p = Transpose<perm=[0,3,1,2]>(x)  s = {}  "
                      "y = Transpose<perm=[0,2,3,1]>(s) }}",
                      weights, window),
          {Seeded(kFloat, {1, 17, 21, 3})}, "depthwise", share);
  }
}

TEST_CASE("quantising rounds ties to even, saturates, and takes NaN to 0") {
  const HostTensor x =
      WithElements(Seeded(kFloat, {99}), {{0, std::nan("")}, {1, 1e30}, {2, -1e30}});
  for (const char* type : {"uint8", "int8"}) {
    Check(fmt::format("(float[N] x) => (y) <float s = {{0.5}}, {} z = {{3}}> {{ q = "
                      "QuantizeLinear(x, s, z)  y = DequantizeLinear(q, s, z) }}",
                      type),
          {x}, "map");
  }
}

TEST_CASE("a GEMM is exact for any shape, whether or not it has weights") {
  for (const auto& [m, k, n] : {std::array<int64_t, 3>{1, 37, 150},
                                {2, 600, 70},
                                {5, 9, 4},
                                {7, 300, 33},
                                {150, 20, 270}}) {
    const HostTensor x = Seeded(kFloat, {m, k});
    const std::string weights = Weights("w", {k, n});
    Check(fmt::format("(float[M,{}] x) => (y) <{}> {{ y = MatMul(x, w) }}", k, weights), {x},
          "gemm");
    Check(fmt::format(
              "(float[M,{}] x) => (y) <{}> {{ a = Abs(x)  p = MatMul(a, w)  y = Transpose(p) }}", k,
              weights),
          {x}, "gemm");
    for (const int type : {10, 16}) {
      Check(fmt::format("(float[M,{0}] x) => (y) <{1}> {{ a = Cast<to={2}>(x)  b = Cast<to={2}>(w) "
                        " y = MatMul(a, b) }}",
                        k, weights, type),
            {x}, "gemm");
    }
    Check("(float[M,K] x, float[N,K] w) => (y) { y = Gemm<transB=1>(x, w) }",
          {x, Seeded(kFloat, {n, k})}, m == 1 ? "map" : "gemm");
  }
}

std::string Bytes(const std::string& type, const std::string& name, const Dims& dims) {
  std::mt19937 random(2);
  std::vector<int> values(ElementCount(dims));
  for (int& value : values) value = static_cast<int>(random() % 256) - (type == "int8" ? 128 : 0);
  return fmt::format("{}[{}] {} = {{{}}}", type, fmt::join(dims, ","), name,
                     fmt::join(values, ","));
}

TEST_CASE("products of bytes do not saturate") {
  for (const std::string type : {"uint8", "int8"}) {
    const auto input = [&](const Dims& dims) {
      Dims values(ElementCount(dims));
      for (int64_t i = 0; int64_t& value : values)
        value = (++i % 3 == 0 ? 255 : i * 37 % 256) - (type == "int8" ? 128 : 0);
      return HostTensor::FromInts(type == "int8" ? DType::kInt8 : DType::kUInt8, dims, values);
    };
    for (const int64_t rows : {1, 3, 13}) {
      Check(fmt::format(
                "({0}[M,70] x) => (y) <{1}, {0} zero = {{5}}> {{ y = MatMulInteger(x, w, zero) }}",
                type, Bytes("int8", "w", {70, 75})),
            {input({rows, 70})}, "gemm");
    }
    Check(fmt::format("({0}[1,10,H,W] x) => (y) <{1}, {0} zero = {{5}}> {{ y = "
                      "ConvInteger<pads=[1,1,1,1]>(x, w, zero) }}",
                      type, Bytes("int8", "w", {20, 10, 3, 3})),
          {input({1, 10, 7, 9})}, "direct");
  }
}

TEST_CASE("weights of 4 and 8 bits stay packed, for one row and for many") {
  constexpr int64_t kK = 300;
  constexpr int64_t kN = 70;
  constexpr int64_t kBlocks = 10;
  for (const int64_t bits : {4, 8}) {
    const std::string graph = fmt::format(
        "(float[M,{0}] x) => (y) <{1}, {2}> {{ y = com.microsoft.MatMulNBits<K={0}, N={3}, "
        "bits={4}, block_size=32>(x, w, s) }}",
        kK, Bytes("uint8", "w", {kN, kBlocks, 4 * bits}), Weights("s", {kN * kBlocks}), kN, bits);
    for (const int64_t rows : {1, 14}) {
      Check(graph, {Seeded(kFloat, {rows, kK})}, "gemm");
      CHECK(Harness(graph, {}, Cpu()).Planned({{rows, kK}}).constant_bytes <
            static_cast<size_t>(kK * kN * (bits + 5) / 8));
    }
  }
}

TEST_CASE("attention holds for few keys, and for more than are staged at once") {
  const std::string graph =
      R"((float[2,Q,C] q, float[2,K,C] k, float[2,K,N] v) => (y) <float small = {0.01}> {
      t = Transpose<perm=[0,2,1]>(k)  s = MatMul(q, t)  m = Mul(s, small)  p = Softmax(m)  y = MatMul(p, v) })";
  for (const auto& [queries, keys, channels, n] :
       {std::array<int64_t, 4>{2, 3, 5, 2}, {61, 70, 20, 35}, {2, 4100, 2, 250}}) {
    Check(graph,
          {Seeded(kFloat, {2, queries, channels}), Seeded(kFloat, {2, keys, channels}, 2),
           Seeded(kFloat, {2, keys, n}, 3)},
          "attention", 1e-4);
  }
}

TEST_CASE("a Concat of single channels is computed a channel at a time") {
  const std::string pieces =
      "a = Neg(x)  b = Abs(x)  c = Relu(z)  d = Add(x, x)  all = Concat<axis = {}>(a, b, c, d, x)";
  Check(fmt::format("(float[N,H,W,1] x, float[N,H,W,3] z) => (y) {{ {}  y = Neg(all) }}",
                    fmt::format(fmt::runtime(pieces), 3)),
        {Seeded(kFloat, {2, 37, 75, 1}), Seeded(kFloat, {2, 37, 75, 3})}, "map");
  Check(fmt::format("(float[N,1,H,W] x, float[N,9,H,W] z) => (y) <{}> {{ {}  y = Conv(all, w) }}",
                    Weights("w", {20, 13, 1, 1}), fmt::format(fmt::runtime(pieces), 1)),
        {Seeded(kFloat, {2, 1, 37, 75}), Seeded(kFloat, {2, 9, 37, 75})}, "gemm");
}

TEST_CASE("short rows are gathered up to a tensor's last element") {
  Check("(float[N,14] x, int64[M] at) => (y) { rows = Gather(x, at)  y = Neg(rows) }",
        {Seeded(kFloat, {5, 14}), Ints({6}, {4, 0, 3, 4, -1, 2})}, "map");
}

TEST_CASE("a long sum keeps its accuracy along either axis") {
  const HostTensor tenths = Floats({60'000, 8}, std::vector(480'000, 0.1));
  Check("(float[N,8] x) => (y) <int64[1] axis = {0}> { y = ReduceSum(x, axis) }", {tenths}, "map",
        1e-5);
  Check("(float[8,N] x) => (y) <int64[1] axis = {1}> { y = ReduceSum(x, axis) }",
        {tenths.Reshaped({8, 60'000})}, "map", 1e-5);
}

TEST_CASE("a bad index counts only on the side of a branch that an element takes") {
  Harness model(R"((float[N] x, int64[M] at) => (y) <int64[2] pads = {3, 20}> {
      g = Gather(x, at)  y = Pad(g, pads) })",
                {}, Cpu());
  CHECK(model.Run({Floats({2}, {5, 6}), Ints({2}, {1, -2})}).front().ToFloats().at(3) == 6);
  CHECK_THROWS_WITH(model.Run({Floats({2}, {5, 6}), Ints({2}, {1, 2})}),
                    doctest::Contains("Gather"));
}

}  // namespace
}  // namespace radeonml::session
