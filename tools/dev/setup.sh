# shellcheck shell=bash
# Sourced by ./dev: installs the dependencies into .deps/, and makes them visible.

deps=$root/.deps
env=$deps/env
micromamba_release=https://github.com/mamba-org/micromamba-releases/releases/download/2.9.0-0

say() { echo "dev: $*" >&2; }

die() {
  say "$@"
  exit 1
}

download() {
  if type -P curl >/dev/null; then
    curl --fail --silent --show-error --location --retry 3 --output "$2" "$1"
  else
    wget --no-verbose --output-document "$2" "$1"
  fi || die "could not download $1 with curl or wget"
}

fetch_micromamba() {
  local machine url part=$deps/micromamba.part
  machine=$(uname -m)
  url=${RML_MICROMAMBA_URL:-$micromamba_release}/micromamba-linux-${machine/x86_64/64}
  say "found no micromamba, mamba or conda; fetching $url"
  download "$url" "$part"
  download "$url.sha256" "$part.sha256"
  if [[ $(sha256sum <"$part" | head -c 64) != "$(head -c 64 "$part.sha256")" ]]; then
    rm "$part" "$part.sha256"
    die "$url does not match its published checksum"
  fi
  rm "$part.sha256"
  chmod +x "$part"
  mv "$part" "$deps/micromamba"
}

# package_manager create|install PREFIX PACKAGE...: these options mean the same to all three.
package_manager() {
  local program
  program=$(type -P micromamba || type -P mamba || type -P conda || echo "$deps/micromamba")
  [[ -x $program ]] || fetch_micromamba
  MAMBA_ROOT_PREFIX=$deps/mamba CONDA_PKGS_DIRS=$deps/packages XDG_CACHE_HOME=$deps/cache \
    CONDA_REGISTER_ENVS=false \
    "$program" "$1" --yes --quiet --prefix "$2" --override-channels --channel conda-forge "${@:3}" \
    >&2 || die "could not install into $2; run the command again to retry"
}

# ensure_environment PREFIX PACKAGE...
# A stamp lists what a finished install holds, and where, for an environment cannot be moved. One
# that only lacks packages gains them. Any other, an interrupted one included, is made afresh.
ensure_environment() (
  local prefix=$1 stamp=$1/.installed wanted action=create
  wanted=$(printf '%s\n' "$@")
  mkdir -p "$deps"
  exec 9>"$deps/lock"
  flock 9
  if [[ -f $stamp ]]; then
    [[ $(<"$stamp") != "$wanted" ]] || return 0
    grep --quiet --invert-match --line-regexp --fixed-strings "$wanted" "$stamp" || action=install
    rm "$stamp"
  fi
  [[ $action == install ]] || rm -rf "$prefix"
  say "installing from conda-forge into $prefix; the first time takes a few minutes"
  package_manager "$action" "$@"
  echo "$wanted" >"$stamp"
)

# ensure_environment_of PREFIX FILE
ensure_environment_of() {
  local packages
  mapfile -t packages < <(sed -n '/^dependencies:/,$ s/^ *- *\([^ #]*\).*/\1/p' "$2")
  ensure_environment "$1" "${packages[@]}"
}

# Lets any program load the validation layer. Its manifest gains the folder of its library, and its
# libstdc++, newer than many systems', gets a folder apart: the rest of lib/ would upset their tools.
# Vulkan's loader goes there too, since the system's may be older than the layer.
expose_validation_layer() {
  local name=VkLayer_khronos_validation.json manifest
  manifest=$(<"$env/share/vulkan/explicit_layer.d/$name")
  mkdir -p "$deps/layers"
  ln -sf ../env/lib/lib{stdc++.so.6,vulkan.so.1} "$deps/layers"
  echo "${manifest/\"libVkLayer/\""$env"/lib/libVkLayer}" >"$deps/layers/$name.$$"
  mv "$deps/layers/$name.$$" "$deps/layers/$name"
}

