#include <doctest/doctest.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "device/registry.h"
#include "session/harness.h"

namespace radeonml::session {
namespace {

std::string Steps(const std::string& graph, const std::vector<Dims>& dims) {
  return Harness(graph, {.schedule = codegen::Schedule::kTiled}).Steps(dims);
}

TEST_CASE("a convolution takes its activation and its pooling") {
  CHECK(Steps(R"((float[1,8,H,W] x, float[8,8,3,3] w) => (y) {
    c = Conv<pads=[1,1,1,1]>(x, w)  r = Relu(c)  y = MaxPool<kernel_shape=[2,2], strides=[2,2]>(r) })",
              {{1, 8, 9, 12}, {8, 8, 3, 3}}) == "tiled(Conv Relu MaxPool)");
}

TEST_CASE("overlapping windows would compute sums twice, so that pooling stays apart") {
  CHECK(Steps(R"((float[1,8,H,W] x, float[8,8,3,3] w) => (y) {
    c = Conv(x, w)  r = Relu(c)  y = MaxPool<kernel_shape=[2,2]>(r) })",
              {{1, 8, 9, 12}, {8, 8, 3, 3}}) == "tiled(Conv Relu) map(MaxPool)");
}

TEST_CASE("an activation goes with the GEMM before it, and upsampling with the one after") {
  CHECK(Steps(R"((float[1,8,H,W] x, float[8,8,1,1] w, float[1,4,Y,X] skip, float[8,12,3,3] v) => (y)
    <float[4] twice = {1, 1, 2, 2}> {
    c = Conv(x, w)  r = Relu(c)  u = Resize(r, , twice)  j = Concat<axis=1>(u, skip)  y = Conv(j, v) })",
              {{1, 8, 4, 4}, {8, 8, 1, 1}, {1, 4, 8, 8}, {8, 12, 3, 3}}) ==
        "tiled(Conv Relu) tiled(Resize Concat Conv)");
}

TEST_CASE("a GEMM with few outputs and a long K is split across workgroups") {
  const std::string graph =
      "(float[3,4096] a, float[4096,20] b) => (y) { p = MatMul(a, b)  y = Relu(p) }";
  const std::vector inputs = {Seeded(DType::kFloat32, {3, 4096}),
                              Seeded(DType::kFloat32, {4096, 20}, 2)};
  CHECK(Steps(graph, {{3, 4096}, {4096, 20}}) == "tiled(MatMul) map(MatMul Relu)");
  CHECK(Harness(graph).Run(inputs).front().ToFloats() ==
        Harness(graph, {}, device::OpenDevice("host")).Run(inputs).front().ToFloats());
}

TEST_CASE("on matrix units, a long epilogue of few columns is a kernel of its own") {
  const auto kernels = [](codegen::Precision precision) {
    return Harness("(float[1,8,H,W] x, float[3,8,3,3] w) => (y) { c = Conv(x, w)  y = Sigmoid(c) }",
                   {codegen::Schedule::kMatrix, precision})
        .Planned({{1, 8, 9, 9}, {3, 8, 3, 3}})
        .steps.size();
  };
  CHECK(kernels(codegen::Precision::kFloat16) == 2);
  CHECK(kernels(codegen::Precision::kDefault) == 1);
}

TEST_CASE("a pixel shuffle only changes where a GEMM stores") {
  CHECK(Steps(R"((float[1,8,H,W] x, float[12,8,3,3] w) => (y) {
    c = Conv(x, w)  d = DepthToSpace<blocksize=2>(c)  y = Transpose<perm=[0,2,3,1]>(d) })",
              {{1, 8, 7, 7}, {12, 8, 3, 3}}) == "tiled(Conv DepthToSpace Transpose)");
}

TEST_CASE("transposed and grouped convolutions are one GEMM, and a depthwise one a map") {
  const auto steps = [](const std::string& node, const Dims& weights) {
    return Steps(
        "(float[1,8,H,W] x, float[A,B,3,3] w) => (y) { c = " + node + "(x, w) y = Relu(c) }",
        {{1, 8, 7, 7}, weights});
  };
  CHECK(steps("ConvTranspose<strides=[2,2]>", {8, 16, 3, 3}) == "tiled(ConvTranspose Relu)");
  CHECK(Steps("(float[1,8,H,W] x, float[16,4,3,3] w) => (y) { y = Conv<group=2>(x, w) }",
              {{1, 8, 7, 7}, {16, 4, 3, 3}}) == "tiled(Conv)");
  CHECK(steps("Conv<group=8>", {8, 1, 3, 3}) == "map(Conv Relu)");
}

