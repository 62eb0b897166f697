"""Packs the SDK for Windows, and a zip of it. `./dev package --windows` runs it."""

import argparse
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from package.add_on import zip_add_on
from package.binaries import build_setting
from package.layout import install, report, staging
from package.licences import NOTICES, copy_licences

CARRIED = ("bin/rml.exe", "bin/RadeonML.dll", "bin/radeonml/**/*")  # By the Blender add-on.
# The packages whose code the compiler adds to each binary.
RUNTIMES = (
    "lib*-devel_win-64-*",
    "mingw-w64-ucrt-x86_64-crt-*",
    "mingw-w64-ucrt-x86_64-winpthreads-*",
)


def listed(option: str, binary: Path) -> list[str]:
    """The names of its "exports", or of the DLLs of its "imports"."""
    listing = subprocess.check_output(["llvm-readobj", f"--coff-{option}", binary], text=True)
    return re.findall(r"^  Name: (.+)$", listing, re.MULTILINE)


def write_import_library(dll: Path, library: Path) -> None:
    """In Microsoft's format, which MinGW reads too. MSVC's linker can drop parts of MinGW's own."""
    with tempfile.NamedTemporaryFile("w", suffix=".def") as definition:
        definition.write("\n".join([f"LIBRARY {dll.name}", "EXPORTS", *listed("exports", dll)]))
        definition.flush()
        options = ["-m", "i386:x86-64", "-d", definition.name, "-l", str(library)]
        subprocess.run(["llvm-dlltool", *options], check=True)


def pack_sdk(build: Path, environment: Path, compiler: Path, root: Path) -> None:
    install(build, root, "first_steps_windows.md")
    binaries = [*root.glob("bin/*.dll"), *root.glob("bin/*.exe")]
    subprocess.run([build_setting(build, "CMAKE_STRIP"), *binaries], check=True)
    for name in ("RadeonML", "OpenImageDenoise"):
        write_import_library(root / f"bin/{name}.dll", root / f"lib/{name}.lib")
    copy_licences([], environment, root / "licences")
    copy_licences([], compiler, root / "licences", RUNTIMES)
    (root / "licences/libjpeg-turbo/NOTICE").write_text(f"{NOTICES['libjpeg-turbo']}\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="where rml.exe is built")
    parser.add_argument("--environment", type=Path, required=True, help="that gave the headers")
    parser.add_argument("--compiler", type=Path, required=True, help="the environment of MinGW")
    parser.add_argument("--output", type=Path, required=True, help="gets the folder and the zip")
    args = parser.parse_args()

    version = build_setting(args.build, "CMAKE_PROJECT_VERSION")
    name = f"RadeonML-{version}-windows-x86_64"
    root = args.output / "package-windows"
    with staging(root, name) as staged:
        pack_sdk(args.build, args.environment, args.compiler, staged)
        zip_add_on(staged, version, "windows-x64", CARRIED)
        archive = Path(shutil.make_archive(str(args.output / name), "zip", staged.parent, name))
    report(root, archive)


if __name__ == "__main__":
    main()
