if(NOT TARGET rml_vulkan_app)
  return()
endif()

# It needs no file, so gpu-check carries it to real cards. Its suites say what they run on.
add_executable(interop_test
  cuda_test.cpp external_test.cpp faults_test.cpp filter_faults_test.cpp replay_test.cpp
  run_test.cpp state_test.cpp support.cpp vulkan_filter_test.cpp vulkan_test.cpp)
target_link_libraries(interop_test PRIVATE rml_test_main rml_api_support rml_cuda_app rml_vulkan_app)
target_precompile_headers(interop_test PRIVATE ${RML_COMMON_HEADERS} <doctest/doctest.h> support.h)
set_target_properties(interop_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

rml_add_device_test(runs ON_HOST COMMAND interop_test -ts=any)
rml_add_device_test(replays COMMAND interop_test -ts=queue)
add_test(NAME interop_vulkan COMMAND interop_test -ts=vulkan)
add_test(NAME interop_cuda COMMAND interop_test -ts=cuda,stand-in)
add_test(NAME samples_interop_vulkan COMMAND vulkan_interop)
add_test(NAME samples_interop_cuda COMMAND cuda_interop)
foreach(device vulkan cuda)
  rml_run_on(interop_${device} ${device})
  rml_run_on(samples_interop_${device} ${device})
  set_property(TEST samples_interop_${device} PROPERTY LABELS slow)
endforeach()
# It passes without the layer too, and says so.
set_property(TEST samples_interop_vulkan PROPERTY FAIL_REGULAR_EXPRESSION "not installed")

# Only RadeonML_vk.h may include a header of Vulkan's, and none may include one of CUDA's.
set(headers RadeonML_cuda.h RadeonML_external.h RadeonML_filter.h RadeonML_operators.h RadeonML_tools.h)
list(TRANSFORM headers PREPEND ${PROJECT_SOURCE_DIR}/include/)
add_test(NAME headers_stand_alone
  COMMAND ${CMAKE_C_COMPILER} -std=c99 -pedantic -Werror -fsyntax-only -H -xc ${headers})
set_property(TEST headers_stand_alone PROPERTY FAIL_REGULAR_EXPRESSION "/vulkan_core\\.h|/cuda\\.h")