TEST_CASE("queries, keys and values are one GEMM, as far as they add their biases alike") {
  int count = 0;
  const auto weights = [&](const std::string& name, const Dims& dims) {
    return Weights(name, dims, ++count);
  };
  const auto check = [&](const std::string& projections, size_t kernels) {
    const std::string graph = fmt::format(
        R"((float[2,T,8] x) => (y) <{}, {}, {}, {}, {}, {}, float small = {{0.01}}> {{
        a = MatMul(x, wq)  b = MatMul(x, wk)  c = MatMul(x, wv)  {}  t = Transpose<perm=[0,2,1]>(k)
        s = MatMul(q, t)  m = Mul(s, small)  p = Softmax(m)  y = MatMul(p, v) }})",
        weights("wq", {8, 6}), weights("wk", {8, 6}), weights("wv", {8, 11}), weights("bq", {6}),
        weights("bk", {6}), weights("bv", {11}), projections);
    CAPTURE(projections);
    const HostTensor x = Seeded(DType::kFloat32, {2, 19, 8});
    const auto expected =
        Harness(graph, {}, device::OpenDevice("host")).Run({x}).front().ToFloats();
    for (const codegen::Schedule schedule : Schedules()) {
      Harness model(graph, {.schedule = schedule});
      CHECK(std::ranges::equal(model.Run({x}).front().ToFloats(), expected,
                               [](double a, double b) { return std::abs(a - b) < 1e-4; }));
      CHECK(model.Summary().steps.size() == kernels);
    }
  };
  check("q = Add(a, bq)  k = Add(b, bk)  v = Add(c, bv)", 2);
  check("q = Identity(a)  k = Identity(b)  v = Identity(c)", 2);
  check("q = Add(a, bq)  k = Identity(b)  v = Add(c, bv)", 3);
  check("q = Add(a, bq)  k = Mul(b, bk)  v = Sub(bv, c)", 4);
}

TEST_CASE("a GEMM unpacks its 4-bit weights as it loads them") {
  std::string bytes = "0";
  for (int i = 1; i < 512 * 256; ++i) bytes += ",33";
  CHECK(Steps("(float[T,512] x) => (y) <uint8[512,256,1] w = {" + bytes + R"(},
    uint8[2] shifts = {0, 4}, uint8 mask = {15}, int64[2] shape = {512, 512}, float s = {0.5}, uint8 z = {8}> {
    h = BitShift<direction="RIGHT">(w, shifts)  n = BitwiseAnd(h, mask)  r = Reshape(n, shape)
    d = DequantizeLinear(r, s, z)  y = MatMul(x, d) })",
              {{64, 512}}) == "tiled(BitShift BitwiseAnd Reshape DequantizeLinear MatMul)");
}

TEST_CASE("an epilogue may branch and join again") {
  CHECK(Steps(R"((float[T,16] x, float[16,32] w) => (y) {
    h = MatMul(x, w)  e = Erf(h)  y = Mul(h, e) })",
              {{5, 16}, {16, 32}}) == "tiled(MatMul Erf Mul)");
}

TEST_CASE("a value that is also an output is stored") {
  CHECK(Steps("(float[T,16] x, float[16,32] w) => (h, y) { h = MatMul(x, w)  y = Relu(h) }",
              {{5, 16}, {16, 32}}) == "tiled(MatMul) map(Relu)");
}

TEST_CASE("a softmax and a norm are one kernel each, even when spelled out") {
  CHECK(Steps("(float[N,T] x) => (y) { y = Softmax(x) }", {{4, 300}}) == "rows(Softmax)");
  CHECK(Steps(R"((float[N,384] x) => (y) <int64[1] last = {1}> {
    mean = ReduceMean(x, last)  d = Sub(x, mean)  square = Mul(d, d)
    variance = ReduceMean(square, last)  deviation = Sqrt(variance)  y = Div(d, deviation) })",
              {{4, 384}}) == "rows(ReduceMean Sub Mul ReduceMean Sqrt Div)");
}

