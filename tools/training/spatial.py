"""Open Image Denoise's base networks in PyTorch, frozen, with the library's exposure and curve."""

import struct
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

PU_WHITE = 0.192653254 * np.log(65504) + 0.998620152


def read_tza(path: Path) -> dict[str, Tensor]:
    data = path.read_bytes()
    (at,) = struct.unpack_from("<Q", data, 4)

    def take(layout: str) -> tuple[int, ...]:
        nonlocal at
        at += struct.calcsize(f"<{layout}")
        return struct.unpack_from(f"<{layout}", data, at - struct.calcsize(f"<{layout}"))

    weights = {}
    for _ in range(*take("I")):
        name = bytes(take("B" * take("H")[0])).decode()
        shape = take("I" * take("B")[0])
        (offset,) = take("x" * (len(shape) + 1) + "Q")
        values = np.frombuffer(data, np.float16, int(np.prod(shape)), offset)
        weights[name] = torch.tensor(values.astype(np.float32).reshape(shape))
    return weights


def exposure(color: Tensor) -> Tensor:
    """Of each image of a batch, whose sides are multiples of 16."""
    luminance = torch.tensor([0.212671, 0.715160, 0.072169]).view(1, 3, 1, 1)
    bins = functional.avg_pool2d((color.relu() * luminance).sum(1, keepdim=True), 16)
    logarithms = torch.where(bins > 1e-8, bins.log(), torch.nan)
    return (0.18 / logarithms.nanmean((2, 3), keepdim=True).exp()).nan_to_num(1)


def to_perceptual(y: Tensor) -> Tensor:
    """The line through black is longer than the library's, which bounds the gradient."""
    power = 1.64593172 * y.clamp(min=1e-4) ** 0.431384981 - 2.94139609e-3
    logarithm = 0.192653254 * (y + 6.26026094e-3).log() + 0.998620152
    return torch.where(y <= 3.22087631e-2, power * (y * 1e4).clamp(max=1), logarithm) / PU_WHITE


def from_perceptual(encoded: Tensor) -> Tensor:
    x = encoded.clamp(0, 1) * PU_WHITE
    power = ((x + 2.94139609e-3) / 1.64593172) ** (1 / 0.431384981)
    logarithm = ((x - 0.998620152) / 0.192653254).exp() - 6.26026094e-3
    return torch.where(x <= 0.370974749, power, logarithm)


class Spatial:
    """Denoises exposed colour with as many of the guides as its weights take."""

    def __init__(self, path: Path, dtype: torch.dtype = torch.float32) -> None:
        self.dtype = dtype
        self.weights = {
            name: x.to(dtype, memory_format=torch.channels_last) if x.dim() == 4 else x.to(dtype)
            for name, x in read_tza(path).items()
        }

    def layers(self, x: Tensor, *names: str) -> Tensor:
        for name in names:
            weight, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
            x = functional.conv2d(x, weight, bias, padding=1).relu()
        return x

    def __call__(self, color: Tensor, albedo: Tensor, normal: Tensor) -> Tensor:
        planes = [to_perceptual(color.relu()), albedo.clamp(0, 1), normal.clamp(-1, 1) / 2 + 0.5]
        image = torch.cat(planes[: self.weights["enc_conv0.weight"].shape[1] // 3], 1)
        skips = [image.to(self.dtype, memory_format=torch.channels_last)]
        x = self.layers(skips[0], "enc_conv0")
        for level in range(1, 5):
            skips.append(x := functional.max_pool2d(self.layers(x, f"enc_conv{level}"), 2))
        x = self.layers(x, "enc_conv5a", "enc_conv5b")
        for level in range(4, 0, -1):
            x = torch.cat([functional.interpolate(x, scale_factor=2), skips[level - 1]], 1)
            x = self.layers(x, f"dec_conv{level}a", f"dec_conv{level}b")
        return from_perceptual(self.layers(x, "dec_conv0").float().contiguous())
