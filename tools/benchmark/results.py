"""What a run of the benchmark finds. These are the members of its JSON."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any


class BenchmarkError(Exception):
    """Ends the benchmark."""


class PeerError(Exception):
    """Says why a peer has no time for a workload."""


@dataclass(frozen=True)
class Cell:
    """One peer on one workload: times, or else a reason."""

    peer: str
    title: str
    reason: str | None = None
    ms: float | None = None
    load_ms: float | None = None  # Up to the first result.
    runs: int = 0  # After the first. With none, `ms` is of the first.
    largest_error: float | None = None
    setting: dict[str, Any] = field(default_factory=dict)
    version: str = ""
    device: str = ""
    on_host: list[str] = field(default_factory=list)  # Operators that it leaves to the CPU.
    peak_bytes: int = 0  # Of its process.


@dataclass(frozen=True)
class Scaling:
    """With ten times the pixels, the batch or the cache."""

    of: str
    ms: float
    device_bytes: int
    time_ratio: float
    memory_ratio: float


@dataclass(frozen=True)
class Frame:
    """What only a whole frame has. It has no count of kernels or of device memory."""

    peak_bytes: int  # Of our process.
    decibels: float | None  # Against Open Image Denoise.
    least_decibels: float


@dataclass(frozen=True)
class Result:
    network: str
    kernels: int
    rml_ms: float
    onnxruntime_ms: float | None
    ratio: float | None
    load_ms: float  # Up to the first result, less a run.
    onnxruntime_load_ms: float | None  # Up to the first result.
    device_bytes: int
    largest_error: float | None  # None for a TensorFlow graph, which has no reference.
    host_nodes: list[str]
    device: str
    is_gpu: bool
    title: str
    precision: str
    tuning_seconds: float | None
    tolerance: float
    peers: list[Cell]
    scaling: Scaling | None = None
    frame: Frame | None = None

    def problems(self) -> list[str]:
        problems = []
        # In this form NaN is a problem too.
        if self.largest_error is not None and not self.largest_error <= self.tolerance:
            problems.append(f"{self.network} is {self.largest_error:.1e} off ONNX Runtime's answer")
        if (frame := self.frame) and not (frame.decibels or 0) >= frame.least_decibels:
            problems.append(f"{self.network} is {frame.decibels} dB from Open Image Denoise's")
        if self.host_nodes:
            problems.append(f"{self.network} computes on the host: {self.host_nodes}")
        return problems


def describe_devices(results: Sequence[Result]) -> str:
    def describe(r: Result) -> str:
        tuned = "" if r.tuning_seconds is None else ", tuned"
        return f"{r.device}{'' if r.is_gpu else ', not a GPU'}, {r.precision}{tuned}"

    return "; ".join(dict.fromkeys(map(describe, results)))


def to_json(results: Sequence[Result]) -> str:
    return json.dumps([asdict(result) for result in results], indent=2)


def from_json(text: str) -> list[Result]:
    def read(members: dict[str, Any]) -> Result:
        members["peers"] = [Cell(**cell) for cell in members["peers"]]
        members["scaling"] = members["scaling"] and Scaling(**members["scaling"])
        members["frame"] = members.get("frame") and Frame(**members["frame"])
        return Result(**members)

    try:
        return [read(members) for members in json.loads(text)]
    except (ValueError, KeyError, TypeError) as error:
        raise BenchmarkError(f"this is not the JSON of a benchmark: {error!r}") from error
