"""NonMaxSuppression and Unique, whose sizes depend on their data."""

import numpy as np
from suite import Array, Constant, Suite, floats, ints


def _greedy(boxes: Array, scores: Array, most: int, overlap: float, floor: float) -> Array:
    """NonMaxSuppression, one box at a time."""
    rows = []
    for image, kind in np.ndindex(scores.shape[:2]):
        corners = boxes[image].reshape(-1, 2, 2)
        low, high = corners.min(1), corners.max(1)
        areas = (high - low).prod(1)
        left = np.argsort(-scores[image, kind], kind="stable")
        left = left[scores[image, kind, left] > floor]
        for _ in range(most):
            if left.size == 0:
                break
            best, left = left[0], left[1:]
            rows.append((image, kind, best))
            sides = np.minimum(high[best], high[left]) - np.maximum(low[best], low[left])
            both = sides.clip(0).prod(1)
            with np.errstate(invalid="ignore"):
                left = left[~(both / (areas[best] + areas[left] - both) > np.float32(overlap))]
    return np.array(rows, np.int64).reshape(-1, 3)


def _boxes(case: Suite, images: int, count: int, reach: int) -> Array:
    """Whole coordinates keep areas exact. Some boxes are flipped, and some are flat."""
    first = case.whole(-reach, reach, images, count, 2, dtype=np.float32)
    return np.concatenate([first, first + case.whole(-9, 20, *first.shape, dtype=np.float32)], -1)


def _suppresses(
    case: Suite, boxes: Array, scores: Array, most: int, overlap: float, floor: float
) -> None:
    limits = np.array([most]), np.array([overlap], np.float32), np.array([floor], np.float32)
    case("NonMaxSuppression", boxes, scores, *limits).gives(
        _greedy(boxes, scores, most, overlap, floor), dynamic_only=True
    )


def suppression_is_greedy_and_stable(case: Suite) -> None:
    for count in (1, 33, 700):
        scores = case.whole(-20, 20, 2, 3, count, dtype=np.float32)
        boxes = _boxes(case, 2, count, 20)
        for most, floor in ((2**63 - 1, -np.inf), (9, -5), (0, 0), (-1, 0), (9, 99)):
            _suppresses(case, boxes, scores, most, 0.25, floor)


def suppression_follows_a_long_chain(case: Suite) -> None:
    """Each box overlaps the next alone, so whether the last one stays depends on all others."""
    left = np.arange(1500, dtype=np.float32)
    boxes = np.stack([0 * left, left, 0 * left + 1, left + 2], -1)[None]
    boxes[0, 0, 1] = 0.5
    scores = -left[None, None]
    scores[0, 0, 0] = np.nan
    _suppresses(case, boxes, scores, 2000, 0.3, -np.inf)


def suppression_carries_across_tiles(case: Suite) -> None:
    """With 64 lines a tile holds 1024 boxes. Copies of one box fill most of the first."""
    scores, boxes = case.normal(2, 32, 1200), _boxes(case, 2, 1200, 12)
    for image, count in enumerate((1020, 900)):
        copies = case.random.permutation(1200)[:count]
        boxes[image, copies] = (0, 0, 3, 3)
        scores[image][:, copies] += 20
    scores[:, 1:, 20:] = -9
    _suppresses(case, boxes, scores, 170, 0.2, -3)


def suppression_drops_nan_only_with_a_threshold(case: Suite) -> None:
    scores, boxes = case.normal(2, 2, 4300), _boxes(case, 2, 4300, 12)
    for line, count in zip(scores.reshape(4, -1), (3900, 4090, 4200, 3700), strict=True):
        line[case.random.permutation(4300)[:count]] = np.nan
    _suppresses(case, boxes, scores, 170, 0.2, -1)
    boxes = boxes[:1, :200]
    scores = case.random.choice(np.array([np.nan, -np.nan, 0, -0.0, -1], np.float32), (1, 2, 200))
    case("NonMaxSuppression", boxes, scores, ints(200), floats(0.5)).gives(
        _greedy(boxes, np.nan_to_num(scores, nan=9), 200, 0.5, -np.inf), dynamic_only=True
    )


