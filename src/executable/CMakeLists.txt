rml_add_layer(executable SOURCES formulas.cpp instance.cpp memory_plan.cpp USES base)
