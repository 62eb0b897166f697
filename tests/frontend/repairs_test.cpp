#include <fmt/format.h>
#include <onnx/defs/parser.h>

#include "frontend/support.h"

namespace radeonml::frontend {
namespace {

/// The model has one error, which is a warning unless the load is strict.
CheckedModel Tolerated(const std::string& text, std::string_view code,
                       std::string_view imports = R"("": 11)") {
  onnx::ModelProto model;
  const std::string whole = fmt::format("<ir_version: 10, opset_import: [{}]> g {}", imports, text);
  REQUIRE(onnx::OnnxParser::Parse(model, whole).IsOK());
  const std::string bytes = model.SerializeAsString();
  const auto load = [&](bool strict) {
    Options options = Without({"Mish"});
    options.strict = strict;
    return LoadBuffer(std::as_bytes(std::span(bytes)), Format::kOnnx, options);
  };
  const Result refused = load(true);
  CheckOneEntry(refused, code, "1 error");
  CHECK(refused.model == nullptr);
  const Result result = load(false);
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

TEST_CASE("a standard domain that is not imported has its newest opset, and one warning") {
  const char* code = "unimported-domain";
  Tolerated("(float[2] x) => (y) { a = com.microsoft.Gelu(x)  y = com.microsoft.Gelu(a) }", code);
  const CheckedModel encoder = Tolerated(R"((int64[2] x) => (y) {
      y = ai.onnx.ml.LabelEncoder<keys_int64s = [1], values_floats = [0.5]>(x) })",
                                         code);
  CHECK(TypeNamed(encoder, "y") == "float32[2]");
  Tolerated(R"((float[2] x, bool c) => (y) { y = If(c) <
      then_branch = t () => (a) { a = com.microsoft.Gelu(x) },
      else_branch = e () => (b) { b = Neg(x) }> })",
            code);
  Tolerated(R"((float[2] x) => (y) { y = local.f(x) }
      <domain: "local", opset_import: ["": 11]> f (a) => (b) { b = ai.onnx.ml.Binarizer(a) })",
            code, R"("": 11, "local": 1)");
  const CheckedModel expanded =
      Tolerated("(float[2] x) => (y) { y = Mish(x) }", code, R"("ai.onnx.ml": 1)");
  CHECK(Ops(expanded.graph).find("Tanh Mul") != std::string::npos);
  CHECK(Codes(LoadSyntax("(float[2] x) => (y) { y = com.example.Warp(x) }")) == "custom-operator");
}

TEST_CASE("the last import of a domain counts, under either of its names") {
  const auto version = [](std::string_view imports) {
    const char* text = "(float[2,3] x) => (y) { y = Softmax(x) }";
    return Tolerated(text, "repeated-import", imports).graph.nodes[0].version;
  };
  CHECK(version(R"("": 11, "": 13)") == 13);
  CHECK(version(R"("": 13, "ai.onnx": 11)") == 11);
  CHECK(Codes(LoadProtoText("opset_import { version: 18 } graph {}")).empty());
}

TEST_CASE("identical definitions of a constant or a function are one") {
  const char* code = "repeated-definition";
  for (const char* rest : {
           "<float[2] w = {1, 2}, float[2] w = {1, 2}> { y = Neg(w) }",
           "<float[2] w = {1, 2}> { y = Neg(w)  w = Constant<value = float[2] {1, 2}>() }",
           R"(<string[1] s = {"a"}, string[1] s = {"a"}> { y = Neg(x) })",
       }) {
    CHECK(TypeNamed(Tolerated(std::string("(float[2] x) => (y) ") + rest, code), "y") ==
          "float32[2]");
  }
  const char* listed = "(float w, float w) => (y) <float w = {1}> { y = Neg(w) }";
  CHECK(Tolerated(listed, code).graph.inputs.size() == 1);
  const std::string function = R"(<domain: "local", opset_import: ["": 11]> f (a) => (b) )";
  const std::string first = "(float x) => (y) { y = local.f(x) }" + function + "{ b = Neg(a) }";
  Tolerated(first + function + "{ b = Neg(a) }", code, R"("": 11, "local": 1)");
  CHECK(Codes(LoadSyntax(first + function + "{ b = Abs(a) }")) == "duplicate-name");
}

