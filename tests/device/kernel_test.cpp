#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <future>
#include <limits>
#include <numeric>
#include <string>
#include <vector>

#include "base/scalar.h"
#include "device/support.h"
#include "skip.h"

namespace radeonml::device::testing {
namespace {

bool OnCuda() { return SharedDevice().info().backend == Backend::kCuda; }

std::vector<uint16_t> AsFloat16(const std::vector<float>& values) {
  std::vector<uint16_t> bits(values.size());
  std::ranges::transform(values, bits.begin(),
                         [](float x) { return Encode(DType::kFloat16, Scalar::FromFloat(x)); });
  return bits;
}

TEST_CASE("launches, runs and copies see each other in order, and a rerun allocates nothing") {
  for (const bool staged : {false, true}) {
    const auto device = OpenValidated({.no_mapped_memory = staged});
    const auto kernel = CompileOne(*device, StepSource());
    const auto x = Upload(*device, Words{1, 1});
    const auto recording = device->Record(std::vector{Step(kernel, *x), Step(kernel, *x)});
    const uint64_t allocations = device->counters().allocations;
    const std::array in_flight = {recording->Submit(), recording->Submit()};
    CHECK(Download<uint32_t>(*x) == Words{81, 121});
    x->Write(0, Pack(2U, 0U));
    recording->Run();
    CHECK(Download<uint32_t>(*x) == Words{18, 4});
    CHECK(device->counters().allocations.load() == allocations);
    CHECK(device->counters().compilations.load() == 1);
    CHECK(device->counters().recordings.load() == 1);
  }
}

TEST_CASE("each workgroup runs once, however a launch is folded or split") {
  Device& device = SharedDevice();
  const auto kernel = CompileOne(device, StepSource());
  for (const uint32_t workgroups : {0, 1, 1001, 65535, 65536, 200003}) {
    for (const double work : {0.0, 1e12}) {
      CAPTURE(workgroups);
      CAPTURE(work);
      const auto x = Upload(device, Words(workgroups, 1));
      Run(device, {Step(kernel, *x, work)});
      Words expected(workgroups);
      std::iota(expected.begin(), expected.end(), 3);
      CHECK(Download<uint32_t>(*x) == expected);
    }
  }
}

TEST_CASE_TEMPLATE("arguments reach each launch, on both sides of the size that a launch carries",
                   Table, std::array<uint32_t, 1022>, std::array<uint32_t, 1023>,
                   std::array<uint32_t, 2001>) {
  const auto device = OpenValidated({.no_mapped_memory = true});
  Table table{};
  const std::string text = fmt::format(R"(
    ARGUMENTS(u32_p y; u32 table[{0}];)
    KERNEL(1) {{ P.y.v[P.table[0]] = P.table[{0} - 1]; }})",
                                       table.size());
  const KernelSource source{text, 8 + sizeof table, 1};
  const auto kernel = CompileOne(*device, source);
  std::vector<std::shared_ptr<Buffer>> blocks;
  const auto y = Upload(*device, Words(3));
  std::vector<Command> commands;
  for (uint32_t i = 0; i < 3; ++i) {
    table.front() = i;
    table.back() = 10 + i;
    const std::vector<std::byte> arguments = Pack(y->address(), table);
    const uint64_t block = blocks.emplace_back(Upload(*device, arguments))->address();
    const bool is_large = compile::NeedsParameterBlock(source, device->info());
    commands.push_back({kernel, 1, is_large ? Pack(block) : arguments, false});
  }
  Run(*device, commands);
  CHECK(Download<uint32_t>(*y) == Words{10, 11, 12});
}

TEST_CASE("a batch compiles in order, and its kernels share neither macros nor names") {
  Device& device = SharedDevice();
  std::vector<KernelSource> sources;
  for (int i = 0; i < 100; ++i) {
    // Odd kernels use as a variable what even ones define as a macro.
    const std::string text =
        fmt::format(R"(
      {0}
      #define SCALED(x) ((x) * {1}u)
      ARGUMENTS(u32_p y;)
      u32 own_value() {{ {2} return SCALED(FACTOR); }}
      KERNEL(1) {{ P.y.v[{1}] = own_value(); }})",
                    i % 2 == 0 ? "#define FACTOR 2u" : "", i, i % 2 == 0 ? "" : "u32 FACTOR = 3u;");
    sources.push_back({text, 8, 1});
  }
  const auto kernels = CompileAll(device, sources);
  const auto y = Upload(device, Words(sources.size()));
  Words expected(sources.size());
  for (uint32_t i = 0; i < sources.size(); ++i) {
    Run(device, {{kernels[i], 1, Pack(y->address())}});
    expected[i] = i * (2 + i % 2);
    CHECK(Download<uint32_t>(*y) == expected);
  }
}

