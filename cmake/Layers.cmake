# Compiler options, and rml_add_layer(): each folder of src/ is a static library.

if(NOT MSVC)
  # Contraction is off so that the host interpreter rounds the same on every processor.
  add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers
                      -ffp-contract=off $<$<BOOL:${RML_WARNINGS_AS_ERRORS}>:-Werror>)
  string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # GCC 12 reports these inside std::string and std::optional, wrongly.
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized)
endif()
if(RML_SANITIZE)
  add_compile_options(-fsanitize=${RML_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${RML_SANITIZE})
endif()
if(RML_SANITIZE MATCHES thread AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # Protobuf's headers add a member to each message when they see this macro, and the messages that
  # libonnx allocates lack it. The standard library must still know.
  add_compile_options(-U__SANITIZE_THREAD__ -D_GLIBCXX_TSAN=1)
endif()

# Owns the precompiled standard headers that every layer shares.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/precompiled.cpp CONTENT "")
add_library(rml_precompiled OBJECT ${PROJECT_BINARY_DIR}/generated/precompiled.cpp)
target_link_libraries(rml_precompiled PRIVATE fmt::fmt)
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
  target_link_libraries(rml_${name} PUBLIC fmt::fmt ${arg_USES})
  if(NOT arg_OWN_PRECOMPILED_HEADERS)
    target_precompile_headers(rml_${name} REUSE_FROM rml_precompiled)
  endif()
endfunction()
