"""Packs what the filters are timed with."""

import runpy
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

TZA = "networks/made_up.tza"

# The input and output channels of each layer of Open Image Denoise's base network, with guides.
TZA_LAYERS = {
    "enc_conv0": (9, 32),
    "enc_conv1": (32, 32),
    "enc_conv2": (32, 48),
    "enc_conv3": (48, 64),
    "enc_conv4": (64, 80),
    "enc_conv5a": (80, 96),
    "enc_conv5b": (96, 96),
    "dec_conv4a": (160, 112),
    "dec_conv4b": (112, 112),
    "dec_conv3a": (160, 96),
    "dec_conv3b": (96, 96),
    "dec_conv2a": (128, 64),
    "dec_conv2b": (64, 64),
    "dec_conv1a": (73, 64),
    "dec_conv1b": (64, 32),
    "dec_conv0": (32, 3),
}


@dataclass(frozen=True)
class Frame:
    """As `Frame` in bundle.h."""

    name: str
    filter: str
    weights: str
    width: int
    height: int
    is_small: bool = False
    memory_bytes: int = 0


FILTERS = {"denoiser": ("denoiser", ""), "tza": ("denoiser", TZA), "upscaler": ("upscaler", "")}
FRAMES = (
    *(
        Frame(f"{name}-{width}x{height}", *kind, width, height, memory_bytes=memory_bytes)
        for width, height, memory_bytes in ((1920, 1080, 1 << 30), (3840, 2160, 2 << 30))
        for name, kind in FILTERS.items()
    ),
    # The upscaler has the fewest kernels for a software device to compile.
    Frame("upscaler-48x32", *FILTERS["upscaler"], 48, 32, is_small=True),
)


def made_up_weights() -> dict[str, NDArray[np.float16]]:
    """Each layer has a gain of 1, so the output stays in range. Five levels compress well."""
    random = np.random.default_rng(0)
    weights = {}
    for name, (inputs, outputs) in TZA_LAYERS.items():
        levels = random.integers(-1, 4, (outputs, inputs, 3, 3))
        weights[f"{name}.weight"] = (levels / (9 * inputs)).astype(np.float16)
        weights[f"{name}.bias"] = random.uniform(-0.01, 0.01, outputs).astype(np.float16)
    return weights


def pack_frames(checkout: Path, root: Path) -> list[dict[str, Any]]:
    """Writes the made-up .tza file, and returns the `frames` of contents.json."""
    encoded = runpy.run_path(str(checkout / "tests/filter/tza.py"))["encoded"]
    (root / TZA).write_bytes(encoded(made_up_weights()))
    return [asdict(frame) for frame in FRAMES]
