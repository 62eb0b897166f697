"""Element types, as ONNX, NumPy and DLPack know them, and how the narrow ones are packed."""

import functools
import importlib
import math
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _abi

Array: TypeAlias = NDArray[Any]


@dataclass(frozen=True)
class Element:
    number: int
    """ONNX's, and so the library's."""
    onnx_name: str
    numpy_name: str
    bits: int
    dlpack_code: int | None

    @functools.cached_property
    def dtype(self) -> np.dtype[Any]:
        if self.number >= _FIRST_OF_ML_DTYPES:
            # It teaches NumPy their names. Not before, since a host like Blender has NumPy alone.
            importlib.import_module("ml_dtypes")
        return np.dtype(self.numpy_name)


_FIRST_OF_ML_DTYPES = 16
STRING = Element(_abi.RML_ELEMENT_STRING, "string", "object", 0, None)
ELEMENTS = (
    Element(1, "float", "float32", 32, 2),
    Element(2, "uint8", "uint8", 8, 1),
    Element(3, "int8", "int8", 8, 0),
    Element(4, "uint16", "uint16", 16, 1),
    Element(5, "int16", "int16", 16, 0),
    Element(6, "int32", "int32", 32, 0),
    Element(7, "int64", "int64", 64, 0),
    STRING,
    Element(9, "bool", "bool", 8, 6),
    Element(10, "float16", "float16", 16, 2),
    Element(11, "double", "float64", 64, 2),
    Element(12, "uint32", "uint32", 32, 1),
    Element(13, "uint64", "uint64", 64, 1),
    Element(14, "complex64", "complex64", 64, 5),
    Element(15, "complex128", "complex128", 128, 5),
    Element(16, "bfloat16", "bfloat16", 16, 4),
    Element(17, "float8e4m3fn", "float8_e4m3fn", 8, 10),
    Element(18, "float8e4m3fnuz", "float8_e4m3fnuz", 8, 11),
    Element(19, "float8e5m2", "float8_e5m2", 8, 12),
    Element(20, "float8e5m2fnuz", "float8_e5m2fnuz", 8, 13),
    Element(21, "uint4", "uint4", 4, None),
    Element(22, "int4", "int4", 4, None),
    Element(23, "float4e2m1", "float4_e2m1fn", 4, None),
    Element(24, "float8e8m0", "float8_e8m0fnu", 8, 14),
    Element(25, "uint2", "uint2", 2, None),
    Element(26, "int2", "int2", 2, None),
    Element(27, "float6e2m3", "float6_e2m3fn", 6, None),
    Element(28, "float6e3m2", "float6_e3m2fn", 6, None),
)
BY_NUMBER = {element.number: element for element in ELEMENTS}
_BY_NUMPY_NAME = {element.numpy_name: element for element in ELEMENTS}


def element_of(dtype: np.dtype[Any]) -> Element:
    if dtype.kind in "OSUT":
        return STRING
    if dtype.name not in _BY_NUMPY_NAME:
        raise TypeError(f"ONNX has no element type for {dtype}")
    return _BY_NUMPY_NAME[dtype.name]


def store(array: Array, element: Element, memory: NDArray[np.uint8]) -> None:
    """Writes an array of any strides and byte order as ONNX's `raw_data`."""
    if element.bits >= 8:
        np.copyto(memory.view(element.dtype).reshape(array.shape), array, casting="equiv")
        return
    codes = np.ascontiguousarray(array).reshape(-1, 1).view(np.uint8)
    bits = np.unpackbits(codes, axis=1, count=element.bits, bitorder="little")
    memory[:] = np.packbits(bits, bitorder="little")


def fetch(memory: NDArray[np.uint8], element: Element, shape: tuple[int, ...]) -> Array:
    """The inverse of `store`, in memory of its own."""
    if element.bits >= 8:
        return memory.view(element.dtype).reshape(shape).copy()
    count = math.prod(shape)
    bits = np.unpackbits(memory, count=count * element.bits, bitorder="little")
    codes = np.packbits(bits.reshape(count, element.bits), axis=1, bitorder="little")
    return codes.view(element.dtype).reshape(shape)


class _Memory:
    def __init__(self, interface: dict[str, Any], owner: object) -> None:
        self.__array_interface__ = interface
        self.owner = owner


def view_of(
    address: int,
    typestr: str,
    shape: tuple[int, ...],
    strides: tuple[int, ...] | None,
    owner: object,
) -> Array:
    """An array over foreign memory, which keeps its `owner` alive. Making it reads nothing."""
    if 0 in shape:  # Its address may be null, which NumPy refuses.
        return np.empty(shape, typestr)
    layout = {"data": (address, False), "typestr": typestr, "shape": shape, "strides": strides}
    return np.asarray(_Memory({**layout, "version": 3}, owner))
