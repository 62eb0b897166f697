"""Trains the temporal networks through the frozen denoiser, and exports them.

See models/README.md.
"""

import argparse
from pathlib import Path

import numpy as np
import onnx
import torch
from numpy.random import Generator
from torch import Tensor, nn

import episodes
from spatial import Spatial, exposure
from temporal import ALBEDO, COLOR, NORMAL, Gather, Settle, box

ROOT = Path(__file__).parents[2]
WINDOW = 8
BATCH = 3


def denoised(spatial: Spatial, pack: Tensor, factor: Tensor) -> Tensor:
    return spatial(pack[:, COLOR] * factor, pack[:, ALBEDO], pack[:, NORMAL]) / factor


class Denoiser(nn.Module):  # type: ignore[misc]
    """Runs the networks as the library does. `packs` and `motion` have an item for each frame."""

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

    def finish(
        self, spatial: Spatial, own: Tensor, pack: Tensor, under: Tensor, factor: Tensor
    ) -> Tensor:
        return self.settle.forward(
            denoised(spatial, pack, factor), own[:, COLOR], pack, under, factor
        )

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
        return self.finish(spatial, packs[frame], pack, torch.zeros_like(pack[:, :4]), factor)

    def in_viewport(
        self, spatial: Spatial, packs: Tensor, motion: Tensor, first_shown: int = 0
    ) -> tuple[list[Tensor], Tensor]:
        """The results from `first_shown` on, and the one before the last as it lies under that.

        Only the last frame has gradients.
        """
        history, results = torch.zeros_like(packs[0]), list[Tensor]()
        for frame, pack in enumerate(packs):
            with torch.set_grad_enabled(torch.is_grad_enabled() and frame == len(packs) - 1):
                factor, track = exposure(pack[:, COLOR]), torch.zeros_like(pack[:, :4])
                frames = history, results[-1] if results else None, motion[frame]
                history, _, under = self.step(pack, track, frames, -1, factor)
                if frame >= first_shown:
                    results.append(self.finish(spatial, pack, history, under, factor))
        return results, under[:, COLOR].detach()


def loss_of(
    result: Tensor, last: Tensor | None, alone: Tensor, reference: Tensor, rng: Generator
) -> Tensor:
    """A decibel counts the same in all images, but more where the result is worse than `alone`.

    A change from the `last` result is flicker, wherever that was about right.
    """
    factor = exposure(reference) * float(np.exp(rng.normal(-0.7, 0.7)))

    def squares(a: Tensor, b: Tensor) -> Tensor:
        x, y = ((image * factor).relu() + 1e-3 for image in (a, b))
        shown = (x / (1 + x)) ** (1 / 2.2) - (y / (1 + y)) ** (1 / 2.2)
        return (shown**2 + 0.004 * (x.log1p() - y.log1p()) ** 2).mean(1, keepdim=True) + 1e-6

    usual = squares(alone, reference)
    change = (squares(result, reference).mean((1, 2, 3)) / usual.mean((1, 2, 3))).log()
    loss = change + 7 * (change - 0.01).relu()
    if last is not None:
        was_right = box(squares(last, reference), 2) < 1.2 * box(usual, 2)
        loss = loss + 0.5 * (squares(result, last) * was_right).mean((1, 2, 3)) / usual.mean(
            (1, 2, 3)
        )
    return loss.mean()


def episode(
    denoiser: Denoiser, spatial: Spatial, shot: episodes.Shot, rng: Generator
) -> tuple[Tensor, Tensor | None]:
    """The key frame's result, and in a viewport the last one."""
    key = shot.key_frame
    if rng.uniform() < 0.6:
        reach = rng.choice([1, 2, 3, 5, WINDOW], p=[0.2, 0.2, 0.2, 0.2, 0.2])
        before, after = rng.choice([reach, 0, rng.integers(reach + 1)], 2, p=[0.68, 0.2, 0.12])
        offsets = [*range(-before, 0), *range(1, min(after + 1, len(shot.packs) - key))]
        return denoiser.in_window(spatial, shot.packs, shot.motion, key, offsets or [1]), None
    past = rng.choice([1, 2, 4, 7, key])
    frames = slice(key - past, key + 1)
    first_shown = max(past - rng.choice([1, 1, 2, 4]), 0)
    results, last = denoiser.in_viewport(
        spatial, shot.packs[frames], shot.motion[frames], first_shown
    )
    return results[-1], last


