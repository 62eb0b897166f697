# Options of the compiler and the linker.

# What a project around us sets for all its targets is not for ours, which meet it only through C.
set_directory_properties(PROPERTIES INCLUDE_DIRECTORIES "" COMPILE_DEFINITIONS "")
set(CMAKE_MSVC_RUNTIME_LIBRARY MultiThreadedDLL)  # That of dependencies/, in every configuration.

if(NOT MSVC)
  # Contraction is off so that the host interpreter rounds the same on every processor.
  add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers
                      -ffp-contract=off $<$<BOOL:${RML_WARNINGS_AS_ERRORS}>:-Werror>)
  string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
endif()
if(NOT MSVC AND NOT PROJECT_IS_TOP_LEVEL)
  # A host that is being debugged, or that names no build type, still wants a fast library.
  add_compile_options(-O2)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # GCC 12 reports these inside std::string and std::optional, wrongly.
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized)
endif()
if(RML_SANITIZE)
  add_compile_options(-fsanitize=${RML_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${RML_SANITIZE})
endif()

if(WIN32)
  add_compile_definitions(NOMINMAX WIN32_LEAN_AND_MEAN)
  # Files have the names that Microsoft's tools give them.
  foreach(kind IN ITEMS IMPORT_LIBRARY SHARED_LIBRARY SHARED_MODULE)
    set(CMAKE_${kind}_PREFIX "")
    foreach(language IN ITEMS C CXX)
      set(CMAKE_${kind}_PREFIX_${language} "")
    endforeach()
  endforeach()
  set(CMAKE_IMPORT_LIBRARY_SUFFIX .lib)
endif()
if(MSVC)
  add_compile_options(/bigobj /Zc:preprocessor /Zc:__cplusplus /fp:precise)
  add_compile_definitions(_CRT_SECURE_NO_WARNINGS _USE_MATH_DEFINES)
elseif(MINGW)
  # A program gets the stack that Microsoft's linker gives, and no binary needs a runtime of GCC's.
  add_link_options(-static LINKER:--gc-sections LINKER:--stack,1048576)
endif()
