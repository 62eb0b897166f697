"""Packs the relocatable SDK, and an archive of it. `./dev package` runs it."""

import argparse
import os
import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from package.add_on import zip_add_on
from package.archive import write_tar_gz
from package.binaries import build_setting, newest_version
from package.bundle import Bundle
from package.licences import copy_licences
from package.pages import fit_pages

MOST_BYTES = 48 << 20  # Besides the weights, whose sizes are fixed, and the add-on's copy.


def files_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file() and not path.is_symlink())


def forget_folder(binary: Path, folder: Path) -> None:
    """Vulkan's loader would look for drivers and layers where it was installed on this machine, and
    libonnx names its sources."""
    known = os.fsencode(folder)
    binary.write_bytes(binary.read_bytes().replace(known, b"/dev/null".ljust(len(known), b"/")))


def pack_drop_in(bundle: Bundle, build: Path, root: Path) -> list[Path]:
    """Fills oidn/, whose links make a copy of it self-contained. Returns the binaries."""
    shutil.rmtree(root / "lib/radeonml-oidn")
    folder = root / "oidn"
    binaries = [folder / "libOpenImageDenoise.so.2", folder / "oidnDenoise"]
    for binary in binaries:
        bundle.copy_user(build / "oidn" / binary.name, binary, "$ORIGIN:$ORIGIN/radeonml")
    for name in ("libRadeonML.so.0", "radeonml"):
        (folder / name).symlink_to(f"../lib/{name}")
    return binaries


def pack_sdk(build: Path, environment: Path, root: Path) -> list[Path]:
    """Installs into `root`, and adds what the system may lack. Returns the binaries."""
    subprocess.run(
        ["cmake", "--install", build, "--prefix", root], check=True, stdout=subprocess.PIPE
    )
    # What a reader looks for first goes to the top.
    for entry in (root / "share/RadeonML").iterdir():
        entry.rename(root / entry.name)
    shutil.rmtree(root / "share")
    fit_pages(root)
    library = (root / "lib/libRadeonML.so").resolve()
    bundle = Bundle(build)
    bundle.make_private()
    bundle.copy_to(root / "lib/radeonml")
    bundle.copy_user(build / "lib" / library.name, library, "$ORIGIN/radeonml")
    bundle.copy_user(build / "bin/rml", root / "bin/rml", "$ORIGIN/../lib:$ORIGIN/../lib/radeonml")
    provider = root / "lib/libonnxruntime_providers_radeonml.so"
    bundle.copy_user(build / "lib" / provider.name, provider, "$ORIGIN:$ORIGIN/radeonml")
    binaries = [root / "bin/rml", library, provider, *sorted(root.glob("lib/radeonml/*.so"))]
    binaries += pack_drop_in(bundle, build, root)
    for binary in binaries:
        forget_folder(binary, environment)
        forget_folder(binary, environment.with_name("onnx"))
    copy_licences(bundle.libraries.values(), environment, root / "licences")
    shutil.copytree(environment / "share/licenses/libonnx", root / "licences/libonnx")
    shutil.copytree(root / "models/oidn", root / "licences/oidn-weights")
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
    args.output.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=args.output) as scratch:
        staged = Path(scratch).resolve() / name
        binaries = pack_sdk(args.build, args.environment, staged)
        glibc, libstdcxx = (newest_version(binaries, family) for family in ("GLIBC", "GLIBCXX"))
        own = sum(path.stat().st_size for path in files_in(staged) if path.suffix != ".tza")
        if own > MOST_BYTES:
            sys.exit(
                f"the SDK would have {own} bytes besides the weights, and may have {MOST_BYTES}"
            )
        zip_add_on(staged, version, staged / "blender/radeonml_blender.zip")
        size = sum(path.stat().st_size for path in files_in(staged))
        write_tar_gz(staged, name, archive, level=6)
        shutil.rmtree(root, ignore_errors=True)
        staged.rename(root)
    print(
        f"packed {root}: {size / 2**20:.1f} MiB, for glibc {glibc} and GLIBCXX_{libstdcxx}\n"
        f"packed {archive}: {archive.stat().st_size / 2**20:.1f} MiB",
        file=sys.stderr,
    )


if __name__ == "__main__":
    main()
