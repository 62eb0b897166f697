"""Follows motion vectors, and resamples another frame along them."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from packs import COLOR, DEPTH, FAR, box, enlarged, length, lifted


@dataclass
class Grid:
    """Where the pixels of a tile lie in a whole frame, which spans from -1 to 1."""

    at: Tensor
    pixel: Tensor  # The size of one.

    def sampled(self, frame: Tensor, offset: Tensor, mode: str) -> Tensor:
        places = (self.at + offset * self.pixel).permute(0, 2, 3, 1)
        return functional.grid_sample(frame, places, mode, "border", False)

    def is_inside(self, offset: Tensor) -> Tensor:
        places = (self.at + offset * self.pixel).abs()
        return torch.maximum(places[:, 0:1], places[:, 1:2]) < 1

    def corners(self, frame: Tensor, offset: Tensor) -> list[Tensor]:
        """The colours of the four pixels around each place, row by row."""
        steps = (torch.tensor([x, y]).view(1, 2, 1, 1) for y in (0.0, 1.0) for x in (0.0, 1.0))
        color = frame[:, COLOR].detach()
        return [self.sampled(color, offset.floor() + step, "nearest") for step in steps]

    def sharp(self, frame: Tensor, offset: Tensor) -> Tensor:
        """Bicubic, without the dark ring that it would draw around a lamp."""
        cubic = self.sampled(frame, offset, "bicubic")
        a, b, c, d = self.corners(frame, offset)
        darkest = torch.minimum(torch.minimum(a, b), torch.minimum(c, d))
        return torch.cat([torch.maximum(cubic[:, COLOR], darkest), cubic[:, 3:]], 1)

    def spill(self, frame: Tensor, offset: Tensor, exposure: Tensor) -> Tensor:
        """How much brighter a bilinear sample's colour is than a geometric mean of the same pixels.

        At a lamp's edge that is a halo. In noise it is light that must be kept.
        """
        fraction = offset - offset.floor()

        def between(corners: list[Tensor]) -> Tensor:
            a, b, c, d = corners
            top, bottom = a + (b - a) * fraction[:, 0:1], c + (d - c) * fraction[:, 0:1]
            return top + (bottom - top) * fraction[:, 1:2]

        lights = [lifted(corner * exposure) for corner in self.corners(frame, offset)]
        geometric = between([(light / lights[0]).log() for light in lights]).exp() * lights[0]
        return (between(lights) - geometric) / exposure


def blur(offset: Tensor) -> Tensor:
    """The variance of a bilinear sample's kernel, in square pixels."""
    fraction = offset - offset.floor()
    return length(fraction * (1 - fraction))


def followed(track: Tensor, motion: Tensor, grid: Grid, step: Tensor) -> Tensor:
    """Takes each pixel's offset and velocity one frame further, and adds how well they are known.

    `step` has whether that frame is a later one, and 1 over its distance. Vectors point back in
    time, so the way ahead is searched for, from the last velocity. A pixel that has started
    without a vector takes none from whatever passes over it.
    """
    offset, velocity, ahead = track[:, 0:2], track[:, 2:4], step[:, 0:1]
    sign = 1 - 2 * ahead
    guess = sign * grid.sampled(motion, offset + ahead * velocity, "nearest")
    found = sign * grid.sampled(motion, offset + ahead * guess, "nearest")
    is_found = (length(found) > 0) & (length(found - guess) < 1)
    is_found = is_found & (length(velocity) + step[:, 1:2].floor() > 0)
    velocity = torch.where(is_found, found, velocity)
    certainty = torch.where(is_found, 1, (length(offset) > 0) * 0.1)
    return torch.cat([offset + velocity, velocity, certainty], 1)


def borrowed(offset: Tensor, certainty: Tensor, depth: Tensor) -> Tensor:
    """The offset of the nearest things around each pixel.

    A pixel's own vector is wrong, or missing, on the fringe of fur, around stars, in fog, and
    wherever an edge is blurred. A vector on the background is that of something thin before it.
    """
    behind = depth + functional.max_pool2d(-depth, 5, 1, 2)
    weight = certainty * torch.where(depth < FAR, (behind * -10).exp(), 1)
    weighted = torch.cat([offset * weight, weight], 1)
    wide = enlarged(box(box(functional.avg_pool2d(weighted, 8), 1), 1), 8)
    sums = box(weighted, 2) + wide * 1e-3
    return sums[:, 0:2] / (sums[:, 2:3] + 1e-12)


def survey(other: Tensor, motion: Tensor) -> tuple[Tensor, Tensor]:
    """How much of what the whole frame shows has moved, and whether the frame has any depth.

    If most of it has moved, so has the sky.
    """
    steps = (torch.arange(16) + 0.5) / 8 - 1
    lattice = torch.stack(torch.meshgrid(steps, steps, indexing="xy"), -1)[None]
    depth, vectors = (
        functional.grid_sample(
            x, lattice.expand(x.shape[0], -1, -1, -1), "nearest", "border", False
        )
        for x in (other[:, DEPTH].detach(), motion)
    )
    moves, things = (x.float().mean((2, 3), True) for x in (length(vectors) > 0.01, depth < FAR))
    return moves / torch.maximum(moves, things).clamp(min=0.1), things > 0
