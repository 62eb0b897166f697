add_library(rml_device_test_support OBJECT support.cpp)
target_link_libraries(rml_device_test_support
  PUBLIC rml_compile rml_cuda_headers rml_vulkan_headers doctest::doctest)
target_include_directories(rml_device_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)

rml_add_test(device ON_GPUS SOURCES buffer_test.cpp kernel_test.cpp LINKS rml_device_test_support)
rml_add_test(maths ON_GPUS
  SOURCES conversion_test.cpp float_maths_test.cpp integer_maths_test.cpp library_test.cpp
  LINKS rml_device_test_support)

rml_add_test(cpu_threads SOURCES cpu/threads_test.cpp LINKS rml_test_harness)
add_executable(cpu_kernels_test cpu/kernels_test.cpp cpu/maths_test.cpp)
target_link_libraries(cpu_kernels_test PRIVATE rml_test_main rml_test_harness)
set_target_properties(cpu_kernels_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
rml_add_cpu_test(kernels COMMAND cpu_kernels_test)

rml_add_test(disk_cache SOURCES disk_cache_test.cpp LINKS rml_device rml_test_options)

rml_add_test(vulkan_backend
  SOURCES batches_test.cpp cards_test.cpp profile_test.cpp registry_test.cpp validation_test.cpp
  LINKS rml_device_test_support)
rml_run_on(vulkan_backend vulkan)

rml_add_test(vulkan_calls SOURCES vulkan_calls_test.cpp LINKS rml_device_test_support rml_loader_hook)
rml_run_on(vulkan_calls vulkan)
set_property(TEST vulkan_calls APPEND PROPERTY ENVIRONMENT RML_VALIDATE=0)

rml_add_test(cuda_backend
  SOURCES cuda/context_test.cpp cuda/discovery_test.cpp cuda/graph_test.cpp
  LINKS rml_device_test_support)
target_compile_definitions(cuda_backend_test PRIVATE RML_CUDA_SIM_DIR="${PROJECT_BINARY_DIR}/cuda-sim")
rml_run_on(cuda_backend cuda)
