rml_add_layer(text OWN_PRECOMPILED_HEADERS SOURCES text.cpp USES base)
target_link_libraries(rml_text PRIVATE rml::re2 rml::utf8proc)
