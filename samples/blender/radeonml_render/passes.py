"""Renders all that the denoiser reads."""

from pathlib import Path
from typing import Any

from .changes import IS_BLENDER_5, Changes
from .compositor import keep_links


def render_passes(scene: Any, path: Path) -> None:
    with Changes(scene) as changes:
        keep_links(changes)
        changes.set(scene.cycles, use_denoising=False, use_animated_seed=True)
        changes.set(scene.render, use_compositing=False, use_stamp=False)
        for layer in scene.view_layers:
            changes.set(layer, use_pass_combined=True, use_pass_z=True, use_pass_vector=True)
            changes.set(layer.cycles, denoising_store_passes=True)
        changes.write_exr(path, has_layers=True)
        changes.render(write_still=True)


def layer_options(scene: Any) -> list[str]:
    """Those that have `rml` take the beauty, the light groups and the passes of light."""
    patterns = ["Combined*"]
    layers = [layer for layer in scene.view_layers if layer.use]
    for kind, short in (("direct", "*Dir"), ("indirect", "*Ind")):
        names = [f"use_pass_{lobe}_{kind}" for lobe in ("diffuse", "glossy", "transmission")]
        used = [getattr(layer, name) for layer in layers for name in names]
        if any(used + [getattr(layer.cycles, f"use_pass_volume_{kind}") for layer in layers]):
            patterns.append(f"* {kind}" if IS_BLENDER_5 else short)
    return [word for pattern in patterns for word in ("--layer", pattern)]
