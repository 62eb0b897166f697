# libsodium installs no CMake package.
find_path(SODIUM_INCLUDE_DIR sodium.h REQUIRED)
find_library(SODIUM_LIBRARY NAMES sodium libsodium REQUIRED)

rml_add_layer(base SOURCES axis_names.cpp cancellation.cpp digest.cpp dims.cpp dtype.cpp escape.cpp fork.cpp
  host_tensor.cpp log.cpp op.cpp scalar.cpp sha256.cpp)
target_include_directories(rml_base SYSTEM PRIVATE ${SODIUM_INCLUDE_DIR})
target_link_libraries(rml_base PRIVATE ${SODIUM_LIBRARY})
if(WIN32)
  target_sources(rml_base PRIVATE system/windows.cpp system/windows_processor.cpp system/windows_writing.cpp)
  target_link_libraries(rml_base PRIVATE shlwapi)
else()
  target_sources(rml_base PRIVATE system/cgroups.cpp system/posix.cpp system/posix_processor.cpp system/posix_writing.cpp)
  target_link_libraries(rml_base PRIVATE ${CMAKE_DL_LIBS})
endif()
