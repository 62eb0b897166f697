"""What the temporal networks are trained to lower."""

import torch
from torch import Tensor
from torch.nn import functional

from packs import DARK, box

AXES = (1, 2, 3)


def squares(a: Tensor, b: Tensor) -> Tensor:
    """Of the differences at each pixel, mostly as a display shows them."""
    x, y = (light.relu() + 1e-3 for light in (a, b))
    shown = (x / (1 + x)) ** (1 / 2.2) - (y / (1 + y)) ** (1 / 2.2)
    return (shown**2 + 0.006 * (x.log1p() - y.log1p()) ** 2).mean(1, keepdim=True) + 1e-6


def error(light: Tensor, reference: Tensor, its_squares: Tensor) -> Tensor:
    """It also compares the light of regions, which a tone map would let their lamps lose."""
    x, y = (functional.avg_pool2d(image.relu(), 16) + DARK for image in (light, reference))
    return its_squares.mean(AXES) + 0.0015 * (x / y).log().abs().mean(AXES)


def losses(result: Tensor, alone: Tensor, reference: Tensor, last: Tensor | None) -> Tensor:
    """For each image of a batch of exposed light.

    A decibel counts the same in all images, but more where the whole result, or a spot of it, is
    worse than `alone`. A change from the `last` result is flicker, wherever that was about right.
    """
    own_squares, usual_squares = squares(result, reference), squares(alone, reference)
    usual = error(alone, reference, usual_squares)
    change = torch.log(error(result, reference, own_squares) / usual)
    extra = (box(own_squares, 1) - 3 * box(usual_squares, 1)).relu()
    if last is not None:
        was_right = box(squares(last, reference), 2) < 1.2 * box(usual_squares, 2)
        extra = extra + 0.5 * squares(result, last) * was_right
    return change + 6 * (change - 0.015).relu() + extra.mean(AXES) / usual
