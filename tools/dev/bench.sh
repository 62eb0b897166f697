# shellcheck shell=bash
# Sourced by ./dev: the benchmark.

command_bench() {
  set_up
  compile rml
  [[ ${1:-} != provider ]] || compile onnxruntime_providers_radeonml
  local -x PYTHONPATH=$root/tools:$build/python
  case ${1:-} in
    sizes | provider) python -B -m "benchmark.$1" "${@:2}" ;;
    limits) python -B -m benchmark.limits --rml "$build/bin/rml" "${@:2}" ;;
    *) python -B -m benchmark --rml "$build/bin/rml" "$@" ;;
  esac
}

set_up_full_size() {
  ensure_environment_of "$deps/full-size" "$root/tools/full_size/environment.yml"
  "$deps/full-size/bin/python" -m pip install --quiet --root-user-action=ignore "onnx==$onnx_version" \
    "onnxruntime==$onnxruntime_version.*" 'onnxruntime-genai==0.18.*' 'onnxscript==0.7.*' >&2
}

# export_full_size MODEL FOLDER: the benchmark calls this, in a shell of its own, for a missing model.
export_full_size() {
  source "$root/tools/dev/setup.sh"
  source "$root/tools/dev/onnx.sh"
  set_up_full_size
  "$deps/full-size/bin/python" -B "$root/tools/full_size/export.py" "$@"
}
