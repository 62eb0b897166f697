rml_add_test(codegen SOURCES generator_test.cpp LINKS rml_test_harness)

if(NOT RML_BUILD_CLI)
  return()
endif()

set(cases ${CMAKE_CURRENT_BINARY_DIR}/float16_products)
rml_write_cases(float16_products ${PROJECT_SOURCE_DIR}/tests/ops/seeded/write_cases.py
                float16_products ${cases})
foreach(schedule IN ITEMS matrix tiled lanes)
  add_test(NAME float16_products_${schedule}
           COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/expect_schedule.py
                   $<TARGET_FILE:rml> ${schedule} ${cases})
  set_tests_properties(float16_products_${schedule} PROPERTIES
                       FIXTURES_REQUIRED float16_products SKIP_RETURN_CODE 77)
endforeach()
