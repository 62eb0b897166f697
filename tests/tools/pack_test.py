"""The GPU check's archive stands alone, and keeps to its size."""

import os
import random
import re
import subprocess
import sys
import tarfile
import tempfile
import unittest
from pathlib import Path

from pack import CHECKOUT, write_archive
from pack_cases import is_packed, merge, suite_of
from pack_frames import FRAMES
from pack_programs import PROGRAMS, keep_variant, pack_programs


class PackTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.root, self.archive = self.folder / "gpu-check", self.folder / "archive.tar.gz"
        self.root.mkdir()

    def test_the_programs_load_nothing_from_the_checkout_once_moved(self) -> None:
        build, environment = Path(os.environ["RML_PROGRAM"]).parents[1], Path(sys.prefix)
        pack_programs(build, environment, None, self.root)
        moved = self.root.rename(self.folder / "else where")
        for weights in filter(None, (frame.weights for frame in FRAMES)):
            self.assertTrue((moved / weights).is_file(), weights)
        # As `run` does on an old system. The other folders must lose to the archive's own.
        search = {"LD_LIBRARY_PATH": f"{moved}/spare/c++:{build}/lib", "LD_DEBUG": "files"}
        for name in PROGRAMS:
            command = [f"{moved}/bin/{name}", "--version"]
            trace = subprocess.run(command, env=search, capture_output=True, text=True).stderr
            loaded = [Path(path).resolve() for path in re.findall(r"calling init: (.*)", trace)]
            self.assertIn(moved.resolve() / "lib/libRadeonML.so.0", loaded)
            for outside in (CHECKOUT, build, environment):
                self.assertEqual([path for path in loaded if path.is_relative_to(outside)], [])
        command = [f"{moved}/bin/rml", "devices"]
        trace = subprocess.run(command, env=search, capture_output=True, text=True).stderr
        self.assertRegex(trace, r"calling init: .*/else where/.*lib/libvulkan\.so\.1")
        self.assertEqual(
            [p for p in moved.rglob("*.so*") if re.search("lvp|cuda|nvrtc", p.name)], []
        )

    def test_a_kept_build_loads_its_own_library_and_shares_the_others(self) -> None:
        build, variant = Path(os.environ["RML_PROGRAM"]).parents[1], self.root / "variants/old"
        pack_programs(build, Path(sys.prefix), None, self.root)
        keep_variant(build, variant)
        search = {"LD_LIBRARY_PATH": f"{self.root}/spare/c++", "LD_DEBUG": "files"}
        for name in ("rml", "gpu-check-worker"):
            trace = subprocess.run(
                [variant / name], env=search, capture_output=True, text=True
            ).stderr
            loaded = [Path(path).resolve() for path in re.findall(r"calling init: (.*)", trace)]
            self.assertIn(variant.resolve() / "libRadeonML.so.0", loaded)
        command = [variant / "rml", "devices"]
        trace = subprocess.run(command, env=search, capture_output=True, text=True).stderr
        self.assertRegex(trace, r"calling init: .*/old/\.\./\.\./lib/libvulkan\.so\.1")

    def test_long_tests_are_packed_only_if_they_force_matrix_units(self) -> None:
        long = {"name": "some_vulkan", "properties": [{"name": "LABELS", "value": ["full"]}]}
        self.assertTrue(
            is_packed({**long, "command": ["rml", "test", "a", "--schedule", "matrix"]})
        )
        self.assertFalse(is_packed({**long, "command": ["rml", "test", "cases/matrix"]}))

    def test_an_archive_that_is_too_large_is_not_left(self) -> None:
        (self.root / "input_0.pb").write_bytes(random.randbytes(50_000))
        with self.assertRaisesRegex(SystemExit, "may have 40000"):
            write_archive(self.root, self.archive, most_bytes=40_000)
        self.assertFalse(self.archive.exists())

    def test_equal_inputs_are_stored_once(self) -> None:
        data = random.randbytes(50_000)
        for name in ("a.pb", "b.pb"):
            (self.root / name).write_bytes(data)
        write_archive(self.root, self.archive, most_bytes=60_000)
        with tarfile.open(self.archive) as tar:
            tar.extractall(self.folder / "unpacked", filter="data")
        self.assertEqual((self.folder / "unpacked/gpu-check/b.pb").read_bytes(), data)

    def test_suites_follow_the_commands_of_the_tests(self) -> None:
        commands = [
            "rml test a b --exclude list",
            "rml test a b --exclude list --schedule tiled",
            "rml test c --schedule tiled --precision fp32",
            "rml test d --schedule auto --precision fp16",
            "rml test e",
            "python expect_schedule.py rml matrix f",
            "rml test e --schedule matrix",
            "device_test",
        ]
        lists: dict[str, str] = {}
        suites = merge([s for command in commands if (s := suite_of(command.split(), lists))])
        self.assertEqual(lists, {"list": "--exclude"})
        self.assertEqual(
            [(suite.options, suite.schedule, suite.folders) for suite in suites],
            [
                (["--schedule", "matrix"], "matrix", ["f"]),
                ([], "", ["a", "b", "e"]),
                (["--schedule", "tiled"], "", ["c"]),
                (["--precision", "fp16"], "", ["d"]),
                (["--schedule", "matrix"], "", ["e"]),
            ],
        )
        self.assertEqual([suite.part for suite in suites], ["matrix", *["cases"] * 3, "matrix"])
