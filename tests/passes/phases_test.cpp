#include <doctest/doctest.h>
#include <fmt/format.h>

#include "device/registry.h"
#include "session/harness.h"

namespace radeonml::session {
namespace {

using codegen::Schedule;

/// Checks the results against the interpreter's, which has no phases. Gives the multiplications
/// that the one kernel makes for each element of the output.
double Depth(const std::string& graph, const std::vector<Dims>& dims,
             const ContextOptions& options = {.schedule = Schedule::kLanes}) {
  CAPTURE(graph);
  std::vector<HostTensor> inputs;
  inputs.reserve(dims.size());
  for (const Dims& shape : dims) inputs.push_back(Seeded(DType::kFloat32, shape, inputs.size()));
  const HostTensor expected = Harness(graph, {}, device::OpenDevice("host")).Run(inputs).front();
  Harness model(graph, options);
  CHECK(model.Run(inputs).front().ToFloats() == expected.ToFloats());
  const PlanSummary plan = model.Summary();
  REQUIRE(plan.steps.size() == 1);
  return plan.steps.front().flops / 2 / static_cast<double>(expected.count());
}

/// `nodes` make y of x, with the weights w and the scales `twice`.
std::string Graph(const std::string& inputs, const Dims& weights, const std::string& nodes,
                  const std::string& scales = "1, 1, 2, 2") {
  return fmt::format("({}) => (y) <{}, float[{}] twice = {{{}}}> {{ {} }}", inputs,
                     Weights("w", weights), weights.size(), scales, nodes);
}

constexpr const char* kImage = "float[N,8,H,W] x";

TEST_CASE("after a twofold enlargement, nine taps are four in every schedule") {
  const std::string graph = Graph(
      kImage, {16, 8, 3, 3}, "u = Resize(x, , twice)  c = Conv<pads=[1,1,1,1]>(u, w)  y = Relu(c)");
  for (const Schedule schedule : Schedules()) {
    const ContextOptions options{schedule, schedule == Schedule::kMatrix
                                               ? codegen::Precision::kFloat16
                                               : codegen::Precision::kDefault};
    CHECK(Depth(graph, {{2, 8, 5, 9}}, options) == 4 * 8);
  }
}

TEST_CASE("phases suit any odd window, padding and rank") {
  const auto depth = [](const Dims& weights, const std::string& attributes) {
    return Depth(Graph(kImage, weights, "u = Resize(x, , twice)  y = Conv" + attributes + "(u, w)"),
                 {{1, 8, 6, 7}});
  };
  CHECK(depth({8, 8, 5, 5}, "<pads=[2,2,2,2]>") == 9 * 8);
  CHECK(depth({8, 8, 3, 3}, "") == 4 * 8);
  CHECK(depth({8, 8, 3, 5}, "<pads=[2,1,0,3]>") == 6 * 8);
  CHECK(depth({8, 8, 1, 3}, "<pads=[0,1,0,1]>") == 2 * 8);
  CHECK(Depth(Graph("float[1,8,W] x", {8, 8, 3},
                    "u = Resize(x, , twice)  y = Conv<pads=[1,1]>(u, w)", "1, 1, 2"),
              {{1, 8, 9}}) == 2 * 8);
  CHECK(Depth(Graph("float[1,4,D,H,W] x", {8, 4, 3, 3, 3},
                    "u = Resize(x, , twice)  y = Conv<pads=[1,1,1,1,1,1]>(u, w)", "1, 1, 2, 2, 2"),
              {{1, 4, 2, 3, 4}}) == 8 * 4);
}

TEST_CASE("the channels of a skip connection keep all their taps, on either side of the join") {
  for (const std::string join : {"u, skip", "skip, u"}) {
    const std::string graph = Graph(
        "float[1,16,H,W] x, float[1,3,Y,X] skip", {8, 19, 3, 3},
        "u = Resize(x, , twice)  j = Concat<axis=1>(" + join + ")  y = Conv<pads=[1,1,1,1]>(j, w)");
    for (const Schedule schedule : {Schedule::kLanes, Schedule::kTiled}) {
      CHECK(Depth(graph, {{1, 16, 4, 5}, {1, 3, 8, 10}}, {schedule}) == 4 * 16 + 9 * 4);
    }
  }
}

TEST_CASE("a convolution keeps its taps unless each block of pixels is met alike") {
  const auto depth = [](const std::string& nodes, const std::string& scales = "1, 1, 2, 2") {
    return Depth(Graph("float[1,8,18,18] x", {8, 8, 3, 3}, nodes, scales), {{1, 8, 18, 18}});
  };
  const std::string enlarge = "u = Resize(x, , twice) ";
  CHECK(depth(enlarge + "y = Conv(u, w)") == 4 * 8);
  CHECK(depth(enlarge + "y = Conv(u, w)", "1, 1, 3, 3") == 9 * 8);
  CHECK(depth(enlarge + "y = Conv<strides=[2,2]>(u, w)") == 9 * 8);
  CHECK(depth(enlarge + "y = Conv<dilations=[2,2]>(u, w)") == 9 * 8);
  CHECK(depth(enlarge + "y = Conv<pads=[1,1,0,0]>(u, w)") == 9 * 8);
  CHECK(depth(enlarge +
              "a = Constant<value_ints=[1,1]>()  b = Constant<value_ints=[35,35]>()"
              "c = Constant<value_ints=[2,3]>()  s = Slice(u, a, b, c)  y = Conv(s, w)") == 9 * 8);
}

TEST_CASE("float16 weights are not added in float16 if that could overflow") {
  const std::string graph = R"((float[1,4,H,W] x) => (y)
    <float[4] twice = {1, 1, 2, 2}, float large = {16384}, float small = {0.0009765625}, )" +
                            Weights("v", {8, 4, 3, 3}) + R"(> {
    l = Mul(v, large)  w = Cast<to=10>(l)  s = Mul(x, small)  h = Cast<to=10>(s)
    u = Resize(h, , twice)  y = Conv(u, w) })";
  const HostTensor x = Seeded(DType::kFloat32, {1, 4, 5, 6});
  const HostTensor expected = Harness(graph, {}, device::OpenDevice("host")).Run({x}).front();
  for (const Schedule schedule : Schedules()) {
    Harness model(graph, {schedule});
    CHECK(model.Run({x}).front().ToFloats() == expected.ToFloats());
    const int taps = schedule == Schedule::kMatrix ? 9 : 4;
    CHECK(model.Summary().steps.back().flops == 2 * 4 * taps * expected.count());
  }
}

TEST_CASE("a small image is not worth the weights of four phases") {
  CHECK(Depth(Graph("float[1,8,4,4] x", {8, 8, 3, 3}, "u = Resize(x, , twice)  y = Conv(u, w)"),
              {{1, 8, 4, 4}}) == 9 * 8);
}

TEST_CASE("phases compile nothing for another size") {
  Harness model(
      Graph(kImage, {8, 8, 3, 3}, "u = Resize(x, , twice)  y = Conv<pads=[1,1,1,1]>(u, w)"));
  model.Run({Seeded(DType::kFloat32, {1, 8, 6, 8})});
  const uint64_t compilations = model.counters().compilations;
  model.Run({Seeded(DType::kFloat32, {1, 8, 11, 5})});
  CHECK(model.counters().compilations == compilations);
}

}  // namespace
}  // namespace radeonml::session
