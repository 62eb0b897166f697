find_package(JPEG REQUIRED)
find_package(OpenEXR CONFIG REQUIRED)
find_package(PNG REQUIRED)

rml_add_layer(images USES cli SOURCES
  exr.cpp filter_command.cpp image_file.cpp jpeg.cpp layers.cpp pfm.cpp picture.cpp png.cpp
  progress_bar.cpp sequence.cpp)
target_link_libraries(rml_images PRIVATE JPEG::JPEG OpenEXR::OpenEXR PNG::PNG)
