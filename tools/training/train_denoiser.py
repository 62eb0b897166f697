"""Trains the built-in denoiser on pairs of noisy renders, and scores it. See models/README.md."""

import argparse
import io
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from numpy.random import Generator
from onnx import helper, numpy_helper
from torch import Tensor

import renders
from denoiser import Denoiser

ROOT = Path(__file__).parents[2]
TEST_SEEDS = range(1000, 1008)
TEST_SAMPLES = (1, 2, 4, 8, 512)
BATCH = 6
PATCH = 64
Pixels = np.typing.NDArray[np.floating[Any]]  # Channels, height and width.


def crop(scenes: Pixels, rng: Generator) -> Pixels:
    """Of the passes of some scene, turned and mirrored at random."""
    y, x = rng.integers(renders.SIDE - PATCH + 1, size=2)
    passes = scenes[rng.integers(len(scenes)), :, y : y + PATCH, x : x + PATCH]
    passes = passes[:, :: rng.choice([-1, 1]), :: rng.choice([-1, 1])]
    return passes.transpose(0, 3, *rng.permutation([1, 2]))


def split(passes: Pixels, rng: Generator) -> tuple[Pixels, Pixels]:
    """Two means of passes. Their noise is independent, so one teaches as a clean frame would."""
    samples = np.array(renders.SAMPLES, np.float32)
    largest = rng.choice(len(samples), p=[0.07, 0.1, 0.2, 0.38, 0.17, 0.08])
    taken = samples * (rng.uniform(size=len(samples)) < 0.3) * (samples < samples[largest])
    taken[largest] = samples[largest]
    if taken.all():
        taken[-2] = 0
    left = samples - taken
    frame = np.tensordot(taken / taken.sum(), passes, 1)
    return frame, np.tensordot(left / left.sum(), passes[:, :3], 1)


def clean(frame: Pixels, other: Pixels, rng: Generator) -> Pixels:
    """Shading with no noise. Shadows and reflections, which no guide shows, come from `other`."""
    facing = np.tensordot(rng.normal(size=3), frame[6:], 1).clip(0) + rng.uniform(0.05, 0.5)
    shadow = other[3:6].mean(0) * rng.uniform() + rng.uniform(0.05, 0.5)
    color = frame[3:6] * facing * shadow + other[3:6] * np.abs(other[6]) * rng.uniform() ** 3
    return np.asarray(color * 0.2 / (color.mean() + 1e-3), np.float32)


def example(scenes: Pixels, rng: Generator) -> Pixels:
    """Colour, albedo, normal and the answer."""
    passes = crop(scenes, rng)
    frame, answer = split(passes, rng)
    color, albedo, normal = np.split(frame, 3)
    if rng.uniform() < 0.14:  # A frame of more samples than we can afford to render.
        answer = clean(passes[-1], crop(scenes, rng)[-1], rng)
        grain = rng.normal(size=(1, PATCH, PATCH)) + 0.3 * rng.normal(size=answer.shape)
        color = answer * (1 + grain * 0.12 * rng.uniform() ** 3).clip(0)
    elif rng.uniform() < 0.3:  # Another scene's texture, as if painted on.
        paint = crop(scenes, rng)[-1, 3:6] * 0.8 + 0.2
        color, albedo, answer = (x * paint / paint.max() for x in (color, albedo, answer))
    order = rng.permutation(3)
    gain = np.exp(rng.normal(0, 0.6) + rng.normal(0, 0.15, (3, 1, 1)))
    # Renderers give normals in the world's space or in the camera's.
    normal = np.tensordot(np.linalg.qr(rng.normal(size=(3, 3)))[0], normal, 1) * 0.5 + 0.5
    guides = [(1, 1), (0, 0), (1, 0), (0, 1)][rng.choice(4, p=[0.72, 0.2, 0.05, 0.03])]
    parts = [color[order] * gain, albedo[order].clip(0, 1) * guides[0], normal * guides[1]]
    return np.concatenate([*parts, answer[order] * gain], dtype=np.float32)


def tone_mapped(x: Tensor) -> Tensor:
    return (x / (1 + x)) ** (1 / 2.2)


