find_package(CLI11 CONFIG REQUIRED)

add_executable(gpu-check
  bundle.cpp caller.cpp cases.cpp check.cpp devices.cpp interop.cpp main.cpp markdown.cpp process.cpp
  pytorch.cpp remedies.cpp report.cpp schedules.cpp stage.cpp tensors.cpp timings.cpp)
target_include_directories(gpu-check PRIVATE ${PROJECT_SOURCE_DIR}/tools)
target_link_libraries(gpu-check PRIVATE rml_cli CLI11::CLI11 Threads::Threads)
target_precompile_headers(gpu-check PRIVATE
  <filesystem> <fmt/format.h> <fmt/ranges.h> <future> <nlohmann/json.hpp>)
# It mostly waits, and takes half the room in the archive so. Only its loops over tensors need speed.
target_compile_options(gpu-check PRIVATE -Os)
set_source_files_properties(tensors.cpp PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)
