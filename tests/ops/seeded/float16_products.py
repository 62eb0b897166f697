"""Products that every schedule can run, matrix units included, at sizes that fit no tile."""

from typing import Any

import numpy as np
from product_check import check_product, quarters
from suite import Array, Case, Constant, Suite, floats


def convolutions(case: Suite) -> None:
    layers: list[tuple[tuple[int, ...], tuple[int, ...], dict[str, Any]]] = [
        ((2, 5, 13, 11), (7, 5, 3, 3), {"pads": [1, 0, 2, 1]}),
        ((1, 19, 17, 9), (67, 19, 3, 2), {"strides": [2, 3], "dilations": [2, 1]}),
        ((2, 16, 21), (12, 8, 5), {"group": 2, "strides": [2], "auto_pad": "SAME_LOWER"}),
    ]
    for image, weights, attributes in layers:
        operands = (quarters(case, np.float16, *shape) for shape in (image, weights, weights[:1]))
        check_product(case, "Conv", *operands, **attributes)


def transposed_convolutions(case: Suite) -> None:
    x, w = quarters(case, np.float16, 1, 6, 5, 7), quarters(case, np.float16, 6, 5, 3, 4)
    check_product(
        case, "ConvTranspose", x, w, strides=[2, 3], pads=[1, 0, 0, 2], output_padding=[1, 0]
    )


def matrix_products(case: Suite) -> None:
    for left, right in [((3, 1, 37, 45), (2, 45, 21)), ((150, 64), (64, 72))]:
        check_product(
            case, "MatMul", quarters(case, np.float16, *left), quarters(case, np.float16, *right)
        )
    a, b, c = (quarters(case, np.float16, *shape) for shape in [(33, 9), (18, 33), (18,)])
    check_product(case, "Gemm", a, b, c, transA=1, transB=1, alpha=0.5, beta=2.0)


def whole_packs(case: Suite) -> None:
    """Operands in eights are copied as they lie. This is deeper than any pipeline."""
    a, b = quarters(case, np.float16, 131, 168), quarters(case, np.float16, 168, 128)
    check_product(case, "MatMul", a, b)


def odd_number_of_units(case: Suite) -> None:
    """A wide tile that two warps cannot halve, of operands that must be computed."""
    a, b = quarters(case, np.float16, 9, 20), quarters(case, np.float16, 20, 120)
    case("MatMul", a, Constant(b)).gives(a @ b, dynamic_only=True)


def shallow_products(case: Suite) -> None:
    """Fewer stages than a pipeline holds."""
    for depth in (2, 40):
        a, b = quarters(case, np.float16, 2, 19, depth), quarters(case, np.float16, 2, depth, 40)
        check_product(case, "MatMul", a, b)


def deep_and_small(case: Suite) -> None:
    """With split-K, the last pass is partly or wholly past the end of K."""
    for rows, depth, columns in [(3, 70, 5), (37, 1064, 20), (250, 136, 270)]:
        a, b = quarters(case, np.float16, rows, depth), quarters(case, np.float16, depth, columns)
        product = a.astype(np.float64) @ b.astype(np.float64)
        case("MatMul", a, Constant(b)).gives(product.astype(np.float16))


def patches(case: Suite) -> None:
    """Windows of several shapes. An image of open size gets the largest halo tiles."""
    layers: list[tuple[tuple[int, ...], tuple[int, ...], dict[str, Any]]] = [
        ((2, 19, 19, 21), (3, 19, 3, 3), {"pads": [1, 1, 1, 1]}),
        ((1, 6, 23, 29), (10, 3, 2, 5), {"pads": [0, 3, 1, 0], "group": 2}),
    ]
    for image, weights, attributes in layers:
        operands = (quarters(case, np.float16, *shape) for shape in (image, weights, weights[:1]))
        check_product(case, "Conv", *operands, **attributes)


def upsample_phases(case: Suite) -> None:
    """Enlarged channels before a skip connection, and alone."""

    def layer(dtype: Any, low: Array, skip: Array, w: Array) -> Case:
        image = case("Resize", low.astype(dtype), None, floats(1, 1, 2, 2))
        if skip.size:
            image = image.then("Concat", skip.astype(dtype), axis=1)
        return image.then("Conv", Constant(w.astype(dtype)), pads=[1, 1, 1, 1])

    for low, skip, filters in [(32, 24, 40), (19, 0, 3)]:
        shapes = (2, low, 9, 19), (2, skip, 18, 38), (filters, low + skip, 3, 3)
        operands = [quarters(case, np.float16, *shape) for shape in shapes]
        answer = layer(np.float32, *operands).runtime_answers()[0]
        layer(np.float16, *operands).gives(answer.astype(np.float16))


def layer_of_a_unet(case: Suite) -> None:
    """Upsampling and joining before a convolution, and pooling after it, all in one kernel."""
    low, skip = quarters(case, np.float16, 1, 8, 10, 11), quarters(case, np.float16, 1, 27, 20, 22)
    w, b = quarters(case, np.float16, 61, 35, 3, 3), quarters(case, np.float16, 61)

    def layer(dtype: Any) -> Case:
        return (
            case("Resize", low.astype(dtype), None, floats(1, 1, 2, 2))
            .then("Concat", skip.astype(dtype), axis=1)
            .then("Conv", Constant(w.astype(dtype)), Constant(b.astype(dtype)), pads=[1, 1, 1, 2])
            .then("Relu")
            .then("MaxPool", kernel_shape=[2, 2], strides=[2, 2])
        )

    layer(np.float16).gives(layer(np.float32).runtime_answers()[0].astype(np.float16))