TEST_CASE("constants of one name that differ in any way are refused") {
  for (const char* second : {"float[2] w = {0, 3}", "float[2] w = {-0.0, 0}", "int32[2] w = {0, 0}",
                             "float[1,2] w = {0, 0}", "float[2] w = {0}"}) {
    CAPTURE(second);
    CHECK(Codes(LoadSyntax(fmt::format("() => (y) <float[2] w = {{0, 0}}, {}> {{ y = Neg(w) }}",
                                       second))) == "duplicate-name");
  }
  CHECK(Codes(LoadSyntax(R"(() => (s) <string[1] s = {"a"}, string[1] s = {"b"}> {})")) ==
        "duplicate-name");
  CHECK(Codes(LoadSyntax(R"((float w) => (y) <float w = {1}> {
      w = Constant<value = float {1}>()  y = Neg(w) })")) == "duplicate-name");
}

TEST_CASE("an empty auto_pad lets the pads count") {
  for (const auto& [node, type] : std::vector<std::pair<std::string, std::string>>{
           {"Conv<{}>(x, w)", "float32[1, 2, 5, 5]"},
           {"ConvTranspose<{}>(x, w)", "float32[1, 2, 5, 5]"},
           {"ConvInteger<{}>(q, k)", "int32[1, 2, 5, 5]"},
           {"QLinearConv<{}>(q, s, z, k, s, z, s, z)", "uint8[1, 2, 5, 5]"},
           {"AveragePool<{}>(x)", "float32[1, 2, 5, 5]"},
           {"LpPool<{}>(x)", "float32[1, 2, 5, 5]"},
           {"MaxPool<{}>(x)", "float32[1, 2, 5, 5]"},
           {"com.microsoft.FusedConv<{}>(x, w)", "float32[1, 2, 5, 5]"},
           {"com.microsoft.QLinearAveragePool<{}>(q, s, z, s, z)", "uint8[1, 2, ?, ?]"}}) {
    CAPTURE(node);
    const char* attributes = R"(auto_pad = "", kernel_shape = [3, 3], pads = [1, 1, 1, 1])";
    const std::string text = R"((float[1,2,5,5] x, float[2,2,3,3] w, uint8[1,2,5,5] q,
        uint8[2,2,3,3] k, float s, uint8 z) => (y) { y = )" +
                             fmt::format(fmt::runtime(node), attributes) + " }";
    CHECK(TypeNamed(Tolerated(text, "attribute-spelling", R"("": 11, "com.microsoft": 1)"), "y") ==
          type);
  }
}

TEST_CASE("an empty input of a Concat is left out only if it does not fit") {
  const auto joined = [](std::string_view inputs) {
    return fmt::format("({}) => (y) {{ y = Concat<axis = -2>(a, b, c) }}", inputs);
  };
  for (const char* inputs :
       {"float[0,0] a, float[2,4] b, float[3,4] c", "float[2,4] a, float[3,4] b, float[0] c",
        "float[2,N] a, float[7,0] b, float[3,4] c"}) {
    CHECK(TypeNamed(Tolerated(joined(inputs), "empty-concat-input"), "y") == "float32[5, 4]");
  }
  const Result open = LoadSyntax(joined("float[0,0] a, float[2,N] b, float[3,N] c"));
  CHECK(Codes(open).empty());
  CHECK(TypeNamed(Loaded(open), "y") == "float32[5, ?]");
  CHECK(Codes(LoadSyntax(joined("float[0,4] a, float[2,4] b, float[3,4] c"))).empty());
  CHECK(Codes(LoadSyntax(joined("int32[0,0] a, float[2,4] b, float[3,4] c"))) == "type-mismatch");
}

TEST_CASE("a signal of rank 2 is real") {
  const CheckedModel model = Tolerated(
      "(float[2,12] x) => (y) <int64 n = {4}> { y = STFT(x, n, , n) }", "signal-rank", R"("": 17)");
  CHECK(TypeNamed(model, "y") == "float32[2, 3, 3, 2]");
}

std::string OnImage(std::string_view node) {
  return fmt::format("(float[N,2,5,6] x, int64[1] i, float[6] w) => (y) {{ y = {} }}", node);
}

TEST_CASE("operators that only ONNX Runtime has at the model's opset load") {
  const auto type = [](std::string_view node) {
    return TypeNamed(Tolerated(OnImage(node), "nonstandard-operator", R"("": 8)"), "y");
  };
  for (const char* node :
       {"Affine(x)", "ImageScaler<bias = [1.0, 2.0]>(x)", "LayerNormalization(x, w)",
        "MeanVarianceNormalization<across_channels = 1>(x)", "MemcpyFromHost(x)",
        "ParametricSoftplus<alpha = 1.0, beta = 2.0>(x)", "Scale(x)",
        "ScaledTanh<alpha = 1.0, beta = 2.0>(x)", "ThresholdedRelu(x)"}) {
    CHECK(type(node) == "float32[N, 2, 5, 6]");
  }
  CHECK(type("Crop<border = [1, 2, 0, 1]>(x)") == "float32[N, 2, 2, 5]");
  CHECK(type("Crop<border = [1, 2, 9, 9], scale = [3, 4]>(x)") == "float32[N, 2, 3, 4]");
  CHECK(type("DynamicSlice(x, i, i)").starts_with("float32["));
}

TEST_CASE("an invalid use of a retired operator is reported like any other") {
  for (const auto& [node, code] : std::vector<std::pair<std::string, std::string>>{
           {"Crop<border = [1, 2]>(x)", "attribute-value"},
           {"Crop<border = [0, -1, 0, 0]>(x)", "attribute-value"},
           {"Crop<border = [0, 3, 0, 3]>(x)", "shape-mismatch"},
           {"ImageScaler<bias = [1.0]>(x)", "shape-mismatch"},
           {"ScaledTanh<alpha = 1.0>(x)", "missing-attribute"}}) {
    CHECK(Codes(LoadSyntax(OnImage(node))) == "nonstandard-operator " + code);
  }
  CHECK(Codes(LoadSyntax(OnImage("nonstandard.Affine(x)"))) == "custom-operator");
}

}  // namespace
}  // namespace radeonml::frontend
