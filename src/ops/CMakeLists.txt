rml_add_layer(ops
  SOURCES common.cpp convolution.cpp lowering.cpp node.cpp product.cpp registry.cpp window.cpp
  USES ir import)
