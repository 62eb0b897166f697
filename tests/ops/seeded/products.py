"""Convolutions and matrix products of other types and shapes than the matrix units take."""

import numpy as np
from product_check import check_product, quarters
from suite import BFLOAT16, Suite


def other_types_multiply_too(case: Suite) -> None:
    for dtype in (BFLOAT16, np.float64, np.int32, np.uint64):
        a, b = case.whole(0, 4, 35, 21, dtype=dtype), case.whole(0, 4, 21, 10, dtype=dtype)
        check_product(case, "MatMul", a, b)


def thin_products_need_no_tiles(case: Suite) -> None:
    for left, right in [
        ((300,), (300, 9)),
        ((2, 9, 70), (70,)),
        ((5, 0), (0, 3)),
        ((5, 1), (1, 3)),
    ]:
        check_product(
            case, "MatMul", quarters(case, np.float32, *left), quarters(case, np.float32, *right)
        )
    x = quarters(case, np.float32, 2, 8, 19, 15)
    check_product(case, "Conv", x, quarters(case, np.float32, 8, 1, 3, 3), group=8, pads=[1] * 4)
    check_product(case, "Conv", x, quarters(case, np.float32, 16, 1, 5, 5), group=8, strides=[2, 2])
    w = quarters(case, np.float32, 8, 2, 3, 3)
    check_product(case, "ConvTranspose", x[:, :, :4, :5], w, strides=[2, 3], dilations=[2, 2])
