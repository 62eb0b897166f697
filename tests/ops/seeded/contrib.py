"""ONNX Runtime's fused and quantized operators."""

import numpy as np
from contrib_check import Attributes, check, contrib
from numpy.typing import DTypeLike
from suite import Array, Constant, Suite


def _quantized(case: Suite, dtype: DTypeLike, *shape: int) -> Array:
    limits = np.iinfo(np.dtype(dtype))
    return case.whole(limits.min, limits.max + 1, *shape, dtype=dtype)


def _parameters(scale: float, zero: int, dtype: DTypeLike) -> tuple[Constant, Constant]:
    return Constant(np.array(scale, np.float32)), Constant(np.array(zero, dtype))


def gelus_take_a_bias(case: Suite) -> None:
    x, bias = 3 * case.normal(2, 9, 33), case.normal(33)
    check(case, "Gelu", x)
    check(case, "FastGelu", x)
    check(case, "FastGelu", x, bias)
    check(case, "BiasGelu", x, bias)
    check(case, "QuickGelu", x, alpha=0.7)
    contrib(case, "BiasGelu", x, bias[:5]).is_refused("input 1 needs the shape [33]")


def normalizations_take_a_sum(case: Suite) -> None:
    x, skip = case.normal(2, 5, 70), case.normal(1, 5, 70)
    gamma, beta, bias = case.normal(3, 70)
    total = x + skip + bias
    for op, inputs, mean in [
        ("SkipLayerNormalization", (beta, bias), total.mean(-1, keepdims=True)),
        ("SkipSimplifiedLayerNormalization", (bias,), np.zeros((2, 5, 1), np.float32)),
    ]:
        y = contrib(case, op, x, skip, gamma, *inputs, epsilon=0.25).runtime_answers()[0]
        inverse = 1 / np.sqrt(np.mean((total - mean) ** 2, -1, keepdims=True) + 0.25)
        made = contrib(case, op, x, skip, gamma, *inputs, epsilon=0.25, outputs=4)
        made.gives(y, mean, inverse, total)
    check(case, "SkipLayerNormalization", x, skip[0], gamma)


def normalizations_stray_into_the_default_domain(case: Suite) -> None:
    x, (scale, bias) = case.normal(3, 5, 20), case.normal(2, 5, 20)
    attributes = {"domain": "", "opset": 11, "axis": 1, "epsilon": 0.5}
    check(case, "SimplifiedLayerNormalization", x, scale, outputs=2, fixed_too=True, **attributes)
    check(case, "LayerNormalization", x, scale, bias, outputs=3, fixed_too=True, **attributes)


def embeddings_are_summed(case: Suite) -> None:
    ids, segments, positions = (case.whole(0, n, 3, 7, dtype=np.int32) for n in (50, 2, 9))
    words, places, kinds = (case.normal(n, 24) for n in (50, 9, 2))
    gamma, beta = case.normal(2, 24)
    mask = (np.arange(7) < [[7], [2], [5]]).astype(np.int32)
    op, rest = "EmbedLayerNormalization", (words, places, None, gamma, beta)
    check(case, op, ids, segments, words, places, kinds, gamma, beta, mask, outputs=3, epsilon=0.1)
    check(case, op, ids, None, *rest, None, positions[:1], outputs=2, fixed_too=True)
    contrib(case, op, ids - 40, None, *rest).is_refused("out of range")
    shapes = [(50, 24), (9, 24), (2, 24), (24,), (24,)]
    tables = [_quantized(case, np.uint8, *shape) for shape in shapes]
    scales, zeros = zip(
        *(_parameters(n / 300, 99 + 9 * n, np.uint8) for n in range(1, 6)), strict=True
    )
    check(case, "Q" + op, ids, segments, *tables, mask, *scales, *zeros, outputs=2)


def products_are_transposed_and_activated(case: Suite) -> None:
    check(
        case, "FusedMatMul", case.normal(2, 9, 5), case.normal(7, 9), transA=1, transB=1, alpha=-0.5
    )
    a, b = case.normal(5, 2, 3, 9), case.normal(7, 2, 3, 9)
    check(case, "FusedMatMul", a, b, transBatchA=1, transBatchB=1, transB=1, fixed_too=True)
    a, b, c = case.normal(20, 9), case.normal(17, 9), case.normal(17)
    selu: Attributes = {"activation": "Selu", "activation_alpha": 0.5, "activation_gamma": 3.0}
    check(case, "FusedGemm", a, b, c, transB=1, beta=2.0, fixed_too=True, **selu)
    check(case, "FusedGemm", a, b.T, alpha=0.5, activation="LeakyRelu", activation_alpha=0.3)
    x, w, bias = case.normal(1, 4, 9, 8), Constant(case.normal(6, 2, 3, 3)), case.normal(6)
    clip: Attributes = {"activation": "Clip", "activation_params": [-1.0, 2.0]}
    check(
        case,
        "FusedConv",
        x,
        w,
        bias,
        case.normal(1, 6, 9, 8),
        group=2,
        pads=[1] * 4,
        fixed_too=True,
        **clip,
    )
    hard: Attributes = {"activation": "HardSigmoid", "activation_params": [0.1, 0.3]}
    check(case, "FusedConv", x, w, group=2, strides=[2, 1], **hard)


