"""Trains the temporal networks through the frozen denoiser, and exports them.

See models/README.md.
"""

import argparse
from pathlib import Path
from typing import TypeVar

import numpy as np
import onnx
import torch
from numpy.random import Generator
from pytorch_optimizer import SOAP
from torch import Tensor, nn

import episodes
from denoiser import Denoiser, denoised
from loss import losses
from packs import CHANNELS, COLOR
from spatial import Spatial, exposure

Key = TypeVar("Key")
ROOT = Path(__file__).parents[2]
WINDOW = 8
BATCH = 4
# The part of the batches that have no motion. Those gather many frames, to learn to converge.
STILL_PART = 0.22
# How often each of the frozen denoisers is trained through.
SHARES = {"rt_hdr_alb_nrm": 0.7, "rt_hdr_alb_nrm_small": 0.2, "rt_hdr": 0.05, "rt_hdr_small": 0.05}


def drawn(rng: Generator, probabilities: dict[Key, float]) -> Key:
    return list(probabilities)[rng.choice(len(probabilities), p=list(probabilities.values()))]


def episode(
    denoiser: Denoiser, spatial: Spatial, shot: episodes.Shot, rng: Generator, is_long: bool
) -> tuple[Tensor, Tensor | None]:
    """The key frame's result, and in a viewport the last one.

    The shot is taken as a loop. Its seam is a cut, unless all stands still.
    """
    if rng.uniform() < 0.5:
        reaches = {1: 0.2, 2: 0.22, 3: 0.23, 5: 0.22, WINDOW: 0.13}
        reach = WINDOW if is_long else drawn(rng, reaches)
        sides = [reach, 0, int(rng.integers(reach + 1))]
        before, after = rng.choice(sides, 2, p=[0.72, 0.14, 0.14])
        offsets = [*range(-before, 0), *range(1, after + 1)] or [1]
        packs, motion = (x.roll(WINDOW - shot.key_frame, 0) for x in (shot.packs, shot.motion))
        return denoiser.in_window(spatial, packs, motion, WINDOW, offsets), None
    pasts = {1: 0.12, 2: 0.16, 4: 0.27, 7: 0.25, 11: 0.14, 2 * WINDOW: 0.06}
    past = 2 * WINDOW if is_long else drawn(rng, pasts)
    frames = list(range(shot.key_frame - past, shot.key_frame + 1))
    first_shown = max(past - rng.choice([1, 1, 1, 2, 4]), 0)
    results, last = denoiser.in_viewport(
        spatial, shot.packs[frames], shot.motion[frames], first_shown
    )
    return results[-1], last


def train(denoiser: Denoiser, args: argparse.Namespace) -> None:
    rng = np.random.default_rng(args.seed)
    shots = [episodes.load(path) for path in sorted(args.shots.glob("*.npz"))]
    pools = [[x for x in shots if x.motion.any() == moves] or shots for moves in (True, False)]
    dtype = getattr(torch, args.dtype)
    spatials = {name: Spatial(args.weights / f"{name}.tza", dtype) for name in SHARES}
    optimizer = SOAP(denoiser.parameters(), args.rate, weight_decay=3e-3, precondition_frequency=20)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / 100, 1, (1 - step / args.steps) / args.decay)
    )
    # The seeds of shots that came out worse than each frame alone. They are rare, so they recur.
    hard_seeds: tuple[list[int], list[int]] = [], []
    history = []
    for step in range(1, args.steps + 1):
        is_still = bool(rng.uniform() < STILL_PART)
        seeds, hard = rng.integers(2**62, size=BATCH).tolist(), hard_seeds[is_still]
        if len(hard) > 50:
            seeds[0] = hard.pop(rng.integers(len(hard)))
        name = drawn(rng, SHARES)
        shot = episodes.batch(pools[is_still], seeds, has_guides="alb" in name)
        spatial = spatials[name]
        pack = shot.packs[shot.key_frame]
        alone = denoised(spatial, pack, exposure(pack[:, COLOR]))
        result, last = episode(denoiser, spatial, shot, rng, is_still and rng.uniform() < 0.6)
        factor = exposure(shot.reference) * float(np.exp(rng.normal(-0.8, 0.8)))
        last = None if last is None else last * factor
        each = losses(result * factor, alone * factor, shot.reference * factor, last)
        hard[:] = hard[-200:] + 2 * [x for x, loss in zip(seeds, each, strict=True) if loss > 0.1]

        optimizer.zero_grad()
        each.mean().backward()
        if nn.utils.clip_grad_norm_(denoiser.parameters(), 3).isfinite():
            optimizer.step()
        schedule.step()
        history.append(each[1:].mean().item())
        if step % 100 == 0 or step == args.steps:
            print(f"step {step} of {args.steps}: {np.mean(history[-500:]):.3f}", flush=True)
            torch.save(denoiser.state_dict(), args.checkpoint)


def trained(path: Path) -> dict[str, Tensor]:
    """The weights of a checkpoint, or of a folder of exported networks."""
    if not path.is_dir():
        return dict(torch.load(path))
    return {
        f"{name}.{weight.name}": torch.tensor(onnx.numpy_helper.to_array(weight))
        for name in ("gather", "settle")
        for weight in onnx.load(path / f"{name}.onnx").graph.initializer
    }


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
    parser.add_argument("--start", type=Path, help="a checkpoint, or models/, to go on from")
    parser.add_argument("--models", type=Path, default=ROOT / "models")
    parser.add_argument("--steps", type=int, default=27000)
    parser.add_argument("--rate", type=float, default=2.5e-3)
    parser.add_argument("--decay", type=float, default=0.7, help="the part in which the rate falls")
    parser.add_argument("--dtype", default="bfloat16", help="that of the frozen denoiser")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()

    torch.set_num_threads(1)  # The order of sums, and so the result, depends on the thread count.
    torch.set_flush_denormal(True)
    torch.manual_seed(args.seed)
    denoiser = Denoiser()
    if args.start:
        denoiser.load_state_dict(trained(args.start))
    if args.steps > 0:
        train(denoiser, args)
    denoiser.requires_grad_(False)
    inputs = {
        "pack": CHANNELS,
        "track": 4,
        "other": CHANNELS,
        "shown": 3,
        "motion": 2,
        "at": 2,
        "pixel": 2,
    }
    inputs |= {"step": 2, "exposure": 1}
    export(denoiser.gather, inputs, ["gathered", "tracked", "under"], args.models / "gather.onnx")
    inputs = {"denoised": 3, "pack": CHANNELS, "under": 4, "exposure": 1}
    export(denoiser.settle, inputs, ["settled"], args.models / "settle.onnx")


if __name__ == "__main__":
    main()
