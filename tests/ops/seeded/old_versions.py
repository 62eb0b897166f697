"""Definitions that later opsets replaced."""

import math

import numpy as np
from suite import Array, Constant, Suite, floats


def _softmax(x: Array) -> Array:
    powers = np.exp(x - x.max(-1, keepdims=True))
    return np.asarray(powers / powers.sum(-1, keepdims=True))


def broadcasting_starts_at_an_axis(case: Suite) -> None:
    a, b, c = case.normal(2, 3, 4, 5), case.normal(3, 4), case.normal(3)
    case("Add", a, b, opset=6, broadcast=1, axis=1).gives(a + b[:, :, None])
    case("Div", a, c, opset=1, broadcast=1, axis=1).gives(a / c[:, None, None])
    case("Less", a, b, opset=1, broadcast=1, axis=1).gives(a < b[:, :, None])
    case("Mul", a, a[0, 0], opset=6, broadcast=1).gives(a * a[0, 0])
    case("PRelu", a, c, opset=6).gives(np.where(a < 0, a * c[:, None, None], a))


def inputs_were_attributes(case: Suite) -> None:
    x = case.normal(4, 1, 6)
    case("Clip", x, opset=1, min=-0.5).gives(np.maximum(x, -0.5))
    case("Clip", x, opset=6, min=-0.5, max=0.25).gives(np.clip(x, -0.5, 0.25))
    case("Reshape", x, opset=1, shape=[0, -1, 2]).gives(x.reshape(4, 3, 2))
    case("Slice", x, opset=1, starts=[1, -4], ends=[2**63 - 1, -1], axes=[0, 2]).gives(
        x[1:, :, -4:-1]
    )
    case("Squeeze", x, opset=1, axes=[1]).gives(x[:, 0])
    case("Squeeze", x, opset=11).gives(x[:, 0])
    case("Unsqueeze", x, opset=11, axes=[-1, 0]).gives(x[None, ..., None])
    case("Split", x, opset=2, outputs=2, axis=2, split=[2, 4]).gives(x[..., :2], x[..., 2:])
    case("Split", x, opset=1, outputs=2).gives(x[:2], x[2:])
    case("ReduceSum", x, opset=1, axes=[2, 0], keepdims=0).gives(x.sum((0, 2)))
    padded = np.pad(x, [(1, 0), (0, 0), (2, 3)], constant_values=7)
    case("Pad", x, opset=1, paddings=[1, 0, 2, 0, 0, 3], value=7.0).gives(padded)
    case("Pad", x, opset=2, pads=[1, 0, 2, 0, 0, 3], value=7.0).gives(padded)
    order = np.argsort(-x)[..., :2]
    case("TopK", x, opset=1, outputs=2, k=2).gives(np.take_along_axis(x, order, -1), order)


def first_opset_differs(case: Suite) -> None:
    x = case.normal(2, 3, 4)
    case("Cast", x * 9, opset=1, to="INT32").gives((x * 9).astype(np.int32))
    case("Concat", x, x, opset=1).gives(np.concatenate([x, x], 1))
    tiles, axis = Constant(np.array(3, np.float32)), Constant(np.array(1, np.float32))
    case("Tile", x, tiles, axis, opset=1).gives(np.tile(x, (1, 3, 1)))
    norm = (abs(x) ** 1.5).sum(2, keepdims=True) ** (1 / 1.5)
    case("GlobalLpPool", x, opset=1, p=1.5).gives(norm)
    case("LpPool", x, opset=1, p=1.5, kernel_shape=[4]).gives(norm)
    case("Dropout", x, opset=7, outputs=2).gives(x, np.ones_like(x))


def softmax_flattens_from_its_axis(case: Suite) -> None:
    x = case.normal(2, 3, 4)
    rows = x.reshape(2, 12)
    case("Softmax", x, opset=1).gives(_softmax(rows).reshape(x.shape))
    case("LogSoftmax", x, opset=11, axis=-2).gives(np.log(_softmax(rows)).reshape(x.shape))
    winners = np.eye(12, dtype=np.float32)[rows.argmax(1)]
    case("Hardmax", x, opset=11).gives(winners.reshape(x.shape))


def upsampling_is_asymmetric(case: Suite) -> None:
    x = case.normal(1, 2, 3, 4)
    repeated = x.repeat(2, 2).repeat(3, 3)
    case("Upsample", x, opset=1, height_scale=2.0, width_scale=3.0).gives(repeated)
    case("Upsample", x, opset=7, scales=[1.0, 1.0, 2.0, 3.0]).gives(repeated)
    case("Upsample", x, floats(1, 1, 2, 3), opset=9).gives(repeated)
    case("Resize", x, floats(1, 1, 1, 0.6), opset=10).gives(x[..., [0, 2]])
    wide = np.apply_along_axis(lambda row: np.interp(np.arange(8) / 2, range(4), row), 3, x)
    case("Resize", x, floats(1, 1, 1, 2), opset=10, mode="linear").gives(wide.astype(np.float32))
    case(
        "Resize",
        x,
        floats(),
        floats(1, 1, 1, 0.5),
        opset=11,
        nearest_mode="floor",
        coordinate_transformation_mode="tf_half_pixel_for_nn",
    ).gives(x[..., [1, 3]])


def normalizations_had_other_parameters(case: Suite) -> None:
    x = case.normal(2, 4, 3)
    scale, bias, mean = case.normal(3, 4, 3)
    variance = case.normal(4, 3) ** 2
    case("BatchNormalization", x, scale, bias, mean, variance, opset=7, spatial=0).gives(
        (x - mean) / np.sqrt(variance + 1e-5) * scale + bias
    )


def one_hot_did_not_count_from_the_end(case: Suite) -> None:
    for indices in (np.array([-1, 1]), Constant(np.array([-1, 1]))):
        case("OneHot", indices, Constant(np.array(2)), floats(0, 1), opset=9).gives(
            np.array([[0, 0], [0, 1]], np.float32)
        )


def erf_of_integers_truncates(case: Suite) -> None:
    x = np.arange(-8, 9, dtype=np.int32)
    case("Erf", x, opset=9).gives(np.array([math.erf(n) for n in x]).astype(np.int32))
