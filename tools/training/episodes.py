"""Varies rendered shots for training, and spoils some as users do."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from spatial import exposure
from temporal import ALBEDO, COLOR, DEPTH, FAR, NORMAL


@dataclass
class Shot:
    packs: Tensor  # Frame, channel, y, x.
    motion: Tensor
    reference: Tensor  # Of the key frame.
    key_frame: int


def load(path: Path) -> Shot:
    arrays = np.load(path)

    def planes(name: str) -> Tensor:
        return torch.tensor(arrays[name]).float().nan_to_num().movedim(-1, -3)

    depth = planes("depth").clamp(min=1e-4).log().clamp(max=FAR)
    ones = torch.ones_like(depth)
    guides = [planes("albedo").clamp(0, 1), planes("normal").clamp(-1, 1)]
    packs = torch.cat([planes("noisy"), ones, *guides, depth, ones], 1).contiguous()
    motion = planes("motion").contiguous()
    return Shot(packs, motion, planes("reference")[None].contiguous(), int(arrays["key_frame"]))


def turned(shot: Shot, rng: Generator) -> Shot:
    """A copy that is mirrored, transposed and tinted at random."""
    images = [shot.packs.clone(), shot.motion.clone(), shot.reference.clone()]
    if rng.uniform() < 0.5:
        images = [image.transpose(2, 3).contiguous() for image in images]
        images[1] = images[1].flip(1)
    for axis in (2, 3):
        if rng.uniform() < 0.5:
            images = [image.flip(axis) for image in images]
            images[1][:, 3 - axis] *= -1
    packs, motion, reference = images
    order = torch.tensor(rng.permutation(3))
    for channels in (COLOR, ALBEDO):
        packs[:, channels] = packs[:, channels][:, order]
    return Shot(packs, motion, reference[:, order], shot.key_frame)


def add_stars(shot: Shot, rng: Generator) -> None:
    """Where nothing moves, under a still camera. They are steady, or only some samples hit them."""
    is_still = shot.motion.abs().sum((0, 1)) == 0
    if (is_still & (shot.packs[0, DEPTH][0] < FAR)).float().mean() < 0.05:
        return
    stars = torch.tensor(rng.uniform(size=is_still.shape) < rng.choice([0.001, 0.004])) & is_still
    level = 0.18 / float(exposure(shot.reference))
    light = stars * torch.tensor(level * np.exp(rng.uniform(0.5, 6.5, stars.shape))).float()
    hits = rng.choice([1.5, 6, 1e6, 1e6])
    luck = torch.tensor(rng.poisson(hits, (len(shot.packs), 1, *stars.shape)) / hits).float()
    shot.packs[:, COLOR] += light * luck
    shot.reference += light


def add_glints(shot: Shot, rng: Generator) -> None:
    """Each is in one frame alone, and none in the reference."""
    level = 0.18 / float(exposure(shot.reference))
    for frame in rng.integers(len(shot.packs), size=40):
        y, x = rng.integers(shot.reference.shape[2], size=2)
        side = 1 if frame == shot.key_frame else rng.choice([1, 1, 2, 3])
        shot.packs[frame, COLOR, y : y + side, x : x + side] += level * np.exp(rng.uniform(3, 8))


def spoilt(shots: list[Shot], rng: Generator, has_guides: bool) -> Shot:
    """One of the shots, which may lack passes, have wrong ones, or have a cut."""
    index = rng.integers(len(shots))
    shot = turned(shots[index], rng)
    for add, probability in ((add_stars, 0.5), (add_glints, 0.15)):
        if rng.uniform() < probability:
            add(shot, rng)
    packs, motion, key = shot.packs, shot.motion, shot.key_frame
    fault = rng.choice(
        ["none", "zero", "wrong", "cut", "flash", "held"], p=[0.58, 0.09, 0.23, 0.05, 0.03, 0.02]
    )
    if fault == "zero":
        motion *= 0
    elif fault == "wrong":
        motion *= torch.tensor(rng.choice([-1, -1, 1, 0.5, 2, 3], 2)).float().view(2, 1, 1)
        motion += (
            torch.tensor(rng.normal(0, rng.choice([0, 0, 0, 0.5, 3]), 2)).float().view(2, 1, 1)
        )
    elif fault == "held":
        packs[:], motion[:] = packs[key].clone(), 0
    elif fault != "none":
        gap = rng.choice([0, 0, 1, 3])
        for beyond in (slice(0, key - gap), slice(key + 1 + gap, None))[: rng.integers(1, 3)]:
            if fault == "flash":
                packs[beyond, COLOR] *= float(np.exp(rng.normal(0, 0.4)))
                continue
            # Another angle on the same set is the hardest to tell.
            other = turned(shots[rng.choice([index, rng.integers(len(shots))])], rng)
            packs[beyond], motion[beyond] = other.packs[beyond], other.motion[beyond]
    if rng.uniform() < 0.15:  # Some renderers take a pixel's vector from one sample, as its depth.
        motion *= packs[:, DEPTH] < FAR
    if rng.uniform() < 0.25:
        packs[:, DEPTH] = FAR
    if not has_guides:
        packs[:, ALBEDO] = packs[:, NORMAL] = 0
    return shot


def batch(shots: list[Shot], rng: Generator, size: int, has_guides: bool) -> Shot:
    """Its tensors have an axis for the batch after that of the frames."""
    some = [spoilt(shots, rng, has_guides) for _ in range(size)]
    return Shot(
        torch.stack([shot.packs for shot in some], 1),
        torch.stack([shot.motion for shot in some], 1),
        torch.cat([shot.reference for shot in some]),
        some[0].key_frame,
    )
