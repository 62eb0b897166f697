# shellcheck shell=bash
# Sourced by ./dev: installs ONNX's Python packages from PyPI, since conda-forge lags behind.
# CONTRIBUTING.md says how to move to a newer one.

onnx_version=1.24.0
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

install_pytorch_tests() {
  local part=$deps/onnx/part
  rm -rf "$part" "$deps/onnx/tests"
  pip_quietly install --no-deps --no-compile --root-user-action=ignore --target "$part" "$1"
  mkdir -p "$deps/onnx/tests"
  mv "$part"/onnx/backend/test/data/pytorch-* "$deps/onnx/tests"
  rm -r "$part"
}

# The tests take their cases and answers from the Python packages.
set_up_onnx() {
  local packages=("onnx==$onnx_version" "onnxruntime==$onnxruntime_version.*" "ml_dtypes==$ml_dtypes_version.*")
  local older=onnx==$onnx_with_pytorch_tests
  once "$env/.pip" "${packages[*]}" pip_quietly install --root-user-action=ignore "${packages[@]}"
  once "$deps/onnx/.tests" "$older" install_pytorch_tests "$older"
}
