rml_add_test(compile ON_GPUS SOURCES plan_test.cpp tuner_test.cpp LINKS rml_test_harness)
rml_add_test(self_test ON_GPUS SOURCES self_test_test.cpp LINKS rml_test_harness rml_device_test_support)

find_library(NVRTC_LIBRARY nvrtc HINTS ${NVRTC_INCLUDE_DIR}/../lib ${NVRTC_INCLUDE_DIR}/../lib64 REQUIRED)
cmake_path(GET NVRTC_LIBRARY PARENT_PATH nvrtc_folder)
rml_add_test(cuda_compiler SOURCES nvrtc_test.cpp LINKS rml_device_test_support)
target_compile_definitions(cuda_compiler_test PRIVATE RML_NVRTC_DIR="${nvrtc_folder}")
if(RML_SANITIZE)
  # A sanitizer's dlopen ignores the caller's run path, by which NVRTC finds this.
  target_link_libraries(cuda_compiler_test PRIVATE -Wl,--no-as-needed ${NVRTC_BUILTINS_LIBRARY})
endif()