TEST_CASE("a very long reduction is split over many groups") {
  CHECK(Steps("(float[N] x) => (y) { y = ReduceSum(x) }", {{1'000'000}}) ==
        "rows(ReduceSum) rows(ReduceSum)");
}

TEST_CASE("dear work is not repeated for each tap") {
  CHECK(Steps("(float[1,8,H,W] x, float[8,8,3,3] w) => (y) { t = Tanh(x)  y = Conv(t, w) }",
              {{1, 8, 7, 7}, {8, 8, 3, 3}}) == "map(Tanh) tiled(Conv)");
}

TEST_CASE("shape arithmetic makes no kernel") {
  CHECK(Steps(R"((float[N,C,W] x) => (y) <int64[1] rest = {-1}> {
    s = Shape<end=1>(x)  flat = Concat<axis=0>(s, rest)  r = Reshape(x, flat)  y = Neg(r) })",
              {{2, 3, 4}}) == "map(Reshape Neg)");
}

TEST_CASE("a long chain is cut into kernels of bounded size") {
  std::string nodes;
  for (int i = 0; i < 300; ++i) nodes += fmt::format("v{} = Add(v{}, v0)\n", i + 1, i);
  Harness model("(float[N] v0) => (v300) {" + nodes + "}");
  CHECK(model.Run({Floats({2}, {1, -2})}).front().ToFloats() == std::vector<double>{301, -602});
  CHECK(model.Summary().steps.size() == 7);
}

TEST_CASE("a value that both arms of a branch use does not double the kernel at each level") {
  std::string nodes;
  for (int i = 0; i < 14; ++i) {
    nodes += fmt::format(
        "n{0} = Neg(v{0})  c{0} = Concat<axis=0>(v{0}, n{0})  v{1} = Gather(c{0}, pick)\n", i,
        i + 1);
  }
  Harness model("(float[1,2] v0, int64[1] pick) => (v14) {" + nodes + "}");
  CHECK(model.Run({Floats({1, 2}, {1, -2}), Ints({1}, {1})}).front().ToFloats() ==
        std::vector<double>{1, -2});
  for (const StepSummary& step : model.Summary().steps) CHECK(step.kernel->text.size() < 40'000);
}

TEST_CASE("many reductions of one row each run once, in one shared array") {
  std::string nodes;
  for (int i = 0; i < 24; ++i) {
    nodes += fmt::format("m{0} = ReduceMax(v{0}, last)  v{1} = Sub(v{0}, m{0})\n", i, i + 1);
  }
  Harness model("(float[N,T] v0) => (v24) <int64[1] last = {1}> {" + nodes + "}");
  CHECK(model.Run({Floats({1, 3}, {1, 5, 2})}).front().ToFloats() ==
        std::vector<double>{-4, 0, -3});
  const std::string source = model.Summary().steps.front().kernel->text;
  CHECK(source.find("SHARED") == source.rfind("SHARED"));
}

TEST_CASE("a thread with four pixels computes their softmax ahead of the reduction after it") {
  Harness model(
      "(float[1,20,32,32] x) => (y) <int64[1] one = {1}> { s = Softmax<axis=1>(x)  y = "
      "ReduceMax(s, one) }");
  const PlanSummary summary = model.session().Summarize(model.SignatureOf({{1, 20, 32, 32}}));
  REQUIRE(summary.steps.size() == 1);
  CHECK(summary.steps[0].kernel->text.find("\n  for (") != std::string::npos);
  CHECK(summary.steps[0].kernel->text.find("\n    for (") == std::string::npos);
}

TEST_CASE("what lies between convolutions is stored channels last") {
  Harness model("(float[1,8,H,W] x, float[8,8,3,3] w) => (y) { c = Conv(x, w)  y = Conv(c, w) }");
  const PlanSummary summary =
      model.session().Summarize(model.SignatureOf({{1, 8, 7, 7}, {8, 8, 3, 3}}));
  CHECK(summary.steps.at(0).result == "float32[1, 8, 5, 5], axis 1 last, in scratch block 0 at 0");
  CHECK(summary.steps.at(1).result == "float32[1, 8, 3, 3], output 0");
}

}  // namespace
}  // namespace radeonml::session