def train(denoiser: Denoiser, args: argparse.Namespace) -> None:
    loaded: dict[Path, episodes.Shot] = {}
    rng = np.random.default_rng(args.seed)
    shares = {
        "rt_hdr_alb_nrm": 0.6,
        "rt_hdr_alb_nrm_small": 0.28,
        "rt_hdr": 0.06,
        "rt_hdr_small": 0.06,
    }
    spatials = {name: Spatial(args.weights / f"{name}.tza") for name in shares}
    optimizer = torch.optim.Adam(denoiser.parameters(), betas=(0.9, 0.99), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, args.rate, total_steps=args.steps, pct_start=0.05, cycle_momentum=False
    )
    for step in range(1, args.steps + 1):
        if step % 500 == 1:  # More may have been rendered meanwhile.
            paths = sorted(args.shots.glob("*.npz"))
            loaded |= {path: episodes.load(path) for path in paths if path not in loaded}
            shots = [*loaded.values(), *(x for x in loaded.values() if not x.motion.any())]
        name = rng.choice(list(shares), p=list(shares.values()))
        shot = episodes.batch(shots, rng, BATCH, has_guides="alb" in name)
        pack, spatial = shot.packs[shot.key_frame], spatials[name]
        alone = denoised(spatial, pack, exposure(pack[:, COLOR]))
        loss = loss_of(*episode(denoiser, spatial, shot, rng), alone, shot.reference, rng)
        optimizer.zero_grad()
        loss.backward()
        if nn.utils.clip_grad_norm_(denoiser.parameters(), 0.5).isfinite():
            optimizer.step()
        schedule.step()
        if step % 100 == 0 or step == args.steps:
            print(f"step {step} of {args.steps}", flush=True)
            torch.save(denoiser.state_dict(), args.checkpoint)


def export(module: nn.Module, inputs: dict[str, int], outputs: list[str], path: Path) -> None:
    """`inputs` has their numbers of channels."""
    small, whole = ("pixel", "step", "exposure"), ("other", "shown", "motion")
    examples = [torch.ones(1, n, *[1 if name in small else 32] * 2) for name, n in inputs.items()]
    sides = {
        name: {2: f"{'frame_' * (name in whole)}height", 3: f"{'frame_' * (name in whole)}width"}
        for name in [*inputs, *outputs]
        if name not in small
    }
    names = {"input_names": list(inputs), "output_names": outputs, "dynamic_axes": sides}
    torch.onnx.export(module, tuple(examples), path, dynamo=False, opset_version=20, **names)
    onnx.checker.check_model(path, full_check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shots", type=Path, default=ROOT / "build/shots")
    parser.add_argument("--weights", type=Path, default=ROOT / ".deps/weights")
    parser.add_argument("--checkpoint", type=Path, default=ROOT / "build/temporal.pt")
    parser.add_argument("--start", type=Path, help="a checkpoint to go on from")
    parser.add_argument("--models", type=Path, default=ROOT / "models")
    parser.add_argument("--steps", type=int, default=14000)
    parser.add_argument("--rate", type=float, default=3e-3)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()

    torch.set_num_threads(1)  # The order of sums, and so the result, depends on the thread count.
    torch.set_flush_denormal(True)
    torch.manual_seed(args.seed)
    denoiser = Denoiser()
    if args.start:
        denoiser.load_state_dict(torch.load(args.start))
    if args.steps > 0:
        train(denoiser, args)
    denoiser.requires_grad_(False)
    inputs = {"pack": 12, "track": 4, "other": 12, "shown": 3, "motion": 2, "at": 2, "pixel": 2}
    inputs |= {"step": 2, "exposure": 1}
    export(denoiser.gather, inputs, ["gathered", "tracked", "under"], args.models / "gather.onnx")
    inputs = {"denoised": 3, "noisy": 3, "pack": 12, "under": 4, "exposure": 1}
    export(denoiser.settle, inputs, ["settled"], args.models / "settle.onnx")


if __name__ == "__main__":
    main()
