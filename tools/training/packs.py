"""What the temporal networks work on, and the arithmetic that they share.

A *pack* has 16 channels. The first ten are the means of colour, alpha, albedo and normal over the
samples that a pixel has gathered. Then come the logarithm of its depth and its grey level, both of
its own frame alone. The last four describe the frames that it has gathered: the relative variance
of their light, how many frames they are worth, the variance of their guides, and how much
resampling has blurred them, in square pixels. Sides are multiples of 16.
"""

import torch
from torch import Tensor
from torch.nn import functional

COLOR, ALPHA, ALBEDO, NORMAL = slice(0, 3), slice(3, 4), slice(4, 7), slice(7, 10)
MEANS, GUIDES = slice(0, 10), slice(4, 10)
DEPTH, OWN, VARIANCE, COUNT, GUIDE_VARIANCE, BLUR = (slice(k, k + 1) for k in range(10, 16))
CHANNELS = 16
# The logarithm that stands for the background, or for no depth at all.
FAR = 11.0
# Exposed light below this is nearly black.
DARK = 0.03


def packed(color: Tensor, albedo: Tensor, normal: Tensor, depth: Tensor) -> Tensor:
    """Of one frame, as the library makes it."""
    zero, one = torch.zeros_like(depth), torch.ones_like(depth)
    means = [color, one, albedo.clamp(0, 1), normal.clamp(-1, 1)]
    return torch.cat([*means, depth, mean(color), zero, one, zero, zero], 1)


def mean(x: Tensor) -> Tensor:
    """Over three channels."""
    return (x[:, 0:1] + x[:, 1:2] + x[:, 2:3]) * (1 / 3)


def grey(pack: Tensor, exposure: Tensor) -> Tensor:
    """The exposed grey level of the samples so far."""
    return mean(pack[:, COLOR]) * exposure


def energy(x: Tensor) -> Tensor:
    """Of one channel, or of the guides."""
    squares = x * x
    return squares if x.shape[1] == 1 else mean(squares[:, 0:3]) + mean(squares[:, 3:6])


def length(x: Tensor) -> Tensor:
    return x[:, 0:1].abs() + x[:, 1:2].abs()


def lifted(light: Tensor) -> Tensor:
    """Exposed light that is safe to divide by, and to square."""
    return light.clamp(0, 1e6) + DARK


def brightness(light: Tensor) -> Tensor:
    return lifted(light).log()


def squashed(x: Tensor) -> Tensor:
    return x / (1 + x.abs())


def magnitude(x: Tensor) -> Tensor:
    """As a feature, which tells small values apart as well as large ones."""
    return (x + 0.02).log() * 0.4 + 0.4


def roughness(light: Tensor) -> Tensor:
    """The noise or the detail at each pixel of a grey image."""
    return magnitude((brightness(light) - box(brightness(light), 1)).abs() * 2)


def share(logit: Tensor) -> Tensor:
    """It reaches 0, since any share of a lamp would be a ghost of it."""
    soft = logit.sigmoid()
    exact = (soft * 1.02 - 0.01).clamp(0, 1)
    # Training can still bring back a share that has reached an end.
    return soft + (exact - soft).detach() if logit.requires_grad else exact


def box(x: Tensor, radius: int) -> Tensor:
    return functional.avg_pool2d(x, 2 * radius + 1, 1, radius, count_include_pad=False)


def neighbours(x: Tensor) -> list[Tensor]:
    """The pixels to the left, to the right, above and below."""
    wide = functional.pad(x, (1, 1, 1, 1), "replicate")
    return [wide[..., 1:-1, :-2], wide[..., 1:-1, 2:], wide[..., :-2, 1:-1], wide[..., 2:, 1:-1]]


def brightest(x: Tensor) -> Tensor:
    """Of each pixel and the eight around it."""
    wide = functional.pad(x, (1, 1, 1, 1), "replicate")
    rows = torch.maximum(torch.maximum(wide[..., :-2, :], wide[..., 2:, :]), wide[..., 1:-1, :])
    return torch.maximum(torch.maximum(rows[..., :-2], rows[..., 2:]), rows[..., 1:-1])


def halved(x: Tensor) -> Tensor:
    return functional.avg_pool2d(x, 2)


def enlarged(x: Tensor, factor: int) -> Tensor:
    large: Tensor = functional.interpolate(x, scale_factor=factor, mode="bilinear")
    return large
