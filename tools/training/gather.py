"""The network that adds another frame's samples to a pack. The library runs its export."""

import torch
from torch import Tensor, nn

from features import COUNTS, Candidate, Comparison
from lighting import Lighting, relit
from packs import (
    BLUR,
    COLOR,
    COUNT,
    DEPTH,
    FAR,
    GUIDE_VARIANCE,
    GUIDES,
    MEANS,
    OWN,
    VARIANCE,
    brightest,
    energy,
    grey,
    length,
    lifted,
    mean,
    share,
)
from stars import Stars
from unet import UNet
from warping import Grid, blur, borrowed, followed, survey

MOST_HISTORY = 47.0
# A sample that is so much brighter than its new surroundings would take too long to fade.
MOST_RATIO = 300.0
# A bicubic sample loses about this part of the detail that a bilinear one does.
CUBIC_BLUR = 0.3
# A change of lighting is judged as if the history outweighed the pack by no more than this.
# Otherwise noise that looks like one would keep a long history from growing.
MOST_ODDS = 1.5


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


class Gather(nn.Module):  # type: ignore[misc]
    """Adds the samples of another frame, or of the history, to a tile of a pack.

    It has two candidates for them: a sharp one under the pixel's own vector, and a soft one under
    a borrowed vector. The network gives five shares: its trust, the soft candidate's part, how much
    of that one's spill to take away, how far to follow a change of lighting, and how strictly to
    keep out a light that only one of the frames has.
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
            Candidate(sharp.detach(), own),
            Candidate(soft.detach(), lent),
            spill=grid.spill(other, lent, exposure),
            unmoved=grid.sampled(other[:, OWN].detach(), torch.zeros_like(own), "nearest"),
            certainty=certainty,
            moving_part=moving_part,
            stars=Stars(so_far, [sharp.detach(), soft.detach()], exposure),
            nearness=step[:, 1:2],
            exposure=exposure,
        )
        logits = self.network(seen.features())
        trust, softness, tightness, follows = (share(logits[:, k : k + 1]) for k in range(4))
        # Where the guides do not fit, a little trust gains nothing. The guides themselves are then
        # not gathered at all, since the faintest double edge in them misleads the denoiser.
        suspicion = seen.suspicion()
        doubt = suspicion * 0.35
        trust = (trust - doubt).relu() / (1 - doubt)
        sky = (so_far[:, DEPTH] > FAR - 0.5) * (1 - certainty)

        # A little trust in a long history is still a ghost of a light that has gone out. So the
        # weight falls with the squared error. A sky that depth confirms has the stars' rules.
        count, other_count = pack[:, COUNT], soft[:, COUNT].clamp(0, MOST_HISTORY)
        lighting = Lighting(so_far, seen.soft.pack, exposure)
        odds = (trust * (other_count / count).detach()).clamp(max=MOST_ODDS)
        trust = trust / (1 + 2 * odds * lighting.excess(follows) * (1 - sky * has_depth))
        gain = lighting.gain(follows)

        sky_moves = torch.maximum(seen.stars.are_moving(sky), (seen.moving_part > 0.5).float())
        strictness = torch.maximum(share(logits[:, 4:5] + sky * 7 - 2.5), sky * sky_moves)
        most = (brightest(mean(so_far[:, COLOR].abs())) + 1 / exposure) * MOST_RATIO

        def admitted(candidate: Candidate, passing: Tensor) -> Tensor:
            is_likely = mean(candidate.pack[:, COLOR].abs()) < most
            is_usable = grid.is_inside(candidate.offset) & is_likely
            # A moving sky is in the wrong place wherever no vector has shifted it.
            stuck = sky * sky_moves * seen.stars.changing * (length(candidate.offset) < 0.01)
            return trust * (1 - torch.maximum(passing * strictness, stuck)) * is_usable

        of_sharp, of_soft = map(admitted, (seen.sharp, seen.soft), seen.stars.passing)
        of_sharp, of_soft = of_sharp * (1 - softness), of_soft * softness
        total = count + (of_sharp + of_soft) * other_count
        of_sharp, of_soft = of_sharp * other_count / total, of_soft * other_count / total
        added = sharp[:, MEANS] * of_sharp + soft[:, MEANS] * of_soft
        color = relit(added[:, COLOR] - seen.spill * (tightness * of_soft), gain)
        means = pack[:, MEANS] * (count / total) + torch.cat([color, added[:, 3:]], 1)
        guides = means[:, GUIDES] + (pack[:, GUIDES] - means[:, GUIDES]) * suspicion
        part, theirs = (of_sharp + of_soft).detach(), seen.soft.pack
        blurred = so_far[:, BLUR] * (1 - part) + theirs[:, BLUR] * part
        blurred = blurred + (of_sharp * blur(own) * CUBIC_BLUR + of_soft * blur(lent)).detach()
        statistics = [pooled_variance(so_far, theirs, part, exposure), total]
        statistics += [pooled_guide_variance(so_far, theirs, part), blurred.clamp(0, 8)]

        under = torch.zeros_like(track[:, 0:4])
        if shown is not None:
            last = grid.sampled(shown, lent, "bilinear")
            last = (last - grid.spill(shown, lent, exposure) * tightness) * softness
            last = relit(last + grid.sharp(shown, own) * (1 - softness), gain)
            under = torch.cat([last, (total - count) / other_count.clamp(min=1)], 1)
        planes = [means[:, : GUIDES.start], guides, so_far[:, DEPTH], so_far[:, OWN], *statistics]
        return torch.cat(planes, 1), track[:, 0:4], under
