rml_add_layer(ops
  SOURCES activation.cpp algorithms/reduce.cpp algorithms/scan.cpp algorithms/scattered.cpp
          algorithms/search.cpp algorithms/sort.cpp arithmetic.cpp cast.cpp common.cpp
          convolution.cpp einsum.cpp gather.cpp generator.cpp indices.cpp layout.cpp lowering.cpp
          node.cpp normalization.cpp pooling.cpp product.cpp quantization.cpp reduction.cpp
          region.cpp registry.cpp resize.cpp resize_axis.cpp sampling.cpp scatter.cpp selection.cpp
          shape.cpp slicing.cpp window.cpp
  USES ir import)
