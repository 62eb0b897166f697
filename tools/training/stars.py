"""Fixed rules for small lights, which training does not find by itself."""

import torch
from torch import Tensor
from torch.nn import functional

from packs import (
    COUNT,
    OWN,
    VARIANCE,
    box,
    brightest,
    brightness,
    enlarged,
    grey,
    halved,
    neighbours,
)


class Stars:
    """Finds the lights that only one of two frames has at a pixel.

    A sky has no vectors, so under a moving camera its stars would leave trails. No gradient leads
    away from those, since a trail looks no better until it is nearly gone. The lists have an item
    for each candidate.
    """

    def __init__(self, pack: Tensor, candidates: list[Tensor], exposure: Tensor) -> None:
        own = brightness(pack[:, OWN] * exposure)
        gathered, *others = (brightness(grey(x, exposure)) for x in (pack, *candidates))
        self.noisy_part = box(((others[-1] - gathered).abs() > 0.1).float(), 3)
        quietness, beside = (3.5 - 5 * self.noisy_part).clamp(0, 1), brightest(own)
        # How far a candidate outshines all that is beside it in the own frame, or the reverse.
        self.spikes = [torch.maximum(x - beside, own - brightest(x)) for x in others]
        # 1 where a light comes or goes in a region that is otherwise free of noise.
        self.passing = [quietness * (spike * 1.6 - 0.6).clamp(0, 1) for spike in self.spikes]
        self.changing = quietness * ((others[0] - own).abs() * 1.6 - 0.6).clamp(0, 1)
        self.points = [(x - box(x, 2) - 0.3).clamp(0, 1) for x in (own, others[0])]

    def are_moving(self, sky: Tensor) -> Tensor:
        """1 in a region where many stars pass.

        Still stars that few samples hit also seem to pass, but fit better unshifted than shifted.
        """

        def regional(x: Tensor) -> Tensor:
            return box(functional.avg_pool2d(halved(x), 8), 1)

        own, other = (x * sky for x in self.points)
        fit, left, right, above, below = (regional(own * x) for x in (other, *neighbours(other)))
        shifted = torch.maximum(torch.maximum(left, right), torch.maximum(above, below))
        stillness = (fit - shifted).relu() / (regional(own * own + other * other) / 2 + 1e-6)
        changing = regional(self.changing * sky)
        passing = regional(self.passing[0] * sky) - 1.5 * stillness * changing
        return (enlarged(passing, 16) / (enlarged(changing, 16) + 1e-6) * 7 - 2).clamp(0, 1)


def frozen_part(level: Tensor, variance: Tensor, grain: float, most_variance: float) -> Tensor:
    """The part of the pixels around that differ from their neighbour, but not between frames."""
    is_frozen = ((level - neighbours(level)[0]).abs() > grain) & (variance < most_variance)
    return box(is_frozen.float(), 3)


def steady(pack: Tensor, spike: Tensor, exposure: Tensor) -> Tensor:
    """1 where the frames agree on light that the denoiser has taken for a firefly.

    `spike` is the logarithm of what it took away. Frames with the same noise agree on everything.
    """
    level, variance = brightness(grey(pack, exposure)), pack[:, VARIANCE]
    others = pack[:, COUNT] - 1
    # The variance of a firefly is as large as the number of the other frames.
    agreement = (2 - 8 * variance / (others + 1e-6)).clamp(0, 1) * (others * 10).clamp(0, 1)
    evidence = agreement * (frozen_part(level, variance, 0.1, 1e-3) < 0.3)
    return (spike - 1.2).clamp(0, 1) * (1.5 - 2.5 * variance).clamp(0, 1) * evidence


def stray(pack: Tensor, surprise: Tensor) -> Tensor:
    """1 where a pixel has its light from the firefly of one other frame.

    `surprise` is the logarithm of the own frame's light over the pack's.
    """
    alone = pack[:, VARIANCE] / (pack[:, COUNT] - 1 + 1e-6)
    return (alone * 2 - 0.6).clamp(0, 1) * (-surprise - 0.5).clamp(0, 1)


def unspiked(denoised: Tensor, alone: Tensor) -> Tensor:
    """The shift, never upwards, to what a pixel's surroundings or its own frame could explain.

    Resampling spreads a firefly over several pixels, which the denoiser then takes for a lamp. All
    three are logarithms of grey levels.
    """
    return (torch.maximum(box(denoised, 2), brightest(alone)) + 0.5 - denoised).clamp(max=0)
