"""Finds the NVRTC that pip installs with the `cuda` extra, where no dynamic loader looks."""

import importlib.util
import os
import sys
from pathlib import Path

# Within the namespace package `nvidia`: CUDA 13's folder, and then CUDA 12's.
if sys.platform == "win32":
    _FOLDERS, _FILES, _LOADER_PATH = ("cu13/bin/x86_64", "cuda_nvrtc/bin"), "nvrtc64_*.dll", "PATH"
else:
    _FOLDERS, _FILES, _LOADER_PATH = (
        ("cu13/lib", "cuda_nvrtc/lib"),
        "libnvrtc.so.*",
        "LD_LIBRARY_PATH",
    )


def _packaged() -> list[str]:
    spec = importlib.util.find_spec("nvidia")
    roots = spec.submodule_search_locations if spec else None
    return [str(Path(root, folder)) for folder in _FOLDERS for root in roots or ()]


def search_path() -> str:
    """The list for rmlSetNvrtcPath. What the user's environment names outranks the packages."""
    folders = [*os.environ.get(_LOADER_PATH, "").split(os.pathsep), *_packaged()]
    found = [folder for folder in folders if folder and any(Path(folder).glob(_FILES))]
    return os.pathsep.join(filter(None, [os.environ.get("RML_NVRTC_PATH"), *found]))
