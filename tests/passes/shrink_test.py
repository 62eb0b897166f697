import unittest

import numpy as np
import onnx
from onnx import helper
from shrink import Subject, shrunk


class Shrinking(unittest.TestCase):
    def test_only_the_nodes_that_fail_together_are_left(self) -> None:
        ops = ["Relu", "Neg", "Softmax", "Tanh", "Abs", "Softmax"]
        nodes = [helper.make_node(op, [f"v{i}"], [f"v{i + 1}"]) for i, op in enumerate(ops)]
        values = {f"v{i}": np.ones((2, 3), np.float32) for i in range(7)}

        def fails(subject: Subject) -> bool:
            negated = {node.output[0] for node in subject.nodes if node.op_type == "Neg"}
            return any(n.op_type == "Softmax" and n.input[0] in negated for n in subject.nodes)

        small = shrunk(Subject(nodes, [], frozenset({"v2"}), values, is_dynamic=True), fails)
        self.assertEqual([node.op_type for node in small.nodes], ["Neg", "Softmax"])
        self.assertEqual((small.inputs(), small.kept, small.is_dynamic), (["v1"], set(), False))
        onnx.shape_inference.infer_shapes(small.model(), strict_mode=True)


if __name__ == "__main__":
    unittest.main()
