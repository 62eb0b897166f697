add_library(rml_device_test_support OBJECT support.cpp)
target_link_libraries(rml_device_test_support PUBLIC rml_device rml_vulkan_headers doctest::doctest)
target_include_directories(rml_device_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)

rml_add_test(device
  SOURCES batches_test.cpp buffer_test.cpp kernel_test.cpp profile_test.cpp registry_test.cpp
          validation_test.cpp
  LINKS rml_device_test_support)
rml_add_test(maths
  SOURCES conversion_test.cpp float_maths_test.cpp integer_maths_test.cpp library_test.cpp
  LINKS rml_device_test_support)
