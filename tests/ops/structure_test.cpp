// What the passes rely on in the form of a lowering. Its values are tested by the seeded cases.

#include <doctest/doctest.h>

#include <array>
#include <set>

#include "ir/printer.h"
#include "ir/traverse.h"
#include "ops/registry.h"

namespace radeonml::ops {
namespace {

using graph::Attributes;

/// For a node that needs nothing but its inputs' shapes.
class Alone : public Surroundings {
  [[noreturn]] static void Refuse() { throw std::logic_error("it asked its surroundings"); }
  const graph::Type& TypeOf(graph::ValueId /*id*/) const override { Refuse(); }
  bool IsUsed(graph::ValueId /*id*/) const override { Refuse(); }
  HostTensor Read(const Tensor& /*tensor*/) override { Refuse(); }
  std::vector<Expr> ReadValues(const Tensor& /*tensor*/) override { Refuse(); }
  std::vector<Tensor> CallHost(HostCall /*call*/) override { Refuse(); }
  std::unique_ptr<Repeater> StartLoop() override { Refuse(); }
  Values Call(const graph::Graph& /*graph*/, Values /*inputs*/) override { Refuse(); }
  void Repair(graph::RunRepair /*kind*/, std::string_view /*problem*/,
              std::string_view /*meaning*/) override {
    Refuse();
  }
  void CountStep() override { Refuse(); }
  StringTable& strings() override { Refuse(); }
  Draw NextDraw() override { Refuse(); }
  std::optional<Shape> ResultShape(const graph::Graph& /*graph*/, size_t /*result*/,
                                   Values /*inputs*/) override {
    Refuse();
  }
};

Tensor Lower(const std::string& op, Attributes attributes, const std::vector<Tensor>& inputs) {
  const graph::Node node{
      .op = op, .version = 22, .outputs = {graph::kNoValue}, .attributes = std::move(attributes)};
  Alone alone;
  return (*FindOperator("", op))(Node(node, 0, {inputs.begin(), inputs.end()}, alone))
      .front()
      .tensor();
}

Tensor Image(int64_t height, int64_t width) {
  return Input(DType::kFloat32, {1, 3, Size::Symbolic(height), Size::Symbolic(width)});
}

Tensor Ints(const Dims& values) {
  return Constant(HostTensor::FromInts(DType::kInt64, {std::ssize(values)}, values));
}

Tensor Scales(double scale) {
  return Constant(HostTensor::FromFloats(DType::kFloat32, {4}, std::array{1.0, 1.0, scale, scale}));
}

Attributes Resizing(const std::string& mode) {
  return {{"mode", mode},
          {"coordinate_transformation_mode", "half_pixel"},
          {"nearest_mode", "round_prefer_floor"}};
}

std::set<std::string> Definitions(const Tensor& root) {
  std::set<std::string> definitions;
  for (const Tensor& tensor : Reachable({&root, 1}, [](const Tensor&) { return false; })) {
    if (tensor->IsMap()) definitions.insert(Definition(tensor));
  }
  return definitions;
}

TEST_CASE("nearest resizing by a whole number divides the index, and does nothing else") {
  const Tensor x = Image(30, 50);
  const Shape tripled = {x.Dim(0), x.Dim(1), x.Dim(2) * 3, x.Dim(3) * 3};
  const Tensor sizes = Lower("Shape", {}, {Input(x.dtype(), tripled)});
  for (const Tensor& y : {Lower("Resize", Resizing("nearest"), {x, {}, Scales(3)}),
                          Lower("Resize", Resizing("nearest"), {x, {}, {}, sizes})}) {
    const Index& at = y->variables;
    CHECK(y->body.Is(x[{at[0], at[1], at[2] / 3, at[3] / 3}]));
  }
}

TEST_CASE("a pool without padding has no guard and no loop") {
  const Tensor y =
      Lower("MaxPool", {{"kernel_shape", Dims{2, 2}}, {"strides", Dims{2, 2}}}, {Image(31, 50)});
  CHECK(Loads(y->body).size() == 4);
  CHECK_FALSE(y->body->loops);
  CHECK(Find(y->body, [](const Expr& x) { return x.op() == Op::kIf; }).empty());
}

TEST_CASE("an operator that changes nothing returns its input") {
  const Tensor x = Image(30, 50);
  const auto is_input = [&](const Tensor& y) { return y.serial() == x.serial(); };
  CHECK(is_input(Lower("Cast", {{"to", int64_t{1}}}, {x})));
  CHECK(is_input(Lower("Concat", {{"axis", int64_t{2}}}, {Image(0, 50), x})));
  CHECK(is_input(Lower("Expand", {}, {x, Ints({1})})));
  CHECK(is_input(Lower("Pad", {}, {x, Ints(Dims(8))})));
  CHECK(is_input(Lower("Reshape", {}, {x, Lower("Shape", {}, {x})})));
  CHECK(is_input(Lower("Resize", Resizing("linear"), {x, {}, Scales(1)})));
  CHECK(is_input(Lower("Slice", {}, {x, Ints({0}), Ints({INT64_MAX}), Ints({2})})));
}

TEST_CASE("another value of a symbolic size gives the same definitions") {
  const auto check = [](const std::string& op, const Attributes& attributes,
                        std::vector<Tensor> inputs) {
    CAPTURE(op);
    inputs.insert(inputs.begin(), Image(37, 50));
    const std::set<std::string> first = Definitions(Lower(op, attributes, inputs));
    inputs.front() = Image(131, 200);
    CHECK(Definitions(Lower(op, attributes, inputs)) == first);
  };
  check("AveragePool",
        {{"kernel_shape", Dims{3, 3}}, {"strides", Dims{2, 2}}, {"auto_pad", "SAME_UPPER"}}, {});
  check("CenterCropPad", {{"axes", Dims{2, 3}}}, {Ints({64, 64})});
  check("CumSum", {}, {Ints({3})});
  check("Pad", {{"mode", "reflect"}}, {Ints({0, 0, 1, 2, 0, 0, 3, 4})});
  check("Reshape", {}, {Ints({3, -1})});
  check("Resize", Resizing("linear"), {{}, Scales(0.7)});
  check("Resize", Resizing("nearest"), {{}, {}, Ints({1, 3, 224, 224})});
  check("Slice", {}, {Ints({-1, 5}), Ints({INT64_MIN, -3}), Ints({2, 3}), Ints({-2, 1})});
  check("Softmax", {{"axis", int64_t{2}}}, {});
  check("TopK", {{"axis", int64_t{3}}}, {Ints({1})});
  check("TopK", {{"axis", int64_t{3}}}, {Ints({30})});
}

}  // namespace
}  // namespace radeonml::ops
