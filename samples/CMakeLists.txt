find_package(PNG REQUIRED)

add_library(rml_picture STATIC picture.c)
target_include_directories(rml_picture PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(rml_picture PUBLIC PNG::PNG m)

add_executable(upscale upscale.c)
target_compile_definitions(upscale PRIVATE _POSIX_C_SOURCE=199309L)  # For clock_gettime.
target_link_libraries(upscale PRIVATE RadeonML rml_picture)
set_target_properties(upscale PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/samples)
