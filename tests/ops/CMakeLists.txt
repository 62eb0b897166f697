rml_add_test(ops SOURCES structure_test.cpp LINKS rml_ops)

if(NOT RML_BUILD_CLI)
  return()
endif()

# Each module of seeded/ writes its cases when the tests run, and each device then runs them.
foreach(module IN ITEMS algorithms edges element_types geometry old_versions products)
  set(cases ${CMAKE_CURRENT_BINARY_DIR}/cases/${module})
  rml_write_cases(ops_${module} ${CMAKE_CURRENT_SOURCE_DIR}/seeded/write_cases.py ${module} ${cases})
  rml_add_device_test(ops_${module} ON_HOST CUDA_PART 4 CASES ops_${module} COMMAND rml test ${cases})
endforeach()