TEST_CASE("an error in one kernel of a batch is reported with its line and its text") {
  std::vector<KernelSource> sources(8, {"KERNEL(1) {}", 0, 1});
  sources[5].text = "KERNEL(1) {\n nonsense; }";
  for (const char* words :
       {OnCuda() ? "kernel_5(2): error" : "0:2: 'nonsense'", "{\n nonsense; }"}) {
    CheckFails(Status::kInternal, words, [&] { CompileAll(SharedDevice(), sources); });
  }
}

TEST_CASE("a kernel may take no arguments, and shows its compiled form") {
  const KernelSource source{"KERNEL(7) {}", 0, 7};
  Run(SharedDevice(), {{CompileOne(SharedDevice(), source), 2}});
  CHECK(doctest::String(compile::ToolchainFor(SharedDevice())->Disassemble(source)) ==
        doctest::Contains(OnCuda() ? ".maxntid 7" : "LocalSize 7 1 1"));
}

TEST_CASE("a launch that waits sees all before it, even if it has no workgroups") {
  Device& device = SharedDevice();
  const auto copy = CompileOne(device, {R"(
    ARGUMENTS(u32_p x; u32 from; u32 to;)
    KERNEL(1) { P.x.v[P.to] = P.x.v[P.from] + 1u; })",
                                        16, 1});
  const auto x = Upload(device, Words{10, 20, 0, 0, 0, 0, 0, 0});
  const auto launch = [&](uint32_t from, uint32_t to, bool waits, uint32_t workgroups = 1) {
    return Command{copy, workgroups, Pack(x->address(), from, to), waits};
  };
  Run(device, {launch(0, 2, true), launch(1, 3, false), launch(3, 4, true), launch(2, 5, false),
               launch(0, 1, true, 0), launch(5, 6, false), launch(4, 7, false)});
  CHECK(Download<uint32_t>(*x) == Words{10, 20, 11, 21, 22, 12, 13, 23});
}

TEST_CASE("a recording may be empty") {
  const auto recording = SharedDevice().Record({});
  CHECK(recording->Submit()->WaitFor(kForever));
  CHECK_NOTHROW(recording->Run());
}

TEST_CASE("timing runs each launch once, alone, and gives a longer one more time") {
  Device& device = SharedDevice();
  const auto kernel = CompileOne(device, StepSource());
  const auto small = Upload(device, Words{1});
  const auto large = Upload(device, Words(1 << 20));
  std::vector commands{Step(kernel, *small), Step(kernel, *small), Step(kernel, *large),
                       Step(kernel, *small)};
  commands[1].waits = false;
  commands[3].workgroups = 0;
  const std::vector<double> seconds = device.Time(commands);
  CHECK(Download<uint32_t>(*small) == Words{9});
  REQUIRE(seconds.size() == 4);
  CHECK(seconds[1] >= 0);
  CHECK(seconds[2] > seconds[1]);
  CHECK(seconds[2] < 10);
  CHECK(device.Time({}).empty());
}

TEST_CASE("threads share a device") {
  const auto device = OpenValidated({.no_mapped_memory = true});
  const auto work = [&](uint32_t start) {
    const auto kernel = CompileOne(*device, StepSource());
    Words x{start};
    for (int i = 0; i < 10; ++i) {
      const auto buffer = Upload(*device, x);
      Run(*device, {Step(kernel, *buffer)});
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
  auto recording = device->Record(std::vector{Step(kernel, *x)});
  device.reset();
  recording->Run();
  recording.reset();
  CHECK(Download<uint32_t>(*x) == Words{15});
}

TEST_CASE("a launch needs a kernel of its device, and the arguments that it takes") {
  const auto kernel = CompileOne(SharedDevice(), StepSource());
  CheckFails(Status::kInternal, "the arguments",
             [&] { Run(SharedDevice(), {{kernel, 1, Pack(0U)}}); });
  CheckFails(Status::kInternal, "of this device",
             [&] { Run(*OpenValidated(), {{kernel, 1, Pack(0U, 0U, 0U)}}); });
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
                                          8, 8});
  const auto x = Upload(device, Words(8, 400000));
  Run(device, {{kernel, 1, Pack(x->address())}});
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
                                          8, 1});
  const auto x = Upload(device, std::vector(2, std::numeric_limits<float>::infinity()));
  Run(device, {{kernel, 1, Pack(x->address())}});
  for (const float y : Download<float>(*x)) CHECK(std::isnan(y));
}

