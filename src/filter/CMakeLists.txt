set(generated ${PROJECT_BINARY_DIR}/generated)
# The model becomes a string literal, which compilers read far faster than a list of numbers.
set(model ${PROJECT_SOURCE_DIR}/models/upscale2x.onnx)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${model})
file(READ ${model} digits HEX)
string(REGEX REPLACE "(..)" "\\\\x\\1" bytes ${digits})
file(CONFIGURE OUTPUT ${generated}/filter/upscale2x.inc CONTENT "\"@bytes@\"" @ONLY)

rml_add_layer(filter
  SOURCES alpha.cpp color.cpp exposure.cpp filter.cpp footprint.cpp frame_graph.cpp geometry.cpp
          image.cpp inference.cpp neighbours.cpp network.cpp networks.cpp parts.cpp pipeline.cpp
          ports.cpp recipe.cpp tile_buffer.cpp tile_grid.cpp transfer.cpp tza.cpp weights.cpp
          widen.cpp
  USES session)
target_include_directories(rml_filter SYSTEM PRIVATE ${generated})
