# shellcheck shell=bash
# Sourced by ./dev: builds the static libraries of dependencies/, once for all of our build folders.

# build_dependencies PREFIX GROUPS OPTION...: CMake finds them with PREFIX in CMAKE_PREFIX_PATH.
build_dependencies() {
  local folder=$1/radeonml-dependencies
  run_recipe() {
    say "building the libraries that are linked in, which takes a few minutes"
    cmake --log-level=WARNING -G Ninja -S "$root/dependencies" -B "$folder-build" \
      -DCMAKE_INSTALL_PREFIX="$folder" -DRML_DOWNLOADS="$deps/sources" -DRML_PROTOC="$deps/host/bin/protoc" \
      -DCMAKE_{C,CXX}_COMPILER_LAUNCHER=ccache -DPython3_ROOT_DIR="$env" "${@:2}"
    # shellcheck disable=SC2086 # It is a list of words.
    CMAKE_BUILD_PARALLEL_LEVEL=$jobs ninja --quiet -C "$folder-build" -j "$jobs" $1
  }
  mkdir -p "$folder"
  once "$folder/.built" "$* $(cat "$root"/dependencies/{*.txt,*.cmake,own/*} | sha256sum)" run_recipe "${@:2}"
}

# build_native_dependencies PREFIX OPTION...
build_native_dependencies() {
  build_dependencies "$1" "library cli" -DCMAKE_PREFIX_PATH="$env" \
    -DCMAKE_C_COMPILER="$CC" -DCMAKE_CXX_COMPILER="$CXX" "${@:2}"
}

set_up_dependencies() {
  # It has protoc. Debian 12 has the same protobuf, so the SDK's tests give it to a host.
  ensure_environment "$deps/host" libprotobuf=3.21.12 pkgconf
  build_native_dependencies "$env"
}
