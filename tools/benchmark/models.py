"""More randomly weighted models, which only the benchmark times."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from networks import INPUT, Builder, Image, Network

LSTM_WIDTH = 64


def compact(net: Builder) -> Network:
    """Real-ESRGAN's SRVGGNetCompact with 16 inner layers, which enlarges fourfold."""
    x = Image(INPUT, 3, 256)
    for _ in range(17):
        x = net.conv(x, 64, relu=False, gain=1.9)
        x = Image(net.op("PRelu", x.name, net.random(64, 1, 1, variance=0.05)), 64, x.side)
    detail = net.op("DepthToSpace", net.conv(x, 48, relu=False).name, blocksize=4, mode="CRD")
    options = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
    blocks = net.op("Resize", INPUT, "", np.array([1, 1, 4, 4], np.float32), **options)
    return net.save(net.op("Add", detail, blocks), ["N", 3, "H", "W"], (1, 3, 256, 256))


def resnet18(net: Builder) -> Network:
    x = net.max_pool(net.conv(Image(INPUT, 3, 224), 64, size=7, stride=2), 3, pad=1)
    for width in (64, 128, 256, 512):
        for _ in range(2):
            stride = width // x.channels
            y = net.conv(x, width, stride=stride)
            if stride != 1:
                x = net.conv(x, width, size=1, stride=stride, relu=False)
            x = net.conv(y, width, plus=x)
    scores = net.linear(net.average(x), 1, x.channels, 1000)
    return net.save(scores, ["N", 3, 224, 224], (1, 3, 224, 224))


def lstm(net: Builder) -> Network:
    gates = 4 * LSTM_WIDTH
    weights = (net.random(1, gates, LSTM_WIDTH, variance=1 / LSTM_WIDTH) for _ in range(2))
    bias = net.random(1, 2 * gates, variance=0.01)
    y = net.op("LSTM", INPUT, *weights, bias, hidden_size=LSTM_WIDTH)
    return net.save(y, ["T", 1, LSTM_WIDTH], (3000, 1, LSTM_WIDTH))


def write_resnet18_int8(path: Path, x: NDArray[np.float32]) -> None:
    """In the QDQ form, by ONNX Runtime's quantiser, which calibrates it on `x`."""
    from onnxruntime import quantization

    class OneInput:
        feeds: Iterator[dict[str, Any]] = iter([{INPUT: x}])

        def get_next(self) -> dict[str, Any] | None:
            return next(self.feeds, None)

    with tempfile.TemporaryDirectory() as folder:
        quantization.quantize_static(
            resnet18(Builder(Path(folder, "float.onnx"), filled=True)).path,
            path,
            OneInput(),
            activation_type=quantization.QuantType.QUInt8,
            per_channel=True,
            reduce_range=True,  # Or ONNX Runtime's sums saturate on a processor without VNNI.
        )
