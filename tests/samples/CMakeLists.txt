if(NOT TARGET upscale)
  return()
endif()
find_package(PNG REQUIRED)

rml_add_test(samples SOURCES upscale_test.cpp LINKS fmt::fmt PNG::PNG)
target_compile_definitions(samples_test PRIVATE RML_UPSCALE_PROGRAM="$<TARGET_FILE:upscale>")
add_dependencies(samples_test upscale)
