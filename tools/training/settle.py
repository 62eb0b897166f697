"""The network that has the last word on a denoised frame. The library runs its export."""

import torch
from torch import Tensor, nn

from packs import (
    ALBEDO,
    BLUR,
    COLOR,
    COUNT,
    GUIDE_VARIANCE,
    NORMAL,
    OWN,
    VARIANCE,
    box,
    brightness,
    halved,
    lifted,
    magnitude,
    mean,
    neighbours,
    share,
    squashed,
)
from stars import frozen_part, steady, stray, unspiked
from unet import UNet


def sampling_cues(pack: Tensor) -> list[Tensor]:
    """Samples that have moved are too soft, and those that have not may be aliased."""
    return [magnitude(pack[:, BLUR] * 8), magnitude(pack[:, GUIDE_VARIANCE].sqrt() * 8)]


def repeated(pack: Tensor, level: Tensor) -> Tensor:
    """1 where all frames have the same grain, as under a fixed seed, and so say no more than one.

    `level` is the own frame's brightness.
    """
    return (frozen_part(level, pack[:, VARIANCE], 0.005, 1e-7) * 5 - 0.5).clamp(0, 1)


class Settle(nn.Module):  # type: ignore[misc]
    """Blends denoised light with the gathered samples, its neighbours and the last result.

    The samples bring back stars and hairs that many frames agree on, and the neighbours undo what
    resampling did to an edge. With no other frame, the denoised light stays as it is.
    """

    def __init__(self) -> None:
        super().__init__()
        self.network = UNet([22, 4], [32, 16, 24], 3, [-2.0, -2.0, -3.0, 0, 0, 0, 0, 0])

    def forward(self, denoised: Tensor, pack: Tensor, under: Tensor, exposure: Tensor) -> Tensor:
        count, trust = pack[:, COUNT], under[:, 3:4]
        lights = [x[:, COLOR] * exposure for x in (denoised, pack, under)]
        own, gathered, last = (brightness(light) for light in lights)
        to_samples, to_last = gathered - own, (last - own) * (trust * 8).clamp(max=1)
        to_neighbours = [x - own for x in neighbours(own)]
        to_mean = brightness(sum(neighbours(lights[1]), lights[1] * 4) * (1 / 8)) - own
        alone = brightness(pack[:, OWN] * exposure)
        to_alone = alone - brightness(mean(lights[0]))

        # A star is as bright in this frame as in the pack. A firefly is `count` times as bright.
        spike, surprise = mean(to_samples), alone - brightness(mean(lights[1]))
        star = (spike - 1).clamp(0, 2) * (1 - surprise.abs() / (count.log() * 0.8 + 1e-3)).relu()
        fine = [mean(own) * 0.4 + 0.6, count.rsqrt() * 2 - 1, trust, star * 0.5]
        fine += [squashed(spike * 0.5) * 2, squashed(surprise) * 2, magnitude(surprise.abs() * 3)]
        fine.append(magnitude((pack[:, VARIANCE].detach() / count.detach()).sqrt() * 6))
        fine += [squashed(mean(x) * 1.5) * 2 for x in to_neighbours]
        fine += [squashed(mean(to_mean) * 4), squashed(to_alone * 2)]
        albedo, normal = mean(pack[:, ALBEDO]).detach(), pack[:, NORMAL].detach()
        fine.append(squashed((albedo - box(albedo, 1)) * 10))
        fine.append(squashed(mean((normal - box(normal, 1)).abs()) * 10))
        coarse: list[Tensor] = []
        for change in (to_samples, to_last):
            for features, x in ((fine, change * 4), (coarse, halved(change) * 6)):
                features += [squashed(mean(x)), magnitude(mean(x.abs()))]

        logits = self.network([fine + sampling_cues(pack.detach()), coarse])
        steadiness = steady(pack, spike, exposure).detach()
        detail = torch.maximum(share(logits[:, 0:1] + 5 * star.detach()), steadiness)
        memory = share(logits[:, 1:2]) * trust * (1 - detail)
        shift = to_samples * detail + to_last * memory + to_alone * share(logits[:, 2:3])
        for k, change in enumerate([to_mean, *to_neighbours], 3):
            shift = shift + change * (squashed(logits[:, k : k + 1]) * 0.5 * (1 - detail))
        most = torch.maximum(to_samples, to_last).relu() + 1.5
        ceiling = most.lerp(unspiked(mean(own), alone), stray(pack, surprise).detach())
        shift = torch.minimum(shift, ceiling)
        news = (count - 1).clamp(0, 1) * (1 - repeated(pack.detach(), alone.detach()))
        factor = (shift * torch.maximum(news, steadiness)).exp()
        settled = denoised + lifted(lights[0]) * (factor - 1) / exposure
        # Sharpening must not make light negative.
        return torch.maximum(settled, denoised.clamp(max=0))
