"""The network that adds another frame's samples to a pack. The library runs its export."""

import torch
from torch import Tensor, nn

from features import COUNTS, Candidate, Comparison
from lighting import relit
from packs import (
    ALPHA,
    BLUR,
    COLOR,
    COUNT,
    DEPTH,
    GUIDE_VARIANCE,
    GUIDES,
    MEANS,
    OWN,
    VARIANCE,
    energy,
    grey,
    lifted,
)
from stars import Stars
from trust import MOST_HISTORY, Trust
from unet import UNet
from warping import Grid, blur, borrowed, followed, survey

# A bicubic sample loses about this part of the detail that a bilinear one does.
CUBIC_BLUR = 0.3


def pooled_variance(pack: Tensor, other: Tensor, part: Tensor, exposure: Tensor) -> Tensor:
    """The relative variance of a mixture, of which `other` is that `part`."""
    own, theirs = (lifted(grey(x, exposure)) for x in (pack, other))
    both = own * (1 - part) + theirs * part
    own, theirs, rest = own / both, theirs / both, 1 - part
    within = rest * pack[:, VARIANCE] * own * own + part * other[:, VARIANCE] * theirs * theirs
    return (within + part * rest * (own - theirs) * (own - theirs)).clamp(0, 100)


def pooled_guide_variance(pack: Tensor, other: Tensor, part: Tensor) -> Tensor:
    within = (1 - part) * pack[:, GUIDE_VARIANCE] + part * other[:, GUIDE_VARIANCE]
    return (within + part * (1 - part) * energy(pack[:, GUIDES] - other[:, GUIDES])).clamp(0, 8)


def pooled_blur(seen: Comparison, of_sharp: Tensor, of_soft: Tensor) -> Tensor:
    part = of_sharp + of_soft
    so_far = seen.pack[:, BLUR] * (1 - part) + seen.soft.pack[:, BLUR] * part
    added = of_sharp * blur(seen.sharp.offset) * CUBIC_BLUR + of_soft * blur(seen.soft.offset)
    return (so_far + added).clamp(0, 8)


class Gather(nn.Module):  # type: ignore[misc]
    """Adds the samples of another frame, or of the history, to a tile of a pack.

    It has two candidates for them: a sharp one under the pixel's own vector, and a soft one under
    a borrowed vector.
    """

    def __init__(self) -> None:
        super().__init__()
        self.network = UNet(COUNTS, [12, 16, 16, 24, 24], 1, [0.0, 0.0, -1.0, -1.0, 0.0])

    def forward(
        self,
        pack: Tensor,
        track: Tensor,
        other: Tensor,
        shown: Tensor | None,
        motion: Tensor,
        at: Tensor,
        pixel: Tensor,
        step: Tensor,
        exposure: Tensor,
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Gives the new pack and track, and `shown` as it lies under the tile, with its trust.

        `other`, its last result `shown`, and the `motion` that leads to it are whole frames. `at`
        and `pixel` are the tile's `Grid` in those.
        """
        grid, so_far = Grid(at, pixel), pack.detach()
        track = followed(track, motion, grid, step)
        own, certainty = track[:, 0:2], track[:, 4:5]
        lent = borrowed(own, certainty, so_far[:, DEPTH])
        sharp, soft = grid.sharp(other, own), grid.sampled(other, lent, "bilinear")
        moving_part, has_depth = survey(other, motion)
        seen = Comparison(
            so_far,
            Candidate(sharp.detach(), own, grid.is_inside(own)),
            Candidate(soft.detach(), lent, grid.is_inside(lent)),
            spill=grid.spill(other, lent, exposure),
            unmoved=grid.sampled(other[:, OWN].detach(), torch.zeros_like(own), "nearest"),
            certainty=certainty,
            moving_part=moving_part,
            has_depth=has_depth,
            stars=Stars(so_far, [sharp.detach(), soft.detach()], exposure),
            nearness=step[:, 1:2],
            exposure=exposure,
        )
        trust = Trust(seen, self.network(seen.features()))
        gain = trust.lighting.gain(trust.follows)

        count, other_count = pack[:, COUNT], soft[:, COUNT].clamp(0, MOST_HISTORY)
        weights = trust.weights()
        total = count + (weights[0] + weights[1]) * other_count
        of_sharp, of_soft = (weight * other_count / total for weight in weights)
        part = of_sharp + of_soft
        added = sharp[:, MEANS] * of_sharp + soft[:, MEANS] * of_soft
        color = relit(added[:, COLOR] - seen.spill * (trust.tightness * of_soft), gain)
        light = pack[:, : GUIDES.start] * (count / total) + torch.cat([color, added[:, ALPHA]], 1)
        # Guides that do not fit are not gathered: the faintest double edge misleads the denoiser.
        fit = 1 - trust.suspicion
        guides = pack[:, GUIDES] * (1 - part * fit) + added[:, GUIDES] * fit
        theirs = seen.soft.pack
        statistics = [
            pooled_variance(so_far, theirs, part.detach(), exposure),
            total,
            pooled_guide_variance(so_far, theirs, (part * fit).detach()),
            pooled_blur(seen, of_sharp.detach(), of_soft.detach()),
        ]

        under = torch.zeros_like(track[:, 0:4])
        if shown is not None:
            last = grid.sampled(shown, lent, "bilinear")
            last = (last - grid.spill(shown, lent, exposure) * trust.tightness) * trust.softness
            last = relit(last + grid.sharp(shown, own) * (1 - trust.softness), gain)
            under = torch.cat([last, (total - count) / other_count.clamp(min=1)], 1)
        planes = [light, guides, so_far[:, DEPTH], so_far[:, OWN], *statistics]
        return torch.cat(planes, 1), track[:, 0:4], under
