"""Runs inside Blender: installs the add-on, and scores it on a still and on an animation.

`./dev wheel --blender` runs it. The picture has the render, the add-on's result and the truth.
"""

import math
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

import bpy
import numpy as np

ARCHIVE, PICTURE = sys.argv[sys.argv.index("--") + 1 :]
ADD_ON = "radeonml_render"
WIDTH, HEIGHT, SAMPLES = 200, 150, 4


def paint(color: tuple[float, float, float], metallic: float = 0, checks: float = 0) -> None:
    """Gives the newest object a material."""
    material = bpy.data.materials.new("paint")
    material.use_nodes = True
    tree = material.node_tree
    inputs = tree.nodes["Principled BSDF"].inputs
    inputs["Base Color"].default_value = (*color, 1)
    inputs["Metallic"].default_value, inputs["Roughness"].default_value = metallic, 0.35
    if checks:
        texture = tree.nodes.new("ShaderNodeTexChecker")
        texture.inputs["Scale"].default_value = checks
        tree.links.new(texture.outputs["Color"], inputs["Base Color"])
    bpy.context.object.data.materials.append(material)


def build_scene() -> Any:
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    bpy.ops.mesh.primitive_plane_add(size=30, location=(0, 0, -1))
    paint((1, 1, 1), checks=25)
    bpy.ops.mesh.primitive_monkey_add(size=2.6, location=(0, -1, 0.3), rotation=(0, 0, 0.6))
    paint((0.8, 0.2, 0.08))
    bpy.ops.mesh.primitive_uv_sphere_add(location=(1.2, 1.8, 0))
    bpy.ops.object.shade_smooth()
    paint((0.5, 0.7, 0.9), metallic=1)
    light = bpy.data.lights["Light"]
    light.energy, light.shadow_soft_size = 1500, 2.5
    scene = bpy.context.scene
    scene.render.engine = "CYCLES"
    scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (0.2, 0.25, 0.3, 1)
    return scene


def render(scale: int, samples: int, **options: Any) -> Any:
    scene = bpy.context.scene
    scene.render.resolution_x, scene.render.resolution_y = WIDTH * scale, HEIGHT * scale
    scene.cycles.samples = scene.cycles.seed = samples
    bpy.ops.render.radeonml(**options)
    pixels = np.array(bpy.data.images["RadeonML Result"].pixels[:], np.float32)
    return pixels.reshape(-1, bpy.data.images["RadeonML Result"].size[0], 4)[::-1]


def read(path: Path) -> Any:
    image = bpy.data.images.load(str(path))
    pixels = np.array(image.pixels[:], np.float32).reshape(-1, image.size[0], 4)[::-1]
    bpy.data.images.remove(image)
    return pixels


def draw(pixels: Any) -> None:
    image = bpy.data.images.new("picture", pixels.shape[1], len(pixels), float_buffer=True)
    image.pixels.foreach_set(pixels[::-1].reshape(-1))
    image.save_render(PICTURE)


def doubled(pixels: Any) -> Any:
    return pixels.repeat(2, 0).repeat(2, 1)


def psnr(pixels: Any, truth: Any) -> float:
    ours, theirs = ((np.abs(x[..., :3]) / (1 + x[..., :3])) ** (1 / 2.2) for x in (pixels, truth))
    return -10 * math.log10(np.mean((ours - theirs) ** 2))


def install() -> str:
    """Returns the add-on's module."""
    if bpy.app.version >= (4, 2):
        options = {"repo": "user_default", "enable_on_install": True}
        bpy.ops.extensions.package_install_files(filepath=ARCHIVE, **options)
        return f"bl_ext.user_default.{ADD_ON}"
    bpy.ops.preferences.addon_install(filepath=ARCHIVE)
    bpy.ops.preferences.addon_enable(module=ADD_ON)
    return ADD_ON


