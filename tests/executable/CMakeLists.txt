rml_add_test(executable SOURCES memory_plan_test.cpp LINKS rml_executable)
