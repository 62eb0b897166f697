"""The shared libraries that go with our programs to another Linux machine."""

from pathlib import Path

from package.binaries import copy_binary, needed_libraries

VULKAN_LOADER = "libvulkan.so.1"


def bundled_libraries(build: Path) -> dict[str, Path]:
    """Those of `rml`'s picture formats, and the spare loader. The library itself needs none."""
    libraries = needed_libraries(build / "bin/rml")
    del libraries["libRadeonML.so.0"]
    return libraries | {VULKAN_LOADER: (build / "lib/radeonml" / VULKAN_LOADER).resolve()}


def copy_bundle(build: Path, folder: Path) -> None:
    for soname, source in bundled_libraries(build).items():
        copy_binary(build, source, folder / soname, "$ORIGIN")
