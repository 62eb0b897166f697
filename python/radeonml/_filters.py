"""Denoising and upscaling of frames."""

import ctypes
import os
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike

from . import _abi, _images
from ._context import Context, place_of
from ._dlpack import SupportsDLPack
from ._elements import Array
from ._errors import Error
from ._handle import Handle, Owner
from ._library import c_path, decode, lib
from ._tensor import Tensor, allocate

Image: TypeAlias = ArrayLike | SupportsDLPack
Progress: TypeAlias = Callable[[float], object]
Model: TypeAlias = str | os.PathLike[str] | bytes | None
# In the order of the C enumerations.
Quality: TypeAlias = Literal["fast", "balanced", "high"]
Content: TypeAlias = Literal["color", "albedo", "normal", "lightmap", "directional"]
Transfer: TypeAlias = Literal["linear", "srgb", "tone_map", "pu", "log", "signed"]


def _position(name: str, value: str, choices: object) -> int:
    if value not in get_args(choices):
        raise ValueError(f"{name} is {value!r}, and not one of {get_args(choices)}")
    return get_args(choices).index(value)


@dataclass(frozen=True)
class FilterInfo:
    """The C interface's `rml_filter_info`."""

    scale: int
    takes_albedo: bool
    takes_normal: bool
    guides_are_optional: bool
    overlap: int
    alignment: int
    untileable: str
    num_tiles: int
    """Of the last frame."""
    device_bytes: int
    """That the last frame needed."""
    uses_matrix_units: bool
    """Whether the last frame's convolutions ran on them."""
    weights: str
    """Intel's name for those that the last frame took, if they are Intel's."""