def weights_have_a_few_bits(case: Suite) -> None:
    depth, columns, block = 70, 21, 16  # An odd number of blocks, and the last is short.
    for bits, zero_type, rows in [
        (4, None, 1),
        (4, np.uint8, 9),
        (4, np.float32, 9),
        (8, np.uint8, 9),
        (2, np.uint8, 9),
    ]:
        weights = Constant(_quantized(case, np.uint8, columns, 5, block * bits // 8))
        scales = Constant(case.normal(columns * 5) / 2**bits)
        zeros = {
            None: None,
            np.uint8: Constant(_quantized(case, np.uint8, columns, -(-5 * bits // 8))),
            np.float32: Constant(8 + case.normal(columns, 5)),
        }[zero_type]
        a, bias = case.normal(rows, 1, depth), case.normal(columns)
        sizes: Attributes = {"K": depth, "N": columns, "bits": bits, "block_size": block}
        check(
            case, "MatMulNBits", a, weights, scales, zeros, None, bias, fixed_too=bits == 4, **sizes
        )
    contrib(case, "MatMulNBits", a, weights.value[1:], scales, **sizes).is_refused("needs 21 rows")


def weights_are_codes_of_bitsandbytes(case: Suite) -> None:
    # An odd count of weights, whose blocks straddle the columns.
    sizes: Attributes = {"K": 71, "N": 21, "block_size": 32}
    codes, scales = Constant(_quantized(case, np.uint8, 746)), Constant(case.normal(47))
    for kind, rows in [(0, 1), (1, 9)]:
        a = case.normal(rows, 1, 71)
        check(case, "MatMulBnb4", a, codes, scales, fixed_too=True, quant_type=kind, **sizes)
    short = contrib(case, "MatMulBnb4", a, codes.value[1:], scales, quant_type=1, **sizes)
    short.is_refused("B needs 746 bytes")


def integer_products_are_scaled(case: Suite) -> None:
    # Weights of 7 bits, since the oracle's sums of pairs saturate on some processors.
    a, b = _quantized(case, np.uint8, 2, 9, 40), case.whole(-64, 64, 40, 18, dtype=np.int8)
    scales, zeros, bias = (
        np.abs(case.normal(18)) / 90,
        case.whole(-9, 9, 18, dtype=np.int8),
        case.normal(18),
    )
    scale, zero = _parameters(0.013, 120, np.uint8)
    check(
        case,
        "DynamicQuantizeMatMul",
        case.normal(2, 9, 40),
        Constant(b),
        scales,
        zeros,
        bias,
        fixed_too=True,
    )
    check(case, "MatMulIntegerToFloat", a, b, scale, scales, zero, zeros, bias)
    whole_bias = case.whole(-9000, 9000, 18, dtype=np.int32)
    check(case, "QGemm", a[0].T, scale, zero, b, scales, zeros, whole_bias, transA=1, alpha=0.5)
    output = _parameters(0.071, 100, np.uint8)
    check(
        case,
        "QGemm",
        a[0],
        scale,
        zero,
        b.T,
        scales,
        zeros,
        None,
        *output,
        transB=1,
        fixed_too=True,
    )


def qlinear_operators_quantize_again(case: Suite) -> None:
    for dtype, middle in [(np.uint8, 128), (np.int8, 0)]:
        x = (_quantized(case, dtype, 2, 5, 6, 7), *_parameters(0.03137, middle + 9, dtype))
        other = (_quantized(case, dtype, 6, 1), *_parameters(0.01713, middle - 20, dtype))
        y = _parameters(0.02391, middle - 3, dtype)
        check(case, "QLinearAdd", *x, *other, *y, fixed_too=True)
        check(case, "QLinearMul", *x, *other, y[0])
        check(case, "QLinearLeakyRelu", x[0], x[1], None, *y, alpha=0.3)
        unit = _parameters(1 / 256, middle - 128, dtype)
        check(case, "QLinearSigmoid", *x, *unit)
        check(case, "QLinearSoftmax", *x, *unit, axis=2, opset_=13 if middle else 11)
        check(case, "QLinearWhere", case.normal(7) > 0, *x, *other, *y, fixed_too=True)
        check(case, "QLinearConcat", *y, *x, x[0][:, :2], *other[1:], axis=-3, fixed_too=True)
        last = int(middle == 0)
        check(case, "QLinearGlobalAveragePool", *x, *y, channels_last=last, fixed_too=True)
        window: Attributes = {"kernel_shape": [3, 2], "strides": [2, 1], "pads": [1, 0, 1, 1]}
        check(
            case, "QLinearAveragePool", *x, *y, channels_last=last, count_include_pad=last, **window
        )


def quantization_has_16_bits(case: Suite) -> None:
    scales, zeros = np.array([0.0001, 0.02, 0.3], np.float32), np.array([-900, 0, 7], np.int16)
    check(case, "QuantizeLinear", 3 * case.normal(3, 100), scales, zeros, axis=0)
    check(case, "DequantizeLinear", _quantized(case, np.int16, 100, 3), scales, zeros)


def packed_weights_multiply_float16(case: Suite) -> None:
    a = (case.whole(-8, 8, 33, 64) / 4).astype(np.float16)
    weights = Constant(_quantized(case, np.uint8, 40, 2, 16))
    scales = Constant((case.whole(1, 5, 40, 2) / 8).astype(np.float16))
    check(case, "MatMulNBits", a, weights, scales, K=64, N=40, block_size=32)
