rml_add_test(modes ON_DEVICES SOURCES modes_test.cpp LINKS rml_api_support)
target_compile_definitions(modes_test PRIVATE RML_LOCALES="${CMAKE_CURRENT_BINARY_DIR}")

# Few machines have a locale with decimal commas installed. This one defines nothing but numbers,
# which localedef forgives, though not in its exit status.
add_custom_command(TARGET modes_test POST_BUILD
  COMMAND localedef --quiet --force --charmap=${CMAKE_CURRENT_SOURCE_DIR}/comma.charmap
          --inputfile=${CMAKE_CURRENT_SOURCE_DIR}/comma.locale ${CMAKE_CURRENT_BINARY_DIR}/comma
          || test -f ${CMAKE_CURRENT_BINARY_DIR}/comma/LC_NUMERIC
  VERBATIM)

foreach(name IN ITEMS abi fetched sdk source)
  add_test(NAME package_${name} COMMAND Python3::Interpreter -B -m unittest ${name}_test
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_property(TEST package_${name} PROPERTY LABELS slow)
  set_property(TEST package_${name} PROPERTY ENVIRONMENT
               PYTHONPATH=${PROJECT_SOURCE_DIR}/tools RML_BUILD=${PROJECT_BINARY_DIR}
               CC=${CMAKE_C_COMPILER} CXX=${CMAKE_CXX_COMPILER})
endforeach()
set_tests_properties(package_fetched PROPERTIES LABELS full PROCESSORS 2)
