"""The gathering network's answer, and the fixed rules that take weight from what it trusts."""

import torch
from torch import Tensor

from features import Candidate, Comparison
from lighting import Lighting
from packs import COLOR, COUNT, DEPTH, FAR, brightest, length, mean, share

MOST_HISTORY = 47.0
# A sample that is so much brighter than its new surroundings would take too long to fade.
MOST_RATIO = 300.0
# A change of lighting is judged as if the history outweighed the pack by no more than this.
# Otherwise noise that looks like one would keep a long history from growing.
MOST_ODDS = 1.5


class Trust:
    """How to add the two candidates of a comparison to its pack.

    The network gives five shares: its trust, the soft candidate's part, how much of that one's
    spill to take away, how far to follow a change of lighting, and how strictly to keep out a light
    that only one of the frames has.
    """

    def __init__(self, seen: Comparison, logits: Tensor) -> None:
        self.seen, self.strictness_logit = seen, logits[:, 4:5]
        self.trust, self.softness, self.tightness, self.follows = (
            share(logits[:, k : k + 1]) for k in range(4)
        )
        self.lighting = Lighting(seen.pack, seen.soft.pack, seen.exposure)
        self.suspicion = seen.suspicion()
        self.sky = (seen.pack[:, DEPTH] > FAR - 0.5) * (1 - seen.certainty)

    def weights(self) -> tuple[Tensor, Tensor]:
        """Of each sample of the sharp and of the soft candidate, where the pack's own weigh 1."""
        seen, sky = self.seen, self.sky
        trust = self.without_ghosts(self.without_misfits(self.trust))
        sky_moves = torch.maximum(seen.stars.are_moving(sky), (seen.moving_part > 0.5).float())
        strictness = torch.maximum(share(self.strictness_logit + sky * 7 - 2.5), sky * sky_moves)
        most = (brightest(mean(seen.pack[:, COLOR].abs())) + 1 / seen.exposure) * MOST_RATIO

        def admitted(candidate: Candidate, passing: Tensor) -> Tensor:
            is_usable = candidate.is_inside & (mean(candidate.pack[:, COLOR].abs()) < most)
            # A moving sky is in the wrong place wherever no vector has shifted it.
            stuck = sky * sky_moves * seen.stars.changing * (length(candidate.offset) < 0.01)
            return trust * (1 - torch.maximum(passing * strictness, stuck)) * is_usable

        sharp, soft = map(admitted, (seen.sharp, seen.soft), seen.stars.passing)
        return sharp * (1 - self.softness), soft * self.softness

    def without_misfits(self, trust: Tensor) -> Tensor:
        """Where the guides do not fit, a little trust gains nothing."""
        doubt = self.suspicion * 0.35
        return (trust - doubt).relu() / (1 - doubt)

    def without_ghosts(self, trust: Tensor) -> Tensor:
        """A little trust in a long history is still a ghost of a light that has gone out.

        So the weight falls with the squared error. A sky that depth confirms has the stars' rules.
        """
        seen = self.seen
        frames = seen.soft.pack[:, COUNT].clamp(0, MOST_HISTORY) / seen.pack[:, COUNT]
        odds = (trust * frames).clamp(max=MOST_ODDS)
        excess = self.lighting.excess(self.follows) * (1 - self.sky * seen.has_depth)
        return trust / (1 + 2 * odds * excess)
