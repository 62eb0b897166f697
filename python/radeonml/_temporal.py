"""Denoising a frame together with others."""

import collections
import ctypes
import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from . import _abi, _images
from ._context import Context
from ._filters import (
    Filter,
    Image,
    Model,
    Progress,
    Quality,
    Transfer,
    filter_options,
    for_denoiser,
    pointer_to,
)
from ._library import lib


@dataclass(frozen=True, eq=False)
class Frame:
    """The images of one moment. Each has the shape (height, width[, channels])."""

    color: Image
    albedo: Image | None = None
    normal: Image | None = None
    motion: Image | None = None
    """Times `motion_scale`, it leads to the previous frame: in pixels, x right and y down."""
    depth: Image | None = None
    motion_scale: tuple[float, float] = (1, 1)


class _TemporalDenoiser(Filter):
    _create = lib.rmlCreateDenoiser
    _flag: int

    def __init__(
        self,
        device: str | Context = "auto",
        *,
        model: Model = None,
        transfer: Transfer | None = None,
        max_memory_bytes: int = 0,
        ldr: bool = False,
        quality: Quality = "high",
        clean_guides: bool = False,
        prefilter: bool = False,
        denoise_alpha: bool = False,
    ) -> None:
        """The keywords are as a `Denoiser`'s."""
        options = filter_options(model, transfer, max_memory_bytes, ldr)
        options.flags |= self._flag
        self._open(device, for_denoiser(options, quality, clean_guides, prefilter, denoise_alpha))

    def _described(self, frame: Frame, *names: str) -> _abi.Frame:
        """With its motion and its depth, and the other images that are named."""
        described = _abi.Frame(motion_scale=tuple(frame.motion_scale))
        for name in ("motion", "depth", *names):
            if (image := getattr(frame, name)) is not None:
                setattr(described, name, pointer_to(_images.input_image(self._place, name, image)))
        return described


class ViewportDenoiser(_TemporalDenoiser):
    """Call it on each frame in turn. It keeps a history of them on the device."""

    _flag = _abi.RML_FILTER_HISTORY

    def __call__(
        self,
        frame: Frame,
        *,
        reset: bool = False,
        out: Image | None = None,
        exposure: float = 0,
        progress: Progress | None = None,
    ) -> Any:
        """`reset` drops the history first, as a cut needs. The rest is as for a `Denoiser`."""
        own = self._described(frame)
        own.reset, own.exposure = bool(reset), exposure
        return self._filter(own, [frame.color], [out], frame.albedo, frame.normal, progress)[0]


class ShotDenoiser(_TemporalDenoiser):
    """Denoises final frames, each together with those before and after it."""

    _flag = _abi.RML_FILTER_WINDOW

    def __call__(
        self,
        frame: Frame,
        earlier: Sequence[Frame] = (),
        later: Sequence[Frame] = (),
        *,
        out: Image | None = None,
        exposure: float = 0,
        progress: Progress | None = None,
    ) -> Any:
        """The nearest neighbours come first. The rest is as for a `Denoiser`."""
        others = [self._described(x, "color", "albedo", "normal") for x in (*earlier, *later)]
        array = (_abi.Frame * len(others))(*others)
        own = self._described(frame)
        own.exposure, own.num_earlier, own.num_later = exposure, len(earlier), len(later)
        own.earlier = ctypes.addressof(array)
        own.later = ctypes.addressof(array) + len(earlier) * ctypes.sizeof(_abi.Frame)
        return self._filter(own, [frame.color], [out], frame.albedo, frame.normal, progress)[0]

    def all(self, frames: Iterable[Frame], *, window: int = 8) -> Iterator[Any]:
        """Each frame's result in turn. It looks `window` frames each way, and holds only those."""
        rest = iter(frames)
        earlier = collections.deque[Frame](maxlen=window)
        later = collections.deque(itertools.islice(rest, window + 1))
        while later:
            frame = later.popleft()
            yield self(frame, earlier, later)
            earlier.appendleft(frame)
            later.extend(itertools.islice(rest, 1))
