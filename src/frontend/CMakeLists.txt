# TensorFlow's messages: as classes, and as text for the parser of the text format.
set(schema ${CMAKE_CURRENT_SOURCE_DIR}/tensorflow/graph.proto)
set(generated ${PROJECT_BINARY_DIR}/generated)
set(messages ${generated}/frontend/tensorflow/graph.pb)
add_custom_command(OUTPUT ${messages}.cc ${messages}.h
  COMMAND ${rml_protoc} -I${PROJECT_SOURCE_DIR}/src --cpp_out=${generated} ${schema}
  DEPENDS ${schema}
  VERBATIM)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${schema})
file(READ ${schema} schema_text)
file(CONFIGURE OUTPUT ${generated}/frontend/tensorflow/graph.proto.inc
     CONTENT "R\"proto(@schema_text@)proto\"" @ONLY)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
rml_add_layer(frontend OWN_PRECOMPILED_HEADERS SOURCES ${sources} ${messages}.cc USES graph)
# The graph API's operations are described by the types of the public headers.
target_include_directories(rml_frontend PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_include_directories(rml_frontend SYSTEM PRIVATE ${generated})
target_link_libraries(rml_frontend PRIVATE rml::onnx rml::re2)
target_precompile_headers(rml_frontend PRIVATE
  <algorithm> <filesystem> <fstream> <functional> <map> <set> <span> <variant>
  <fmt/format.h> <fmt/ranges.h> <onnx/onnx_pb.h> <onnx/defs/schema.h>)
