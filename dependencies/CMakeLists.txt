# Builds static libraries from their makers' sources, and installs them with their licences in
# CMAKE_INSTALL_PREFIX. Its targets are the groups `library`, `cli` and `pictures`.
# cmake/Dependencies.cmake runs it, unless it finds the result. See docs/building.md.
cmake_minimum_required(VERSION 3.25)
project(RadeonMLDependencies LANGUAGES C CXX)

include(ExternalProject)
include(settings.cmake)
include(sources.cmake)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(RML_DOWNLOADS ${PROJECT_BINARY_DIR}/downloads CACHE PATH "Where the source archives are kept")
set(prefix ${CMAKE_INSTALL_PREFIX})
if(NOT prefix MATCHES "/radeonml-dependencies$")
  message(FATAL_ERROR "CMAKE_INSTALL_PREFIX must be a folder named radeonml-dependencies, "
                      "because it is emptied when a release changes.")
endif()

string(REPLACE ";" "|" search "${prefix};${CMAKE_PREFIX_PATH}")
set(common_options
  --log-level=WARNING -DCMAKE_BUILD_TYPE=Release -DCMAKE_PROJECT_INCLUDE=${PROJECT_SOURCE_DIR}/own/options.cmake
  -DCMAKE_INSTALL_PREFIX=${prefix} -DCMAKE_INSTALL_LIBDIR=lib -DCMAKE_INSTALL_MESSAGE=NEVER
  -DCMAKE_PREFIX_PATH=${search} -DBUILD_SHARED_LIBS=OFF -DBUILD_TESTING=OFF
  -DCMAKE_POSITION_INDEPENDENT_CODE=ON -DCMAKE_CXX_SCAN_FOR_MODULES=OFF
  -DCMAKE_POLICY_VERSION_MINIMUM=3.5 -DPython3_EXECUTABLE=${Python3_EXECUTABLE})
foreach(name IN LISTS rml_abi_settings ITEMS C_COMPILER_LAUNCHER CXX_COMPILER_LAUNCHER)
  if(CMAKE_${name})
    list(APPEND common_options "-DCMAKE_${name}=${CMAKE_${name}}")
  endif()
endforeach()

# add_library_of(GROUP NAME LICENCES file... [OPTIMISE level] [OURS] [AFTER name...] [OPTIONS option...])
# OURS builds it with own/CMakeLists.txt, since it has no CMake project itself.
function(add_library_of group name)
  cmake_parse_arguments(PARSE_ARGV 2 arg OURS OPTIMISE "LICENCES;AFTER;OPTIONS")
  set(source ${PROJECT_BINARY_DIR}/${name}/source)
  set(project ${source})
  if(arg_OURS)
    set(project ${PROJECT_SOURCE_DIR}/own)
    list(APPEND arg_OPTIONS -DNAME=${name} -DSOURCE=${source})
  endif()
  if(NOT MSVC)
    if(NOT arg_OPTIMISE)
      set(arg_OPTIMISE 2)
    endif()
    set(flags "-O${arg_OPTIMISE} -DNDEBUG")
    list(APPEND arg_OPTIONS -DCMAKE_C_FLAGS_RELEASE=${flags} -DCMAKE_CXX_FLAGS_RELEASE=${flags})
  endif()
  # The folder's name changes with the release, so that nothing of an older one is used.
  string(SHA1 release "${source_${name}}")
  set(build ${PROJECT_BINARY_DIR}/${name}/${release})
  list(JOIN source_${name} "," entry)
  list(TRANSFORM arg_LICENCES PREPEND ${source}/)
  ExternalProject_Add(${name}
    PREFIX ${PROJECT_BINARY_DIR}/${name} SOURCE_DIR ${source} BINARY_DIR ${build}
    DEPENDS ${arg_AFTER} EXCLUDE_FROM_ALL ON LIST_SEPARATOR "|"
    LOG_CONFIGURE ON LOG_BUILD ON LOG_INSTALL ON LOG_MERGED_STDOUTERR ON LOG_OUTPUT_ON_FAILURE ON
    DOWNLOAD_COMMAND ${CMAKE_COMMAND} -DNAME=${name} -DSOURCE=${entry} -DFOLDER=${source}
      -DDOWNLOADS=${RML_DOWNLOADS} -DPYTHON=${Python3_EXECUTABLE} -P ${PROJECT_SOURCE_DIR}/fetch.cmake
    CONFIGURE_COMMAND ${CMAKE_COMMAND} -G ${CMAKE_GENERATOR} -S ${project} -B ${build}
      -DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM} ${common_options} ${arg_OPTIONS}
    BUILD_COMMAND ${CMAKE_COMMAND} --build ${build} --config Release
    INSTALL_COMMAND ${CMAKE_COMMAND} --install ${build} --config Release
    COMMAND ${CMAKE_COMMAND} -E make_directory ${prefix}/licences/${name}
    COMMAND ${CMAKE_COMMAND} -E copy ${arg_LICENCES} ${prefix}/licences/${name})
  add_dependencies(${group} ${name})
