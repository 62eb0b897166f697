"""Runs the temporal networks over a shot, as the library does."""

import torch
from torch import Tensor, nn

from gather import Gather
from packs import ALBEDO, COLOR, NORMAL
from settle import Settle
from spatial import Spatial, exposure

LEARNT_FRAMES = 7


def denoised(spatial: Spatial, pack: Tensor, factor: Tensor) -> Tensor:
    return spatial(pack[:, COLOR] * factor, pack[:, ALBEDO], pack[:, NORMAL]) / factor


class Denoiser(nn.Module):  # type: ignore[misc]
    """`packs` and `motion` have an item for each frame."""

    def __init__(self) -> None:
        super().__init__()
        self.gather, self.settle = Gather(), Settle()

    def step(
        self,
        pack: Tensor,
        track: Tensor,
        frames: tuple[Tensor, Tensor | None, Tensor],
        offset: int,
        factor: Tensor,
    ) -> tuple[Tensor, Tensor, Tensor]:
        height, width = pack.shape[2:]
        pixel = 2 / torch.tensor([width, height]).view(1, 2, 1, 1)
        grid = torch.stack(torch.meshgrid(torch.arange(width), torch.arange(height), indexing="xy"))
        at = (grid + 0.5) * pixel - 1
        step = torch.tensor([offset > 0, 1 / abs(offset)]).float().view(1, 2, 1, 1)
        return self.gather.forward(pack, track, *frames, at, pixel, step, factor)

    def finish(self, spatial: Spatial, pack: Tensor, under: Tensor, factor: Tensor) -> Tensor:
        return self.settle.forward(denoised(spatial, pack, factor), pack, under, factor)

    def in_window(
        self, spatial: Spatial, packs: Tensor, motion: Tensor, frame: int, offsets: list[int]
    ) -> Tensor:
        pack, factor = packs[frame], exposure(packs[frame][:, COLOR])
        still = torch.zeros_like(motion[frame])
        tracks = [torch.cat([still, sign * motion[frame]], 1) for sign in (1, -1)]
        for offset in sorted(offsets, key=lambda offset: (abs(offset), offset)):
            other, ahead = packs[frame + offset], offset > 0
            frames = other, None, motion[frame + offset + (not ahead)]
            pack, tracks[ahead], _ = self.step(pack, tracks[ahead], frames, offset, factor)
        return self.finish(spatial, pack, torch.zeros_like(pack[:, :4]), factor)

    def in_viewport(
        self, spatial: Spatial, packs: Tensor, motion: Tensor, first_shown: int = 0
    ) -> tuple[list[Tensor], Tensor]:
        """The results from `first_shown` on, and the one before the last as it lies under that.

        Only the last result has gradients. They reach some way back into the history, because a
        sample that is kept pays off in many frames.
        """
        history, results = packs[0], list[Tensor]()
        under, learns = torch.zeros_like(history[:, :4]), torch.is_grad_enabled()
        for frame, pack in enumerate(packs):
            factor, track = exposure(pack[:, COLOR]), torch.zeros_like(pack[:, :4])
            with torch.set_grad_enabled(learns and frame >= len(packs) - LEARNT_FRAMES):
                if frame > 0:
                    frames = history, results[-1] if results else None, motion[frame]
                    history, _, under = self.step(pack, track, frames, -1, factor)
            with torch.set_grad_enabled(learns and frame == len(packs) - 1):
                if frame >= first_shown:
                    results.append(self.finish(spatial, history, under, factor))
        return results, under[:, COLOR].detach()
