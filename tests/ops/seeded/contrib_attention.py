"""ONNX Runtime's attention operators."""

from typing import Any

import numpy as np
from contrib_check import Attributes, check, contrib
from suite import Array, Constant, Input, Suite


def _int32(*values: int) -> Array:
    return np.array(values, np.int32)


def _angles(case: Suite, pairs: int) -> tuple[Array, Array]:
    angles = 3 * case.normal(20, pairs)
    return np.cos(angles), np.sin(angles)


def attention_takes_each_kind_of_mask(case: Suite) -> None:
    x, weights, bias = case.normal(2, 7, 10), Constant(case.normal(10, 36) / 3), case.normal(36)
    for mask in [
        _int32(7, 3),
        _int32(7, 5, 2, 1),
        case.whole(0, 2, 2, 7, dtype=np.int32),
        case.whole(0, 2, 2, 7, 7, dtype=np.int32),
    ]:
        check(case, "Attention", x, weights, bias, mask, num_heads=3, mask_filter_value=-3.0)
    scores = case.normal(1, 3, 7, 7)
    widths: Attributes = {"qkv_hidden_sizes": [9, 9, 18], "num_heads": 3, "scale": 0.7}
    check(case, "Attention", x, weights, bias, None, None, scores, fixed_too=True, **widths)
    contrib(case, "Attention", x, weights, bias, _int32(1, 2, 3), num_heads=3).is_refused("mask")


def attention_extends_its_cache(case: Suite) -> None:
    x, weights, bias = case.normal(2, 5, 10), case.normal(10, 24) / 3, case.normal(24)
    mask, past = (np.arange(8) >= [[0], [2]]).astype(np.int32), case.normal(2, 2, 2, 3, 4)
    causal: Attributes = {"num_heads": 2, "unidirectional": 1, "outputs": 2}
    check(case, "Attention", x, weights, bias, mask, past, fixed_too=True, **causal)
    check(case, "Attention", x, weights, bias, None, past[:, :, :, :0], **causal)
    x = case.whole(0, 256, 2, 5, 10, dtype=np.uint8)
    weights = case.whole(-64, 64, 10, 24, dtype=np.int8)
    scales = np.array(0.01, np.float32), np.abs(case.normal(24)) / 90
    zeros = np.array(120, np.uint8), case.whole(-5, 5, 24, dtype=np.int8)
    check(case, "QAttention", x, weights, bias, *scales, mask, *zeros, past, **causal)


def multi_head_attention_takes_each_layout(case: Suite) -> None:
    op = "MultiHeadAttention"
    q, k, v, bias = (
        case.normal(2, 5, 8),
        case.normal(2, 70, 8),
        case.normal(2, 70, 12),
        case.normal(28),
    )
    mask, scores = case.whole(0, 2, 2, 70, dtype=np.int32), case.normal(2, 1, 5, 70)
    check(case, op, q, k, v, bias, mask, scores, num_heads=2, scale=0.3, fixed_too=True)
    keys, values = case.normal(2, 2, 2, 6, 4)
    check(case, op, q, keys, values, bias[:24], num_heads=2)
    k, v = case.normal(2, 2, 5, 8)
    check(
        case,
        op,
        q,
        k,
        v,
        bias[:24],
        None,
        None,
        keys,
        values,
        num_heads=2,
        unidirectional=1,
        outputs=3,
    )
    # The oracle takes no packed inputs on a processor.
    answers = contrib(case, op, q, k, v, num_heads=2).runtime_answers()
    packed = np.stack([x.reshape(2, 5, 2, 4) for x in (q, k, v)], 3)
    contrib(case, op, packed, num_heads=2).gives(*answers, dynamic_only=True)
    contrib(case, op, q, packed[:, :, :, 1:], num_heads=2).gives(*answers, dynamic_only=True)


