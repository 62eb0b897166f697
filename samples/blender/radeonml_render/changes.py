"""Changes to the user's scene, which last for one render.

A copy of the scene would not do. It has other drivers and simulations, and another name.
"""

import contextlib
from pathlib import Path
from typing import Any

import bpy

# Blender 5 made the compositor a node group, and gave the passes longer names.
IS_BLENDER_5 = bpy.app.version >= (5, 0)


class Changes(contextlib.ExitStack):
    """Undoes them as it ends, the latest first."""

    def __init__(self, scene: Any) -> None:
        super().__init__()
        self.scene = scene

    def set(self, owner: Any, **values: Any) -> None:
        """A value may rule out those after it, as a file format does a depth."""
        before = {name: getattr(owner, name) for name in values}
        self.callback(_assign, owner, before)
        _assign(owner, values)

    def write_exr(self, path: Path, has_layers: bool) -> None:
        kind = (
            {"media_type": "MULTI_LAYER_IMAGE" if has_layers else "IMAGE"} if IS_BLENDER_5 else {}
        )
        self.set(
            self.scene.render.image_settings,
            **kind,
            file_format="OPEN_EXR_MULTILAYER" if has_layers else "OPEN_EXR",
            color_mode="RGBA",
            color_depth="32",
            exr_codec="ZIP",
            color_management="FOLLOW_SCENE",
        )
        self.set(self.scene.render, filepath=str(path))

    def enlarge(self, factor: int) -> None:
        render = self.scene.render
        sides = {
            side: getattr(render, side) * render.resolution_percentage // 100 * factor
            for side in ("resolution_x", "resolution_y")
        }
        self.set(render, **sides, resolution_percentage=100)

    def render(self, **options: bool) -> None:
        self.set(self.scene.render, use_sequencer=False, use_multiview=False)
        bpy.ops.render.render(scene=self.scene.name, **options)


def _assign(owner: Any, values: dict[str, Any]) -> None:
    for name, value in values.items():
        # A format that has no choice of depth reads as "", which cannot be assigned.
        if getattr(owner, name) != value and (value != "" or name == "filepath"):
            setattr(owner, name, value)
