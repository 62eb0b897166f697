if(NOT RML_BUILD_ORT)
  return()
endif()

# Python has the newest ONNX Runtime, and the sample the oldest that takes plugins. Python cannot load
# a library with sanitizers, so its tests have labels that leave them out there.
set(python Python3::Interpreter -B)
set(provider $<TARGET_FILE:onnxruntime_providers_radeonml>)
rml_add_device_test(ort_provider COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/provider_test.py ${provider})
set_property(TEST ort_provider_vulkan ort_provider_cuda ort_provider_cpu PROPERTY LABELS slow)

set(cases ${CMAKE_CURRENT_SOURCE_DIR}/run_cases.py ${provider})
set(own core exports field networks)
list(TRANSFORM own PREPEND ${PROJECT_SOURCE_DIR}/tests/cases/)
add_test(NAME ort_cases_cpu COMMAND ${python} ${cases} ${own})
add_test(NAME ort_networks_vulkan COMMAND ${python} ${cases} ${PROJECT_SOURCE_DIR}/tests/cases/networks)
add_test(NAME ort_onnx_cpu COMMAND ${python} ${cases} ${RML_ONNX_TEST_DATA}/node)
set_property(TEST ort_cases_cpu PROPERTY LABELS slow)
set_property(TEST ort_networks_vulkan ort_onnx_cpu PROPERTY LABELS full)
rml_run_on(ort_cases_cpu cpu)
rml_run_on(ort_networks_vulkan vulkan)
rml_run_on(ort_onnx_cpu cpu)

if(TARGET onnxruntime_session)
  add_test(NAME ort_sample COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/sample_test.py
           $<TARGET_FILE:onnxruntime_session> ${provider})
  rml_run_on(ort_sample cpu)
endif()