endfunction()

# A file tells cmake/Dependencies.cmake that a group is there, and of which releases.
file(SHA1 ${PROJECT_SOURCE_DIR}/sources.cmake releases)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS sources.cmake)
file(GLOB outdated ${prefix}/library-*)
list(FILTER outdated EXCLUDE REGEX ${releases})
if(outdated)
  file(GLOB installed ${prefix}/* ${PROJECT_BINARY_DIR}/*/src/*-stamp/*-install)
  file(REMOVE_RECURSE ${installed})
endif()
foreach(group IN ITEMS library cli pictures)
  add_custom_target(${group} VERBATIM
    COMMAND ${CMAKE_COMMAND} -E touch ${prefix}/${group}-${CMAKE_SYSTEM_NAME}-${releases})
endforeach()

# Only the same release of protoc will do. It takes minutes to build, so one at hand is preferred.
function(is_our_protoc result program)
  execute_process(COMMAND ${program} --version OUTPUT_VARIABLE version)
  if(NOT version MATCHES "3\\.21\\.12")
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(RML_PROTOC protoc VALIDATOR is_our_protoc NO_CMAKE_INSTALL_PREFIX)
set(protoc ${prefix}/bin/protoc)
if(CMAKE_HOST_WIN32)
  string(APPEND protoc .exe)
endif()
if(RML_PROTOC AND NOT CMAKE_HOST_WIN32)
  file(MAKE_DIRECTORY ${prefix}/bin)
  file(CREATE_LINK ${RML_PROTOC} ${protoc} SYMBOLIC)
  set(builds_protoc OFF)
elseif(CMAKE_CROSSCOMPILING)
  message(FATAL_ERROR "Set RML_PROTOC to a protoc 3.21.12 that runs on this machine.")
else()
  set(builds_protoc ON)
endif()

add_library_of(library protobuf LICENCES LICENSE OPTIMISE 1 OPTIONS
  -Dprotobuf_BUILD_TESTS=OFF -Dprotobuf_BUILD_PROTOC_BINARIES=${builds_protoc} -Dprotobuf_WITH_ZLIB=OFF
  -Dprotobuf_MSVC_STATIC_RUNTIME=OFF)
# Nearly all of it runs once, to describe the operators. The second licence covers the tables of
# ggml's that DequantizePacked uses.
add_library_of(library onnx LICENCES LICENSE onnx/reference/ops/GGML_LICENSE OPTIMISE g AFTER protobuf OPTIONS
  -DCMAKE_CXX_STANDARD=20 -DONNX_USE_UNITY_BUILD=ON -DONNX_CUSTOM_PROTOC_EXECUTABLE=${protoc}
  -DONNX_GEN_PB_TYPE_STUBS=OFF)
add_library_of(library glslang LICENCES LICENSE.txt OPTIMISE 1 OPTIONS
  -DBUILD_EXTERNAL=OFF -DENABLE_OPT=OFF -DENABLE_HLSL=OFF -DENABLE_SPVREMAPPER=OFF -DGLSLANG_TESTS=OFF
  -DENABLE_GLSLANG_BINARIES=OFF -DENABLE_RTTI=ON -DENABLE_EXCEPTIONS=ON -DENABLE_PCH=OFF)
add_library_of(library highway LICENCES LICENSE OPTIONS
  -DHWY_ENABLE_CONTRIB=OFF -DHWY_ENABLE_EXAMPLES=OFF -DHWY_ENABLE_TESTS=OFF)
# Of its extras we use one header, and the others take minutes to compile.
ExternalProject_Add_Step(highway maths DEPENDEES install COMMAND ${CMAKE_COMMAND} -E copy_directory
  <SOURCE_DIR>/hwy/contrib/math ${prefix}/include/hwy/contrib/math)
add_library_of(library abseil LICENCES LICENSE OPTIMISE 1 OPTIONS -DCMAKE_CXX_STANDARD=17 -DABSL_PROPAGATE_CXX_STD=ON)
add_library_of(library re2 LICENCES LICENSE OPTIMISE 1 AFTER abseil OPTIONS -DCMAKE_CXX_STANDARD=17)
add_library_of(library utf8proc LICENCES LICENSE.md)
add_library_of(library libsodium LICENCES LICENSE OURS)

set(zlib "")
if(RML_BUILD_PICTURE_LIBRARIES)
  set(zlib zlib)
  add_library_of(pictures zlib LICENCES LICENSE OURS)
  add_library_of(pictures lcms2 LICENCES LICENSE OURS)
  add_library_of(pictures imath LICENCES LICENSE.md)
  add_library_of(pictures libdeflate LICENCES COPYING OPTIONS
    -DLIBDEFLATE_BUILD_SHARED_LIB=OFF -DLIBDEFLATE_BUILD_GZIP=OFF)
  add_library_of(pictures openexr LICENCES LICENSE.md OPTIMISE 1 AFTER imath libdeflate OPTIONS
    -DOPENEXR_BUILD_TOOLS=OFF -DOPENEXR_BUILD_EXAMPLES=OFF -DFETCHCONTENT_FULLY_DISCONNECTED=ON)
  add_library_of(pictures libjpeg-turbo LICENCES LICENSE.md README.ijg OPTIONS
    -DENABLE_SHARED=OFF -DWITH_SIMD=OFF -DWITH_TURBOJPEG=OFF -DWITH_TOOLS=OFF -DWITH_TESTS=OFF)
  add_library_of(pictures libpng LICENCES LICENSE AFTER zlib OPTIONS
    -DPNG_SHARED=OFF -DPNG_TESTS=OFF -DPNG_TOOLS=OFF)
  add_library_of(pictures libtiff LICENCES LICENSE.md AFTER zlib libjpeg-turbo OPTIONS
    -Dtiff-tools=OFF -Dtiff-tests=OFF -Dtiff-contrib=OFF -Dtiff-docs=OFF -Dtiff-cxx=OFF -Dcxx=OFF
    -Dlibdeflate=OFF -Djbig=OFF -Dlerc=OFF -Dlzma=OFF -Dwebp=OFF -Dzstd=OFF)
endif()

# rml opens no encrypted archive, and NumPy compresses only by deflate. arc4random would need glibc 2.36.
set(off BUILD_DOC BUILD_EXAMPLES BUILD_OSSFUZZ BUILD_REGRESS BUILD_TOOLS ENABLE_BZIP2 ENABLE_COMMONCRYPTO
        ENABLE_GNUTLS ENABLE_LZMA ENABLE_MBEDTLS ENABLE_OPENSSL ENABLE_WINDOWS_CRYPTO ENABLE_ZSTD
        HAVE_ARC4RANDOM)
list(TRANSFORM off REPLACE ".+" "-D\\0=OFF")
add_library_of(cli libzip LICENCES LICENSE OPTIMISE 1 AFTER ${zlib} OPTIONS ${off})
