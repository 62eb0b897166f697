"""One turn of a peer: it loads a model, runs it, and leaves its times and outputs in files."""

import ctypes
import json
import os
import re
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Feeds = dict[str, NDArray[Any]]

CORES = len(os.sched_getaffinity(0))


@dataclass(frozen=True)
class Job:
    model: str
    folder: str  # Of the three files below.
    output_shapes: list[tuple[int, ...]]
    setting: dict[str, Any]
    precision: str
    device: str  # The name of ours.
    is_gpu: bool
    runs: int  # After the first. They end sooner, once they have taken `seconds`.
    seconds: float
    longest_first_run: float  # After a first run of more seconds, there is no other.

    @property
    def inputs(self) -> str:
        return f"{self.folder}/inputs.npz"

    @property
    def outputs(self) -> str:
        return f"{self.folder}/outputs.npz"

    @property
    def report(self) -> str:
        return f"{self.folder}/report.json"


@dataclass(frozen=True)
class Turn:
    ms: float  # The best run.
    processor_ms: float  # The least that a run took of all threads together.
    load_ms: float  # Up to the first result.
    runs: int  # After the first.
    version: str
    device: str
    on_host: list[str]
    peak_bytes: int = 0  # Of the whole process, with its inputs and outputs.


@dataclass(frozen=True)
class Loaded:
    run: Callable[[], Any]  # It returns when the device has finished.
    version: str
    device: str
    on_host: list[str] = field(default_factory=list)
    to_arrays: Callable[[Any], Sequence[NDArray[Any]]] = list  # Of what `run` returns.


def read_job() -> Job:
    return Job(**json.loads(sys.argv[1]))


def use_our_vulkan(job: Job) -> None:
    """The loader that `rml` has. Where that runs on lavapipe, a peer sees no other driver."""
    if (loader := Path(sys.base_prefix, "lib/libvulkan.so.1")).exists():
        ctypes.CDLL(str(loader))
    if job.device.startswith("llvmpipe"):
        os.environ["VK_LOADER_DRIVERS_SELECT"] = "lvp_icd*"


def _peak_bytes() -> int:
    """Not `getrusage`, which counts the peak of the parent too."""
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def serve(job: Job, load: Callable[[Job, Feeds], Loaded]) -> None:
    with np.load(job.inputs) as file:
        feeds = dict(file)
    times: list[float] = []
    processor_times: list[float] = []

    def timed_run() -> Any:
        start, processor_start = time.perf_counter(), time.process_time()
        result = loaded.run()
        times.append(time.perf_counter() - start)
        processor_times.append(time.process_time() - processor_start)
        return result

    try:
        start = time.perf_counter()
        loaded = load(job, feeds)
        result = timed_run()
        load_ms = 1e3 * (time.perf_counter() - start)
        for _ in range(job.runs if times[0] <= job.longest_first_run else 0):
            result = timed_run()
            if sum(times[1:]) >= job.seconds:
                break
        peak_bytes = _peak_bytes()
        np.savez(job.outputs, *loaded.to_arrays(result))
    except Exception as error:  # Each engine has its own types. The last line is the reason.
        sys.exit("\n" + " ".join(str(error).split()))
    best, least = 1e3 * min(times), 1e3 * min(processor_times)
    engine = loaded.version, loaded.device, loaded.on_host
    turn = Turn(best, least, load_ms, len(times) - 1, *engine, peak_bytes)
    Path(job.report).write_text(json.dumps(asdict(turn)))
