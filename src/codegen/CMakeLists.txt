rml_add_layer(codegen
  SOURCES arguments.cpp emit_control.cpp emit_copy.cpp emit_index.cpp emit_memory.cpp emitter.cpp
          generator.cpp spelling.cpp template.cpp
          cpu/arithmetic.cpp cpu/assembler.cpp cpu/axes.cpp cpu/context.cpp cpu/convolution.cpp cpu/gemm.cpp
          cpu/generator.cpp cpu/listing.cpp cpu/loops.cpp cpu/registers.cpp cpu/stencil.cpp
          cpu/translate_fused.cpp cpu/translate_loops.cpp cpu/translate_memory.cpp cpu/translator.cpp
          cpu/weights.cpp
          families/attention.cpp families/gemm.cpp families/halo_coopmat.cpp families/halo_mma.cpp
          families/loops.cpp families/split_k.cpp
          gemm/epilogue.cpp gemm/gemm.cpp gemm/halo.cpp gemm/operands.cpp gemm/stencil.cpp gemm/writer.cpp
  USES passes shaders)
