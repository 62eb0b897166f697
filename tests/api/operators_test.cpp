// The application's own operators.
#include <span>

#include "RadeonML_operators.h"
#include "support.h"

namespace radeonml::testing {
namespace {

/// Repeat(x[N, 2]) is x twice over, times the attribute "gain", if it has one.
struct Repeat {
  static rml_status Infer(const rml_node* node, void* self) {
    ++static_cast<Repeat*>(self)->inferred;
    const rml_operand& x = *node->inputs[0];
    if (x.rank != 2) return rmlFailNode(node, "x must be a matrix");
    const Shape dims = {2 * x.dims[0], x.dims[1]};
    return rmlSetNodeOutput(node, 0, x.element_type, 2, dims.data());
  }

  static rml_status Compute(const rml_node* node, void* self) {
    ++static_cast<Repeat*>(self)->computed;
    const rml_operand& x = *node->inputs[0];
    const std::span values(static_cast<const float*>(x.data), x.dims[0] * x.dims[1]);
    if (!values.empty() && values[0] > 100) return rmlFailNode(node, "it is too large");
    const float gain =
        node->num_attributes > 0 ? *static_cast<const float*>(node->attributes[0]->data) : 1;
    for (size_t i = 0; i < 2 * values.size(); ++i)
      static_cast<float*>(node->outputs[0]->data)[i] = gain * values[i % values.size()];
    return RML_OK;
  }

  rml_status Load(const std::string& graph, rml_graph* loaded) {
    const std::string text = ModelText(graph);
    const rml_load_options options{
        .struct_size = sizeof options, .num_operators = 1, .operators = &definition};
    return rmlLoadGraphFromBufferEx(text.size(), text.data(), RML_GRAPH_FORMAT_ONNX_TXT, &options,
                                    loaded, nullptr);
  }

  ModelHandle Model(const std::string& graph) {
    rml_graph loaded = nullptr;
    Check(Load(graph, &loaded));
    return ModelHandle::From(rmlCreateModelFromGraph, SharedContext(), GraphHandle(loaded));
  }

  rml_operator definition{sizeof definition, "com.example", "Repeat", Infer, Compute, this};
  int inferred = 0;
  int computed = 0;
};

std::string RepeatNode(const std::string& input, const std::string& output,
                       const std::string& more = "") {
  return Node("Repeat", {input}, output, R"(domain: "com.example" )" + more);
}

/// y = -Repeat(-x) + the sum of -x, which has to outlast the call.
std::string Between() {
  return Declare("input", "x", "N 2") + Node("Neg", {"x"}, "a") +
         RepeatNode("a", "b", R"(attribute { name: "gain" type: FLOAT f: 3 })") +
         Node("ReduceSum", {"a"}, "c") + Node("Sub", {"c", "b"}, "y") +
         Declare("output", "y", "M 2");
}

Floats Run(rml_model model, const Floats& x) {
  Check(rmlSetModelInput(model, "x", FloatTensor({std::ssize(x) / 2, 2}, x)));
  return Contents(InferResult(model));
}

TEST_CASE_FIXTURE(Repeat, "the application computes a node between two of ours, at any size") {
  const ModelHandle model = Model(Between());
  CHECK(Run(model, {1, 2}) == Floats{0, 3, 0, 3});
  CHECK(Run(model, {1, 0, 0, -1}) == Floats{3, 0, 0, -3, 3, 0, 0, -3});
  CHECK(Run(model, {}).empty());
  CHECK(computed == 3);
}

TEST_CASE_FIXTURE(Repeat, "new values of the same shape plan nothing, and shapes need no run") {
  const ModelHandle model = Model(Between());
  const Shape dims = {3, 2};
  Check(rmlSetModelInputShape(model, "x", 2, dims.data()));
  CHECK(DimsOf(Get<rml_value_info>(rmlGetModelOutputInfoEx, model, "y")) == Shape{6, 2});
  CHECK(computed == 0);
  Run(model, Floats(6, 1));
  const auto before = Get<rml_counters>(rmlGetContextCounters, SharedContext());
  const int inferences = inferred;
  CHECK(Run(model, Floats(6, 2)) == Floats(12, -6));
  CHECK(Get<rml_counters>(rmlGetContextCounters, SharedContext()).plans == before.plans);
  CHECK(inferred == inferences);
}

TEST_CASE_FIXTURE(Repeat,
                  "it may read the model's input or a constant, and give the model's output") {
  const ModelHandle chain = Model(Declare("input", "x", "1 2") + RepeatNode("x", "a") +
                                  RepeatNode("a", "y") + Declare("output", "y", "4 2"));
  CHECK(Run(chain, {1, 2}) == Floats{1, 2, 1, 2, 1, 2, 1, 2});
  const ModelHandle fixed = Model(Initializer("w", "1, 2", "5, 6") + RepeatNode("w", "y") +
                                  Declare("output", "y", "2 2"));
  for (const int runs : {3, 4}) {
    CHECK(Contents(InferResult(fixed)) == Floats{5, 6, 5, 6});
    CHECK(computed == runs);
  }
}

TEST_CASE_FIXTURE(Repeat, "a submitted run calls it too") {
  const ModelHandle model = Model(Between());
  const TensorHandle y = MakeTensor({2, 2});
  Check(rmlSetModelInput(model, "x", FloatTensor({1, 2}, {1, 2})));
  Check(rmlSetModelOutput(model, "y", y));
  Check(rmlSubmitModel(model, nullptr));
  CHECK(Contents(y) == Floats{0, 3, 0, 3});
}

TEST_CASE_FIXTURE(Repeat, "its failures name the node, at load and in a run") {
  CheckRefused(Load(Declare("input", "x", "2") + RepeatNode("x", "y") + Declare("output", "y", "4"),
                    nullptr),
               RML_ERROR_BAD_MODEL, {"com.example.Repeat", "x must be a matrix"});
  const ModelHandle model = Model(Between());
  Check(rmlRequestModelOutput(model, "y"));
  Check(rmlSetModelInput(model, "x", FloatTensor({1, 2}, {-200, 0})));
  CheckRefused(rmlInfer(model), RML_ERROR_BAD_PARAMETER, {"com.example.Repeat", "it is too large"});
  CHECK(Run(model, {1, 2}) == Floats{0, 3, 0, 3});
}

TEST_CASE_FIXTURE(Repeat, "an incomplete operator is refused") {
  definition.infer = [](const rml_node*, void*) { return RML_OK; };
  CheckRefused(Load(Between(), nullptr), RML_ERROR_BAD_MODEL, {"did not set output 0"});
  definition.infer = [](const rml_node* node, void*) {
    return rmlSetNodeOutput(node, 0, RML_ELEMENT_STRING, 0, nullptr);
  };
  CheckRefused(Load(Between(), nullptr), RML_ERROR_BAD_MODEL, {"cannot be of string"});
  definition.compute = nullptr;
  CheckRefused(Load(Between(), nullptr), RML_ERROR_BAD_PARAMETER, {"operators[0].compute"});
}

}  // namespace
}  // namespace radeonml::testing
