"""RNN, GRU and LSTM, against ONNX Runtime."""

from typing import Any

import numpy as np
from suite import Array, Case, Constant, Input, Suite

GATES = {"RNN": 1, "GRU": 3, "LSTM": 4}
STEPS, BATCH, WIDTH, HIDDEN = 19, 3, 5, 6
OPSET = 14


def _inputs(case: Suite, op: str, directions: int) -> list[Input]:
    def weights(*shape: int) -> Constant:
        return Constant(case.normal(directions, *shape) / 2)

    rows = GATES[op] * HIDDEN
    inputs: list[Input] = [
        case.normal(STEPS, BATCH, WIDTH),
        weights(rows, WIDTH),
        weights(rows, HIDDEN),
        weights(2 * rows),
    ]
    inputs += [np.array([STEPS, 1, 7], np.int32), case.normal(directions, BATCH, HIDDEN)]
    if op == "LSTM":
        inputs += [case.normal(directions, BATCH, HIDDEN), weights(3 * HIDDEN)]
    return inputs


def _layer(case: Suite, op: str, inputs: list[Input], **attributes: Any) -> Case:
    outputs = 3 if op == "LSTM" else 2
    return case(op, *inputs, opset=OPSET, outputs=outputs, hidden_size=HIDDEN, **attributes)


def _check(case: Suite, op: str, direction: str, **attributes: Any) -> None:
    inputs = _inputs(case, op, 2 if direction == "bidirectional" else 1)
    layer = _layer(case, op, inputs, direction=direction, **attributes)
    layer.gives(*layer.runtime_answers(), dynamic_only=True)


def plain(case: Suite) -> None:
    _check(case, "RNN", "bidirectional", activations=["Softsign", "Tanh"], clip=1.5)


def gated(case: Suite) -> None:
    _check(case, "GRU", "reverse", linear_before_reset=1)
    _check(
        case,
        "GRU",
        "forward",
        activations=["HardSigmoid", "ScaledTanh"],
        activation_alpha=[0.3, 0.9],
        activation_beta=[0.4, 1.5],
    )


def long_short_term(case: Suite) -> None:
    _check(case, "LSTM", "bidirectional", clip=0.75)
    _check(case, "LSTM", "forward", input_forget=1)


def batch_first_and_in_other_types(case: Suite) -> None:
    """ONNX Runtime has neither, so its answer for the usual layout is turned and rounded."""

    def value(x: Input, dtype: Any) -> Array:
        return (
            np.asarray(x.value if isinstance(x, Constant) else x).astype(np.float16).astype(dtype)
        )

    given = _inputs(case, "GRU", 2)
    given = [*given[:4], None, given[5]]
    usual: list[Input] = [None if x is None else value(x, np.float32) for x in given]
    y, last = _layer(case, "GRU", usual, direction="bidirectional").runtime_answers()
    for dtype in (np.float16, np.float64):
        inputs: list[Input] = [None if x is None else value(x, dtype) for x in given]
        for turned in (0, 5):
            inputs[turned] = value(given[turned], dtype).swapaxes(0, 1)
        layer = _layer(case, "GRU", inputs, direction="bidirectional", layout=1)
        layer.gives(
            y.transpose(2, 0, 1, 3).astype(dtype),
            last.swapaxes(0, 1).astype(dtype),
            dynamic_only=True,
        )


def faults(case: Suite) -> None:
    inputs = _inputs(case, "RNN", 1)
    _layer(case, "RNN", inputs, activations=["Swish"]).is_refused("Swish")
    inputs[4] = np.array([1, STEPS + 1, 1], np.int32)
    _layer(case, "RNN", inputs).is_refused("out of range")
