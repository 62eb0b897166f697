"""Attention with enough queries to run as one kernel, over several tiles of each kind."""

from typing import Any

import numpy as np
import onnx.parser
from suite import Array, Constant, Suite


def _softmax(scores: Array) -> Array:
    with np.errstate(invalid="ignore"):
        weights = np.exp(scores - scores.max(axis=-1, keepdims=True))
        return np.asarray(weights / weights.sum(axis=-1, keepdims=True))


def _scores(q: Array, k: Array) -> Array:
    return np.asarray(q.astype(np.float64) @ k.swapaxes(-1, -2))


def _heads(case: Suite, queries: int, keys: int, size: int, value_size: int) -> list[Array]:
    shapes = ((queries, size), (keys, size), (keys, value_size))
    return [case.normal(2, 2, *shape) for shape in shapes]


def heads_of_any_size(case: Suite) -> None:
    for sizes in ((70, 45, 64, 64), (17, 2, 3, 5), (16, 100, 38, 90), (65, 33, 128, 140)):
        q, k, v = _heads(case, *sizes)
        y = _softmax(_scores(q, k) / np.sqrt(sizes[2])) @ v
        case("Attention", q, k, v).gives(y.astype(np.float32))


def masks_groups_and_caps(case: Suite) -> None:
    q, k, v = _heads(case, 40, 40, 16, 16)
    mask = case.normal(2, 1, 40, 40)
    mask[..., :35] = -np.inf  # The whole first tile of keys.
    variants: list[tuple[list[Any], dict[str, Any]]] = [
        ([q, k, v], {"is_causal": 1}),
        ([q, k, v, mask], {}),
        ([q, k, v, mask > -1], {"softcap": 2.0}),
        ([np.tile(q, (1, 3, 1, 1)), k, v], {"scale": 0.5}),
    ]
    for inputs, attributes in variants:
        case("Attention", *inputs, opset=23, **attributes).matches_reference()


def large_scores_do_not_overflow(case: Suite) -> None:
    """Whole numbers have exact products, and the greatest grows from tile to tile."""
    q, v = case.whole(1, 4, 1, 1, 20, 4, dtype=np.float32), case.normal(1, 1, 100, 8)
    k = np.tile(np.arange(100, dtype=np.float32)[:, None], (1, 1, 1, 4))
    case("Attention", q, k, v, scale=1.0).gives((_softmax(_scores(q, k)) @ v).astype(np.float32))


def float16_sums_in_float32(case: Suite) -> None:
    """The scores are exact, since the interpreter rounds them, and a kernel need not."""
    for sizes in ((33, 300, 16, 16), (70, 65, 64, 64), (20, 9, 100, 90), (17, 130, 5, 128)):
        q, k, v = ((2 * x).round().astype(np.float16) / 4 for x in _heads(case, *sizes))
        y = _softmax(_scores(q, k)) @ v
        case("Attention", q, k, v, scale=1.0).gives(y.astype(np.float16))


def values_may_have_a_type_of_their_own(case: Suite) -> None:
    q, k, v = _heads(case, 20, 30, 8, 8)
    q, k = q.astype(np.float16), k.astype(np.float16)
    y = (_softmax(_scores(q, k)) @ v).astype(np.float16)
    inputs = (q, k[:, :, 9:], v[:, :, 9:], None, k[:, :, :9], v[:, :, :9])
    case("Attention", *inputs, outputs=3, scale=1.0).gives(y, k, v)


def as_exporters_spell_it(case: Suite) -> None:
    _check_spellings(case, np.float32, "float")
    _check_spellings(case, np.float16, "float16")


def _check_spellings(case: Suite, dtype: type, name: str) -> None:
    q, k, v = ((2 * x).round().astype(dtype) / 4 for x in _heads(case, 37, 70, 12, 20))
    mask = case.whole(-4, 4, 37, 70, dtype=dtype)
    mask[5], mask[9, 3] = -np.inf, np.nan
    weights = _softmax(_scores(q, k) + mask)
    for ending, expected in (
        ("w = Identity(p)", weights),
        ("lost = IsNaN(p)  w = Where(lost, zero, p)", np.nan_to_num(weights)),
        ("w = Mul(p, p)", weights**2),
    ):
        body = onnx.parser.parse_graph(f"""g (int64 i, bool c, {name}[] q, {name}[] k, {name}[] v,
            {name}[] mask) => (bool c, {name}[] y, {name}[] k, {name}[] v, {name}[] mask)
            <{name} zero = {{0}}> {{ t = Transpose<perm=[0, 1, 3, 2]>(k)  s = MatMul(q, t)
            m = Add(s, mask)  p = Softmax(m)  {ending}  y = MatMul(w, v) }}""")
        once = case("Loop", Constant(np.array(1)), None, q, k, v, mask, body=body, outputs=4)
        once.gives((expected @ v).astype(dtype), k, v, mask)
