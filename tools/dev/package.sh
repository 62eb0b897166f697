# shellcheck shell=bash
# Sourced by ./dev: the SDK, and the guard on its interface.

# pack_sdk: leaves $build/package and its archive. It runs after set_up.
pack_sdk() {
  compile rml oidnDenoise onnxruntime_providers_radeonml
  PYTHONPATH=$root/tools python -B -m package.sdk "$build" --environment "$env" --output "$build"
}

command_package() {
  [[ $* == "" || $* == --windows ]] || wrong_usage
  set_up
  if [[ $* == --windows ]]; then pack_windows_sdk; else pack_sdk; fi
}

# conda-forge has no libabigail. Debian's and Ubuntu's packages can be unpacked without root.
fetch_abigail() (
  local part=$deps/abigail.part
  type -P apt-get >/dev/null || return
  say "unpacking the system's package of libabigail into $deps/abigail"
  rm -rf "$deps/abigail"
  unpack_packages "$part" "" abigail-tools || return
  patchelf --force-rpath --set-rpath "\$ORIGIN/../lib/$(uname -m)-linux-gnu" \
    "$part"/usr/bin/{abidiff,abidw} && mv "$part" "$deps/abigail"
)

ensure_abigail() { type -P abidiff >/dev/null || fetch_abigail; }

set_up_package_tests() {
  ensure_abigail || say "found no libabigail, so the tests of the binary interface are skipped"
}

command_abi() {
  [[ $* == "" || $* == --renew ]] || wrong_usage
  set_up
  ensure_abigail || die "this needs libabigail: install abidiff and abidw"
  compile RadeonML
  PYTHONPATH=$root/tools python -B -m package.abi "$build/lib/libRadeonML.so.0" \
    --vulkan-headers "$env/include" "$@"
}
