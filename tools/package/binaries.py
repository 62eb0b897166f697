"""Reads what ELF files need, and copies them to run from anywhere."""

import re
import subprocess
from collections.abc import Iterable
from pathlib import Path

OF_GLIBC = re.compile(r"lib(c|m|dl|pthread|rt)\.so")
CXX_RUNTIME = ("libstdc++.so.6", "libgcc_s.so.1")


def build_setting(build: Path, name: str) -> str:
    """An entry of CMake's cache."""
    (value,) = re.findall(rf"^{name}:\w+=(.*)$", (build / "CMakeCache.txt").read_text(), re.M)
    return str(value)


def needed_libraries(binary: Path) -> dict[str, Path]:
    """All that it loads, directly or not, but for the C and C++ runtimes."""
    listing = subprocess.check_output(["ldd", binary], text=True)
    if missing := re.findall(r"(\S+) => not found", listing):
        raise RuntimeError(f"{binary} needs {', '.join(missing)}")
    found = re.findall(r"^\s*(\S+) => (/.*) \(0x", listing, re.MULTILINE)
    return {
        name: Path(path)
        for name, path in found
        if not (OF_GLIBC.match(name) or name in CXX_RUNTIME)
    }


def dynamic_symbols(nm: str, which: str, binaries: Iterable[Path]) -> set[tuple[str, str]]:
    """The name and the version, which may be empty, of those "defined" or "undefined"."""
    command = [nm, "--dynamic", f"--{which}-only", "--format=posix", *map(str, binaries)]
    listing = subprocess.check_output(command, text=True)
    return set(re.findall(r"^([^\s@/]+)@*(\S*) \w ", listing, re.MULTILINE))


def copy_binary(build: Path, source: Path, target: Path, search_path: str) -> None:
    """An RPATH, unlike a RUNPATH, goes before whatever LD_LIBRARY_PATH has of the same names."""
    target.parent.mkdir(parents=True, exist_ok=True)
    strip = build_setting(build, "CMAKE_STRIP")
    subprocess.run([strip, "--strip-unneeded", source, "-o", target], check=True)
    edit = ["--force-rpath", "--set-rpath", search_path] if search_path else ["--remove-rpath"]
    subprocess.run(["patchelf", *edit, target], check=True)
    target.chmod(0o755)


def newest_version(binaries: Iterable[Path], family: str) -> str:
    """Of the symbols of "GLIBC" or "GLIBCXX" that they use: the oldest runtime that will do."""
    pattern = re.compile(rb"\0" + family.encode() + rb"_([\d.]+)(?=\0)")
    found = {version for binary in binaries for version in pattern.findall(binary.read_bytes())}
    return str(max(found, key=lambda version: [*map(int, version.split(b"."))]).decode())
