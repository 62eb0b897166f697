# The stand-in driver and NVRTC, as README.md describes them.
if(NOT "${CMAKE_CXX_COMPILER_ID} ${CMAKE_SYSTEM_PROCESSOR} ${CMAKE_SYSTEM_NAME}" STREQUAL "GNU x86_64 Linux")
  message(WARNING "The stand-in CUDA driver needs g++ on x86-64 Linux; CUDA's tests cannot run")
  return()
endif()

set(folder ${PROJECT_BINARY_DIR}/cuda-sim)

find_library(NVRTC_LIBRARY nvrtc HINTS ${NVRTC_INCLUDE_DIR}/../lib REQUIRED)
find_library(NVRTC_BUILTINS_LIBRARY nvrtc-builtins HINTS ${NVRTC_INCLUDE_DIR}/../lib REQUIRED)
# The full name has the version, so the cache misses when that changes.
file(REAL_PATH ${NVRTC_LIBRARY} real_nvrtc)

# A sanitizer cannot follow a fiber, and a program is linked with no sanitizer's library.
add_library(cuda_sim_options INTERFACE)
target_compile_options(cuda_sim_options INTERFACE -march=x86-64-v3 -fno-sanitize=all)
target_link_options(cuda_sim_options INTERFACE -fno-sanitize=all LINKER:-z,nodelete LINKER:-Bsymbolic)

# What a program is compiled with, at run time.
add_library(cuda_sim_support STATIC program/ptx.cpp program/support.cpp)
target_link_libraries(cuda_sim_support PRIVATE cuda_sim_options)
set_target_properties(cuda_sim_support PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${folder}/program)
foreach(header link.h ptx.h shim.h)
  configure_file(program/${header} ${folder}/program/${header} COPYONLY)
endforeach()

add_library(cuda_sim_common STATIC common/files.cpp common/image.cpp)
target_include_directories(cuda_sim_common PUBLIC .)
target_compile_definitions(cuda_sim_common PUBLIC CUDA_SIM_DIR="${folder}")
target_link_libraries(cuda_sim_common PUBLIC cuda_sim_options rml_fmt rml_cuda_headers ${CMAKE_DL_LIBS})

add_library(cuda_sim_nvrtc SHARED nvrtc/nvrtc.cpp)
target_compile_definitions(cuda_sim_nvrtc PRIVATE
  CUDA_SIM_NVRTC="${real_nvrtc}" CUDA_SIM_NVRTC_BUILTINS="${NVRTC_BUILTINS_LIBRARY}")
target_link_libraries(cuda_sim_nvrtc PRIVATE cuda_sim_common)
set_target_properties(cuda_sim_nvrtc PROPERTIES
  OUTPUT_NAME nvrtc SUFFIX .so.13 LIBRARY_OUTPUT_DIRECTORY ${folder})

add_library(cuda_sim SHARED
  driver/api_context.cpp driver/api_device.cpp driver/api_external.cpp driver/api_graph.cpp
  driver/api_memory.cpp driver/api_module.cpp driver/api_stream.cpp driver/context.cpp driver/driver.cpp driver/fiber.cpp
  driver/group.cpp driver/guard.cpp driver/instructions.cpp driver/launch.cpp driver/matrix.cpp
  driver/memory.cpp driver/program.cpp driver/reach.cpp driver/signature.cpp driver/translate.cpp)
target_compile_definitions(cuda_sim PRIVATE
  CUDA_SIM_COMPILER="${CMAKE_CXX_COMPILER}" CUDA_SIM_COMPILER_VERSION="${CMAKE_CXX_COMPILER_VERSION}")
target_link_libraries(cuda_sim PRIVATE cuda_sim_common Threads::Threads)
target_precompile_headers(cuda_sim PRIVATE
  <algorithm> <chrono> <filesystem> <functional> <map> <memory> <sstream> <fmt/format.h>)
set_target_properties(cuda_sim PROPERTIES
  OUTPUT_NAME cuda SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY ${folder})
add_dependencies(cuda_sim cuda_sim_nvrtc cuda_sim_support)

rml_add_test(cuda_sim
  SOURCES driver_test.cpp kernel_test.cpp matrix_test.cpp session.cpp
  LINKS cuda_sim cuda_sim_nvrtc rml_cuda_headers ${CMAKE_DL_LIBS})
target_compile_definitions(cuda_sim_test PRIVATE CUDA_SIM_LIBRARY="$<TARGET_FILE:cuda_sim>")
