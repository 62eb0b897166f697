"""Makes a failing graph as small as it can be while it still fails."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import onnx
from numpy.typing import NDArray
from onnx import helper

Array = NDArray[Any]


@dataclass(frozen=True)
class Subject:
    """What its nodes read and do not make is an input, and what none reads is an output."""

    nodes: list[onnx.NodeProto]
    weights: list[onnx.TensorProto]
    kept: frozenset[str]  # Values that are outputs even if they are read.
    values: dict[str, Array]  # Of every name, from a run of the whole graph.
    is_dynamic: bool

    def inputs(self) -> list[str]:
        made = {name for node in self.nodes for name in node.output}
        known = {"", *made, *(weight.name for weight in self.weights)}
        return sorted({name for node in self.nodes for name in node.input} - known)

    def model(self) -> onnx.ModelProto:
        def declared(name: str) -> onnx.ValueInfoProto:
            x = self.values[name]
            shape = [None if self.is_dynamic and axis != 1 else n for axis, n in enumerate(x.shape)]
            return helper.make_tensor_value_info(
                name, helper.np_dtype_to_tensor_dtype(x.dtype), shape
            )

        read = {name for node in self.nodes for name in node.input}
        firsts = [node.output[0] for node in self.nodes]
        outputs = [y for y in firsts if y in self.kept or y not in read]
        graph = helper.make_graph(
            self.nodes,
            "random",
            [declared(name) for name in self.inputs()],
            [helper.make_empty_tensor_value_info(name) for name in outputs],
            [weight for weight in self.weights if weight.name in read],
        )
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=8)


def _smaller(subject: Subject) -> Iterator[Subject]:
    for i in reversed(range(len(subject.nodes))):
        if rest := subject.nodes[:i] + subject.nodes[i + 1 :]:
            yield replace(subject, nodes=rest)
    if subject.kept:
        yield replace(subject, kept=frozenset())
    if subject.is_dynamic:
        yield replace(subject, is_dynamic=False)


def shrunk(subject: Subject, fails: Callable[[Subject], bool]) -> Subject:
    while smaller := next(filter(fails, _smaller(subject)), None):
        subject = smaller
    return subject
