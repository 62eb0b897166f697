"""Poses as `rml`, the worker, NVIDIA's tools and a Python with PyTorch, for the GPU check's tests.

A case's name says how it behaves. The file that FAKE_SETTINGS names says the rest. A variant
has FAKE_VARIANT set, which names the settings that it has of its own.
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
SETTINGS |= SETTINGS.get(os.environ.get("FAKE_VARIANT"), {})


def option(name: str) -> str:
    return sys.argv[sys.argv.index(name) + 1] if name in sys.argv else ""


def say(**members: Any) -> None:
    print(json.dumps(members), flush=True)


def misbehave(how: str) -> None:
    if "crash" in how:
        os.kill(os.getpid(), signal.SIGSEGV)
    if "hang" in how:
        time.sleep(600)
    if "self_test" in how:
        warning = "RadeonML: the matrix units of Fake card failed their check\n"
        sys.stderr.write(warning + "a driver's chatter\n" * 2000)


def devices() -> None:
    """A device is there only if each variable in its `needs` holds the given text."""
    assert "RML_SELF_TEST" not in os.environ
    assert os.environ["RML_CACHE_DIR"].startswith(os.environ["TMPDIR"])
    if "VK_LOADER_DRIVERS_DISABLE" not in os.environ:
        misbehave(SETTINGS.get("vulkan_driver", ""))
    usual = {"driver": "580", "kind": "discrete", "is_gpu": True, "memory_bytes": 8 << 30}
    usual["matrix_units"] = True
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
    schedule = SETTINGS.get("schedule", "matrix") if option("--precision") == "fp16" else "tiled"
    kernel = {"step": 0, "schedule": schedule, "nodes": ["the node"], "ms": 2, **rates}
    kernel["operators"] = ["Conv"]
    times = {
        "runs": 1,
        "min_ms": 1.5,
        "median_ms": 1.6 if option("--tune") else SETTINGS.get("ms", 2),
        "load_ms": 9,
    }
    say(shapes={}, kernels=1, device_bytes=0, host_nodes=[], profile=[kernel], **times)


def explain() -> None:
    assert "--statistics" in sys.argv
    spills = SETTINGS.get(f"spills in {Path(sys.argv[2]).stem}", [False])
    step = {"schedule": "matrix", "tile": "", "statistics": {"registers": 96}}
    say(steps=[{**step, "spills": one} for one in spills])


def frame() -> None:
    job = json.loads(sys.argv[2])["frame"]
    checks = {"is_finite": True, "submitted_is_equal": True, "psnr": 75, "uses_matrix_units": True}
    times = {"median_ms": 3, "submitted_ms": 2.75, "model": job["model"]}
    say(**checks | times | SETTINGS.get(f"frame {job['width']}", {}))


def repeat() -> None:
    launch = os.environ.get("RML_CUDA_PROGRAMMATIC_LAUNCH", "")
    usual = {"runs": json.loads(sys.argv[2])["runs"], "differing": 0, "hash": "1"}
    say(**usual | SETTINGS.get(f"launch {launch}", {}))


def nvidia_tool() -> None:
    """The settings give what it prints and its exit status, by the word after its first option."""
    text, status = SETTINGS.get(sys.argv[2], ["", 0])
    print(text, flush=True)
    misbehave(text)
    sys.exit(int(option("--error-exitcode")) if status == "faults" else status)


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
        how = SETTINGS["pytorch"].get("compile" if "compile" in job else job["precision"], "")
        misbehave(how)
        if how == "error":
            say(error="no C compiler")
            continue
        ms = SETTINGS["pytorch"].get("compiled_ms", 6) if "compile" in job else 5
        say(
            min_ms=4,
            median_ms=ms,
            off_answer=SETTINGS["pytorch"].get("off", 0),
            variants_that_failed=SETTINGS["pytorch"].get("failed", []),
        )


def main() -> None:
    if device := option("--device"):
        assert any(d["selector"] == device and is_visible(d) for d in SETTINGS["devices"])
    commands = {"devices": devices, "test": test, "bench": bench, "run": run, "-B": pytorch}
    commands |= {"explain": explain, "frame": frame, "repeat": repeat}
    commands |= {"--tool": nvidia_tool, "--clock-control": nvidia_tool}
    if sys.argv[1] == "-c":
        say(path=SETTINGS.get("python_path", []))
    elif sys.argv[1] != "--version":
        commands[sys.argv[1]]()


if __name__ == "__main__":
    main()
