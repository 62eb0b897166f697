"""Runs the manual's `rml` commands on files of the names that they use.

commands_test.py RML
"""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np
from manual import PAGES, ROOT, examples, write_models

PROGRAMS = Path(sys.argv[1]).parent
# These show a fault.
FAILING = ("three_faults", "--find-nan")


def write_files(folder):
    write_models(folder)
    for name in ("models", "tests"):
        (folder / name).symlink_to(ROOT / name)
    (folder / "small.png").symlink_to(ROOT / "samples/picture.png")
    (folder / "render.exr").symlink_to(ROOT / "tests/filter/blender_multilayer.exr")
    (folder / "shot").mkdir()
    frame = ROOT / "tests/filter/frames/interior"
    for name in ("frame.exr", "baked.exr"):
        (folder / name).symlink_to(frame / "noisy.exr")
    for plane, file in {"color": "noisy", "albedo": "albedo", "normal": "normal"}.items():
        (folder / f"shot/{plane}.0001.exr").symlink_to(frame / f"{file}.exr")
    (folder / "shot/motion.0001.exr").symlink_to(frame / "normal.exr")
    for name in ("tokens", "mask"):
        np.save(folder / name, np.arange(4))
    np.save(folder / "input", np.ones(4, np.float32))
    np.save(folder / "x", np.float32([1, 0, 2]))


def commands():
    """Each with the lines that its example shows under it."""
    for page in PAGES:
        for block in examples(page, "sh") + examples(page, ""):
            parts = re.split(r"^(?:\./dev )?(rml .*)", block.replace("\\\n", ""), flags=re.M)
            yield from zip(parts[1::2], parts[2::2], strict=True)


class CommandsTest(unittest.TestCase):
    def test_each_command_ends_as_the_manual_shows(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        write_files(folder)
        environment = os.environ | {"PATH": f"{PROGRAMS}:{os.environ['PATH']}"}
        self.assertGreater(len(list(commands())), 10)
        for command, shown in commands():
            with self.subTest(command):
                done = subprocess.run(
                    command, shell=True, cwd=folder, env=environment, capture_output=True, text=True
                )
                fails = any(word in command for word in FAILING)
                self.assertEqual(done.returncode, int(fails), done.stderr)
                self.assertIn(shown.strip(), done.stdout)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
