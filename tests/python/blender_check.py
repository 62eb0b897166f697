"""Runs inside Blender: installs the add-on, and scores it on a still and on an animation.

`./dev wheel --blender` runs it. The picture has the render, the add-on's result and the truth.
"""

import importlib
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
WIDTH, HEIGHT, SAMPLES = 100, 75, 4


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
    exposure = tree.nodes.new("CompositorNodeExposure")
    exposure.inputs["Exposure"].default_value = -1
    tree.links.new(tree.nodes.new("CompositorNodeRLayers").outputs["Image"], exposure.inputs[0])
    tree.links.new(exposure.outputs[0], output.inputs[0])


def check_still(check: unittest.TestCase, images: Any) -> None:
    noisy = render(1, SAMPLES, denoise=False)
    texture = bpy.data.textures.new("uses the result", "IMAGE")
    texture.image = bpy.data.images["RadeonML Result"]
    denoised = render(1, SAMPLES)
    check.assertEqual(denoised.shape, (HEIGHT, WIDTH, 4))
    check.assertEqual(texture.image, bpy.data.images["RadeonML Result"])
    result = render(1, SAMPLES, upscale=True)
    small, large = (render(scale, 128, denoise=False) for scale in (1, 2))
    images.write_image("picture", np.hstack([doubled(noisy), result, large])).save_render(PICTURE)
    for step, before, after, truth, least_gain in (
        ("denoising", noisy, denoised, small, 3),
        ("upscaling", doubled(denoised), result, large, 1),
    ):
        print(f"PSNR before and after {step}: {psnr(before, truth):.1f}, {psnr(after, truth):.1f}")
        check.assertGreater(psnr(after, truth), psnr(before, truth) + least_gain)
    with check.assertRaisesRegex(RuntimeError, "vulkan:99"):
        render(1, SAMPLES, device="vulkan:99")


def check_animation(check: unittest.TestCase, images: Any, folder: Path) -> None:
    scene = bpy.context.scene
    scene.frame_start, scene.frame_end = 3, 7
    for frame, shift in ((0, 0), (10, 1.5)):
        scene.camera.location.z += shift
        scene.camera.keyframe_insert("location", frame=frame)
    scene.frame_set(5)
    truth = render(1, 128, denoise=False)
    scene.cycles.samples = SAMPLES
    scene.view_layers[0].use_pass_diffuse_direct = True
    scene.render.filepath = str(folder / "shot_")
    scene.render.image_settings.file_format = "OPEN_EXR"

    def middle_frame(**options: Any) -> Any:
        check.assertEqual(bpy.ops.render.radeonml(animation=True, **options), {"FINISHED"})
        names = sorted(path.name for path in folder.glob("*.exr"))
        check.assertEqual(names, [f"shot_000{frame}.exr" for frame in range(3, 8)])
        return images.read_image(folder / "shot_0005.exr")

    together, alone = middle_frame(), middle_frame(temporal=False, reuse=True)
    print(f"PSNR alone and in its shot: {psnr(alone, truth):.1f}, {psnr(together, truth):.1f}")
    check.assertGreater(psnr(together, truth), psnr(alone, truth) + 0.3)

    halve_in_compositor(scene)
    np.testing.assert_allclose(middle_frame(reuse=True)[..., :3] * 2, together[..., :3], 1e-3, 1e-6)
    scene.render.image_settings.file_format = "PNG"
    bpy.ops.render.radeonml(write_still=True)
    check.assertEqual(images.read_image(folder / "shot_0005.png").shape, (HEIGHT, WIDTH, 4))
    check.assertEqual(scene.frame_current, 5)


def main() -> None:
    check = unittest.TestCase()
    module = install()
    images = importlib.import_module(f"{module}.images")
    scene = build_scene()
    check_still(check, images)
    with tempfile.TemporaryDirectory() as folder:
        check_animation(check, images, Path(folder))
    check.assertEqual(list(bpy.data.scenes), [scene])
    check.assertLessEqual(len(bpy.data.node_groups), 1)
    check.assertFalse(bpy.context.view_layer.cycles.denoising_store_passes)
    bpy.ops.preferences.addon_disable(module=module)


main()
