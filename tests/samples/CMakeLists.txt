if(NOT TARGET upscale)
  return()
endif()
find_package(PNG REQUIRED)

rml_add_test(samples SOURCES upscale_test.cpp LINKS rml_fmt PNG::PNG)
target_compile_definitions(samples_test PRIVATE RML_UPSCALE_PROGRAM="$<TARGET_FILE:upscale>")
add_dependencies(samples_test upscale)

add_test(NAME samples_detect
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/detect_test.py $<TARGET_FILE:detect>)
set_property(TEST samples_detect PROPERTY LABELS slow)

add_test(NAME samples_plugin
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/plugin_test.py ${PROJECT_BINARY_DIR}/samples)
set_property(TEST samples_plugin PROPERTY LABELS slow)

add_test(NAME samples_graphs
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/graphs_test.py ${PROJECT_BINARY_DIR}/samples)

foreach(name IN ITEMS detect plugin graphs)
  rml_run_on(samples_${name} vulkan)
endforeach()

add_test(NAME samples_files
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/files_test.py $<TARGET_FILE:upscale>)
