"""What ONNX Runtime's optimisers and quantisers, and the converters of other frameworks, write.

ONNX Runtime has some of these only on a GPU. NumPy or standard operators give their answers.
"""

import math

import numpy as np
from contrib_check import check, contrib
from suite import Constant, Suite

_erf = np.vectorize(math.erf)


def _first(x):
    return np.moveaxis(x, -1, 1)


def _last(x):
    return np.moveaxis(x, 1, -1)


def _strings(*texts):
    return np.array(texts, object)


def diffusion_models_keep_their_channels_last(case: Suite) -> None:
    x, gamma, beta, bias = case.normal(2, 3, 5, 6), case.normal(6), case.normal(6), case.normal(6)

    def normalized(x):
        made = case("GroupNormalization", _first(x), gamma, beta, num_groups=2, opset=21)
        return _last(*made.runtime_answers())

    y = normalized(x)
    contrib(case, "GroupNorm", x, gamma, beta, groups=2, activation=1).gives(y / (1 + np.exp(-y)))
    options = {"groups": 2, "activation": 0}
    contrib(case, "GroupNorm", _first(x), gamma, beta, channels_last=0, **options).gives(_first(y))
    for skip in (case.normal(2, 3, 5, 6), case.normal(2, 1, 1, 6), case.normal(2, 6)):
        total = x + (skip if skip.ndim == 4 else skip[:, None, None]) + bias
        contrib(case, "SkipGroupNorm", x, gamma, beta, skip, bias, outputs=2, **options).gives(
            normalized(total), total, dynamic_only=True
        )
    contrib(case, "GroupNorm", x, gamma, beta, groups=4, activation=0).is_refused("4 groups")
    weights, window = case.normal(6, 3, 2, 3), {"group": 2, "pads": [1, 0, 1, 1], "strides": [1, 2]}
    (y,) = case("Conv", _first(x), _first(weights), bias, **window).runtime_answers()
    contrib(case, "NhwcConv", x, Constant(weights), bias, **window).gives(_last(y))
    contrib(case, "NhwcConv", x, weights, strides=[0, 1]).is_refused("strides", stage="load")
    tokens = x[0]
    contrib(case, "BiasAdd", tokens, bias, x[1]).gives(tokens + bias + x[1])
    left, right = np.split(tokens + bias, 2, -1)
    contrib(case, "BiasSplitGelu", tokens, bias).gives(
        np.float32(left * right * (1 + _erf(right / 2**0.5)) / 2)
    )


def transformers_fuse_biases(case: Suite) -> None:
    x, weights, bias = case.normal(2, 3, 4), case.normal(4, 5), case.normal(5)
    answer = contrib(case, "FastGelu", x @ weights, bias).runtime_answers()
    contrib(case, "GemmFastGelu", x, Constant(weights), bias).gives(*answer)
    check(case, "TransposeMatMul", x, weights.T.copy(), transB=1, alpha=0.5)
    for inner, rows in [(1, case.normal(2, 1, 4)), (0, case.normal(1, 3, 4))]:
        answer = case("Softmax", x + rows).runtime_answers()
        contrib(case, "BiasSoftmax", x, rows, axis=2, is_inner_broadcast=inner).gives(*answer)


def relative_positions_fall_into_buckets(case: Suite) -> None:
    table, length = case.normal(2, 8), np.int64(24)
    behind = np.arange(24)[:, None] - np.arange(24)
    for both_ways, bounds in [(1, [1, 2, 8]), (0, [1, 2, 3, 4, 7, 12, 20])]:
        buckets = np.searchsorted(
            bounds, abs(behind) if both_ways else behind, "right"
        ) + both_ways * 4 * (behind < 0)
        options = {"max_distance": 32, "is_bidirectional": both_ways}
        contrib(case, "RelativePositionBias", table.reshape(8, 2), length, length, **options).gives(
            table[None, :, buckets]
        )
    q, bias, positions = case.normal(2, 3, 8), case.normal(8), case.normal(1, 2, 3, 3)
    weight, offset, gains = case.normal(4, 6), case.normal(6), case.normal(1, 2, 1, 1)
    sums = (
        ((q + bias).reshape(2, 3, 2, 4).swapaxes(1, 2) @ weight + offset)
        .reshape(2, 2, 3, 2, 3)
        .sum(-1)
    )
    u, r = np.split(1 / (1 + np.exp(-sums)), 2, -1)
    made = contrib(
        case, "GatedRelativePositionBias", q, bias, positions, weight, offset, gains, num_heads=2
    )
    made.gives((u * (r * gains - 1) + 2) * positions)


def a_batch_may_drop_its_padding(case: Suite) -> None:
    x, lengths = case.normal(3, 4, 6), np.int32([1, 4, 2])
    is_token = np.arange(4) < lengths[:, None]
    offsets, starts = np.int32([[0, 4, 5, 6], [7, 8, 9, 1], [2, 3, 10, 11]]), np.int32([0, 1, 5, 7])
    contrib(case, "RemovePadding", x, lengths, outputs=4).gives(
        x[is_token], offsets, starts, np.int32([4])
    )
    contrib(case, "RestorePadding", x[is_token], offsets).gives(x * is_token[..., None])
    weights, bias, scores = case.normal(6, 12), case.normal(12), case.normal(3, 2, 4, 4)
    (padded,) = contrib(
        case, "Attention", x, weights, bias, lengths, None, scores, num_heads=2
    ).runtime_answers()
    rest, projected = (bias, offsets, starts, scores), x[is_token] @ weights
    contrib(case, "PackedAttention", x[is_token], weights, *rest, num_heads=2).gives(
        padded[is_token]
    )
    for inputs in (
        np.split(projected, 3, 1),
        [projected.reshape(7, 3, 2, 2).swapaxes(1, 2), None, None],
    ):
        contrib(case, "PackedMultiHeadAttention", *inputs, *rest, num_heads=2).gives(
            padded[is_token], dynamic_only=True
        )


