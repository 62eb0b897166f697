// The variants of generated code that the device at hand would not be given by itself.

#include "codegen/generator.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <regex>
#include <set>

#include "device/support.h"
#include "ir/interpreter.h"
#include "ir/traverse.h"
#include "runtime/evaluate.h"
#include "session/harness.h"

namespace radeonml::codegen {
namespace {

using namespace ir;
using executable::Space;
using session::Seeded;
using session::SharedDevice;

/// Tensors over seeded inputs, to be computed by kernels and by the interpreter.
class Trial {
 public:
  Tensor Input(DType dtype, const Shape& shape) {
    Tensor input = ir::Input(dtype, shape);
    inputs_.emplace(input.serial(), Seeded(dtype, shape.dims(), inputs_.size()));
    return input;
  }

  void Check(const Tensor& result, const Target& target,
             std::shared_ptr<device::Device> device = SharedDevice()) const {
    session::Context context(std::move(device));
    compile::Addresses known;
    runtime::Bindings bindings{.outputs = {{context.device().Allocate(compile::ByteSize(result))}}};
    for (const auto& [serial, value] : inputs_) {
      known[serial] = {Space::kInput, bindings.inputs.size()};
      bindings.inputs.push_back({context.device().Allocate(value.bytes().size())});
      bindings.inputs.back().buffer->Write(0, value.bytes());
    }
    const compile::Plan plan =
        compile::MakePlan({&result, 1}, known, {{result.serial(), {Space::kOutput}}}, {target});
    runtime::Arena arena(context.runtime());
    runtime::CommandList list(context.runtime());
    const HostTensor actual(
        result.dtype(), result.shape().dims(),
        Evaluate(arena, context.compiler().LoadAsPlanned(plan, arena), bindings, list));
    CHECK(actual.ToFloats() == Interpret({&result, 1}, inputs_).front().ToFloats());
  }

