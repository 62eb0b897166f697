"""Checks full-size public models against ONNX Runtime on the CPU. It downloads about 1 GB."""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from huggingface_hub.errors import HfHubHTTPError
from numpy.typing import NDArray

from models import MODELS, Feeds, Model


class MismatchError(Exception):
    pass


def run(rml: Path, device: str, model: Model, feeds: Feeds) -> list[NDArray[Any]]:
    with tempfile.TemporaryDirectory() as folder:
        command = [str(rml), "run", str(model.path), "-o", folder, "--npy", "--json"]
        for i, (name, x) in enumerate(feeds.items()):
            np.save(f"{folder}/{i}.npy", x)
            command += ["-i", f"{name}={folder}/{i}.npy"]
        result = subprocess.run([*command, "--device", device], capture_output=True, text=True)
        if result.returncode != 0:
            raise MismatchError(result.stdout + result.stderr)
        report = json.loads(result.stdout)
        if device != "host" and "host" in report["schedules"]:
            raise MismatchError("it computes on the host")
        return [np.load(f"{folder}/output_{i}.npy") for i in range(len(report["outputs"]))]


def reference(model: Model) -> Any:
    """The model as it is written: with no fusions, and no 8-bit products that saturate."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.add_session_config_entry("session.x64quantprecision", "1")
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(model.path, options, ["CPUExecutionProvider"])


def error_of(actual: NDArray[Any], expected: NDArray[Any]) -> float:
    if (actual.dtype, actual.shape) != (expected.dtype, expected.shape):
        raise MismatchError(f"{actual.dtype}{actual.shape}, not {expected.dtype}{expected.shape}")
    if expected.size == 0:
        raise MismatchError("an output is empty, which proves nothing")
    if expected.dtype.kind != "f":
        return 0.0 if np.array_equal(actual, expected) else np.inf
    return float(np.abs(actual.astype(np.float64) - expected).max() / np.abs(expected).max())


def largest_error(rml: Path, device: str, model: Model) -> float:
    session = reference(model)
    errors = [
        error_of(*pair)
        for feeds in model.runs
        for pair in zip(run(rml, device, model, feeds), session.run(None, feeds), strict=True)
    ]
    return float(np.max(errors))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rml", type=Path, required=True, help="the rml program")
    parser.add_argument("--folder", type=Path, required=True, help="where the models are kept")
    parser.add_argument("--device", default="auto", help="as for rml")
    parser.add_argument("--only", nargs="+", choices=MODELS, default=MODELS, metavar="MODEL")
    args = parser.parse_args()

    lines, failed = [], False
    for name in args.only:
        (folder := args.folder / name).mkdir(parents=True, exist_ok=True)
        try:
            model = MODELS[name](folder)
            error = largest_error(args.rml, args.device, model)
            passed = error <= model.tolerance
            remark = f"largest error {error:.1e}, of {model.tolerance:.0e} allowed"
        except (MismatchError, HfHubHTTPError) as cause:
            passed, remark = False, str(cause)
        failed |= not passed
        lines.append(f"{name:17} {'passed' if passed else 'FAILED'}  {remark}")
        print(lines[-1], file=sys.stderr)  # Among the exporters' own messages.
    print("\n".join(lines))
    sys.exit(failed)


if __name__ == "__main__":
    main()
