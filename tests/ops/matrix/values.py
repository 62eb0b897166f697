"""Values in any type of ONNX. A type is spelled as in the schemas: `seq(tensor(float))`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, TypeProto, helper, numpy_helper

Array = NDArray[Any]
Value = Array | list[Array] | dict[Any, Any]


def element(spelling: str) -> int:
    """The type of the elements, or of a map's values."""
    return int(
        TensorProto.DataType.Value(
            spelling.rstrip(")").replace(",", "(").split("(")[-1].strip().upper()
        )
    )


def tensor_of(element_type: int) -> str:
    return f"tensor({TensorProto.DataType.Name(element_type).lower()})"


def spelled(proto: TypeProto) -> str:
    match proto.WhichOneof("value"):
        case "sequence_type":
            return f"seq({spelled(proto.sequence_type.elem_type)})"
        case "optional_type":
            return f"optional({spelled(proto.optional_type.elem_type)})"
        case "map_type":
            key, value = tensor_of(proto.map_type.key_type), spelled(proto.map_type.value_type)
            return f"map({key[7:-1]}, {value[7:-1]})"
    return tensor_of(proto.tensor_type.elem_type)


def declared(spelling: str, shape: tuple[int, ...] | None = None) -> TypeProto:
    kind, _, inner = spelling[:-1].partition("(")
    if kind == "seq":
        return helper.make_sequence_type_proto(declared(inner))
    if kind == "optional":
        return helper.make_optional_type_proto(declared(inner, shape))
    if kind == "map":
        values = helper.make_tensor_type_proto(element(inner), [])
        return helper.make_map_type_proto(element(inner.split(",")[0]), values)
    return helper.make_tensor_type_proto(element(spelling), shape)


def type_of(value: Value) -> str:
    if isinstance(value, list):
        return f"seq({type_of(value[0])})"
    if isinstance(value, dict):
        key, item = next(iter(value.items()))
        return (
            f"map({'string' if isinstance(key, str) else 'int64'}, {type_of(np.array(item))[7:-1]})"
        )
    return tensor_of(helper.np_dtype_to_tensor_dtype(value.dtype))


def converted(x: Array, element_type: int) -> Array:
    """Numbers like those of `x`, as far as the type has them."""
    dtype = helper.tensor_dtype_to_np_dtype(element_type)
    if x.dtype == dtype:
        return x
    real = np.arange(x.size).reshape(x.shape) if x.dtype == object else x
    real = np.clip(real.astype(np.float64), -60000, 60000)
    if dtype.kind != "f":
        real = np.nan_to_num(real)
    if element_type == TensorProto.STRING:
        return np.array(real.astype(np.int64).astype(str), object)
    if "uint" in dtype.name or element_type == TensorProto.FLOAT8E8M0:
        real = np.abs(real)
    if "int" in dtype.name:
        return np.asarray(np.ceil(real)).astype(np.int64).astype(dtype)
    return np.asarray(real * (1 - 2j) if dtype.kind == "c" else real).astype(dtype)


def retyped(value: Value, spelling: str) -> Value:
    if isinstance(value, dict):
        key = str if spelling.startswith("map(string") else int
        return {key(k): converted(np.array(v), element(spelling))[()] for k, v in value.items()}
    items = [
        converted(x, element(spelling)) for x in (value if isinstance(value, list) else [value])
    ]
    return items if "seq(" in spelling else items[0]


def serialized(value: Value, spelling: str) -> bytes:
    if spelling.startswith("optional("):
        return bytes(numpy_helper.from_optional(value).SerializeToString())
    if isinstance(value, dict):
        keys: list[Any] = [k.encode() if isinstance(k, str) else k for k in value]
        items = numpy_helper.from_list(
            [converted(np.array(v), element(spelling)) for v in value.values()]
        )
        key_type = element(spelling.split(",")[0])
        return bytes(helper.make_map("", key_type, keys, items).SerializeToString())
    if isinstance(value, list):
        if spelling.startswith("seq(map("):  # Of ZipMap, whose values are float32.
            maps = [{k: np.float32(v) for k, v in dict(item).items()} for item in value]
            return bytes(numpy_helper.from_list(maps).SerializeToString())
        return bytes(numpy_helper.from_list(value).SerializeToString())
    return bytes(numpy_helper.from_array(value).SerializeToString())
