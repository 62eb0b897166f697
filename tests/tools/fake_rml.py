"""Poses as `rml`, and as a Python with PyTorch, for gpu_check_test.py.

A case's name says how it behaves. The file that FAKE_SETTINGS names says the rest.
"""

import json
import os
import signal
import struct
import sys
import time
from pathlib import Path
from typing import Any

SETTINGS = json.loads(Path(os.environ["FAKE_SETTINGS"]).read_text())


def option(name: str) -> str:
    return sys.argv[sys.argv.index(name) + 1] if name in sys.argv else ""


def say(**members: Any) -> None:
    print(json.dumps(members), flush=True)


def misbehave(how: str) -> None:
    if "crash" in how:
        os.kill(os.getpid(), signal.SIGSEGV)
    if "hang" in how:
        time.sleep(600)


def devices() -> None:
    """A device is there only if each variable in its `needs` holds the given text."""
    if "VK_LOADER_DRIVERS_DISABLE" not in os.environ:
        misbehave(SETTINGS.get("vulkan_driver", ""))
    usual = {"driver": "580", "kind": "discrete", "is_gpu": True, "memory_bytes": 8 << 30}
    listed = [{**usual, "available": True, **d} for d in SETTINGS["devices"] if is_visible(d)]
    for backend in ("cuda", "vulkan"):
        if not any(device["selector"].startswith(backend) for device in listed):
            absent = {"selector": backend, "name": "", "available": False, "reason": "no driver"}
            listed.append({**usual, **absent})
    say(devices=listed)


def is_visible(device: dict[str, Any]) -> bool:
    return all(text in os.environ.get(name, "") for name, text in device.get("needs", {}).items())


def test() -> None:
    say(device="fake")
    is_lost = False
    for name in (Path(word).name for word in sys.argv if Path(word, "model.onnx").exists()):
        misbehave(name)
        time.sleep(0.5 if "slow" in name else 0)
        is_lost = is_lost or "loses_the_device" in name
        cause = "the device was lost" if is_lost else "1 of 2 elements differ" * ("wrong" in name)
        schedule = "tiled" if "falls_back" in name else option("--schedule")
        print("a driver's chatter")
        say(status="failed" if cause else "passed", cause=cause, schedules=["map", schedule])
    misbehave(SETTINGS.get("at_exit", ""))


def bench() -> None:
    misbehave(SETTINGS.get(f"bench {option('--precision')}", ""))
    rates = {"flops": 4e9, "bytes": 1000, "tflop_per_s": 2, "gb_per_s": 1}
    kernel = {"step": 0, "schedule": "matrix", "nodes": ["the node"], "ms": 2, **rates}
    kernel["operators"] = ["Conv"]
    times = {"runs": 1, "min_ms": 1.5, "median_ms": 2, "load_ms": 9}
    say(shapes={}, kernels=1, device_bytes=0, host_nodes=[], profile=[kernel], **times)


def write_npy(path: Path, values: list[float]) -> None:
    header = f"{{'descr': '<f4', 'fortran_order': False, 'shape': ({len(values)},)}}\n".encode()
    data = struct.pack(f"<{len(values)}f", *values)
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header + data)


def run() -> None:
    trial = f"{option('--precision')} {option('--schedule')}"
    write_npy(Path(option("-o"), "output_0.npy"), [10, float(SETTINGS.get(f"gives {trial}", 1))])
    say(schedules=[SETTINGS.get(f"uses {trial}", option("--schedule"))])


def pytorch() -> None:
    if "pytorch" not in SETTINGS:
        sys.exit("No module named 'torch'")
    say(version="2", device="Fake card")
    for job in map(json.loads, sys.argv[4:]):
        misbehave(SETTINGS["pytorch"].get(job["precision"], ""))
        say(min_ms=4, median_ms=5, off_answer=SETTINGS["pytorch"].get("off", 0))


def main() -> None:
    if device := option("--device"):
        assert any(d["selector"] == device and is_visible(d) for d in SETTINGS["devices"])
    commands = {"devices": devices, "test": test, "bench": bench, "run": run, "-B": pytorch}
    if sys.argv[1] == "-c":
        say(path=SETTINGS.get("python_path", []))
    elif sys.argv[1] != "--version":
        commands[sys.argv[1]]()


if __name__ == "__main__":
    main()