def suppression_takes_any_number_of_candidates(case: Suite) -> None:
    """The other lines have none, one and half as many. A score at the threshold is not above it."""
    boxes = _boxes(case, 1, 1000, 60)
    for count in (1, 127, 128, 129, 513, 1000):
        scores = np.zeros((1, 4, 1000), np.float32)
        scores[0, 1, -1] = 1
        for line, passing in ((2, count), (3, count // 2)):
            scores[0, line, case.random.permutation(1000)[:passing]] = case.whole(1, 9, passing)
        _suppresses(case, boxes, scores, 1000, 0.25, 0)
    case("NonMaxSuppression", boxes, scores, ints(5), floats(-1), floats(99)).is_refused(
        "iou_threshold"
    )


def suppression_takes_centres_and_defaults(case: Suite) -> None:
    boxes, scores = np.abs(_boxes(case, 1, 90, 30)), case.normal(1, 2, 90)
    centres, halves = boxes[..., :2], boxes[..., 2:] / 2
    corners = np.concatenate([centres - halves, centres + halves], -1)
    case("NonMaxSuppression", boxes, scores, ints(50), opset=10, center_point_box=1).gives(
        _greedy(corners, scores, 50, 0, -np.inf)
    )
    nothing = np.zeros((0, 3), np.int64)
    case("NonMaxSuppression", boxes, scores).gives(nothing)
    case("NonMaxSuppression", boxes[:, :0], scores[..., :0], ints(5), floats(0.5)).gives(nothing)
    case("NonMaxSuppression", boxes[:, 1:], scores, ints(5)).is_refused("[1, 90, 4]")
    case("NonMaxSuppression", boxes, scores, ints(5), np.array([2], np.float32)).is_refused(
        "iou_threshold"
    )


def _unique(x: Array, axis: int | None, is_sorted: int) -> list[Array]:
    y, firsts, inverse, counts = np.unique(x, True, True, True, axis)
    order = np.arange(firsts.size) if is_sorted else np.argsort(firsts)
    return [y.take(order, axis), firsts[order], np.argsort(order)[inverse.ravel()], counts[order]]


def unique_groups_elements(case: Suite) -> None:
    special = np.array([np.nan, 2, -0.0, np.inf, np.nan, 0, -np.inf, 2], np.float32)
    for x in (case.whole(-300, 300, 7, 190, dtype=np.float32), special, special[:1], special[:0]):
        for is_sorted in (0, 1):
            case("Unique", x, outputs=4, sorted=is_sorted).gives(
                *_unique(x, None, is_sorted), dynamic_only=True
            )


def unique_orders_slices_as_a_dictionary(case: Suite) -> None:
    x = case.whole(-1, 1, 3, 400, 3, dtype=np.int8)
    case("Unique", x, outputs=4, axis=-2).gives(*_unique(x, 1, 1), dynamic_only=True)
    case("Unique", Constant(x), outputs=4, axis=1, sorted=0).gives(
        *_unique(x, 1, 0), dynamic_only=True
    )
    case("Unique", x[:0], outputs=4, axis=1).gives(x[:0, :1], [0], [0] * 400, [400])


def unique_orders_every_kind_of_element(case: Suite) -> None:
    words = np.array(["pear", "", "é", "apple", "pear", "Zoo", "app"], object)
    numbers = np.array([1 + 2j, -1 + 5j, 1 - 2j, 1 + 2j, 0], np.complex64)
    for x in (
        words,
        numbers,
        numbers.astype(np.complex128),
        np.array([True, False, True, True, False]),
    ):
        case("Unique", x, outputs=4).gives(*_unique(x, None, 1), dynamic_only=True)
