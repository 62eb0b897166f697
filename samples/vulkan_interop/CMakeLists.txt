find_package(Vulkan REQUIRED COMPONENTS glslangValidator)

add_custom_command(OUTPUT draw.inc
  COMMAND Vulkan::glslangValidator --quiet -V -x -o draw.inc ${CMAKE_CURRENT_SOURCE_DIR}/draw.comp
  DEPENDS draw.comp)
add_custom_target(vulkan_interop_shader DEPENDS draw.inc)

add_library(rml_vulkan_app STATIC app.c)
target_include_directories(rml_vulkan_app INTERFACE ${PROJECT_SOURCE_DIR}/samples)
target_link_libraries(rml_vulkan_app PUBLIC RadeonML Vulkan::Vulkan)

rml_add_sample(vulkan_interop.c rml_vulkan_app)
target_sources(vulkan_interop PRIVATE renderer.c)
target_include_directories(vulkan_interop SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
add_dependencies(vulkan_interop vulkan_interop_shader)
