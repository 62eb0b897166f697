#include "import/support.h"

namespace radeonml::import {
namespace {

/// The model has one fault, which is a warning unless the load is strict.
CheckedModel Tolerated(const std::string& text, std::string_view code) {
  Options strict = Without();
  strict.strict = true;
  const Result refused = LoadSyntax(text, strict, 11);
  CheckOneEntry(refused, code, "1 error");
  CHECK(refused.model == nullptr);
  const Result result = LoadSyntax(text, Without(), 11);
  CheckOneEntry(result, code, "no errors, 1 warning");
  return Loaded(result);
}

std::string ResizeToSkip(int weight_channels, const std::string& more = "") {
  return fmt::format(R"((float[N,8,H,W] x, float[N,4,A,B] skip, float[2,{},1,1] w) => (y)
      <float[0] none = {{}}> {{
      sizes = Shape(skip)  up = Resize(x, none, none, sizes)  y = Conv(up, w) {} }})",
                     weight_channels, more);
}

TEST_CASE("dimensions named with a question mark have no name") {
  const CheckedModel model =
      Tolerated(R"((float["?","None",3] x) => (float["-1","?",3] y) { y = Neg(x) })",
                "placeholder-dimension");
  CHECK(Named(model, "x").type.shape->at(0).name.empty());
  CHECK(Named(model, "y").type.shape->at(1).name.empty());
}

TEST_CASE("empty scales of another type are no scales") {
  const CheckedModel model = Tolerated(R"((float16[1,2] x) => (y)
      <float16[0] none = {}, int64[2] sizes = {1, 4}> { y = Resize(x, none, none, sizes) })",
                                       "empty-scales-type");
  CHECK(Describe(model.values[model.graph.nodes[0].inputs[2]].type) == "float32[0]");
  CHECK(TypeNamed(model, "y") == "float16[1, 4]");
}

TEST_CASE("a Resize to the shape of a skip tensor keeps the channels that its Conv needs") {
  const CheckedModel model = Tolerated(ResizeToSkip(8), "resize-channels");
  REQUIRE(Ops(model.graph) == "Shape Shape Gather Gather Concat Resize Conv");
  const std::vector<Node>& nodes = model.graph.nodes;
  CHECK(nodes[1].inputs == std::vector{model.names.at("x")});
  CHECK(nodes[2].inputs[0] == nodes[1].outputs[0]);
  CHECK(model.values[nodes[2].inputs[1]].constant->ToInts() == Dims{0, 1});
  CHECK(nodes[3].inputs[0] == model.names.at("sizes"));
  CHECK(model.values[nodes[3].inputs[1]].constant->ToInts() == Dims{2, 3});
  CHECK(nodes[4].inputs == std::vector{nodes[2].outputs[0], nodes[3].outputs[0]});
  CHECK(nodes[5].inputs[3] == nodes[4].outputs[0]);
}

TEST_CASE("a Resize across channels stays as written if any consumer could mean it") {
  CHECK(Ops(Loaded(LoadSyntax(ResizeToSkip(4), Without(), 11)).graph) == "Shape Resize Conv");
  CHECK(Codes(LoadSyntax(ResizeToSkip(8, "z = Neg(up)"), Without(), 11)).empty());
}

TEST_CASE("the weights of a Conv outrank its kernel_shape") {
  const CheckedModel model = Tolerated(
      "(float[1,2,5,5] x, float[3,2,1,1] w) => (y) { y = Conv<kernel_shape = [3, 3]>(x, w) }",
      "kernel-shape");
  CHECK(std::get<Dims>(model.graph.nodes[0].attributes.at("kernel_shape")) == Dims{1, 1});
  CHECK(TypeNamed(model, "y") == "float32[1, 3, 5, 5]");
}

TEST_CASE("the graph outranks the declared shape of an output") {
  const CheckedModel model =
      Tolerated("(float[N,3] x) => (float[N,4] y) { y = Neg(x) }", "output-shape");
  CHECK(TypeNamed(model, "y") == "float32[N, 3]");
}

}  // namespace
}  // namespace radeonml::import
