"""Packs the programs, and every library that they need but for glibc's."""

import platform
import shutil
from pathlib import Path

from package.binaries import CXX_RUNTIME, copy_binary, newest_version
from package.bundle import bundled_libraries, copy_bundle
from package.licences import copy_licences

HERE = Path(__file__).resolve().parent
OF_A_VARIANT = ("rml", "gpu-check-worker")
PROGRAMS = ("gpu-check", *OF_A_VARIANT)
OF_INTEROP = ("tests/interop_test", "samples/vulkan_interop", "samples/cuda_interop")
# Those that the frames, the tests and the samples need.
WEIGHTS = (
    "rt_hdr.tza",
    "rt_hdr_alb_nrm.tza",
    "rt_hdr_alb_nrm_small.tza",
    "LICENSE.txt",
    "NOTICE.txt",
)
SPARE_EGL = ("libEGL.so.1", "libGLdispatch.so.0")


def keep_variant(build: Path, folder: Path) -> None:
    """Copies the library and the programs that time it, to go into the archive's variants/NAME."""
    shutil.rmtree(folder, ignore_errors=True)
    for file in ("lib/libRadeonML.so.0", *(f"bin/{name}" for name in OF_A_VARIANT)):
        copy_binary(build, build / file, folder / Path(file).name, "$ORIGIN:$ORIGIN/../../lib")


def pack_programs(build: Path, environment: Path, egl: Path | None, root: Path) -> None:
    """Fills bin, lib and spare in `root`, and adds `run` and the libraries' licences."""
    copy_bundle(build, root / "lib")
    copy_binary(build, build / "lib/libRadeonML.so.0", root / "lib/libRadeonML.so.0", "$ORIGIN")
    (weights := root / "lib/radeonml/weights").mkdir(parents=True)
    for name in WEIGHTS:
        shutil.copyfile(build / "lib/radeonml/weights" / name, weights / name)
    for program in [*(f"bin/{name}" for name in PROGRAMS), *OF_INTEROP]:
        copy_binary(build, build / program, root / "bin" / Path(program).name, "$ORIGIN/../lib")

    # The system's own come first, because its drivers depend on them. See `run` and remedies.cpp.
    spares = {f"spare/c++/{name}": environment / "lib" / name for name in CXX_RUNTIME}
    spares |= {f"spare/nvidia/{name}": egl / "lib" / name for name in SPARE_EGL if egl}
    for name, source in spares.items():
        copy_binary(build, source, root / name, "$ORIGIN")
    shutil.copytree(HERE / "nvidia", root / "spare/nvidia", dirs_exist_ok=True)
    shared = [*bundled_libraries(build).values(), *spares.values()]
    for prefix in filter(None, (environment, egl)):
        copy_licences(shared, prefix, root / "licences")
    built = environment / "radeonml-dependencies/licences"
    shutil.copytree(built, root / "licences", dirs_exist_ok=True)

    binaries = [*root.glob("bin/*"), *root.rglob("*.so*")]
    needs = f"{platform.machine()} Linux with glibc {newest_version(binaries, 'GLIBC')}"
    (root / "run").write_text((HERE / "run").read_text().replace("@PLATFORM@", needs))
    (root / "run").chmod(0o755)
