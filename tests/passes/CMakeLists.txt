rml_add_test(passes ON_GPUS SOURCES bytes_test.cpp fusion_test.cpp phases_test.cpp
             precision_test.cpp rounding_test.cpp
             LINKS rml_test_harness)

if(NOT RML_BUILD_CLI)
  return()
endif()

function(rml_add_random_graphs name first count schedule precision)
  set(cases ${CMAKE_CURRENT_BINARY_DIR}/${name})
  rml_write_cases(${name} ${CMAKE_CURRENT_SOURCE_DIR}/random_graphs.py ${first} ${count} ${precision}
                  ${cases})
  rml_add_device_test(${name} CASES ${name} ${ARGN}
    COMMAND rml test ${cases} --schedule ${schedule} --precision ${precision})
endfunction()

# Larger graphs of more kinds, against the interpreter and with guard bytes. A failure is shrunk.
set(compare Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/compare_graphs.py $<TARGET_FILE:rml>)
rml_add_device_test(compared_graphs COMMAND ${compare} 0 16 shrunk)
rml_add_device_test(more_compared_graphs FULL COMMAND ${compare} 16 120 shrunk)
add_test(NAME shrinking COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/shrink_test.py)

# In float16, bfloat16 and float32, all readers of a tensor see one value.
set(one_value Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/one_value_graphs.py $<TARGET_FILE:rml>)
rml_add_device_test(one_value_graphs COMMAND ${one_value} 0 9)
rml_add_device_test(more_one_value_graphs FULL COMMAND ${one_value} 9 60)

rml_add_random_graphs(random_graphs_lanes 0 40 lanes fp32 CUDA_PART 8)
rml_add_random_graphs(random_graphs_tiled 40 15 tiled fp32 CUDA_PART 2)
rml_add_random_graphs(random_graphs_fp16 60 15 auto fp16)
rml_add_random_graphs(more_random_graphs_lanes 100 200 lanes fp32 FULL)
rml_add_random_graphs(more_random_graphs_tiled 300 60 tiled fp32 FULL)
rml_add_random_graphs(more_random_graphs_fp16 400 80 auto fp16 FULL)
