find_package(JPEG REQUIRED)
find_package(OpenEXR CONFIG REQUIRED)
find_package(PNG REQUIRED)
find_package(TIFF 4.5 MODULE REQUIRED)
find_package(ZLIB REQUIRED)
# Little CMS installs no CMake package.
find_path(LCMS2_INCLUDE_DIR lcms2.h REQUIRED)
find_library(LCMS2_LIBRARY lcms2 REQUIRED)

rml_add_layer(images USES cli SOURCES
  color_space.cpp continuity.cpp conversion.cpp exif.cpp exr.cpp filter_command.cpp formats.cpp
  frame_job.cpp frame_source.cpp framing.cpp image_file.cpp jpeg.cpp layer_choice.cpp layers.cpp
  pfm.cpp picture.cpp png.cpp png_chunks.cpp radiance.cpp resample.cpp sequence.cpp
  straight_alpha.cpp sums.cpp tiff_read.cpp tiff_stream.cpp tiff_write.cpp window.cpp)
target_include_directories(rml_images SYSTEM PRIVATE ${LCMS2_INCLUDE_DIR})
target_link_libraries(rml_images PRIVATE
  TIFF::TIFF PNG::PNG JPEG::JPEG OpenEXR::OpenEXR ${LCMS2_LIBRARY} ZLIB::ZLIB)
