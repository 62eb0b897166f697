rml_add_test(codegen ON_GPUS SOURCES generator_test.cpp LINKS rml_test_harness rml_device_test_support)
rml_add_test(matrix ON_GPUS SOURCES matrix_test.cpp LINKS rml_test_harness)
# Even a small image then gives each persistent workgroup several tiles.
set_property(TEST matrix_cuda APPEND PROPERTY ENVIRONMENT CUDA_SIM_MULTIPROCESSORS=1)

if(NOT RML_BUILD_CLI)
  return()
endif()

set(cases ${CMAKE_CURRENT_BINARY_DIR}/float16_products)
rml_write_cases(float16_products ${PROJECT_SOURCE_DIR}/tests/ops/seeded/write_cases.py
                float16_products ${cases})
set(matrix_options ON_SM_75)
set(tiled_options CUDA_PART 4)
set(lanes_options CUDA_PART 4)
foreach(schedule IN ITEMS matrix tiled lanes)
  rml_add_device_test(float16_products_${schedule} GPU_ONLY CASES float16_products ${${schedule}_options}
    COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/expect_schedule.py $<TARGET_FILE:rml>
            ${schedule} ${cases})
endforeach()
rml_add_cpu_test(float16_products CASES float16_products COMMAND rml test ${cases} --guard-bytes)

set(cases ${CMAKE_CURRENT_BINARY_DIR}/float16_tiles)
rml_write_cases(float16_tiles ${PROJECT_SOURCE_DIR}/tests/ops/seeded/write_cases.py float16_tiles ${cases})
rml_add_device_test(float16_tiles GPU_ONLY FULL ON_SM_75 CASES float16_tiles
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/expect_schedule.py $<TARGET_FILE:rml>
          matrix ${cases})

function(rml_add_machine_code_test name label architecture)
  add_test(NAME ${name} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/machine_code.py
                                $<TARGET_FILE:rml> ${architecture} ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS ${label} ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/tools)
  rml_run_on(${name} cuda)
endfunction()

foreach(architecture IN ITEMS 75 80 90 120)
  rml_add_machine_code_test(machine_code_unet_sm_${architecture} slow ${architecture} unet:fp16 unet:fp32
                            quantized:int8)
  rml_add_machine_code_test(machine_code_others_sm_${architecture} full ${architecture}
                            resnet50:fp16 resnet50:fp32 encoder:fp16 encoder:fp32)
endforeach()
