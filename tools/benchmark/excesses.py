"""Models that exceed a limit, each with the words of its refusal, and a way to run them."""

import os
import resource
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

MEMORY_CAP = 2 << 30
OPSETS = [helper.make_opsetid("", 18), helper.make_opsetid("local", 1)]


@dataclass
class Excess:
    words: str
    command: str
    main: onnx.GraphProto
    functions: Sequence[onnx.FunctionProto] = ()


@dataclass
class Outcome:
    status: int
    text: str
    usage: resource.struct_rusage


def run_rml(
    rml: str, command: str, main: onnx.GraphProto, functions: Sequence[onnx.FunctionProto] = ()
) -> Outcome:
    """With capped memory, and a stack of 1 MiB."""

    def cap() -> None:
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
        resource.setrlimit(resource.RLIMIT_STACK, (1 << 20, 1 << 20))

    model = helper.make_model(main, opset_imports=OPSETS, functions=functions)
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as text:
        path = Path(folder, "m.onnx")
        path.write_bytes(model.SerializeToString())
        process = subprocess.Popen([rml, command, path], stdout=text, stderr=text, preexec_fn=cap)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        text.seek(0)
        return Outcome(process.returncode, text.read(), usage)


def node(op: str, *names: str, **attributes: Any) -> onnx.NodeProto:
    """The last name is its output."""
    domain, _, op = op.rpartition(".")
    return helper.make_node(op, names[:-1], names[-1:], domain=domain, **attributes)


def constant(name: str, value: Any) -> onnx.NodeProto:
    return node("Constant", name, value=numpy_helper.from_array(np.array(value)))


def graph(nodes: Sequence[onnx.NodeProto], shape: Sequence[int] | None = (2,)) -> onnx.GraphProto:
    inputs = [] if shape is None else [helper.make_tensor_value_info("x", TensorProto.FLOAT, shape)]
    return helper.make_graph(
        nodes, "g", inputs, [helper.make_empty_tensor_value_info(nodes[-1].output[0])]
    )


def function(name: str, *nodes: onnx.NodeProto) -> onnx.FunctionProto:
    return helper.make_function("local", name, ["x"], ["y"], nodes, OPSETS)


def nested(levels: int) -> onnx.GraphProto:
    # In place, since protobuf's Python package refuses to copy so deep a message.
    main = inner = graph([constant("c", True), node("Identity", "x", "y")])
    for depth in range(levels):
        branch = inner.node[-1]
        branch.op_type, branch.input[0] = "If", "c"
        other = graph([node("Neg", "x", f"e{depth}")], None)
        branch.attribute.append(helper.make_attribute("else_branch", other))
        other = graph([node("Neg", "x", f"t{depth}")], None)
        branch.attribute.append(helper.make_attribute("then_branch", other))
        inner = branch.attribute[-1].g
    return main


def chain(length: int) -> onnx.GraphProto:
    ops = ("Relu", "Neg", "Tanh")
    return graph([node(ops[i % 3], f"v{i}" if i else "x", f"v{i + 1}") for i in range(length)])


def sparse(size: int) -> onnx.SparseTensorProto:
    one, at = (numpy_helper.from_array(np.ones(1, t)) for t in (np.float32, np.int64))
    return helper.make_sparse_tensor(one, at, [size])


def subgraphs_just_too_deep() -> Excess:
    return Excess("nest more than 64", "check", nested(65))


def subgraphs_far_too_deep() -> Excess:
    return Excess("nest more than 64", "check", nested(200))


def nested_functions() -> Excess:
    functions = [function(f"f{i}", node(f"local.f{i + 1}", "x", "y")) for i in range(5000)]
    return Excess("nest more than 64", "check", graph([node("local.f0", "x", "y")]), functions)


def a_recursive_function() -> Excess:
    call = node("local.f", "x", "y")
    return Excess("calls itself", "check", graph([call]), [function("f", call)])


def doubling_functions() -> Excess:
    functions = [function("f0", node("Neg", "x", "y"))] + [
        function(f"f{i + 1}", node(f"local.f{i}", "x", "h"), node(f"local.f{i}", "h", "y"))
        for i in range(50)
    ]
    main = graph([node("local.f50", "x", "y")])
    return Excess("more than 2000000 nodes", "check", main, functions)


def many_calls_of_a_large_function() -> Excess:
    body = [node("Neg", "x", f"v{i}") for i in range(2000)]
    calls = [node("local.f", "x", f"y{i}") for i in range(2000)]
    large = function("f", *body, node("Neg", "x", "y"))
    return Excess("more than 2000000 nodes", "check", graph(calls), [large])


def a_function_that_doubles_a_graph() -> Excess:
    choice = node("If", "c", "y")
    for name in ("then_branch", "else_branch"):
        choice.attribute.add(name=name, ref_attr_name="g", type=onnx.AttributeProto.GRAPH)
    twice = function("f", constant("c", True), choice)
    twice.attribute.append("g")
    call = node("Neg", "x", "v")
    for i in range(24):
        call = node("local.f", "x", f"v{i}", g=graph([call], None))
    return Excess("more than 2000000 nodes", "check", graph([call]), [twice])


def a_high_rank() -> Excess:
    return Excess("above the limit of 64", "check", graph([node("Neg", "x", "y")], [1] * 100_000))


def a_tensor_beyond_the_memory_of_the_device() -> Excess:
    nodes = [constant("s", [1 << 20, 1 << 20, 2]), node("Expand", "x", "s", "huge")]
    return Excess('"huge" (Expand', "bench", graph([*nodes, node("ReduceSum", "huge", "y")]))


def a_size_that_overflows() -> Excess:
    nodes = [constant("s", [1 << 40, 1 << 40]), node("ConstantOfShape", "s", "y")]
    return Excess("63 bits", "bench", graph(nodes))


def constants_that_double() -> Excess:
    nodes = [constant("v0", np.arange(64, dtype=np.float32))]
    for i in range(40):
        nodes += [
            node("Neg", f"v{i}", f"n{i}"),
            node("Concat", f"v{i}", f"n{i}", f"v{i + 1}", axis=0),
        ]
    return Excess("the device's memory", "bench", graph([*nodes, node("ReduceSum", "v40", "y")]))


def a_vast_sparse_constant() -> Excess:
    return Excess("limit", "check", graph([node("Constant", "y", sparse_value=sparse(1 << 36))]))


def a_sparse_constant_in_many_calls() -> Excess:
    body = [node("Constant", "c", sparse_value=sparse(150_000_000)), node("Add", "x", "c", "y")]
    calls = [node("local.f", f"v{i}" if i else "x", f"v{i + 1}") for i in range(100)]
    return Excess("all sparse tensors", "check", graph(calls, [1]), [function("f", *body)])


EXCESSES = (
    subgraphs_just_too_deep,
    subgraphs_far_too_deep,
    nested_functions,
    a_recursive_function,
    doubling_functions,
    many_calls_of_a_large_function,
    a_function_that_doubles_a_graph,
    a_high_rank,
    a_tensor_beyond_the_memory_of_the_device,
    a_size_that_overflows,
    constants_that_double,
    a_vast_sparse_constant,
    a_sparse_constant_in_many_calls,
)
