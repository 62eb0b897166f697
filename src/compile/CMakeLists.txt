rml_add_layer(compile
  SOURCES boundary.cpp compiler.cpp cpu_toolchain.cpp cuda_program.cpp formula_builder.cpp host_bytes.cpp
          import_options.cpp known_answer.cpp link.cpp
          memory_limits.cpp nvrtc.cpp plan.cpp self_test.cpp signature.cpp slots.cpp spirv.cpp
          standalone_step.cpp toolchain.cpp tracer.cpp trial.cpp tuner.cpp
  USES frontend codegen ops runtime)
target_link_libraries(rml_compile PRIVATE rml_cuda_headers rml::glslang)
