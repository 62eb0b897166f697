"""What a run gives or why it is refused, and how two such outcomes may differ."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

import radeonml

Array: TypeAlias = NDArray[Any]
Feed: TypeAlias = Mapping[str, Array]
Outcome: TypeAlias = list[Any] | radeonml.Error


def outcome_of(model: radeonml.Model, feed: Feed) -> Outcome:
    try:
        return model.run(None, feed)
    except radeonml.Error as error:
        return error


def fresh_outcome(source: bytes, context: radeonml.Context, feed: Feed) -> Outcome:
    with radeonml.Model(source, context) as model:
        return outcome_of(model, feed)


def _are_identical(a: Any, b: Any) -> bool:
    if isinstance(a, list):
        return len(a) == len(b) and all(map(_are_identical, a, b))
    if not isinstance(a, np.ndarray):
        return bool(a == b)
    if (a.shape, a.dtype) != (b.shape, b.dtype):
        return False
    return bool(np.array_equal(a, b)) if a.dtype == object else a.tobytes() == b.tobytes()


def _are_close(a: Array, b: Array) -> bool:
    if a.shape != b.shape or a.dtype.kind != "f":
        return _are_identical(a, b)
    # The error of a sum grows with its terms, however small the sum is.
    largest = np.abs(b[np.isfinite(b)]).max(initial=1)
    return np.allclose(a, b, rtol=1e-3, atol=2e-4 * largest, equal_nan=True)


def _describe(outcome: Outcome) -> str:
    return f"is refused ({outcome})" if isinstance(outcome, radeonml.Error) else "runs"


def difference(ours: Outcome, theirs: Outcome, *, in_bits: bool) -> str | None:
    """Two refusals agree if they have one status, unless that admits a defect."""
    if isinstance(ours, radeonml.Error) or isinstance(theirs, radeonml.Error):
        a, b = (x.status if isinstance(x, radeonml.Error) else None for x in (ours, theirs))
        agree = a == b != radeonml.Status.INTERNAL
        return None if agree else f"it {_describe(ours)}, and the other {_describe(theirs)}"
    for index, (x, y) in enumerate(zip(ours, theirs, strict=True)):
        if not (_are_identical if in_bits else _are_close)(x, y):
            if not isinstance(x, np.ndarray) or x.shape != y.shape or x.dtype.kind not in "fi":
                return f"output {index} is {x!r:.200}, and the other's is {y!r:.200}"
            return f"output {index}, of shape {x.shape}, is off by up to {np.abs(x - y).max():.3g}"
    return None
