"""Our side of the benchmark."""

import json
import subprocess
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from .results import BenchmarkError
from .workloads import Feeds, Shapes, Tensor


@dataclass(frozen=True)
class Rml:
    """The `rml` command, on one device."""

    program: Path
    device: str
    precision: str = "fp32"
    tuning_seconds: float | None = None
    threads: int | None = None

    def _json(self, *arguments: str | Path) -> Any:
        """A model's warnings would come again with every turn, so only a failure shows them."""
        command = [self.program, *arguments, "--json"]
        result = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if result.returncode != 0:
            name, words = " ".join(map(str, arguments[:2])), result.stderr + result.stdout
            raise BenchmarkError(f"rml {name} ended with {result.returncode}\n{words}")
        return json.loads(result.stdout)

    def call(self, *arguments: str | Path) -> Any:
        tuning = [] if self.tuning_seconds is None else [f"--tune={self.tuning_seconds}"]
        options = ["--device", self.device, "--precision", self.precision, *tuning]
        options += [f"--threads={self.threads}"] if self.threads else []
        return self._json(*arguments, *options)

    def tuned_for(self, model: Path, shapes: Shapes) -> "Rml":
        """Tunes once, so that no load time holds it, and the tiles timed are those checked."""
        if not self.tuning_seconds:
            return self
        self.bench(model, shapes, runs=1, seconds=self.tuning_seconds)
        return replace(self, tuning_seconds=0)

    def devices(self) -> Any:
        return self._json("devices")["devices"]

    def has_cuda(self) -> bool:
        return any(d["available"] and d["selector"].startswith("cuda") for d in self.devices())

    def run(self, model: Path, feeds: Feeds) -> tuple[list[Tensor], Any]:
        """The outputs, and the report that names the device."""
        with tempfile.TemporaryDirectory() as folder:
            inputs = []
            for i, (name, x) in enumerate(feeds.items()):
                np.save(f"{folder}/{i}.npy", x)
                inputs += ["-i", f"{name}={folder}/{i}.npy"]
            report = self.call("run", model, *inputs, "-o", folder, "--npy")
            count = len(report["outputs"])
            return [np.load(f"{folder}/output_{i}.npy") for i in range(count)], report

    def bench(self, model: Path, shapes: Shapes, runs: int, seconds: float) -> Any:
        options = [f"--shape={name}={'x'.join(map(str, dims))}" for name, dims in shapes.items()]
        return self.call("bench", model, *options, f"--runs={runs}", f"--max-seconds={seconds}")
