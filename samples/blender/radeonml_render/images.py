"""The image that shows a still."""

import array
from pathlib import Path
from typing import Any

import bpy


def image_from(path: Path, name: str) -> Any:
    """Replaces the image of that name, also in the nodes that use it."""
    source = bpy.data.images.load(str(path))
    try:
        source.colorspace_settings.is_data = True
        width, height = source.size
        pixels = array.array("f", [0]) * (4 * width * height)
        source.pixels.foreach_get(pixels)
    finally:
        bpy.data.images.remove(source)
    old = bpy.data.images.get(name)
    image = bpy.data.images.new(name, width, height, alpha=True, float_buffer=True)
    image.use_view_as_render = True
    image.pixels.foreach_set(pixels)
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
