"""Renders to files, denoises those, and composites them.

Python cannot read a render's passes, and the temporal denoiser needs frames that come later.
"""

import shutil
import tempfile
from collections.abc import Generator
from pathlib import Path
from typing import Any, NamedTuple

import bpy

from . import program, scenes
from .images import read_image, show, write_image

RESULT = "RadeonML Result"
# It yields what it is about to do, and returns notes for the user.
Steps = Generator[str, None, list[str]]


class Choices(NamedTuple):
    animation: bool
    write_still: bool
    reuse: bool
    denoise: bool
    temporal: bool
    upscale: bool
    device: str


def steps(scene: Any, choices: Choices) -> Steps:
    frames = range(scene.frame_start, scene.frame_end + 1, scene.frame_step)
    if scene.render.use_multiview and (choices.animation or choices.write_still):
        raise program.Error("Save stereo frames as multilayer OpenEXR, and run rml denoise on them")
    if not any(layer.use for layer in scene.view_layers):
        raise program.Error("The scene renders no view layer")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        yield from _try_device(folder, choices.device)
        if not choices.animation:
            return (yield from _still(scene, folder, choices))
    # These frames took long to render, so they stay beside the output.
    folder = Path(scene.render.frame_path(frame=frames[0]))
    folder = folder.with_name(f"{folder.stem.rstrip('-0123456789')}radeonml")
    files, notes = yield from _filtered(scene, frames, folder, choices)
    yield "compositing"
    if not _copies_layers(scene, frames, files):
        with scenes.compositing(scene, files[0], frames) as copy:
            scenes.enlarge(copy, 2 if choices.upscale else 1)
            bpy.ops.render.render(scene=copy.name, animation=True)
    return [*notes, f"Wrote {len(frames)} frames. Their layers are in {folder}"]


def _try_device(folder: Path, device: str) -> Steps:
    """So that a missing driver does not cost a render."""
    (folder / "dot.pfm").write_bytes(b"PF\n1 1\n-1\n" + bytes(12))
    words = "upscale", folder / "dot.pfm", "-o", folder / "dots.pfm", "--device", device
    return program.run(*words, doing="opening the device")


def _still(scene: Any, folder: Path, choices: Choices) -> Steps:
    frame = scene.frame_current
    frames = range(frame, frame + 1)
    files, notes = yield from _filtered(scene, frames, folder, choices)
    yield "compositing"
    with scenes.compositing(scene, files[0], frames) as copy:
        scenes.enlarge(copy, 2 if choices.upscale else 1)
        scenes.write_exr(copy, folder / "result.exr", has_layers=False)
        bpy.ops.render.render(scene=copy.name, write_still=True)
    image = write_image(RESULT, read_image(folder / "result.exr"))
    show(image)
    if choices.write_still and not _copies_layers(scene, frames, files):
        image.save_render(scene.render.frame_path(frame=frame), scene=scene)
    return [*notes, f'The result is the image "{RESULT}"']


def _copies_layers(scene: Any, frames: range, files: list[Path]) -> bool:
    """Writes the outputs, if they are just the layers. Compositing would keep only one."""
    is_layered = scene.render.image_settings.file_format == "OPEN_EXR_MULTILAYER"
    if not is_layered or scenes.compositor_of(scene) is not None:
        return False
    for frame, file in zip(frames, files, strict=True):
        target = Path(scene.render.frame_path(frame=frame))
        if scene.render.use_overwrite or not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, target)
    return True


def _filtered(
    scene: Any, frames: range, folder: Path, choices: Choices
) -> Generator[str, None, tuple[list[Path], list[str]]]:
    """The multilayer file of each frame, and notes."""
    files = [folder / "noisy" / f"{frame:04}.exr" for frame in frames]
    for frame, file in zip(frames, files, strict=True):
        if choices.animation and choices.reuse and file.exists():
            continue
        yield f"rendering frame {frame}"
        with scenes.copy_of(scene) as copy:
            scenes.add_passes(copy)
            scenes.write_exr(copy, folder / "partial.exr", has_layers=True)
            copy.frame_set(frame)
            bpy.ops.render.render(scene=copy.name, write_still=True)
        file.parent.mkdir(exist_ok=True)
        (folder / "partial.exr").replace(file)

    notes = []
    temporal = ["--temporal"] * (choices.temporal and len(frames) > 1 and frames.step == 1)
    for command, extra in (("denoise", temporal), ("upscale", [])):
        if getattr(choices, command):
            target = folder / f"{command}d"
            options = [*extra, *scenes.layer_options(scene), "--device", choices.device]
            words = command, *files, "-o", f"{target}/", *options
            notes += yield from program.run(*words, doing=f"{command[:-1]}ing")
            files = [target / file.name for file in files]
    return files, notes
