"""Measures what ONNX Runtime and the provider add to a run through RadeonML's own interface.

The command fails if a figure misses its target.
"""

import argparse
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import onnx
import onnxruntime

import radeonml
from bound_model import BoundModel

from .workloads import DEFAULT, OURS, Workload

MOST_SHARE = 0.05
MOST_MS = 0.2
DEVICE_MEMORY = ("gpu", 0, 0x524D4C)

Run = Callable[[], object]


@dataclass(frozen=True)
class Figure:
    name: str
    own_ms: float
    added_ms: float

    @property
    def is_within_target(self) -> bool:
        return self.added_ms <= max(MOST_MS, MOST_SHARE * self.own_ms)

    def __str__(self) -> str:
        verdict = "within" if self.is_within_target else "MISSES"
        added = f"{self.added_ms:+.3f} ms, or {self.added_ms / self.own_ms:+.1%}"
        return f"{self.name}: {self.own_ms:.3f} ms, and {added}: {verdict} the target"


def _milliseconds(run: Run) -> float:
    start = time.perf_counter()
    run()
    return (time.perf_counter() - start) * 1000


def _compare(name: str, own: Run, through: Run, seconds: float) -> Figure:
    """The two run in turns, so that a busy machine slows both alike."""
    for run in 3 * (own, through):
        run()
    pairs: list[tuple[float, float]] = []
    end = time.perf_counter() + seconds
    while len(pairs) < 9 or time.perf_counter() < end:
        pairs.append((_milliseconds(own), _milliseconds(through)))
    own_ms = statistics.median(first for first, _ in pairs)
    return Figure(name, own_ms, statistics.median(second - first for first, second in pairs))


def _relu(folder: Path) -> Workload:
    """So little work that only the overhead is left."""
    text = '<ir_version: 10, opset_import: ["": 21]> g (float[8] x) => (float[8] y) { y = Relu(x) }'
    onnx.save(onnx.parser.parse_model(text), path := folder / "relu.onnx")
    return Workload("relu", "A Relu of 8 numbers", path, {"x": np.ones(8, np.float32)}, None)


def measure(workload: Workload, device: str, seconds: float) -> Iterator[Figure]:
    options = onnxruntime.SessionOptions()
    options.add_session_config_entry("session.disable_cpu_ep_fallback", "1")
    provider = ("RadeonMLExecutionProvider", {"device": device})
    session = onnxruntime.InferenceSession(workload.path, options, [provider])

    with radeonml.Model(workload.path, device) as model:
        runs = (partial(engine.run, None, workload.feeds) for engine in (model, session))
        yield _compare(f"{workload.title}, on arrays", next(runs), next(runs), seconds)

    binding = session.io_binding()
    on_device = onnxruntime.OrtValue.ortvalue_from_numpy
    for name, x in workload.feeds.items():
        binding.bind_ortvalue_input(name, on_device(x, *DEVICE_MEMORY))
    outputs = [port.name for port in session.get_outputs()]
    for name, y in zip(outputs, session.run(None, workload.feeds), strict=True):
        binding.bind_ortvalue_output(name, on_device(y, *DEVICE_MEMORY))
    with BoundModel(workload.path, device) as bound:
        bound.bind(workload.feeds)
        bound.request(*outputs)
        through = partial(session.run_with_iobinding, binding)
        yield _compare(f"{workload.title}, on the device", bound.infer, through, seconds)


def main() -> None:
    workloads = {"relu": _relu, **OURS}
    parser = argparse.ArgumentParser("./dev bench provider", description=__doc__)
    parser.add_argument("--device", default="auto", help="as for rml")
    parser.add_argument("--only", nargs="+", choices=workloads, default=["relu", *DEFAULT])
    parser.add_argument("--seconds", type=float, default=4, help="for each figure")
    args = parser.parse_args()

    onnxruntime.register_execution_provider_library("RadeonML", radeonml.provider_path())
    misses = 0
    with tempfile.TemporaryDirectory() as folder:
        for name in args.only:
            for figure in measure(workloads[name](Path(folder)), args.device, args.seconds):
                print(figure, flush=True)
                misses += not figure.is_within_target
    sys.exit(misses > 0)


if __name__ == "__main__":
    main()
