"""Each limit is refused quickly and in little memory: limits_test.py RML."""

import os
import resource
import subprocess
import sys
import tempfile
import time
import unittest
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

RML = sys.argv.pop(1)
MEMORY_CAP = 2 << 30
MOST_SECONDS = 2
OPSETS = [helper.make_opsetid("", 18), helper.make_opsetid("local", 1)]


@dataclass
class Outcome:
    status: int
    text: str
    seconds: float
    kilobytes: int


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


class Limits(unittest.TestCase):
    def run_rml(
        self, command: str, main: onnx.GraphProto, *functions: onnx.FunctionProto
    ) -> Outcome:
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        model = helper.make_model(main, opset_imports=OPSETS, functions=functions)
        (folder / "m.onnx").write_bytes(model.SerializeToString())

        def cap() -> None:
            resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
            resource.setrlimit(resource.RLIMIT_STACK, (1 << 20, 1 << 20))

        with (folder / "text").open("w+") as text:
            words = [RML, command, str(folder / "m.onnx")]
            process = subprocess.Popen(words, stdout=text, stderr=text, preexec_fn=cap)
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
            text.seek(0)
            seconds = usage.ru_utime + usage.ru_stime
            return Outcome(process.returncode, text.read(), seconds, usage.ru_maxrss)

    def refused(self, words: str, command: str, *model: Any) -> None:
        start = time.monotonic()
        outcome = self.run_rml(command, *model)
        print(f"{self.id()}: {outcome.seconds:.2f} s", file=sys.stderr)
        self.assertEqual(outcome.status, 1, outcome.text)
        self.assertIn(words, outcome.text)
        self.assertLess(min(outcome.seconds, time.monotonic() - start), MOST_SECONDS)

    def test_nested_subgraphs(self) -> None:
        self.assertEqual(self.run_rml("bench", nested(63)).status, 0)
        for depth in (65, 200):
            self.refused("nest more than 64", "check", nested(depth))

    def test_nested_functions(self) -> None:
        functions = [function(f"f{i}", node(f"local.f{i + 1}", "x", "y")) for i in range(5000)]
        self.refused("nest more than 64", "check", graph([node("local.f0", "x", "y")]), *functions)

    def test_a_recursive_function(self) -> None:
        call = node("local.f", "x", "y")
        self.refused("calls itself", "check", graph([call]), function("f", call))

    def test_doubling_functions(self) -> None:
        functions = [function("f0", node("Neg", "x", "y"))] + [
            function(f"f{i + 1}", node(f"local.f{i}", "x", "h"), node(f"local.f{i}", "h", "y"))
            for i in range(50)
        ]
        self.refused(
            "more than 2000000 nodes", "check", graph([node("local.f50", "x", "y")]), *functions
        )

    def test_many_calls_of_a_large_function(self) -> None:
        body = [node("Neg", "x", f"v{i}") for i in range(2000)]
        calls = [node("local.f", "x", f"y{i}") for i in range(2000)]
        self.refused(
            "more than 2000000 nodes",
            "check",
            graph(calls),
            function("f", *body, node("Neg", "x", "y")),
        )

    def test_a_function_that_doubles_a_graph(self) -> None:
        choice = node("If", "c", "y")
        for name in ("then_branch", "else_branch"):
            choice.attribute.add(name=name, ref_attr_name="g", type=onnx.AttributeProto.GRAPH)
        twice = function("f", constant("c", True), choice)
        twice.attribute.append("g")
        call = node("Neg", "x", "v")
        for i in range(24):
            call = node("local.f", "x", f"v{i}", g=graph([call], None))
        self.refused("more than 2000000 nodes", "check", graph([call]), twice)

    def test_rank(self) -> None:
        self.refused(
            "above the limit of 64", "check", graph([node("Neg", "x", "y")], [1] * 100_000)
        )

    def test_a_tensor_beyond_the_memory_of_the_device(self) -> None:
        nodes = [constant("s", [1 << 20, 1 << 20, 2]), node("Expand", "x", "s", "huge")]
        self.refused('"huge" (Expand', "bench", graph([*nodes, node("ReduceSum", "huge", "y")]))

    def test_a_size_that_overflows(self) -> None:
        nodes = [constant("s", [1 << 40, 1 << 40]), node("ConstantOfShape", "s", "y")]
        self.refused("63 bits", "bench", graph(nodes))

    def test_constants_that_double(self) -> None:
        nodes = [constant("v0", np.arange(64, dtype=np.float32))]
        for i in range(40):
            nodes += [
                node("Neg", f"v{i}", f"n{i}"),
                node("Concat", f"v{i}", f"n{i}", f"v{i + 1}", axis=0),
            ]
        self.refused("the device's memory", "bench", graph([*nodes, node("ReduceSum", "v40", "y")]))

    def test_a_sparse_constant_that_is_vast(self) -> None:
        one, at = (numpy_helper.from_array(np.ones(1, t)) for t in (np.float32, np.int64))
        sparse = helper.make_sparse_tensor(one, at, [1 << 36])
        self.refused("limit", "check", graph([node("Constant", "y", sparse_value=sparse)]))

    def test_a_sparse_constant_that_is_called_for_many_times(self) -> None:
        one, at = (numpy_helper.from_array(np.ones(1, t)) for t in (np.float32, np.int64))
        sparse = helper.make_sparse_tensor(one, at, [150_000_000])
        body = [node("Constant", "c", sparse_value=sparse), node("Add", "x", "c", "y")]
        calls = [node("local.f", f"v{i}" if i else "x", f"v{i + 1}") for i in range(100)]
        self.refused("all sparse tensors", "check", graph(calls, [1]), function("f", *body))

    def test_a_chain_costs_in_proportion_to_its_length(self) -> None:
        def chain(length: int) -> onnx.GraphProto:
            ops = ("Relu", "Neg", "Tanh")
            return graph(
                [node(ops[i % 3], f"v{i}" if i else "x", f"v{i + 1}") for i in range(length)]
            )

        for command in ("check", "bench"):
            short, long = (self.run_rml(command, chain(length)) for length in (10_000, 100_000))
            for _ in range(2):  # A busy machine only ever adds time.
                if long.seconds >= 15 * short.seconds:
                    long = self.run_rml(command, chain(100_000))
            print(
                f"{command}: {short.seconds:.2f} s and {short.kilobytes} kB, then",
                f"{long.seconds:.2f} s and {long.kilobytes} kB",
                file=sys.stderr,
            )
            self.assertEqual((short.status, long.status), (0, 0), long.text)
            self.assertLess(long.seconds, 15 * short.seconds)
            self.assertLess(long.kilobytes, 15 * short.kilobytes)


if __name__ == "__main__":
    unittest.main()
