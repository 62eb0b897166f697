"""Invents the scenes that the upscaler learns from, as Mitsuba's dictionaries."""

import math
from typing import Any

import mitsuba
import numpy as np
from numpy.random import Generator

import pictures

mitsuba.set_variant("scalar_rgb")
Transform = mitsuba.ScalarTransform4f
Plugin = dict[str, Any]


def octaves(rng: Generator, least: float, most: float) -> float:
    """Every octave is as likely."""
    return least * math.pow(most / least, rng.uniform())


def rgb(values: pictures.Pixels) -> Plugin:
    return {"type": "rgb", "value": values.tolist()}


def tint(rng: Generator, strength: float) -> Plugin:
    return rgb(strength * np.exp(rng.normal(0, rng.choice([0.1, 0.3, 0.7]), 3)))


def bitmap(pixels: pictures.Pixels) -> Any:
    return mitsuba.Bitmap(np.ascontiguousarray(pixels, np.float32))


def texture(rng: Generator) -> Plugin:
    def colour() -> pictures.Pixels:
        return np.clip(pictures.colour(rng), 0.02, 0.92)

    def repeated(least: float, most: float) -> Any:
        times = octaves(rng, least, most)
        return Transform().rotate([0, 0, 1], rng.choice([0, rng.uniform(0, 90)])).scale(times)

    kind = rng.choice(
        ["flat", "checks", "clouds", "patches", "cells"], p=[0.45, 0.1, 0.2, 0.15, 0.1]
    )
    if kind == "flat":
        return rgb(colour())
    if kind == "checks":
        colours = {"color0": rgb(colour()), "color1": rgb(colour())}
        return {"type": "checkerboard", "to_uv": repeated(2, 24)} | colours
    if kind == "cells":
        pixels = colour() * rng.uniform(0.1, 1, (16, 16, rng.choice([1, 3])))
        pixels = pixels.repeat(8, 0).repeat(8, 1)
    else:
        blend = (pictures.stripes if rng.uniform() < 0.25 else pictures.clouds)(rng)[..., None]
        blend = blend.round() if kind == "patches" else blend
        pixels = colour() * blend + colour() * (1 - blend)
    return {"type": "bitmap", "bitmap": bitmap(pixels), "raw": True, "to_uv": repeated(0.2, 3)}


def material(rng: Generator, shiny: float) -> Plugin:
    """`shiny` is the chance that it is not matt."""
    surface: Plugin = {"type": "diffuse", "reflectance": texture(rng)}
    if rng.uniform() < shiny:
        roughness = octaves(rng, 0.03, 0.7)
        surface = {"type": "principled", "base_color": texture(rng), "roughness": roughness}
        if rng.uniform() < 0.15:
            return surface | {"base_color": rgb(rng.uniform(0.7, 1, 3)), "spec_trans": 1.0}
        surface["metallic"] = float(rng.uniform() < 0.4)
    surface = {"type": "twosided", "surface": surface}
    if rng.uniform() < 0.12:
        heights = {"type": "bitmap", "bitmap": bitmap(pictures.clouds(rng)), "raw": True}
        scale = octaves(rng, 0.005, 0.06)
        return {"type": "bumpmap", "heights": heights, "scale": scale, "surface": surface}
    return surface


def somewhere(rng: Generator, lowest: float, highest: float) -> list[float]:
    return [rng.uniform(-2.6, 2.6), rng.uniform(-2.6, 2.6), rng.uniform(lowest, highest)]


def thing(rng: Generator) -> Plugin:
    size = octaves(rng, 0.12, 0.9)
    place = somewhere(rng, size, size if rng.uniform() < 0.6 else 2.5)
    kind = rng.choice(["sphere", "cube", "cylinder"], p=[0.35, 0.4, 0.25])
    axis = rng.normal(size=3) if rng.uniform() < 0.4 else np.array([0, 0, 1])
    pose = Transform().translate(place).rotate(axis / np.linalg.norm(axis), rng.uniform(0, 360))
    thin = octaves(rng, 0.01, 0.4)
    sizes = {
        "sphere": [size] * 3,
        "cube": [size * octaves(rng, 0.1, 1.5), size * octaves(rng, 0.3, 1.5), size],
        "cylinder": [thin, thin, 3 * size],
    }
    return {"type": str(kind), "to_world": pose.scale(sizes[kind]), "bsdf": material(rng, 0.55)}


