"""The two temporal networks, with all the arithmetic around them. The library runs their export.

A *pack* has 12 channels: the means of colour, alpha, albedo and normal over the samples that a
pixel has gathered, then the logarithm of its own depth, and how many frames those are worth.
Sides are multiples of 16.
"""

import itertools

import torch
from torch import Tensor, nn
from torch.nn import functional

COLOR, ALBEDO, NORMAL = slice(0, 3), slice(4, 7), slice(7, 10)
MEANS, DEPTH, COUNT = slice(0, 10), slice(10, 11), slice(11, 12)
# The logarithm that stands for the background, or for no depth at all.
FAR = 11.0
# Exposed light below this is nearly black.
DARK = 0.03
MOST_HISTORY = 47.0
# A sample that is so much brighter than its new surroundings would take too long to fade.
MOST_RATIO = 300.0


def mean(x: Tensor) -> Tensor:
    """Over three channels."""
    return (x[:, 0:1] + x[:, 1:2] + x[:, 2:3]) * (1 / 3)


def length(x: Tensor) -> Tensor:
    return x[:, 0:1].abs() + x[:, 1:2].abs()


def squashed(x: Tensor) -> Tensor:
    return x / (1 + x.abs())


def brightness(light: Tensor) -> Tensor:
    return (light.clamp(0, 1e6) + DARK).log()


def share(logit: Tensor) -> Tensor:
    """It reaches 0, since any share of a lamp would be a ghost of it."""
    soft = logit.sigmoid()
    exact = (soft * 1.02 - 0.01).clamp(0, 1)
    # Training can still bring back a share that has reached an end.
    return soft + (exact - soft).detach() if logit.requires_grad else exact


def box(x: Tensor, radius: int, counts_border: bool = True) -> Tensor:
    return functional.avg_pool2d(x, 2 * radius + 1, 1, radius, count_include_pad=counts_border)


def halved(x: Tensor) -> Tensor:
    return functional.avg_pool2d(x, 2)


def sampled(frame: Tensor, at: Tensor, mode: str) -> Tensor:
    """`at` spans the frame from -1 to 1."""
    return functional.grid_sample(frame, at.permute(0, 2, 3, 1), mode, "border", False)


def followed(track: Tensor, motion: Tensor, at: Tensor, pixel: Tensor, step: Tensor) -> Tensor:
    """Takes each pixel's offset and velocity one frame further, and adds how well they are known.

    `step` has whether that frame is a later one, and 1 over its distance. Vectors point back in
    time, so the way ahead is searched for, from the last velocity. A pixel that has started
    without a vector takes none from whatever passes over it.
    """
    offset, velocity, ahead = track[:, 0:2], track[:, 2:4], step[:, 0:1]
    here, sign = at + offset * pixel, 1 - 2 * ahead
    guess = sign * sampled(motion, here + ahead * velocity * pixel, "nearest")
    found = sign * sampled(motion, here + ahead * guess * pixel, "nearest")
    is_found = (length(found) > 0) & (length(found - guess) < 1)
    is_found = is_found & (length(velocity) + step[:, 1:2].floor() > 0)
    velocity = torch.where(is_found, found, velocity)
    is_known = torch.where(is_found, 1, (length(offset) > 0) * 0.1)
    return torch.cat([offset + velocity, velocity, is_known], 1)


def borrowed(offset: Tensor, is_known: Tensor, depth: Tensor) -> Tensor:
    """The offset of the nearest things around each pixel.

    A pixel's own vector is wrong, or missing, on the fringe of fur, around stars, in fog, and
    wherever an edge is blurred. A vector on the background is that of something thin before it.
    """
    behind = depth + functional.max_pool2d(-depth, 5, 1, 2)
    weight = is_known * torch.where(depth < FAR, (behind * -10).exp(), 1)
    weighted = torch.cat([offset * weight, weight], 1)
    wide = box(box(functional.avg_pool2d(weighted, 8), 1), 1)
    wide = functional.interpolate(wide, scale_factor=8, mode="bilinear")
    sums = box(weighted, 2) + wide * 1e-3
    return sums[:, 0:2] / (sums[:, 2:3] + 1e-12)


