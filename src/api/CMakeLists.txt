add_library(RadeonML SHARED
  building.cpp context.cpp convert.cpp cuda.cpp external.cpp filter.cpp filter_options.cpp graph.cpp
  guard.cpp metadata.cpp model.cpp opencl.cpp operators.cpp profile.cpp report.cpp run.cpp tensor.cpp tools.cpp value.cpp vulkan.cpp)
add_library(RadeonML::RadeonML ALIAS RadeonML)
set_target_properties(RadeonML PROPERTIES
  VERSION ${PROJECT_VERSION}
  SOVERSION 0
  DEFINE_SYMBOL RML_BUILD)
rml_describe(RadeonML "${PROJECT_DESCRIPTION}")
# This serves both <RadeonML.h> and "rml/RadeonML.h".
target_include_directories(RadeonML PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(RadeonML PRIVATE rml_filter rml_vulkan_headers)
target_precompile_headers(RadeonML PRIVATE ${RML_COMMON_HEADERS} handles.h)

# Hidden visibility does not cover the standard library's templates, or static dependencies.
if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  # Once opened, it stays loaded, since protobuf and libonnx never free what they register.
  target_link_options(RadeonML PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete LINKER:--gc-sections)
  # With any run path, LD_LIBRARY_PATH outranks a host's own RPATH in the search for drivers.
  set_target_properties(RadeonML PROPERTIES LINK_DEPENDS ${exports} BUILD_RPATH $ORIGIN)
endif()
