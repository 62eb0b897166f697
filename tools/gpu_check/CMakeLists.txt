find_package(CLI11 CONFIG REQUIRED)

add_executable(gpu-check
  bundle.cpp caller.cpp cases.cpp check.cpp devices.cpp frames.cpp interop.cpp main.cpp markdown.cpp
  measure.cpp nvidia_tools.cpp process.cpp pytorch.cpp remedies.cpp repeats.cpp report.cpp schedules.cpp
  spills.cpp stage.cpp tensors.cpp timings.cpp tuner.cpp variants.cpp)
add_executable(gpu-check-worker
  worker/filter.cpp worker/frames.cpp worker/main.cpp worker/pixels.cpp worker/repeats.cpp)
add_dependencies(gpu-check gpu-check-worker)

foreach(program IN ITEMS gpu-check gpu-check-worker)
  target_include_directories(${program} PRIVATE ${PROJECT_SOURCE_DIR}/tools)
  target_link_libraries(${program} PRIVATE rml_cli CLI11::CLI11 Threads::Threads)
  # They mostly wait, and take half the room in the archive so. Only their loops over tensors need speed.
  target_compile_options(${program} PRIVATE -Os)
endforeach()
target_precompile_headers(gpu-check PRIVATE
  <filesystem> <fmt/format.h> <fmt/ranges.h> <future> <nlohmann/json.hpp>)
target_precompile_headers(gpu-check-worker PRIVATE <filesystem> <fmt/format.h> <nlohmann/json.hpp>)
set_source_files_properties(tensors.cpp worker/pixels.cpp
  PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)