class UNet(nn.Module):  # type: ignore[misc]
    """Takes features at its finer levels, and gives logits at the finest."""

    def __init__(self, features: list[int], widths: list[int], outputs: int) -> None:
        super().__init__()
        extras = [*features[1:], *[0] * len(widths)]
        pairs = list(itertools.pairwise(widths))
        self.first = nn.Conv2d(features[0], widths[0], 1)
        self.down = nn.ModuleList(
            nn.Conv2d(a + extra, b, 3, padding=1)
            for (a, b), extra in zip(pairs, extras, strict=False)
        )
        self.up = nn.ModuleList(nn.Conv2d(b, a, 3, padding=1) for a, b in pairs)
        self.mix = nn.Conv2d(widths[0], widths[0], 1)
        self.last = nn.Conv2d(widths[0], outputs, 3, padding=1)
        for layer in self.modules():
            if isinstance(layer, nn.Conv2d):
                nn.init.kaiming_normal_(layer.weight, 0.7)
        nn.init.zeros_(self.last.weight)

    def forward(self, features: list[Tensor]) -> Tensor:
        def active(x: Tensor) -> Tensor:
            return functional.leaky_relu(x, 0.1)

        features = [x.detach().contiguous(memory_format=torch.channels_last) for x in features]
        skips = [active(self.first(features[0]))]
        for level, layer in enumerate(self.down, 1):
            skips.append(active(layer(torch.cat([halved(skips[-1]), *features[level:][:1]], 1))))
        x = skips.pop()
        for layer in reversed(self.up):
            x = skips.pop() + functional.interpolate(active(layer(x)), scale_factor=2)
        logits: Tensor = self.last(active(self.mix(x)))
        return logits.contiguous()


def differences(packs: list[Tensor], exposure: Tensor, levels: int) -> list[list[Tensor]]:
    """How the other packs differ from the first, level by level.

    Light is averaged before its logarithm is taken, which noise would otherwise darken.
    """
    lights = [pack[:, COLOR].detach() * exposure for pack in packs]
    guides = [(pack[:, 4:10] - packs[0][:, 4:10]).detach() for pack in packs[1:]]
    found: list[list[Tensor]] = []
    noises: list[Tensor] = []
    for level in range(levels):
        lights = [halved(light) for light in lights] if level > 0 else lights
        own, *others = (brightness(light) for light in lights)
        gain = 2 * 1.5**level
        features = [mean(own) * 0.4 + 0.6] if level == 0 else []
        for other in others:
            change = (other - own) * gain
            features += [squashed(mean(change)), (mean(change.abs()) + 0.02).log() * 0.4 + 0.4]
        for guide in guides if level < 2 else []:
            change = (halved(guide) if level > 0 else guide).abs() * (3 * gain)
            features += [squashed(mean(change[:, 0:3])), squashed(mean(change[:, 3:6]))]
        # How significant a change is, beside that of single pixels.
        changes = [mean(other - own) for other in others]
        noises = [halved(x) for x in noises] if level > 0 else [x.abs() for x in changes]
        for change, noise in zip(changes, noises, strict=True) if level >= 2 else []:
            features.append(squashed(change.abs() / (noise * (3 / 2**level) + 0.005)) * 2)
        found.append(features)
    return found


def roughness(light: Tensor) -> Tensor:
    """The noise or the detail at each pixel."""
    grey = brightness(mean(light))
    return ((grey - box(grey, 1)).abs() + 0.01).log() * 0.4 + 0.8


def passing_stars(pack: Tensor, other: Tensor, is_known: Tensor, exposure: Tensor) -> Tensor:
    """Where light comes or goes in a sky that is otherwise free of noise.

    Renderers give the sky no vectors, so under a moving camera its stars would leave trails.
    """
    own, theirs = (brightness(mean(x[:, COLOR].detach()) * exposure) for x in (pack, other))
    change = (theirs - own).abs()
    is_quiet = box((change > 0.1).float(), 3) < 0.35
    is_sky = (box((pack[:, DEPTH] < FAR - 0.5).float(), 2) < 0.15) & (box(is_known, 2) == 0)
    return is_sky & is_quiet & (functional.max_pool2d(change, 3, 1, 1) > 0.7)


def misfit(pack: Tensor, other: Tensor) -> Tensor:
    """From 0 up to 1 in a region whose guides differ by more than noise or resampling explains."""
    own, theirs = (x[:, 4:10].detach() for x in (pack, other))

    def energy(x: Tensor) -> Tensor:
        squares = x * x
        return box(functional.avg_pool2d(mean(squares[:, 0:3]) + mean(squares[:, 3:6]), 8), 1)

    detail = torch.maximum(energy(own - box(own, 1, False)), energy(theirs - box(theirs, 1, False)))
    excess = ((energy(theirs - own) / (detail + 1e-4) - 1.8) * 0.8).clamp(0, 1)
    enlarged: Tensor = functional.interpolate(excess, scale_factor=8, mode="bilinear")
    return enlarged


