"""The operators that onnxruntime-genai's builder writes for language models."""

import ml_dtypes
import numpy as np
from contrib_check import check, contrib
from suite import Constant, Suite


def _packed(codes, bits):
    """The lowest bits first, along the last axis."""
    planes = np.unpackbits(codes.astype(np.uint8)[..., None], -1, bits, "little")
    return np.packbits(planes.reshape(*codes.shape[:-1], -1), -1, "little")


def _softmax(x):
    powers = np.exp(x - x.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def _attention(q, k, v, visible):
    """From [batch, token, column] queries, and keys and values by head."""
    size = k.shape[3]
    q = q.reshape(*q.shape[:2], -1, size).swapaxes(1, 2)
    k, v = (x.repeat(q.shape[1] // k.shape[1], 1) for x in (k, v))
    y = _softmax(np.where(visible, q @ k.swapaxes(2, 3) / size**0.5, -np.inf)) @ v
    return y.swapaxes(1, 2).reshape(len(q), q.shape[2], -1).astype(np.float32)


def _by_head(x, size):
    return x.reshape(*x.shape[:2], -1, size).swapaxes(1, 2)


def embeddings_are_gathered_from_packed_tables(case: Suite) -> None:
    ids, scales = case.whole(-7, 7, 2, 3), case.normal(7, 3)
    for bits in (2, 4, 8):
        table = Constant(_packed(case.whole(0, 1 << bits, 7, 48), bits))
        zeros = _packed(case.whole(0, 1 << bits, 7, 3), bits)
        check(case, "GatherBlockQuantized", table, ids, scales, bits=bits, block_size=16)
        check(case, "GatherBlockQuantized", table, ids, scales, zeros, bits=bits, block_size=16)
    for dtype in (ml_dtypes.int4, ml_dtypes.uint4):
        table, zeros = (Constant(case.whole(0, 8, n, 7, dtype=dtype)) for n in (20, 2))
        axes = {"gather_axis": 1, "quantize_axis": 0, "block_size": 16, "opset": 21}
        check(case, "GatherBlockQuantized", table, ids, case.normal(2, 7), zeros, **axes)
    table = Constant(case.normal(7, 5, dtype=ml_dtypes.float8_e4m3fn))
    check(
        case, "GatherBlockQuantized", table, np.int32([1, 9]), scales[:, :1], block_size=0, opset=21
    )
    contrib(case, "GatherBlockQuantized", table, ids, scales, opset=21).is_refused("input 2")


def reordered_weights_name_their_blocks(case: Suite) -> None:
    a, codes, scales = case.normal(3, 48), case.whole(0, 16, 5, 48), case.normal(5, 3)
    order = case.random.permutation(48).astype(np.int32) // 16
    weights, sizes = (
        Constant(_packed(codes, 4).reshape(5, 3, 8)),
        {"K": 48, "N": 5, "block_size": 16},
    )
    made = contrib(
        case, "MatMulNBits", a, weights, Constant(scales), None, Constant(order), **sizes
    )
    made.gives(np.float32(a @ ((codes - 8) * scales[:, order]).T))
    contrib(case, "MatMulNBits", a, weights, scales, None, order + 1, **sizes).is_refused("range")


def weights_may_be_small_floats_in_blocks(case: Suite) -> None:
    a, bias, scales = case.normal(2, 3, 40), case.normal(5), np.abs(case.normal(5, 3)) + 0.1
    float8 = ml_dtypes.float8_e4m3fn
    b = case.normal(5, 40, dtype=float8)
    real = b.astype(np.float32) * scales.repeat(16, 1)[:, :40]
    op, options = "MatMulBlockQuantizedFp8Weight", {"block_size": 16, "opset": 21}
    contrib(case, op, a, Constant(b), scales, None, bias, **options).gives(a @ real.T + bias)
    rounded = (a * 4).astype(float8).astype(np.float32) / 4
    contrib(case, op, a, Constant(b), scales, np.float32(0.25), **options).gives(rounded @ real.T)
    b, scales = case.normal(5, 40, dtype=ml_dtypes.float4_e2m1fn), scales.astype(float8)
    real = b.astype(np.float32) * scales.astype(np.float32).repeat(16, 1)[:, :40] * 0.5
    inputs = (
        Constant(_packed(b.view(np.uint8), 4)),
        scales.view(np.uint8),
        np.float32(0.5),
        None,
        bias,
    )
    contrib(case, "MatMulBlockQuantizedFp4Weight", a, *inputs).gives(a @ real.T + bias)


def tokens_are_routed_to_experts(case: Suite) -> None:
    x, logits = case.normal(2, 3, 8), case.normal(6, 4)
    down, bias = Constant(case.normal(4, 8, 6) / 3), case.normal(4, 8)
    up = Constant(case.normal(4, 6, 8) / 3), case.normal(4, 6)
    for k, activation in [(1, "relu"), (2, "gelu"), (3, "silu"), (4, "identity")]:
        options = {"k": k, "activation_type": activation, "normalize_routing_weights": k % 2}
        check(case, "MoE", x, logits, *up, down, bias, fixed_too=k == 2, **options)
    swiglu = {"activation_type": "swiglu", "swiglu_limit": 1.0, "activation_beta": 0.5, "k": 2}
    both = case.normal(4, 12, 8) / 2
    made = contrib(case, "MoE", x, logits, both, None, down, None, swiglu_fusion=1, **swiglu)
    (answer,) = made.runtime_answers()
    made.gives(answer)
    gate, linear = both[:, 0::2], both[:, 1::2]
    contrib(case, "MoE", x, logits, gate, None, down, None, linear, **swiglu).gives(answer)
    halves = np.concatenate([gate, linear], 1)
    contrib(case, "MoE", x, logits, halves, None, down, swiglu_fusion=2, **swiglu).gives(answer)
    check(case, "MoE", x, logits, case.normal(4, 8, 6), None, case.normal(4, 6, 8), k=2)
    contrib(case, "MoE", x[:, :0], logits[:0], *up, down).gives(x[:, :0], dynamic_only=True)
    contrib(case, "MoE", x, logits, *up, down, k=5).is_refused("4 experts")


def the_sparse_mixer_weighs_only_close_rivals(case: Suite) -> None:
    logits = np.float32([[3, 1, 2.99, 0], [1, 5, 0.99, 0.2]])
    x, ones = np.ones((2, 4), np.float32), np.tile(np.eye(4, dtype=np.float32), (4, 1, 1))
    marks = ones * np.eye(4, dtype=np.float32)[:, None]  # Each expert passes only its own channel.
    near = _softmax(np.float32([0.01, 0]))[0]
    options = {"k": 2, "use_sparse_mixer": 1, "activation_type": "identity"}
    contrib(case, "MoE", x, logits, ones, None, marks, **options).gives(
        np.float32([[near, 0, 1, 0], [near, 1, 0, 0]])
    )


def experts_may_be_quantized(case: Suite) -> None:
    x, logits = case.normal(5, 32), case.normal(5, 3)
    options = {
        "k": 2,
        "activation_type": "swiglu",
        "swiglu_fusion": 1,
        "normalize_routing_weights": 1,
    }

    def layer(rows, bits, blocks):
        """The packed codes, their scales and zero points, and the weights that they stand for."""
        codes, shape = case.whole(0, 1 << bits, 3, rows, 32), (3, rows, *blocks)
        scales, zeros = case.normal(*shape) / (2 << bits), case.whole(0, 1 << bits, *shape)
        spread = [v.reshape(3, rows, -1).repeat(16 if blocks else 32, 2) for v in (zeros, scales)]
        return (
            Constant(_packed(codes, bits)),
            scales,
            _packed(zeros, bits),
            np.float32((codes - spread[0]) * spread[1]),
        )

    for bits, blocks in [(4, ()), (8, ()), (4, (2,)), (2, (2,)), (3, (2,))]:
        up, down = layer(64, bits, blocks), layer(32, bits, blocks)
        answer = contrib(case, "MoE", x, logits, up[3], None, down[3], **options).runtime_answers()
        inputs = *up[:2], None, *down[:2], None, None, None, None, up[2], down[2]
        sizes = {"expert_weight_bits": bits, **({"block_size": 16} if blocks else {})}
        contrib(case, "QMoE", x, logits, *inputs, **options, **sizes).gives(
            *answer, dynamic_only=True
        )
    inputs = *layer(64, 4, ())[:2], case.normal(3, 64), *layer(32, 4, ())[:2], case.normal(3, 32)
    check(case, "QMoE", x, logits, *inputs, **options)
    check(case, "QMoE", x, logits, *inputs, *[None] * 6, np.abs(case.normal(5, 3)), **options)
    unnormalized = options | {"normalize_routing_weights": 0}
    check(case, "QMoE", x, logits, *inputs, **unnormalized)
    check(case, "QMoE", x, logits, *inputs, *[None] * 6, np.abs(case.normal(5, 3)), **unnormalized)
    for_cuda = case.whole(0, 256, 3, 32, 32, dtype=np.uint8)
    contrib(case, "QMoE", x, logits, for_cuda, *inputs[1:], **options).is_refused("CUDA")
    contrib(case, "QMoE", x, logits, *inputs, weights_prepacked=1).is_refused("CUDA", stage="load")


def group_query_attention_shares_normalizes_and_looks_ahead(case: Suite) -> None:
    q, k, v = case.normal(1, 3, 32), case.normal(1, 3, 16), case.normal(1, 3, 16)
    heads, op = {"num_heads": 2, "kv_num_heads": 1}, "GroupQueryAttention"
    fresh = None, None, np.int32([2]), np.int32(3)
    causal, keys, values = np.tri(3, dtype=bool), _by_head(k, 16), _by_head(v, 16)
    contrib(case, op, q, k, v, *fresh, **heads).gives(_attention(q, keys, values, causal))
    check(case, op, q, k, v, *fresh, causal=0, outputs=3, **heads)
    weights = case.normal(16), case.normal(16)

    def normalized(x, weight):
        x = x.reshape(1, 3, -1, 16)
        return (x / np.sqrt((x * x).mean(-1, keepdims=True) + 0.1) * weight).reshape(1, 3, -1)

    answer = _attention(
        normalized(q, weights[0]), _by_head(normalized(k, weights[1]), 16), values, causal
    )
    contrib(case, op, q, k, v, *fresh, *[None] * 7, *weights, qk_norm_epsilon=0.1, **heads).gives(
        answer
    )
    cache, angles = (case.normal(1, 1, 7, 16), case.normal(1, 1, 7, 16)), case.normal(9, 8)
    shared = k[:, :0], v[:, :0], *cache, np.int32([6]), np.int32(7), np.cos(angles), np.sin(angles)
    check(case, op, q, *shared, do_rotary=1, outputs=3, **heads)


def a_windowed_cache_evicts(case: Suite) -> None:
    """Against a cache that holds everything, since ONNX Runtime leaves free rows unspecified."""
    window, op, angles = 4, "GroupQueryAttention", case.normal(40, 8)
    options = {"num_heads": 2, "kv_num_heads": 1, "local_window_size": window, "outputs": 3}

    def kept(cache, lengths, room):
        rows = np.zeros((len(cache), 1, room, 16), np.float32)
        for k, length in enumerate(lengths):
            first = -(-max(length - room, 0) // (room - window + 1)) * (room - window + 1)
            rows[k, :, : length - first] = cache[k, :, first:length]
        return rows

    for room, tokens, before in [
        (4, 1, [9]),
        (7, 1, [2, 6, 7, 8, 15]),
        (7, 3, [0]),
        (7, 3, [13]),
        (5, 12, [0]),
        (5, 9, [6]),
    ]:
        after = np.int32(before) + tokens
        new = [case.normal(len(before), tokens, width) for width in (32, 16, 16)]
        whole = [case.normal(len(before), 1, max(after), 16) for _ in "kv"]
        rest = after - 1, after.max(), np.cos(angles), np.sin(angles)
        y, *present = contrib(
            case, op, *new, *whole, *rest, do_rotary=1, **options
        ).runtime_answers()
        inputs = *new, *(kept(x, before, room) for x in whole), *rest
        made = contrib(case, op, *inputs, do_rotary=1, sliding_window_cache=1, **options)
        np.testing.assert_allclose(made.runtime_answers()[0], y, atol=1e-5)
        made.gives(y, *(kept(x, after, room) for x in present), dynamic_only=tokens != 3)
    shared = new[0], new[1][:, :0], new[2][:, :0], *inputs[3:]
    contrib(case, op, *shared, sliding_window_cache=1, **options).is_refused("dropped")
    small = [x[:, :, :3] for x in whole]
    contrib(case, op, *new, *small, *rest, sliding_window_cache=1, **options).is_refused("window")


def the_padding_of_a_prompt_sees_only_its_tokens(case: Suite) -> None:
    new = [case.normal(2, 5, width) for width in (32, 16, 16)]
    inputs, heads = (
        (*new, None, None, np.int32([4, 1]), np.int32(5)),
        {"num_heads": 2, "kv_num_heads": 1},
    )
    for window in (-1, 3):
        check(case, "GroupQueryAttention", *inputs, local_window_size=window, outputs=3, **heads)


def attention_gives_its_scores(case: Suite) -> None:
    q, k, v = case.normal(1, 2, 8), case.normal(1, 3, 8), case.normal(1, 3, 8)
    keys, values = _by_head(k, 4), _by_head(v, 4)
    contrib(case, "MultiHeadAttention", q, k, v, num_heads=2, outputs=4).gives(
        _attention(q, keys, values, True), keys, values, _by_head(q, 4) @ keys.swapaxes(2, 3) / 2
    )


def sparse_attention_sees_the_blocks_of_its_layout(case: Suite) -> None:
    q, k, v = case.normal(1, 7, 16), case.normal(1, 7, 8), case.normal(1, 7, 8)
    starts = np.int32([[0, 1, 3, 5, 7], [0, 1, 2, 4, 6]])
    columns = np.int32([[0, 0, 1, 1, 2, 2, 3], [0, 1, 0, 2, 1, 3, -1]])
    blocks = np.zeros((2, 4, 4), bool)
    for layout, row in np.ndindex(2, 4):
        blocks[layout, row, columns[layout, starts[layout, row] : starts[layout, row + 1]]] = True
    visible = blocks.repeat(2, 1).repeat(2, 2)[[0, 1, 0, 1], :7, :7] & np.tri(7, dtype=bool)
    past, keys, values = np.zeros((1, 2, 8, 4), np.float32), _by_head(k, 4), _by_head(v, 4)
    options = {"num_heads": 4, "kv_num_heads": 2, "sparse_block_size": 2, "outputs": 3}
    inputs = q, k, v, past, past, Constant(starts), Constant(columns), np.int32(7), np.int32([7])
    present = (np.concatenate([x, past[:, :, :1]], 2) for x in (keys, values))
    contrib(case, "SparseAttention", *inputs, **options).gives(
        _attention(q, keys, values, visible), *present
    )


def images_give_a_token_three_positions(case: Suite) -> None:
    x, ids, angles = case.normal(2, 3, 32), case.whole(0, 9, 3, 2, 3), case.normal(9, 6)
    for layout, interleaved in [(0, 0), (1, 0), (1, 1)]:
        options = {"mrope_section": [3, 2, 1], "mrope_layout": layout, "interleaved": interleaved}
        check(
            case,
            "MRotaryEmbedding",
            x,
            ids,
            np.cos(angles),
            np.sin(angles),
            num_heads=2,
            rotary_embedding_dim=12,
            **options,
        )


def linear_attention_carries_a_matrix(case: Suite) -> None:
    for rule, queries, keys, tokens, decays in [
        ("linear", 4, 2, 3, 2),
        ("gated", 2, 2, 1, 8),
        ("delta", 2, 2, 4, 2),
        ("gated_delta", 1, 1, 5, 2),
    ]:
        q, k, v = (
            case.normal(2, tokens, queries * 4),
            case.normal(2, tokens, keys * 4) / 2,
            case.normal(2, tokens, 6),
        )
        decay = -np.abs(case.normal(2, tokens, decays)) if "gated" in rule else None
        beta = np.abs(case.normal(2, tokens, 2)) / 2 if "delta" in rule else None
        state = case.normal(2, 2, 4, 3) if rule != "linear" else None
        options = {"update_rule": rule, "q_num_heads": queries, "kv_num_heads": 2, "outputs": 2}
        check(
            case, "LinearAttention", q, k, v, state, decay, beta, fixed_too=tokens == 5, **options
        )
    gates = case.normal(2, 3, 4), case.normal(4), -np.abs(case.normal(4)), case.normal(2, 3, 4)
    check(case, "LinearAttentionGate", *gates, outputs=2)


def a_gated_delta_net_activates_its_own_gates(case: Suite) -> None:
    q, k, v = case.normal(2, 3, 2, 4), case.normal(2, 3, 2, 4), case.normal(2, 3, 4, 5)
    decay, beta, state = case.normal(2, 3, 4), case.normal(2, 3, 4), case.normal(2, 4, 5, 4)
    rest = state, case.normal(4), case.normal(4)
    options = {"qk_l2_norm": 1, "beta_activation": "sigmoid", "outputs": 2}
    check(
        case,
        "GatedDeltaNet",
        q,
        k,
        v,
        None,
        decay,
        beta,
        *rest,
        gate_activation="softplus",
        **options,
    )
    packed = np.concatenate([x.reshape(6, -1) for x in (q, k, v)], 1)
    gates = case.normal(6, 4, 4), beta.reshape(6, 4)
    check(
        case,
        "GatedDeltaNet",
        packed,
        None,
        None,
        None,
        *gates,
        *rest,
        gate_activation="sigmoid",
        **options,
    )


def short_convolutions_and_gates_surround_it(case: Suite) -> None:
    x, weights, bias = case.normal(2, 6, 3), case.normal(6, 1, 3), case.normal(6)
    check(
        case,
        "CausalConvWithState",
        x,
        weights,
        bias,
        case.normal(2, 6, 4),
        dilation=2,
        activation="silu",
        outputs=2,
    )
    check(case, "CausalConvWithState", case.normal(2, 1, 2, 3), weights, channels_last=1, outputs=2)
    x, y = case.normal(2, 3, 12), case.normal(2, 3, 12)
    for activation in ("silu", "sigmoid"):
        check(case, "GatedRMSNorm", x, case.normal(4), y, activation=activation)
    check(case, "GatedAdd", x, y, case.normal(2, 3, 1))
    weight = case.normal(12, 1)
    contrib(case, "GatedAdd", x, y, x, weight).gives(x + y / (1 + np.exp(-x @ weight)))
