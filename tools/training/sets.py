"""Invents the animated sets that the temporal networks learn from, as Blender scenes."""

import math
from collections.abc import Callable
from typing import Any, TypeAlias

import bpy
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

FRAMES = 17
# The frame that has a reference. Things are placed for it, and move away before and after.
KEY_FRAME = 11
Vector: TypeAlias = NDArray[np.float64]


def octaves(rng: Generator, least: float, most: float) -> float:
    """Every octave is as likely."""
    return least * math.pow(most / least, rng.uniform())


def animate(owner: Any, name: str, value: Callable[[float], Any]) -> None:
    """`value` is given the time in frames from the key frame. Blender's frames start one later."""
    for frame in range(FRAMES + 2):
        setattr(owner, name, value(frame - 1 - KEY_FRAME))
        owner.keyframe_insert(name, frame=frame)


def node(tree: Any, kind: str, **inputs: Any) -> Any:
    """An input may be a value, or another node's output."""
    made = tree.nodes.new(f"ShaderNode{kind}")
    for name, value in inputs.items():
        socket = made.inputs[name.replace("_", " ")]
        if isinstance(value, bpy.types.NodeSocket):
            tree.links.new(value, socket)
        else:
            socket.default_value = value
    return made


class Set:
    def __init__(self, rng: Generator, is_still: bool) -> None:
        bpy.ops.wm.read_factory_settings(use_empty=True)
        self.rng = rng
        self.scene = bpy.context.scene
        self.is_still = self.chance(0.08) or is_still
        self.is_night = self.chance(0.4)
        self.is_cut_out = self.chance(0.15)
        self.pace = 0 if self.is_still else octaves(rng, 0.25, 4)

    def chance(self, probability: float) -> bool:
        return bool(self.rng.uniform() < probability)

    def color(self, least: float = 0.03, most: float = 0.9) -> list[float]:
        tint = np.exp(self.rng.normal(0, self.rng.choice([0.1, 0.5, 1.2]), 3))
        return [*(tint / tint.max() * self.rng.uniform(least, most)), 1]

    def drift(self, owner: Any, name: str, start: Vector, speed: float) -> None:
        """Along a curve, which may turn back."""
        velocity, swing = self.rng.normal(0, speed * self.pace, (2, 3)) * [1, 1, 0.4]
        rate, phase = self.rng.uniform(0.05, 0.4), self.rng.uniform(0, 7)
        reach = swing / rate * self.rng.choice([0, 0.7])
        animate(owner, name, lambda t: start + velocity * t + reach * math.sin(rate * t + phase))

    def place(self) -> Vector:
        return self.rng.uniform([-3, -2.5, 0.3], [3, 4, 2.5])

    def pattern(self, tree: Any, changes: bool = False) -> Any:
        """From 0 to 1. One that changes does not follow the motion vectors."""
        mapping = node(tree, "Mapping", Vector=node(tree, "TexCoord").outputs["Object"])
        if changes:
            self.drift(mapping.inputs["Location"], "default_value", np.zeros(3), 0.05)
        kind = self.rng.choice(["Checker", "Noise", "Voronoi", "Wave", "Brick"])
        scale = octaves(self.rng, 0.7, 10)
        texture = node(tree, f"Tex{kind}", Vector=mapping.outputs[0], Scale=scale)
        return texture.outputs[0 if kind in ("Noise", "Voronoi") else 1]

    def paint(self, tree: Any, plain: float) -> Any:
        if self.chance(plain):
            return self.color()
        ramp = node(tree, "ValToRGB")
        tree.links.new(self.pattern(tree, changes=self.chance(0.06)), ramp.inputs[0])
        width = self.rng.choice([0.05, 0.2, 0.5])
        for stop, side in zip(ramp.color_ramp.elements, (-1, 1), strict=True):
            stop.position, stop.color = 0.5 + side * width, self.color()
        return ramp.outputs[0]

    def material(self, glossy: float = 0.35, glowing: float = 0, plain: float = 0.45) -> Any:
        material = bpy.data.materials.new("material")
        tree = material.node_tree
        paint = self.paint(tree, plain)
        if self.chance(glowing):
            shader = node(tree, "Emission", Color=paint)
            self.flicker(shader.inputs["Strength"], "default_value", octaves(self.rng, 2, 60))
        else:
            shader = node(tree, "BsdfPrincipled", Base_Color=paint, Roughness=0.7)
            if self.chance(glossy):
                shader.inputs["Roughness"].default_value = octaves(self.rng, 0.02, 0.4)
                kind = self.rng.choice(["Metallic", "Metallic", "Transmission Weight", "Alpha"])
                shader.inputs[kind].default_value = 0.6 if kind == "Alpha" else self.chance(0.7)
            if self.chance(0.2):
                height = self.pattern(tree, changes=self.chance(0.2))
                bump = node(tree, "Bump", Height=height, Distance=octaves(self.rng, 0.003, 0.05))
                tree.links.new(bump.outputs[0], shader.inputs["Normal"])
        tree.links.new(shader.outputs[0], tree.nodes["Material Output"].inputs["Surface"])
        return material

    def flicker(self, owner: Any, name: str, strength: float) -> None:
        """Most lights are steady. Others fade, flutter, or are switched."""
        rate, phase = octaves(self.rng, 0.1, 3), self.rng.uniform(0, 7)
        depth = self.rng.choice([0, 0.2, 0.8, 50], p=[0.8, 0.07, 0.07, 0.06]) * (self.pace > 0)
        animate(
            owner, name, lambda t: strength * np.clip(1 + depth * math.sin(rate * t + phase), 0, 2)
        )

    def shape(self, kind: str, size: Vector, moves: bool) -> Any:
        getattr(bpy.ops.mesh, f"primitive_{kind}_add")(rotation=self.rng.uniform(0, 7, 3))
        made = bpy.context.object
        made.location = self.place()
        for vertex in made.data.vertices:
            vertex.co = np.array(vertex.co) * size
        if kind in ("uv_sphere", "torus", "monkey"):
            made.data.shade_smooth()
        if moves:
            self.drift(made, "location", np.array(made.location), 0.06)
            self.drift(made, "rotation_euler", np.array(made.rotation_euler), 0.03)
        return made

    def add_things(self) -> None:
        kinds = ["cube", "uv_sphere", "torus", "monkey", "cylinder", "cone"]
        for _ in range(self.rng.integers(2, 14)):
            size = octaves(self.rng, 0.2, 1.1) * np.exp(self.rng.normal(0, 0.2, 3))
            thing = self.shape(self.rng.choice(kinds), size, self.chance(0.35))
            thing.data.materials.append(self.material(glowing=0.15 if self.is_night else 0.03))
        for _ in range(self.rng.choice([0, 0, 2, 8])):
            width = octaves(self.rng, 0.008, 0.08)
            rod = self.shape("cylinder", np.array([width, width, 1.5]), self.chance(0.15))
            rod.data.materials.append(self.material(glowing=0.5 if self.is_night else 0.05))

    def add_fur(self) -> None:
        radius, count = self.rng.uniform(0.6, 1.6), int(octaves(self.rng, 1500, 9000))
        body = self.shape("uv_sphere", np.full(3, radius), self.chance(0.7))
        body.data.materials.append(self.material(glossy=0))
        roots = self.rng.normal(size=(count, 1, 3))
        roots /= np.linalg.norm(roots, axis=2, keepdims=True)
        along = np.linspace(0, 1, 3)[:, None] * self.rng.uniform(0.2, 0.8)
        bend = self.rng.normal(0, 0.5, (count, 1, 3)) + np.sin(6 * roots) + [0, 0, -0.5]
        hair = bpy.data.hair_curves.new("fur")
        hair.add_curves([3] * count)
        hair.position_data.foreach_set(
            "vector", (roots * (radius + along) + bend * along**2).ravel()
        )
        widths = np.tile([1, 0.8, 0.2], count) * octaves(self.rng, 0.003, 0.015)
        hair.attributes.new("radius", "FLOAT", "POINT").data.foreach_set("value", widths)
        hair.materials.append(material := self.material(glossy=0.2))
        if self.chance(0.5):
            tree = material.node_tree
            shader = node(tree, "BsdfHairPrincipled", Color=self.color(0.1, 0.8))
            tree.links.new(shader.outputs[0], tree.nodes["Material Output"].inputs["Surface"])
        self.linked(hair).parent = body

    def add_ground(self) -> None:
        bpy.ops.mesh.primitive_plane_add(size=self.rng.choice([14, 60]))
        bpy.context.object.data.materials.append(self.material(glossy=0.5, plain=0.25))
        walls = [((0, 6, 3), (1.57, 0, 0)), ((-5, 0, 3), (0, 1.57, 0)), ((0, 0, 6), (0, 0, 0))]
        for location, rotation in walls[: self.rng.choice([0, 0, 1, 2, 3])]:
            bpy.ops.mesh.primitive_plane_add(size=12, location=location, rotation=rotation)
            bpy.context.object.data.materials.append(self.material(glossy=0.15))

    def add_fog(self) -> None:
        bpy.ops.mesh.primitive_cube_add(size=self.rng.choice([5, 9, 24]), location=self.place())
        material = bpy.data.materials.new("fog")
        tree = material.node_tree
        tree.nodes.remove(tree.nodes["Principled BSDF"])
        density, anisotropy = octaves(self.rng, 0.01, 0.12), self.rng.uniform(0, 0.7)
        fog = node(tree, "VolumeScatter", Density=density, Anisotropy=anisotropy)
        tree.links.new(fog.outputs[0], tree.nodes["Material Output"].inputs["Volume"])
        bpy.context.object.data.materials.append(material)

    def add_sparks(self) -> None:
        """Lamps of about a pixel, near or far, which unlike the sky's stars have vectors."""
        distance, count = octaves(self.rng, 8, 200), self.rng.integers(20, 150)
        centres = self.rng.uniform([-0.7, 0.7, -0.1], [0.7, 1, 0.6], (count, 1, 3)) * distance
        sizes = self.rng.uniform(0.5, 1.5, (count, 1, 1)) * octaves(self.rng, 0.002, 0.007)
        corners = centres + np.array([[-1, 0, -1], [1, 0, -1], [0, 0, 1]]) * sizes * distance
        mesh = bpy.data.meshes.new("sparks")
        mesh.from_pydata(corners.reshape(-1, 3), [], np.arange(3 * count).reshape(-1, 3).tolist())
        mesh.materials.append(material := self.material(glowing=1, plain=1))
        material.cycles.emission_sampling = "NONE"
        self.drift(self.linked(mesh), "location", np.array([0, -7, 1]), 0.02)

    def add_sky(self) -> None:
        self.scene.world = bpy.data.worlds.new("sky")
        self.scene.world.cycles.sampling_method = "NONE"
        tree = self.scene.world.node_tree
        glow = octaves(self.rng, 0.003, 0.08) if self.is_night else octaves(self.rng, 0.1, 1.2)
        sky = node(tree, "Background", Color=self.paint(tree, 0.6), Strength=glow).outputs[0]
        if self.is_night and self.chance(0.7):
            cells = node(tree, "TexVoronoi", Scale=octaves(self.rng, 15, 60))
            inside = node(tree, "Math", Value=cells.outputs[0])
            inside.operation = "LESS_THAN"
            inside.inputs[1].default_value = self.rng.uniform(0.04, 0.12)
            stars = node(tree, "Background", Strength=inside.outputs[0])
            stars.inputs["Color"].default_value = [octaves(self.rng, 1, 40)] * 4
            both = node(tree, "AddShader", Shader=sky)
            tree.links.new(stars.outputs[0], both.inputs[1])
            sky = both.outputs[0]
        tree.links.new(sky, tree.nodes["World Output"].inputs["Surface"])

    def add_lights(self) -> None:
        for _ in range(self.rng.integers(1, 4)):
            kind = self.rng.choice(["POINT", "SPOT", "AREA", "POINT" if self.is_night else "SUN"])
            light = bpy.data.lights.new("light", kind)
            light.color = self.color(1, 1)[:3]
            softness = {"SUN": "angle", "AREA": "size"}.get(kind, "shadow_soft_size")
            setattr(light, softness, octaves(self.rng, 0.02, 2.5 if kind == "AREA" else 0.6))
            power = octaves(self.rng, 30, 800) * {"SUN": 0.007, "SPOT": 3}.get(kind, 1)
            self.flicker(light, "energy", power)
            lamp, speed = self.linked(light), 0.1 * self.chance(0.3)
            self.drift(lamp, "location", self.place() + np.array([0, -1, 2.5]), speed)
            self.drift(lamp, "rotation_euler", self.rng.normal(0, 0.5, 3), speed / 5)

    def add_camera(self) -> None:
        lens = bpy.data.cameras.new("camera")
        focal, zoom = octaves(self.rng, 28, 90), self.chance(0.1) * self.rng.normal(0, 0.01)
        animate(lens, "lens", lambda t: focal * math.exp(zoom * self.pace * t))
        lens.dof.use_dof = self.chance(0.3)
        lens.dof.focus_distance = self.rng.uniform(4, 10)
        lens.dof.aperture_fstop = octaves(self.rng, 0.1, 1)
        self.scene.camera = camera = self.linked(lens)
        start = self.rng.uniform([-3, -9, 0.7], [3, -6, 4])
        dx, dy, dz = np.array([0, 0, self.rng.uniform(0.5, 2.5)]) - start
        aim = np.array([math.atan2(math.hypot(dx, dy), -dz), 0, math.atan2(-dx, dy)])
        moves = self.chance(0.85)
        self.drift(camera, "location", start, 0.05 * moves)
        self.drift(camera, "rotation_euler", aim, self.rng.choice([0, 0.002, 0.006]) * moves)

    def linked(self, data: Any) -> Any:
        made = bpy.data.objects.new(data.name, data)
        self.scene.collection.objects.link(made)
        return made


def invent(rng: Generator, is_still: bool, has_fur: bool) -> Any:
    made = Set(rng, is_still)
    made.add_things()
    if made.chance(0.7 if made.is_cut_out else 0.2) or has_fur:
        made.add_fur()
    if not made.is_cut_out:
        made.add_ground()
        if made.chance(0.45 if made.is_night else 0.1):
            made.add_fog()
    made.add_sky()
    made.add_lights()
    made.add_camera()
    made.rng = rng.spawn(1)[0]
    if made.chance(0.4 if made.is_night else 0.05):
        made.add_sparks()
    made.scene.render.film_transparent = made.is_cut_out
    return made.scene
