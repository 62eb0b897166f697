find_package(Protobuf CONFIG REQUIRED)
find_package(ONNX CONFIG REQUIRED)
find_package(re2 CONFIG REQUIRED)

rml_add_layer(import OWN_PRECOMPILED_HEADERS USES base text SOURCES
  attribute_proto.cpp check_call.cpp check_graph.cpp check_node.cpp conditions.cpp
  conditions_algorithms.cpp conditions_attributes.cpp conditions_einsum.cpp conditions_layers.cpp
  conditions_text.cpp corrections.cpp describe.cpp files.cpp functions.cpp graph.cpp import.cpp
  inference.cpp leniency.cpp model_file.cpp order.cpp report.cpp report_json.cpp schema.cpp source_line.cpp
  tensor_proto.cpp text.cpp type_proto.cpp types.cpp value_file.cpp value_table.cpp wrong_files.cpp
  contrib/definition.cpp contrib/rules.cpp contrib/schema.cpp contrib/table.cpp
  ml/conditions.cpp ml/forest.cpp ml/shapes.cpp ml/trees.cpp)
target_link_libraries(rml_import PRIVATE
  ONNX::onnx ONNX::onnx_proto protobuf::libprotobuf nlohmann_json::nlohmann_json re2::re2)
target_precompile_headers(rml_import PRIVATE
  <algorithm> <filesystem> <fstream> <functional> <map> <set> <span> <variant>
  <fmt/format.h> <fmt/ranges.h> <onnx/onnx_pb.h> <onnx/defs/schema.h>)