TEST_CASE("float16 is loaded and stored, ties to even, without float16 arithmetic") {
  const auto device = OpenValidated({.no_float16_arithmetic = true});
  const auto kernel = CompileOne(*device, {R"(
    ARGUMENTS(f16_p x;)
    KERNEL(1) {
      f16x4_p vectors = f16x4_p(address_of(P.x));
      f32x4 q = f32x4(vectors.v[0]);
      vectors.v[0] = f16x4(f32x4(q.x + 1.0f, q.y + 1.0f, q.z, 0.0f));
      P.x.v[4] = f16(f32(P.x.v[4]) * 2.0f);
      P.x.v[5] = f16(7.0f);
    })",
                                           8, 1});
  const auto x = Upload(*device, AsFloat16({2048, 2050, 3, 4, 5, 6}));
  Run(*device, {{kernel, 1, Pack(x->address())}});
  CHECK(Download<uint16_t>(*x) == AsFloat16({2048, 2052, 3, 0, 10, 7}));
}

/// c += a * b, all row-major, by one subgroup.
std::string MatrixProduct(const Capabilities& capabilities) {
  const MatrixShape& unit = *capabilities.matrix;
  const auto [m, n, k, is_mma] = std::tuple(unit.m, unit.n, unit.k, unit.is_mma);
  if (is_mma) {
    return R"(
      ARGUMENTS(u32x4_p a; u32x4_p b; f32_p c;)
      SHARED u32x4 a_rows[32];
      SHARED u32x4 b_rows[32];
      KERNEL(32) {
        a_rows[LANE] = P.a.v[LANE % 16 * 2 + LANE / 16];
        b_rows[LANE] = P.b.v[LANE % 16];
        barrier();
        u32x4 a = load_matrices(&a_rows[LANE]);
        u32x4 b = load_matrices_transposed(&b_rows[LANE]);
        i32 at = 2 * LANE;
        f32x4 c = f32x4(P.c.v[at], P.c.v[at + 1], P.c.v[at + 64], P.c.v[at + 65]);
        Float16::multiply(c, a, b.x, b.y);
        P.c.v[at] = c.x;
        P.c.v[at + 1] = c.y;
        P.c.v[at + 64] = c.z;
        P.c.v[at + 65] = c.w;
      })";
  }
  return fmt::format(R"(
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
                     m, n, k, capabilities.subgroup_size);
}

TEST_CASE("matrix units multiply in the shape that the device names") {
  Device& device = SharedDevice();
  const Capabilities& capabilities = device.info().capabilities;
  KernelSource source{.argument_bytes = 24,
                      .threads = capabilities.subgroup_size,
                      .uses_matrix_units = true,
                      .needs_full_subgroups = true};
  if (!capabilities.matrix) {
    CheckFails(Status::kInternal, "matrix units", [&] { CompileOne(device, source); });
    return Skip("the device has no matrix units");
  }
  source.text = MatrixProduct(capabilities);
  const MatrixShape& unit = *capabilities.matrix;
  const auto [m, n, unit_depth, is_mma] = std::tuple(unit.m, unit.n, unit.k, unit.is_mma);
  const int k = is_mma ? 16 : unit_depth;  // On sm_75, `multiply` is two instructions.

  std::vector<float> a(m * k);
  std::vector<float> b(k * n);
  std::iota(a.begin(), a.end(), -20.0F);
  std::iota(b.begin(), b.end(), -7.0F);
  std::vector<float> c(m * n, 1);
  const std::array buffers{Upload(device, AsFloat16(a)), Upload(device, AsFloat16(b)),
                           Upload(device, c)};
  Run(device, {{CompileOne(device, source), 1,
                Pack(buffers[0]->address(), buffers[1]->address(), buffers[2]->address())}});
  for (int i = 0; i < m * n; ++i) {
    for (int j = 0; j < k; ++j) c[i] += a[i / n * k + j] * b[j * n + i % n];
  }
  CHECK(Download<float>(*buffers[2]) == c);
}

}  // namespace
}  // namespace radeonml::device::testing
