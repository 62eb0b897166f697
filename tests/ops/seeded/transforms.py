"""Fourier transforms, mel filters, deformable convolutions and determinants."""

import itertools
from typing import Any

import numpy as np
from suite import Array, Constant, Suite


def _scalar(value: float, dtype: type = np.int64) -> Constant:
    return Constant(np.array(value, dtype))


def _complex(x: Array) -> Array:
    return np.asarray(x.astype(np.float64) @ np.array([1, 1j])[: x.shape[-1]])


def _parts(z: Array, dtype: type = np.float32) -> Array:
    return np.stack([z.real, z.imag], -1).astype(dtype)


def dft_takes_every_length(case: Suite) -> None:
    """The last is a prime whose square overflows int32."""
    for length in (1, 2, 61, 67, 360, 1001, 4096, 46_349):
        x = case.normal(2 if length < 4096 else 1, length, 2) / np.float32(length**0.5)
        case("DFT", x).gives(_parts(np.fft.fft(_complex(x))), dynamic_only=length not in (67, 360))


def dft_is_as_precise_as_its_type(case: Suite) -> None:
    x = case.normal(3, 134, 2, dtype=np.float64)
    y = _parts(np.fft.ifft(_complex(x)), np.float64)
    case("DFT", x, inverse=1).gives(y, rtol=1e-12, dynamic_only=True)
    half = case.normal(2, 60, 1, dtype=np.float16)
    case("DFT", half).gives(_parts(np.fft.fft(_complex(half)), np.float16), dynamic_only=True)


def dft_pads_crops_and_mirrors(case: Suite) -> None:
    real, x = case.normal(20, 3, 1), case.normal(20, 3, 2)
    for length in (15, 48):
        size = np.array(length, np.int32)
        case("DFT", real, size, _scalar(-3), onesided=1).gives(
            _parts(np.fft.rfft(real[..., 0], length, 0)), dynamic_only=True
        )
        case("DFT", x, size, opset=17, axis=0, inverse=1, onesided=1).gives(
            _parts(np.fft.irfft(_complex(x), length, 0))[..., :1], dynamic_only=True
        )
    case("DFT", x[:0]).gives(x[:0])
    case("DFT", x, np.array(0)).is_refused("dft_length")
    case("DFT", x, None, np.array(-1)).is_refused("last axis")
    case("DFT", case.normal(2, 4, 3)).is_refused("last axis")


def stft_slides_a_window(case: Suite) -> None:
    def frames(x: Array) -> Array:
        return np.lib.stride_tricks.sliding_window_view(_complex(x), 40, 1)[:, ::7]

    real, x, window = case.normal(2, 300, 1), case.normal(2, 300, 2), case.normal(40)
    case("STFT", real, _scalar(7), window).gives(_parts(np.fft.rfft(frames(real).real * window)))
    case("STFT", x, _scalar(7), None, _scalar(40), onesided=0).gives(_parts(np.fft.fft(frames(x))))
    one_side = _parts(np.fft.fft(frames(x))[..., :21])
    case("STFT", x, _scalar(7), None, Constant(np.array([40]))).gives(one_side)
    case("STFT", real, np.array(0), window).is_refused("frame_step")
    case("STFT", real, np.array(7), window, np.array(41)).is_refused("frame_length")
    case("STFT", real[:, :39], np.array(7), window).is_refused("only 39")


def mel_filters_are_triangles(case: Suite) -> None:
    for bins, length, rate, low, high in ((80, 400, 16000, 0, 8000), (23, 1023, 44100, 125, 7600)):
        sizes = [np.array(size) for size in (bins, length, rate)]
        edges = [np.array(hertz, np.float64) for hertz in (low, high)]
        case("MelWeightMatrix", *sizes, *edges).matches_reference()
    constants = [Constant(x) for x in sizes + edges]
    case("MelWeightMatrix", *constants, output_datatype=11).matches_reference()


def deformable_convolution_has_groups_of_both_kinds(case: Suite) -> None:
    x, w, bias = case.normal(2, 6, 6, 5), case.normal(4, 3, 2, 3), case.normal(4)
    offsets, mask = 2 * case.normal(2, 36, 3, 6), case.normal(2, 18, 3, 6)
    window: dict[str, Any] = {"strides": [2, 1], "dilations": [2, 1], "pads": [1, 2, 0, 1]}
    case(
        "DeformConv", x, w, offsets, bias, mask, group=2, offset_group=3, **window
    ).matches_reference()
    case("DeformConv", x, w, offsets, group=2, offset_group=3).is_refused("[2, 36, 5, 3]")


def deformable_convolution_takes_any_rank(case: Suite) -> None:
    """Offsets of a half along each axis give the mean of a plain convolution's neighbours."""
    for extents, kernel in (((300,), (3,)), ((5, 1, 6), (2, 1, 3))):
        rank = len(extents)
        x, w = case.normal(1, 2, *extents), case.normal(5, 2, *kernel)
        plain = case("Conv", x, w, pads=[0] * rank + [1] * rank).reference()[0]
        corners = itertools.product((slice(-1), slice(1, None)), repeat=rank)
        y = np.mean([plain[:, :, *corner] for corner in corners], 0)
        offsets = np.full((1, rank * w[0, 0].size, *y.shape[2:]), 0.5, np.float32)
        case("DeformConv", x, w, offsets).gives(y)


def determinants_are_pivoted(case: Suite) -> None:
    for shape in ((1, 1), (2, 150, 3, 3), (2, 70, 70), (3, 0, 0), (0, 2, 2)):
        x = case.normal(*shape) / 4
        x[..., :1, :1] = 0
        case("Det", x).gives(np.linalg.det(x))
    singular = np.array([[0, 1, 2], [0, 3, 4], [0, 5, 7]], np.float32)
    swap = np.eye(3, dtype=np.float32)[[1, 0, 2]]
    case("Det", np.stack([singular, swap, swap * np.nan])).gives(
        np.array([0, -1, np.nan], np.float32), rtol=0, dynamic_only=True
    )
    case("Det", case.normal(2, 3)).is_refused("square")


def determinants_outlast_their_partial_products(case: Suite) -> None:
    diagonals = np.array([[1e30, -1e30, 1e-30, 3e-30], [1e-30, 1e-30, 1e30, 2e30]], np.float32)
    x = diagonals[:, None] * np.eye(4, dtype=np.float32)
    case("Det", x).gives(np.array([-3, 2], np.float32), rtol=1e-4)
