"""Copies of a scene, which share its objects and leave the user's settings and nodes alone."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy

# Blender 5 made the compositor a node group, and gave the passes longer names.
IS_BLENDER_5 = bpy.app.version >= (5, 0)


@contextlib.contextmanager
def copy_of(scene: Any) -> Iterator[Any]:
    copy = scene.copy()
    copy.render.use_sequencer = copy.render.use_multiview = False
    try:
        yield copy
    finally:
        bpy.data.scenes.remove(copy)


def write_exr(scene: Any, path: Path, has_layers: bool) -> None:
    settings = scene.render.image_settings
    if IS_BLENDER_5:
        settings.media_type = "MULTI_LAYER_IMAGE" if has_layers else "IMAGE"
    settings.file_format = "OPEN_EXR_MULTILAYER" if has_layers else "OPEN_EXR"
    settings.color_mode, settings.color_depth, settings.exr_codec = "RGBA", "32", "ZIP"
    settings.color_management = "FOLLOW_SCENE"
    scene.render.filepath = str(path)


def add_passes(scene: Any) -> None:
    """Has Cycles render all that the denoiser reads, with other noise in each frame."""
    scene.cycles.use_denoising = scene.render.use_compositing = scene.render.use_stamp = False
    scene.cycles.use_animated_seed = True
    for layer in scene.view_layers:
        layer.use_pass_combined = layer.use_pass_z = layer.use_pass_vector = True
        layer.cycles.denoising_store_passes = True


def layer_options(scene: Any) -> list[str]:
    """Those that have `rml` take the beauty, the light groups and the passes of light."""
    patterns = ["Combined*"]
    for kind, short in (("direct", "*Dir"), ("indirect", "*Ind")):
        names = [f"use_pass_{lobe}_{kind}" for lobe in ("diffuse", "glossy", "transmission")]
        if any(getattr(layer, name) for layer in scene.view_layers if layer.use for name in names):
            patterns.append(f"* {kind}" if IS_BLENDER_5 else short)
    return [word for pattern in patterns for word in ("--layer", pattern)]


def compositor_of(scene: Any) -> Any:
    """None unless the scene is composited."""
    if not scene.render.use_compositing:
        return None
    if IS_BLENDER_5:
        return scene.compositing_node_group
    return scene.node_tree if scene.use_nodes else None


def _plain_compositor(scene: Any) -> Any:
    if IS_BLENDER_5:
        tree = bpy.data.node_groups.new("RadeonML", "CompositorNodeTree")
        tree.interface.new_socket("Image", in_out="OUTPUT", socket_type="NodeSocketColor")
    else:
        scene.use_nodes = True
        tree = scene.node_tree
        tree.nodes.clear()
    layers = tree.nodes.new("CompositorNodeRLayers")
    layers.scene = scene
    layers.layer = next(layer.name for layer in scene.view_layers if layer.use)
    output = tree.nodes.new("NodeGroupOutput" if IS_BLENDER_5 else "CompositorNodeComposite")
    tree.links.new(layers.outputs["Image"], output.inputs[0])
    return tree


def _read_from(image: Any, node: Any, frames: range) -> None:
    node.image = image
    node.frame_start, node.frame_offset = frames[0], frames[0] - 1
    node.frame_duration = frames[-1] - frames[0] + 1


def _replace_render_layers(tree: Any, scenes: list[Any], image: Any, frames: range) -> None:
    for node in [node for node in tree.nodes if getattr(node, "scene", None) in scenes]:
        if node.bl_idname == "CompositorNodeCryptomatteV2" and node.source == "RENDER":
            layer = node.layer_name
            node.source = "IMAGE"
            _read_from(image, node, frames)
            node.layer_name = layer
        elif node.bl_idname == "CompositorNodeRLayers":
            links = [(x.from_socket.name, x.to_socket) for out in node.outputs for x in out.links]
            reader = tree.nodes.new("CompositorNodeImage")
            _read_from(image, reader, frames)
            if node.scene.view_layers[node.layer].use and not node.mute:
                reader.layer = node.layer
                for name, target in links:
                    name = "Combined" if name in ("Image", "Noisy Image") else name
                    tree.links.new(reader.outputs[name], target)
            tree.nodes.remove(node)


@contextlib.contextmanager
def compositing(scene: Any, first_file: Path, frames: range) -> Iterator[Any]:
    """A copy whose compositor reads numbered files in place of the render layers."""
    with contextlib.ExitStack() as stack:
        image = bpy.data.images.load(str(first_file))
        stack.callback(bpy.data.images.remove, image)
        image.source = "SEQUENCE"
        copy = stack.enter_context(copy_of(scene))
        tree = compositor_of(copy)
        tree = _plain_compositor(copy) if tree is None else tree.copy() if IS_BLENDER_5 else tree
        if IS_BLENDER_5:
            stack.callback(bpy.data.node_groups.remove, tree)
            copy.compositing_node_group = tree
        copy.render.use_compositing = True
        _replace_render_layers(tree, [scene, copy], image, frames)
        yield copy


def enlarge(scene: Any, factor: int) -> None:
    render = scene.render
    for side in ("resolution_x", "resolution_y"):
        setattr(render, side, getattr(render, side) * render.resolution_percentage // 100 * factor)
    render.resolution_percentage = 100
