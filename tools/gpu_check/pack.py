"""Packs the archive that tests and times a machine's GPUs. `./dev gpu-check` runs it."""

import argparse
import hashlib
import importlib.metadata
import json
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from benchmark import Reference
from networks import INPUT, Weight, write_networks
from pack_cases import pack_cases
from pack_frames import FRAMES
from pack_programs import HERE, keep_variant, pack_programs
from package.archive import write_tar_gz

CHECKOUT = HERE.parents[1]
MOST_BYTES = 36 << 20
MOST_BYTES_WITH_VARIANTS = 60 << 20
FIRST_OF_INPUTS = 1 << 32  # In the seeded stream, far past every weight.


@dataclass(frozen=True)
class Workload:
    """As `Workload` in bundle.h."""

    name: str
    network: str
    shape: tuple[int, ...]
    is_small: bool = False
    memory_bytes: int = 0
    is_built_in: bool = False
    input: str = INPUT


WORKLOADS = (
    Workload("unet-1920x1088", "unet", (1, 9, 1088, 1920), memory_bytes=3 << 29),
    Workload("resnet50", "resnet50", (1, 3, 224, 224)),
    Workload("encoder", "encoder", (1, 128, 384)),
    Workload("unet-3840x2160", "unet", (1, 9, 2160, 3840), memory_bytes=11 << 29),
    Workload("unet", "unet", (1, 9, 256, 256)),
    Workload("unet-48x32", "unet", (1, 9, 32, 48), is_small=True),
    Workload("upscale2x.onnx", "upscale2x", (1, 3, 540, 960), False, 1 << 30, True, "small"),
)


@dataclass(frozen=True)
class Program:
    """As `Program` in bundle.h."""

    name: str
    backend: str
    arguments: tuple[str, ...]
    needs_both_back_ends: bool = False


INTEROP = (
    Program("runs and state", "", ("interop_test", "-ts=any")),
    Program("replayed frames", "", ("interop_test", "-ts=queue")),
    Program("the application's device", "vulkan", ("interop_test", "-ts=vulkan")),
    Program("the application's stream", "cuda", ("interop_test", "-ts=cuda")),
    Program("sharing with Vulkan", "cuda", ("interop_test", "-ts=cuda-and-vulkan"), True),
    Program("the sample", "vulkan", ("vulkan_interop",)),
    Program("the sample", "cuda", ("cuda_interop",)),
)


def pack_networks(folder: Path) -> None:
    """The models without weights, their layers, and the answers that are small enough to carry."""
    for network in write_networks(folder, filled=False):
        weights = [asdict(weight) for weight in network.weights]
        description = {"input": INPUT, "weights": weights, "layers": network.layers}
        network.path.with_suffix(".json").write_text(json.dumps(description))
    for workload in WORKLOADS:
        if workload.is_built_in:
            shutil.copyfile(CHECKOUT / "models" / workload.name, folder / workload.name)
    with tempfile.TemporaryDirectory() as filled:
        references = {n.path.stem: Reference(n) for n in write_networks(Path(filled))}
        for workload in WORKLOADS:
            if workload.memory_bytes == 0:
                x = Weight(FIRST_OF_INPUTS, workload.shape, 1).values()
                np.save(folder / workload.name, references[workload.network].run(x))


def describe_commit() -> str:
    command = ["git", "-C", str(CHECKOUT), "describe", "--always", "--dirty", "--abbrev=12"]
    if not (CHECKOUT / ".git").exists():
        return "unknown"
    return subprocess.check_output(command, text=True).strip()


def copy_documents(root: Path) -> None:
    shutil.copyfile(CHECKOUT / "docs/gpu-check.md", root / "README.md")
    shutil.copyfile(CHECKOUT / "LICENSE", root / "LICENSE")
    onnx = importlib.metadata.distribution("onnx")
    for name in ("LICENSE", "NOTICE"):
        text = onnx.read_text(f"licenses/{name}")
        if text is None:
            sys.exit(f"ONNX's {name} is missing, and must go with its cases")
        (root / f"cases/ONNX-{name}").write_text(text)


def link_duplicates(root: Path) -> None:
    """Many cases share an input, and tar stores the files of one inode once."""
    first: dict[bytes, Path] = {}
    for path in sorted(root.rglob("*.pb")):
        original = first.setdefault(hashlib.sha256(path.read_bytes()).digest(), path)
        if original != path:
            path.unlink()
            path.hardlink_to(original)


def write_archive(root: Path, archive: Path, most_bytes: int = MOST_BYTES) -> None:
    link_duplicates(root)
    write_tar_gz(root, root.name, archive, level=9)
    if (size := archive.stat().st_size) > most_bytes:
        archive.unlink()
        sys.exit(f"{archive.name} would have {size} bytes, and may have {most_bytes}")


def variant_name(text: str) -> str:
    if not re.fullmatch(r"\w[\w.-]*", text) or text == "current":
        raise argparse.ArgumentTypeError('use letters, digits, "_", "." and "-", but not "current"')
    return text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="where rml is built, and the archive goes")
    parser.add_argument("--environment", type=Path, required=True, help="that rml is built in")
    parser.add_argument("--egl", type=Path, required=True, help="an environment with libEGL")
    parser.add_argument("--keep", type=variant_name, help="only keep this build, as a variant")
    args = parser.parse_args()

    kept = args.build / "gpu-check-variants"
    if args.keep:
        keep_variant(args.build, kept / args.keep)
        print(f"kept {kept / args.keep}; each archive carries it until that folder is removed")
        return
    variants = sorted(path.name for path in kept.glob("*/"))

    archive = args.build / "gpu-check.tar.gz"
    archive.unlink(missing_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder) / "gpu-check"
        pack_programs(args.build, args.environment, args.egl, root)
        pack_networks(root / "networks")
        for name in variants:
            shutil.copytree(kept / name, root / "variants" / name)
            (root / "variants" / name / "radeonml").symlink_to("../../lib/radeonml")
        contents: dict[str, Any] = {
            "commit": describe_commit(),
            "first_of_inputs": FIRST_OF_INPUTS,
            "workloads": [asdict(workload) for workload in WORKLOADS],
            "frames": [asdict(frame) for frame in FRAMES],
            "variants": variants,
            "interop": [asdict(program) for program in INTEROP],
            **pack_cases(args.build, root),
        }
        (root / "contents.json").write_text(json.dumps(contents, indent=2))
        shutil.copyfile(HERE / "time_pytorch.py", root / "time_pytorch.py")
        copy_documents(root)
        write_archive(root, archive, MOST_BYTES_WITH_VARIANTS if variants else MOST_BYTES)
    print(f"packed {archive}: {archive.stat().st_size / 2**20:.1f} MiB", flush=True)


if __name__ == "__main__":
    main()
