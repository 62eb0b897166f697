if(NOT RML_BUILD_CLI)
  return()
endif()

# Runs the cases in the folders that follow on the host, and on Vulkan in each schedule that takes
# every type. A case on the list of known failures must fail, so the list can only shrink.
function(rml_add_conformance name)
  set(command rml test ${ARGN} --exclude ${CMAKE_CURRENT_SOURCE_DIR}/excluded.txt
              --known-failures ${CMAKE_CURRENT_SOURCE_DIR}/known_failures.txt)
  add_test(NAME conformance_${name}_host COMMAND ${command} --device host)
  foreach(schedule IN ITEMS lanes tiled)
    add_test(NAME conformance_${name}_${schedule}
             COMMAND ${command} --device vulkan --schedule ${schedule})
  endforeach()
endfunction()

set(onnx_folders node simple pytorch-converted pytorch-operator)
list(TRANSFORM onnx_folders PREPEND ${RML_ONNX_TEST_DATA}/)
rml_add_conformance(onnx ${onnx_folders})

set(own_folders core field networks invalid)
list(TRANSFORM own_folders PREPEND ${PROJECT_SOURCE_DIR}/tests/cases/)
rml_add_conformance(cases ${own_folders})
