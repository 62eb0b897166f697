"""Compares fused kernels, between guard bytes, with the interpreter, which fuses nothing.

compare_graphs.py RML FIRST COUNT FOLDER

A graph that fails is shrunk, and left in FOLDER as a case for `rml test`.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, numpy_helper
from random_graphs import Graph, Image
from shrink import Array, Subject, shrunk

SCHEDULES = ("lanes", "tiled")
BATCH = 100


class WiderGraph(Graph):
    """With more types and algorithms. Each layer is continuous, so rounding flips no choice."""

    def layer_attention(self, x: Image) -> Image:
        n, c, h, w = x.shape
        tokens = self.node(
            "Reshape", (n, 1, c * h, w), self.node("Tanh", x.shape, x), [0, 1, -1, w]
        )
        keys = self.node("Transpose", (n, 1, w, c * h), tokens, perm=[0, 1, 3, 2])
        scores = self.node("MatMul", (n, 1, c * h, c * h), tokens, keys)
        if self.pick(True, False):
            scores = self.node("Add", scores.shape, scores, self.normal(c * h))
        weights = self.node("Softmax", scores.shape, scores)
        # One that is too large is dropped.
        return self.node("MatMul", scores.shape if c * h > 200 else tokens.shape, weights, tokens)

    def layer_norm(self, x: Image) -> Image:
        return self.node("LayerNormalization", x.shape, x, self.normal(x.shape[3]), epsilon=0.1)

    def layer_where(self, x: Image) -> Image:
        is_above = self.node("Greater", x.shape, x, np.float32(0.25))
        return self.node("Where", x.shape, is_above, x, np.float32(0.25))

    def layer_double(self, x: Image) -> Image:
        wide = self.node("Cast", x.shape, x, to=TensorProto.DOUBLE)
        return self.node("Cast", x.shape, self.node("Sin", x.shape, wide), to=TensorProto.FLOAT)

    def layer_integers(self, x: Image) -> Image:
        dtype = self.pick(np.int8, np.uint8, np.int16, np.int64)
        whole = self.random.integers(0, 3, x.shape[2:]).astype(dtype)
        sizes = self.node("Shape", (4,), x)
        spread = self.node("Expand", x.shape, whole, sizes)
        return self.node("Mul", x.shape, x, self.node("CastLike", x.shape, spread, x))

    def layer_scan(self, x: Image) -> Image:
        options = {"reverse": self.pick(0, 1), "exclusive": self.pick(0, 1)}
        return self.node("CumSum", x.shape, x, self.pick(1, 2, 3), **options)

    def layer_top(self, x: Image) -> Image:
        axis = self.pick(1, 2, 3)
        shape = list(x.shape)
        shape[axis] = self.pick(1, (shape[axis] + 1) // 2, shape[axis])
        top = self.node("TopK", shape, x, [shape[axis]], axis=axis, largest=self.pick(0, 1))
        self.nodes[-1].output.append(f"{top.name}_positions")
        return top

    def layer_scatter(self, x: Image) -> Image:
        at = self.random.integers(0, x.shape[3], x.shape)
        return self.node("ScatterElements", x.shape, x, at, x, axis=3, reduction="add")

    def layer_tile(self, x: Image) -> Image:
        repeats = self.pick([1, 2, 1, 1], [1, 1, 1, 3])
        return self.node("Tile", np.multiply(x.shape, repeats).tolist(), x, repeats)

    def layer_triangle(self, x: Image) -> Image:
        return self.node("Trilu", x.shape, x, self.pick(-1, 0, 2), upper=self.pick(0, 1))


def interpret(rml: str, subject: Subject, folder: Path) -> dict[str, Array]:
    """Leaves a case in `folder`, and returns its answers."""
    data = folder / "test_data_set_0"
    shutil.rmtree(folder, ignore_errors=True)
    data.mkdir(parents=True)
    onnx.save(subject.model(), folder / "model.onnx")
    command = [rml, "run", str(folder / "model.onnx"), "--device", "host", "-o", str(data)]
    for i, name in enumerate(subject.inputs()):
        onnx.save_tensor(
            numpy_helper.from_array(subject.values[name], name), data / f"input_{i}.pb"
        )
        command += ["-i", str(data / f"input_{i}.pb")]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    outputs = [onnx.load_tensor(file) for file in data.glob("output_*.pb")]
    answers = {tensor.name: numpy_helper.to_array(tensor) for tensor in outputs}
    # The interpreter sums in float64. A kernel's error grows with the terms, not with their sum.
    floats = [x for x in [*answers.values(), *subject.values.values()] if x.dtype.kind == "f"]
    largest = max(1.0, *(float(np.abs(x).max()) for x in floats))
    (folder / "data.json").write_text(json.dumps({"rtol": 1e-3, "atol": 1e-4 * largest}))
    return answers


def make(rml: str, seed: int, folder: Path) -> Subject:
    graph = WiderGraph(seed)
    graph.grow(graph.pick(3, 6, 10))
    kept = frozenset(y.name for y in graph.images[1:] if graph.random.random() < 0.1)
    values = {"x": graph.normal(*graph.images[0].shape)}
    subject = Subject(graph.nodes, graph.weights, kept, values, is_dynamic=graph.pick(False, True))
    interpret(rml, subject, folder)
    return subject


def failures(rml: str, folder: Path, schedule: str) -> dict[str, str]:
    command = [rml, "test", str(folder), "--json", "--guard-bytes", "--schedule", schedule]
    cases = json.loads(subprocess.run(command, stdout=subprocess.PIPE).stdout)["cases"]
    return {Path(c["name"]).name: c["cause"] for c in cases if c["status"] != "passed"}


def shrink(rml: str, subject: Subject, schedule: str, folder: Path) -> Subject:
    def fails(smaller: Subject) -> bool:
        interpret(rml, smaller, folder)
        return bool(failures(rml, folder, schedule))

    every = frozenset(y for node in subject.nodes for y in node.output)
    values = subject.values | interpret(rml, replace(subject, kept=every), folder)
    small = shrunk(replace(subject, values=values), fails)
    interpret(rml, small, folder)
    return small


def main(rml: str, first: int, count: int, kept: Path) -> int:
    found = 0
    for start in range(first, first + count, BATCH):
        for parity, schedule in enumerate(SCHEDULES):
            seeds = range(start + parity, min(start + BATCH, first + count), len(SCHEDULES))
            with tempfile.TemporaryDirectory() as folder:
                subjects = {f"seed_{s}": make(rml, s, Path(folder, f"seed_{s}")) for s in seeds}
                causes = failures(rml, Path(folder), schedule) if subjects else {}
            for name, cause in causes.items():
                found += 1
                small = shrink(rml, subjects[name], schedule, kept / name)
                print(f"FAIL {kept / name}, in the {schedule} schedule: {cause}")
                print(onnx.printer.to_text(small.model().graph)[-2000:], flush=True)
    print(f"{count - found} passed, {found} failed")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]), Path(sys.argv[4])))
