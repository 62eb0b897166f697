"""The floats of 8 and 4 bits, the integers of 4 and 2, and complex numbers."""

from typing import Any

import ml_dtypes
import numpy as np
from onnx import helper, numpy_helper
from suite import BFLOAT16, Array, Constant, Suite, floats, ints

FLOAT8: list[Any] = [
    ml_dtypes.float8_e4m3fn,
    ml_dtypes.float8_e4m3fnuz,
    ml_dtypes.float8_e5m2,
    ml_dtypes.float8_e5m2fnuz,
]
FLOAT4: Any = ml_dtypes.float4_e2m1fn
POWER: Any = ml_dtypes.float8_e8m0fnu
INTEGERS: list[Any] = [ml_dtypes.int4, ml_dtypes.uint4, ml_dtypes.int2, ml_dtypes.uint2]


def _number(dtype: Any) -> int:
    return int(helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))


def _every(dtype: Any) -> Array:
    bits = (ml_dtypes.iinfo if dtype in INTEGERS else ml_dtypes.finfo)(dtype).bits
    return np.arange(2**bits).astype(np.uint8).view(dtype)


def _around(points: Array, dtype: Any) -> Array:
    """Each point, and its two neighbours in `dtype`."""
    if np.dtype(dtype).kind == "f":
        x = points.astype(dtype)
        return np.concatenate([np.nextafter(x, dtype(0)), x, np.nextafter(x, dtype(np.inf))])
    x = points[(points >= 1) & (points < np.iinfo(dtype).max)].astype(dtype)
    return np.concatenate([x - 1, x, x + 1, [np.iinfo(dtype).max]], dtype=dtype, casting="unsafe")


def _turning_points(dtype: Any) -> Array:
    """Its magnitudes, the one that would follow the last, and all that lie half way between."""
    values = np.unique(np.abs(_every(dtype).astype(np.float64)))
    values = values[np.isfinite(values)]
    values = np.append(values, 2 * values[-1] - values[-2])
    return np.concatenate([values, (values[1:] + values[:-1]) / 2])


def _rounded_to_odd(x: Array) -> Array:
    """As float32, so that ml_dtypes, which would go through it, does not round twice."""
    with np.errstate(over="ignore"):
        near = x.astype(np.float32)
    toward_zero = np.where(np.abs(near) > np.abs(x), np.nextafter(near, np.float32(0)), near)
    return np.asarray(toward_zero.view(np.uint32) | (near != x)).view(np.float32)


def _encoded(x: Array, to: Any, saturate: int) -> Array:
    real = _rounded_to_odd(x.astype(np.float64))
    return numpy_helper.saturate_cast(real, to) if saturate else real.astype(to)


def every_code_decodes_exactly(case: Suite) -> None:
    for dtype in [*FLOAT8, FLOAT4, POWER, *INTEGERS]:
        x = _every(dtype)
        case("Cast", x, to=_number(np.float32)).gives(x.astype(np.float32), rtol=0)


def encoding_is_right_on_both_sides_of_every_tie(case: Suite) -> None:
    for to in [*FLOAT8, FLOAT4]:
        for source in (np.float32, np.float64, np.int32, np.int64):
            x = _around(_turning_points(to), source)
            if np.dtype(source).kind == "f":
                x = np.concatenate(
                    [x, [1e38, 1e300 if source == np.float64 else 3e38, np.inf, 1e-40]],
                    dtype=source,
                )
            x = np.concatenate([x, -x])
            if np.dtype(source).kind == "f":
                x = np.concatenate([x, [np.nan]], dtype=source)
            for saturate in (0, 1):
                y = _encoded(x, to, saturate)
                case("Cast", x, to=_number(to), saturate=saturate).gives(y, dynamic_only=True)


def every_16_bit_float_encodes(case: Suite) -> None:
    for source in (np.float16, BFLOAT16):
        x = np.arange(2**16).astype(np.uint16).view(source)
        with np.errstate(invalid="ignore"):
            x = x[~np.isnan(x)]
        for to in [*FLOAT8, FLOAT4]:
            case("CastLike", x, np.zeros(1, to)).gives(_encoded(x, to, 1), dynamic_only=True)


