"""Renders to files, denoises those, and composites them.

Python cannot read a render's passes, and the temporal denoiser needs frames that come later.
"""

import shutil
import tempfile
from collections.abc import Generator
from pathlib import Path
from typing import Any, NamedTuple

from . import compositor, passes, program
from .changes import Changes
from .images import image_from, show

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
    saves_still = choices.write_still and not choices.animation
    if scene.render.use_multiview and (choices.animation or saves_still):
        raise program.Error("Save stereo frames as multilayer OpenEXR, and run rml denoise on them")
    if saves_still and scene.render.is_movie_format:
        raise program.Error("The output is a movie, so a still cannot be saved there")
    if not any(layer.use for layer in scene.view_layers):
        raise program.Error("The scene renders no view layer")
    with tempfile.TemporaryDirectory() as scratch:
        yield from _try_device(Path(scratch), choices.device)
        if not choices.animation:
            return (yield from _still(scene, Path(scratch), choices))
    return (yield from _animation(scene, choices))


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
    with Changes(scene) as changes:
        compositor.read_files(changes, files[0], frames)
        changes.enlarge(2 if choices.upscale else 1)
        changes.write_exr(folder / "result.exr", has_layers=False)
        changes.render(write_still=True)
    image = image_from(folder / "result.exr", RESULT)
    show(image)
    if choices.write_still and _has_layered_output(scene):
        _copy_to_output(scene, frame, files[0])
    elif choices.write_still:
        image.save_render(scene.render.frame_path(frame=frame), scene=scene)
    return [*notes, f'The result is the image "{RESULT}"']


def _animation(scene: Any, choices: Choices) -> Steps:
    frames = range(scene.frame_start, scene.frame_end + 1, scene.frame_step)
    # These frames take long to render, so they stay beside the output, under a name of their own.
    output = Path(scene.render.frame_path(frame=0))
    folder = output.with_name(f"{output.stem}.radeonml")
    files, notes = yield from _filtered(scene, frames, folder, choices)
    yield "compositing"
    is_layered = _has_layered_output(scene)
    if is_layered:
        for frame, file in zip(frames, files, strict=True):
            if (
                scene.render.use_overwrite
                or not Path(scene.render.frame_path(frame=frame)).exists()
            ):
                _copy_to_output(scene, frame, file)
    if not is_layered or compositor.is_composited(scene):
        with Changes(scene) as changes:
            compositor.read_files(changes, files[0], frames)
            changes.enlarge(2 if choices.upscale else 1)
            if is_layered:
                changes.write_exr(folder / "composite/####.exr", has_layers=False)
                notes.append(f"The output has the layers, and {folder}/composite their composite")
            changes.render(animation=True)
    return [*notes, f"The animation is done. Its noisy and denoised layers are in {folder}"]


def _has_layered_output(scene: Any) -> bool:
    """The compositor would write its result alone, so such an output is a copy of our own file."""
    return bool(scene.render.image_settings.file_format == "OPEN_EXR_MULTILAYER")


def _copy_to_output(scene: Any, frame: int, file: Path) -> None:
    target = Path(scene.render.frame_path(frame=frame))
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(file, target)


def _filtered(
    scene: Any, frames: range, folder: Path, choices: Choices
) -> Generator[str, None, tuple[list[Path], list[str]]]:
    """The multilayer file of each frame, and notes."""
    files = [folder / "noisy" / f"{frame:04}.exr" for frame in frames]
    with Changes(scene) as changes:
        if choices.animation:
            changes.callback(scene.frame_set, scene.frame_current, subframe=scene.frame_subframe)
        for frame, file in zip(frames, files, strict=True):
            if choices.animation and choices.reuse and file.exists():
                continue
            yield f"rendering frame {frame}"
            if choices.animation:
                scene.frame_set(frame)
            passes.render_passes(scene, folder / "partial.exr")
            file.parent.mkdir(exist_ok=True)
            (folder / "partial.exr").replace(file)

    notes = []
    temporal = ["--temporal"] * (choices.temporal and len(frames) > 1 and frames.step == 1)
    for command, extra in (("denoise", temporal), ("upscale", [])):
        if getattr(choices, command):
            target = folder / f"{command}d"
            options = [*extra, *passes.layer_options(scene), "--device", choices.device]
            words = command, *map(str, files), "-o", f"{target}/", *options
            notes += yield from program.run(*words, doing=f"{command[:-1]}ing")
            files = [target / file.name for file in files]
    return files, notes
