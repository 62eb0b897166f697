"""Writes random image networks, with ONNX Runtime's answers.

random_graphs.py FIRST COUNT fp32|fp16 FOLDER

They put products, reductions, views and branches next to each other in every order, which is where
fusion and layout can go wrong.
"""

import json
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper


@dataclass(frozen=True)
class Image:
    name: str
    shape: tuple[int, ...]


class Graph:
    """Each `layer_` method appends nodes after `x`, or returns None if they would not fit it."""

    def __init__(self, seed: int):
        self.random = np.random.default_rng(seed)
        self.nodes: list[onnx.NodeProto] = []
        self.weights: list[onnx.TensorProto] = []
        shape = (self.pick(1, 2), self.pick(1, 3, 4, 8), self.pick(4, 7, 12), self.pick(5, 6, 16))
        self.images = [Image("x", shape)]
        self.declared = [self.pick(size, None) for size in shape]

    def pick(self, *choices: Any) -> Any:
        return choices[self.random.integers(len(choices))]

    def normal(self, *shape: int, scale: float = 1.0) -> Any:
        return (self.random.normal(size=shape) * scale).astype(np.float32)

    def node(self, op: str, shape: Sequence[int], *inputs: Any, **attributes: Any) -> Image:
        names = []
        for value in inputs:
            if isinstance(value, Image) or value is None:
                names.append(value.name if value else "")
            else:
                names.append(f"w{len(self.weights)}")
                self.weights.append(numpy_helper.from_array(np.asarray(value), names[-1]))
        result = Image(f"v{len(self.nodes)}", tuple(shape))
        self.nodes.append(helper.make_node(op, names, [result.name], **attributes))
        return result

    def layer_conv(self, x: Image) -> Image:
        n, c, h, w = x.shape
        k, stride = self.pick(1, 3), self.pick(1, 1, 2)
        group = self.pick(1, 1, c, 2 - c % 2)
        width = group * (self.pick(1, 2) if group == c > 1 else self.pick(3, 4, 8))
        weights = self.normal(width, c // group, k, k, scale=(c // group * k * k) ** -0.5)
        shape = (n, width, (h - 1) // stride + 1, (w - 1) // stride + 1)
        options = {"group": group, "strides": [stride] * 2, "pads": [k // 2] * 4}
        return self.node("Conv", shape, x, weights, self.normal(width), **options)

    def layer_transposed_conv(self, x: Image) -> Image:
        n, c, h, w = x.shape
        k, width = self.pick(2, 3), self.pick(2, 4, 5)
        weights = self.normal(c, width, k, k, scale=c**-0.5)
        shape = (n, width, 2 * h + k - 2, 2 * w + k - 2)
        return self.node("ConvTranspose", shape, x, weights, strides=[2, 2])

    def layer_product(self, x: Image) -> Image:
        *batch, h, w = x.shape
        if self.pick(True, False):
            return self.node("MatMul", (*batch, h, 6), x, self.normal(w, 6, scale=w**-0.5))
        bounded = self.node("Tanh", x.shape, x)
        other = self.node("Transpose", (*batch, w, h), bounded, perm=[0, 1, 3, 2])
        return self.node("MatMul", (*batch, h, h), bounded, other)

    def layer_activation(self, x: Image) -> Image:
        return self.node(self.pick("Relu", "Tanh", "Neg", "Sigmoid", "LeakyRelu"), x.shape, x)

    def layer_join(self, x: Image) -> Image:
        fits = [
            y
            for y in self.images
            if all(a in (b, 1) for a, b in zip(y.shape, x.shape, strict=True))
        ]
        return self.node(self.pick("Add", "Sub", "Max"), x.shape, x, self.pick(*fits))

    def layer_concat(self, x: Image) -> Image:
        axis = self.pick(1, 1, 2, 3)
        rest = np.delete(x.shape, axis).tolist()
        y = self.pick(*(y for y in self.images if np.delete(y.shape, axis).tolist() == rest))
        shape = np.insert(rest, axis, x.shape[axis] + y.shape[axis]).tolist()
        return self.node("Concat", shape, x, y, axis=axis)

    def layer_pool(self, x: Image) -> Image | None:
        n, c, h, w = x.shape
        k, stride = self.pick((2, 2), (2, 2), (2, 1), (3, 2))
        if min(h, w) < k:
            return None
        shape = (n, c, (h - k) // stride + 1, (w - k) // stride + 1)
        op = self.pick("MaxPool", "AveragePool")
        return self.node(op, shape, x, kernel_shape=[k, k], strides=[stride] * 2)

    def layer_resize(self, x: Image) -> Image:
        n, c, h, w = x.shape
        scales = np.array([1, 1, 2, 2], np.float32)
        mode = self.pick("nearest", "linear")
        return self.node("Resize", (n, c, 2 * h, 2 * w), x, None, scales, mode=mode)

    def layer_shuffle(self, x: Image) -> Image | None:
        n, c, h, w = x.shape
        if c % 4 == 0:
            shape, mode = (n, c // 4, 2 * h, 2 * w), self.pick("DCR", "CRD")
            return self.node("DepthToSpace", shape, x, blocksize=2, mode=mode)
        if h % 2 == w % 2 == 0:
            return self.node("SpaceToDepth", (n, 4 * c, h // 2, w // 2), x, blocksize=2)
        return None

    def layer_transpose(self, x: Image) -> Image:
        perm = self.random.permutation(4).tolist()
        return self.node("Transpose", [x.shape[axis] for axis in perm], x, perm=perm)

    def layer_reshape(self, x: Image) -> Image:
        n, c, h, w = x.shape
        shape, target = self.pick(
            ((n, c, 1, h * w), [0, 0, 1, -1]),
            ((n, w, h, c), [0, w, -1, c]),
            ((n, c * h, w, 1), [0, -1, w, 1]),
        )
        return self.node("Reshape", shape, x, target)

    def layer_slice(self, x: Image) -> Image:
        axis, step = self.pick(1, 2, 3), self.pick(1, 2, -1)
        start, end = (x.shape[axis] // 3, 999) if step > 0 else (-1, -999)
        shape = list(x.shape)
        shape[axis] = len(range(shape[axis])[start:end:step])
        return self.node("Slice", shape, x, [start], [end], [axis], [step])

    def layer_pad(self, x: Image) -> Image:
        n, c, h, w = x.shape
        pads, mode = [0, 0, 1, 2, 0, 0, 0, 1], self.pick("constant", "edge")
        return self.node("Pad", (n, c, h + 1, w + 3), x, pads, mode=mode)

    def layer_gather(self, x: Image) -> Image:
        n, c, h, w = x.shape
        return self.node("Gather", (n, 5, h, w), x, self.random.integers(-c, c, 5), axis=1)

    def layer_reduce(self, x: Image) -> Image:
        axes = self.pick([1], [3], [2, 3], [0, 2])
        shape = [1 if axis in axes else size for axis, size in enumerate(x.shape)]
        reduced = self.node(self.pick("ReduceMean", "ReduceMax"), shape, x, axes)
        return self.node("Sub", x.shape, x, reduced) if self.pick(True, False) else reduced

    def layer_softmax(self, x: Image) -> Image:
        return self.node("Softmax", x.shape, x, axis=self.pick(1, 2, 3))

    def grow(self, count: int) -> None:
        layers = [getattr(self, name) for name in dir(self) if name.startswith("layer_")]
        layers += [self.layer_conv, self.layer_conv, self.layer_activation, self.layer_join]
        while len(self.images) <= count:
            before = len(self.nodes)
            image = self.pick(*layers)(self.pick(*self.images[-2:], self.images[-1]))
            if image is not None and np.prod(image.shape) <= 20_000:
                self.images.append(image)
            else:
                del self.nodes[before:]

    def write(self, folder: Path, precision: str) -> None:
        read = {name for node in self.nodes for name in node.input}
        outputs = [
            y.name for y in self.images[1:] if y.name not in read or self.random.random() < 0.1
        ]
        graph = helper.make_graph(
            self.nodes,
            "random",
            [helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, self.declared)],
            [helper.make_tensor_value_info(y, onnx.TensorProto.FLOAT, [None] * 4) for y in outputs],
            self.weights,
        )
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=8)
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.log_severity_level = 3
        x = self.normal(*self.images[0].shape)
        answers = onnxruntime.InferenceSession(model.SerializeToString(), options).run(
            None, {"x": x}
        )

        data = folder / "test_data_set_0"
        data.mkdir(parents=True)
        onnx.save(model, folder / "model.onnx")
        # The answers are float32 too, and their sums round in another order.
        tolerance = {"rtol": 1e-3, "atol": 1e-4}
        if precision == "fp16":
            # Each operand is off by up to 2^-11 of itself, however small the sum that it is in.
            tolerance["atol"] = 8 * 2**-11 * max(1.0, *(float(abs(y).max()) for y in answers))
        (folder / "data.json").write_text(json.dumps(tolerance))
        onnx.save_tensor(numpy_helper.from_array(x), data / "input_0.pb")
        for i, y in enumerate(answers):
            onnx.save_tensor(numpy_helper.from_array(y), data / f"output_{i}.pb")


def main(first: int, count: int, precision: str, folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    for seed in range(first, first + count):
        graph = Graph(seed)
        graph.grow(8)
        graph.write(folder / f"seed_{seed}", precision)


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]), sys.argv[3], Path(sys.argv[4]))
