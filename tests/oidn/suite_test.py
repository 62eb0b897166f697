"""Intel's own programs, unchanged, on the drop-in.

suite_test.py DROP_IN Part|Rest
"""

import os
import re
import subprocess
import sys
import unittest
from pathlib import Path

from library import PACKAGES, require_intels

require_intels()
DROP_IN = Path(sys.argv[1]).resolve()
DEVICE = os.environ["RML_DEVICE"]
WITHOUT_PIXELS = [
    "physical_device",
    "device",
    "device_params",
    "error_function",
    "buffer",
    "buffer_rw",
    "buffer_props",
    "user_weights",
]
SMALL = [
    "single_filter",
    "filter_params",
    "single_device",
    "multi_device",
    "shared_image",
    "size",
    "sanitization",
]
# They compare times, or filter millions of pixels, which only the cpu device does soon enough.
LARGE = ["multi_filter", "inplace_filter", "filter_update", "async_filter", "progress"]


def run(program, *words):
    """The programs name Intel's library in their run path, which only a preload goes before."""
    # LD_PRELOAD cannot take a path with a space.
    variables = os.environ | {"LD_PRELOAD": f"./{DROP_IN.name}"}
    command = [PACKAGES / "bin" / program, *words]
    return subprocess.run(
        command, env=variables, cwd=DROP_IN.parent, capture_output=True, text=True, check=False
    )


class Suite(unittest.TestCase):
    def assert_passes(self, tags, *options):
        done = run("oidnTest", ",".join(f"[{tag}]" for tag in tags), *options)
        self.assertEqual(done.returncode, 0, done.stdout)
        self.assertRegex(done.stdout, rf"All tests passed .* in {len(tags)} test case")


class Part(Suite):
    def test_the_quick_cases_pass(self):
        self.assert_passes([*WITHOUT_PIXELS, "single_filter"])

    def test_the_benchmark_runs_on_our_library(self):
        words = "-r", r"RT\.hdr_alb_nrm.*", "-s", "48", "32", "-n", "1", "-v", "1"
        done = run("oidnBenchmark", *words)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        self.assertIn("msec/image", done.stdout)
        self.assertIn("not Intel's library", done.stderr)


class Rest(Suite):
    def test_every_case_is_in_a_list(self):
        tags = set(re.findall(r"\[(\w+)\]", run("oidnTest", "--list-tags").stdout)) - {"minimal"}
        self.assertEqual(tags, {*WITHOUT_PIXELS, *SMALL, *LARGE})

    def test_the_cases_that_the_device_can_bear_pass(self):
        if DEVICE == "cuda":
            self.assert_passes([*WITHOUT_PIXELS, "single_filter"], "--device", "cuda")
        else:
            self.assert_passes(SMALL + LARGE * (DEVICE == "cpu"))


unittest.main(argv=[sys.argv[0], sys.argv[2]])
