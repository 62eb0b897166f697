"""Has the scene's compositor read denoised files in place of its render layers."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy

from .changes import IS_BLENDER_5, Changes


def _tree_of(scene: Any) -> Any:
    return scene.compositing_node_group if IS_BLENDER_5 else scene.node_tree


def is_composited(scene: Any) -> bool:
    has_tree = _tree_of(scene) is not None and (IS_BLENDER_5 or scene.use_nodes)
    return has_tree and bool(scene.render.use_compositing)


def _nodes(tree: Any, kind: str, scene: Any) -> Iterator[Any]:
    """Those that read the scene, in groups too. The tree may be None."""
    for node in list(tree.nodes if tree else ()):
        if node.bl_idname == kind and node.scene == scene and not node.mute:
            yield node
        yield from _nodes(getattr(node, "node_tree", None), kind, scene)


def _links_of(node: Any) -> list[tuple[str, Any]]:
    return [(out.name, link.to_socket) for out in node.outputs for link in out.links]


def _link(node: Any, links: list[tuple[str, Any]]) -> None:
    for name, target in links:
        source = node.outputs.get(name)
        if source is not None and source not in [link.from_socket for link in target.links]:
            node.id_data.links.new(source, target)


def keep_links(changes: Changes) -> None:
    """Those of the render layers, whose sockets come and go with the passes."""
    for node in _nodes(_tree_of(changes.scene), "CompositorNodeRLayers", changes.scene):
        changes.callback(_link, node, _links_of(node))


def _add_node(changes: Changes, tree: Any, kind: str) -> Any:
    if tree.nodes.active is not None:
        changes.set(tree.nodes, active=tree.nodes.active)
    node = tree.nodes.new(kind)
    changes.callback(tree.nodes.remove, node)
    return node


def _use_plain_compositor(changes: Changes) -> None:
    scene = changes.scene
    if IS_BLENDER_5:
        tree = bpy.data.node_groups.new("RadeonML", "CompositorNodeTree")
        changes.callback(bpy.data.node_groups.remove, tree)
        tree.interface.new_socket("Image", in_out="OUTPUT", socket_type="NodeSocketColor")
        changes.set(scene, compositing_node_group=tree)
    else:
        changes.set(scene, use_nodes=True)
        tree = scene.node_tree
        for node in tree.nodes:
            changes.set(node, mute=True)
    layers = _add_node(changes, tree, "CompositorNodeRLayers")
    layers.scene = scene
    layers.layer = next(layer.name for layer in scene.view_layers if layer.use)
    output = _add_node(
        changes, tree, "NodeGroupOutput" if IS_BLENDER_5 else "CompositorNodeComposite"
    )
    tree.nodes.active = output
    tree.links.new(layers.outputs["Image"], output.inputs[0])
    changes.set(scene.render, use_compositing=True)


def read_files(changes: Changes, first_file: Path, frames: range) -> None:
    scene = changes.scene
    image = bpy.data.images.load(str(first_file))
    changes.callback(bpy.data.images.remove, image)
    first, count = frames[0], frames[-1] - frames[0] + 1
    reading = {"image": image}
    if count > 1:
        reading |= {"frame_start": first, "frame_offset": first - 1, "frame_duration": count}
    if not is_composited(scene):
        _use_plain_compositor(changes)

    keep_links(changes)
    for node in _nodes(_tree_of(scene), "CompositorNodeRLayers", scene):
        if scene.view_layers[node.layer].use:
            reader = _add_node(changes, node.id_data, "CompositorNodeImage")
            for name, value in (reading | {"layer": node.layer}).items():
                setattr(reader, name, value)
            beauty = {"Image": "Combined", "Noisy Image": "Combined"}
            _link(reader, [(beauty.get(name, name), target) for name, target in _links_of(node)])
        changes.set(node, mute=True)  # Blender then renders nothing.
    for node in _nodes(_tree_of(scene), "CompositorNodeCryptomatteV2", scene):
        if node.source == "RENDER":
            _read_mattes(changes, node, reading)
    if count > 1:  # Not before, since a sequence does not tell its mattes until it is rendered.
        image.source = "SEQUENCE"


def _read_mattes(changes: Changes, node: Any, reading: dict[str, Any]) -> None:
    """A twin of the node reads the files."""
    twin = _add_node(changes, node.id_data, node.bl_idname)
    twin.source = "IMAGE"
    for name, value in reading.items():
        setattr(twin, name, value)
    if node.layer_name:
        twin.layer_name = node.layer_name
    twin.matte_id = node.matte_id
    for link in node.inputs[0].links:
        node.id_data.links.new(link.from_socket, twin.inputs[0])
    changes.callback(_link, node, _links_of(node))
    _link(twin, _links_of(node))
    changes.set(node, mute=True)
