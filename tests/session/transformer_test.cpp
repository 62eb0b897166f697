// What a language model's exporter relies on, beyond right values.
#include <doctest/doctest.h>
#include <fmt/ranges.h>

#include <cstdint>
#include <string>
#include <vector>

#include "session/harness.h"

namespace radeonml::session {
namespace {

TEST_CASE("4-bit weights stay packed on the device") {
  // Each byte holds the steps 1 and 3 above the zero point, 8.
  const std::string graph = fmt::format(
      R"((float[M,64] a) => (y) <uint8[32,2,16] b = {{{}}}, float[64] scales = {{{}}}> {{
        y = com.microsoft.MatMulNBits<K = 64, N = 32, block_size = 32>(a, b, scales) }})",
      fmt::join(std::vector(1024, 0xb9), ","), fmt::join(std::vector(64, 0.5), ","));
  Harness model(graph);
  for (const int64_t rows : {1, 20}) {
    const HostTensor y = model.Run({Floats({rows, 64}, std::vector(rows * 64, 1.0))}).front();
    CHECK(y.ToFloats() == std::vector(rows * 32, 64.0));
    CHECK(model.Summary().steps.size() == 1);
    // The CPU device keeps a zero point beside each scale.
    CHECK(model.Summary().constant_bytes ==
          1024 + (model.context().target().is_cpu ? 128 : 64) * sizeof(float));
  }
}

TEST_CASE("attention stores neither its scores nor its causal mask") {
  const Dims heads = {1, 4, 8192, 64};
  const auto check = [&](const char* nodes, int opset) {
    INFO(nodes);
    Harness model(
        fmt::format("(float[1,4,N,64] q, float[1,4,N,64] k, float[1,4,N,64] v) => (y) {}", nodes),
        {}, SharedDevice(), opset);
    const PlanSummary plan = model.Planned({heads, heads, heads});
    CHECK(plan.steps.back().schedule == "attention");
    CHECK(plan.scratch_bytes + plan.constant_bytes <= 3 * ByteSize(DType::kFloat32, heads));
  };
  check("{ y = Attention<is_causal = 1>(q, k, v) }", 23);
  check("{ y = Attention<is_causal = 1, softcap = 30.0>(q, k, v) }", 24);
  check(R"(<float zero = {0}> { t = Transpose<perm = [0, 1, 3, 2]>(k)  s = MatMul(q, t)
      p = Softmax(s)  lost = IsNaN(p)  w = Where(lost, zero, p)  y = MatMul(w, v) })",
        18);
  check(R"({ s = Einsum<equation = "bhid,bhjd->bhij">(q, k)  p = Softmax(s)
      y = Einsum<equation = "bhij,bhjd->bhid">(p, v) })",
        18);
  check(R"(<int64[3] shape = {1, -1, 256}> { x = Reshape(q, shape)
      y = com.microsoft.MultiHeadAttention<num_heads = 4, unidirectional = 1>(x, k, v) })",
        18);
}

TEST_CASE("an attention over a masked, external cache is one kernel") {
  Harness model(R"((float[2,4,N,8] q, float[2,2,T,8] k, bool[N,T] mask, int64[2] filled) => (y) {
      y = Attention<is_causal = 1>(q, k, k, mask, , , filled) })",
                {}, SharedDevice(), 24);
  CHECK(model.Steps({{2, 4, 40, 8}, {2, 2, 70, 8}, {40, 70}, {2}}) == "attention(Attention)");
}

TEST_CASE("weights that are an output too are computed once") {
  Harness model(R"((float[N,8] q, float[8,N] k, float[N,8] v) => (y, p) {
      s = MatMul(q, k)  p = Softmax(s)  y = MatMul(p, v) })");
  CHECK(model.Steps({{40, 8}, {8, 40}, {40, 8}}).find("attention") == std::string::npos);
}

TEST_CASE("a cache that grows by a token compiles nothing") {
  Harness model(R"((float[1,1,32] q, float[1,1,16] k, float[1,2,P,8] past, int32[1] last,
      int32 total) => (y, keys) { y, keys, values = com.microsoft.GroupQueryAttention
        <num_heads = 4, kv_num_heads = 2>(q, k, k, past, past, last, total) })");
  const auto step = [&](int64_t past) {
    const std::vector<HostTensor> outputs =
        model.Run({Seeded(DType::kFloat32, {1, 1, 32}), Seeded(DType::kFloat32, {1, 1, 16}),
                   Seeded(DType::kFloat32, {1, 2, past, 8}),
                   HostTensor::FromInts(DType::kInt32, {1}, Dims{past}),
                   HostTensor::FromInts(DType::kInt32, {}, Dims{past + 1})});
    CHECK(outputs[1].dims() == Dims{1, 2, past + 1, 8});
    return model.counters().compilations.load();
  };
  // A depth that fits in one load of a product is a class of its own, so this starts past it.
  const uint64_t compilations = step(9);
  for (const int64_t past : {10, 11, 15, 16, 31, 32, 99, 300}) CHECK(step(past) == compilations);
}

}  // namespace
}  // namespace radeonml::session
