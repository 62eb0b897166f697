add_library(rml_test_harness STATIC harness.cpp)
target_link_libraries(rml_test_harness PUBLIC rml_session rml_test_models)

rml_add_test(session ON_DEVICES SOURCES boundary_test.cpp caches_test.cpp session_test.cpp
             transformer_test.cpp LINKS rml_test_harness)
