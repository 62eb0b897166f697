"""Sorts, scans, scatters and reductions, at sizes beyond one block and one workgroup."""

import numpy as np
from suite import BFLOAT16, Array, Constant, Suite, ints

_LENGTHS = (1, 2, 3, 16, 17, 257, 5003)


def top_k_keeps_the_first_of_a_long_axis(case: Suite) -> None:
    x = case.whole(-50, 50, 3, 1237, 2, dtype=np.float32)
    for k in (1, 2, 3, 7, 64, 100, 700):
        order = np.argsort(-x, axis=1, kind="stable")[:, :k]
        top = case("TopK", x, np.array([k]), outputs=2, axis=1)
        top.gives(np.take_along_axis(x, order, 1), order, dynamic_only=True)


def _top(case: Suite, x: Array, k: int, largest: int, *, dynamic_only: bool = True) -> None:
    """Along the last axis. The dense ranks put NaN last, and take the two zeros as equal."""
    ranks = np.unique(x.astype(np.float64), return_inverse=True)[1].reshape(x.shape)
    order = np.argsort(-ranks if largest else ranks, kind="stable")[..., :k]
    case("TopK", x, ints(k), outputs=2, largest=largest).gives(
        np.take_along_axis(x, order, -1), order, rtol=0, dynamic_only=dynamic_only
    )


def top_k_of_a_few_crosses_every_bucket_size(case: Suite) -> None:
    """Also the lengths at which a sort takes another pass, and ties that span all buckets."""
    for length, k in ((15, 2), (16, 2), (17, 2), (95, 3), (96, 3), (257, 9), (4099, 2), (9001, 65)):
        _top(case, case.whole(-9, 9, 2, length, dtype=np.float32), k, length % 2)
    _top(case, case.whole(-999, 999, 1, 25_000, dtype=np.float32), 300, 1, dynamic_only=False)
    _top(case, case.whole(-99, 99, 70, 1000, dtype=np.float32), 100, 1)


def top_k_finds_winners_that_share_a_bucket(case: Suite) -> None:
    """Here 1,000 keys are dealt into 63 buckets, of which the last 8 are one short."""
    for first in (0, 62):
        x = np.zeros(1000, np.float32)
        x[first::63] = 1
        _top(case, x, 5, 1)
    ramp = np.arange(1000, dtype=np.float32)
    _top(case, np.stack([ramp, -ramp, 0 * ramp]), 5, 1)


