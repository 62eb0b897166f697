# Included by the project of each dependency. The linker can then drop what we do not call, and no
# message names a folder of the machine that built it.
if(NOT MSVC)
  add_compile_options(-w -ffunction-sections -fdata-sections
    -ffile-prefix-map=${CMAKE_INSTALL_PREFIX}/= -ffile-prefix-map=${CMAKE_SOURCE_DIR}/= -ffile-prefix-map=${CMAKE_BINARY_DIR}/=)
endif()
if(MINGW AND CMAKE_HOST_LINUX)
  # libonnx spells it with a capital.
  file(CONFIGURE OUTPUT ${CMAKE_BINARY_DIR}/spelling/Windows.h CONTENT "#include <windows.h>\n")
  include_directories(${CMAKE_BINARY_DIR}/spelling)
endif()
