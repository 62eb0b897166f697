"""Packs the cases that the tests run on a device. CTest has the one list of them."""

import json
import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import numpy_helper

LIST_OPTIONS = ("--exclude", "--known-failures")
DISTINCT_ROWS = 24  # So many of the widest fit well in the 32 KiB that gzip looks back.
TOO_LARGE = "test_MaxPool2d_stride_padding_dilation"  # Its input would be an eighth of the archive.
DEFAULTS = {"--schedule": "auto", "--precision": "fp32"}


@dataclass
class Suite:
    """As `Suite` in bundle.h."""

    options: list[str] = field(default_factory=list)
    schedule: str = ""
    folders: list[str] = field(default_factory=list)

    @property
    def part(self) -> str:
        return "matrix" if "matrix" in self.options else "cases"

    @property
    def name(self) -> str:
        if self.schedule:
            return f"products as {self.schedule}"
        return " ".join(self.options[1::2]) or "default"


def is_packed(test: dict[str, Any]) -> bool:
    """The quick tests, and all that force matrix units: those are slow only in software."""
    labels = [p["value"] for p in test.get("properties", []) if p["name"] == "LABELS"]
    is_quick = not any("full" in label for label in labels)
    return test["name"].endswith("_vulkan") and (is_quick or "matrix" in test["command"])


def suite_of(command: list[str], lists: dict[str, str]) -> Suite | None:
    """Reads `rml test ...` or `python expect_schedule.py RML SCHEDULE ...`; adds to `lists`."""
    if command[1:2] == ["test"]:
        suite, words = Suite(), iter(command[2:])
    elif len(command) > 3 and command[1].endswith("expect_schedule.py"):
        suite, words = Suite(["--schedule", command[3]], command[3]), iter(command[4:])
    else:
        return None
    for word in words:
        if not word.startswith("--"):
            suite.folders.append(word)
        elif word in LIST_OPTIONS:
            lists[next(words)] = word
        elif (value := next(words)) != DEFAULTS.get(word):
            suite.options += [word, value]
    return suite


def merge(suites: list[Suite]) -> list[Suite]:
    """One suite for each set of options. Those that assert a schedule are small, and come first.

    Forcing a schedule on cases that also run as they are tells little on a GPU, whose own choice
    is tiles or matrix units, and takes as long again. Matrix units are kept, to be tested first.
    """
    as_they_are = {folder for suite in suites if not suite.options for folder in suite.folders}
    merged: dict[str, Suite] = {}
    for suite in sorted(suites, key=lambda suite: (not suite.schedule, len(suite.options))):
        is_forced = not suite.schedule and suite.options[::2] == ["--schedule"]
        repeats = is_forced and suite.part == "cases"
        folders = [f for f in suite.folders if not (repeats and f in as_they_are)]
        merged.setdefault(suite.name, Suite(suite.options, suite.schedule)).folders += folders
    return [suite for suite in merged.values() if suite.folders]


def draw_rows_from_a_few(case: Path) -> None:
    """Lets a tall MatMul by a constant compress. Each row of it has its own answer, so rows that
    are drawn from a few still test every tile, and a misplaced row still shows."""
    if [node.op_type for node in onnx.load(case / "model.onnx").graph.node] != ["MatMul"]:
        raise RuntimeError(f"expected {case} to be one MatMul")
    files = [case / f"test_data_set_0/{name}_0.pb" for name in ("input", "output")]
    for file in files:
        tensor = onnx.load_tensor(file)
        rows = numpy_helper.to_array(tensor)
        drawn = np.random.default_rng(0).integers(DISTINCT_ROWS, size=len(rows))
        onnx.save_tensor(numpy_helper.from_array(rows[drawn], tensor.name), file)


def pack_cases(build: Path, root: Path) -> dict[str, Any]:
    """Fills `root`/cases, and returns the members of contents.json that describe it."""
    listing = subprocess.check_output(["ctest", "--test-dir", build, "--show-only=json-v1"])
    tests = [test for test in json.loads(listing)["tests"] if "command" in test]
    writers = {t["command"][-1]: t["command"][:-1] for t in tests if t["name"].endswith("_write")}
    lists: dict[str, str] = {}
    found = (suite_of(test["command"], lists) for test in tests if is_packed(test))
    suites = merge([suite for suite in found if suite])

    # A case is named after its folder and that folder's parent, so each keeps its last name.
    packed = {f: f"cases/{Path(f).name}" for f in [*lists, *(f for s in suites for f in s.folders)]}
    if not suites or len(set(packed.values())) < len(packed):
        raise RuntimeError(f"expected folders of cases, each with a name of its own: {[*packed]}")

    def place(source: str) -> None:
        target = root / packed[source]
        if source in writers:
            subprocess.run([*writers[source], target], check=True)
        elif source in lists:
            shutil.copyfile(source, target)
        else:
            shutil.copytree(source, target, ignore=shutil.ignore_patterns(TOO_LARGE))

    (root / "cases").mkdir()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(place, packed))
    for case in (root / "cases/float16_tiles/widths").iterdir():
        draw_rows_from_a_few(case)
    return {
        "lists": {packed[file]: option for file, option in lists.items()},
        "suites": [
            asdict(suite)
            | {
                "part": suite.part,
                "name": suite.name,
                "folders": [packed[f] for f in suite.folders],
            }
            for suite in suites
        ],
    }
