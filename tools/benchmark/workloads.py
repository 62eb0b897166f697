"""The models that are timed, and their inputs."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

import networks
from networks import INPUT, Builder, Network

from . import models
from .environments import CHECKOUT, full_size_model
from .repairs import write_valid_copy

Tensor = NDArray[Any]
Feeds = dict[str, Tensor]
Shapes = dict[str, tuple[int, ...]]

# The largest error, as a share of the largest output. Engines accumulate in different orders.
IN_FLOAT32 = 1e-4
IN_FLOAT16 = 1e-2
IN_INT8 = 3e-2  # A value near a tie rounds either way, and an output has 255 steps.


@dataclass(frozen=True)
class Growth:
    """A way to ten times the work: a factor for some axes of the inputs that have them."""

    of: str
    factors: dict[int, float]

    def applied_to(self, shapes: Shapes) -> Shapes:
        return {
            name: tuple(round(size * self.factors.get(axis, 1)) for axis, size in enumerate(shape))
            for name, shape in shapes.items()
        }


BATCH = Growth("batch", {0: 10})
PIXELS = Growth("pixels", {2: 2.5, 3: 4})
PIXELS_CHANNELS_LAST = Growth("pixels", {1: 2.5, 2: 4})
CACHE = Growth("cache", {2: 10})


@dataclass(frozen=True)
class Workload:
    name: str
    title: str
    path: Path
    feeds: Feeds  # In the model's order.
    growth: Growth | None
    tolerance: float = IN_FLOAT32
    network: Network | None = None  # Its layers, for PyTorch.
    float32_copy: Path | None = None  # For the peers, where the file is float16 and not valid.
    is_searched: bool = True  # Or else a peer keeps the first setting that is right.

    @property
    def is_onnx(self) -> bool:
        return self.path.suffix == ".onnx"

    @property
    def shapes(self) -> Shapes:
        return {name: x.shape for name, x in self.feeds.items()}

    def for_peers(self) -> "Workload":
        if self.float32_copy is None:
            return self
        feeds = {name: x.astype(np.float32) for name, x in self.feeds.items()}
        return replace(self, path=self.float32_copy, feeds=feeds)


def _uniform(shapes: Shapes, dtype: type[np.floating[Any]] = np.float32) -> Feeds:
    """From 0 to 1, like the inputs that `rml bench` makes up."""
    random = np.random.default_rng(0)
    return {name: random.random(shape, np.float32).astype(dtype) for name, shape in shapes.items()}


_NETWORKS = {
    "unet": ("U-Net, 256x256", PIXELS),
    "resnet50": ("ResNet-50", BATCH),
    "encoder": ("Encoder, 128 tokens", BATCH),
    "mobilenet": ("MobileNetV2", BATCH),
}


def of_network(network: Network) -> Workload:
    name = network.path.stem
    title, growth = _NETWORKS[name]
    feeds = {INPUT: np.random.default_rng(0).standard_normal(network.shape, np.float32)}
    return Workload(name, title, network.path, feeds, growth, network=network)


def _network(name: str, folder: Path) -> Workload:
    return of_network(getattr(networks, name)(Builder(folder / f"{name}.onnx", filled=True)))


def _compact(folder: Path) -> Workload:
    network = models.compact(Builder(folder / "compact.onnx", filled=True))
    feeds = _uniform({INPUT: network.shape})
    return Workload("compact", "Real-ESRGAN Compact, 256x256", network.path, feeds, PIXELS)


def _resnet18_int8(folder: Path) -> Workload:
    feeds, path = _uniform({INPUT: (1, 3, 224, 224)}), folder / "resnet18_int8.onnx"
    models.write_resnet18_int8(path, feeds[INPUT])
    return Workload("resnet18_int8", "ResNet-18, int8 QDQ", path, feeds, BATCH, IN_INT8)


def _lstm(folder: Path) -> Workload:
    network = models.lstm(Builder(folder / "lstm.onnx", filled=True))
    feeds, steps = _uniform({INPUT: network.shape}), Growth("steps", {0: 10})
    return Workload("lstm", "LSTM, 64 units, 3,000 steps", network.path, feeds, steps)


def _upscale(_: Path) -> Workload:
    feeds, path = _uniform({"small": (1, 3, 256, 256)}), CHECKOUT / "models/upscale2x.onnx"
    return Workload("upscale", "Our upscaler, 256x256", path, feeds, PIXELS)


def _mask_rcnn(_: Path) -> Workload:
    """It resizes its input, so more pixels are no more work. Untrained layers magnify rounding."""
    # The picture that `./dev full-size` checks it on.
    picture = Image.open(CHECKOUT / "samples/picture.png").convert("RGB").resize((640, 480))
    planes = np.asarray(picture, np.float32).transpose(2, 0, 1) / np.float32(255)
    feeds, path = {"image": np.ascontiguousarray(planes)}, full_size_model("mask_rcnn")
    title = "Mask R-CNN, 640x480"
    return Workload("mask_rcnn", title, path, feeds, None, tolerance=1e-3, is_searched=False)


def _decode(_: Path) -> Workload:
    past = _uniform({f"past_{i}": (1, 12, 100, 64) for i in range(12)})
    feeds, path = {"tokens": np.ones((1, 1), np.int64), **past}, full_size_model("distilgpt2")
    return Workload("decode", "DistilGPT-2, a token after 100", path, feeds, CACHE)


# Each takes a folder that it may write to.
OURS: dict[str, Callable[[Path], Workload]] = {
    **{name: partial(_network, name) for name in _NETWORKS},
    "compact": _compact,
    "resnet18_int8": _resnet18_int8,
    "lstm": _lstm,
    "upscale": _upscale,
    "decode": _decode,
    "mask_rcnn": _mask_rcnn,
}
DEFAULT = ("unet", "resnet50", "encoder")


@dataclass(frozen=True)
class AmdModel:
    title: str
    file: str
    input: str
    side: int

    def workload(self, name: str, models: Path, folder: Path) -> Workload:
        title, path = f"AMD's {self.title}, {self.side}x{self.side}", models / self.file
        shape, growth = (1, self.side, self.side, 3), PIXELS_CHANNELS_LAST
        if path.suffix == ".pb":
            return Workload(name, title, path, _uniform({self.input: shape}), growth)
        write_valid_copy(path, copy := folder / f"{name}.onnx", shape)
        feeds = _uniform({self.input: shape}, np.float16)
        return Workload(name, title, path, feeds, growth, IN_FLOAT16, float32_copy=copy)


AMD = {
    "amd_denoise": AmdModel("denoiser", "denoise_c3_ldr_float16.onnx", "input", 256),
    "amd_upscale": AmdModel("upscaler", "upscale2x_c3_rt_f16.onnx", "input", 256),
    "amd_upscale_fast": AmdModel("fast upscaler", "upscale2x_fast.pb", "Graph/inputs", 256),
    "amd_esrgan": AmdModel("ESRGAN", "esrgan-03x2x32-273866.pb", "Generator/inputs", 128),
}
