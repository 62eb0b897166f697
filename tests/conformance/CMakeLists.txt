if(NOT RML_BUILD_CLI)
  return()
endif()

# Runs the cases in the folders that follow on the host, and on each back end in its own schedule and
# in tiles.
function(rml_add_conformance name part)
  set(command rml test ${ARGN} --exclude ${CMAKE_CURRENT_SOURCE_DIR}/excluded.txt)
  rml_add_device_test(conformance_${name} ON_HOST CUDA_PART ${part} COMMAND ${command})
  rml_add_device_test(conformance_${name}_tiled GPU_ONLY CUDA_PART ${part} COMMAND ${command} --schedule tiled)
endfunction()

set(onnx_folders node simple pytorch-converted pytorch-operator)
list(TRANSFORM onnx_folders PREPEND ${RML_ONNX_TEST_DATA}/)
rml_add_conformance(onnx 6 ${onnx_folders})

set(own_folders core exports field networks tensorflow invalid)
list(TRANSFORM own_folders PREPEND ${PROJECT_SOURCE_DIR}/tests/cases/)
rml_add_conformance(cases 2 ${own_folders})
