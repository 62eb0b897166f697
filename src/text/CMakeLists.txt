find_package(absl CONFIG REQUIRED)
find_package(re2 CONFIG REQUIRED)
find_package(utf8proc CONFIG REQUIRED)

rml_add_layer(text OWN_PRECOMPILED_HEADERS SOURCES text.cpp USES base)
target_link_libraries(rml_text PRIVATE absl::strings re2::re2 utf8proc::utf8proc)