def quantized_layers_take_either_layout(case: Suite) -> None:
    x, weights = (
        case.whole(0, 256, 1, 5, 4, 3, dtype=np.uint8),
        case.whole(-50, 50, 2, 3, 2, 2, dtype=np.int8),
    )
    given, result = (np.float32(0.5), np.uint8(120)), (np.float32(16), np.uint8(128))
    filters = Constant(weights), np.float32(0.251), np.int8(0)
    check(case, "QLinearConv", x, *given, *filters, *result, channels_last=1, pads=[1, 0, 0, 1])
    check(case, "NhwcMaxPool", x, kernel_shape=[2, 2], strides=[2, 1])
    mean = np.rint((x.mean(1) - 120) * 0.5 / 0.37) + 100
    contrib(
        case, "QLinearReduceMean", x, *given, np.float32(0.37), np.uint8(100), axes=[1], keepdims=0
    ).gives(mean.clip(0, 255).astype(np.uint8))
    check(
        case,
        "MatMulInteger16",
        case.whole(-999, 999, 3, 4, dtype=np.int16),
        case.whole(-999, 999, 4, 2, dtype=np.int16),
    )


def a_quantized_lstm_keeps_its_activations_whole(case: Suite) -> None:
    x, bias = case.normal(4, 2, 5), case.normal(2, 24)
    for shape in ((2,), (2, 12)):
        codes = [case.whole(0, 256, 2, depth, 12, dtype=np.uint8) for depth in (5, 3)]
        scale, zero = (
            np.abs(case.normal(*shape)) / 100,
            case.whole(100, 150, *shape, dtype=np.uint8),
        )
        real = [
            np.float32((c - zero.reshape(2, 1, -1).astype(int)) * scale.reshape(2, 1, -1)).swapaxes(
                1, 2
            )
            for c in codes
        ]
        options = {"hidden_size": 3, "direction": "bidirectional", "outputs": 3}
        answers = case("LSTM", x, *real, bias, opset=14, **options).runtime_answers()
        parameters = map(Constant, (scale, zero, scale, zero))
        contrib(
            case,
            "DynamicQuantizeLSTM",
            x,
            *map(Constant, codes),
            bias,
            *[None] * 4,
            *parameters,
            **options,
        ).gives(*answers)


def text_is_cut_into_tokens(case: Suite) -> None:
    texts = _strings("a red fox;  déjà vu", "", "日本語 ok;x")
    for options in (
        {"tokenexp": "[a-z]|[a-z]+", "mincharnum": 2, "mark": 0},
        {"tokenexp": ".", "mincharnum": 1, "mark": 1},
        {"separators": [""], "mincharnum": 1, "mark": 0},
        {"separators": [";", " +"], "mincharnum": 2, "mark": 1},
        {"tokenexp": "z+", "mincharnum": 1, "mark": 1},
    ):
        check(case, "Tokenizer", texts, pad_value="#", **options)
    plain = {"mincharnum": 1, "mark": 0, "pad_value": ""}
    check(case, "Tokenizer", texts[None], separators=[" "], fixed_too=True, **plain)
    for anchored in (r"\b\w{3}", r"^\w"):
        check(case, "Tokenizer", _strings("foobar baz"), tokenexp=anchored, **plain)
    contrib(case, "Tokenizer", texts, tokenexp="(", **plain).is_refused("regular", stage="load")
    contrib(case, "Tokenizer", texts, **plain).is_refused("separators", stage="load")


def features_are_hashed_and_compared(case: Suite) -> None:
    for x in (
        _strings("", "a", "four", "seven é"),
        case.whole(-9, 9, 5, dtype=np.int32),
        case.whole(-9, 9, 5),
        case.normal(2, 2),
    ):
        check(case, "MurmurHash3", x, seed=7, positive=x.ndim % 2)
    for metric in ("sqeuclidean", "euclidean"):
        check(case, "CDist", case.normal(3, 5), Constant(case.normal(4, 5)), metric=metric)


def pytorch_exports_what_onnx_lacked(case: Suite) -> None:
    x = case.normal(2, 3, 4, 4)
    check(case, "Trilu", x, np.int64(1), upper=0)
    check(case, "GridSample", x, case.normal(2, 2, 5, 2), padding_mode="border")
    check(case, "UnfoldTensor", x, dim=2, size=2, step=2)
    swapped = np.eye(4, dtype=np.float32)[::-1] * 4 + x / 2  # Every column needs another pivot.
    contrib(case, "Inverse", swapped).gives(np.linalg.inv(swapped))
    contrib(case, "Inverse", x[..., :1, :1]).gives(1 / x[..., :1, :1])
