find_package(Protobuf CONFIG REQUIRED)
find_package(ONNX CONFIG REQUIRED)

add_library(rml_test_models STATIC support.cpp)
target_link_libraries(rml_test_models
  PUBLIC rml_test_options rml_frontend rml::onnx)

rml_add_test(frontend
  SOURCES corpus_test.cpp functions_test.cpp graph_test.cpp repairs_test.cpp
          tensor_test.cpp tensorflow_test.cpp wrong_files_test.cpp
  LINKS rml_test_models)
target_compile_definitions(frontend_test PRIVATE RML_ONNX_TEST_DATA="${RML_ONNX_TEST_DATA}")
