# shellcheck shell=bash
# Sourced by ./dev: configures, builds and tests. Everything here runs after set_up.

jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

extract_weights() {
  local table=$root/models/oidn_weights.txt stamp=$deps/weights/.installed
  [[ -f $stamp && $(<"$stamp") == "$(<"$table")" ]] && return
  python -B "$root/tools/extract_weights.py" \
    "$deps/peers/oidn/lib/libOpenImageDenoise_core.so.2.5.1" "$deps/weights"
  cp "$table" "$stamp"
}

# configure FOLDER OPTION...: $prefixes, if set, replaces the environment as the place of the libraries.
# Ninja notices edits by itself, but not new packages, whose files keep their old dates. So a
# folder starts afresh when the packages or the options change.
configure() {
  local folder=$1 wanted
  local options=(
    -G Ninja -DCMAKE_PREFIX_PATH="${prefixes:-$env}" -DPython3_ROOT_DIR="$env" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
    -DCMAKE_C_COMPILER="$CC" -DCMAKE_CXX_COMPILER="$CXX" -DCMAKE_CXX_COMPILER_LAUNCHER=ccache
    -DRML_DENOISER_WEIGHTS="$deps/weights" -DRML_ONNX_PYTORCH_TESTS="$deps/onnx/tests"
    -DOpenCL_LIBRARY="$deps/opencl/loader/libOpenCL.so.1"
    -DRML_WARNINGS_AS_ERRORS="${RML_WARNINGS_AS_ERRORS:-ON}" "${@:2}"
  )
  extract_weights
  wanted=$(echo "${options[@]}" && ls "$env/conda-meta")
  [[ -f $folder/.configured && $(<"$folder/.configured") == "$wanted" ]] && return
  rm -f "$folder/.configured"
  cmake --fresh --log-level=WARNING -S "$root" -B "$folder" "${options[@]}" >&2
  ninja -C "$folder" -t clean >/dev/null
  echo "$wanted" >"$folder/.configured"
}

# compile TARGET...: progress goes to standard error, so that `./dev bench --json` prints JSON alone.
compile() {
  configure "$build"
  ninja -C "$build" -j "$jobs" "$@" >&2
}

# run_tests FOLDER CTEST_OPTION...
run_tests() {
  RML_VALIDATE=1 ctest --test-dir "$1" --parallel "$jobs" --output-on-failure --no-tests=error \
    "${@:2}"
}

# build_sanitized FOLDER SANITIZERS TARGET...
build_sanitized() {
  configure "$1" -DRML_SANITIZE="$2" -DCMAKE_C_FLAGS_RELEASE="-O1 -g1" -DCMAKE_CXX_FLAGS_RELEASE="-O1 -g1"
  ninja -C "$1" -j "$jobs" "${@:3}"
}

with_sanitizers() {
  # A suppression matches a driver by name only while the driver is still loaded. GCC 12 guesses the
  # bounds of a library's thread-local storage, and its leak check crashes when it guesses wrongly.
  VK_LOADER_DISABLE_DYNAMIC_LIBRARY_UNLOADING=1 UBSAN_OPTIONS=print_stacktrace=1 \
    ASAN_OPTIONS=intercept_tls_get_addr=0 \
    LSAN_OPTIONS="suppressions='$root/tools/dev/leaks.supp':print_suppressions=0" \
    TSAN_OPTIONS="suppressions='$root/tools/dev/races.supp':halt_on_error=1" "$@"
}

run_sanitized_tests() {
  build_sanitized "$build/sanitize" address,undefined all
  with_sanitizers run_tests "$build/sanitize" --label-exclude '^(full|slow)$'
}

run_thread_tests() {
  local device
  # It must see how the libraries that are linked in synchronise, or it reports races in them.
  build_native_dependencies "$deps/threads" -DCMAKE_CXX_FLAGS=-fsanitize=thread
  prefixes="$deps/threads;$env" build_sanitized "$build/threads" thread threads_test cpu_threads_test
  # GCC 12's runtime cannot start where the kernel randomises addresses widely.
  for device in vulkan cpu; do
    RML_DEVICE=$device with_sanitizers setarch --addr-no-randomize "$build/threads/tests/threads_test"
  done
  with_sanitizers setarch --addr-no-randomize "$build/threads/tests/cpu_threads_test"
}

# run_fuzzers SECONDS [NAME...]: each keeps its corpus in build/fuzz/corpus, and its finds beside it.
run_fuzzers() {
  local folder=$build/fuzz names=("${@:2}") name
  ((${#names[@]} > 0)) || names=(model tensorflow tza value calls graph)
  CC=$env/bin/clang-22 CXX=$env/bin/clang++-22 RML_WARNINGS_AS_ERRORS=OFF \
    build_sanitized "$folder" address,undefined,fuzzer-no-link "${names[@]/%/_fuzzer}" onnx_cases
  RML_ONNX_TEST_DATA=$folder/tests/onnx python -B "$root/tests/fuzz/write_seeds.py" "$folder/seeds"
  for name in "${names[@]}"; do
    mkdir -p "$folder/corpus/$name"
    with_sanitizers "$folder/tests/${name}_fuzzer" -max_total_time="$1" -max_len=16384 -timeout=60 \
      -verbosity=0 -print_funcs=0 -print_final_stats=1 -artifact_prefix="$folder/$name-" \
      "$folder/corpus/$name" "$folder/seeds/$name"
  done
}

lint() {
  compile shaders/shaders.inc vulkan_interop_shader generated/frontend/tensorflow/graph.pb.h
  python "$root/tools/lint.py" check "$build" --passed "$deps/cache/clang-tidy" --jobs "$jobs"
}
