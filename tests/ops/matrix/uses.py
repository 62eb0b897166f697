"""One node with its inputs, and models of many such nodes side by side."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper, shape_inference
from onnx.defs import OpSchema
from values import Value, declared, element, retyped, serialized, spelled, tensor_of

OLDEST_OPSET = 7

# A type variable of a schema, and one of the types that it allows.
Cell = tuple[str, str]
Typed = tuple[Value, str]


@dataclass
class Use:
    node: onnx.NodeProto
    feeds: dict[str, Typed]
    constants: dict[str, onnx.TensorProto]
    outputs: dict[str, str]
    cells: set[Cell]


def opset_of(schema: OpSchema) -> int:
    return int(max(schema.since_version, 1 if schema.domain else OLDEST_OPSET))


def variable(formals: Sequence[OpSchema.FormalParameter], position: int) -> str:
    return str(formals[min(position, len(formals) - 1)].type_str)


def _opsets(schema: OpSchema) -> list[onnx.OperatorSetIdProto]:
    opsets = {"": 24, schema.domain: opset_of(schema)}
    return [helper.make_opsetid(*opset) for opset in opsets.items()]


def _declared(value: Value, spelling: str) -> onnx.TypeProto:
    return declared(spelling, value.shape if isinstance(value, np.ndarray) else None)


def _passing_on(inputs: list[str], outputs: list[int]) -> onnx.GraphProto:
    """A subgraph whose outputs are some of its inputs."""
    infos = [helper.make_value_info(f"inner{i}", declared(t)) for i, t in enumerate(inputs)]
    # ONNX Runtime, which is given floats, leaves an output unwritten unless a node makes it.
    copied = [i for i in outputs if inputs[i] == "tensor(float)"]
    nodes = [helper.make_node("Identity", [f"inner{i}"], [f"copy{i}"]) for i in copied]
    copies = {i: helper.make_value_info(f"copy{i}", declared(inputs[i])) for i in copied}
    return helper.make_graph(nodes, "body", infos, [copies.get(i, infos[i]) for i in outputs])


def _branch(captured: str, spelling: str) -> onnx.GraphProto:
    """It passes a value on through a Loop, which takes all types of If. Identity does not."""
    body = _passing_on(["tensor(int64)", "tensor(bool)", spelling], [1, 2])
    once = helper.make_node(
        "Constant", [], ["f"], value=numpy_helper.from_array(np.ones((), np.float32))
    )
    nodes = [
        once,
        helper.make_node("Cast", ["f"], ["once"], to=onnx.TensorProto.INT64),
        helper.make_node("Loop", ["once", "", captured], ["result"], body=body),
    ]
    return helper.make_graph(
        nodes, "branch", [], [helper.make_value_info("result", declared(spelling))]
    )


def _subgraphs(op: str, feeds: dict[str, Typed]) -> dict[str, onnx.GraphProto]:
    types = [spelling for _, spelling in feeds.values()]
    match op:
        case "If":
            return dict.fromkeys(("then_branch", "else_branch"), _branch([*feeds][-1], types[-1]))
        case "Loop":
            return {"body": _passing_on(types, [1, 2])}
        case "Scan":
            return {"body": _passing_on(types[-2:], [1, 0])}
        case "SequenceMap":
            return {"body": _passing_on([tensor_of(element(t)) for t in types], [1])}
    return {}


def make_use(
    schema: OpSchema,
    name: str,
    inputs: list[Typed | None],
    attributes: dict[str, Any],
    output_count: int,
    cell: Cell,
) -> Use | None:
    """Nothing, unless ONNX's own check and inference accept it."""
    names = ["" if x is None else f"{name}_x{i}" for i, x in enumerate(inputs)]
    feeds = {n: x for n, x in zip(names, inputs, strict=True) if x is not None}
    if schema.name == "If":
        feeds[f"{name}_captured"] = retyped(np.arange(6.0), cell[1]), cell[1]
    results = [f"{name}_y{i}" for i in range(output_count)]
    attributes = attributes | _subgraphs(schema.name, feeds)
    node = helper.make_node(schema.name, names, results, domain=schema.domain, **attributes)
    types = {n: _declared(*x) for n, x in feeds.items()}
    try:
        inferred = shape_inference.infer_node_outputs(
            schema, node, types, opset_imports=_opsets(schema)
        )
        outputs = {n: spelled(inferred[n]) for n in results}
    except (onnx.checker.ValidationError, shape_inference.InferenceError, KeyError):
        return None
    cells = {(variable(schema.inputs, i), x[1]) for i, x in enumerate(inputs) if x}
    cells |= {(variable(schema.outputs, i), t) for i, t in enumerate(outputs.values())}
    # Shapes and axes would each make the run wait for the device.
    constants = {
        n: numpy_helper.from_array(np.asarray(feeds.pop(n)[0]), n)
        for n in names[1:]
        if n and feeds[n][1] == "tensor(int64)" != cell[1]
    }
    return Use(node, feeds, constants, outputs, cells)


def write_model(schema: OpSchema, uses: list[Use], model: Path, data: Path) -> list[Path]:
    """Returns the files of its inputs."""
    feeds = {n: x for use in uses for n, x in use.feeds.items()}
    graph = helper.make_graph(
        [use.node for use in uses],
        "cells",
        [helper.make_value_info(n, _declared(*x)) for n, x in feeds.items()],
        [helper.make_value_info(n, declared(t)) for use in uses for n, t in use.outputs.items()],
        [x for use in uses for x in use.constants.values()],
    )
    data.mkdir(parents=True)
    onnx.save(helper.make_model(graph, opset_imports=_opsets(schema)), model)
    files = [data / f"input_{i}.pb" for i in range(len(feeds))]
    for file, x in zip(files, feeds.values(), strict=True):
        file.write_bytes(serialized(*x))
    return files
