"""Tensors of numbers in the memory of a device."""

import contextlib
import ctypes
import os
import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _abi, _cuda, _dlpack
from ._context import Context, Place, place_of
from ._dlpack import SupportsDLPack
from ._elements import BY_NUMBER, STRING, Array, Element, element_of, fetch, store, view_of
from ._handle import Handle, Lock, Owner
from ._library import lib


class _Loan:
    """Keeps memory that another library uses. That library may let go with work still queued, and
    the next run would then write under it. So the end of a loan waits, as `cudaFree` does."""

    def __init__(self, handle: Handle, card: int) -> None:
        self._handle, self._card, self._process = handle, card, os.getpid()

    def __del__(self, is_finalizing: Callable[[], bool] = sys.is_finalizing) -> None:
        if not is_finalizing() and os.getpid() == self._process:
            _cuda.wait_for_card(self._card)


class Tensor(Owner):
    """Numbers on a device, from `to_device` or `Model.run_on_device`. On CUDA, other libraries can
    share them through DLPack."""

    def __init__(self, place: Place, handle: Handle, *, is_read_only: bool = False) -> None:
        super().__init__(handle)
        info = _abi.ValueInfo()
        lib.rmlGetTensorInfoEx(handle, info)
        self.shape: tuple[int, ...] = tuple(info.dims[: info.rank])
        self._element = BY_NUMBER[info.element_type]
        self._place = place
        self._is_read_only = is_read_only
        self._lock = Lock()

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._element.dtype

    @property
    def context(self) -> Context:
        return self._place.context

    def numpy(self) -> Array:
        """A copy on the host."""
        with self._mapped() as memory:
            return fetch(memory, self._element, self.shape)

    def _read_into(self, array: Array) -> None:
        if (array.dtype, array.shape) != (self.dtype, self.shape):
            raise ValueError(
                f"the result is {self!r}, and the array {array.dtype}{list(array.shape)}"
            )
        if array.flags.c_contiguous and array.flags.writeable and self._element.bits >= 8:
            with self._lock():
                lib.rmlReadTensor(self._handle, array.ctypes.data, array.nbytes)
        else:
            array[...] = self.numpy()

    def _write(self, array: Array) -> None:
        with self._mapped() as memory:
            store(array, self._element, memory)

    @contextlib.contextmanager
    def _mapped(self) -> Iterator[NDArray[np.uint8]]:
        handle, data, size = self._handle, ctypes.c_void_p(), ctypes.c_size_t()
        with self._lock():
            lib.rmlMapTensor(handle, data, size)
            try:
                yield view_of(data.value or 0, "u1", (size.value,), None, handle)
            finally:
                lib.rmlUnmapTensor(handle, None)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        if copy is False:
            raise ValueError("a tensor on a device reaches NumPy only as a copy")
        return np.asarray(self.numpy(), dtype)

    def __dlpack_device__(self) -> tuple[int, int]:
        if self._place.cuda_card is None:
            raise BufferError(f"DLPack needs CUDA, and this is on {self._place.selector}")
        return _dlpack.CUDA, self._place.cuda_card

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        """The elements are written by now, so no stream needs to wait for them."""
        device = self.__dlpack_device__()
        if copy or (dl_device is not None and tuple(dl_device) != device):
            raise BufferError("a tensor is shared only in place: for a copy, call numpy()")
        if self._is_read_only:
            raise BufferError("the tensor is another library's, and is read-only")
        handle, address = self._handle, ctypes.c_void_p()
        lib.rmlGetCudaPointerFromTensor(handle, address)
        is_ordered = (stream or _cuda.DEFAULT_STREAM) in (_dlpack.NO_ORDERING, _stream(self._place))
        owner = handle if is_ordered else _Loan(handle, device[1])
        return _dlpack.lend(
            address.value or 0, self._element, self.shape, device[1], owner, max_version
        )

    def __repr__(self) -> str:
        kind = f"{self._element.numpy_name}{list(self.shape)}"
        return f"<radeonml.Tensor {kind} on {self._place.selector}>"


def _stream(place: Place) -> int | None:
    """The application's stream that the context works on, as DLPack numbers it."""
    stream = place.context.cuda_stream
    return _cuda.DEFAULT_STREAM if stream == 0 else stream


def _describe(element: Element, shape: tuple[int, ...]) -> _abi.ValueInfo:
    dims = (ctypes.c_int64 * len(shape))(*shape)
    return _abi.ValueInfo(element_type=element.number, rank=len(shape), dims=dims)


def allocate(
    place: Place,
    element: Element,
    shape: tuple[int, ...],
    mode: int = _abi.RML_ACCESS_MODE_READ_WRITE,
) -> Tensor:
    if element is STRING:
        raise TypeError("strings stay on the host")
    handle = Handle(lib.rmlReleaseTensor)
    lib.rmlCreateTensorEx(place.handle, _describe(element, shape), mode, handle.out)
    return Tensor(place, handle)


def upload(place: Place, array: Array) -> Tensor:
    tensor = allocate(place, element_of(array.dtype), array.shape)
    tensor._write(array)
    return tensor


def _share(place: Place, producer: SupportsDLPack, card: int) -> Tensor:
    if place.cuda_card != card:
        raise ValueError(f"the tensor is on cuda:{card}, and the context on {place.selector}")
    stream = _stream(place)
    borrowed = _dlpack.borrow(producer, stream or _cuda.DEFAULT_STREAM)
    if borrowed.view.size == 0:
        return allocate(place, borrowed.element, borrowed.view.shape)
    if not borrowed.view.flags.c_contiguous:
        raise ValueError("a CUDA tensor is used in place, so it must be contiguous")
    if stream is None:
        _cuda.wait_for_default_stream(card)
    handle, info = Handle(lib.rmlReleaseTensor), _describe(borrowed.element, borrowed.view.shape)
    handle.borrowed = borrowed.view
    lib.rmlCreateTensorFromCudaPointer(
        place.handle, borrowed.address, info, _abi.RML_ACCESS_MODE_READ_WRITE, handle.out
    )
    return Tensor(place, handle, is_read_only=borrowed.is_read_only)


def locate(place: Place, value: Any) -> Tensor | Array:
    """A value where it lies: on the context's device, or else on the host."""
    if isinstance(value, Tensor):
        if value._place.handle is not place.handle:
            raise ValueError(f"{value!r} belongs to another context")
        return value
    if isinstance(value, np.ndarray) or not hasattr(value, "__dlpack__"):
        return np.asarray(value)
    kind, card = value.__dlpack_device__()
    if kind in (_dlpack.CUDA, _dlpack.CUDA_MANAGED):
        return _share(place, value, card)
    if kind not in (_dlpack.CPU, _dlpack.CUDA_HOST):
        raise ValueError(f"the tensor is on DLPack's device {kind!r}, and not on the host or CUDA")
    borrowed = _dlpack.borrow(value, None)
    view = borrowed.view.view(borrowed.element.dtype)
    view.flags.writeable = not borrowed.is_read_only
    return view


def to_device(value: ArrayLike | SupportsDLPack, device: str | Context = "auto") -> Tensor:
    """Copies an array to a device. A CUDA tensor is shared instead, with the work that has been
    queued on it so far."""
    place = place_of(device)
    found = locate(place, value)
    return found if isinstance(found, Tensor) else upload(place, found)
