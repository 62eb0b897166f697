rml_add_layer(passes
  SOURCES attention.cpp bytes.cpp dequantization.cpp epilogues.cpp fusion.cpp fused_group.cpp inlining.cpp layout.cpp
          offsets.cpp phases.cpp precision.cpp gemm_match.cpp projections.cpp reductions.cpp
  USES ir)
