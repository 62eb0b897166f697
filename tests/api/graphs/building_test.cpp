// What a graph says of itself as it grows, and the descriptions that it refuses.
#include <array>
#include <thread>

#include "api/graphs/support.h"

namespace radeonml::testing {
namespace {

TEST_CASE("the outputs are the leaves, and a model keeps the graph that it was made of") {
  const rml::Graph graph = rml::CreateGraph();
  CHECK(graph.GetOutputNames().empty());
  rml_model none = nullptr;
  CheckRefused(rmlCreateModelFromGraph(SharedContext(), graph(), &none), RML_ERROR_BAD_PARAMETER,
               {"empty"});
  rml_op x = Placeholder(graph, "x");
  CHECK(AsStrings(graph.GetOutputNames()) == Strings{"x"});
  rml_op negated = Operation(graph, RML_OP_NEG, "negated", x);
  const ModelHandle early = ModelOf(graph);
  Operation(graph, RML_OP_ABS, "size", negated);
  Operation(graph, RML_OP_RELU, "part", x);
  Placeholder(graph, "spare");
  CHECK(AsStrings(graph.GetInputNames()) == Strings{"x", "spare"});
  CHECK(AsStrings(graph.GetOutputNames()) == Strings{"size", "part"});
  Check(rmlSetModelInput(early, nullptr, FloatTensor({2}, {1, -2})));
  CHECK(Contents(InferResult(early)) == Floats{-1, 2});
}

TEST_CASE("a constant and a name are copied during the call") {
  const rml::Graph graph = rml::CreateGraph();
  rml_op gain = nullptr;
  {
    Floats data = {2, 3};
    std::string name = "a name that is too long to lie inside its string";
    gain =
        graph.CreateOperation({.op_type = RML_OP_CONST,
                               .op_name = name.c_str(),
                               .constant = {{RML_DTYPE_FLOAT32, RML_LAYOUT_C, {2}}, data.data()}});
    data = {0, 0};
    name[0] = '?';
  }
  CHECK(graph.GetOutputNames().front()[0] == 'a');
  Operation(graph, RML_OP_MUL, "y", Placeholder(graph, "x"), gain);
  CHECK(Evaluate(graph, {2}, {1, 10}) == Floats{2, 30});
}

TEST_CASE("a placeholder with no layout takes any rank") {
  const rml::Graph graph = UnaryGraph(RML_OP_NEG, "x", "y", RML_LAYOUT_UNSPECIFIED);
  CHECK(Evaluate(graph, {1, 2, 1}, {1, 2}) == Floats{-1, -2});
}

TEST_CASE("a result has the layout of an image, and not of a constant before it") {
  const rml::Graph graph = rml::CreateGraph();
  const float gain = 2;
  rml_op first = graph.CreateOperation(
      {.op_type = RML_OP_CONST,
       .op_name = "gain",
       .constant = {{RML_DTYPE_FLOAT32, RML_LAYOUT_NCHW, {1, 1, 1, 1}}, &gain}});
  Operation(graph, RML_OP_MUL, "y", first, Placeholder(graph, "x", RML_LAYOUT_NHWC, {1, 2, 2, 3}));
  CHECK(Get<rml_tensor_info>(rmlGetModelOutputInfo, ModelOf(graph), nullptr).layout ==
        RML_LAYOUT_NHWC);
}

TEST_CASE("a depthwise convolution counts the channels of each run") {
  const rml::Graph graph = rml::CreateGraph();
  const Floats gains = {1, 10};
  rml_op weights = graph.CreateOperation(
      {.op_type = RML_OP_CONST,
       .op_name = "weights",
       .constant = {{RML_DTYPE_FLOAT32, RML_LAYOUT_OIHW, {2, 1, 1, 1}}, gains.data()}});
  graph.CreateOperation(
      {.op_type = RML_OP_CONV_2D_DEPTHWISE,
       .op_name = "y",
       .conv_2d = {Placeholder(graph, "x", RML_LAYOUT_NCHW), weights, RML_PADDING_VALID}});
  CHECK(Evaluate(graph, {1, 2, 1, 1}, {2, 3}) == Floats{2, 30});
  CHECK(Evaluate(graph, {1, 1, 1, 1}, {2}) == Floats{2, 20});
}

TEST_CASE("a loaded graph can gain operations") {
  const rml::Graph graph = Parse(DefaultGainModel(), RML_GRAPH_FORMAT_ONNX_TXT);
  Operation(graph, RML_OP_NEG, "b", Placeholder(graph, "a"));
  CHECK(AsStrings(graph.GetInputNames()) == Strings{"x", "a"});
  CHECK(AsStrings(graph.GetOutputNames()) == Strings{"b", "y"});
}

TEST_CASE("threads that build one graph take turns") {
  const rml::Graph graph = rml::CreateGraph();
  rml_op x = Placeholder(graph, "x");
  const auto work = [&](char letter) {
    for (size_t i = 1; i <= 50; ++i)
      Operation(graph, RML_OP_NEG, std::string(i, letter).c_str(), x);
  };
  {
    const std::array threads = {std::jthread(work, 'a'), std::jthread(work, 'b')};
  }
  CHECK(graph.GetOutputNames().size() == 100);
}

TEST_CASE("a bad description is refused by operation and field, and changes nothing") {
  const rml::Graph graph = rml::CreateGraph();
  rml_op image = Placeholder(graph, "image", RML_LAYOUT_NHWC, {1, 4, 4, 3});
  rml_op weights = Placeholder(graph, "weights", RML_LAYOUT_OIHW, {2, 5, 3, 3});
  rml_op pair = Placeholder(graph, "pair", RML_LAYOUT_C, {2});
  rml_op whole = Placeholder(graph, "whole", RML_LAYOUT_C, {3}, RML_DTYPE_INT32);
  const rml::Graph other = rml::CreateGraph();
  std::array parts = {image, Placeholder(other, "foreign")};
  const Strings before = AsStrings(graph.GetOutputNames());

  const auto refused = [&](rml_op_desc desc, Strings words, const char* name = "bad") {
    desc.op_name = name;
    rml_op op = image;
    words.emplace_back(name != nullptr ? name : "");
    CheckRefused(rmlCreateOperation(graph(), &desc, &op), RML_ERROR_BAD_PARAMETER, words);
    CHECK(op == nullptr);
  };
  refused({}, {"op_type is 0"});
  refused({.op_type = RML_OP_ABS, .abs = {image}}, {"RML_OP_ABS", "op_name"}, nullptr);
  refused({.op_type = RML_OP_ABS, .abs = {image}}, {"op_name", "earlier"}, "pair");
  refused({.op_type = RML_OP_ADD, .add = {image}}, {"RML_OP_ADD", "add.input2 is NULL"});
  refused({.op_type = RML_OP_ADD, .add = {image, pair}}, {"broadcast", "add.input2", "float32[2]"});
  refused({.op_type = RML_OP_ADD, .add = {image, whole}}, {"int32", "add.input2"});
  refused({.op_type = RML_OP_STACK, .stack = {2, parts.data()}}, {"stack.inputs[1]", "this graph"});
  refused({.op_type = RML_OP_STACK, .stack = {1, parts.data(), 5}}, {"stack.axis is 5"});
  refused({.op_type = RML_OP_CONCAT, .concat = {1, parts.data(), whole}},
          {"concat.axis", "constant"});
  refused({.op_type = RML_OP_CONCAT, .concat = {0}}, {"concat.num_inputs"});
  refused({.op_type = RML_OP_PLACEHOLDER}, {"placeholder.tensor_info.dtype"});
  refused({.op_type = RML_OP_CONST, .constant = {{RML_DTYPE_INT32}}},
          {"constant.tensor_info.layout"});
  refused({.op_type = RML_OP_CONST, .constant = {{RML_DTYPE_INT32, RML_LAYOUT_C}}},
          {"tensor_info.shape"});
  refused({.op_type = RML_OP_CONST, .constant = {{RML_DTYPE_INT32, RML_LAYOUT_SCALAR}}},
          {"tensor_data"});
  refused({.op_type = RML_OP_CAST, .cast = {image}}, {"cast.cast_to"});
  refused({.op_type = RML_OP_CONV_2D, .conv_2d = {image, weights}},
          {"3 channels", "expect 5", "conv_2d.weights", "OIHW"});
  refused({.op_type = RML_OP_CONV_2D, .conv_2d = {pair, weights}}, {"conv_2d.input", "NHWC"});
  refused({.op_type = RML_OP_CONV_2D, .conv_2d = {image, image}}, {"conv_2d.weights", "HWIO"});
  refused(
      {.op_type = RML_OP_CONV_2D, .conv_2d = {image, weights, static_cast<rml_padding_type>(7)}},
      {"conv_2d.padding_type is 7"});
  refused({.op_type = RML_OP_POOL_2D_MAX, .pool_2d = {image}}, {"pool_2d_max.kernel_size.h"});
  refused({.op_type = RML_OP_DEPTH_TO_SPACE, .depth_to_space = {image}}, {"block_size is 0"});
  refused({.op_type = RML_OP_BIAS_ADD, .bias_add = {image, pair}}, {"bias_add.bias", "channel"});
  refused({.op_type = RML_OP_RESIZE_2D_NEAREST, .resize_2d = {image}}, {"size", "scales", "NULL"});
  refused({.op_type = RML_OP_RESIZE_2D_BICUBIC, .resize_2d = {image, whole}},
          {".size", "2 elements"});
  refused({.op_type = RML_OP_RESHAPE, .reshape = {image, pair}}, {"reshape.shape", "int32"});
  refused({.op_type = RML_OP_REDUCE_L1, .reduce = {image, RML_TRUE, 6}}, {"reduce_l1.num_axes"});
  refused({.op_type = RML_OP_SQUEEZE, .squeeze = {image, 2, {0, 4}}}, {"squeeze.axes[1] is 4"});
  refused({.op_type = RML_OP_TRANSPOSE, .transpose = {image, 4, {0, 1, 3, -1}}}, {"axis 3 twice"});
  refused({.op_type = RML_OP_PAD, .pad = {image, RML_PAD_MODE_EDGE, 0, 2}}, {"pad.num_dims"});
  refused({.op_type = RML_OP_TOP_K, .top_k = {image, -1, 4}}, {"top_k.k is 4"});
  refused({.op_type = RML_OP_PORT, .port = {image, 1}}, {"port.index is 1"});

  Operation(graph, RML_OP_ADD, "bad", pair, pair);
  CHECK(AsStrings(graph.GetInputNames()) == before);
  CHECK(AsStrings(graph.GetOutputNames()) == Strings{"bad"});
}

TEST_CASE("a fault that waits for the sizes names its operation") {
  const rml::Graph graph = rml::CreateGraph();
  Operation(graph, RML_OP_ADD, "join", Placeholder(graph, "a", RML_LAYOUT_C, {2}),
            Placeholder(graph, "b"));
  const ModelHandle model = ModelOf(graph);
  Check(rmlSetModelInput(model, "b", FloatTensor({3}, {1, 2, 3})));
  CHECK(rmlPrepareModel(model) != RML_OK);
  CHECK(std::string(rmlGetLastError()).find(R"("join" (RML_OP_ADD))") != std::string::npos);
}

}  // namespace
}  // namespace radeonml::testing
