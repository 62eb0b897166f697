"""Checks full-size public models against ONNX Runtime on the CPU. It downloads about 3 GB."""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from huggingface_hub.errors import EntryNotFoundError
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


def reference(model: Model, is_optimised: bool) -> Any:
    options = onnxruntime.SessionOptions()
    if not is_optimised:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.add_session_config_entry("session.x64quantprecision", "1")  # Avoids saturation.
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(
        model.reference or model.path, options, ["CPUExecutionProvider"]
    )


def error_of(actual: NDArray[Any], expected: NDArray[Any]) -> float:
    if (actual.dtype, actual.shape) != (expected.dtype, expected.shape):
        raise MismatchError(f"{actual.dtype}{actual.shape}, not {expected.dtype}{expected.shape}")
    if expected.size == 0:
        raise MismatchError("an output is empty, which proves nothing")
    if expected.dtype.kind != "f":
        return 0.0 if np.array_equal(actual, expected) else np.inf
    return float(np.abs(actual.astype(np.float64) - expected).max() / np.abs(expected).max())


def largest_errors(model: Model, *engines: Callable[[Feeds], Any]) -> list[float]:
    """Of each engine, against ONNX Runtime without its optimiser."""
    session = reference(model, is_optimised=False)
    answers = [y for feeds in model.runs for y in session.run(None, feeds)]
    results = ([y for feeds in model.runs for y in engine(feeds)] for engine in engines)
    return [float(np.max([error_of(*p) for p in zip(ys, answers, strict=True)])) for ys in results]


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
            optimised = partial(reference(model, is_optimised=True).run, None)
            error, own = largest_errors(
                model, partial(run, args.rml, args.device, model), optimised
            )
            verdict = "passed" if error <= model.tolerance else "FAILED"
            remark = f"error {error:.1e}, of {model.tolerance:.0e} allowed"
            remark += f"; optimised ONNX Runtime: {own:.1e}"
        except MismatchError as cause:
            verdict, remark = "FAILED", str(cause)
        except EntryNotFoundError:
            verdict, remark = "not run", "it could not be downloaded"
        failed |= verdict == "FAILED"
        lines.append(f"{name:18} {verdict:8} {remark}")
        print(lines[-1], file=sys.stderr)  # Among the exporters' own messages.
    print("\n".join(lines))
    sys.exit(failed)


if __name__ == "__main__":
    main()
