"""Open Image Denoise's file and method in NumPy, for weights that are made up."""

import struct

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

LUMINANCE = np.array([0.212671, 0.715160, 0.072169])


def made_up(inputs, width=4, is_large=False, dtype=np.float16):
    """Most weights are positive, so that every pixel in reach shows in the result."""
    random = np.random.default_rng(inputs)
    encoder = [f"{level}{half}" for level in "1234" for half in "ab"] if is_large else [*"01234"]
    layers = {f"enc_conv{name}": width for name in [*encoder, "5a", "5b"]}
    layers[next(iter(layers))] = inputs
    for level in "4321":
        layers[f"dec_conv{level}a"] = width + (inputs if level == "1" else width)
        layers[f"dec_conv{level}b"] = width
    last = "dec_conv1c" if is_large else "dec_conv0"
    weights = {}
    for name, channels in (layers | {last: width}).items():
        shape = (3 if name == last else width, channels, 3, 3)
        weights[f"{name}.weight"] = (random.uniform(-1, 3, shape) / (9 * channels)).astype(dtype)
        weights[f"{name}.bias"] = random.uniform(-0.01, 0.01, shape[0]).astype(dtype)
    return weights


def encoded(weights):
    data, table = b"", struct.pack("<I", len(weights))
    for name, x in weights.items():
        table += struct.pack(
            f"<H{len(name)}sB{x.ndim}I", len(name), name.encode(), x.ndim, *x.shape
        )
        table += (b"oihw" if x.ndim == 4 else b"x") + (b"h" if x.itemsize == 2 else b"f")
        table += struct.pack("<Q", 12 + len(data))
        data += x.tobytes()
    return struct.pack("<HBBQ", 0x41D7, 2, 0, 12 + len(data)) + data + table


def network(weights, image):
    def layers(x, prefix):
        for name in sorted(n[:-5] for n in weights if n.startswith(prefix) and n.endswith(".bias")):
            windows = sliding_window_view(np.pad(x, [(1, 1), (1, 1), (0, 0)]), (3, 3), (0, 1))
            x = np.einsum("yxihw,oihw->yxo", windows, weights[f"{name}.weight"].astype(float))
            x = np.maximum(x + weights[f"{name}.bias"], 0)
        return x

    height, width, _ = image.shape
    skips = [np.pad(image, [(0, -height % 16), (0, -width % 16), (0, 0)])]
    x = layers(skips[0], "enc_conv0")
    for level in "1234":
        x = layers(x, f"enc_conv{level}")
        skips.append(x := x.reshape(len(x) // 2, 2, -1, 2, x.shape[2]).max((1, 3)))
    x = layers(x, "enc_conv5")
    for level in (4, 3, 2, 1):
        x = layers(np.dstack([x.repeat(2, 0).repeat(2, 1), skips[level - 1]]), f"dec_conv{level}")
    return layers(x, "dec_conv0")[:height, :width]


def exposure(color):
    edges = [np.arange(-(-n // 16) + 1) * n // -(-n // 16) for n in color.shape[:2]]
    sums = np.add.reduceat(np.add.reduceat(color @ LUMINANCE, edges[0][:-1]), edges[1][:-1], 1)
    means = sums / np.outer(*map(np.diff, edges))
    means = means[means > 1e-8]
    return 0.18 / np.exp(np.log(means).mean()) if means.size else 1


def perceptual(y):
    power = 1.64593172 * y**0.431384981 - 2.94139609e-3
    logarithm = 0.192653254 * np.log(y + 6.26026094e-3) + 0.998620152
    return np.where(
        y <= 1.5794576e-6, 1412.83765 * y, np.where(y <= 3.22087631e-2, power, logarithm)
    )


def from_perceptual(x):
    power = ((x + 2.94139609e-3) / 1.64593172) ** (1 / 0.431384981)
    logarithm = np.exp((x - 0.998620152) / 0.192653254) - 6.26026094e-3
    return np.where(
        x <= 2.23151711e-3, x / 1412.83765, np.where(x <= 0.370974749, power, logarithm)
    )


def denoised(weights, color, albedo=None, normal=None, scale=None):
    scale = scale or exposure(color)
    planes = [perceptual(color.astype(float) * scale) / perceptual(65504.0)]
    planes += [] if albedo is None else [albedo.clip(0, 1)]
    planes += [] if normal is None else [normal.clip(-1, 1) / 2 + 0.5]
    return from_perceptual(network(weights, np.dstack(planes)) * perceptual(65504.0)) / scale
