# Python cannot load a library that was built with a sanitizer.
if(RML_SANITIZE)
  return()
endif()

# The Python package over this build's library, which `./dev bench sizes` uses too.
set(package ${PROJECT_BINARY_DIR}/python/radeonml)
file(MAKE_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/python/radeonml
     ${PROJECT_SOURCE_DIR}/python/radeonml/*.py)
foreach(module IN LISTS modules)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/python/radeonml/${module} ${package}/${module} SYMBOLIC)
endforeach()
file(CREATE_LINK ${PROJECT_BINARY_DIR}/lib ${package}/lib SYMBOLIC)

set(python ${CMAKE_COMMAND} -E env PYTHONPATH=${PROJECT_BINARY_DIR}/python:${PROJECT_SOURCE_DIR}/tools
           ${Python3_EXECUTABLE} -B)
set(here ${CMAKE_CURRENT_SOURCE_DIR})

rml_add_device_test(sizes_plans COMMAND ${python} ${here}/plans_test.py)
foreach(name IN ITEMS loops states)
  rml_add_device_test(sizes_${name} COMMAND ${python} ${here}/${name}_test.py Quick)
  rml_add_device_test(sizes_more_${name} FULL COMMAND ${python} ${here}/${name}_test.py Full)
endforeach()

# Each has a process of its own, since the peak of a process's memory never falls.
foreach(name IN ITEMS LongLstm LongLoop ManySizes)
  string(REGEX REPLACE "(.)([A-Z])" "\\1_\\2" words ${name})
  string(TOLOWER ${words} words)
  rml_add_device_test(sizes_${words} FULL COMMAND ${python} ${here}/memory_test.py ${name})
endforeach()

# rml_add_histories(NAME DEVICE LABEL ARGUMENT...): the devices differ too much in speed to share counts.
function(rml_add_histories name device label)
  add_test(NAME sizes_${name}_${device} COMMAND ${python} ${ARGN})
  rml_run_on(sizes_${name}_${device} ${device})
  set_property(TEST sizes_${name}_${device} PROPERTY LABELS ${label})
endfunction()

set(graphs ${here}/graph_histories.py)
rml_add_histories(graphs host slow ${graphs} --seed 0 --count 80 --runs 12)
rml_add_histories(graphs vulkan slow ${graphs} --seed 100 --count 25 --runs 8 --layers 2)
rml_add_histories(graphs cuda slow ${graphs} --seed 200 --count 6 --runs 6 --layers 2)
rml_add_histories(graphs cpu slow ${graphs} --seed 300 --count 60 --runs 12)
rml_add_histories(more_graphs cpu full ${graphs} --seed 5000 --count 400)
rml_add_histories(more_graphs host full ${graphs} --seed 1000 --count 1000)
rml_add_histories(more_graphs vulkan full ${graphs} --seed 3000 --count 150 --runs 12)
rml_add_histories(more_graphs cuda full ${graphs} --seed 4000 --count 30 --runs 8 --layers 3)

set(cases ${here}/case_histories.py)
rml_add_histories(onnx_cases host full ${cases} ${RML_ONNX_TEST_DATA}/node)
if(RML_BUILD_CLI)
  set(seeded algorithms attention contrib contrib_attention contrib_generation contrib_layers edges
             geometry old_versions products
             recurrent selections transforms)
  list(TRANSFORM seeded PREPEND ${PROJECT_BINARY_DIR}/tests/ops/cases/ OUTPUT_VARIABLE folders)
  list(TRANSFORM seeded PREPEND ops_ OUTPUT_VARIABLE fixtures)
  rml_add_histories(seeded_cases host full ${cases} ${folders})
  set_property(TEST sizes_seeded_cases_host PROPERTY FIXTURES_REQUIRED ${fixtures})
endif()
