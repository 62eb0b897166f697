# Builds the library NAME from SOURCE, where its own build is for Unix alone or makes more than we use.
cmake_minimum_required(VERSION 3.25)
project(${NAME} LANGUAGES C)

if(NAME STREQUAL libsodium)
  # We use two hash functions, which need no initialisation.
  set(root ${SOURCE}/src/libsodium)
  add_library(sodium ${root}/crypto_hash/sha256/cp/hash_sha256_cp.c sodium_memzero.c
              ${root}/crypto_shorthash/siphash24/ref/shorthash_siphashx24_ref.c)
  target_include_directories(sodium PRIVATE ${root}/include/sodium)
  target_compile_definitions(sodium PRIVATE SODIUM_STATIC CONFIGURED
    $<$<STREQUAL:${CMAKE_C_BYTE_ORDER},LITTLE_ENDIAN>:NATIVE_LITTLE_ENDIAN>)
  install(TARGETS sodium)
  install(DIRECTORY ${root}/include/sodium TYPE INCLUDE)
elseif(NAME STREQUAL lcms2)
  file(GLOB sources ${SOURCE}/src/*.c)
  add_library(lcms2 ${sources})
  target_include_directories(lcms2 PRIVATE ${SOURCE}/include)
  install(TARGETS lcms2)
  install(FILES ${SOURCE}/include/lcms2.h TYPE INCLUDE)
elseif(NAME STREQUAL zlib)
  file(GLOB sources ${SOURCE}/*.c)
  add_library(z ${sources})
  target_compile_definitions(z PRIVATE $<$<BOOL:${UNIX}>:HAVE_UNISTD_H>)
  install(TARGETS z)
  install(FILES ${SOURCE}/zconf.h ${SOURCE}/zlib.h TYPE INCLUDE)
endif()
