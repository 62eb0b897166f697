"""Runs `rml denoise` and `rml upscale` on arrays. The program is the first argument of a test."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np
import onnx
from onnx import parser

MAGICS = {1: "Pf", 3: "PF", 4: "PF4"}
FRAMES = Path(__file__).resolve().with_name("frames")
SAME = """<ir_version: 9, opset_import: ["" : 19]>
    same (float[1, 3, H, W] x) => (float[1, 3, H, W] y) {y = Identity(x)}"""


def write_pfm(path, image):
    header = f"{MAGICS[image.shape[2]]}\n{image.shape[1]} {image.shape[0]}\n-1\n"
    Path(path).write_bytes(header.encode() + image[::-1].astype("<f4").tobytes())


def read_pfm(path):
    _, size, _, data = Path(path).read_bytes().split(b"\n", 3)
    width, height = map(int, size.split())
    return np.frombuffer(data, "<f4").reshape(height, width, -1)[::-1]


def tone_mapped(x):
    return (x / (1 + x)) ** (1 / 2.2)


def to_srgb(x):
    return np.where(x <= 0.0031308, 12.92 * x, 1.055 * x ** (1 / 2.4) - 0.055)


def from_srgb(x):
    return np.where(x <= 0.04045, x / 12.92, ((x + 0.055) / 1.055) ** 2.4)


def psnr(a, b):
    return -10 * np.log10(np.mean((tone_mapped(a) - tone_mapped(b)) ** 2) + 1e-30)


def noise(height, width, seed=0):
    return np.random.default_rng(seed).random((height, width, 3), np.float32)


needs_matrix_units = unittest.skipIf(os.environ.get("RML_DEVICE") == "cpu", "the CPU has none")


class FilterTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def rml(self, *words, status=0):
        """What it prints on standard output and on standard error."""
        command = [Path(sys.argv[1]).resolve(), *map(str, words)]
        done = subprocess.run(command, capture_output=True, text=True, cwd=self.folder)
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stdout, done.stderr

    def layer(self, file, name="", transfer="linear"):
        """The colours of a file, by way of a network that changes nothing."""
        onnx.save(parser.parse_model(SAME), self.folder / "same.onnx")
        options = [
            "--model",
            "same.onnx",
            "--transfer",
            transfer,
            "--exposure",
            1,
            "--device",
            "cpu",
        ]
        self.rml("denoise", file, *options, *["--layer", name] * bool(name), "-o", "read.pfm")
        return read_pfm(self.folder / "read.pfm")[..., :3]

    def read(self, scene, name):
        """An image of a rendered frame."""
        transfer = "signed" if name == "normal" else "linear"
        return self.layer(FRAMES / scene / f"{name}.exr", transfer=transfer)

    def filtered(self, command, color, *options, **guides):
        """The result. `self.model` and `self.frame` are then the JSON of its run."""
        write_pfm(self.folder / "color.pfm", color)
        for name, image in guides.items():
            write_pfm(self.folder / f"{name}.pfm", image)
            options += (f"--{name}", f"{name}.pfm")
        said = json.loads(self.rml(command, "color.pfm", "-o", "out.pfm", "--json", *options)[0])
        self.model, (self.frame,) = said["model"], said["frames"]
        return read_pfm(self.folder / "out.pfm")

    def assert_tiles_agree(self, command, color, *options, share=0.5, **guides):
        whole = self.filtered(command, color, *options, **guides)
        self.assertEqual(self.frame["tiles"], 1)
        cap = self.frame["device_bytes"] * share
        tiled = self.filtered(command, color, *options, "--max-memory", cap / 2**20, **guides)
        self.assertGreater(self.frame["tiles"], 1)
        self.assertLessEqual(self.frame["device_bytes"], cap)
        np.testing.assert_allclose(tiled, whole, rtol=1e-4, atol=1e-6)
        return whole

    def assert_refused(self, words, *command, status=1):
        said = self.rml(*command, status=status)[1]
        for word in words:
            self.assertIn(word, said)


def main(arguments=1):
    unittest.main(argv=sys.argv[:1] + sys.argv[1 + arguments :])
