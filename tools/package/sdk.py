"""Packs the relocatable SDK for Linux, and an archive of it. `./dev package` runs it."""

import argparse
import os
import platform
import shutil
import sys
from pathlib import Path

from package.add_on import zip_add_on
from package.archive import write_tar_gz
from package.binaries import build_setting, copy_binary, newest_version
from package.bundle import bundled_libraries, copy_bundle
from package.layout import files_in, install, report, staging
from package.licences import copy_licences

MOST_BYTES = 48 << 20  # Besides the weights, whose sizes are fixed, and the add-on's copy.
CARRIED = ("bin/rml", "lib/libRadeonML.so.0", "lib/radeonml/**/*")  # By the Blender add-on.
BLENDERS_MACHINES = {"x86_64": "x64", "aarch64": "arm64"}


def forget_folder(binary: Path, folder: Path) -> None:
    """Vulkan's loader would look for drivers and layers where it was installed on this machine."""
    known = os.fsencode(folder)
    binary.write_bytes(binary.read_bytes().replace(known, b"/dev/null".ljust(len(known), b"/")))


def pack_sdk(build: Path, environment: Path, root: Path) -> list[Path]:
    """Installs into `root`, and adds what the system may lack. Returns the binaries."""
    install(build, root, "first_steps.md")
    shutil.rmtree(root / "lib/radeonml-oidn")
    search_paths = {
        f"lib/{(root / 'lib/libRadeonML.so').resolve().name}": "",
        "lib/libonnxruntime_providers_radeonml.so": "$ORIGIN",
        "bin/rml": "$ORIGIN/../lib:$ORIGIN/../lib/radeonml",
        "oidn/libOpenImageDenoise.so.2": "$ORIGIN",
        "oidn/oidnDenoise": "$ORIGIN:$ORIGIN/radeonml",
    }
    for name, search_path in search_paths.items():
        copy_binary(build, build / name, root / name, search_path)
    # These links make a copy of the drop-in's folder self-contained.
    for name in ("libRadeonML.so.0", "radeonml"):
        (root / "oidn" / name).symlink_to(f"../lib/{name}")
    copy_bundle(build, root / "lib/radeonml")
    binaries = [*(root / name for name in search_paths), *root.glob("lib/radeonml/*.so*")]
    for binary in binaries:
        forget_folder(binary, environment)
    copy_licences(bundled_libraries(build).values(), environment, root / "licences")
    return binaries


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="where rml is built")
    parser.add_argument("--environment", type=Path, required=True, help="that rml is built in")
    parser.add_argument("--output", type=Path, required=True, help="gets package/ and the archive")
    args = parser.parse_args()

    version = build_setting(args.build, "CMAKE_PROJECT_VERSION")
    name = f"RadeonML-{version}-linux-{platform.machine()}"
    root, archive = args.output / "package", args.output / f"{name}.tar.gz"
    with staging(root, name) as staged:
        binaries = pack_sdk(args.build, args.environment, staged)
        glibc, libstdcxx = (newest_version(binaries, family) for family in ("GLIBC", "GLIBCXX"))
        own = sum(path.stat().st_size for path in files_in(staged) if path.suffix != ".tza")
        if own > MOST_BYTES:
            sys.exit(
                f"the SDK would have {own} bytes besides the weights, and may have {MOST_BYTES}"
            )
        zip_add_on(staged, version, f"linux-{BLENDERS_MACHINES[platform.machine()]}", CARRIED)
        write_tar_gz(staged, name, archive, level=6)
    report(root, archive, f", for glibc {glibc} and GLIBCXX_{libstdcxx}")


if __name__ == "__main__":
    main()
