"""Times whole frames of the denoiser beside Open Image Denoise, with the same weights."""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from . import conversions
from .contest import Contestant
from .engines.turn import Job
from .environments import open_image_denoise
from .measuring import Budget, take_turns
from .peers import Peer
from .results import BenchmarkError, Frame, Result
from .rml import Rml
from .workloads import Feeds, Tensor, Workload

SIZES = {"frame": (720, 1280), "frame_4k": (2160, 3840)}
LEAST_DECIBELS = {"fp32": 80, "fp16": 50}

OURS = Peer("radeonml", "RadeonML", "engines.radeonml_filter", conversions.as_it_is)
OIDN = Peer("oidn", "Open Image Denoise", "engines.oidn", conversions.as_it_is)


def noisy_frame(height: int, width: int) -> Feeds:
    """Waves of light on a chequered, rippled floor, with the grain of a few samples."""
    y, x = np.mgrid[:height, :width].astype(np.float32)[..., None]
    channel = np.arange(3, dtype=np.float32)
    albedo = 0.2 + 0.6 * ((x // 70 + y // 50 + channel) % 3 == 0).astype(np.float32)
    normal = np.sin(x / 40 + 2 * channel) * np.cos(y / 55)
    light = np.exp(2 * np.sin(x / 170 + y / 90))
    grain = np.random.default_rng(0).standard_gamma(4, albedo.shape, np.float32) / 4
    return {"color": albedo * light * grain, "albedo": albedo, "normal": normal}


def decibels(ours: Tensor, theirs: Tensor) -> float:
    """The peak signal-to-noise ratio, after Reinhard's tone curve."""
    error = np.mean(np.square(ours / (1 + ours) - theirs / (1 + theirs)), dtype=np.float64)
    return float(-10 * np.log10(max(float(error), 1e-20)))


def compare_frame(name: str, rml: Rml, weights: Path, budget: Budget) -> Result:
    print(f"bench: {name}", file=sys.stderr)
    height, width = SIZES[name]
    workload = Workload(
        name, f"A frame, {width}x{height}", weights, noisy_frame(height, width), None
    )
    with tempfile.TemporaryDirectory() as folder:
        job = Job(
            model=str(weights),
            folder=folder,
            output_shapes=[],
            setting={"device": rml.device, "threads": rml.threads or 0},
            precision=rml.precision,
            device="",
            is_gpu=False,
            runs=budget.runs,
            seconds=budget.seconds_a_round,
            longest_first_run=budget.timeout,
        )
        np.savez(job.inputs, allow_pickle=False, **workload.feeds)
        their_job = replace(job, setting={"library": str(open_image_denoise())})
        us = Contestant(OURS, workload, job, [], None, budget.timeout)
        them = Contestant(OIDN, workload, their_job, [], None, budget.timeout)
        take_turns([us.take_turn, them.take_turn], budget)

    ours = us.cell()
    if ours.ms is None or ours.load_ms is None:
        raise BenchmarkError(f"{name} cannot be denoised: {ours.reason}")
    score = decibels(us.outputs[0], them.outputs[0]) if them.outputs else None
    return Result(
        network=name,
        kernels=0,
        rml_ms=ours.ms,
        onnxruntime_ms=None,
        ratio=None,
        load_ms=ours.load_ms - ours.ms,
        onnxruntime_load_ms=None,
        device_bytes=0,
        largest_error=None,
        host_nodes=[],
        device=ours.device,
        is_gpu=any(d["is_gpu"] and d["name"] == ours.device for d in rml.devices()),
        title=workload.title,
        precision=rml.precision,
        tuning_seconds=None,
        tolerance=0,
        peers=[replace(them.cell(), largest_error=None)],
        frame=Frame(ours.peak_bytes, score, LEAST_DECIBELS[rml.precision]),
    )