def wall(rng: Generator, centre: list[float], half_side: float) -> Plugin:
    pose = Transform().look_at(centre, [0, 0, 2], [0, 0, 1] if any(centre[:2]) else [0, 1, 0])
    return {"type": "rectangle", "to_world": pose.scale(half_side), "bsdf": material(rng, 0.3)}


def lamp(rng: Generator) -> Plugin:
    place, power = somewhere(rng, 1, 3.8), octaves(rng, 3, 30)
    pose = Transform().look_at(place, somewhere(rng, 0, rng.choice([0.5, 4])), [0, 0, 1])
    kind = rng.choice(["point", "spot", "cube", "rectangle"], p=[0.17, 0.08, 0.15, 0.6])
    if kind in ("point", "spot"):
        return {"type": str(kind), "to_world": pose, "intensity": tint(rng, power)}
    size = octaves(rng, 0.04, 0.3 if kind == "cube" else 1.2)
    glow = {"type": "area", "radiance": tint(rng, power / (3 * size**2))}
    return {"type": str(kind), "to_world": pose.scale(size), "emitter": glow}


def daylight(rng: Generator) -> list[Plugin]:
    sky = pictures.paint(rng) * np.ones((pictures.SIDE, pictures.SIDE, 1))
    lights = [{"type": "envmap", "bitmap": bitmap((sky[::4, ::2] + 0.1) * octaves(rng, 0.1, 2))}]
    if rng.uniform() < 0.6:
        size, place = octaves(rng, 0.2, 4), [*rng.uniform(-30, 30, 2), 25]
        glow = {"type": "area", "radiance": tint(rng, octaves(rng, 300, 3000) / size**2)}
        pose = Transform().look_at(place, [0, 0, 0], [0, 0, 1]).scale(size)
        lights.append({"type": "disk", "to_world": pose, "emitter": glow})
    return lights


def camera(rng: Generator, side: int) -> Plugin:
    angle, target = rng.uniform(0, 2 * np.pi), np.multiply(somewhere(rng, 0, 2.5), 0.6)
    place = np.array([3.8 * np.cos(angle), 3.8 * np.sin(angle), rng.uniform(0.4, 3.2)])
    distance, view = float(np.linalg.norm(target - place)), octaves(rng, 18, 60)
    # Renderers draw samples from a filter wider than a pixel. A lens that is focused far beyond the
    # scene blurs it as much.
    is_sharp = rng.uniform() < 0.85
    pixel = distance * math.radians(view) / side
    return {
        "type": "thinlens",
        "to_world": Transform().look_at(place, target, [0, 0, 1]),
        "fov": view,
        "aperture_radius": pixel * rng.uniform(0.01, 0.9) if is_sharp else octaves(rng, 0.02, 0.2),
        "focus_distance": 100 if is_sharp else distance,
        "film": {"type": "hdrfilm", "width": side, "height": side, "filter": {"type": "box"}},
        "sampler": {"type": str(rng.choice(["independent", "multijitter"], p=[0.35, 0.65]))},
    }


def invent(seed: int, side: int) -> Plugin:
    """A room, a room that lacks some walls, or a field. It depends on the seed alone."""
    rng = np.random.default_rng(seed)
    chance_of_wall = rng.choice([1, 0.6, 0], p=[0.4, 0.35, 0.25])
    centres: list[list[float]] = [[0, 0, 4], [4, 0, 2], [-4, 0, 2], [0, 4, 2], [0, -4, 2]]
    parts = [camera(rng, side), wall(rng, [0, 0, 0], 4 if chance_of_wall else 9)]
    parts += [wall(rng, centre, 4) for centre in centres if rng.uniform() < chance_of_wall]
    parts += [thing(rng) for _ in range(round(octaves(rng, 9, 40)))]
    parts += [lamp(rng) for _ in range(rng.integers(chance_of_wall == 1, 3))]
    parts += daylight(rng) if chance_of_wall < 1 else []
    parts.append({"type": "path", "max_depth": int(rng.integers(3, 7)), "rr_depth": 3})
    return {"type": "scene"} | {f"part{k}": part for k, part in enumerate(parts)}
