// What a load can be told, what a model says about itself, and copies of whole tensors.
#include "support.h"

namespace radeonml::testing {
namespace {

rml_status Load(const std::string& text, rml_load_options options, rml_graph* graph,
                rml_report* report = nullptr) {
  options.struct_size = sizeof options;
  return rmlLoadGraphFromBufferEx(text.size(), text.data(), RML_GRAPH_FORMAT_ONNX_TXT, &options,
                                  graph, report);
}

std::string Negation() {
  return Declare("input", "x", "2") + Node("Neg", {"x"}, "y") + Declare("output", "y", "2");
}

TEST_CASE("a newer opset is refused with the remedy, which loads it with a warning") {
  const std::string text =
      "ir_version: 99 opset_import { version: 999 } graph {" + Negation() + "}";
  CheckRefused(Load(text, {}, nullptr), RML_ERROR_NOT_IMPLEMENTED,
               {"999", "RML_LOAD_NEWER_OPSETS"});
  rml_graph graph = nullptr;
  rml_report report = nullptr;
  Check(Load(text, {.flags = RML_LOAD_NEWER_OPSETS}, &graph, &report));
  CHECK(Get<rml_report_entry>(rmlGetReportEntry, ReportHandle(report), size_t{0}).severity ==
        RML_SEVERITY_WARNING);
  const auto model =
      ModelHandle::From(rmlCreateModelFromGraph, SharedContext(), GraphHandle(graph));
  Check(rmlSetModelInput(model, "x", FloatTensor({2}, {1, -2})));
  CHECK(Contents(InferResult(model)) == Floats{-1, 2});
}

TEST_CASE("external data may come from memory, which is not needed after the load") {
  const std::string text =
      ModelText(R"(initializer { name: "w" data_type: 1 dims: 2 data_location: EXTERNAL
      external_data { key: "location" value: "weights" } external_data { key: "offset" value: "4" } })" +
                Node("Neg", {"w"}, "y") + Declare("output", "y", "2"));
  Floats weights = {1, 2, 3};
  rml_memory_file file{sizeof file, "weights", weights.data(), 11};
  CheckRefused(Load(text, {}, nullptr), RML_ERROR_BAD_MODEL, {"weights", "rml_load_options"});
  CheckRefused(Load(text, {.num_files = 1, .files = &file}, nullptr), RML_ERROR_BAD_MODEL,
               {"11 bytes"});
  file.size = 12;
  rml_graph graph = nullptr;
  Check(Load(text, {.num_files = 1, .files = &file}, &graph));
  weights.assign(3, 0);
  CHECK(Contents(InferResult(ModelHandle::From(rmlCreateModelFromGraph, SharedContext(),
                                               GraphHandle(graph)))) == Floats{-2, -3});
}

TEST_CASE("a graph and its models have the file's metadata") {
  const GraphHandle graph =
      LoadText(ModelText(Negation()) + R"(producer_name: "maker" model_version: 7
      metadata_props { key: "names" value: "cat dog" } metadata_props { key: "author" value: "" })");
  const auto model = ModelHandle::From(rmlCreateModelFromGraph, SharedContext(), graph);
  for (const rml_metadata& about : {Get<rml_metadata>(rmlGetGraphMetadata, graph),
                                    Get<rml_metadata>(rmlGetModelMetadata, model)}) {
    CHECK(Strings{about.producer_name, about.description} == Strings{"maker", ""});
    CHECK(about.model_version == 7);
    CHECK(ToStrings({about.num_properties, about.keys}) == Strings{"author", "names"});
    CHECK(ToStrings({about.num_properties, about.values}) == Strings{"", "cat dog"});
  }
}

TEST_CASE("a tensor is written and read whole, as its access mode allows") {
  const TensorHandle tensor = MakeTensor({2});
  Floats values = {1, 2};
  Check(rmlWriteTensor(tensor, values.data(), 8));
  CHECK(Contents(tensor) == values);
  Fill(tensor, Floats{3, 4});
  Check(rmlReadTensor(tensor, values.data(), 8));
  CHECK(values == Floats{3, 4});
  CheckRefused(rmlReadTensor(tensor, values.data(), 4), RML_ERROR_BAD_PARAMETER, {"8 bytes"});
  const auto info = Get<rml_value_info>(rmlGetTensorInfoEx, tensor);
  const auto input =
      TensorHandle::From(rmlCreateTensorEx, SharedContext(), &info, RML_ACCESS_MODE_WRITE_ONLY);
  CheckRefused(rmlReadTensor(input, values.data(), 8), RML_ERROR_BAD_PARAMETER, {"only write"});
}

}  // namespace
}  // namespace radeonml::testing
