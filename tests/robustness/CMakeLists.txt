# These use the C interface alone, as a renderer does.
add_library(rml_robustness_support STATIC support.cpp)
target_link_libraries(rml_robustness_support PUBLIC RadeonML rml_test_models Threads::Threads ${CMAKE_DL_LIBS})

rml_add_test(threads ON_DEVICES SOURCES threads_test.cpp LINKS rml_robustness_support)
rml_add_test(run_faults ON_DEVICES SOURCES run_faults_test.cpp LINKS rml_robustness_support)
rml_add_test(allocation_faults ON_DEVICES SOURCES allocation_faults_test.cpp own_code.cpp LINKS rml_robustness_support)
set(symbols ${CMAKE_CURRENT_BINARY_DIR}/symbols.txt)
add_custom_command(OUTPUT ${symbols}
  COMMAND ${CMAKE_NM} --defined-only --numeric-sort $<TARGET_FILE:RadeonML> > ${symbols}
  DEPENDS RadeonML)
# It looks up every allocation.
set_source_files_properties(own_code.cpp PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)
target_sources(allocation_faults_test PRIVATE ${symbols})
target_compile_definitions(allocation_faults_test PRIVATE RML_SYMBOLS="${symbols}")
rml_add_device_test(every_allocation_fault FULL COMMAND allocation_faults_test "-tc=a load*")
set_property(TEST every_allocation_fault_vulkan every_allocation_fault_cuda every_allocation_fault_cpu
             APPEND PROPERTY ENVIRONMENT EVERY_ALLOCATION=1)

rml_add_test(vulkan_faults SOURCES vulkan_faults_test.cpp
             LINKS ${rml_library_code} rml_loader_hook rml_robustness_support)
rml_run_on(vulkan_faults vulkan)
rml_add_test(cuda_faults SOURCES cuda_faults_test.cpp LINKS rml_robustness_support rml_cuda_headers)
rml_run_on(cuda_faults cuda)

# What these measure, a sanitizer would distort.
rml_add_test(endurance ON_DEVICES SOURCES endurance_test.cpp LINKS rml_robustness_support)
set_property(TEST endurance_vulkan endurance_cpu PROPERTY LABELS slow)
set_property(TEST endurance_cuda PROPERTY LABELS full)
if(RML_BUILD_CLI)
  add_test(NAME limits COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/limits_test.py $<TARGET_FILE:rml>)
  set_tests_properties(limits PROPERTIES LABELS slow ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/tools)
endif()