def halve_in_compositor(scene: Any) -> None:
    if bpy.app.version >= (5, 0):
        tree = scene.compositing_node_group = bpy.data.node_groups.new("own", "CompositorNodeTree")
        tree.interface.new_socket("Image", in_out="OUTPUT", socket_type="NodeSocketColor")
        output = tree.nodes.new("NodeGroupOutput")
    else:
        scene.use_nodes = True
        tree = scene.node_tree
        tree.nodes.clear()
        output = tree.nodes.new("CompositorNodeComposite")
    scene.view_layers[0].use_pass_cryptomatte_object = True
    tree.nodes.new("CompositorNodeCryptomatteV2").scene = scene
    exposure = tree.nodes.new("CompositorNodeExposure")
    exposure.inputs["Exposure"].default_value = -1
    tree.links.new(tree.nodes.new("CompositorNodeRLayers").outputs["Image"], exposure.inputs[0])
    tree.links.new(exposure.outputs[0], output.inputs[0])


def check_still(check: unittest.TestCase) -> None:
    noisy = render(1, SAMPLES, denoise=False)
    texture = bpy.data.textures.new("uses the result", "IMAGE")
    texture.image = bpy.data.images["RadeonML Result"]
    denoised = render(1, SAMPLES)
    check.assertEqual(denoised.shape, (HEIGHT, WIDTH, 4))
    check.assertEqual(texture.image, bpy.data.images["RadeonML Result"])
    result = render(1, SAMPLES, upscale=True)
    small, large = (render(scale, 128, denoise=False) for scale in (1, 2))
    draw(np.hstack([doubled(noisy), result, large]))
    for step, before, after, truth, least_gain in (
        ("denoising", noisy, denoised, small, 3),
        ("upscaling", doubled(denoised), result, large, 1),
    ):
        print(f"PSNR before and after {step}: {psnr(before, truth):.1f}, {psnr(after, truth):.1f}")
        check.assertGreater(psnr(after, truth), psnr(before, truth) + least_gain)
    with check.assertRaisesRegex(RuntimeError, "vulkan:99"):
        render(1, SAMPLES, device="vulkan:99")


def check_animation(check: unittest.TestCase, folder: Path) -> None:
    scene = bpy.context.scene
    scene.frame_start, scene.frame_end = 3, 7
    for frame, shift in ((0, 0), (10, 1.5)):
        scene.camera.location.z += shift
        scene.camera.keyframe_insert("location", frame=frame)
    truths = []
    for frame in (3, 7, 5):
        scene.frame_set(frame)
        truths.append(render(1, 128, denoise=False))
    scene.cycles.samples = SAMPLES
    scene.view_layers[0].use_pass_diffuse_direct = True
    scene.render.filepath = str(folder / "shot_")
    scene.render.image_settings.file_format = "OPEN_EXR"

    def animation(**options: Any) -> Any:
        check.assertEqual(bpy.ops.render.radeonml(animation=True, **options), {"FINISHED"})
        names = sorted(path.name for path in folder.glob("*.exr"))
        check.assertEqual(names, [f"shot_000{frame}.exr" for frame in range(3, 8)])
        return np.stack([read(folder / f"shot_000{frame}.exr") for frame in (3, 7, 5)])

    together, alone = animation(), animation(temporal=False, reuse=True)
    before, after = (psnr(frames, np.stack(truths)) for frames in (alone, together))
    print(f"PSNR of frames alone, and in their shot: {before:.1f}, {after:.1f}")
    check.assertGreater(before, psnr(truths[0], truths[2]) + 5)
    check.assertGreater(after, before + 0.3)

    halve_in_compositor(scene)
    np.testing.assert_allclose(animation()[..., :3] * 2, together[..., :3], 1e-2, 1e-4)
    scene.render.image_settings.file_format = "PNG"
    bpy.ops.render.radeonml(write_still=True)
    check.assertEqual(read(folder / "shot_0005.png").shape, (HEIGHT, WIDTH, 4))
    check.assertEqual((scene.frame_current, scene.name), (5, "Scene"))


def main() -> None:
    check = unittest.TestCase()
    module = install()
    scene = build_scene()
    check_still(check)
    with tempfile.TemporaryDirectory() as folder:
        check_animation(check, Path(folder))
    check.assertEqual(list(bpy.data.scenes), [scene])
    check.assertLessEqual(len(bpy.data.node_groups), 1)
    check.assertFalse(bpy.context.view_layer.cycles.denoising_store_passes)
    bpy.ops.preferences.addon_disable(module=module)


main()
