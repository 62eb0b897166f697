rml_add_test(ops SOURCES structure_test.cpp LINKS rml_ops)

if(NOT RML_BUILD_CLI)
  return()
endif()
find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

# Each module of seeded/ writes its cases when the tests run, and each device then runs them.
foreach(module IN ITEMS algorithms edges element_types geometry old_versions)
  set(cases ${CMAKE_CURRENT_BINARY_DIR}/cases/${module})
  add_test(NAME ops_${module}_write
           COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/seeded/write_cases.py
                   ${module} ${cases})
  set_property(TEST ops_${module}_write PROPERTY FIXTURES_SETUP ops_${module})
  foreach(device IN ITEMS host vulkan)
    add_test(NAME ops_${module}_${device} COMMAND rml test ${cases} --device ${device})
    set_property(TEST ops_${module}_${device} PROPERTY FIXTURES_REQUIRED ops_${module})
  endforeach()
endforeach()