def infinity_saturates_in_fnuz_only_from_opset_24(case: Suite) -> None:
    x = np.array([np.inf, -np.inf, 1e9], np.float32)
    to = ml_dtypes.float8_e4m3fnuz
    case("Cast", x, to=_number(to), opset=23).gives(np.array([np.nan, np.nan, 240], to))
    case("Cast", x, to=_number(to), opset=24).gives(np.array([240, -240, 240], to))


def _power_code(x: int | float, mode: str, saturate: int) -> int:
    """By the table in the definition of Cast. Python compares integers and floats exactly."""
    if not 2.0**-127 <= x <= 2.0**127:
        return 255 if not saturate or x != x else 0 if x < 1 else 254
    below = max(power for power in range(-127, 128) if 2.0**power <= x)
    rises = {"up": x > 2.0**below, "down": False, "nearest": x >= 1.5 * 2.0**below}[mode]
    return 127 + below + rises


def powers_of_two_round_in_every_mode(case: Suite) -> None:
    powers = 2.0 ** np.arange(-128, 128)
    for source in (np.float32, np.float64, np.uint64):
        x = _around(np.concatenate([powers, 1.5 * powers]), source)
        if source != np.uint64:
            x = np.concatenate([x, [0, np.inf, np.nan]], dtype=source)
        for mode, saturate in (("up", 1), ("down", 1), ("nearest", 1), ("nearest", 0)):
            y = np.array([_power_code(v, mode, saturate) for v in x.tolist()], np.uint8)
            cast = case("Cast", x, to=_number(POWER), round_mode=mode, saturate=saturate)
            cast.gives(y.view(POWER), dynamic_only=True)


def narrow_integers_truncate_and_are_zero_out_of_range(case: Suite) -> None:
    x = np.arange(-75, 76, dtype=np.float32) / 4
    for to in INTEGERS:
        whole, limits = x.astype(np.int8), ml_dtypes.iinfo(to)
        fits = (whole >= limits.min) & (whole <= limits.max)
        case("Cast", x, to=_number(to)).gives((whole * fits).astype(to))
        case("Cast", whole, to=_number(to)).gives(whole.astype(to))  # An integer wraps.
    x = _every(ml_dtypes.int4)
    case("Cast", x, to=_number(FLOAT8[0])).gives(x.astype(np.float32).astype(FLOAT8[0]))


def bits_are_kept_by_bitcast(case: Suite) -> None:
    for x, to in (
        (_every(ml_dtypes.uint4), ml_dtypes.int4),
        (_every(ml_dtypes.int4), FLOAT4),
        (_every(ml_dtypes.int2), ml_dtypes.uint2),
        (_every(FLOAT8[2]), np.int8),
        (_complex(case, 5), np.float64),
    ):
        case("BitCast", x, to=_number(to)).gives(x.view(to))


def infinities_and_nans_are_found(case: Suite) -> None:
    for dtype in FLOAT8:
        x = _every(dtype)
        case("IsNaN", x).gives(np.isnan(x), dynamic_only=True)
        case("IsInf", x, detect_positive=0).gives(
            x.astype(np.float32) == -np.inf, dynamic_only=True
        )


def quantization_is_blocked_in_every_type(case: Suite) -> None:
    scale = 2.0 ** case.whole(-3, 3, 9, 5).astype(np.float32)
    for to in [FLOAT8[0], FLOAT8[3], FLOAT4, *INTEGERS]:
        zero = case.whole(0, 2 if to in INTEGERS else 1, 9, 5).astype(to)
        quantize = case(
            "QuantizeLinear", 4 * case.normal(9, 37), scale, zero, axis=-1, block_size=8
        )
        quantize.matches_reference()
        y = quantize.reference()[0]
        case("DequantizeLinear", y, scale, Constant(zero), axis=1, block_size=8).matches_reference()


