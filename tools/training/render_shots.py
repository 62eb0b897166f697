"""Path-traces invented sets with Cycles, and keeps each shot as a .npz file. See models/README.md.

A shot for training has a reference for one frame. Few sets stand still or have fur by chance, so
options ask for that.
"""

import argparse
import tempfile
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

import sets

bpy.utils.expose_bundled_modules()
import OpenImageIO  # noqa: E402

SIDE = 80
SCORED = range(3, 15)
SAMPLES = {1: 0.1, 2: 0.12, 4: 0.24, 8: 0.32, 16: 0.14, 32: 0.05, 64: 0.02, 128: 0.01}
# The passes, and their channels in Blender's files.
PASSES = {
    "noisy": ("Combined", "RGB"),
    "albedo": ("Denoising Albedo", "RGB"),
    "normal": ("Denoising Normal", "XYZ"),
    "depth": ("Depth", "Z"),
    "motion": ("Vector", "XY"),
}
Planes = dict[str, NDArray[np.float32]]


def set_up(scene: Any, rng: np.random.Generator) -> None:
    scene.render.engine = "CYCLES"
    scene.render.resolution_x = scene.render.resolution_y = SIDE
    scene.render.use_persistent_data = True
    scene.render.use_compositing = False
    scene.render.threads_mode, scene.render.threads = "FIXED", 1
    scene.render.image_settings.media_type = "MULTI_LAYER_IMAGE"
    scene.cycles.use_denoising = scene.cycles.use_adaptive_sampling = False
    scene.cycles.use_light_tree = False
    scene.cycles.max_bounces = 4
    scene.cycles.filter_width = rng.choice([1.5, 1.5, 1.5, 2])
    scene.cycles.sample_clamp_indirect = rng.choice([10, 10, 0])
    layer = scene.view_layers[0]
    layer.use_pass_z = layer.use_pass_vector = layer.cycles.denoising_store_passes = True


def render(scene: Any, frame: int, samples: int, seed: int) -> Planes:
    scene.frame_set(frame + 1)
    scene.cycles.samples, scene.cycles.seed = samples, seed
    channels: Planes = {}
    with tempfile.TemporaryDirectory() as folder:
        scene.render.filepath = f"{folder}/frame.exr"
        bpy.ops.render.render(write_still=True)
        file = OpenImageIO.ImageInput.open(scene.render.filepath)
        while file.seek_subimage(len({name.rpartition(".")[0] for name in channels}), 0):
            pixels = file.read_image("float").transpose(2, 0, 1)
            channels |= dict(zip(file.spec().channelnames, pixels, strict=True))
        file.close()
    planes = {
        name: np.dstack([channels[f"ViewLayer.{layer}.{letter}"] for letter in letters])
        for name, (layer, letters) in PASSES.items()
    }
    planes["motion"][..., 1] *= -1  # Blender's y points up.
    return planes


def stacked(frames: list[Planes]) -> Planes:
    return {name: np.stack([frame[name] for frame in frames]) for name in PASSES}


def with_key_frame(scene: Any, samples: int, seed_step: int, reference_samples: int) -> Planes:
    shot = stacked([render(scene, t, samples, t * seed_step) for t in range(sets.FRAMES)])
    reference = render(scene, sets.KEY_FRAME, reference_samples, seed=99)
    return shot | {"reference": reference["noisy"], "key_frame": np.array(sets.KEY_FRAME, "f")}


def for_training(scene: Any, rng: np.random.Generator, seed: int, is_still: bool) -> Planes:
    if is_still:  # So many samples add up that the reference needs more.
        samples = int(rng.choice([1, 2, 4, 4, 4, 8]))
        return with_key_frame(scene, samples, 1, max(256, 96 * samples))
    samples = int(rng.choice(list(SAMPLES), p=list(SAMPLES.values())))
    seed_step = int(seed % 8 != 7)  # Artists often leave the noise as it is.
    return with_key_frame(scene, samples, seed_step, min(max(128, 24 * samples), 1024))


def for_scoring(scene: Any) -> Planes:
    references = stacked([render(scene, t, 512, 99 + t) for t in SCORED])
    return stacked([render(scene, t, 8, t) for t in SCORED]) | {"reference": references["noisy"]}


def still(scene: Any) -> Planes:
    """Sixteen short renders, and a long one to compare them with."""
    shot = stacked([render(scene, t, 4, t) for t in range(16)])
    shot |= {f"long_{name}": plane for name, plane in render(scene, 0, 32, seed=50).items()}
    return shot | {"reference": render(scene, 0, 1024, seed=99)["noisy"]}


def render_shot(seed: int, is_scored: bool, is_still: bool, has_fur: bool) -> dict[str, Any]:
    rng = np.random.default_rng(seed)
    scene = sets.invent(rng, is_still=is_still, has_fur=has_fur)
    set_up(scene, rng)
    if is_scored:
        shot = still(scene) if is_still else for_scoring(scene)
    else:
        shot = for_training(scene, rng, seed, is_still)
    return {name: x.clip(-65504, 65504).astype(np.float16) for name, x in shot.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the shots that it already has are kept")
    parser.add_argument("seeds", type=int, nargs="+")
    parser.add_argument("--scoring", action="store_true", help="for tools/score_shots.py")
    parser.add_argument("--still", action="store_true", help="nothing moves")
    parser.add_argument("--fur", action="store_true", help="something has fur")
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    for seed in args.seeds:
        if not (args.folder / f"{seed}.npz").exists():
            draft = args.folder / f"{seed}.partial"
            with draft.open("wb") as file:
                np.savez(file, **render_shot(seed, args.scoring, args.still, args.fur))
            draft.rename(args.folder / f"{seed}.npz")


if __name__ == "__main__":
    main()
