find_package(doctest CONFIG REQUIRED)
find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

# ONNX makes its backend tests in memory, and has dropped those that were converted from PyTorch.
set(RML_ONNX_PYTORCH_TESTS "" CACHE PATH "A folder with pytorch-converted/ and pytorch-operator/ of ONNX 1.22")
set(RML_ONNX_TEST_DATA ${CMAKE_CURRENT_BINARY_DIR}/onnx)
set(writer ${CMAKE_CURRENT_SOURCE_DIR}/conformance/write_onnx_cases.py)
add_custom_command(OUTPUT ${RML_ONNX_TEST_DATA}/version
  COMMAND Python3::Interpreter -B ${writer} ${RML_ONNX_TEST_DATA} ${RML_ONNX_PYTORCH_TESTS}
  DEPENDS ${writer}
  VERBATIM)
add_custom_target(onnx_cases ALL DEPENDS ${RML_ONNX_TEST_DATA}/version)

add_library(rml_test_options INTERFACE)
target_link_libraries(rml_test_options INTERFACE doctest::doctest rml_fmt)
target_include_directories(rml_test_options INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(rml_test_options INTERFACE RML_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# Test bodies gain nothing from optimisation, and compile three times as fast without it.
target_compile_options(rml_test_options INTERFACE $<$<NOT:$<BOOL:${MSVC}>>:-O0>)

add_library(rml_test_main OBJECT main.cpp)
target_link_libraries(rml_test_main PUBLIC rml_test_options)

# Owns the precompiled headers of the test programs. It is a program too, so as to have their options.
add_executable(rml_test_precompiled ${PROJECT_BINARY_DIR}/generated/precompiled.cpp)
target_link_libraries(rml_test_precompiled PRIVATE rml_test_main)
set_target_properties(rml_test_precompiled PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_precompile_headers(rml_test_precompiled PRIVATE ${RML_COMMON_HEADERS} <random> <thread> <doctest/doctest.h>)

# For a binary that has a copy of the library in it.
set(rml_library_code "$<FILTER:$<TARGET_OBJECTS:RadeonML>,INCLUDE,\\.o$>" rml_filter)

add_library(rml_loader_hook OBJECT drivers/shims/loader_hook.cpp)
target_link_libraries(rml_loader_hook PUBLIC rml_vulkan_headers ${CMAKE_DL_LIBS})
target_compile_definitions(rml_loader_hook PRIVATE RML_VULKAN_LOADER="${Vulkan_LIBRARY}")
target_link_options(rml_loader_hook INTERFACE LINKER:--wrap=dlsym)

include(Devices.cmake)

# rml_add_test(NAME [ON_DEVICES|ON_GPUS] SOURCES file... LINKS target...) makes the program NAME_test, and its
# CTest entry: with ON_DEVICES, one for each back end, and with ON_GPUS, for all but the CPU.
function(rml_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "ON_DEVICES;ON_GPUS" "" "SOURCES;LINKS")
  add_executable(${name}_test ${arg_SOURCES})
  target_link_libraries(${name}_test PRIVATE rml_test_main ${arg_LINKS})
  target_precompile_headers(${name}_test REUSE_FROM rml_test_precompiled)
  set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  if(arg_ON_DEVICES)
    rml_add_device_test(${name} COMMAND ${name}_test)
  elseif(arg_ON_GPUS)
    rml_add_device_test(${name} GPU_ONLY COMMAND ${name}_test)
  else()
    add_test(NAME ${name} COMMAND ${name}_test)
    set_property(TEST ${name} PROPERTY SKIP_RETURN_CODE 77)
  endif()
endfunction()

# rml_write_cases(FIXTURE SCRIPT ARGUMENT...) has a Python script write cases for `rml test`, before
# the tests that require FIXTURE.
function(rml_write_cases fixture)
  add_test(NAME ${fixture}_write COMMAND Python3::Interpreter -B ${ARGN})
  set_tests_properties(${fixture}_write PROPERTIES FIXTURES_SETUP ${fixture})
endfunction()

foreach(folder cuda_sim base frontend graph ir ops passes executable device codegen drivers compile session sizes api cli filter oidn ort interop conformance fuzz robustness samples docs package tools)
  add_subdirectory(${folder})
endforeach()
