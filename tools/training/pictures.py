"""Draws the pictures that the upscaler learns from, and is scored on."""

import math
import string
from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFilter, ImageFont

Pixels = NDArray[np.float64]  # Height, width and RGB, from 0 to 1.

SIDE = 256
# Pillow draws hard edges. Drawing larger and averaging down anti-aliases them.
OVERSAMPLING = 4
CANVAS = SIDE * OVERSAMPLING


def colour(rng: Generator) -> Pixels:
    """A colour that is mostly a shade of grey, since the channels of real pictures agree."""
    return np.clip(rng.uniform(0, 1) + rng.normal(0, rng.choice([0.05, 0.15, 0.3]), 3), 0, 1)


def length(rng: Generator, shortest: float, longest: float) -> int:
    """A length on the canvas, from bounds in final pixels. Every octave is as likely."""
    return round(OVERSAMPLING * shortest * math.pow(longest / shortest, rng.uniform()))


def place(rng: Generator) -> tuple[int, int]:
    return int(rng.integers(CANVAS)), int(rng.integers(CANVAS))


def ramp(rng: Generator) -> Pixels:
    """The distance in pixels along a random direction."""
    angle = rng.uniform(0, 2 * np.pi)
    steps = np.arange(SIDE) - SIDE / 2
    return np.asarray(np.add.outer(steps * np.sin(angle), steps * np.cos(angle)))


def flat(rng: Generator) -> Pixels:
    return np.full((1, 1), rng.uniform())


def gradient(rng: Generator) -> Pixels:
    return np.clip(0.5 + ramp(rng) / rng.uniform(0.3 * SIDE, SIDE), 0, 1)


def stripes(rng: Generator) -> Pixels:
    return 0.5 + rng.uniform(0.1, 0.5) * np.sin(ramp(rng) * 2 * np.pi / rng.uniform(5, 24))


def clouds(rng: Generator) -> Pixels:
    """Noise whose spectrum falls off as a photograph's does."""
    frequency = np.hypot(np.fft.fftfreq(SIDE)[:, None], np.fft.rfftfreq(SIDE)) + 1 / SIDE
    spectrum = np.fft.rfft2(rng.normal(size=(SIDE, SIDE))) / frequency ** rng.uniform(1.2, 2)
    noise = np.fft.irfft2(spectrum)
    return np.asarray(np.clip(0.5 + 0.3 * (noise - noise.mean()) / noise.std(), 0, 1))


def paint(rng: Generator) -> Pixels:
    """A pattern in two colours."""
    patterns = [flat, flat, gradient, gradient, stripes, clouds, clouds]
    blend = patterns[rng.integers(len(patterns))](rng)[..., None]
    return colour(rng) * blend + colour(rng) * (1 - blend)


def ellipse(pen: ImageDraw.ImageDraw, rng: Generator) -> None:
    (x, y), across, down = place(rng), length(rng, 6, 50), length(rng, 6, 50)
    box = (x - across, y - down, x + across, y + down)
    pen.ellipse(box, fill=int(rng.choice([0, 255])), outline=255, width=length(rng, 1.5, 6))


def polygon(pen: ImageDraw.ImageDraw, rng: Generator) -> None:
    circle = (*place(rng), length(rng, 8, 60))
    pen.regular_polygon(circle, int(rng.integers(3, 7)), int(rng.integers(360)), fill=255)


def box(pen: ImageDraw.ImageDraw, rng: Generator) -> None:
    x, y = place(rng)
    pen.rectangle((x, y, x + length(rng, 4, 80), y + length(rng, 4, 80)), fill=255)


def line(pen: ImageDraw.ImageDraw, rng: Generator) -> None:
    pen.line([place(rng), place(rng)], fill=255, width=length(rng, 1, 5))


def text(pen: ImageDraw.ImageDraw, rng: Generator) -> None:
    letters = "".join(rng.choice(list(string.ascii_letters + string.digits), 8))
    font = ImageFont.load_default(length(rng, 14, 44))
    centre, stroke = place(rng), int(rng.integers(3))
    pen.text(centre, letters, fill=255, font=font, anchor="mm", stroke_width=stroke)


def coverage(figure: Callable[[ImageDraw.ImageDraw, Generator], None], rng: Generator) -> Pixels:
    """How much of each pixel a figure covers. One figure in five is out of focus."""
    canvas = Image.new("L", (CANVAS, CANVAS))
    figure(ImageDraw.Draw(canvas), rng)
    mask = canvas.reduce(OVERSAMPLING)
    if rng.uniform() < 0.2:
        mask = mask.filter(ImageFilter.GaussianBlur(rng.uniform(0.4, 1.5)))
    return np.asarray(mask)[..., None] / 255


def draw(seed: int) -> NDArray[np.uint8]:
    """An RGB picture, SIDE pixels square, that depends on the seed alone."""
    rng = np.random.default_rng(seed)
    picture = paint(rng)
    figures = [ellipse, polygon, box] * 9 + [line, text, text] * 4
    for figure in figures:
        mask = coverage(figure, rng)
        picture = picture + mask * (paint(rng) - picture)
    return np.asarray(np.round(255 * picture), np.uint8)
