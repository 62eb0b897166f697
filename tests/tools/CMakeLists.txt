find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

foreach(name IN ITEMS lint setup benchmark networks gpu_check gpu_check_parts pack)
  add_test(NAME tools_${name} COMMAND Python3::Interpreter -B -m unittest --buffer ${name}_test
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_property(TEST tools_${name} PROPERTY ENVIRONMENT
               PYTHONPATH=${PROJECT_SOURCE_DIR}/tools:${PROJECT_SOURCE_DIR}/tools/gpu_check
               RML_PROGRAM=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/rml)
endforeach()
set_property(TEST tools_benchmark tools_networks tools_pack PROPERTY LABELS slow)
