"""The shape of both temporal networks."""

import itertools

import torch
from torch import Tensor, nn
from torch.nn import functional

from packs import halved


def active(x: Tensor) -> Tensor:
    return functional.leaky_relu(x, 0.1)


class UNet(nn.Module):  # type: ignore[misc]
    """Takes features at its finer levels, and gives logits at the finest.

    The two finest levels have most of the pixels. So their features enter a pixel at a time, and
    the `blocks` at the end are separable convolutions.
    """

    def __init__(
        self, features: list[int], widths: list[int], blocks: int, biases: list[float]
    ) -> None:
        super().__init__()
        extras = [0, *features[2:], *[0] * len(widths)]
        pairs, fine = list(itertools.pairwise(widths)), widths[0]
        self.first = nn.Conv2d(features[0], fine, 1)
        self.second = nn.Conv2d(features[1], widths[1], 1, bias=False)
        self.down = nn.ModuleList(
            nn.Conv2d(a + extra, b, 3, padding=1)
            for (a, b), extra in zip(pairs, extras, strict=False)
        )
        self.up = nn.ModuleList(
            nn.Conv2d(b, a, 3 if level else 1, padding=1 if level else 0)
            for level, (a, b) in enumerate(pairs)
        )
        self.around = nn.ModuleList(
            nn.Conv2d(fine, fine, 3, padding=1, groups=fine, bias=False) for _ in range(blocks)
        )
        self.mix = nn.ModuleList(nn.Conv2d(fine, fine, 1) for _ in range(blocks))
        self.last = nn.Conv2d(fine, len(biases), 1)
        for layer in self.modules():
            if isinstance(layer, nn.Conv2d):
                nn.init.kaiming_normal_(layer.weight, 0.7)
        nn.init.zeros_(self.last.weight)
        self.last.bias.data = torch.tensor(biases)

    def forward(self, features: list[list[Tensor]]) -> Tensor:
        levels = [
            torch.cat(planes, 1).detach().contiguous(memory_format=torch.channels_last)
            for planes in features
        ]
        skips = [active(self.first(levels[0]))]
        skips.append(active(self.down[0](halved(skips[0])) + self.second(levels[1])))
        for level, layer in enumerate(self.down[1:], 2):
            skips.append(active(layer(torch.cat([halved(skips[-1]), *levels[level:][:1]], 1))))
        x = skips.pop()
        for layer in reversed(self.up):
            x = skips.pop() + functional.interpolate(active(layer(x)), scale_factor=2)
        for around, mix in zip(self.around, self.mix, strict=True):
            x = x + active(mix(around(x)))
        logits: Tensor = self.last(x)
        return logits.contiguous()
