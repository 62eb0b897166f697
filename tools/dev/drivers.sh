# shellcheck shell=bash
# Sourced by ./dev: Mesa's drivers for AMD and Intel, as tests/drivers/README.md describes them.

# The tests' bounds are for one version of Mesa's compilers: that of Debian 12's backports.
fetch_mesa() {
  local part=$deps/mesa.part mirror sources
  [[ $(uname -m) == x86_64 ]] && grep -qsx VERSION_CODENAME=bookworm /etc/os-release || return
  # shellcheck disable=SC2016 # apt expands it.
  read -r mirror < <(apt-get indextargets --no-release-info --format '$(REPO_URI)' \
    'Release: bookworm') || return
  sources=$(printf 'deb %s %s main\n' "$mirror" bookworm "$mirror" bookworm-backports)
  say "unpacking Mesa from Debian's backports into $deps/mesa"
  unpack_packages "$part" "$sources" --reinstall --target-release bookworm-backports \
    mesa-vulkan-drivers mesa-drm-shim libdrm2 libdrm-amdgpu1 || return
  rm -f "$part"/usr/lib/*/libvulkan.so* # The environment has a newer loader.
  mv "$part" "$deps/mesa"
}

set_up_mesa() (
  exec 9>"$deps/lock"
  flock 9
  [[ -d $deps/mesa ]] || fetch_mesa ||
    say "could not get Mesa from Debian 12's backports, so the tests on real drivers are skipped"
)

command_drivers() {
  set_up
  set_up_mesa
  compile rml driver_shims
  PYTHONPATH=$root/tools python -B "$root/tests/drivers/drivers.py" "$@"
}
