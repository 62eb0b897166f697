"""What opsets 28 and 29 add, beyond the sizes and values of ONNX's own tests."""

import ml_dtypes
import numpy as np
from onnx import TensorProto
from onnx.reference.ops.op_dequantize_packed import GGUF_BLOCK_SIZES, GGUF_FORMATS
from suite import Constant, Suite

_FLOAT6 = {
    TensorProto.FLOAT6E2M3: ml_dtypes.float6_e2m3fn,
    TensorProto.FLOAT6E3M2: ml_dtypes.float6_e3m2fn,
}


def six_bits_straddle_bytes(case: Suite) -> None:
    for number, dtype in _FLOAT6.items():
        every = np.arange(64, dtype=np.uint8).view(dtype)
        for x in (every, every[5:12], every[61:62]):
            case("Cast", x, to=TensorProto.FLOAT, opset=28).gives(
                x.astype(np.float32), dynamic_only=True
            )
        steps = np.arange(-1000, 1001, dtype=np.float32) / 32
        case("Cast", steps, to=number, opset=28).gives(steps.astype(dtype))


def packed_weights_feed_a_product(case: Suite) -> None:
    for name, kind in GGUF_FORMATS.items():
        elements, size = GGUF_BLOCK_SIZES[kind]
        # With these bits off, every scale is finite and none is subnormal.
        blocks = case.whole(0, 256, 3 * 256 // elements * size, dtype=np.uint8) & 0xBF | (
            0x20 if "fp4" in name else 0
        )
        made = case("DequantizePacked", Constant(blocks), format=name, shape=[3, 256], opset=29)
        made.then("MatMul", np.eye(256, dtype=np.float32)[:, ::5]).gives(
            *made.reference(), dynamic_only=True
        )


def shifts_keep_the_sign(case: Suite) -> None:
    for dtype in (np.int8, np.int16, np.int32, np.int64):
        info = np.iinfo(dtype)
        x, counts = (
            np.array([[info.min], [-5], [0], [info.max]], dtype),
            np.array([-1, 0, 1, info.bits - 1, info.bits, 100], dtype),
        )
        for direction in ("LEFT", "RIGHT"):
            case("BitShift", x, counts, direction=direction, opset=28).matches_reference()


def a_mean_of_integers_neither_overflows_nor_truncates(case: Suite) -> None:
    targets = np.int64([0, 0, 1])
    for dtype in (np.int8, np.int64, np.uint64):
        info = np.iinfo(dtype)
        data, updates = [info.max, info.min, 7], [info.max, info.max - 1, info.min + 1]
        made = case(
            "ScatterElements",
            np.array(data, dtype),
            targets,
            np.array(updates, dtype),
            reduction="mean",
            opset=29,
        )
        made.gives(np.array([info.max - 1, info.min, 7], dtype))
    flags = np.array([True, False, True])
    case("ScatterElements", flags, targets, flags, reduction="mean", opset=29).is_refused(
        "mean", stage="load"
    )


def a_long_log_sum_stays_finite(case: Suite) -> None:
    x = case.normal(2, 700) * 300
    x[0, :40], x[1, 650] = -np.inf, np.inf
    case("LogCumSumExp", x, axis=1, opset=29).gives(
        np.logaddexp.accumulate(x.astype(np.float64), 1).astype(np.float32)
    )


def a_group_outside_the_weights_fails_the_run(case: Suite) -> None:
    x, weights = case.normal(2, 40), Constant(case.normal(3, 40, 24))
    case("GroupedMatMul", x, weights, np.int64([[2, 0], [1, 1]]), opset=29).matches_reference()
    case("GroupedMatMul", x, weights, np.int64([[2], [3]]), opset=29).is_refused("range")
