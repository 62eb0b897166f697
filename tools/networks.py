"""Writes the three timed networks, randomly weighted, and prints each one's timed shape."""

import argparse
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike, NDArray
from onnx import helper, numpy_helper

INPUT = "x"
RELU_GAIN = 2.0


@dataclass(frozen=True)
class Network:
    path: Path
    shape: tuple[int, ...]  # Of the input, when it is timed.
    gflop: float  # Of the convolutions and matrix products, at that shape.

    @property
    def shape_option(self) -> str:
        """The value for `rml bench --shape`."""
        return f"{INPUT}={'x'.join(map(str, self.shape))}"


@dataclass(frozen=True)
class Image:
    """A square feature map."""

    name: str
    channels: int
    side: int


class Builder:
    """Collects the nodes and weights of one network, and counts its multiply-adds."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.rng = rng
        self.nodes: list[onnx.NodeProto] = []
        self.weights: list[onnx.TensorProto] = []
        self.multiply_adds = 0

    def op(self, operator: str, *inputs: ArrayLike, **attributes: Any) -> str:
        """Adds a node and returns its output. An input that is not a name becomes a weight."""
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        output = f"v{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def constant(self, value: ArrayLike) -> str:
        name = f"w{len(self.weights)}"
        self.weights.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def random(self, *shape: int, variance: float) -> NDArray[np.float32]:
        return np.asarray(self.rng.standard_normal(shape) * variance**0.5, np.float32)

    def bias(self, count: int) -> NDArray[np.float32]:
        return self.random(count, variance=0.01)

    def conv(
        self, x: Image, channels: int, size: int = 3, stride: int = 1, relu: bool = True
    ) -> Image:
        fan_in, side = x.channels * size * size, x.side // stride
        self.multiply_adds += fan_in * channels * side * side
        gain = RELU_GAIN if relu else 0.3
        weight = self.random(channels, x.channels, size, size, variance=gain / fan_in)
        window = {"kernel_shape": [size] * 2, "pads": [size // 2] * 4, "strides": [stride] * 2}
        y = self.op("Conv", x.name, weight, self.bias(channels), **window)
        return Image(self.op("Relu", y) if relu else y, channels, side)

    def max_pool(self, x: Image, size: int, **attributes: Any) -> Image:
        y = self.op("MaxPool", x.name, kernel_shape=[size] * 2, strides=[2, 2], **attributes)
        return Image(y, x.channels, x.side // 2)

    def linear(self, x: str, rows: int, inputs: int, outputs: int) -> str:
        self.multiply_adds += rows * inputs * outputs
        product = self.op("MatMul", x, self.random(inputs, outputs, variance=1 / inputs))
        return self.op("Add", product, self.bias(outputs))

    def save(
        self, path: Path, output: str, declared: list[int | str], timed: tuple[int, ...]
    ) -> Network:
        inputs = [helper.make_tensor_value_info(INPUT, onnx.TensorProto.FLOAT, declared)]
        outputs = [onnx.ValueInfoProto(name=output)]
        graph = helper.make_graph(self.nodes, path.stem, inputs, outputs, self.weights)
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
        onnx.save(onnx.shape_inference.infer_shapes(model, strict_mode=True), path)
        return Network(path, timed, 2 * self.multiply_adds / 1e9)


def unet(net: Builder, path: Path) -> Network:
    """The layers of Open Image Denoise's base network. Height and width are multiples of 16."""
    skips = [Image(INPUT, 9, 256)]
    x = net.conv(skips[0], 32)
    for channels in (32, 48, 64, 80):
        x = net.max_pool(net.conv(x, channels), 2)
        skips.append(x)
    x = net.conv(net.conv(skips.pop(), 96), 96)
    for first, second in ((112, 112), (96, 96), (64, 64), (64, 32)):
        skip = skips.pop()
        enlarged = net.op(
            "Resize",
            x.name,
            "",
            np.array([1, 1, 2, 2], np.float32),
            mode="nearest",
            coordinate_transformation_mode="asymmetric",
            nearest_mode="floor",
        )
        joined = net.op("Concat", enlarged, skip.name, axis=1)
        x = net.conv(net.conv(Image(joined, x.channels + skip.channels, skip.side), first), second)
    return net.save(path, net.conv(x, 3, relu=False).name, ["N", 9, "H", "W"], (1, 9, 256, 256))


def resnet50(net: Builder, path: Path) -> Network:
    x = net.max_pool(net.conv(Image(INPUT, 3, 224), 64, size=7, stride=2), 3, pads=[1] * 4)
    for width, blocks in ((64, 3), (128, 4), (256, 6), (512, 3)):
        for block in range(blocks):
            stride = 2 if block == 0 and width > 64 else 1
            y = net.conv(net.conv(x, width, size=1), width, stride=stride)
            y = net.conv(y, 4 * width, size=1, relu=False)
            if block == 0:
                x = net.conv(x, 4 * width, size=1, stride=stride, relu=False)
            x = Image(net.op("Relu", net.op("Add", y.name, x.name)), y.channels, y.side)
    features = net.op("Flatten", net.op("GlobalAveragePool", x.name))
    scores = net.linear(features, 1, x.channels, 1000)
    return net.save(path, scores, ["N", 3, 224, 224], (1, 3, 224, 224))


def encoder(net: Builder, path: Path) -> Network:
    """The six layers of MiniLM, written out as exporters write them."""
    tokens, width, heads = 128, 384, 12

    def project(x: str, order: list[int]) -> str:
        split = net.op("Reshape", net.linear(x, tokens, width, width), [0, 0, heads, -1])
        return net.op("Transpose", split, perm=order)

    def attention(x: str) -> str:
        q, k, v = project(x, [0, 2, 1, 3]), project(x, [0, 2, 3, 1]), project(x, [0, 2, 1, 3])
        scores = net.op("Div", net.op("MatMul", q, k), np.float32((width // heads) ** 0.5))
        mixed = net.op("MatMul", net.op("Softmax", scores, axis=-1), v)
        net.multiply_adds += 2 * tokens * tokens * width
        merged = net.op("Reshape", net.op("Transpose", mixed, perm=[0, 2, 1, 3]), [0, 0, width])
        return net.linear(merged, tokens, width, width)

    def feed_forward(x: str) -> str:
        h = net.linear(x, tokens, width, 4 * width)
        gate = net.op("Add", net.op("Erf", net.op("Div", h, np.float32(2**0.5))), np.float32(1))
        gelu = net.op("Mul", net.op("Mul", h, gate), np.float32(0.5))
        return net.linear(gelu, tokens, 4 * width, width)

    x, scale, shift = INPUT, np.ones(width, np.float32), np.zeros(width, np.float32)
    for sublayer in [attention, feed_forward] * 6:
        x = net.op("LayerNormalization", net.op("Add", x, sublayer(x)), scale, shift)
    return net.save(path, x, ["N", "T", width], (1, tokens, width))


def write_networks(folder: Path) -> list[Network]:
    folder.mkdir(parents=True, exist_ok=True)
    rng = np.random.default_rng(0)
    makers = (unet, resnet50, encoder)
    return [make(Builder(rng), folder / f"{make.__name__}.onnx") for make in makers]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    for network in write_networks(parser.parse_args().folder):
        print(network.path.stem, network.shape_option, f"{network.gflop:.2f} GFLOP")


if __name__ == "__main__":
    main()