def loss_of(result: Tensor, answer: Tensor) -> Tensor:
    """The error after the tone map, to first order. Mapping a noisy answer would darken it."""
    level = result.detach() + 0.02
    slope = tone_mapped(level) / (2.2 * level * (1 + level))
    return (((result - answer) * slope).square().mean(dim=(1, 2, 3)) + 1e-4).sqrt().mean()


def train(scenes: Pixels, steps: int) -> Denoiser:
    torch.manual_seed(0)
    rng = np.random.default_rng(0)
    model = Denoiser()
    hidden = [c.weight for c in (*model.entries, *model.encoders, *model.bridges, *model.decoders)]
    others = [p for p in model.parameters() if all(p is not q for q in hidden)]
    optimizers = [
        torch.optim.Muon(hidden, 2e-3, weight_decay=0.05, adjust_lr_fn="match_rms_adamw"),
        torch.optim.Adam(others, 2e-3, betas=(0.9, 0.99), fused=True),
    ]
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(o, lambda k: min((k + 1) / 100, 1 - k / steps))
        for o in optimizers
    ]
    for step in range(steps):
        batch = torch.from_numpy(np.stack([example(scenes, rng) for _ in range(BATCH)]))
        *inputs, answer = batch.split(3, 1)
        loss = loss_of(model(*inputs), answer)
        model.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 0.05)
        for optimizer, schedule in zip(optimizers, schedules, strict=True):
            optimizer.step()
            schedule.step()
        if step % 500 == 0:
            print(f"step {step}: loss {loss.item():.5f}", flush=True)
    model.eval().requires_grad_(False)
    return model


def export(model: Denoiser) -> onnx.ModelProto:
    """It computes in float32, but stores its weights in float16."""
    file, inputs = io.BytesIO(), ["color", "albedo", "normal"]
    torch.onnx.export(
        model,
        tuple(torch.ones(1, 3, PATCH, PATCH) for _ in inputs),
        file,
        input_names=inputs,
        output_names=["denoised"],
        dynamic_axes={name: {2: "H", 3: "W"} for name in [*inputs, "denoised"]},
        opset_version=17,
        dynamo=False,
    )
    exported = onnx.load_from_string(file.getvalue())
    for tensor in exported.graph.initializer:
        if tensor.data_type == onnx.TensorProto.FLOAT:
            name, half = tensor.name, numpy_helper.to_array(tensor).astype(np.float16)
            tensor.CopyFrom(numpy_helper.from_array(half, f"{name}/half"))
            cast = helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT)
            exported.graph.node.insert(0, cast)
    onnx.checker.check_model(exported, full_check=True)
    return exported


def print_scores(model: Denoiser, scenes: renders.Passes) -> None:
    passes = torch.from_numpy(scenes).float().permute(1, 0, 4, 2, 3)
    reference = tone_mapped(passes[-1, :, :3])
    for samples, frames in zip(TEST_SAMPLES[:-1], passes, strict=False):
        color, albedo, normal = frames.split(3, 1)
        guided = model(color, albedo.clamp(0, 1), normal * 0.5 + 0.5)
        results = torch.stack([color, model(color, albedo * 0, normal * 0), guided])
        errors = (tone_mapped(results) - reference).square().mean(dim=(2, 3, 4))
        noisy, alone, best = (-10 * errors.log10().mean(1)).tolist()
        print(f"{samples} samples: noisy {noisy:.2f}, unguided {alone:.2f}, guided {best:.2f} dB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=11000)
    parser.add_argument("--model", type=Path, default=ROOT / "models/denoise.onnx")
    parser.add_argument("--renders", type=Path, default=renders.FOLDER)
    args = parser.parse_args()

    torch.set_num_threads(1)  # The order of sums, and so the result, depends on the thread count.
    model = train(renders.load(renders.TRAINING_SEEDS, args.renders).astype(np.float32), args.steps)
    onnx.save(export(model), args.model)
    print_scores(model, renders.load(TEST_SEEDS, args.renders, TEST_SAMPLES))


if __name__ == "__main__":
    main()
