// Reads bytes as an ONNX model, in either format.
#include <onnx/defs/schema.h>
#include <onnx/onnx_pb.h>

#include "fuzz/models.h"
#include "fuzz/mutator.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  radeonml::fuzz::LoadAndExercise(data, size, RML_GRAPH_FORMAT_ONNX_TXT);
  return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t capacity, unsigned seed) {
  static const std::vector<std::string> kOperators = [] {
    std::vector<std::string> names;
    for (const auto& schema : onnx::OpSchemaRegistry::get_all_schemas()) {
      names.push_back(schema.Name());
    }
    return names;
  }();
  onnx::ModelProto model;
  return radeonml::fuzz::Mutate(model, kOperators, {data, capacity}, size, seed);
}
