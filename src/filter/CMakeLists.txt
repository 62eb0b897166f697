set(generated ${PROJECT_BINARY_DIR}/generated)
set(upscaler ${PROJECT_SOURCE_DIR}/models/upscale2x.onnx)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${upscaler})
file(READ ${upscaler} digits HEX)
string(REGEX REPLACE "(..)" "0x\\1," bytes ${digits})
file(CONFIGURE OUTPUT ${generated}/filter/upscale2x.inc CONTENT "@bytes@" @ONLY)

rml_add_layer(filter
  SOURCES color.cpp exposure.cpp filter.cpp footprint.cpp frame_graph.cpp geometry.cpp image.cpp
          network.cpp pipeline.cpp ports.cpp tile_buffer.cpp tile_grid.cpp tza.cpp unet.cpp
  USES runtime)
target_include_directories(rml_filter SYSTEM PRIVATE ${generated})
