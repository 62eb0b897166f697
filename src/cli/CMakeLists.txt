find_package(CLI11 CONFIG REQUIRED)

rml_add_layer(cli OWN_PRECOMPILED_HEADERS USES base SOURCES
  bench.cpp cases.cpp check.cpp compare.cpp devices.cpp diagnose.cpp explain.cpp feeds.cpp files.cpp
  info.cpp made_up.cpp npy.cpp output.cpp overview.cpp overwrites.cpp profile.cpp run.cpp session.cpp
  shapes.cpp table.cpp test.cpp values.cpp)
target_link_libraries(rml_cli PUBLIC RadeonML nlohmann_json::nlohmann_json PRIVATE rml::zip)
target_precompile_headers(rml_cli PRIVATE
  <filesystem> <fmt/format.h> <fmt/ranges.h> <nlohmann/json.hpp>)

add_subdirectory(images)

add_executable(rml main.cpp)
rml_describe(rml "The command line of RadeonML")
target_link_libraries(rml PRIVATE rml_images CLI11::CLI11)
target_compile_definitions(rml PRIVATE RML_VERSION="${PROJECT_VERSION}")
# Parsing a command line needs no speed, and CLI11 compiles far sooner without optimisation.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS $<$<NOT:$<BOOL:${MSVC}>>:-O0>)
