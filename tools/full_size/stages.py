"""Cuts a model that amplifies rounding errors into stages, which can be compared one by one."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import onnx
import onnxruntime
from numpy.typing import NDArray


def cut_into_stages(
    source: Path,
    feeds: dict[str, NDArray[Any]],
    compared: Sequence[str],
    ignored: Sequence[str],
    target: Path,
) -> dict[str, NDArray[Any]]:
    """Writes a model whose nodes read those float32 values from inputs, and returns its feeds,
    which are ONNX Runtime's values. What it computes for each of `compared` is an output."""
    model, cuts = onnx.load(source), [*compared, *ignored]
    graph, first = model.graph, len(model.graph.output)
    graph.output.extend(map(onnx.helper.make_empty_tensor_value_info, cuts))
    values = onnxruntime.InferenceSession(model.SerializeToString()).run(cuts, feeds)
    del graph.output[first:], graph.value_info[:]

    for node in graph.node:
        node.output[:] = [f"{name} computed" if name in cuts else name for name in node.output]
    for name, value in zip(cuts, values, strict=True):
        declare = onnx.helper.make_tensor_value_info
        graph.input.append(declare(name, onnx.TensorProto.FLOAT, value.shape))
        if name in compared:
            graph.output.append(declare(f"{name} computed", onnx.TensorProto.FLOAT, None))
    onnx.save(model, target)
    return feeds | dict(zip(cuts, values, strict=True))
