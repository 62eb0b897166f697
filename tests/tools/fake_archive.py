"""An archive of the GPU check in which fake_rml.py plays every program but the check itself."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
CARD = {"selector": "cuda:0", "name": "Fake card"}
LAVAPIPE = {"selector": "vulkan:0", "name": "llvmpipe", "is_gpu": False, "kind": "software"}
STAND_IN = {**CARD, "name": "Stand-in (not a GPU)", "needs": {"LD_LIBRARY_PATH": "cuda-sim"}}


class FakeArchiveTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(suffix=" with a space")))
        self.root, self.out = self.folder / "archive", self.folder / "out"
        self.add_fakes("archive/bin", "rml", "gpu-check-worker")
        program = Path(os.environ["RML_PROGRAM"]).with_name("gpu-check")
        (self.root / "bin/gpu-check").symlink_to(program)
        shutil.copy(HERE.parents[1] / "tools/gpu_check/run", self.root)
        self.write("archive/networks/net.onnx")
        self.write("archive/networks/net.json", '{"weights": []}')
        (self.folder / "tmp").mkdir()
        (self.folder / "cuda-sim").mkdir()
        self.suite = {"name": "all", "folders": ["cases"], "options": [], "schedule": ""}
        self.suite["part"] = "cases"
        self.add_cases("good")

    def write(self, name: str, text: str = "") -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def add_fakes(self, folder: str, *names: str, variables: str = "") -> None:
        fake = f'#!/bin/sh\n{variables} exec "{sys.executable}" -BS "{HERE}/fake_rml.py" "$@"\n'
        for name in names:
            self.write(f"{folder}/{name}", fake).chmod(0o755)

    def add_cases(self, *names: str) -> None:
        for name in names:
            self.write(f"archive/cases/{name}/model.onnx")

    def start(self, options: str, settings: dict[str, Any]) -> subprocess.Popen[str]:
        sizes = [("net", False, 0), ("huge", False, 9 << 30), ("tiny", True, 0)]
        workloads = [
            {"name": name, "network": "net", "shape": [2], "is_small": small, "memory_bytes": size}
            for name, small, size in sizes
        ]
        workloads.append({**workloads[0], "name": "built.onnx", "network": "built"})
        for workload in workloads:
            workload |= {"is_built_in": workload["network"] == "built", "input": "x"}
        frame = {"filter": "denoiser", "height": 1, "is_small": False, "memory_bytes": 0}
        frames = [
            {**frame, "name": "hd", "weights": "", "width": 1920},
            {**frame, "name": "tza", "weights": "small.tza", "width": 3840},
        ]
        contents: dict[str, Any] = {
            "commit": "c0ffee",
            "first_of_inputs": 0,
            "lists": {},
            "workloads": workloads,
        }
        contents |= {name: settings.get(name, []) for name in ("interop", "variants")}
        contents |= {"frames": frames, "suites": [self.suite, *settings.get("suites", [])]}
        self.write("archive/contents.json", json.dumps(contents))
        file = self.write("settings.json", json.dumps({"devices": [CARD], **settings}))
        variables = {"PATH": os.defpath, "FAKE_SETTINGS": str(file), "TMPDIR": f"{self.folder}/tmp"}
        variables |= {"RML_SELF_TEST": "skip", "CUDA_HOME": f"{self.folder}/cuda"}
        variables |= {name: value for name, value in os.environ.items() if "SAN_OPTIONS" in name}
        paths = ["--python", f"{self.root}/bin/rml", "--stand-in", f"{self.folder}/cuda-sim"]
        command = [f"{self.root}/run", str(self.out), *paths, *options.split()]
        return subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, text=True)

    def check(self, status: int, options: str = "", **settings: Any) -> dict[str, Any]:
        """Runs it, and returns the results by their part and name."""
        with self.start(options, settings) as process:
            self.printed = process.communicate()[0]
        self.assertEqual(process.returncode, status, self.printed)
        self.assertEqual([*(self.folder / "tmp").iterdir()], [])
        return {f"{result['part']} {result['name']}": result for result in self.report()["results"]}

    def report(self) -> Any:
        return json.loads((self.out / "report.json").read_text())