 private:
  Bindings inputs_;
};

Target TargetWith(Schedule schedule) {
  Target target = session::Context(SharedDevice()).target();
  target.schedule = schedule;
  target.capabilities.max_buffer_bytes = UINT64_MAX;  // These plans are never run.
  return target;
}

Tensor Product(const Tensor& a, const Tensor& b) {
  return Map({a.Dim(0), b.Dim(1)}, [&](const Index& at) {
    return Dot(
        {a.Dim(1)}, [&](const Index& k) { return a[{at[0], k[0]}]; },
        [&](const Index& k) { return b[{k[0], at[1]}]; });
  });
}

Tensor RowSums(const Tensor& x) {
  return Map({x.Dim(0)}, [&](const Index& at) {
    return Reduce(Op::kAdd, {x.Dim(1)}, [&](const Index& k) { return x[at.Joined(k)]; });
  });
}

std::string SourceOf(const Tensor& result, const Target& target) {
  compile::Addresses known;
  for (const Tensor& tensor : Reachable({&result, 1}, [](const Tensor&) { return false; })) {
    if (tensor->operands.empty() && tensor.serial() != result.serial()) known[tensor.serial()] = {};
  }
  return compile::MakePlan({&result, 1}, known, {{result.serial(), {}}}, {target})
      .steps.at(0)
      .kernel->source.text;
}

/// `x`, with signs that depend on an index beyond 32 bits. So any kernel that reads it is wide.
Tensor WithFarIndex(const Tensor& x) {
  return Map(x.shape(), [&](const Index& at) {
    return Select(at[0] * int64_t{3'000'000'001} % Size::Symbolic(7) < 3, x[at], -x[at]);
  });
}

TEST_CASE("64-bit indices give the same results in every kind of kernel") {
  for (const Schedule schedule : session::Schedules()) {
    const Target target = TargetWith(schedule);
    Trial trial;
    const auto check = [&](const Tensor& result) {
      CHECK(SourceOf(result, target).starts_with("#define idx i64"));
      trial.Check(result, target);
    };
    const Tensor a = WithFarIndex(trial.Input(DType::kFloat16, {Size::Symbolic(9), 8}));
    check(Product(a, trial.Input(DType::kFloat16, {8, Size::Symbolic(5)})));
    check(RowSums(WithFarIndex(trial.Input(DType::kFloat16, {9, Size::Symbolic(5)}))));
    const Tensor x = WithFarIndex(trial.Input(DType::kFloat16, {9}));
    const Tensor picks = trial.Input(DType::kInt32, {20});
    check(Map({20}, [&](const Index& at) { return x[{(ToIndex(picks[at], 9) - at[0]) % 9}]; }));
  }
}

TEST_CASE("a GEMM's configurations are distinct kernels, and the first is the default") {
  const Tensor a = Input(DType::kFloat16, {64, 256});
  const Tensor b = Input(DType::kFloat16, {256, 128});
  const Tensor y = Product(a, b);
  for (const Schedule schedule : session::Schedules()) {
    const Target target = TargetWith(schedule);
    const compile::Plan plan = compile::MakePlan({&y, 1}, {{a.serial(), {}}, {b.serial(), {}}},
                                                 {{y.serial(), {}}}, {target});
    const passes::FusedGroup& group = plan.steps.at(0).group;
    std::vector<std::string> texts;
    for (const Config& config : Configs(group, plan.layouts, target)) {
      texts.push_back(Generate(group, plan.layouts, target, config).source.text);
    }
    REQUIRE(texts.size() > 1);
    CHECK(texts.front() == plan.steps.at(0).kernel->source.text);
    CHECK(std::set(texts.begin(), texts.end()).size() == texts.size());
  }
}

TEST_CASE("a tensor past 2 GiB gets 64-bit indices, and no other does") {
  const auto source = [](int64_t count) {
    const Tensor x = Input(DType::kFloat32, {Size::Symbolic(count)});
    return SourceOf(Map(x.shape(), [&](const Index& at) { return -x[at]; }),
                    TargetWith(Schedule::kTiled));
  };
  CHECK(source(500'000'000).starts_with("#define idx i32"));
  CHECK(source(600'000'000).starts_with("#define idx i64"));
}

TEST_CASE("a wide kernel multiplies its counters in 64 bits") {
  const Tensor product =
      Product(Input(DType::kFloat32, {40'000, 8}), Input(DType::kFloat32, {8, 40'000}));
  CHECK(SourceOf(product, TargetWith(Schedule::kTiled)).find("at.axis[0] * 10000l") !=
        std::string::npos);
}

TEST_CASE(
    "a GEMM's text is the same for all sizes of a specialisation, and for one tile as for many") {
  const auto source = [](int64_t length) {
    const Size size = Size::Symbolic(length);
    return SourceOf(Product(Input(DType::kFloat32, {size, 16}), Input(DType::kFloat32, {16, size})),
                    TargetWith(Schedule::kTiled));
  };
  CHECK(source(20) == source(250));
  CHECK(source(260) == source(2000));
  CHECK(source(2100) == source(20'000));
}

TEST_CASE("a softmax is not charged for its inner loop at each step of the outer one") {
  const Tensor x = Input(DType::kFloat32, {1000});
  const Expr greatest = Reduce(Op::kMax, x.shape(), [&](const Index& k) { return x[k]; });
  const Expr total = Reduce(Op::kAdd, x.shape(), [&](const Index& k) { return x[k] - greatest; });
  CHECK(LoopSteps(total).Value().AsFloat() == 2000);
}

TEST_CASE("division by a symbolic dimension is exact up to the largest 32-bit index") {
  for (const int64_t divisor : {2, 3, 7, 641, 65'536, 1'000'003, 2'000'000'000}) {
    const Size size = Size::Symbolic(divisor);
    const Tensor quotients =
        Map({1001}, [&](const Index& at) { return (at[0] * 2'146'001 - 500) / size; });
    CAPTURE(divisor);
    Trial().Check(quotients, TargetWith(Schedule::kTiled));
  }
}

TEST_CASE("rows are reduced with and without shuffles") {
  for (const bool shuffles : {false, true}) {
    for (const DType dtype : {DType::kFloat32, DType::kInt64}) {
      Target target = TargetWith(Schedule::kTiled);
      target.capabilities.subgroup_shuffle &= shuffles;
      Trial trial;
      trial.Check(RowSums(trial.Input(dtype, {3, Size::Symbolic(1001)})), target);
    }
  }
}

TEST_CASE("float16 needs no float16 arithmetic, and memory need not be the host's") {
  const auto device = device::testing::OpenVulkan(
      "vulkan", {.no_mapped_memory = true, .no_float16_arithmetic = true});
  Trial trial;
  const Tensor y =
      Product(trial.Input(DType::kFloat16, {9, 8}), trial.Input(DType::kFloat16, {8, 12}));
  trial.Check(y, session::Context(device, {.schedule = Schedule::kTiled}).target(), device);
}

TEST_CASE("a kernel may have more arguments than push constants hold") {
  Trial trial;
  std::vector<Tensor> terms(70);
  std::ranges::generate(terms, [&] { return trial.Input(DType::kFloat32, {5}); });
  const auto sum = [&](const Index& at) {
    Expr total = Literal(DType::kFloat32, 0);
    for (const Tensor& term : terms) total = total + term[at];
    return total;
  };
  trial.Check(Map({5}, sum), TargetWith(Schedule::kTiled));
}

TEST_CASE("a matrix-vector product loads sixteen bytes at a time, whatever its weights' width") {
  for (const DType dtype : {DType::kFloat32, DType::kFloat16, DType::kUInt8}) {
    const Tensor vector = Input(DType::kFloat32, {256});
    const int64_t in_element = dtype == DType::kUInt8 ? 2 : 1;  // Bytes hold two weights.
    const Tensor matrix = Input(dtype, {8, 256 / in_element});
    const Tensor product = Map({8}, [&](const Index& at) {
      return Reduce(Op::kAdd, {256}, [&](const Index& k) {
        return vector[k] * Cast(matrix[{at[0], k[0] / in_element}], DType::kFloat32);
      });
    });
    const passes::FusedGroup group{.result = product,
                                   .variables = product->variables,
                                   .at = product->variables,
                                   .value = product->body};
    const std::string text = Generate(group, {}, {}).source.text;
    const std::string loop = text.substr(0, text.find("barrier"));
    CAPTURE(text);
    CHECK(loop.find("x4_p(") != std::string::npos);
    CHECK_FALSE(std::regex_search(loop, std::regex(R"(P\.t\d+\.v\[)")));
  }
}

TEST_CASE("element-wise work moves sixteen bytes at a time, and divides nothing") {
  const Tensor x =
      Input(DType::kFloat32, {Size::Symbolic(3), 8, Size::Symbolic(5), Size::Symbolic(7)});
  const std::string source = SourceOf(Map(x.shape(), [&](const Index& at) { return -x[at]; }),
                                      TargetWith(Schedule::kTiled));
  CHECK(source.find("f32x4_p(address_of(P.t0)).v[item]") != std::string::npos);
  CHECK(source.find("f32x4_p(address_of(P.t1)).v[item] =") != std::string::npos);
  CHECK(source.find('/') == std::string::npos);
}

}  // namespace
}  // namespace radeonml::codegen
