"""Writes models of one node, with their inputs and right answers, as cases for `rml test`."""

import json
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from numpy.typing import DTypeLike, NDArray
from onnx import helper, numpy_helper
from onnx.reference import ReferenceEvaluator

Array = NDArray[Any]

NEWEST_OPSET = 26
BFLOAT16 = helper.tensor_dtype_to_np_dtype(onnx.TensorProto.BFLOAT16)


@dataclass
class Constant:
    """An input that is stored in the model."""

    value: Array


Input = Array | Constant | None


def ints(*values: int) -> Constant:
    return Constant(np.array(values, np.int64))


def floats(*values: float) -> Constant:
    return Constant(np.array(values, np.float32))


def is_float(dtype: DTypeLike) -> bool:
    return bool(np.dtype(dtype).kind == "f" or dtype == BFLOAT16)


class Case:
    """One node, or a chain. Its answers come from NumPy, or ONNX's reference implementation."""

    def __init__(self, folder: Path, node: onnx.NodeProto, opset: int, inputs: Sequence[Input]):
        self._folder = folder
        self._opset = opset
        self._nodes: list[onnx.NodeProto] = []
        self._constants: dict[str, Array] = {}
        self._feeds: dict[str, Array] = {}
        self._append(node, node.input, inputs)

    def then(self, op: str, *inputs: Input, **attributes: Any) -> "Case":
        """Appends a node that takes the last one's output, and then these inputs."""
        result = f"z{len(self._nodes)}"
        names = ["" if x is None else f"{result}_{i}" for i, x in enumerate(inputs)]
        node = helper.make_node(op, [self._node.output[0], *names], [result], **attributes)
        self._append(node, names, inputs)
        return self

    def _append(self, node: onnx.NodeProto, names: Sequence[str], inputs: Sequence[Input]) -> None:
        self._node = node
        self._nodes.append(node)
        for name, x in zip(names, inputs, strict=True):
            if isinstance(x, Constant):
                self._constants[name] = x.value
            elif x is not None:
                self._feeds[name] = np.asarray(x)

    def gives(self, *outputs: Any, rtol: float | None = None, dynamic_only: bool = False) -> None:
        """Writes the case twice: sizes are compiled into kernels, or are their arguments."""
        arrays = [np.asarray(output) for output in outputs]
        for dynamic in (True,) if dynamic_only else (False, True):
            folder = self._write(dynamic, arrays)
            if rtol is not None:
                (folder / "data.json").write_text(json.dumps({"rtol": rtol, "atol": rtol / 100}))

    def matches_reference(self) -> None:
        self.gives(*self.reference())

    def reference(self) -> list[Array]:
        evaluator = ReferenceEvaluator(self._model(dynamic=False, outputs=[]))
        with np.errstate(all="ignore"):
            return [np.asarray(y) for y in evaluator.run(list(self._node.output), self._feeds)]

    def runtime_answers(self) -> list[Array]:
        """Those of ONNX Runtime, with its optimiser off."""
        model = self._model(dynamic=False, outputs=[])
        model.ir_version = 10
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.log_severity_level = 3
        session = onnxruntime.InferenceSession(model.SerializeToString(), options)
        return [np.asarray(y) for y in session.run(None, self._feeds)]

    def is_refused(self, *mentions: str, stage: str = "run") -> None:
        """The model fails with these words, at its "run" or already at its "load"."""
        folder = self._write(dynamic=True, outputs=[])
        expect = {"stage": stage, "mentions": [self._node.op_type, *mentions]}
        (folder / "expect.json").write_text(json.dumps(expect))

    def _model(self, dynamic: bool, outputs: Sequence[Array]) -> onnx.ModelProto:
        def declare(name: str, x: Array, known: bool) -> onnx.ValueInfoProto:
            shape = list(x.shape) if known else [None] * x.ndim
            return helper.make_tensor_value_info(
                name, helper.np_dtype_to_tensor_dtype(x.dtype), shape
            )

        names = self._node.output
        graph = helper.make_graph(
            self._nodes,
            "case",
            [declare(name, x, not dynamic) for name, x in self._feeds.items()],
            [declare(name, y, False) for name, y in zip(names, outputs, strict=True)]
            if outputs
            else [helper.make_empty_tensor_value_info(name) for name in names],
            [numpy_helper.from_array(x, name) for name, x in self._constants.items()],
        )
        domain = self._node.domain
        opsets = {domain: self._opset if domain == "ai.onnx.ml" else 1, "": self._opset}
        return helper.make_model(
            graph, opset_imports=[helper.make_opsetid(*opset) for opset in opsets.items()]
        )

    def _write(self, dynamic: bool, outputs: Sequence[Array]) -> Path:
        folder = self._folder.with_name(f"{self._folder.name}_{'dynamic' if dynamic else 'fixed'}")
        data = folder / "test_data_set_0"
        data.mkdir(parents=True)
        onnx.save(self._model(dynamic, outputs), folder / "model.onnx")
        for i, (name, x) in enumerate(self._feeds.items()):
            onnx.save_tensor(numpy_helper.from_array(x, name), data / f"input_{i}.pb")
        for i, y in enumerate(outputs):
            onnx.save_tensor(numpy_helper.from_array(y), data / f"output_{i}.pb")
        return folder


class Suite:
    """The cases that pin one behaviour. Its random numbers depend on its name alone."""

    def __init__(self, folder: Path):
        self._folder = folder
        self._count = 0
        self.random = np.random.default_rng(zlib.crc32(folder.name.encode()))

    def __call__(
        self,
        op: str,
        *inputs: Input,
        opset: int = NEWEST_OPSET,
        outputs: int = 1,
        **attributes: Any,
    ) -> Case:
        names = ["" if x is None else f"x{i}" for i, x in enumerate(inputs)]
        attributes = {name.rstrip("_"): value for name, value in attributes.items()}  # As opset_.
        node = helper.make_node(op, names, [f"y{i}" for i in range(outputs)], **attributes)
        return Case(self.next_folder(op), node, opset, inputs)

    def next_folder(self, op: str) -> Path:
        self._count += 1
        return self._folder / f"{self._count}_{op}"

    def normal(self, *shape: int, dtype: DTypeLike = np.float32) -> Array:
        return np.asarray(self.random.normal(size=shape)).astype(dtype)

    def whole(self, low: int, high: int, *shape: int, dtype: DTypeLike = np.int64) -> Array:
        """From `low` to just below `high`."""
        return np.asarray(self.random.integers(low, high, shape)).astype(dtype)
