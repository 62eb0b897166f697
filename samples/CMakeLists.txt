# Part of RadeonML's own build, and a project of its own in the SDK.
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  cmake_minimum_required(VERSION 3.25)
  project(RadeonMLSamples LANGUAGES C CXX)
  include(Standalone.cmake)
endif()

find_package(PNG REQUIRED)

add_library(rml_picture STATIC files.c picture.c)
target_compile_definitions(rml_picture PRIVATE _XOPEN_SOURCE=700)  # For realpath and lstat.
target_include_directories(rml_picture PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(rml_picture PUBLIC PNG::PNG m)

function(rml_add_sample source)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE RadeonML ${ARGN})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/samples)
endfunction()

rml_add_sample(build_graph.c)
rml_add_sample(connect_graphs.cpp rml_picture)
rml_add_sample(detect.c rml_picture)
rml_add_sample(upscale.c rml_picture)
target_compile_definitions(upscale PRIVATE _POSIX_C_SOURCE=199309L)  # For clock_gettime.

# The renderer does not link RadeonML. Only its plugin does.
add_library(denoise_plugin MODULE plugin/denoise_plugin.c)
target_link_libraries(denoise_plugin PRIVATE RadeonML)
add_executable(render plugin/render.c plugin/path_tracer.c)
target_link_libraries(render PRIVATE rml_picture ${CMAKE_DL_LIBS})
set_target_properties(denoise_plugin render PROPERTIES
  PREFIX ""
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/samples
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/samples)

# The programs take the names that these folders would have in the build.
if(TARGET rml_cuda_headers)
  add_subdirectory(cuda_interop parts/cuda)
endif()
if(TARGET rml_vulkan_headers)
  add_subdirectory(vulkan_interop parts/vulkan)
endif()

find_library(OpenCL_LIBRARY OpenCL)
if(OpenCL_LIBRARY AND TARGET rml_opencl_headers)
  rml_add_sample(opencl_buffers.c rml_opencl_headers ${OpenCL_LIBRARY})
endif()

# It links only ONNX Runtime, which may need a newer C++ runtime than the compiler's.
find_library(ONNXRUNTIME_LIBRARY onnxruntime)
find_path(ONNXRUNTIME_INCLUDE_DIR onnxruntime_ep_c_api.h PATH_SUFFIXES onnxruntime onnxruntime/core/session)
if(ONNXRUNTIME_LIBRARY AND ONNXRUNTIME_INCLUDE_DIR AND UNIX)
  add_executable(onnxruntime_session onnxruntime_session.c)
  target_include_directories(onnxruntime_session SYSTEM PRIVATE ${ONNXRUNTIME_INCLUDE_DIR})
  target_link_libraries(onnxruntime_session PRIVATE ${ONNXRUNTIME_LIBRARY} m)
  target_link_options(onnxruntime_session PRIVATE LINKER:--allow-shlib-undefined)
  set_target_properties(onnxruntime_session PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/samples)
endif()
