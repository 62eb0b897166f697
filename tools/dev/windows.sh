# shellcheck shell=bash
# Sourced by ./dev: builds for Windows with MinGW-w64, and tests under Wine. See docs/windows.md.
# Everything here runs after set_up.

set_up_mingw() {
  # LLVM's tools write the import libraries, and its linker takes them as Microsoft's does.
  ensure_environment "$deps/mingw" gxx_impl_win-64=14 llvm-tools=22 lld=22
  PATH=$PATH:$deps/mingw/bin
  build_dependencies "$deps/windows" "library cli pictures" \
    -DCMAKE_TOOLCHAIN_FILE="$root/cmake/MinGW.cmake" -DRML_BUILD_PICTURE_LIBRARIES=ON
}

# pack_windows_sdk: leaves $build/package-windows and its zip.
pack_windows_sdk() {
  set_up_mingw
  prefixes="$deps/windows;$env" CC=x86_64-w64-mingw32-gcc CXX=x86_64-w64-mingw32-g++ \
    configure "$build/windows" -DCMAKE_TOOLCHAIN_FILE="$root/cmake/MinGW.cmake" \
    -DRML_BUILD_PICTURE_LIBRARIES=ON -DRML_BUILD_SAMPLES=OFF -DRML_BUILD_TESTS=OFF
  ninja -C "$build/windows" -j "$jobs" >&2
  PYTHONPATH=$root/tools python -B -m package.windows_sdk "$build/windows" --environment "$env" \
    --compiler "$deps/mingw" --output "$build"
}

# Debian's Wine finds its files from wherever it is unpacked, but for a script that starts its server.
fetch_wine() {
  local part=$deps/wine.part
  local zlib=$part/usr/lib/x86_64-linux-gnu/wine/x86_64-windows/zlib1.dll
  say "unpacking the system's package of Wine into $deps/wine"
  unpack_packages "$part" "" --reinstall wine64 libwine libz-mingw-w64 || return
  ln -sf wineserver64 "$part/usr/lib/wine/wineserver"
  # Installing the package would mark this DLL as one of Wine's own.
  cp "$part/usr/x86_64-w64-mingw32/lib/zlib1.dll" "$zlib"
  printf 'Wine builtin DLL' | dd of="$zlib" bs=32 seek=2 conv=notrunc,sync status=none
  mv "$part" "$deps/wine"
}

# set_up_wine: Wine, a display for its Vulkan, and a Python for Windows with what the wheel needs.
set_up_wine() {
  [[ -d $deps/wine ]] || fetch_wine || die "the tests for Windows need Debian's or Ubuntu's package of Wine"
  ensure_environment "$deps/xvfb" xorg-xvfb-server
  CONDA_SUBDIR=win-64 ensure_environment "$deps/windows/python" python=3.11
  # NumPy 2 calls functions that Wine 8 lacks.
  local packages=('numpy==1.26.*' 'ml_dtypes==0.5.*' "onnxruntime==$onnxruntime_version.*")
  once "$deps/windows/python/.pip" "${packages[*]}" pip_quietly install --root-user-action=ignore --upgrade \
    --platform win_amd64 --only-binary :all: --target "$deps/windows/python/Lib/site-packages" "${packages[@]}"
}

run_windows_tests() {
  pack_windows_sdk
  pack_wheel_of "$build/package-windows" "$build/wheel-windows"
  set_up_wine
  RML_BUILD=$build RML_DEPS=$deps PYTHONPATH=$root/tools:$root/tests/package \
    python -B -m unittest discover --verbose --start-directory "$root/tests/windows" --pattern '*_test.py'
}
