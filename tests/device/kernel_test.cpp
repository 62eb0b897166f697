#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <future>
#include <limits>
#include <numeric>

#include "base/scalar.h"
#include "device/support.h"

namespace radeonml::device::testing {
namespace {

using Words = std::vector<uint32_t>;

/// Each of the first `count` groups turns its word x into 3x + its number. Running a group twice,
/// or not at all, shows.
KernelSource StepSource() {
  return {R"(
    ARGUMENTS(u32_p x; u32 count;)
    KERNEL(1) { if (GROUP < P.count) P.x.v[GROUP] = 3u * P.x.v[GROUP] + GROUP; })",
          12};
}

Launch Step(const Kernel& kernel, const Buffer& x, double work = 0) {
  const auto count = static_cast<uint32_t>(x.size() / 4);
  return {&kernel, count, Pack(x.address(), count), true, work};
}

std::vector<uint16_t> AsFloat16(const std::vector<float>& values) {
  std::vector<uint16_t> bits(values.size());
  std::ranges::transform(values, bits.begin(),
                         [](float x) { return Encode(DType::kFloat16, Scalar::FromFloat(x)); });
  return bits;
}

TEST_CASE("launches, runs and copies see each other in order, and a rerun allocates nothing") {
  for (const bool staged : {false, true}) {
    const auto device = OpenValidated({.no_unified_memory = staged});
    const auto kernel = CompileOne(*device, StepSource());
    const auto x = Upload(*device, Words{1, 1});
    const auto recording = device->Record(std::vector{Step(*kernel, *x), Step(*kernel, *x)});
    const uint64_t allocations = device->counters().allocations;
    recording->Submit();
    recording->Submit();
    CHECK(Download<uint32_t>(*x) == Words{81, 121});
    x->Write(0, Pack(2U, 0U));
    recording->Submit();
    recording->Wait();
    CHECK(Download<uint32_t>(*x) == Words{18, 4});
    CHECK(device->counters().allocations.load() == allocations);
    CHECK(device->counters().compilations.load() == 1);
    CHECK(device->counters().recordings.load() == 1);
  }
}

TEST_CASE("each group runs once, however a launch is folded or split") {
  Device& device = SharedDevice();
  const auto kernel = CompileOne(device, StepSource());
  for (const uint32_t groups : {0, 1, 1001, 65535, 65536, 200003}) {
    for (const double work : {0.0, 1e12}) {
      CAPTURE(groups);
      CAPTURE(work);
      const auto x = Upload(device, Words(groups, 1));
      Run(device, {Step(*kernel, *x, work)});
      Words expected(groups);
      std::iota(expected.begin(), expected.end(), 3);
      CHECK(Download<uint32_t>(*x) == expected);
    }
  }
}

TEST_CASE("arguments too large for push constants reach each launch") {
  const auto device = OpenValidated({.no_unified_memory = true});
  std::array<uint32_t, 2001> table{};
  const auto kernel = CompileOne(*device, {R"(
    ARGUMENTS(u32_p y; u32 table[2001];)
    KERNEL(1) { P.y.v[P.table[0]] = P.table[2000]; })",
                                           8 + sizeof table});
  const auto y = Upload(*device, Words(3));
  std::vector<Launch> launches;
  for (uint32_t i = 0; i < 3; ++i) {
    table.front() = i;
    table.back() = 10 + i;
    launches.push_back({kernel.get(), 1, Pack(y->address(), table), false});
  }
  Run(*device, launches);
  CHECK(Download<uint32_t>(*y) == Words{10, 11, 12});
}

TEST_CASE("a batch compiles in order, and a fault in one kernel is reported with its line") {
  Device& device = SharedDevice();
  std::vector<KernelSource> sources(8);
  for (size_t i = 0; i < sources.size(); ++i) {
    sources[i].text = fmt::format("KERNEL({}) {{}}", i + 1);
  }
  const auto kernels = device.Compile(sources);
  for (size_t i = 0; i < sources.size(); ++i) {
    CHECK(kernels[i]->Disassemble().find(fmt::format("LocalSize {} 1 1", i + 1)) !=
          std::string::npos);
  }
  sources[5].text = "KERNEL(1) {\n nonsense; }";
  CheckFails(Status::kInternal, "0:2: 'nonsense'", [&] { device.Compile(sources); });
}

TEST_CASE("threads share a device") {
  const auto device = OpenValidated({.no_unified_memory = true});
  const auto work = [&](uint32_t start) {
    const auto kernel = CompileOne(*device, StepSource());
    Words x{start};
    for (int i = 0; i < 10; ++i) {
      const auto buffer = Upload(*device, x);
      Run(*device, {Step(*kernel, *buffer)});
      x = Download<uint32_t>(*buffer);
    }
    return x[0];
  };
  std::vector<std::future<uint32_t>> results(4);
  for (uint32_t i = 0; i < 4; ++i) results[i] = std::async(std::launch::async, work, i);
  for (uint32_t i = 0; i < 4; ++i) CHECK(results[i].get() == i * 59049);
}

TEST_CASE("buffers, kernels and recordings outlive their device") {
  auto device = OpenValidated();
  const auto kernel = CompileOne(*device, StepSource());
  const auto x = Upload(*device, Words{5});
  auto recording = device->Record(std::vector{Step(*kernel, *x)});
  device.reset();
  recording->Submit();
  recording.reset();
  CHECK(Download<uint32_t>(*x) == Words{15});
}