class Gather(nn.Module):  # type: ignore[misc]
    """Adds the samples of another frame, or of the history, to a tile of a pack."""

    def __init__(self) -> None:
        super().__init__()
        self.network = UNet([19, 8, 6, 6, 6], [8, 16, 24, 32, 32], 2)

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
        has the places of the tile's pixels in those, from -1 to 1, and `pixel` the size of one.
        """
        track = followed(track, motion, at, pixel, step)
        own, is_known = track[:, 0:2], track[:, 4:5]
        lent = borrowed(own, is_known, pack[:, DEPTH].detach())
        places = [at + own * pixel, at + lent * pixel]

        def candidates(frame: Tensor) -> list[Tensor]:
            """A sharp one, whose ringing must not make light negative, and a soft one."""
            sharp, soft = (
                sampled(frame, places[0], "bicubic"),
                sampled(frame, places[1], "bilinear"),
            )
            color = torch.maximum(sharp[:, COLOR], soft[:, COLOR].clamp(max=0))
            return [torch.cat([color, sharp[:, 3:]], 1), soft]

        sharp, soft = candidates(other)
        count, other_count = pack[:, COUNT], soft[:, COUNT].clamp(0, MOST_HISTORY)
        features = differences([pack, sharp, soft], exposure, 5)
        features[0] += [
            count.rsqrt(),
            other_count.clamp(min=1).rsqrt(),
            roughness(pack[:, COLOR].detach() * exposure),
            squashed((sharp[:, DEPTH] - pack[:, DEPTH]).abs() * 10),
            is_known,
            squashed(length(own) * 0.3),
            squashed(length(own - lent) * 2),
            length(own - own.round()) * 2,
            (pack[:, DEPTH] > FAR - 0.5).float(),
            step[:, 1:2].expand_as(count),
        ]
        logits = self.network([torch.cat(level, 1) for level in features])
        trust, softness = share(logits[:, 0:1]), share(logits[:, 1:2])
        trust = trust * ~passing_stars(pack, soft, is_known, exposure)
        # There a little trust gains nothing, and gives the denoiser's guides double edges.
        doubt = misfit(pack, sharp) * 0.45
        trust = (trust - doubt).relu() / (1 - doubt)
        most = functional.max_pool2d(mean(pack[:, COLOR].detach().abs()), 3, 1, 1) + 1 / exposure
        shares = [trust * (1 - softness), trust * softness]
        for k, (place, candidate) in enumerate(zip(places, (sharp, soft), strict=True)):
            is_inside = torch.maximum(place[:, 0:1].abs(), place[:, 1:2].abs()) < 1
            is_likely = mean(candidate[:, COLOR].abs()) < most * MOST_RATIO
            shares[k] = shares[k] * (is_inside & is_likely)
        total = count + (shares[0] + shares[1]) * other_count
        means = pack[:, MEANS] * (count / total)
        for candidate, part in zip((sharp, soft), shares, strict=True):
            means = means + candidate[:, MEANS] * (part * other_count / total)
        under = torch.zeros_like(track[:, 0:4])
        if shown is not None:
            sharp, soft = candidates(shown)
            trust = (shares[0] + shares[1]) * other_count.clamp(max=1)
            under = torch.cat([sharp * (1 - softness) + soft * softness, trust], 1)
        return torch.cat([means, pack[:, DEPTH], total], 1), track[:, 0:4], under


class Settle(nn.Module):  # type: ignore[misc]
    """Blends the denoised light with the gathered samples and with the last result.

    The samples bring back stars and hairs that many frames agree on. With no other frame, the
    denoised light stays as it is.
    """

    def __init__(self) -> None:
        super().__init__()
        self.network = UNet([13, 4], [16, 16, 24], 2)
        nn.init.constant_(self.network.last.bias, -2)

    def forward(
        self, denoised: Tensor, noisy: Tensor, pack: Tensor, under: Tensor, exposure: Tensor
    ) -> Tensor:
        """`noisy` is the frame alone. A star is as bright there as in the pack, but no firefly."""
        trust, spread = under[:, 3:4], pack[:, COUNT].rsqrt()
        lights = [denoised * exposure, pack[:, COLOR] * exposure, under[:, COLOR] * exposure]
        own, gathered, last = (brightness(light) for light in lights)
        changes = [gathered - own, (last - own) * (trust * 8).clamp(max=1)]
        fine = [mean(own) * 0.4 + 0.6, spread, trust, roughness(lights[0]), roughness(lights[1])]
        spike = mean(changes[0])
        fine.append(squashed(spike * 0.5) * 2)
        coarse: list[Tensor] = []
        for change in changes:
            for features, x in ((fine, change * 4), (coarse, halved(change) * 6)):
                features += [squashed(mean(x)), (mean(x.abs()) + 0.02).log() * 0.4 + 0.4]
        surprise = brightness(noisy * exposure) - gathered
        fine += [squashed(mean(surprise)) * 2, (mean(surprise.abs()) + 0.02).log() * 0.4 + 0.4]
        # A firefly of this frame is `count` times as bright as in the pack.
        agreement = 1 - mean(surprise).abs() / (pack[:, COUNT].log() * 0.8 + 1e-3)
        star = (spike - 1).clamp(0, 2) * agreement.relu()
        fine.append(star * 0.5)
        logits = self.network([torch.cat(fine, 1), torch.cat(coarse, 1)])
        detail = share(logits[:, 0:1] + 5 * star) * (pack[:, COUNT] * 0.5 - 0.5).clamp(0, 1)
        memory = share(logits[:, 1:2]) * trust * (1 - detail)
        factor = (changes[0] * detail + changes[1] * memory).exp()
        return denoised + (lights[0].clamp(0, 1e6) + DARK) * (factor - 1) / exposure
