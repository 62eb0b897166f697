# The drop-in gets a folder of its own, so that no program finds it in place of Intel's by accident.
# A DLL must lie beside those that it needs.
if(NOT WIN32)
  set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/oidn)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/oidn)
endif()

add_library(OpenImageDenoise SHARED
  api_absent.cpp api_buffer.cpp api_device.cpp api_filter.cpp cuda_driver.cpp cuda_engine.cpp
  device.cpp error.cpp filter.cpp host_engine.cpp image.cpp job.cpp physical_devices.cpp settings.cpp
  work_queue.cpp)
set_target_properties(OpenImageDenoise PROPERTIES SOVERSION 2 DEFINE_SYMBOL RML_BUILD_OIDN)
rml_describe(OpenImageDenoise "RadeonML's drop-in for Open Image Denoise")
target_link_libraries(OpenImageDenoise PRIVATE RadeonML rml_base Threads::Threads)
target_precompile_headers(OpenImageDenoise PRIVATE <fmt/format.h> <map> <memory> <mutex> <thread>)
if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  # Its functions call each other, and must reach ours even where Intel's library is loaded too.
  target_link_options(OpenImageDenoise PRIVATE
    LINKER:--version-script=${exports} LINKER:-Bsymbolic-functions LINKER:--as-needed)
  set_target_properties(OpenImageDenoise PROPERTIES LINK_DEPENDS ${exports})
endif()

if(RML_BUILD_CLI)
  find_package(CLI11 CONFIG REQUIRED)
  add_executable(oidnDenoise program/arguments.cpp program/main.cpp program/pixels.cpp)
  rml_describe(oidnDenoise "RadeonML's drop-in for oidnDenoise")
  target_link_libraries(oidnDenoise PRIVATE OpenImageDenoise rml_images CLI11::CLI11)
  set_source_files_properties(program/arguments.cpp PROPERTIES COMPILE_OPTIONS $<$<NOT:$<BOOL:${MSVC}>>:-O0>)
endif()