def top_k_of_a_few_orders_the_extremes_of_every_type(case: Suite) -> None:
    lines = []
    for dtype in (np.float32, np.float16, BFLOAT16, np.float64):
        # A line for each pair of neighbours in the order, so that each pair decides a result.
        pairs = [(np.nan, -np.nan), (np.nan, np.inf), (0.0, -0.0), (-1, -2), (-np.inf, -1), (1, -1)]
        lines.append(np.array([case.random.choice(pair, 41) for pair in pairs]).astype(dtype))
    for whole in (np.int8, np.uint8, np.int16, np.uint16, np.int32, np.uint32):
        low, high = np.iinfo(whole).min, np.iinfo(whole).max
        mixed = case.random.choice([low, low + 1, 0, high // 2 + 1, high - 1, high], 41)
        lines.append(np.array([mixed, [low] * 41, [high] * 41], whole))
    for x in lines:
        for k, largest in ((1, 1), (5, 0), (5, 1)):
            _top(case, x, k, largest)


def sorting_is_stable(case: Suite) -> None:
    for length in _LENGTHS:
        x = case.whole(-20, 20, 2, length, 3, dtype=np.float32)
        for largest in (0, 1):
            order = np.argsort(-x if largest else x, 1, kind="stable")
            case("TopK", x, np.array([length]), outputs=2, axis=1, largest=largest).gives(
                np.take_along_axis(x, order, 1), order
            )


def nan_is_the_greatest(case: Suite) -> None:
    x = np.array([1, np.nan, -np.inf, np.inf, np.nan], np.float32)
    order = np.array([1, 4, 3, 0, 2])
    case("TopK", x, ints(5), outputs=2).gives(x[order], order)
    case("ArgMax", x, keepdims=0).gives(1)
    case("ReduceMax", x, keepdims=0).gives(x[1])


def scans_carry_across_blocks(case: Suite) -> None:
    axis = Constant(np.array(0))
    for length in _LENGTHS:
        x = case.whole(-(2**40), 2**40, length, 3)
        case("CumSum", x, axis).gives(x.cumsum(0))
        case("CumSum", x, axis, exclusive=1, reverse=1).gives(x[::-1].cumsum(0)[::-1] - x)
    signs = case.random.choice([-1, 1], 700).astype(np.int32)
    case("CumProd", signs, axis).gives(signs.cumprod(dtype=np.int32))
    ones = np.ones(4000, np.float16)  # A running float16 total would stop at 2048.
    case("CumSum", ones, axis).gives(np.arange(1, 4001).astype(np.float16))


def selections_keep_their_order(case: Suite) -> None:
    for length in _LENGTHS:
        x = case.whole(-1, 2, 2, length, dtype=np.float32)
        case("NonZero", x).gives(np.array(np.nonzero(x)))
        case("Compress", x, x[0] > 0, axis=-1).gives(x[:, x[0] > 0])
    case("NonZero", np.zeros((3, 4), np.float32)).gives(np.zeros((2, 0), np.int64))


def duplicate_updates_apply_in_order(case: Suite) -> None:
    data, updates = case.normal(40, 7, 3), case.normal(60, 50, 3)
    tuples = np.stack([case.whole(-40, 40, 60, 50), case.whole(-7, 7, 60, 50)], -1)
    last = data.copy()
    for place in np.ndindex(60, 50):
        last[tuple(tuples[place])] = updates[place]
    case("ScatterND", data, tuples, updates).gives(last, rtol=0)
    case("ScatterND", data, Constant(tuples), updates).gives(last, rtol=0)
    for name, function in {"add": np.add, "max": np.maximum, "min": np.minimum}.items():
        result = data.copy()
        function.at(result, (tuples[..., 0], tuples[..., 1]), updates)
        case("ScatterND", data, tuples, updates, reduction=name).gives(result, rtol=0)


def scatters_may_cover_a_corner(case: Suite) -> None:
    data, updates = case.whole(-9, 9, 4, 300, 5), case.whole(-3, 4, 3, 2000, 2)
    indices = case.whole(-300, 300, 3, 2000, 2, dtype=np.int32)
    rows, _, columns = np.indices(indices.shape)
    for name, function in {"add": np.add, "mul": np.multiply}.items():
        result = data.copy()
        function.at(result, (rows, indices, columns), updates)
        case("ScatterElements", data, indices, updates, axis=1, reduction=name).gives(result)


def ties_go_to_the_first_or_the_last(case: Suite) -> None:
    x = case.whole(0, 50, 3, 70_000, dtype=np.int8)
    case("ArgMax", x, axis=1, keepdims=0).gives(x.argmax(1))
    case("ArgMin", x, axis=1, keepdims=0, select_last_index=1).gives(69_999 - x[:, ::-1].argmin(1))


def reductions_take_any_axes(case: Suite) -> None:
    x = case.normal(5, 300, 3, 70).round(1) + 1  # Tenths compress, for the GPU check's archive.
    for axes in [(1,), (3,), (0, 2), (3, 1), (0, 1, 2, 3)]:
        case("ReduceMean", x, ints(*axes), keepdims=0).gives(
            x.mean(axes, np.float64).astype(x.dtype)
        )
    case("ReduceLogSumExp", x * 500, ints(-1)).gives(
        np.logaddexp.reduce(x * 500, -1, keepdims=True)
    )
    case("ReduceMean", np.full(9, 2**30, np.int32), keepdims=0).gives(np.int32(2**30))
    case("ReduceSumSquare", x[0, 0], noop_with_empty_axes=1).gives(x[0, 0] ** 2)


def einsum_follows_numpy(case: Suite) -> None:
    equations: dict[str, list[tuple[int, ...]]] = {
        "ij,jk,kl->li": [(3, 4), (4, 5), (5, 2)],
        "b...ij, ...jk -> ...bik": [(2, 3, 1, 4, 5), (1, 6, 5, 2)],
        "ii": [(4, 4)],
        "iij,k->j": [(3, 3, 2), (5,)],
        "bA": [(2, 3)],
        ",i->i": [(), (3,)],
        "bhqd,bhkd->bhqk": [(2, 3, 33, 17), (2, 3, 40, 17)],
    }
    for equation, shapes in equations.items():
        inputs = [case.normal(*shape) for shape in shapes]
        case("Einsum", *inputs, equation=equation).gives(np.einsum(equation, *inputs))
