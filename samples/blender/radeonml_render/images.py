"""Blender's images as arrays of linear RGBA, top row first."""

from pathlib import Path
from typing import Any, TypeAlias

import bpy
import numpy as np
from numpy.typing import NDArray

Pixels: TypeAlias = NDArray[np.float32]


def read_image(path: Path) -> Pixels:
    image = bpy.data.images.load(str(path))
    try:
        image.colorspace_settings.is_data = True
        width, height = image.size
        pixels = np.empty((height, width, image.channels), np.float32)
        image.pixels.foreach_get(pixels.reshape(-1))
    finally:
        bpy.data.images.remove(image)
    return pixels[::-1]


def write_image(name: str, pixels: Pixels) -> Any:
    """Replaces the image of that name, also in the nodes that use it."""
    old = bpy.data.images.get(name)
    height, width, _ = pixels.shape
    image = bpy.data.images.new(name, width, height, alpha=True, float_buffer=True)
    image.use_view_as_render = True
    image.pixels.foreach_set(pixels[::-1].reshape(-1))
    if old is not None:
        old.user_remap(image)
        bpy.data.images.remove(old)
        image.name = name
    return image


def show(image: Any) -> None:
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            if area.type == "IMAGE_EDITOR":
                area.spaces.active.image = image
