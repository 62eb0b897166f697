# shellcheck shell=bash
# Sourced by ./dev: the Python wheel, and its tests.

# pack_wheel_of SDK FOLDER: leaves it alone in FOLDER. It runs after set_up.
pack_wheel_of() {
  rm -rf "$2"
  (cd "$root" && RML_SDK=$1 PYTHONPATH=$root/tools python -B -m hatchling build --target wheel --directory "$2" >&2)
}

# Current Blender as a Python module, for the add-on's check and for rendering shots.
set_up_blender() {
  ensure_environment "$deps/blender" python=3.13 pip xorg-libxi xorg-libxfixes xorg-libxrender \
    xorg-libsm xorg-libxxf86vm libxkbcommon libgl
  "$deps/blender/bin/python" -m pip install --quiet --root-user-action=ignore 'bpy==5.3.*' >&2
}

# check_in_blender ADD_ON: in current Blender, and in the `blender` on the path if there is one.
# Each gets a home apart, and the system's Python in place of ours.
check_in_blender() (
  local home check=$root/tests/python/blender_check.py
  set_up_blender
  home=$(mktemp -d)
  trap 'rm -rf "$home"' EXIT
  export BLENDER_USER_RESOURCES=$home/module
  "$deps/blender/bin/python" -B "$check" -- "$1" "$build/blender.png" | grep -v ' | '
  type -P blender >/dev/null || return 0
  BLENDER_USER_RESOURCES=$home/program PATH=${PATH#"$env/bin:"} \
    blender --background --factory-startup -noaudio --python-exit-code 1 \
    --python "$check" -- "$1" "$home/blender.png" | grep -v '^Fra:'
)

command_wheel() {
  local suffix="" add_on
  [[ $* == "" || $* == --blender || $* == --windows ]] || wrong_usage
  set_up
  if [[ $* == --windows ]]; then
    suffix=-windows
    pack_windows_sdk
  else
    pack_sdk
  fi
  pack_wheel_of "$build/package$suffix" "$build/wheel$suffix"
  add_on=$build/wheel$suffix/radeonml_blender.zip
  cp "$build/package$suffix/blender/radeonml_blender.zip" "$add_on"
  say "packed $add_on"
  [[ $* != --blender ]] || check_in_blender "$add_on"
}

# test_wheel WHEEL quick|full: the tests import what pip installed, and never python/.
test_wheel() (
  local tests=$root/tests/python one_in=16 installed
  [[ $2 == quick ]] || one_in=1
  installed=$(mktemp -d)
  trap 'rm -rf "$installed"' EXIT
  python -m pip install --quiet --no-index --no-deps --root-user-action=ignore \
    --target "$installed" "$1"
  export PYTHONPATH=$installed CC CXX
  LD_LIBRARY_PATH=$build/cuda-sim:$LD_LIBRARY_PATH RML_DEVICE=vulkan RML_VALIDATE=1 \
    python -B -m unittest discover --start-directory "$tests" --pattern '*_test.py'
  RML_DEVICE=vulkan python -B "$tests/onnx_suite.py" --one-in "$one_in"
  RML_DEVICE=cpu python -B "$tests/onnx_suite.py" --one-in "$one_in"
)

# test_wheel_and_lint quick|full: the wheel's tests keep only one core busy.
test_wheel_and_lint() {
  local tier=$1
  pack_sdk
  pack_wheel_of "$build/package" "$build/wheel"
  test_packed_wheel() { test_wheel "$build"/wheel/*.whl "$tier"; }
  side_by_side test_packed_wheel lint
}
