"""Path-traces the invented scenes, and keeps the results on disk."""

from pathlib import Path

import drjit
import mitsuba
import numpy as np
from numpy.typing import NDArray

import scenes

SIDE = 80
FOLDER = Path(__file__).parents[2] / "build/renders"
TRAINING_SEEDS = range(360)
# Samples a pixel in each of a scene's independent passes.
SAMPLES = (1, 2, 4, 8, 16, 36)
# Guides treble the cost of a pass, so the later passes take the mean of these first ones.
WITH_GUIDES = 4
Passes = NDArray[np.float16]  # Pass, height, width, and then colour, albedo and normal.


def exposure(color: NDArray[np.float32]) -> float:
    """As the library measures it."""
    luminance = color @ np.array([0.212671, 0.715160, 0.072169])
    bins = luminance.reshape(len(color) // 16, 16, -1, 16).mean((1, 3))
    return float(0.18 / np.exp(np.log(bins[bins > 1e-8]).mean())) if bins.max() > 1e-8 else 1


def render(seed: int, samples: tuple[int, ...]) -> Passes:
    drjit.set_thread_count(1)
    mitsuba.set_log_level(mitsuba.LogLevel.Error)
    scene = mitsuba.load_dict(scenes.invent(seed, SIDE), parallel=False)
    outputs = {"type": "aov", "aovs": "albedo:albedo,normal:sh_normal", "color": scene.integrator()}
    guided = mitsuba.load_dict(outputs)
    passes = [
        np.nan_to_num(
            mitsuba.render(scene, integrator=guided if k < WITH_GUIDES else None, spp=n, seed=k)
        )
        for k, n in enumerate(samples)
    ]
    color = np.stack([image[..., :3].clip(0) for image in passes])
    guides = [image[..., -6:] for image in passes[:WITH_GUIDES]]
    guides += [np.average(guides, 0, samples[:WITH_GUIDES])] * (len(samples) - WITH_GUIDES)
    exposed = (color * exposure(color[-1])).clip(0, 60000)
    return np.asarray(np.concatenate([exposed, guides], -1), np.float16)


def load(seeds: range, folder: Path, samples: tuple[int, ...] = SAMPLES) -> Passes:
    """Renders those that `folder` lacks."""
    folder.mkdir(parents=True, exist_ok=True)
    for seed in seeds:
        if not (folder / f"{seed}.npy").exists():
            np.save(folder / "partial.npy", render(seed, samples))
            (folder / "partial.npy").rename(folder / f"{seed}.npy")
    return np.stack([np.load(folder / f"{seed}.npy") for seed in seeds])
