rml_add_layer(base SOURCES axis_names.cpp cancellation.cpp companions.cpp digest.cpp dims.cpp dtype.cpp escape.cpp fork.cpp
  host_tensor.cpp log.cpp op.cpp scalar.cpp sha256.cpp)
target_link_libraries(rml_base PRIVATE rml::sodium)
if(WIN32)
  target_sources(rml_base PRIVATE system/windows.cpp system/windows_paths.cpp
                 system/windows_processor.cpp system/windows_writing.cpp)
  target_link_libraries(rml_base PRIVATE shlwapi)
else()
  target_sources(rml_base PRIVATE system/cgroups.cpp system/posix.cpp system/posix_processor.cpp system/posix_writing.cpp)
  target_link_libraries(rml_base PRIVATE ${CMAKE_DL_LIBS})
endif()
