"""Checks three networks against ONNX Runtime on the CPU, and times the two side by side.

Both run on the cores that this process may use, so `taskset` chooses them.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from networks import INPUT, Network, write_networks

Tensor = NDArray[np.float32]

# Of the largest error, as a share of the largest output. Sums in float32 differ by their order.
TOLERANCE = 1e-4
RUNS_PER_ROUND = 5


class BenchmarkError(Exception):
    pass


@dataclass(frozen=True)
class Rml:
    """The `rml` command, on one device."""

    program: Path
    device: str

    def call(self, *arguments: str | Path) -> Any:
        command = [self.program, *arguments, "--device", self.device, "--json"]
        result = subprocess.run(command, stdout=subprocess.PIPE, text=True)
        if result.returncode != 0:
            raise BenchmarkError(
                f"rml {arguments[0]} {arguments[1]} ended with {result.returncode}\n{result.stdout}"
            )
        return json.loads(result.stdout)

    def run(self, network: Network, x: Tensor) -> Tensor:
        with tempfile.TemporaryDirectory() as folder:
            np.save(f"{folder}/x.npy", x)
            self.call("run", network.path, "-i", f"{INPUT}={folder}/x.npy", "-o", folder, "--npy")
            return np.asarray(np.load(f"{folder}/output_0.npy"))

    def bench(self, network: Network, runs: int) -> Any:
        return self.call("bench", network.path, "--shape", network.shape_option, f"--runs={runs}")


class Reference:
    """ONNX Runtime with all its optimisations, and a thread for each core."""

    def __init__(self, network: Network) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = len(os.sched_getaffinity(0))
        # Or else its idle threads go on spinning, on the cores where rml is being timed.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        self.session = onnxruntime.InferenceSession(network.path, options, ["CPUExecutionProvider"])

    def run(self, x: Tensor) -> Tensor:
        return np.asarray(self.session.run(None, {INPUT: x})[0])

    def milliseconds(self, x: Tensor) -> float:
        start = time.perf_counter()
        self.run(x)
        return 1e3 * (time.perf_counter() - start)


@dataclass(frozen=True)
class Result:
    network: str
    kernels: int
    rml_ms: float
    onnxruntime_ms: float
    ratio: float
    load_ms: float  # Up to the first result, less a run.
    onnxruntime_load_ms: float  # Up to the first result.
    device_bytes: int
    largest_error: float
    host_nodes: list[str]
    device: str
    is_gpu: bool

    def faults(self) -> list[str]:
        faults = []
        if not self.largest_error <= TOLERANCE:  # In this form NaN is a fault too.
            faults.append(f"{self.network} is {self.largest_error:.1e} off ONNX Runtime's answer")
        if self.host_nodes:
            faults.append(f"{self.network} computes on the host: {self.host_nodes}")
        return faults


def largest_error(actual: Tensor, expected: Tensor) -> float:
    if (actual.dtype, actual.shape) != (expected.dtype, expected.shape):
        raise BenchmarkError(
            f"the output is {actual.dtype}{actual.shape}, not {expected.dtype}{expected.shape}"
        )
    return float(np.abs(actual - expected).max() / np.abs(expected).max())


def measure(rml: Rml, network: Network, rounds: int, runs: int = RUNS_PER_ROUND) -> Result:
    """The engines take turns, so that a slow spell of the machine meets both."""
    x = np.random.default_rng(0).standard_normal(network.shape, np.float32)
    error = largest_error(rml.run(network, x), Reference(network).run(x))
    reports, reference_times, reference_loads = [], [], []
    for _ in range(rounds):
        reports.append(rml.bench(network, runs))
        start = time.perf_counter()
        reference = Reference(network)
        reference.run(x)
        reference_loads.append(1e3 * (time.perf_counter() - start))
        reference_times += [reference.milliseconds(x) for _ in range(runs)]
    best = min(reports, key=lambda report: report["min_ms"])
    return Result(
        network=network.path.stem,
        kernels=best["kernels"],
        rml_ms=best["min_ms"],
        onnxruntime_ms=min(reference_times),
        ratio=best["min_ms"] / min(reference_times),
        load_ms=min(report["load_ms"] - report["min_ms"] for report in reports),
        onnxruntime_load_ms=min(reference_loads),
        device_bytes=best["device_bytes"],
        largest_error=error,
        host_nodes=best["host_nodes"],
        device=best["device"],
        is_gpu=best["is_gpu"],
    )


def print_table(results: list[Result]) -> None:
    print(
        "network   kernels   rml ms   ONNX Runtime ms   ratio   load ms   its load ms      MB"
        "   largest error   device"
    )
    for r in results:
        remark = "" if r.is_gpu else ", not a GPU"
        print(
            f"{r.network:9} {r.kernels:7} {r.rml_ms:8.1f} {r.onnxruntime_ms:17.1f} "
            f"{r.ratio:7.2f} {r.load_ms:9.0f} {r.onnxruntime_load_ms:13.0f} "
            f"{r.device_bytes / 1e6:7.1f} {r.largest_error:15.1e}   {r.device}{remark}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rml", type=Path, required=True, help="the rml program")
    parser.add_argument("--device", default="auto", help="as for rml")
    parser.add_argument("--only", choices=["unet", "resnet50", "encoder"])
    parser.add_argument("--rounds", type=int, default=3, help="turns that each engine takes")
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()
    if args.rounds < 1:
        parser.error("--rounds must be at least 1")

    with tempfile.TemporaryDirectory() as folder:
        networks = [n for n in write_networks(Path(folder)) if args.only in (None, n.path.stem)]
        try:
            results = [measure(Rml(args.rml, args.device), n, args.rounds) for n in networks]
        except BenchmarkError as error:
            sys.exit(str(error))
    if args.json:
        print(json.dumps([asdict(result) for result in results], indent=2))
    else:
        print_table(results)
    if faults := [fault for result in results for fault in result.faults()]:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
