"""Each operator in each type that its schema allows."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import onnx
from suite import BFLOAT16, NEWEST_OPSET, Array, Constant, Input, Suite, floats, ints, is_float

_TYPES: dict[str, Any] = {
    **{f"{sign}int{bits}": f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)},
    "bool": np.bool_,
    "float16": np.float16,
    "bfloat16": BFLOAT16,
    "float": np.float32,
    "double": np.float64,
}

# In a list of inputs, a tuple is the shape of a random tensor of the type under test.
Template = Input | tuple[int, ...]


def _allowed(op: str, position: int) -> Iterator[np.dtype[Any]]:
    allowed = onnx.defs.get_schema(op, NEWEST_OPSET).inputs[position].types
    return (np.dtype(dtype) for name, dtype in _TYPES.items() if f"tensor({name})" in allowed)


def _sample(case: Suite, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
    if is_float(dtype):
        return case.normal(*shape, dtype=dtype)
    if dtype.kind == "b":
        return case.whole(0, 2, *shape, dtype=dtype)
    signs = case.random.choice([-1, 1] if dtype.kind == "i" else [1], shape)
    return np.asarray(case.whole(1, 8, *shape) * signs).astype(dtype)


def _sweep(case: Suite, ops: str, *templates: Template, **options: Any) -> None:
    """The reference computes floats in float64, and its answer is rounded once."""
    position = next(i for i, t in enumerate(templates) if isinstance(t, tuple))
    for op in ops.split():
        for dtype in _allowed(op, position):
            inputs = [_sample(case, t, dtype) if isinstance(t, tuple) else t for t in templates]
            wide = [
                x.astype(np.float64) if isinstance(x, np.ndarray) and is_float(x.dtype) else x
                for x in inputs
            ]
            answers = case(op, *wide, **options).reference()
            rounded = [y.astype(dtype) if is_float(y.dtype) else y for y in answers]
            case(op, *inputs, **options).gives(*rounded, dynamic_only=True)


def unary(case: Suite) -> None:
    _sweep(case, "Abs Neg Sign Floor Ceil Round Reciprocal Sqrt Exp Log BitwiseNot Not", (3, 5))
    _sweep(case, "Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Asinh Acosh Atanh Erf", (3, 5))
    _sweep(case, "IsNaN IsInf Identity", (3, 5))


def activations(case: Suite) -> None:
    _sweep(case, "Relu LeakyRelu ThresholdedRelu Elu Selu Celu Sigmoid HardSigmoid", (3, 5))
    _sweep(case, "HardSwish Softplus Softsign Mish Gelu Swish", (3, 5))
    _sweep(case, "Shrink", (3, 5), lambd=1.5, bias=1.0)
    _sweep(case, "PRelu", (3, 5), (5,))
    _sweep(case, "Clip", (3, 5), (), ())


def binary(case: Suite) -> None:
    _sweep(case, "Add Sub Mul Div BitwiseAnd BitwiseOr BitwiseXor And Or Xor", (3, 1, 5), (4, 1))
    _sweep(case, "Equal Less LessOrEqual Greater GreaterOrEqual", (3, 1, 5), (4, 1))
    _sweep(case, "Mod", (3, 5), (5,), fmod=1)
    _sweep(case, "BitShift", (3, 5), (5,), direction="LEFT")
    _sweep(case, "BitShift", (3, 5), (5,), direction="RIGHT")
    _sweep(case, "Min Max Sum Mean", (3, 5), (5,), (3, 1))
    _sweep(case, "Where", np.array([True, False, True]), (2, 3), (2, 1))


def casts_between_all_types(case: Suite) -> None:
    for source in _allowed("Cast", 0):
        x = np.array([0, 1, 2.5, 7.75, 100]).astype(source)
        for target in _allowed("Cast", 0):
            to = onnx.helper.np_dtype_to_tensor_dtype(target)
            case("Cast", x, to=to).gives(x.astype(np.float64).astype(target), dynamic_only=True)


def movement(case: Suite) -> None:
    _sweep(case, "Transpose", (3, 5))
    _sweep(case, "Trilu", (3, 5))
    _sweep(case, "Concat", (3, 5), (3, 2), axis=1)
    _sweep(case, "Pad", (3, 5), ints(1, 0, 0, 2), ())
    _sweep(case, "Gather", (3, 5), np.array([2, -3]))
    _sweep(case, "ScatterElements", (5,), np.array([4, 0, -2]), (3,))
    _sweep(case, "ScatterND", (3, 2), np.array([[2], [0], [2]]), (3, 2), reduction="add")


def resizing(case: Suite) -> None:
    for dtype in _allowed("Resize", 0):
        x = _sample(case, (2, 3), dtype)
        case("Resize", x, None, floats(1, 3)).gives(x.repeat(3, 1), dynamic_only=True)


def reductions(case: Suite) -> None:
    _sweep(case, "ReduceSum ReduceProd ReduceMin ReduceMax", (3, 9), ints(1))
    _sweep(case, "ReduceL1 ReduceL2", (3, 9), ints(1))
    for dtype in _allowed("ReduceSumSquare", 0):  # The reference widens 32-bit integers.
        x = _sample(case, (3, 9), dtype)
        squares = (x.astype(np.float64) ** 2).sum(1, keepdims=True)
        case("ReduceSumSquare", x, ints(1)).gives(squares.astype(dtype), dynamic_only=True)
    _sweep(case, "ArgMax ArgMin", (9, 3))
    _sweep(case, "CumSum CumProd", (3, 5), Constant(np.array(1)))
    _sweep(case, "TopK", (3, 9), ints(4), outputs=2)
    _sweep(case, "NonZero", (3, 5))
    _sweep(case, "Einsum", (3, 5), (4, 5), equation="ik,jk")


def pools_and_normalizations(case: Suite) -> None:
    _sweep(case, "MaxPool AveragePool LpPool", (1, 2, 5, 6), kernel_shape=[2, 3], strides=[2, 1])
    _sweep(case, "GlobalAveragePool GlobalMaxPool", (2, 2, 3, 4))
    _sweep(case, "Softmax LogSoftmax Hardmax", (3, 9))
    _sweep(case, "InstanceNormalization", (2, 3, 9), (3,), (3,))
    _sweep(case, "LayerNormalization", (2, 3, 9), (9,), (9,))
    _sweep(case, "RMSNormalization", (2, 3, 9), (9,))
