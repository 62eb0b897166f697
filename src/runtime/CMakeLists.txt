rml_add_layer(runtime
  SOURCES boundary.cpp constants.cpp context.cpp executor.cpp import_options.cpp
          memory_limits.cpp plan.cpp runner.cpp
          signature.cpp string_store.cpp summary.cpp tracer.cpp
  USES codegen device ops)
include(model.cmake)
