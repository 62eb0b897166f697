# rml_describe(TARGET TEXT): on Windows, gives a binary the version and the description that Explorer
# and installers read. A program also gets a manifest, which asks for long paths and UTF-8.

if(WIN32)
  enable_language(RC)
endif()

function(rml_describe target description)
  if(NOT WIN32)
    return()
  endif()
  set(file_type VFT_DLL)
  set(manifest "")
  get_target_property(type ${target} TYPE)
  if(type STREQUAL EXECUTABLE)
    set(file_type VFT_APP)
    set(manifest "1 24 \"${PROJECT_SOURCE_DIR}/cmake/Program.manifest\"")
    target_link_options(${target} PRIVATE $<$<BOOL:${MSVC}>:/MANIFEST:NO>)
  endif()
  configure_file(${PROJECT_SOURCE_DIR}/cmake/Resources.rc.in ${target}.rc @ONLY)
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${target}.rc)
endfunction()
