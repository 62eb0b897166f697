add_library(rml_api_support STATIC support.cpp ${PROJECT_SOURCE_DIR}/src/cli/files.cpp)
target_link_libraries(rml_api_support PUBLIC
  RadeonML rml_base rml_test_options nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS})

rml_add_test(api ON_DEVICES
  SOURCES arguments_test.cpp extension_test.cpp habits_test.cpp load_test.cpp operators_test.cpp
          options_test.cpp speed_test.cpp steady_state_test.cpp tools_test.cpp values_test.cpp
  LINKS rml_api_support)

rml_add_test(fork ON_DEVICES SOURCES fork_test.cpp LINKS rml_api_support)

rml_add_test(decoding ON_DEVICES SOURCES decoding_test.cpp LINKS rml_api_support)
set_property(TEST decoding_vulkan decoding_cuda PROPERTY LABELS slow)

rml_add_test(graphs ON_DEVICES
  SOURCES graphs/arithmetic.cpp graphs/bench.cpp graphs/building_test.cpp graphs/connecting_test.cpp
          graphs/layers.cpp graphs/shapes.cpp graphs/tensorflow_test.cpp graphs/wrapper_test.cpp
  LINKS rml_api_support)

find_library(OpenCL_LIBRARY OpenCL REQUIRED)
rml_add_test(opencl ON_DEVICES SOURCES opencl_test.cpp
  LINKS rml_api_support rml_opencl_headers ${OpenCL_LIBRARY})

file(GLOB tables abi/*.tsv)
add_custom_command(OUTPUT abi_tables.inc
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=abi_tables.inc -P ${CMAKE_CURRENT_SOURCE_DIR}/abi/generate.cmake
  DEPENDS abi/generate.cmake ${tables})
add_custom_target(abi_tables DEPENDS abi_tables.inc)
configure_file(abi/check.c check.cpp COPYONLY)

# AMD's interface, as a program in `language` sees it through one spelling of the includes.
function(rml_add_abi_test language source spelling)
  set(name abi_${language}_${spelling})
  add_executable(${name}_test ${source})
  add_dependencies(${name}_test abi_tables)
  target_include_directories(${name}_test PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
  target_compile_definitions(${name}_test PRIVATE $<$<STREQUAL:${spelling},folder>:INCLUDE_WITH_FOLDER>)
  target_link_libraries(${name}_test PRIVATE RadeonML::RadeonML)
  set_target_properties(${name}_test PROPERTIES
    C_STANDARD 99
    CXX_STANDARD 11
    COMPILE_WARNING_AS_ERROR ON
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_test(NAME ${name} COMMAND ${name}_test)
endfunction()

foreach(spelling bare folder)
  rml_add_abi_test(c99 abi/check.c ${spelling})
  rml_add_abi_test(cxx11 ${CMAKE_CURRENT_BINARY_DIR}/check.cpp ${spelling})
endforeach()

foreach(standard 11 14 17)
  set(name wrapper_cxx${standard})
  add_executable(${name}_test abi/wrapper.cpp)
  target_link_libraries(${name}_test PRIVATE RadeonML::RadeonML)
  set_target_properties(${name}_test PROPERTIES
    CXX_STANDARD ${standard}
    COMPILE_WARNING_AS_ERROR ON
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_test(NAME ${name} COMMAND ${name}_test)
  rml_run_on(${name} cpu)
endforeach()

add_test(NAME header_spellings
  COMMAND ${CMAKE_COMMAND} -DHEADERS=${PROJECT_SOURCE_DIR}/include
          -P ${CMAKE_CURRENT_SOURCE_DIR}/spellings.cmake)

add_test(NAME exports
  COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DLIBRARY=$<TARGET_SONAME_FILE:RadeonML>
          -DHEADERS=${PROJECT_SOURCE_DIR}/include -P ${CMAKE_CURRENT_SOURCE_DIR}/exports.cmake)
