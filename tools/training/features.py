"""What the gathering network is told about a pack and two candidates for it, at five scales."""

from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor

from packs import (
    ALBEDO,
    COLOR,
    COUNT,
    DEPTH,
    FAR,
    GUIDES,
    NORMAL,
    OWN,
    VARIANCE,
    brightness,
    energy,
    enlarged,
    grey,
    halved,
    length,
    lifted,
    magnitude,
    mean,
    neighbours,
    roughness,
    squashed,
)
from stars import Stars

# How many features each level has.
COUNTS = [28, 9, 13, 13, 13]
Levels = list[list[Tensor]]


def pyramid(x: Tensor, levels: int = len(COUNTS)) -> list[Tensor]:
    return [x, *pyramid(halved(x), levels - 1)] if levels > 1 else [x]


def misfit(own: Tensor, other: Tensor, floor: float) -> Levels:
    """How much a region differs in two images, beside their own detail and noise.

    It is high under wrong vectors, and low where both have the same detail or the same noise.
    """
    a, b = ((halved(energy(x)) - energy(halved(x))).relu() for x in (own, other))
    pairs = zip(pyramid(energy(other - own))[2:], pyramid(halved(a + b), 3), strict=True)
    return [[], [], *([((x + floor) / (detail + floor)).log() * 0.7] for x, detail in pairs)]


def slip(own: Tensor, other: Tensor) -> Levels:
    """How far a region has shifted between two images, and what part of their difference that is.

    This is a step of Lucas and Kanade's method. It finds a fraction of a pixel, even under noise.
    """
    left, right, above, below = neighbours(own + other)
    change, across, down = other - own, (right - left) * 0.25, (below - above) * 0.25
    products = (change * change, change * across, across * across, change * down, down * down)
    found: Levels = [[], []]
    for tt, tx, xx, ty, yy in zip(*(pyramid(x)[2:] for x in products), strict=True):
        x, y = tx / (xx + 1e-4), ty / (yy + 1e-4)
        explained = (x * tx + y * ty) / (tt + 1e-5)
        found.append([magnitude((x.abs() + y.abs()) * 2), magnitude(explained * 4)])
    return found


@dataclass
class Candidate:
    pack: Tensor
    offset: Tensor
    is_inside: Tensor  # Whether the offset stays within the frame.


@dataclass
class Comparison:
    pack: Tensor
    sharp: Candidate
    soft: Candidate
    spill: Tensor  # The soft candidate's.
    unmoved: Tensor  # The other frame's own grey level, without any vector.
    certainty: Tensor
    moving_part: Tensor
    has_depth: Tensor
    stars: Stars
    nearness: Tensor
    exposure: Tensor

    def features(self) -> Levels:
        alone, *others = (
            brightness(x * self.exposure)
            for x in (self.pack[:, OWN], self.sharp.pack[:, OWN], self.unmoved)
        )
        both = self.pack, self.sharp.pack
        groups = [
            self.lights(),
            self.guides(),
            self.guide_misfit,
            [self.state() + self.star_cues()],
            *(misfit(alone, other, 1e-3) for other in others),
            slip(*(brightness(grey(x, self.exposure)) for x in both)),
            self.guide_slip,
        ]
        return [
            [x for group in groups if level < len(group) for x in group[level]]
            for level in range(len(COUNTS))
        ]

    @cached_property
    def guide_misfit(self) -> Levels:
        return misfit(self.pack[:, GUIDES], self.sharp.pack[:, GUIDES], 1e-4)

    @cached_property
    def guide_slip(self) -> Levels:
        return slip(*(mean(x[:, ALBEDO] * 2 + x[:, NORMAL]) for x in (self.pack, self.sharp.pack)))

    def suspicion(self) -> Tensor:
        """1 in a region whose guides do not fit, or differ mostly by a shift."""
        (misfit_cue,), (_, shift_cue) = self.guide_misfit[-1], self.guide_slip[-1]
        return enlarged(torch.maximum(misfit_cue * 2.5 - 1.3, shift_cue * 3 - 1).clamp(0, 1), 16)

    def lights(self) -> Levels:
        """How far the pack has drifted from its own frame, and the candidates differ from it.

        Light is averaged before its logarithm is taken, which noise would otherwise darken.
        """
        colors = [x[:, COLOR] for x in (self.pack, self.sharp.pack, self.soft.pack)]
        lights = [self.pack[:, OWN], mean(colors[0]), *colors]
        pyramids = [[brightness(x) for x in pyramid(light * self.exposure)] for light in lights]
        noise = pyramid(mean(pyramids[-1][0] - pyramids[2][0]).abs())
        found = []
        for level, (alone, gathered, own, *others) in enumerate(zip(*pyramids, strict=True)):
            gain = 2 * 1.5**level
            features = [squashed((alone - gathered) * gain)]
            for other in others:
                change = (other - own) * gain
                features += [squashed(mean(change)), magnitude(mean(change.abs()))]
            if level >= 2:  # How significant a change is, beside that of single pixels.
                change = mean(others[1] - own).abs()
                features.append(squashed(change / (noise[level] * (3 / 2**level) + 0.005)) * 2)
            found.append(features)
        return found

    def guides(self) -> Levels:
        found: Levels = [[], []]
        for candidate in (self.sharp, self.soft):
            change = candidate.pack[:, GUIDES] - self.pack[:, GUIDES]
            for level, x in enumerate((change.abs() * 6, halved(change).abs() * 9)):
                found[level] += [squashed(mean(x[:, 0:3])), squashed(mean(x[:, 3:6]))]
        return found

    def state(self) -> list[Tensor]:
        """Of the samples so far, and of the vectors."""
        pack, soft, own, lent = self.pack, self.soft.pack, self.sharp.offset, self.soft.offset
        own_grey, other_grey = grey(pack, self.exposure), grey(soft, self.exposure)
        return [
            brightness(own_grey) * 0.4 + 0.6,
            roughness(own_grey),
            magnitude(mean(self.spill).abs() * self.exposure / lifted(other_grey) * 6),
            magnitude(torch.maximum(pack[:, VARIANCE], soft[:, VARIANCE]).relu().sqrt() * 3),
            squashed((brightness(soft[:, OWN] * self.exposure) - brightness(other_grey)) * 2),
            pack[:, COUNT].rsqrt() * 2 - 1,
            soft[:, COUNT].clamp(min=1).rsqrt() * 2 - 1,
            squashed((self.sharp.pack[:, DEPTH] - pack[:, DEPTH]).abs() * 10),
            (pack[:, DEPTH] > FAR - 0.5).float(),
            self.certainty,
            magnitude(length(lent).clamp(max=8)),  # Large frames move further than these.
            squashed(length(own - lent) * 2),
            length(own - own.round()) * 2,
            length(lent - lent.round()) * 2,
            self.nearness.expand_as(own_grey),
        ]

    def star_cues(self) -> list[Tensor]:
        sharp, soft = self.stars.spikes
        return [
            (soft * 0.7).clamp(0, 2),
            self.stars.noisy_part * 2 - 1,
            self.moving_part * (1 - self.certainty),
            (sharp * 0.7).clamp(0, 2),
        ]
