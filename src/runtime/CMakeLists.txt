rml_add_layer(runtime
  SOURCES boundary.cpp constants.cpp context.cpp executor.cpp import_options.cpp
          matrix_proof.cpp memory_limits.cpp plan.cpp runner.cpp
          signature.cpp string_store.cpp summary.cpp tracer.cpp
  USES codegen device ops)
include(model.cmake)