# PoCL brings an older LLVM than lavapipe's. Their "unique" symbols are shared by the whole process,
# whatever their versions, which crashes a program that has both. So PoCL's get other names.
rename_unique_symbols_of_llvm() {
  local names=$1/renamed-symbols library libraries=()
  for library in "$1"/lib/lib{LLVM,clang-cpp,pocl}*.so* "$1"/lib/pocl/*.so; do
    [[ -L $library || ! -f $library ]] || libraries+=("$library")
  done
  [[ ! -e $names && ${#libraries[@]} -gt 0 ]] || return 0
  nm --dynamic "${libraries[@]}" | sed -n 's/.* u \(_Z[A-Z]*4llvm[^@]*\).*/\1 \1_pocl/p' |
    grep --invert-match '_pocl_pocl$' | sort --unique >"$names.part"
  for library in "${libraries[@]}"; do
    # The file is a hard link into the cache of packages, so it is replaced, and not changed.
    "$env/bin/patchelf" --rename-dynamic-symbols "$names.part" --output "$library.part" "$library"
    mv "$library.part" "$library"
  done
  mv "$names.part" "$names"
}

# PoCL needs older libraries than ours, so its loader gets a folder apart for programs to link.
set_up_opencl() {
  # Version 7 makes its LLVM global to the process, which no renaming of those symbols cures.
  ensure_environment "$deps/opencl" pocl-cpu=6 ocl-icd
  rename_unique_symbols_of_llvm "$deps/opencl"
  mkdir -p "$deps/opencl/loader"
  ln -sf ../lib/libOpenCL.so.1 "$deps/opencl/loader"
}

# A libstdc++ or glibc that is too old for the environment's libraries fails at the link.
compilers_are_suitable() {
  "$CC" -x c -fsyntax-only - <<<'#include <stdio.h>' &&
    "$CXX" -x c++ - -x none -o "$deps/compiler-probe" -Wl,--no-as-needed -Wl,-rpath,"$env/lib" \
      "$env"/lib/lib{OpenEXR,tiff}.so <<<'static_assert(__GNUC__ >= 12); int main() {}'
} &>"$deps/compiler-probe.log"

choose_compilers() {
  CC=${CC:-gcc} CXX=${CXX:-g++}
  if ! compilers_are_suitable; then
    [[ $root != *" "* ]] || die "$CXX is not a g++ 12 or later that links the dependencies, and" \
      "conda-forge's cannot run from a path with spaces: install g++, or move the checkout"
    ensure_environment "$deps/compiler" gcc=12 gxx=12
    CC=$deps/compiler/bin/gcc CXX=$deps/compiler/bin/g++
  fi
}

# Lavapipe is added to the system's drivers, so the library still prefers a real GPU.
activate() {
  local lavapipe=("$env"/share/vulkan/icd.d/lvp_icd.*.json)
  export PATH=$env/bin:$PATH:$deps/abigail/usr/bin
  export RML_HOST_PACKAGES=$deps/host
  export RML_OIDN_PACKAGES=$deps/peers/oidn
  export RML_MESA_DIR=$deps/mesa
  export PYTHONNOUSERSITE=1
  export VK_ADD_DRIVER_FILES=${VK_ADD_DRIVER_FILES:+$VK_ADD_DRIVER_FILES:}${lavapipe[0]}
  export VK_ADD_LAYER_PATH=${VK_ADD_LAYER_PATH:+$VK_ADD_LAYER_PATH:}$deps/layers
  export LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$deps/layers
  export MESA_SHADER_CACHE_DIR=${MESA_SHADER_CACHE_DIR:-$deps/cache}
  export RML_CACHE_DIR=${RML_CACHE_DIR:-$deps/cache/kernels}
  export POCL_CACHE_DIR=${POCL_CACHE_DIR:-$deps/cache/pocl}
  export CCACHE_DIR=${CCACHE_DIR:-$deps/ccache}
  # Without these, ccache refuses every file that uses a precompiled header.
  export CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
}

set_up() {
  [[ $(uname -s) == Linux ]] || die "./dev needs Linux; see docs/building.md for plain CMake"
  [[ $root != *[,:\;]* ]] || die "the tools cannot work in a path with , : or ; in it: $root"
  ensure_environment_of "$env" "$root/environment.yml"
  set_up_opencl
  # It has the default denoiser's weights, and is the reference for the tests of the drop-in.
  ensure_environment "$deps/peers/oidn" openimagedenoise=2.5.1
  expose_validation_layer
  choose_compilers
  activate
  set_up_onnx
  set_up_dependencies
}
