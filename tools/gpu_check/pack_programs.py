"""Packs the programs, and every library that they need but for glibc's."""

import json
import platform
import re
import shutil
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
PROGRAMS = ("rml", "gpu-check")
OF_INTEROP = ("tests/interop_test", "samples/vulkan_interop", "samples/cuda_interop")
OF_GLIBC = re.compile(r"lib(c|m|dl|pthread|rt)\.so")
# The system's own come first, because its drivers depend on them. See `run` and remedies.cpp.
SPARE_RUNTIME = ("libstdc++.so.6", "libgcc_s.so.1")
SPARE_EGL = ("libEGL.so.1", "libGLdispatch.so.0")


def needed_libraries(program: Path) -> dict[str, Path]:
    listing = subprocess.check_output(["ldd", program], text=True)
    found = re.findall(r"^\s*(\S+) => (/.*) \(0x", listing, re.MULTILINE)
    return {name: Path(path) for name, path in found if not OF_GLIBC.match(name)}


def copy_binary(source: Path, target: Path, search_path: str, strip: str) -> None:
    """An RPATH, unlike a RUNPATH, goes before whatever LD_LIBRARY_PATH has of the same names."""
    target.parent.mkdir(parents=True, exist_ok=True)
    subprocess.run([strip, "--strip-unneeded", source, "-o", target], check=True)
    subprocess.run(["patchelf", "--force-rpath", "--set-rpath", search_path, target], check=True)
    target.chmod(0o755)


def oldest_glibc(binaries: list[Path]) -> str:
    minors = (re.findall(rb"\0GLIBC_2\.(\d+)", binary.read_bytes()) for binary in binaries)
    return f"2.{max(int(minor) for found in minors for minor in found)}"


def copy_licences(sources: list[Path], environment: Path, folder: Path) -> None:
    """Of each of the environment's packages that owns one of the files."""
    files = {source.resolve() for source in sources}
    for record in (environment / "conda-meta").glob("*.json"):
        package = json.loads(record.read_text())
        if files.isdisjoint(environment.resolve() / name for name in package["files"]):
            continue
        target = folder / record.stem
        target.mkdir(parents=True)
        (target / "SPDX").write_text(f"{package['license']}\n")
        texts = Path(package["extracted_package_dir"]) / "info/licenses"
        if texts.is_dir():
            shutil.copytree(texts, target, dirs_exist_ok=True)


def pack_programs(build: Path, environment: Path, egl: Path | None, root: Path) -> None:
    """Fills bin, lib and spare in `root`, and adds `run` and the libraries' licences."""
    libraries = needed_libraries(build / "bin/rml")
    plan = {f"bin/{name}": build / "bin" / name for name in PROGRAMS}
    plan |= {f"bin/{Path(name).name}": build / name for name in OF_INTEROP}
    plan |= {f"lib/{name}": path for name, path in libraries.items() if name not in SPARE_RUNTIME}
    plan |= {f"spare/c++/{name}": environment / "lib" / name for name in SPARE_RUNTIME}
    plan |= {f"spare/nvidia/{name}": egl / "lib" / name for name in SPARE_EGL if egl}

    cache = (build / "CMakeCache.txt").read_text()
    (strip,) = re.findall(r"^CMAKE_STRIP:FILEPATH=(.*)$", cache, re.MULTILINE)
    for name, source in plan.items():
        search_path = "$ORIGIN/../lib" if name.startswith("bin/") else "$ORIGIN"
        copy_binary(source, root / name, search_path, strip)
    shutil.copytree(HERE / "nvidia", root / "spare/nvidia", dirs_exist_ok=True)
    for prefix in filter(None, (environment, egl)):
        copy_licences(list(plan.values()), prefix, root / "licences")

    needs = f"{platform.machine()} Linux with glibc {oldest_glibc([root / name for name in plan])}"
    (root / "run").write_text((HERE / "run").read_text().replace("@PLATFORM@", needs))
    (root / "run").chmod(0o755)