class _Reporter:
    """Carries an exception of the progress callback round the library, which it cannot cross."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self.error: BaseException | None = None

    def __call__(self, fraction: float, _: int | None) -> bool:
        try:
            self._progress(fraction)
        except BaseException as error:
            self.error = error
        return self.error is None


def pointer_to(image: Tensor | Array) -> Any:
    return ctypes.pointer(_images.describe(image))


def filter_options(
    model: Model, transfer: Transfer | None, max_memory_bytes: int, ldr: bool
) -> _abi.FilterOptions:
    if not 0 <= max_memory_bytes < 2**64:
        raise ValueError(f"max_memory_bytes is {max_memory_bytes}")
    options = _abi.FilterOptions(
        max_memory_bytes=max_memory_bytes,
        flags=_abi.RML_FILTER_LDR if ldr else 0,
        transfer=0 if transfer is None else 1 + _position("transfer", transfer, Transfer),
    )
    if isinstance(model, bytes):
        options.model_data, options.model_size = ctypes.c_char_p(model), len(model)
    elif model is not None:
        options.model = c_path(model)
    return options


def _with_tiles(options: _abi.FilterOptions, tile: int, overlap: int | None) -> _abi.FilterOptions:
    if not all(0 <= length < 2**31 for length in (tile, overlap or 0)):
        raise ValueError(f"tile is {tile}, and overlap {overlap}")
    options.tile_size = tile
    options.tile_overlap = _abi.RML_TILE_OVERLAP_NONE if overlap == 0 else overlap or 0
    return options


def for_denoiser(
    options: _abi.FilterOptions, quality: Quality, clean_guides: bool, prefilter: bool, alpha: bool
) -> _abi.FilterOptions:
    options.quality = 1 + _position("quality", quality, Quality)
    options.flags |= (
        _abi.RML_FILTER_CLEAN_GUIDES * bool(clean_guides)
        | _abi.RML_FILTER_PREFILTER_GUIDES * bool(prefilter)
        | _abi.RML_FILTER_DENOISE_ALPHA * bool(alpha)
    )
    return options


class Filter(Owner):
    """What all filters share."""

    _create: Any

    def _open(self, device: str | Context, options: _abi.FilterOptions) -> None:
        self._place = place_of(device)
        handle = Handle(lib.rmlReleaseFilter)
        self._create(self._place.handle, options, handle.out)
        super().__init__(handle)
        self._running: set[int] = set()

    @property
    def context(self) -> Context:
        return self._place.context

    @property
    def info(self) -> FilterInfo:
        if threading.get_ident() in self._running:  # It would wait for its own turn.
            raise RuntimeError("a filter cannot be used from its own progress callback")
        handle, info = self._handle, _abi.FilterInfo()
        lib.rmlGetFilterInfo(handle, info)
        return FilterInfo(
            scale=info.scale,
            takes_albedo=bool(info.takes_albedo),
            takes_normal=bool(info.takes_normal),
            guides_are_optional=bool(info.guides_are_optional),
            overlap=info.overlap,
            alignment=info.alignment,
            untileable=decode(info.untileable),
            num_tiles=info.num_tiles,
            device_bytes=info.device_bytes,
            uses_matrix_units=bool(info.uses_matrix_units),
            weights=decode(info.weights),
        )

    def _filter(
        self,
        frame: _abi.Frame,
        colors: Sequence[Image],
        outs: Sequence[Image | None],
        albedo: Image | None,
        normal: Image | None,
        progress: Progress | None,
        add_up: bool = False,
    ) -> list[Any]:
        scale = self.info.scale
        sources = [_images.input_image(self._place, "color", color) for color in colors]
        guides = {
            name: _images.input_image(self._place, name, value)
            for name, value in {"albedo": albedo, "normal": normal}.items()
            if value is not None
        }
        results = [
            self._enlarged(source, scale) if out is None else out
            for source, out in zip(sources, outs, strict=True)
        ]
        targets = [_images.output_image(self._place, result) for result in results]
        written = [
            x if isinstance(x, Tensor) or _images.is_addressable(x) else _images.dense_copy(x)
            for x in targets
        ]
        first, *others = (
            _abi.Layer(color=pointer_to(source), output=pointer_to(target))
            for source, target in zip(sources, written, strict=True)
        )
        for name, guide in guides.items():
            setattr(frame, name, pointer_to(guide))
        for layer in others:
            layer.part_of = first.color if add_up else None
        frame.color, frame.output = first.color, first.output
        frame.num_layers, frame.layers = len(others), (_abi.Layer * len(others))(*others)
        self._run(frame, progress)
        for target, dense in zip(targets, written, strict=True):
            if dense is not target and not isinstance(target, Tensor):
                target[...] = dense
        return results

    def _enlarged(self, like: Tensor | Array, scale: int) -> Tensor | Array:
        shape = (like.shape[0] * scale, like.shape[1] * scale, *like.shape[2:])
        if isinstance(like, Tensor):
            return allocate(self._place, like._element, shape)
        return np.empty(shape, like.dtype)

    def _run(self, frame: _abi.Frame, progress: Progress | None) -> None:
        reporter = _Reporter(progress) if progress else None
        if reporter:
            frame.progress = _abi.rml_progress_callback(reporter)
        try:
            self._running.add(threading.get_ident())
            lib.rmlRunFilter(self._handle, frame)
        except Error:
            if reporter is None or reporter.error is None:
                raise
        finally:
            self._running.discard(threading.get_ident())
        if reporter and reporter.error:
            raise reporter.error


class _ImageFilter(Filter):
    def __init__(
        self,
        device: str | Context = "auto",
        *,
        model: Model = None,
        transfer: Transfer | None = None,
        max_memory_bytes: int = 0,
        ldr: bool = False,
        tile: int = 0,
        overlap: int | None = None,
    ) -> None:
        """`model` is a network in place of the default one, as a path or as a file's bytes, and
        `transfer` how it takes colour. A frame that needs more than `max_memory_bytes` runs in
        tiles. `ldr` says that colours lie between 0 and 1. With `tile`, any model runs in blended
        tiles of that side, which share `overlap` pixels."""
        options = filter_options(model, transfer, max_memory_bytes, ldr)
        self._open(device, _with_tiles(options, tile, overlap))

    def __call__(
        self,
        color: Image,
        albedo: Image | None = None,
        normal: Image | None = None,
        *,
        out: Image | None = None,
        exposure: float = 0,
        region: tuple[int, int, int, int] | None = None,
        progress: Progress | None = None,
    ) -> Any:
        """Filters an image of shape (height, width[, channels]) into `out`, which may be `color`.

        Without `out`, the result is a new array, or a `Tensor` if `color` is on the device. An
        `exposure` of 0 is measured. A `region` of (x, y, width, height) is all that is written to
        `out`. `progress` is told the part that is done, and may raise an exception to stop the run.
        """
        frame = _abi.Frame(exposure=exposure)
        if region is not None:
            if out is None or min(region) < 0 or max(region) >= 2**32 or 0 in region[2:]:
                raise ValueError("a region needs `out`, and must be a part of the image")
            frame.region = _abi.Region(*region)
        return self._filter(frame, [color], [out], albedo, normal, progress)[0]

    def layers(
        self,
        colors: Sequence[Image],
        albedo: Image | None = None,
        normal: Image | None = None,
        *,
        add_up: bool = False,
        exposure: float = 0,
        progress: Progress | None = None,
    ) -> list[Any]:
        """Filters several images that share their guides. With `add_up`, the others are parts of
        the first, such as its light groups, and their results add up to its result."""
        if len(colors) == 0:
            return []
        frame, outs = _abi.Frame(exposure=exposure), [None] * len(colors)
        return self._filter(frame, colors, outs, albedo, normal, progress, add_up)


class Denoiser(_ImageFilter):
    """Call it on each of a renderer's frames. Any thread may; calls are serialised."""

    _create = lib.rmlCreateDenoiser

    def __init__(
        self,
        device: str | Context = "auto",
        *,
        model: Model = None,
        transfer: Transfer | None = None,
        max_memory_bytes: int = 0,
        ldr: bool = False,
        tile: int = 0,
        overlap: int | None = None,
        quality: Quality = "high",
        content: Content = "color",
        clean_guides: bool = False,
        prefilter: bool = False,
        denoise_alpha: bool = False,
    ) -> None:
        """The first six keywords are as an `Upscaler`'s. `content` is what the images hold.
        `clean_guides` says that the guides have no noise, and `prefilter` denoises them first."""
        options = _with_tiles(filter_options(model, transfer, max_memory_bytes, ldr), tile, overlap)
        options.content = _position("content", content, Content)
        self._open(device, for_denoiser(options, quality, clean_guides, prefilter, denoise_alpha))


class Upscaler(_ImageFilter):
    """Call it on each frame to enlarge it, twice with the built-in model. Any thread may; calls
    are serialised."""

    _create = lib.rmlCreateUpscaler


def denoise(
    color: Image,
    albedo: Image | None = None,
    normal: Image | None = None,
    *,
    device: str | Context = "auto",
    exposure: float = 0,
    **options: Any,
) -> Any:
    """Denoises one frame, with the options of a `Denoiser`. For several, keep one."""
    with Denoiser(device, **options) as denoiser:
        return denoiser(color, albedo, normal, exposure=exposure)


def upscale(
    color: Image,
    *,
    device: str | Context = "auto",
    exposure: float = 0,
    **options: Any,
) -> Any:
    """Enlarges one frame, with the options of an `Upscaler`. For several, keep one."""
    with Upscaler(device, **options) as upscaler:
        return upscaler(color, exposure=exposure)
