set(generated ${PROJECT_BINARY_DIR}/generated)
# A model becomes a list of numbers, since MSVC limits the length of a string literal.
foreach(name IN ITEMS gather settle upscale2x)
  set(model ${PROJECT_SOURCE_DIR}/models/${name}.onnx)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${model})
  file(READ ${model} digits HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes ${digits})
  file(CONFIGURE OUTPUT ${generated}/filter/${name}.inc CONTENT "@bytes@" @ONLY)
endforeach()

rml_add_layer(filter
  SOURCES alpha.cpp built_in.cpp color.cpp exposure.cpp filter.cpp footprint.cpp frame_graph.cpp
          gatherer.cpp geometry.cpp host_copies.cpp image.cpp inference.cpp neighbours.cpp
          network.cpp networks.cpp parts.cpp pipeline.cpp place.cpp ports.cpp recipe.cpp
          temporal_graphs.cpp tile_buffer.cpp tile_grid.cpp tiled_graph.cpp transfer.cpp tza.cpp
          weights.cpp widen.cpp
  USES session)
target_include_directories(rml_filter SYSTEM PRIVATE ${generated})
