"""Empty tensors, scalars, extreme values, and inputs that must be refused."""

import numpy as np
from suite import Constant, Suite, floats, ints


def empty_tensors_pass_through(case: Suite) -> None:
    x = case.normal(2, 0, 3)
    for op in ("Relu", "Softmax", "Hardmax", "Trilu", "LpNormalization"):
        case(op, x).gives(x)
    case("Add", x, case.normal(1, 3)).gives(x)
    case("Softmax", x, axis=1).gives(x)
    case("CumSum", x, Constant(np.array(1))).gives(x)
    case("Tile", x, ints(1, 5, 1)).gives(x)
    case("Reshape", x, ints(-1, 6)).gives(x.reshape(0, 6))
    case("Slice", x, ints(-1), ints(-(2**63)), ints(1), ints(-1)).gives(x)
    case("Split", x, outputs=2, axis=1, num_outputs=2).gives(x, x)
    case("Gather", x, np.zeros(0, np.int64), axis=1).gives(x)
    case("Resize", x, None, floats(1, 2, 1), mode="linear").gives(x)
    case("TopK", x, ints(0), outputs=2, axis=1).gives(x, x.astype(np.int64))
    case("NonZero", x).gives(np.zeros((3, 0), np.int64))
    images = case.normal(0, 2, 4, 4)
    case("MaxPool", images, kernel_shape=[2, 2]).gives(images[..., 1:, 1:])
    case("RoiAlign", case.normal(1, 2, 4, 4), case.normal(0, 4), np.zeros(0, np.int64)).gives(
        images[..., :1, :1]
    )


def empty_tensors_may_give_values(case: Suite) -> None:
    x, ones = case.normal(2, 0), np.ones((2, 1), np.float32)
    answers = {"Sum": 0, "Prod": 1, "Max": -np.inf, "Min": np.inf, "LogSumExp": -np.inf}
    for name, answer in answers.items():
        case(f"Reduce{name}", x, ints(1)).gives(ones * answer)
    case("Pad", x, ints(0, 1, 0, 0), floats(1)).gives(ones)
    case("ScatterElements", ones, x.astype(np.int64), x, axis=1).gives(ones)
    case("Einsum", x, x[:1], equation="ik,jk").gives(ones * 0)


def scalars_stay_scalars(case: Suite) -> None:
    x = np.array(-2.5, np.float32)
    for op in ("Transpose", "Squeeze", "ReduceSum", "ReduceMax", "Sum"):
        case(op, x).gives(x)
    for op in ("Reshape", "Expand", "Tile", "Pad"):
        case(op, x, ints()).gives(x)
    case("Flatten", x, axis=0).gives(x.reshape(1, 1))
    case("Size", x).gives(1)
    case("ConstantOfShape", np.zeros(0, np.int64)).gives(np.float32(0))


def axes_of_a_reduction_or_a_squeeze_may_repeat(case: Suite) -> None:
    x = case.normal(2, 1, 3, 1)
    case("ReduceSum", x, np.array([2, 0, -2]), keepdims=0).gives(x.sum((0, 2)))
    case("ReduceMean", x, opset=13, axes=[2, 2]).gives(x.mean(2, keepdims=True))
    case("Squeeze", x, ints(3, -1)).gives(x[..., 0])
    case("Unsqueeze", x, np.array([1, 1])).is_refused("axis 1 is named twice")


def integers_stay_exact(case: Suite) -> None:
    bases = np.array([3, -3, 7, 2], np.int64)
    case("Pow", bases, np.array([39, 3, 0, 62], np.int32)).gives([3**39, -27, 1, 2**62])
    case("Pow", bases, np.array([2, 3, 0.5, -1], np.float32)).gives([9, -27, 2, 0])
    a, b = np.array([-128, -7, 7, 127], np.int8), np.array([3, 2, -2, -128], np.int8)
    case("Mod", a, b).gives(a % b)
    case("Div", a, b).gives(np.array([-42, -3, -3, 0], np.int8))
    for limits in [(2**60, 2**60 + 5, 2), (-(2**63), 2**63 - 1, 2**62), (5, -6, -5), (5, 0, 1)]:
        case("Range", *map(np.array, limits)).gives(np.array(range(*limits), np.int64))


