"""Every shape of tile on matrix units. Each has its own swizzle, and its own share for a warp."""

import numpy as np
from product_check import quarters
from suite import Constant, Suite


def widths(case: Suite) -> None:
    for columns in (*range(8, 129, 8), 264):
        # Packs of the first depth are copied, and those of the second are computed.
        for depth in (168, 75) if columns % 32 == 8 or columns > 96 else (168,):
            a = quarters(case, np.float16, 2067, depth)  # Enough rows for the largest tiles.
            b = quarters(case, np.float16, depth, columns)
            product = a.astype(np.float64) @ b.astype(np.float64)
            case("MatMul", a, Constant(b)).gives(product.astype(np.float16))
