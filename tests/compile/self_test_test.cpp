// Faults are planted in matrix kernels, as a driver's compiler might.

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <cmath>

#include "device/registry.h"
#include "device/support.h"
#include "session/rigging.h"

namespace radeonml::session {
namespace {

using codegen::Schedule;
using device::testing::ScopedVariable;
using Strings = std::vector<std::string>;

struct Model {
  std::string graph;
  std::vector<Dims> inputs;
};

/// Two convolutions whose operands are exact in float16: one of 3x3 taps and 32 columns, and one of
/// 2x2 taps and 16.
Model Convolutions() {
  return {fmt::format("(float[1,8,H,W] x) => (y, z) <{}, {}> {{ y = Conv(x, a)  z = Conv(x, b) }}",
                      Weights("a", {32, 8, 3, 3}), Weights("b", {16, 8, 2, 2})),
          {{1, 8, 20, 21}}};
}

Model Gemm(int64_t depth) {
  return {fmt::format("(float[20,{}] x) => (y) <{}> {{ y = MatMul(x, w) }}", depth,
                      Weights("w", {depth, 24})),
          {{20, depth}}};
}

Model Attention() {
  return {R"((float[20,8] q, float[8,100] k, float[100,8] v) => (y) {
            s = MatMul(q, k)  p = Softmax(s)  y = MatMul(p, v) })",
          {{20, 8}, {8, 100}, {100, 8}}};
}

struct Planting : OwnCacheAndLog {
  /// In the matrix kernels that have `marker` in their text.
  void Plant(const std::string& marker, const std::string& from, const std::string& to) {
    device->edit = [=, this](codegen::KernelSource& source) {
      if (!source.uses_matrix_units || source.text.find(marker) == std::string::npos) return;
      source.text.replace(source.text.find(from), from.size(), to);
      ++planted;
    };
  }

  /// Runs the model on a new context, and gives whether it agrees with the host.
  bool IsRight(const Model& model) {
    std::vector<HostTensor> inputs;
    inputs.reserve(model.inputs.size());
    for (const Dims& dims : model.inputs) inputs.push_back(Seeded(DType::kFloat32, dims, dims[0]));
    Harness ours(model.graph, {Schedule::kMatrix, codegen::Precision::kFloat16}, device);
    const auto agree = [](const HostTensor& a, const HostTensor& b) {
      return std::ranges::equal(a.ToFloats(), b.ToFloats(),
                                [](double x, double y) { return std::abs(x - y) < 0.01; });
    };
    const std::vector<HostTensor> results = ours.Run(inputs);
    schedules.clear();
    for (const StepSummary& step : ours.Summary().steps) schedules.push_back(step.schedule);
    std::ranges::sort(schedules);
    return std::ranges::equal(
        results, Harness(model.graph, {}, device::OpenDevice("host")).Run(inputs), agree);
  }

  bool HasWarned() const {
    return !warnings.empty() && warnings.back().find("failed their check") != std::string::npos;
  }

  ScopedVariable is_on{"RML_SELF_TEST", ""};
  std::shared_ptr<EditingDevice> device = std::make_shared<EditingDevice>();
  int planted = 0;
  Strings schedules;
};

TEST_CASE_FIXTURE(Planting,
                  "a fault in wide 3x3 tiles alone takes only those off the matrix units") {
  Plant("#define TAPS_DOWN (kRepeated ? 2 : 3)", "PHASE_Y : FIRST_LINE)", "PHASE_Y : 0)");
  SUBCASE("with the self-test") {
    CHECK(IsRight(Convolutions()));
    CHECK(schedules == Strings{"matrix", "tiled"});
    CHECK(HasWarned());
    CHECK(warnings.size() == 1);
  }
  SUBCASE("which can be skipped") {
    const ScopedVariable skip("RML_SELF_TEST", "skip");
    CHECK_FALSE(IsRight(Convolutions()));
    CHECK(schedules == Strings{"matrix", "matrix"});
    CHECK(warnings.empty());
  }
}

TEST_CASE_FIXTURE(Planting, "a fault in one upsample phase is found") {
  const Model model = {
      fmt::format(
          "(float[1,16,H,W] x, float[1,8,Y,X] skip) => (y) <{}, float[4] twice = {{1, 1, 2, 2}}> {{"
          "u = Resize(x, , twice)  j = Concat<axis=1>(u, skip)  y = Conv<pads=[1,1,1,1]>(j, w) }}",
          Weights("w", {16, 24, 3, 3})),
      {{1, 16, 5, 9}, {1, 8, 10, 18}}};
  Plant("#define SIDE 2", "SUBGROUP % 4 * 4", "SUBGROUP % 3 * 4");
  CHECK(IsRight(model));
  CHECK(schedules == Strings{"tiled"});
  CHECK(HasWarned());
}

TEST_CASE_FIXTURE(Planting, "an error in the last bits, as RDNA 3 makes, is no fault") {
  Plant("#define TILE_K", "= sum4.w;", "= sum4.w * 1.000001f;");
  CHECK(IsRight(Gemm(16)));
  CHECK(schedules == Strings{"matrix"});
  CHECK(planted == 2);
}

TEST_CASE_FIXTURE(Planting, "a fault in a GEMM is found, with split-K or without") {
  for (const auto& [depth, marker] : {std::pair{16, "#define TILE_K"}, {256, "#define SPLIT_K"}}) {
    Plant(marker, "= sum4.w;", "= sum4.z;");
    warnings.clear();
    CHECK(IsRight(Gemm(depth)));
    CHECK(schedules == Strings{"tiled"});
    CHECK(HasWarned());
  }
}

TEST_CASE_FIXTURE(Planting,
                  "a kernel that does not compile counts as failed, for this context only") {
  Plant("#define TILE_K", "= sum4.w;", "= nonsense;");
  CHECK(IsRight(Gemm(16)));
  CHECK(HasWarned());
  Plant("no kernel has this", "", "");
  CHECK(IsRight(Gemm(16)));
  CHECK(schedules == Strings{"matrix"});
}

TEST_CASE_FIXTURE(Planting, "a verdict is kept on disk, whichever it is") {
  const char* planted_text = "= sum4.w;";
  SUBCASE("passed") {}
  SUBCASE("failed") { planted_text = "= sum4.z;"; }
  Plant("#define TILE_K", "= sum4.w;", planted_text);
  CHECK(IsRight(Gemm(16)));
  const Strings first = schedules;
  const int with_test = std::exchange(planted, 0);
  CHECK(IsRight(Gemm(16)));
  CHECK(schedules == first);
  CHECK(planted == with_test - 1);
  CHECK(warnings.size() == (first == Strings{"tiled"} ? 2 : 0));
}

TEST_CASE_FIXTURE(Planting, "a fault in attention's running softmax is found") {
  CHECK(IsRight(Attention()));
  CHECK(warnings.empty());
  device::DiskCache::Set(std::nullopt, 0);
  Plant("#define KEYS", "total *= shrink;", "");
  CHECK(IsRight(Attention()));
  CHECK(schedules == Strings{"attention"});
  CHECK(HasWarned());
}

}  // namespace
}  // namespace radeonml::session
