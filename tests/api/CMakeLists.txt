rml_add_test(api ON_DEVICES
  SOURCES arguments_test.cpp decoding_test.cpp extension_test.cpp habits_test.cpp load_test.cpp
          steady_state_test.cpp support.cpp values_test.cpp ${PROJECT_SOURCE_DIR}/src/cli/files.cpp
  LINKS RadeonML rml_base nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS})
target_precompile_headers(api_test PRIVATE support.h)

file(GLOB tables abi/*.tsv)
add_custom_command(OUTPUT abi_tables.inc
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=abi_tables.inc -P ${CMAKE_CURRENT_SOURCE_DIR}/abi/generate.cmake
  DEPENDS abi/generate.cmake ${tables})
add_custom_target(abi_tables DEPENDS abi_tables.inc)
configure_file(abi/check.c check.cpp COPYONLY)

# AMD's interface, as a program in `language` sees it through one spelling of the includes.
function(rml_add_abi_test language source spelling)
  set(name abi_${language}_${spelling})
  add_executable(${name}_test ${source})
  add_dependencies(${name}_test abi_tables)
  target_include_directories(${name}_test PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
  target_compile_definitions(${name}_test PRIVATE $<$<STREQUAL:${spelling},folder>:INCLUDE_WITH_FOLDER>)
  target_link_libraries(${name}_test PRIVATE RadeonML::RadeonML)
  set_target_properties(${name}_test PROPERTIES
    C_STANDARD 99
    CXX_STANDARD 17
    COMPILE_WARNING_AS_ERROR ON
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_test(NAME ${name} COMMAND ${name}_test)
endfunction()

foreach(spelling bare folder)
  rml_add_abi_test(c99 abi/check.c ${spelling})
  rml_add_abi_test(cxx17 ${CMAKE_CURRENT_BINARY_DIR}/check.cpp ${spelling})
endforeach()

add_test(NAME exports
  COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DLIBRARY=$<TARGET_SONAME_FILE:RadeonML>
          -P ${CMAKE_CURRENT_SOURCE_DIR}/exports.cmake)
