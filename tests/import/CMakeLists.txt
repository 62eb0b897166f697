find_package(Protobuf CONFIG REQUIRED)
find_package(ONNX CONFIG REQUIRED)

rml_add_test(import
  SOURCES conditions_test.cpp corpus_test.cpp functions_test.cpp graph_test.cpp leniency_test.cpp
          report_test.cpp support.cpp tensor_test.cpp
  LINKS rml_import ONNX::onnx ONNX::onnx_proto protobuf::libprotobuf nlohmann_json::nlohmann_json)
target_compile_definitions(import_test PRIVATE RML_ONNX_TEST_DATA="${RML_ONNX_TEST_DATA}")