TEST_CASE("a launch needs a kernel of its device, and the arguments that it takes") {
  const auto kernel = CompileOne(SharedDevice(), StepSource());
  CheckFails(Status::kInternal, "the arguments",
             [&] { Run(SharedDevice(), {{kernel.get(), 1, Pack(0U)}}); });
  CheckFails(Status::kInternal, "of this device",
             [&] { Run(*OpenValidated(), {{kernel.get(), 1, Pack(0U, 0U, 0U)}}); });
}

TEST_CASE("a loop runs past 65,535 iterations") {
  Device& device = SharedDevice();
  const auto kernel = CompileOne(device, {R"(
    ARGUMENTS(u32_p x;)
    KERNEL(8) {
      u32 steps = 0u;
      for (u32 x = P.x.v[THREAD]; x != 0u; x -= x > 100u ? 2u : 1u) steps++;
      P.x.v[THREAD] = steps;
    })",
                                          8});
  const auto x = Upload(device, Words(8, 400000));
  Run(device, {{kernel.get(), 1, Pack(x->address())}});
  CHECK(Download<uint32_t>(*x) == Words(8, 200050));
}

TEST_CASE("the driver folds neither x * 0 nor a precise x - x") {
  Device& device = SharedDevice();
  const auto kernel = CompileOne(device, {R"(
    ARGUMENTS(f32_p x;)
    KERNEL(1) {
      P.x.v[0] *= 0.0f;
      PRECISE f32 difference = P.x.v[1] - P.x.v[1];
      P.x.v[1] = difference;
    })",
                                          8});
  const auto x = Upload(device, std::vector(2, std::numeric_limits<float>::infinity()));
  Run(device, {{kernel.get(), 1, Pack(x->address())}});
  for (const float y : Download<float>(*x)) CHECK(std::isnan(y));
}

TEST_CASE("float16 is loaded and stored, ties to even, without float16 arithmetic") {
  const auto device = OpenValidated({.no_float16_arithmetic = true});
  const auto kernel = CompileOne(*device, {R"(
    ARGUMENTS(f16_p x;)
    KERNEL(1) {
      f16x4_p quads = f16x4_p(u64(P.x));
      f32x4 q = f32x4(quads.v[0]);
      quads.v[0] = f16x4(f32x4(q.x + 1.0f, q.y + 1.0f, q.z, 0.0f));
      P.x.v[4] = f16(f32(P.x.v[4]) * 2.0f);
      P.x.v[5] = f16(7.0f);
    })",
                                           8});
  const auto x = Upload(*device, AsFloat16({2048, 2050, 3, 4, 5, 6}));
  Run(*device, {{kernel.get(), 1, Pack(x->address())}});
  CHECK(Download<uint16_t>(*x) == AsFloat16({2048, 2052, 3, 0, 10, 7}));
}

TEST_CASE("matrix units multiply in the shape that the device names") {
  Device& device = SharedDevice();
  const Capabilities& capabilities = device.info().capabilities;
  if (!capabilities.matrix) {
    CheckFails(Status::kInternal, "matrix units", [&] { CompileOne(device, {"", 0, true}); });
    return;
  }
  const auto [m, n, k] = *capabilities.matrix;
  KernelSource source = {fmt::format(R"(
    ARGUMENTS(f16_p a; f16_p b; f32_p c;)
    KERNEL({3}) {{
      coopmat<f16, gl_ScopeSubgroup, {0}, {2}, gl_MatrixUseA> a;
      coopmat<f16, gl_ScopeSubgroup, {2}, {1}, gl_MatrixUseB> b;
      coopmat<f32, gl_ScopeSubgroup, {0}, {1}, gl_MatrixUseAccumulator> c;
      coopMatLoad(a, P.a.v, 0, {2}, gl_CooperativeMatrixLayoutRowMajor);
      coopMatLoad(b, P.b.v, 0, {1}, gl_CooperativeMatrixLayoutRowMajor);
      coopMatLoad(c, P.c.v, 0, {1}, gl_CooperativeMatrixLayoutRowMajor);
      coopMatStore(coopMatMulAdd(a, b, c), P.c.v, 0, {1}, gl_CooperativeMatrixLayoutRowMajor);
    }})",
                                     m, n, k, capabilities.subgroup_size),
                         24};
  source.uses_matrix_units = source.needs_full_subgroups = true;

  std::vector<float> a(m * k);
  std::vector<float> b(k * n);
  std::iota(a.begin(), a.end(), -20.0F);
  std::iota(b.begin(), b.end(), -7.0F);
  std::vector<float> c(m * n, 1);
  const std::array buffers{Upload(device, AsFloat16(a)), Upload(device, AsFloat16(b)),
                           Upload(device, c)};
  Run(device, {{CompileOne(device, source).get(), 1,
                Pack(buffers[0]->address(), buffers[1]->address(), buffers[2]->address())}});
  for (int i = 0; i < m * n; ++i) {
    for (int j = 0; j < k; ++j) c[i] += a[i / n * k + j] * b[j * n + i % n];
  }
  CHECK(Download<float>(*buffers[2]) == c);
}

}  // namespace
}  // namespace radeonml::device::testing
