rml_add_layer(ir
  SOURCES bounds.cpp build.cpp expr.cpp guards.cpp interpreter.cpp polynomial.cpp printer.cpp
          rounding.cpp runs.cpp size.cpp tensor.cpp traverse.cpp valuation.cpp
  USES base)
