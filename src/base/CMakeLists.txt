rml_add_layer(base SOURCES axis_names.cpp cancellation.cpp dims.cpp dtype.cpp host_tensor.cpp log.cpp scalar.cpp)
