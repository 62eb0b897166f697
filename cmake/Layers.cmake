# rml_add_layer(): each folder of src/ is a static library.

# Owns the precompiled standard headers that every layer shares.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/precompiled.cpp CONTENT "")
add_library(rml_precompiled OBJECT ${PROJECT_BINARY_DIR}/generated/precompiled.cpp)
target_link_libraries(rml_precompiled PRIVATE rml_fmt)
set(RML_COMMON_HEADERS
  <algorithm> <array> <filesystem> <functional> <map> <memory> <mutex> <optional> <set> <span>
  <string> <unordered_map> <unordered_set> <variant> <vector> <fmt/format.h> <fmt/ranges.h>)
target_precompile_headers(rml_precompiled PRIVATE ${RML_COMMON_HEADERS})

# rml_add_layer(NAME [OWN_PRECOMPILED_HEADERS] SOURCES file... [USES layer...]) makes rml_NAME.
function(rml_add_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg OWN_PRECOMPILED_HEADERS "" "SOURCES;USES")
  list(TRANSFORM arg_USES PREPEND rml_)
  add_library(rml_${name} STATIC ${arg_SOURCES})
  target_include_directories(rml_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(rml_${name} PUBLIC rml_fmt ${arg_USES})
  if(NOT arg_OWN_PRECOMPILED_HEADERS)
    target_precompile_headers(rml_${name} REUSE_FROM rml_precompiled)
  endif()
endfunction()
