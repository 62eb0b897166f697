"""The path tracer and its denoising plugin. The argument is their folder."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

SAMPLES = Path(sys.argv.pop(1))


def before_and_after(samples: int) -> list[NDArray[np.float64]]:
    with tempfile.NamedTemporaryFile() as file:
        plugin = SAMPLES / "denoise_plugin.so"
        subprocess.run([str(SAMPLES / "render"), plugin, file.name, str(samples)], check=True)
        return np.split(np.asarray(Image.open(file.name), np.float64), 2, axis=1)


class PluginTest(unittest.TestCase):
    def test_denoising_brings_a_frame_nearer_to_a_longer_render(self) -> None:
        longer = before_and_after(64)[0]
        before, after = (np.mean((half - longer) ** 2) for half in before_and_after(2))
        self.assertLess(after, before / 4)

    def test_a_plugin_that_is_missing_is_named(self) -> None:
        command = [str(SAMPLES / "render"), "absent.so", "unused.png"]
        done = subprocess.run(command, capture_output=True, text=True)
        self.assertEqual(done.returncode, 1)
        self.assertIn("absent.so", done.stderr)


unittest.main()
