"""Padding, slicing, pooling and resampling."""

import itertools
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from suite import Array, Suite, floats, ints

_TRANSFORMATIONS = ("half_pixel", "half_pixel_symmetric", "align_corners", "asymmetric")


def pads_may_exceed_the_input(case: Suite) -> None:
    x = case.normal(3, 1, 4)
    for mode in ("constant", "reflect", "edge", "wrap"):
        padded = np.pad(x, [(1, 2), (2, 0), (9, 7)], mode)
        case("Pad", x, ints(1, 2, 9, 2, 0, 7), mode=mode).gives(padded)


def negative_pads_crop_first(case: Suite) -> None:
    x = case.normal(5, 6)
    for mode in ("constant", "reflect", "edge", "wrap"):
        (answer,) = case("Pad", x[2:, :-1], ints(0, 3, 2, 0), mode=mode).reference()
        case("Pad", x, np.array([-2, 3, 2, -1]), mode=mode).gives(answer)


def slices_clamp_their_ends(case: Suite) -> None:
    x = case.normal(7)
    for start, end, step in itertools.product(
        (-7, -2, 3, 99), (-99, -1, 2, 2**62), (-3, 1, 2**63 - 1)
    ):
        case("Slice", x, ints(start), ints(end), ints(0), ints(step)).gives(x[start:end:step])


def nearest_resizing_rounds_exactly(case: Suite) -> None:
    x = case.normal(8, 9)
    roundings = ("floor", "ceil", "round_prefer_floor", "round_prefer_ceil")
    for transformation, rounding in itertools.product(_TRANSFORMATIONS, roundings):
        options: dict[str, Any] = {
            "coordinate_transformation_mode": transformation,
            "nearest_mode": rounding,
        }
        case("Resize", x, None, floats(2, 0.75), **options).matches_reference()
        case("Resize", x, None, None, ints(5, 36), **options).matches_reference()


def interpolation_matches_the_reference(case: Suite) -> None:
    x = case.normal(2, 11, 20)
    for transformation, mode, antialias in itertools.product(
        _TRANSFORMATIONS, ("linear", "cubic"), (0, 1)
    ):
        options: dict[str, Any] = {
            "coordinate_transformation_mode": transformation,
            "mode": mode,
            "antialias": antialias,
        }
        case("Resize", x, None, floats(1, 1.7, 0.3), **options).matches_reference()
        case(
            "Resize", x, None, None, ints(2, 4, 33), exclude_outside=1, **options
        ).matches_reference()
    pixels = np.array([0, 255, 255, 0, 10], np.uint8)  # The overshoot saturates.
    case("Resize", pixels, None, floats(3), mode="cubic").matches_reference()


def grids_may_reach_far_outside(case: Suite) -> None:
    x, grid = case.normal(2, 2, 4, 5), case.normal(2, 3, 6, 2) * 2
    for mode, padding, align in itertools.product(
        ("nearest", "linear", "cubic"), ("zeros", "border", "reflection"), (0, 1)
    ):
        case(
            "GridSample", x, grid, mode=mode, padding_mode=padding, align_corners=align
        ).matches_reference()


def regions_adapt_their_samples(case: Suite) -> None:
    x, images = case.normal(2, 3, 12, 15), case.whole(0, 2, 6)
    corners = case.normal(6, 2) * 6 + 8
    rois = np.concatenate([corners, corners + abs(case.normal(6, 2)) * 20], 1)
    for mode, ratio, shift in itertools.product(
        ("avg", "max"), (0, 3), ("half_pixel", "output_half_pixel")
    ):
        case(
            "RoiAlign",
            x,
            rois,
            images,
            mode=mode,
            sampling_ratio=ratio,
            spatial_scale=0.5,
            output_height=2,
            output_width=3,
            coordinate_transformation_mode=shift,
        ).matches_reference()


def regions_far_larger_than_the_image_keep_all_their_samples(case: Suite) -> None:
    x = case.normal(1, 2, 5, 6) - 3  # So that a sample outside the image wins a maximum.
    rois = np.array(
        [[-150, -99, 260, 170], [1, -300, 4, 3], [0, 0, 500, 4], [40, 0, 300, 4], [3, 3, 1, 1]],
        np.float32,
    )
    for mode, shift in itertools.product(("avg", "max"), ("half_pixel", "output_half_pixel")):
        options: dict[str, Any] = {"mode": mode, "coordinate_transformation_mode": shift}
        some = rois[:4] if shift == "half_pixel" else rois  # ONNX Runtime refuses a negative size.
        images = np.zeros(len(some), np.int64)
        node = case("RoiAlign", x, some, images, opset=16, output_width=2, **options)
        node.gives(*node.runtime_answers(), rtol=1e-4)
    vast = np.array([[-1e9, -1e9, 1e9, 1e9]], np.float32)
    case("RoiAlign", x, vast, np.array([0])).gives(np.zeros((1, 2, 1, 1), np.float32))


