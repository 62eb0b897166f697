"""Finds the small lights that only one of two frames has at a pixel.

A sky has no vectors, so under a moving camera its stars would leave trails. Training does not
remove those, since a trail looks no better until it is nearly gone. So this is a fixed rule.
"""

import torch
from torch import Tensor
from torch.nn import functional

from packs import COLOR, OWN, box, brightest, brightness, enlarged, mean


class Lamps:
    """Its lists have an item for each candidate."""

    def __init__(self, pack: Tensor, candidates: list[Tensor], exposure: Tensor) -> None:
        greys = [pack[:, OWN], *(mean(x[:, COLOR]) for x in (pack, *candidates))]
        own, gathered, *others = (brightness(grey * exposure) for grey in greys)
        self.noisy_part = box(((others[-1] - gathered).abs() > 0.1).float(), 3)
        is_quiet, beside = (2.75 - 5 * self.noisy_part).clamp(0, 1), brightest(own)
        # How far a candidate outshines all that is beside it in the own frame, or the reverse.
        self.spikes = [torch.maximum(x - beside, own - brightest(x)) for x in others]
        # 1 where a light comes or goes in a region that is otherwise free of noise.
        self.passing = [is_quiet * (spike * 1.6 - 0.6).clamp(0, 1) for spike in self.spikes]
        self.changing = is_quiet * ((others[0] - own).abs() * 1.6 - 0.6).clamp(0, 1)

    def are_moving(self, is_sky: Tensor) -> Tensor:
        """1 in a region where many stars pass. Of still ones, a frame's samples miss only a few."""
        passing, changing = (
            enlarged(box(functional.avg_pool2d(x * is_sky, 16), 1), 16)
            for x in (self.passing[0], self.changing)
        )
        return (passing / (changing + 1e-6) * 7 - 2).clamp(0, 1)
