"""Compares the lighting of a pack with that of another frame, in cells of 4 x 4 pixels."""

import torch
from torch import Tensor

from packs import COLOR, box, brightness, enlarged, halved, mean

SIDE = 4
# Noise explains a change whose square is up to this many times its variance.
EXPLAINED = 1.5


def cells(x: Tensor) -> Tensor:
    return halved(halved(x))


class Lighting:
    """How the other frame's light differs from the pack's, as logarithms.

    The methods' `follows` is the share of the regional change that is undone.
    """

    def __init__(self, pack: Tensor, other: Tensor, exposure: Tensor) -> None:
        own, theirs = (x[:, COLOR] * exposure for x in (pack, other))
        of_pixels = brightness(theirs) - brightness(own)
        # A firefly upsets the first of these, and unequal noise the second.
        self.changes = brightness(cells(theirs)) - brightness(cells(own)), cells(of_pixels)
        spread = cells(of_pixels * of_pixels) - self.changes[1] * self.changes[1]
        self.variance = spread.relu() / SIDE**2 + 1e-4
        self.regional = box(self.changes[0].clamp(-1, 1), 1)

    def gain(self, follows: Tensor) -> Tensor:
        """The factor that lights the other frame as the pack is lit."""
        return (enlarged(-self.regional, SIDE) * follows).exp()

    def excess(self, follows: Tensor) -> Tensor:
        """How far the squared change that the gain leaves exceeds noise, in variances."""

        def unexplained(a: Tensor, b: Tensor) -> Tensor:
            ratio = torch.minimum(torch.minimum(a * a, b * b), a * b).relu() / self.variance
            # This mean is geometric, so that a single cell counts for little.
            around = box((mean(ratio) + 1).log(), 1).exp() - 1
            return enlarged((around - EXPLAINED).relu(), SIDE)

        whole = unexplained(*self.changes)
        rest = unexplained(*(change - self.regional for change in self.changes))
        return whole + (rest - whole) * follows


def relit(color: Tensor, gain: Tensor) -> Tensor:
    """The gain does not see negative light, which would therefore grow in a history."""
    return color + color.relu() * (gain - 1)
