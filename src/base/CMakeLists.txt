rml_add_layer(base SOURCES cancellation.cpp dims.cpp dtype.cpp host_tensor.cpp log.cpp scalar.cpp)
