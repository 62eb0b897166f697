"""Hatchling's hook, which adds the library of the packed SDK in $RML_SDK to the Python wheel."""

import os
import platform
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

from package.binaries import newest_version
from package.bundle import VULKAN_LOADER

# A manylinux tag names only a glibc, but stands for the libstdc++ of the systems that have it too.
GLIBC_WITH = {"3.4.29": 34, "3.4.30": 35, "3.4.31": 39, "3.4.32": 39, "3.4.33": 39}


def platform_tag(binaries: list[Path]) -> str:
    """Lets pip refuse a system that is too old to load the binaries."""
    glibc, libstdcxx = (newest_version(binaries, family) for family in ("GLIBC", "GLIBCXX"))
    if libstdcxx not in GLIBC_WITH:
        return f"linux_{platform.machine()}"
    minor = max(int(glibc.split(".")[1]), GLIBC_WITH[libstdcxx])
    return f"manylinux_2_{minor}_{platform.machine()}"


class SdkHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        sdk = Path(os.environ["RML_SDK"]).resolve()
        folder = sdk / "bin"
        binaries = ["RadeonML.dll", "onnxruntime_providers_radeonml.dll"]
        tag = "win_amd64"
        if not (folder / binaries[0]).exists():
            folder = sdk / "lib"
            binaries = [
                "libRadeonML.so.0",
                "libonnxruntime_providers_radeonml.so",
                f"radeonml/{VULKAN_LOADER}",
            ]
            tag = platform_tag([folder / name for name in binaries])
        # A wheel holds no links, so the library goes in once, under its soname.
        for name in (*binaries, "radeonml/weights"):
            build_data["force_include"][str((folder / name).resolve())] = f"radeonml/lib/{name}"
        licences = f"radeonml-{self.metadata.version}.dist-info/licenses"
        build_data["force_include"][str(sdk / "licences")] = licences
        build_data["pure_python"] = False
        build_data["tag"] = f"py3-none-{tag}"
