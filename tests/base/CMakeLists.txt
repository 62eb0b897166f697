rml_add_test(base SOURCES cgroups_test.cpp digest_test.cpp dims_test.cpp escape_test.cpp scalar_test.cpp system_test.cpp
  LINKS rml_base)