def rotary_embedding_turns_pairs(case: Suite) -> None:
    op, positions = "RotaryEmbedding", case.whole(0, 20, 2, 5)
    check(case, op, case.normal(2, 5, 48), positions, *_angles(case, 8), fixed_too=True)
    check(case, op, case.normal(2, 3, 5, 16), np.array([4]), *_angles(case, 8), interleaved=1)
    partial: Attributes = {"num_heads": 3, "rotary_embedding_dim": 6}
    check(case, op, case.normal(2, 5, 48), positions, *_angles(case, 3), **partial)
    contrib(case, op, case.normal(2, 5, 16), np.array([16]), *_angles(case, 8)).is_refused("range")


def group_query_attention_keeps_a_length_for_each_sequence(case: Suite) -> None:
    op = "GroupQueryAttention"
    heads: Attributes = {"num_heads": 4, "kv_num_heads": 2, "outputs": 3}

    def inputs(tokens: int, room: int, *lengths: int) -> list[Array]:
        batch = len(lengths)
        return [
            case.normal(batch, tokens, 128),
            *case.normal(2, batch, tokens, 64),
            *case.normal(2, batch, 2, room, 32),
            _int32(*lengths) - 1,
            _int32(max(lengths)),
        ]

    # A first prompt, a later one, and one token for caches that grow and that have room.
    check(case, op, *inputs(6, 0, 6, 6), *_angles(case, 16), do_rotary=1, fixed_too=True, **heads)
    check(case, op, *inputs(4, 5, 9), local_window_size=3, softcap=1.5, smooth_softmax=1, **heads)
    rotary: Attributes = {"do_rotary": 1, "rotary_interleaved": 1, "scale": 0.3}
    check(case, op, *inputs(1, 8, 9, 4), *_angles(case, 8), **rotary, **heads)
    q, k, v, *rest = inputs(1, 12, 3, 9)
    extras = case.whole(0, 20, 2, 1), case.normal(2, 1, 1, 9), case.normal(4)
    packed = np.concatenate([q, k, v], -1)
    check(
        case,
        op,
        packed,
        None,
        None,
        *rest,
        *_angles(case, 16),
        *extras,
        do_rotary=1,
        softcap=2.0,
        **heads,
    )
    contrib(case, op, q, k, v, *rest[:2], _int32(3, 9), _int32(9), **heads).is_refused("range")


def a_fully_masked_row_gives_zero(case: Suite) -> None:
    """ONNX Runtime gives NaN for such a bias, and attends to the keys that a mask hides."""
    q, k, v = case.normal(3, 2, 20, 16)
    bias = case.normal(2, 1, 20, 20)
    bias[1, 0, 3] = -np.inf
    padding = (np.arange(20) >= [[20], [4]]).astype(np.int32)

    def check_rows(rows: Any, op: str, *inputs: Input, **attributes: Any) -> None:
        made = contrib(case, op, *inputs, num_heads=2, **attributes)
        y, *rest = made.runtime_answers()
        y[rows] = 0
        made.gives(y, *rest)

    op = "MultiHeadAttention"
    check_rows((1, 3), op, q, k, v, None, None, bias)
    check_rows(0, op, q, k, v, None, padding)
    check_rows(padding == 0, op, q, k, v, None, padding, unidirectional=1)
    check_rows(1, "Attention", q, case.normal(16, 48) / 4, case.normal(48), _int32(9, 0))
    bias[0, 0, 9, 6:] = -np.inf  # All of its window.
    inputs = (q, k, v, None, None, _int32(19, 19), _int32(20), None, None, None, bias)
    windowed: Attributes = {"kv_num_heads": 2, "local_window_size": 3, "outputs": 3}
    check_rows(([0, 1], [9, 3]), "GroupQueryAttention", *inputs, **windowed)
    check_rows(([0, 1], [9, 3]), "GroupQueryAttention", *inputs, smooth_softmax=1, **windowed)


def attention_takes_float16(case: Suite) -> None:
    q, k, v = (case.whole(-4, 5, 3, 1, 9, 32) / 4).astype(np.float16)
    wide = (x.astype(np.float32) for x in (q, k, v))
    y = contrib(case, "MultiHeadAttention", *wide, num_heads=2).runtime_answers()[0]
    made = contrib(case, "MultiHeadAttention", q, k, v, num_heads=2)
    made.gives(y.astype(np.float16), dynamic_only=True)
