"""Collects the licences of the libraries that we pass on."""

import json
import shutil
from collections.abc import Iterable
from pathlib import Path

# No library of theirs is loaded, but their code is in ours.
COMPILED_IN = (
    "cli11",
    "fmt",
    "libvulkan-headers",
    "nlohmann_json",
    "onnxruntime-cpp",
    "opencl-headers",
    "vulkan-memory-allocator",
)
# What a licence wants said by whoever passes on the binaries.
NOTICES = {
    "libjpeg-turbo": "This software is based in part on the work of the Independent JPEG Group.",
}


def copy_licences(
    sources: Iterable[Path], environment: Path, folder: Path, compiled_in: Iterable[str] = ()
) -> None:
    """Of each of the environment's packages that owns one of the files, or is compiled in.

    `compiled_in` has globs of further such packages, with their versions.
    """
    files, prefix = {source.resolve() for source in sources}, environment.resolve()
    for record in (environment / "conda-meta").glob("*.json"):
        package = json.loads(record.read_text())
        owned = (prefix / name for name in package["files"])
        is_compiled_in = package["name"] in COMPILED_IN or any(map(record.match, compiled_in))
        if not is_compiled_in and files.isdisjoint(owned):
            continue
        target = folder / record.stem
        target.mkdir(parents=True)
        (target / "SPDX").write_text(f"{package['license']}\n")
        if notice := NOTICES.get(package["name"]):
            (target / "NOTICE").write_text(f"{notice}\n")
        texts = Path(package["extracted_package_dir"]) / "info/licenses"
        if texts.is_dir():
            shutil.copytree(texts, target, dirs_exist_ok=True)
