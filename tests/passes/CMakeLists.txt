rml_add_test(passes SOURCES fusion_test.cpp memory_plan_test.cpp LINKS rml_test_harness)

if(NOT RML_BUILD_CLI)
  return()
endif()

function(rml_add_random_graphs name first count schedule)
  set(cases ${CMAKE_CURRENT_BINARY_DIR}/${name})
  rml_write_cases(${name} ${CMAKE_CURRENT_SOURCE_DIR}/random_graphs.py ${first} ${count} ${cases})
  add_test(NAME ${name} COMMAND rml test ${cases} --device vulkan --schedule ${schedule})
  set_tests_properties(${name} PROPERTIES FIXTURES_REQUIRED ${name} LABELS "${ARGN}")
endfunction()

rml_add_random_graphs(random_graphs_lanes 0 40 lanes)
rml_add_random_graphs(random_graphs_tiled 40 15 tiled)
rml_add_random_graphs(more_random_graphs_lanes 100 200 lanes full)
rml_add_random_graphs(more_random_graphs_tiled 300 60 tiled full)
