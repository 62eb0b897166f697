rml_add_test(ops SOURCES structure_test.cpp LINKS rml_ops)
rml_add_test(algorithms ON_DEVICES SOURCES algorithms_test.cpp random_test.cpp
  LINKS rml_test_harness)

if(NOT RML_BUILD_CLI)
  return()
endif()

# Each module of seeded/ writes its cases when the tests run, and each device then runs them.
foreach(module IN ITEMS algorithms attention contrib contrib_attention contrib_generation contrib_layers
                        control_flow edges element_types geometry ml_maps ml_models ml_trees new_versions old_versions products recurrent repairs
                        selections small_types strings tensorflow_graphs transforms)
  set(cases ${CMAKE_CURRENT_BINARY_DIR}/cases/${module})
  rml_write_cases(ops_${module} ${CMAKE_CURRENT_SOURCE_DIR}/seeded/write_cases.py ${module} ${cases})
  rml_add_device_test(ops_${module} ON_HOST CUDA_PART 4 CASES ops_${module} COMMAND rml test ${cases})
endforeach()
rml_add_cpu_test(ops_element_types CASES ops_element_types
  COMMAND rml test ${CMAKE_CURRENT_BINARY_DIR}/cases/element_types --guard-bytes)
rml_add_device_test(ops_attention_matrix GPU_ONLY FULL ON_SM_75 CASES ops_attention
  COMMAND rml test ${CMAKE_CURRENT_BINARY_DIR}/cases/attention --schedule matrix)
rml_add_device_test(ops_attention_tiled GPU_ONLY CUDA_PART 4 CASES ops_attention
  COMMAND rml test ${CMAKE_CURRENT_BINARY_DIR}/cases/attention --schedule tiled)

# The type matrix: every operator, version and type, on each device against the host interpreter.
set(cases ${CMAKE_CURRENT_BINARY_DIR}/cases/matrix)
rml_write_cases(ops_matrix ${CMAKE_CURRENT_SOURCE_DIR}/matrix/write_matrix.py
                $<TARGET_FILE:rml> ${RML_ONNX_TEST_DATA} ${cases})
set_property(TEST ops_matrix_write PROPERTY LABELS full)
rml_add_device_test(ops_matrix FULL CASES ops_matrix COMMAND rml test ${cases})

add_test(NAME ops_missing COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/matrix/missing.py
         $<TARGET_FILE:rml> ${RML_ONNX_TEST_DATA})

set(page ${CMAKE_CURRENT_BINARY_DIR}/operators.md)
rml_write_cases(ops_page ${CMAKE_CURRENT_SOURCE_DIR}/matrix/table.py ${page})
add_test(NAME ops_page COMMAND ${CMAKE_COMMAND} -E compare_files ${page} ${PROJECT_SOURCE_DIR}/docs/operators.md)
set_property(TEST ops_page PROPERTY FIXTURES_REQUIRED ops_page)

add_test(NAME ops_contrib_list COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/contrib_list_test.py)
