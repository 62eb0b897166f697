"""Operators that the application computes, with NumPy."""

import ctypes
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from . import _abi
from ._elements import BY_NUMBER, STRING, Array, element_of, fetch, view_of
from ._library import c_name, decode, keep_cause, lib


class TensorType(NamedTuple):
    """At load, a size or the whole shape is None where it is not known."""

    dtype: DTypeLike
    shape: tuple[int | None, ...] | None


@dataclass(frozen=True)
class Operator:
    """Both functions take an argument for each input, which is None where the node leaves it out,
    and the attributes by name. They return one result, or a list with one for each output."""

    domain: str
    name: str
    infer: Callable[..., TensorType | Sequence[TensorType]]
    """From the inputs' `TensorType`s to the outputs'."""
    compute: Callable[..., Any]
    """From arrays to arrays."""


def _operands(pointers: Any, count: int) -> list[_abi.Operand]:
    return [pointers[index].contents for index in range(count)]


def _type_of(operand: _abi.Operand) -> TensorType | None:
    if operand.element_type not in BY_NUMBER:
        return None
    sizes = (size if size >= 0 else None for size in operand.dims[: max(operand.rank, 0)])
    return TensorType(
        BY_NUMBER[operand.element_type].dtype, tuple(sizes) if operand.rank >= 0 else None
    )


def _memory_of(operand: _abi.Operand) -> tuple[Array, tuple[int, ...]]:
    shape = tuple(operand.dims[: operand.rank])
    size = (math.prod(shape) * BY_NUMBER[operand.element_type].bits + 7) // 8
    return view_of(operand.data or 0, "u1", (size,), None, None), shape


def _array_of(operand: _abi.Operand) -> Array | None:
    """A copy, which the application may keep."""
    element = BY_NUMBER.get(operand.element_type)
    if element is None:
        return None
    memory, shape = _memory_of(operand)
    if element is not STRING:
        return fetch(memory, element, shape)
    texts = ctypes.cast(operand.data, ctypes.POINTER(ctypes.c_char_p))[: math.prod(shape)]
    return np.array([decode(text) for text in texts], object).reshape(shape)


def _call(
    function: Callable[..., Any], node: _abi.Node, read: Callable[[_abi.Operand], Any]
) -> list[Any]:
    attributes = {}
    for operand in _operands(node.attributes, node.num_attributes):
        array = np.asarray(_array_of(operand))
        attributes[decode(operand.name)] = array.item() if array.ndim == 0 else array
    result = function(*map(read, _operands(node.inputs, node.num_inputs)), **attributes)
    is_many = isinstance(result, list | tuple) and not isinstance(result, TensorType)
    results = list(result) if is_many else [result]
    if len(results) != node.num_outputs:
        raise ValueError(
            f"it gave {len(results)} results, and the node takes {node.num_outputs}. A result is"
            " a TensorType or an array, and a plain list or tuple counts as several"
        )
    return results


def _infer(operator: Operator, node: _abi.Node) -> None:
    for index, (dtype, shape) in enumerate(_call(operator.infer, node, _type_of)):
        given = () if shape is None else shape
        sizes = [_abi.RML_UNKNOWN if size is None else size for size in given]
        rank = _abi.RML_UNKNOWN if shape is None else len(sizes)
        element = element_of(np.dtype(dtype)).number
        lib.rmlSetNodeOutput(
            ctypes.addressof(node), index, element, rank, (ctypes.c_int64 * len(sizes))(*sizes)
        )


def _compute(operator: Operator, node: _abi.Node) -> None:
    results = _call(operator.compute, node, _array_of)
    for index, output in enumerate(_operands(node.outputs, node.num_outputs)):
        memory, shape = _memory_of(output)
        if np.shape(results[index]) != shape:
            raise ValueError(
                f"output {index} has the shape {np.shape(results[index])}, but {shape} was inferred"
            )
        np.copyto(
            memory.view(BY_NUMBER[output.element_type].dtype).reshape(shape),
            results[index],
            casting="same_kind",
        )


def _callback(body: Callable[[Operator, _abi.Node], None], operator: Operator) -> Any:
    def call(address: int, _: int | None) -> int:
        try:
            body(operator, _abi.Node.from_address(address))
        except BaseException as error:
            return int(lib.rmlFailNode(address, keep_cause(error)))
        return 0

    return _abi.rml_node_callback(call)


def to_c(operators: Sequence[Operator]) -> "ctypes.Array[_abi.Operator]":
    """It must outlive the models that are loaded with it."""
    items = [
        _abi.Operator(
            domain=c_name(each.domain),
            name=c_name(each.name),
            infer=_callback(_infer, each),
            compute=_callback(_compute, each),
        )
        for each in operators
    ]
    return (_abi.Operator * len(items))(*items)
