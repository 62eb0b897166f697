file(GLOB_RECURSE shaders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.k)
list(JOIN shaders "," shader_list)
set(table ${CMAKE_CURRENT_BINARY_DIR}/shaders.inc)
add_custom_command(
  OUTPUT ${table}
  COMMAND ${CMAKE_COMMAND} -DROOT=${CMAKE_CURRENT_SOURCE_DIR} -DFILES=${shader_list}
          -DOUTPUT=${table} -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
  DEPENDS ${shaders} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
  COMMENT "Embedding shaders"
  VERBATIM)

rml_add_layer(shaders SOURCES library.cpp shaders.cpp ${table} USES base)
target_include_directories(rml_shaders PUBLIC ${PROJECT_SOURCE_DIR} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
