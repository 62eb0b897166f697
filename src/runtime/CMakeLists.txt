rml_add_layer(runtime
  SOURCES constants.cpp context.cpp executor.cpp plan.cpp runner.cpp summary.cpp tracer.cpp
  USES codegen device ops)
include(model.cmake)
