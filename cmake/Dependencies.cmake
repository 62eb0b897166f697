# The libraries that are linked in and hidden, so that a host's own versions cannot clash with them.
# They are always those of dependencies/, and never the system's or those of a project around us.

set(groups library)
if(RML_BUILD_CLI)
  list(APPEND groups cli)
endif()
if(RML_BUILD_CLI AND RML_BUILD_PICTURE_LIBRARIES)
  list(APPEND groups pictures)
endif()

# An earlier build may have left them in a prefix, as ./dev does.
set(recipe ${PROJECT_SOURCE_DIR}/dependencies)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${recipe}/sources.cmake)
file(SHA1 ${recipe}/sources.cmake releases)
foreach(group IN LISTS groups)
  unset(rml_prefix)
  find_path(rml_prefix ${group}-${CMAKE_SYSTEM_NAME}-${releases} PATH_SUFFIXES radeonml-dependencies
            NO_CACHE NO_CMAKE_FIND_ROOT_PATH)
  if(NOT rml_prefix)
    break()
  endif()
endforeach()

if(NOT rml_prefix)
  set(rml_prefix ${PROJECT_BINARY_DIR}/radeonml-dependencies)
  message(STATUS "Building RadeonML's dependencies into ${rml_prefix}. The first time takes some minutes.")
  set(options "")
  include(${recipe}/settings.cmake)
  list(TRANSFORM rml_abi_settings PREPEND CMAKE_)
  foreach(name IN LISTS rml_abi_settings ITEMS CMAKE_MAKE_PROGRAM CMAKE_CXX_COMPILER_LAUNCHER
          RML_BUILD_PICTURE_LIBRARIES RML_DOWNLOADS RML_PROTOC)
    if(${name})
      list(APPEND options -D${name}=${${name}})
    endif()
  endforeach()
  if(VCPKG_TOOLCHAIN)
    list(FILTER options EXCLUDE REGEX TOOLCHAIN_FILE)  # Its packages are in CMAKE_PREFIX_PATH.
  endif()
  execute_process(COMMAND ${CMAKE_COMMAND} -G ${CMAKE_GENERATOR} -S ${recipe} -B ${rml_prefix}-build
                          -DCMAKE_INSTALL_PREFIX=${rml_prefix} "-DCMAKE_PREFIX_PATH=${CMAKE_PREFIX_PATH}"
                          ${options} COMMAND_ERROR_IS_FATAL ANY)
  execute_process(COMMAND ${CMAKE_COMMAND} --build ${rml_prefix}-build --target ${groups}
                  COMMAND_ERROR_IS_FATAL ANY)
endif()

# The other prefixes may have headers of the same names.
include_directories(BEFORE SYSTEM ${rml_prefix}/include)
list(PREPEND CMAKE_PREFIX_PATH ${rml_prefix})
find_program(rml_protoc protoc PATHS ${rml_prefix}/bin NO_DEFAULT_PATH NO_CACHE NO_CMAKE_FIND_ROOT_PATH REQUIRED)

# rml_import(NAME FILES name... [DEFINES macro...] [USES target...]) makes rml::NAME. The makers' own
# packages would define targets that a project around us may have too.
function(rml_import name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FILES;DEFINES;USES")
  add_library(rml::${name} INTERFACE IMPORTED)
  foreach(file IN LISTS arg_FILES)
    unset(archive)
    find_library(archive NAMES ${file} lib${file} ${file}_static PATHS ${rml_prefix}/lib
                 NO_DEFAULT_PATH NO_CACHE NO_CMAKE_FIND_ROOT_PATH REQUIRED)
    target_link_libraries(rml::${name} INTERFACE ${archive})
  endforeach()
  target_compile_definitions(rml::${name} INTERFACE ${arg_DEFINES})
  target_link_libraries(rml::${name} INTERFACE ${arg_USES})
endfunction()

rml_import(glslang FILES glslang-default-resource-limits glslang)
rml_import(highway FILES hwy DEFINES HWY_STATIC_DEFINE)
rml_import(protobuf FILES protobuf)
rml_import(onnx FILES onnx onnx_proto DEFINES ONNX_ML=1 ONNX_NAMESPACE=onnx USES rml::protobuf)
# Abseil's many archives refer to each other.
file(GLOB abseil ${rml_prefix}/lib/*absl_*)
if(NOT MSVC)
  list(JOIN abseil "," abseil)
  set(abseil "$<LINK_GROUP:RESCAN,${abseil}>")
endif()
rml_import(re2 FILES re2 USES ${abseil} $<$<BOOL:${WIN32}>:dbghelp> $<$<BOOL:${WIN32}>:bcrypt>)
rml_import(sodium FILES sodium DEFINES SODIUM_STATIC)
rml_import(utf8proc FILES utf8proc DEFINES UTF8PROC_STATIC)
if(RML_BUILD_CLI)
  find_package(ZLIB REQUIRED)
  rml_import(zip FILES zip DEFINES ZIP_STATIC USES ZLIB::ZLIB $<$<BOOL:${WIN32}>:advapi32>)
endif()

# Of {fmt}, any prefix may give the headers, which hold all of it.
function(rml_is_fmt_12 result folder)
  file(STRINGS ${folder}/fmt/base.h version REGEX "define FMT_VERSION 12[0-9][0-9][0-9][0-9]")
  if(NOT version)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_path(RML_FMT_INCLUDE_DIR fmt/base.h VALIDATOR rml_is_fmt_12)
if(NOT RML_FMT_INCLUDE_DIR)
  message(FATAL_ERROR "RadeonML needs the headers of {fmt} 12. Name their folder in RML_FMT_INCLUDE_DIR.")
endif()
add_library(rml_fmt STATIC ${recipe}/own/fmt.cpp)
target_include_directories(rml_fmt SYSTEM PUBLIC ${RML_FMT_INCLUDE_DIR})
target_compile_options(rml_fmt PUBLIC $<$<BOOL:${MSVC}>:/utf-8>)