def scales_may_be_powers_of_two(case: Suite) -> None:
    scale = np.array([0.25, 1, 8], np.float32)
    x = 8 * case.normal(40, 3)
    y = (x / scale).astype(FLOAT4)
    case("QuantizeLinear", x, scale.astype(POWER), output_dtype=_number(FLOAT4)).gives(y)
    back = case("DequantizeLinear", y, scale.astype(POWER), output_dtype=_number(np.float16))
    back.gives((y.astype(np.float32) * scale).astype(np.float16))


def float8_matrices_multiply(case: Suite) -> None:
    b = case.whole(-8, 8, 20, 30).astype(FLOAT8[2])
    zero = np.ones(1, FLOAT8[2])
    for dtype in (FLOAT8[0], np.int8):
        a = case.whole(-8, 8, 17, 20).astype(dtype)
        two = np.full(1, 2, dtype)
        sums = (a.astype(np.float32) - 2) @ (b.astype(np.float32) - 1)
        y = numpy_helper.saturate_cast(sums / 8 + 1, FLOAT8[2])
        case("QLinearMatMul", a, floats(0.5), two, b, floats(2), zero, floats(8), zero).gives(y)


def packed_elements_are_made_and_moved(case: Suite) -> None:
    for dtype in (ml_dtypes.int4, ml_dtypes.uint2, FLOAT4, FLOAT8[1]):
        x = case.random.choice(_every(dtype), (7, 45))
        case("Transpose", x).gives(x.T)
        case("Pad", Constant(x), np.array([1, 0, 0, 2])).gives(np.pad(x, ((1, 0), (0, 2))))
        value = _every(dtype)[-1:]
        filled = case("ConstantOfShape", ints(3, 101), value=numpy_helper.from_array(value))
        filled.gives(np.tile(value, (3, 101)))
    case("Identity", np.zeros((0, 3), ml_dtypes.int2)).gives(np.zeros((0, 3), ml_dtypes.int2))


def _complex(case: Suite, *shape: int, dtype: type = np.complex64) -> Array:
    real, imaginary = (case.normal(*shape, dtype=np.float64) for _ in range(2))
    return np.asarray(real + 1j * imaginary).astype(dtype)


def complex_zeros_have_either_sign(case: Suite) -> None:
    for dtype in (np.complex64, np.complex128):
        case("NonZero", np.array([0, complex(-0.0, -0.0), 1j, 2], dtype)).gives([[2, 3]])


def complex128_is_moved_with_all_its_bits(case: Suite) -> None:
    x, y, one = (_complex(case, *shape, dtype=np.complex128) for shape in ((9, 40), (2, 40), ()))
    case("Concat", x, Constant(y), x, axis=0).gives(np.concatenate([x, y, x]), rtol=0)
    case("Pad", x, ints(1, 0, 0, 2)).gives(np.pad(x, [(1, 0), (0, 2)]), rtol=0)
    case("Where", x.real > 0, x, one).gives(np.where(x.real > 0, x, one), rtol=0)
    case("Compress", x, x[0].real > 0, axis=1).gives(x[:, x[0].real > 0], rtol=0)
    case("Concat", x[:0], y, axis=0).gives(y, rtol=0)


def complex_numbers_are_summed_by_parts(case: Suite) -> None:
    def check(op: str, x: Array, *rest: Any, **attributes: Any) -> None:
        real, imaginary = (
            case(op, part, *rest, **attributes).reference()[0] for part in (x.real, x.imag)
        )
        case(op, x, *rest, **attributes).gives((real + 1j * imaginary).astype(x.dtype))

    for dtype in (np.complex64, np.complex128):
        image = _complex(case, 1, 2, 9, 11, dtype=dtype)
        check("Resize", image, None, floats(1, 1, 2, 3), mode="linear")
        check("GridSample", image, case.normal(1, 6, 7, 2))
        check("Col2Im", _complex(case, 1, 4, 12, dtype=dtype), ints(4, 5), ints(2, 2))
        x, updates = _complex(case, 5, dtype=dtype), _complex(case, 300, dtype=dtype)
        at, y = case.whole(-5, 5, 300), x.copy()
        np.add.at(y, at, updates)
        case("ScatterElements", x, at, updates, reduction="add").gives(y)
        case("ScatterElements", x, at, updates, reduction="max").is_refused(x.dtype.name, "max")
