"""What the cases of convolutions and matrix products share."""

from typing import Any

import numpy as np
from suite import Array, Constant, Suite


def check_product(case: Suite, op: str, x: Array, *rest: Array, **attributes: Any) -> None:
    """With weights that are packed at load, and with weights that are inputs."""
    wide = (value.astype(np.float64) for value in (x, *rest))
    answer = case(op, *wide, **attributes).reference()[0].astype(x.dtype)
    case(op, x, *map(Constant, rest), **attributes).gives(answer)
    case(op, x, *rest, **attributes).gives(answer, dynamic_only=True)


def quarters(case: Suite, dtype: Any, *shape: int) -> Array:
    """Their sums are exact in float32, so only the last rounding is left."""
    return (case.whole(-4, 5, *shape) / 4).astype(dtype)
