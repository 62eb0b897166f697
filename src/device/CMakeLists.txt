find_path(Vulkan_INCLUDE_DIR vulkan/vulkan_core.h HINTS $ENV{VULKAN_SDK}/include REQUIRED)
find_path(VMA_INCLUDE_DIR vk_mem_alloc.h PATH_SUFFIXES vma REQUIRED)

# Vulkan's declarations without its prototypes: every call goes through a table.
add_library(rml_vulkan_headers INTERFACE)
target_include_directories(rml_vulkan_headers SYSTEM INTERFACE ${Vulkan_INCLUDE_DIR} ${VMA_INCLUDE_DIR})
target_compile_definitions(rml_vulkan_headers INTERFACE VK_NO_PROTOTYPES)

# NVIDIA's declarations alone: the driver and NVRTC are opened at run time, and never linked.
set(cuda_roots ${CUDAToolkit_ROOT} $ENV{CUDA_PATH} ${CMAKE_PREFIX_PATH} /usr/local/cuda)
set(cuda_folders include targets/${CMAKE_HOST_SYSTEM_PROCESSOR}-linux/include targets/sbsa-linux/include)
find_path(CUDA_INCLUDE_DIR cudaTypedefs.h HINTS ${cuda_roots} PATH_SUFFIXES ${cuda_folders} REQUIRED)
find_path(NVRTC_INCLUDE_DIR nvrtc.h HINTS ${cuda_roots} PATH_SUFFIXES ${cuda_folders} REQUIRED)
add_library(rml_cuda_headers INTERFACE)
target_include_directories(rml_cuda_headers SYSTEM INTERFACE ${CUDA_INCLUDE_DIR} ${NVRTC_INCLUDE_DIR})

# OpenCL is opened at run time too.
find_path(OPENCL_INCLUDE_DIR CL/cl.h REQUIRED)
add_library(rml_opencl_headers INTERFACE)
target_include_directories(rml_opencl_headers SYSTEM INTERFACE ${OPENCL_INCLUDE_DIR})
target_compile_definitions(rml_opencl_headers INTERFACE CL_TARGET_OPENCL_VERSION=120)

rml_add_layer(device
  SOURCES architectures.cpp disk_cache.cpp guarded.cpp host.cpp host_memory.cpp registry.cpp
          shared_library.cpp
          cpu/attention.cpp cpu/blocks.cpp cpu/convolution.cpp cpu/cpu_device.cpp cpu/evaluator.cpp
          cpu/executor.cpp cpu/gemm.cpp cpu/kernel.cpp cpu/loops.cpp cpu/queue.cpp cpu/simd.cpp
          cpu/thread_pool.cpp cpu/winograd.cpp cpu/simd/elementwise.cpp cpu/simd/products.cpp
          cuda/api.cpp cuda/buffer.cpp cuda/copier.cpp cuda/cuda_device.cpp cuda/discovery.cpp
          cuda/exchange.cpp cuda/graph.cpp cuda/kernel.cpp cuda/nvrtc_search.cpp cuda/stream.cpp
          opencl/queue.cpp opencl/shared_buffer.cpp
          vulkan/api.cpp vulkan/batches.cpp vulkan/borrowed.cpp vulkan/buffer.cpp vulkan/commands.cpp
          vulkan/copier.cpp vulkan/discovery.cpp vulkan/exchange.cpp vulkan/exchange_memory.cpp
          vulkan/kernel.cpp vulkan/memory.cpp vulkan/offer.cpp vulkan/profile.cpp vulkan/queue.cpp
          vulkan/recording.cpp vulkan/staging.cpp vulkan/statistics.cpp
          vulkan/validation.cpp vulkan/vma.cpp vulkan/vulkan_device.cpp
  USES base)
target_link_libraries(rml_device PRIVATE rml_cuda_headers rml_opencl_headers rml_vulkan_headers
  rml::highway Threads::Threads)
if(NOT MSVC AND NOT RML_SANITIZE)
  # These have plain loops over a block's elements, which only this level vectorises.
  set_source_files_properties(cpu/blocks.cpp cpu/evaluator.cpp PROPERTIES
    COMPILE_OPTIONS -O3 SKIP_PRECOMPILE_HEADERS ON)
endif()
if(NOT MSVC AND (CMAKE_BUILD_TYPE STREQUAL Debug OR CMAKE_CONFIGURATION_TYPES))
  # Without optimisation, GCC does not see that the operands of their intrinsics are constants.
  file(GLOB vectorised cpu/simd/*.cpp)
  set_source_files_properties(${vectorised} PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)
endif()
if(WIN32)
  target_sources(rml_device PRIVATE vulkan/handles_windows.cpp)
else()
  target_sources(rml_device PRIVATE vulkan/handles_posix.cpp)
  # In the build's folder, the loader that goes with the headers is the spare one.
  find_library(Vulkan_LIBRARY vulkan)
  if(Vulkan_LIBRARY)
    file(MAKE_DIRECTORY ${rml_companion_folder})
    file(CREATE_LINK ${Vulkan_LIBRARY} ${rml_companion_folder}/libvulkan.so.1 SYMBOLIC)
  endif()
endif()
set_source_files_properties(disk_cache.cpp PROPERTIES COMPILE_DEFINITIONS RML_VERSION="${PROJECT_VERSION}")
