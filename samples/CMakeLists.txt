find_package(PNG REQUIRED)

add_library(rml_picture STATIC picture.c)
target_include_directories(rml_picture PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(rml_picture PUBLIC PNG::PNG m)

foreach(sample IN ITEMS detect upscale)
  add_executable(${sample} ${sample}.c)
  target_link_libraries(${sample} PRIVATE RadeonML rml_picture)
  set_target_properties(${sample} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/samples)
endforeach()
target_compile_definitions(upscale PRIVATE _POSIX_C_SOURCE=199309L)  # For clock_gettime.
