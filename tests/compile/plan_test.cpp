#include "compile/plan.h"

#include <doctest/doctest.h>

#include <algorithm>

#include "compile/formula_builder.h"
#include "compile/link.h"
#include "ir/guards.h"
#include "session/harness.h"

namespace radeonml::compile {
namespace {

using namespace ir;

Size Dimension(size_t number, int64_t hint) {
  return Size(Symbol(number, DType::kInt64, Scalar::FromInt(hint)));
}

std::vector<Scalar> Symbols(const Dims& sizes) {
  std::vector<Scalar> symbols(sizes.size());
  std::ranges::transform(sizes, symbols.begin(), Scalar::FromInt);
  return symbols;
}

/// The executable that computes `y` from `x`, with the guards of the passes and of the kernels.
struct Planned {
  Planned(const Tensor& x, const Tensor& y) {
    codegen::Target target{session::SharedDevice()->info().capabilities};
    target.capabilities.max_buffer_bytes = UINT64_MAX;  // It is never run.
    GuardScope scope;
    Plan plan = MakePlan({&y, 1}, {{x.serial(), {Space::kInput}}}, {{y.serial(), {Space::kOutput}}},
                         {target});
    plan.guards = scope.Take();
    executable = Link(plan, nullptr).executable;
  }

  bool Resize(const Dims& sizes) { return instance.Resize(executable, Symbols(sizes)); }

  executable::Executable executable;
  executable::Instance instance;
};

TEST_CASE("a step waits only for steps whose memory it touches") {
  const Tensor x = Input(DType::kFloat32, {64, 64});
  const auto sums = [](const Tensor& matrix, int axis) {
    return Map({64}, [&](const Index& at) {
      return Reduce(Op::kAdd, {64},
                    [&](const Index& k) { return matrix[at.Inserted(axis, k[0])]; });
    });
  };
  const Tensor rows = sums(x, 1);
  const Tensor columns = sums(x, 0);
  const Tensor both =
      Map({128, 64}, [&](const Index& at) { return rows[{at[0] / 2}] + columns[{at[1]}]; });

  Planned planned(x, both);
  REQUIRE(planned.Resize({}));
  REQUIRE(planned.executable.dispatches.size() == 3);
  CHECK_FALSE(planned.instance.Waits(1));
  CHECK(planned.instance.Waits(2));
}

TEST_CASE("a plan with 32-bit indices does not hold for sizes that need more") {
  const Tensor x = Input(DType::kUInt8, {Dimension(0, 100), Dimension(1, 100)});
  Planned planned(x, Map({x.Dim(1), x.Dim(0)}, [&](const Index& at) { return x[{at[1], at[0]}]; }));
  CHECK(planned.Resize({2, 3}));
  CHECK(planned.Resize({46000, 46000}));
  CHECK_FALSE(planned.Resize({47000, 46000}));
  CHECK_FALSE(planned.Resize({int64_t{1} << 40, int64_t{1} << 40}));
}

TEST_CASE("an index counts even where it is far larger than any tensor") {
  const Tensor x = Input(DType::kInt64, {Dimension(0, 100)});
  Planned planned(x, Map(x.shape(), [&](const Index& at) { return x[at] + at[0] * at[0]; }));
  CHECK(planned.Resize({46000}));
  CHECK_FALSE(planned.Resize({47000}));
}

TEST_CASE("formulas give what planning for the same sizes would") {
  const auto derived = [](const Size& a, const Size& b) {
    const Expr ratio = Cast(a.expr(), DType::kFloat32) / b;
    return Shape{CeilDiv(a * 3 - b, 7), (a - b * 5) % b, Max(a, b) * Min(a, b), BitWidthOf(a),
                 Size(Unary(Op::kFloor, ratio * 1000.5))};
  };
  GuardScope scope;
  const Shape sizes = derived(Dimension(0, 10), Dimension(1, 20));
  FormulaBuilder builder(/*takes_hints=*/false);
  for (const Expr& guard : scope.Take()) builder.Guard(guard);
  std::vector<executable::Formula> formulas;
  for (const Size& size : sizes) formulas.push_back(builder(size));
  const std::vector<executable::Instruction> instructions = std::move(builder).Finish();

  std::vector<Scalar> values;
  for (int64_t a = 2; a < 40; ++a) {
    for (int64_t b = 2; b < 40; ++b) {
      REQUIRE(Evaluate(instructions, Symbols({a, b}), values));
      Dims actual;
      for (const executable::Formula formula : formulas) actual.push_back(values[formula].AsInt());
      REQUIRE(actual == derived(a, b).dims());
    }
  }
  CHECK_FALSE(Evaluate(instructions, Symbols({1, 20}), values));
}

}  // namespace
}  // namespace radeonml::compile
