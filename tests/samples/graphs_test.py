"""The samples of AMD's graph and OpenCL interfaces. The argument is their folder."""

import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
SAMPLES = Path(sys.argv.pop(1))


def run(sample: str, *arguments: Path) -> str:
    return subprocess.check_output([SAMPLES / sample, *arguments], text=True)


class GraphsTest(unittest.TestCase):
    def test_the_built_graph_finds_the_rim_of_the_disc(self) -> None:
        y, x = np.mgrid[-9:9, -9:9]
        disc = (x * x + y * y < 30).astype(float)
        across, down = disc[:, 2:] - disc[:, :-2], disc[2:] - disc[:-2]
        length = np.hypot(
            across[:-2] + 2 * across[1:-1] + across[2:],
            down[:, :-2] + 2 * down[:, 1:-1] + down[:, 2:],
        )
        rows = ["".join("##" if value > 2 else ".." for value in row) for row in length]
        self.assertEqual(run("build_graph").splitlines(), rows)

    def test_the_connected_graphs_denoise_and_upscale(self) -> None:
        original = ROOT / "samples/picture.png"
        result = Path(self.enterContext(tempfile.TemporaryDirectory())) / "result.png"
        text = run("connect_graphs", ROOT / "models/upscale2x.onnx", original, result)
        clean, noisy = map(float, re.findall(r"([\d.]+) dB", text))
        self.assertGreater(clean, max(noisy + 2, 26))
        with Image.open(original) as before, Image.open(result) as after:
            self.assertEqual(after.height, before.height)

    def test_the_opencl_frame_is_shrunk(self) -> None:
        brightest = np.arange(64).reshape(8, 8)[1::2, 1::2]
        self.assertEqual([*map(int, run("opencl_buffers").split())], brightest.ravel().tolist())


if __name__ == "__main__":
    unittest.main()
