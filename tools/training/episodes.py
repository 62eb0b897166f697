"""Varies rendered shots for training, and spoils some as users do."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from packs import ALBEDO, COLOR, DEPTH, FAR, GUIDES, NORMAL, OWN, mean, packed
from spatial import exposure


@dataclass
class Shot:
    packs: Tensor  # Frame, channel, y, x.
    motion: Tensor
    reference: Tensor  # Of the key frame.
    key_frame: int


def load(path: Path) -> Shot:
    """In float16, to save memory."""
    arrays = np.load(path)

    def planes(name: str) -> Tensor:
        return torch.tensor(arrays[name]).float().nan_to_num().movedim(-1, -3)

    depth = planes("depth").clamp(min=1e-4).log().clamp(max=FAR)
    packs = packed(planes("noisy"), planes("albedo"), planes("normal"), depth)
    images = [x.half().contiguous() for x in (packs, planes("motion"), planes("reference")[None])]
    return Shot(images[0], images[1], images[2], int(arrays["key_frame"]))


def turned(shot: Shot, rng: Generator) -> Shot:
    """A copy in float32 that is mirrored and transposed, and has its colours swapped."""
    images = [shot.packs, shot.motion, shot.reference]
    if rng.uniform() < 0.5:
        images = [image.transpose(2, 3).contiguous() for image in images]
        images[1] = images[1].flip(1)
    axes = [axis for axis in (2, 3) if rng.uniform() < 0.5]
    packs, motion, reference = (image.flip(axes).float() for image in images)
    for axis in axes:
        motion[:, 3 - axis] *= -1
    order = torch.tensor(rng.permutation(3))
    for channels in (COLOR, ALBEDO):
        packs[:, channels] = packs[:, channels][:, order]
    return Shot(packs, motion, reference[:, order], shot.key_frame)


def panned(shots: list[Shot], rng: Generator, is_still: bool) -> Shot:
    """A pan across a mosaic of references, at half their size, with made-up noise.

    It has what the rendered shots lack: box filters, fast motion, frames with hardly any noise, and
    still ones that are not aliased.
    """
    four = [turned(shots[index], rng) for index in rng.integers(len(shots), size=4)]
    key, (frames, _, side, _) = four[0].key_frame, four[0].packs.shape
    tiles = [
        torch.cat([x.reference[0] * exposure(x.reference)[0], x.packs[key, 3:10]]) for x in four
    ]
    mosaic = torch.cat([torch.cat(tiles[:2], 2), torch.cat(tiles[2:], 2)], 1)
    for y, x in rng.integers(2 * side, size=(rng.choice([0, 4]), 2)):  # Lamps with hard edges.
        ys, xs = np.ogrid[-y : 2 * side - y, -x : 2 * side - x]
        mosaic[COLOR, np.hypot(ys, xs) < rng.uniform(2, 14)] += np.exp(rng.uniform(0, 6))
    velocity = rng.normal(0, np.exp(rng.uniform(-2, 2)), (2, 1, 1, 1)) * (not is_still)
    places = np.arange(side)[:, None] + velocity * (np.arange(frames) - key)[:, None, None]
    distances = np.abs((np.arange(2 * side) / 2 - 0.25 - places + side / 2) % side - side / 2)
    box, bell = (0.75 - distances).clip(0, 0.5), (np.exp(-4 * distances**2) - 1e-3).clip(0)
    weights = box if rng.uniform() < 0.5 else bell
    across, down = torch.tensor(weights / weights.sum(-1, keepdims=True)).float()[:, :, None]
    clean = down @ mosaic @ across.transpose(2, 3)
    samples = np.exp(rng.uniform(0.5, 4 if is_still else rng.choice([4, 8.5])))
    grain = rng.gamma(samples, 1 / samples, (frames, rng.choice([1, 3]), side, side))
    color = clean[:, COLOR] * torch.tensor(grain).float()
    packs = packed(color, clean[:, ALBEDO], clean[:, NORMAL], torch.ones(frames, 1, side, side))
    motion = torch.tensor(velocity).float().view(1, 2, 1, 1).repeat(frames, 1, side, side)
    motion *= rng.uniform() < 0.6  # A pan without vectors must not be taken for a still camera.
    return Shot(packs, motion, clean[key : key + 1, COLOR].clone(), key)


def add_lamp(shot: Shot, rng: Generator) -> None:
    """A coloured pool of light or shade, which drifts, and may fade, flutter or be switched."""
    frames, _, side, _ = shot.packs.shape
    times = np.arange(frames).reshape(-1, 1, 1, 1) - shot.key_frame
    ys, xs = np.ogrid[:side, :side]
    waves = rng.normal(0, np.exp(rng.uniform(-3.5, -1.5)), (3, 2))
    drift = rng.normal(0, rng.choice([0, 0.3, 1.5]), 2)
    field = sum(
        np.sin(k @ drift * times + k[0] * xs + k[1] * ys + rng.uniform(0, 7)) for k in waves
    )
    pool = ((field - rng.uniform(0, 1.5)) * np.exp(rng.uniform(-1, 2)) + 0.5).clip(0, 1)
    swing = np.sin(np.exp(rng.uniform(-2, 1)) * times + rng.uniform(0, 7))
    strength = (1 + swing * rng.choice([0, 0.5, 1, 1, 50])).clip(0, 2)
    tint = (rng.normal() + rng.normal(0, 0.6, (3, 1, 1))) * np.exp(rng.uniform(-2.3, -0.7))
    gain = torch.tensor(pool * strength * tint).float().exp()
    shot.packs[:, COLOR] *= gain
    shot.reference *= gain[shot.key_frame]


def add_stars(shot: Shot, rng: Generator) -> None:
    """They have no vectors, and cross the sky unless the camera is still. Few samples hit some."""
    frames, _, side, _ = shot.packs.shape
    is_still, is_sky = shot.motion.abs().sum((0, 1)) == 0, shot.packs[:, DEPTH] >= FAR
    if (is_still & ~is_sky[0, 0]).float().mean() > 0.05:
        speed, is_seen = 0.0, is_still.expand_as(is_sky)
    else:
        speed, is_seen = np.exp(rng.uniform(-2, 1.3)), is_sky
    count = rng.choice([5, 20, 60])
    times = np.arange(frames).reshape(-1, 1, 1) - shot.key_frame
    starts = rng.uniform(-8, side + 8, (2, 1, count, 1))
    places = starts + rng.normal(0, speed, (2, 1, 1, 1)) * times
    distances = (np.arange(side) - places) / rng.uniform(0.3, 0.45)
    across, down = (np.exp(-0.5 * distances**2) - 0.01).clip(0).astype(np.float32)
    sizes = np.exp(rng.normal(0, 0.6, (count, 1))).astype(np.float32)
    cover = ((down * sizes).transpose(0, 2, 1) @ across)[:, None] * is_seen.numpy()
    light = 0.18 / float(exposure(shot.reference)) * np.exp(rng.uniform(0.5, 6))
    shot.reference += torch.tensor(cover[shot.key_frame]) * light
    hits = rng.choice([1.5, 4, 12, 1e6])
    cover[cover > 0] = rng.poisson(cover[cover > 0] * hits) / hits
    shot.packs[:, COLOR] += torch.tensor(cover) * light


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
    is_still = not shots[index].motion.any()
    is_made_up = rng.uniform() < 0.18
    shot = panned(shots, rng, is_still) if is_made_up else turned(shots[index], rng)
    for add, probability in ((add_lamp, 0.2), (add_stars, 0.25), (add_glints, 0.1)):
        if rng.uniform() < probability:
            add(shot, rng)
    packs, motion, key = shot.packs, shot.motion, shot.key_frame
    fault = rng.choice(
        ["none", "zero", "wrong", "cut", "flash", "held"], p=[0.62, 0.11, 0.18, 0.05, 0.02, 0.02]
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
        packs[:, GUIDES] = 0
    packs[:, OWN] = mean(packs[:, COLOR])
    return shot


def batch(shots: list[Shot], seeds: list[int], has_guides: bool) -> Shot:
    """Its tensors have an axis for the batch after that of the frames."""
    some = [spoilt(shots, np.random.default_rng(seed), has_guides) for seed in seeds]
    return Shot(
        torch.stack([shot.packs for shot in some], 1),
        torch.stack([shot.motion for shot in some], 1),
        torch.cat([shot.reference for shot in some]),
        some[0].key_frame,
    )
