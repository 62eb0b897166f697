# shellcheck shell=bash
# Sourced by ./dev: installs ONNX from its makers' releases on PyPI, since conda-forge lags behind.
# CONTRIBUTING.md says how to move to a newer one.

onnx_version=1.24.0
onnx_source_sha256=71c1e22aaca5228f64475bdc6b0ae95b71156967fcc0a0792df23ec186d46350
# Later releases dropped the backend tests that were converted from PyTorch.
onnx_with_pytorch_tests=1.22.0
onnxruntime_version=1.32
# The tests take their answers for the narrow types from it.
ml_dtypes_version=0.7

# once STAMP TEXT COMMAND...: runs the command, unless it has already succeeded for that text.
once() (
  exec 9>"$deps/lock"
  flock 9
  [[ -f $1 && $(<"$1") == "$2" ]] && return
  rm -f "$1"
  "${@:3}" >&2
  echo "$2" >"$1"
)

pip_quietly() { python -m pip --quiet --disable-pip-version-check "$@"; }

# fetch_onnx_source: unpacks it into $deps/onnx/source.
fetch_onnx_source() {
  local folder=$deps/onnx
  pip_quietly download --no-deps --no-binary onnx --dest "$folder" --require-hashes \
    --requirement /dev/stdin <<<"onnx==$onnx_version --hash=sha256:$onnx_source_sha256"
  rm -rf "$folder/source"
  mkdir "$folder/source"
  tar -xf "$folder/onnx-$onnx_version.tar.gz" -C "$folder/source" --strip-components 1
}

# Nearly all of it runs once, to describe the operators, so it is optimised only lightly.
install_libonnx() {
  local folder=$deps/onnx
  say "building libonnx $onnx_version, which takes a minute or two"
  fetch_onnx_source
  cmake --fresh --log-level=WARNING -G Ninja -S "$folder/source" -B "$folder/build" \
    -DCMAKE_CXX_COMPILER="$CXX" -DCMAKE_CXX_COMPILER_LAUNCHER=ccache -DCMAKE_CXX_STANDARD=20 \
    -DCMAKE_CXX_SCAN_FOR_MODULES=OFF -DCMAKE_CXX_FLAGS_RELEASE="-Og -DNDEBUG -ffunction-sections" \
    -DCMAKE_PREFIX_PATH="$env" -DCMAKE_INSTALL_PREFIX="$env" -DCMAKE_INSTALL_LIBDIR=lib \
    -DCMAKE_INSTALL_MESSAGE=NEVER -DCMAKE_FIND_PACKAGE_PREFER_CONFIG=ON -DONNX_USE_UNITY_BUILD=ON
  rm -rf "$env/include/onnx"
  ninja --quiet -C "$folder/build" -j "$jobs" install | { grep -v -E '^(Processing|Writing|generating) ' || true; }
  rm -r "$folder/build"
  # The second covers the tables of ggml's that DequantizePacked uses.
  install -D -m 644 -t "$env/share/licenses/libonnx" "$folder"/source/{LICENSE,onnx/reference/ops/GGML_LICENSE}
}

install_pytorch_tests() {
  local part=$deps/onnx/part
  rm -rf "$part" "$deps/onnx/tests"
  pip_quietly install --no-deps --no-compile --root-user-action=ignore --target "$part" "$1"
  mkdir "$deps/onnx/tests"
  mv "$part"/onnx/backend/test/data/pytorch-* "$deps/onnx/tests"
  rm -r "$part"
}

# The tests take their cases and answers from the Python packages.
set_up_onnx() {
  local packages=("onnx==$onnx_version" "onnxruntime==$onnxruntime_version.*" "ml_dtypes==$ml_dtypes_version.*")
  local older=onnx==$onnx_with_pytorch_tests
  once "$env/.libonnx" "$onnx_version $CXX" install_libonnx
  once "$env/.pip" "${packages[*]}" pip_quietly install --root-user-action=ignore "${packages[@]}"
  once "$deps/onnx/.tests" "$older" install_pytorch_tests "$older"
}
