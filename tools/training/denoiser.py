"""The denoiser: a small U-Net that predicts how to average a pyramid of the frame's light."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

WIDTHS = (32, 48, 64, 48, 32)  # Of each level, which has half the resolution of the one before.
TAPS = 9
# The finest level also predicts two terms of the divisor, and a gain for each colour.
EXTRAS = 5
FIREFLY = 3  # Four stops above middle grey.


class Convolution(nn.Module):  # type: ignore[misc]
    """Its weights are a matrix, which is what the Muon optimiser takes."""

    def __init__(self, inputs: int, outputs: int, side: int = 3, gain: float = 1.2) -> None:
        super().__init__()
        terms = side * side * inputs
        self.shape = (outputs, side, side, inputs)
        self.weight = nn.Parameter(torch.randn(outputs, terms) * gain / terms**0.5)
        self.bias = nn.Parameter(torch.zeros(outputs))

    def forward(self, x: Tensor) -> Tensor:
        weight = self.weight.view(self.shape).permute(0, 3, 1, 2)
        return functional.conv2d(x, weight, self.bias, padding=self.shape[1] // 2)


def doubled(x: Tensor) -> Tensor:
    return functional.interpolate(x, scale_factor=2.0, mode="nearest")


def neighbours(x: Tensor, step: int, mode: str = "replicate") -> list[Tensor]:
    """`x` moved to each of 3x3 places that are `step` apart."""
    padded = functional.pad(x, [step] * 4, mode=mode)
    spans = [slice(0, -2 * step), slice(step, -step), slice(2 * step, None)]
    return [padded[:, :, rows, columns] for rows in spans for columns in spans]


def averaged(light: Tensor, logits: list[Tensor]) -> Tensor:
    """Each pixel becomes a mean of its neighbours, and of theirs in the averaged coarser level."""
    taps = neighbours(light, 1)
    if len(logits) > 1:
        taps += neighbours(doubled(averaged(functional.avg_pool2d(light, 2), logits[1:])), 2)
    shares = logits[0].softmax(1).split(1, 1)
    total = taps[0] * shares[0]
    for tap, share in zip(taps[1:], shares[1:], strict=True):
        total = total + tap * share
    return total


def without_fireflies(color: Tensor) -> Tensor:
    """Dims one or two bright pixels alone, of which even a tiny share would stain those around."""
    peak = color.amax(1, keepdim=True)
    around = neighbours(peak, 1, mode="constant")
    del around[TAPS // 2]
    first, second = torch.maximum(*around[:2]), torch.minimum(*around[:2])
    for other in around[2:]:
        first, second = first.maximum(other), second.maximum(first.minimum(other))
    limit = 2 * second + FIREFLY
    return color * (limit / peak.maximum(limit))


class Denoiser(nn.Module):  # type: ignore[misc]
    """Takes exposed linear colour, albedo and n/2 + 1/2. A guide that is missing is all zeros."""

    def __init__(self) -> None:
        super().__init__()
        sizes = [2 * TAPS + EXTRAS] + [2 * TAPS] * (len(WIDTHS) - 2) + [TAPS]
        self.entries = nn.ModuleList(Convolution(a, b) for a, b in pairwise((12, *WIDTHS)))
        self.encoders = nn.ModuleList(Convolution(w, w) for w in WIDTHS)
        self.bridges = nn.ModuleList(Convolution(b, a, 1, 0.7) for a, b in pairwise(WIDTHS))
        self.decoders = nn.ModuleList(Convolution(w, w) for w in WIDTHS[:-1])
        self.heads = nn.ModuleList(
            Convolution(w, size, 1, 0.05) for w, size in zip(WIDTHS, sizes, strict=True)
        )

    def predictions(self, x: Tensor) -> list[Tensor]:
        """Of each level, from the finest."""
        levels: list[Tensor] = []
        for entry, encoder in zip(self.entries, self.encoders, strict=True):
            x = entry(functional.avg_pool2d(x, 2) if levels else x).relu()
            levels.append(x := encoder(x).relu())
        for k in reversed(range(len(self.decoders))):
            levels[k] = self.decoders[k](levels[k] + doubled(self.bridges[k](levels[k + 1]))).relu()
        return [head(x).float().contiguous() for head, x in zip(self.heads, levels, strict=True)]

    def forward(self, color: Tensor, albedo: Tensor, normal: Tensor) -> Tensor:
        if not self.training:
            color = without_fireflies(color)
        brightness = [0.5 * (x + 0.02).log() for x in (color, color / (albedo + 0.1))]
        features = torch.cat(
            [brightness[0] + 0.8, brightness[1], 3 * albedo - 1, 2 * normal - 1], 1
        )
        if self.training:
            with torch.autocast("cpu", torch.bfloat16):
                finest, *coarser = self.predictions(
                    features.contiguous(memory_format=torch.channels_last)
                )
        else:
            finest, *coarser = self.predictions(features)
        logits, textured, plain, gain = finest.split([2 * TAPS, 1, 1, 3], 1)
        # Dividing out the albedo keeps texture from being averaged. A mirror wants none of that.
        divisor = albedo * (textured + 1).sigmoid() + (plain - 2).sigmoid() + 0.005
        light = averaged(color / divisor, [logits, *coarser])
        return light * divisor * (2 * gain.sigmoid())