def region_bins_round_outwards(case: Suite) -> None:
    x = case.normal(2, 3, 8, 9)
    rois = np.array([[1, 2, 1, 10, 6], [0, 40, 40, 50, 50]], np.float32)
    answer = np.zeros((2, 3, 2, 2), np.float32)  # The second region misses the image.
    for i, rows in enumerate([slice(1, 3), slice(2, 4)]):
        for j, columns in enumerate([slice(1, 4), slice(3, 6)]):
            answer[0, :, i, j] = x[1, :, rows, columns].max((1, 2))
    case("MaxRoiPool", x, rois, pooled_shape=[2, 2], spatial_scale=0.5).gives(answer)


def pools_leave_out_their_padding(case: Suite) -> None:
    x = case.whole(-9, -1, 2, 3, 9, 10, dtype=np.float32)
    options: dict[str, Any] = {
        "kernel_shape": [3, 2],
        "strides": [2, 3],
        "dilations": [1, 2],
        "pads": [1, 1, 2, 0],
    }

    def windows(image: Array, fill: float) -> Array:
        padded = np.pad(image, [(0, 0), (0, 0), (1, 2), (1, 0)], constant_values=fill)
        view = sliding_window_view(padded, (3, 3), (2, 3))[:, :, ::2, ::3, :, ::2]
        return view.reshape(*view.shape[:4], 6)

    values = windows(x, np.nan)
    case("AveragePool", x, **options).gives(np.nanmean(values, -1))
    case("AveragePool", x, count_include_pad=1, **options).gives(np.nansum(values, -1) / 6)
    first = np.nanargmax(values, -1)[..., None]
    row_major = np.arange(x.size).reshape(x.shape)
    for order, positions in enumerate([row_major, row_major.reshape(2, 3, 10, 9).swapaxes(2, 3)]):
        case("MaxPool", x, outputs=2, storage_order=order, **options).gives(
            np.nanmax(values, -1), np.take_along_axis(windows(positions, 0), first, -1)[..., 0]
        )


def windows_may_be_far_larger_than_the_image(case: Suite) -> None:
    x = case.normal(2, 2, 5, 7)
    windows: list[dict[str, Any]] = [
        {"kernel_shape": [1280, 1280], "strides": [1280, 1280], "ceil_mode": 1},
        {"kernel_shape": [1280, 9], "strides": [1280, 4]},
        {"kernel_shape": [900, 2], "strides": [2, 2], "auto_pad": "SAME_LOWER"},
        {"kernel_shape": [99, 40], "strides": [3, 9], "pads": [97, 30, 5, 33], "ceil_mode": 1},
        {"kernel_shape": [70, 70], "dilations": [2, 3], "pads": [69, 69, 69, 69], "ceil_mode": 1}
        | {"strides": [3, 90]},
    ]
    for window in windows:
        for node in (
            case("AveragePool", x, opset=19, **window),
            case(
                "AveragePool",
                x,
                opset=19,
                count_include_pad=int("dilations" not in window),
                **window,
            ),
            case("LpPool", x, opset=19, **window),
            case("MaxPool", x, opset=19, outputs=2, **window),
        ):
            node.gives(*node.runtime_answers(), dynamic_only=True)
    # Visiting each tap of this one would never end.
    vast: dict[str, Any] = {"kernel_shape": [2**30] * 2, "auto_pad": "SAME_UPPER"}
    case("MaxPool", x, **vast).gives(np.broadcast_to(x.max((2, 3), keepdims=True), x.shape))
    case("AveragePool", x, **vast).gives(np.broadcast_to(x.mean((2, 3), keepdims=True), x.shape))


def only_a_dilated_average_counts_taps_beyond_the_padding(case: Suite) -> None:
    x = np.ones((1, 1, 8), np.float32)
    window: dict[str, Any] = {
        "kernel_shape": [3],
        "strides": [2],
        "ceil_mode": 1,
        "count_include_pad": 1,
    }
    case("AveragePool", x, **window).gives(np.float32([[[1, 1, 1, 1]]]))  # As PyTorch's does.
    case("AveragePool", x, dilations=[2], **window).matches_reference()


def local_response_spans_channels(case: Suite) -> None:
    x = case.normal(2, 6, 3)
    for size in (1, 4, 15):
        padded = np.pad(x**2, [(0, 0), ((size - 1) // 2, size // 2), (0, 0)])
        sums = sliding_window_view(padded, size, 1).sum(-1)
        case("LRN", x, size=size, alpha=0.5).gives(x / (1 + 0.5 / size * sums) ** 0.75)