def quantization_saturates_and_spans_blocks(case: Suite) -> None:
    x, scales = case.normal(3, 10) * 3e4, abs(case.normal(3, 3)) + np.float32(0.5)
    for dtype in (np.int8, np.uint8, np.int16, np.uint16):
        zeros, limits = case.whole(0, 99, 3, 3, dtype=dtype), np.iinfo(dtype)
        scale, zero = (p.repeat(4, 1)[:, :10].astype(np.float32) for p in (scales, zeros))
        q = np.clip(np.rint(x / scale) + zero, limits.min, limits.max).astype(dtype)
        case("QuantizeLinear", x, scales, zeros, block_size=4).gives(q)
        case("DequantizeLinear", q, scales, zeros, block_size=4).gives(
            (q.astype(np.float32) - zero) * scale
        )
    a, b = case.whole(0, 256, 2, 5, 70, dtype=np.uint8), case.whole(-128, 128, 70, 9, dtype=np.int8)
    rows, columns = a[0, :, 0], b[0]
    product = (a.astype(np.int32) - rows[:, None]) @ (b.astype(np.int32) - columns)
    case("MatMulInteger", a, b, rows, columns).gives(product)


def activations_survive_extremes(case: Suite) -> None:
    x = np.array([-1e30, -200, -1e-6, 0, 1e-6, 200, 1e30], np.float32)
    wide = x.astype(np.float64)
    softplus = np.logaddexp(wide, 0)
    answers = {
        "Elu": np.maximum(wide, 0) + np.expm1(np.minimum(wide, 0)),
        "Mish": wide * np.tanh(softplus),
        "Softplus": softplus,
        "Swish": wide * np.exp(-np.logaddexp(-wide, 0)),
    }
    for op, answer in answers.items():
        case(op, x).gives(answer.astype(np.float32), rtol=1e-5)


def bad_indices_are_refused(case: Suite) -> None:
    x, row = case.normal(3, 4), case.normal(1, 4)
    case("GatherElements", x, np.array([[3]])).is_refused("out of range")
    case("GatherND", x, np.array([[0, -5]])).is_refused("out of range")
    case("Gather", row, np.array([2**32])).is_refused("out of range")
    case("Gather", x[:0], np.array([0])).is_refused("empty axis")
    case("ScatterND", x, np.array([[3]]), row).is_refused("out of range")
    case("ScatterElements", x, np.array([[0, 1, 2, -4]]), row).is_refused("out of range")
    case("ReverseSequence", x, np.array([1, 2, 3, 4])).is_refused("out of range")
    case("Compress", x, np.ones(4, bool), axis=0).is_refused("out of range")
    case("TensorScatter", x, x[:, :2], np.array([0, 2, 3]), axis=1).is_refused("out of range")
    case("RoiAlign", x[None, None], row, np.array([1])).is_refused("out of range")


def bad_sizes_are_refused(case: Suite) -> None:
    x, one = case.normal(3, 4), np.array([1])
    case("Reshape", x, np.array([5, -1])).is_refused("12 elements", "[5, -1]")
    case("Reshape", x, np.array([-1, -1])).is_refused("more than once")
    case("Reshape", x, np.ones(500, np.int64)).is_refused("500 axes")
    case("Expand", x, np.array([2, 4])).is_refused("do not broadcast")
    case("Tile", x, np.array([1, -2])).is_refused("axis 1", "-8")
    case("ConstantOfShape", np.array([2**63 - 1])).is_refused("axis 0")
    case("Concat", x, x.T, axis=0).is_refused("axis 1 is 3")
    case("Split", x, np.array([1, 1]), outputs=2).is_refused("add up to 2")
    case("Slice", x, one, one, one, one * 0).is_refused("step")
    case("Squeeze", x, one).is_refused("not 1")
    case("Pad", x, np.array([0, -9, 0, 0])).is_refused("axis 1", "-5")
    case("Pad", x[:0], np.array([1, 0, 0, 0]), mode="edge").is_refused("no elements")
    case("ArgMax", x[:0]).is_refused("axis 0 is empty")
    case("TopK", x, one * 5, outputs=2).is_refused("k is 5")
    case("Range", np.array(0), np.array(5), np.array(0)).is_refused("step is 0")
    case("Resize", x, None, np.array([1, np.nan], np.float32)).is_refused("scale is nan")
    case("DepthToSpace", x[None, :, None], blocksize=2).is_refused("3 channels")
    case("MaxPool", x[None], kernel_shape=[9]).is_refused("the window spans 9")
    case("Einsum", x, x, equation="ij,jk").is_refused("4 and 3")


def the_mean_of_nothing_is_zero(case: Suite) -> None:
    case("ReduceMean", case.normal(0, 3), ints(0)).gives(np.zeros((1, 3), np.float32))


def erf_reaches_one_so_that_gelu_reaches_zero(case: Suite) -> None:
    x = np.array([-6, -9, -20, -1e10, -3e38], np.float32)
    case("Gelu", x).gives(np.zeros(5, np.float32))
