# The runtime as callers see it: devices by name, tensors, and models with their bindings.
target_sources(rml_runtime PRIVATE
  device_choice.cpp host_audit.cpp layout_hint.cpp model.cpp model_inputs.cpp state.cpp tensor.cpp)
