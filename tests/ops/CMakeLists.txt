rml_add_test(ops SOURCES structure_test.cpp LINKS rml_ops)

if(NOT RML_BUILD_CLI)
  return()
endif()

# Each module of seeded/ writes its cases when the tests run, and each device then runs them.
foreach(module IN ITEMS algorithms edges element_types geometry old_versions products)
  set(cases ${CMAKE_CURRENT_BINARY_DIR}/cases/${module})
  rml_write_cases(ops_${module} ${CMAKE_CURRENT_SOURCE_DIR}/seeded/write_cases.py ${module} ${cases})
  foreach(device IN ITEMS host vulkan)
    add_test(NAME ops_${module}_${device} COMMAND rml test ${cases} --device ${device})
    set_property(TEST ops_${module}_${device} PROPERTY FIXTURES_REQUIRED ops_${module})
  endforeach()
endforeach()
