"""The cells of the matrix, and a node for each, made by changing the types of an example."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import onnx
from examples import Example
from onnx import TensorProto, numpy_helper
from onnx.defs import OpSchema
from uses import Cell, Typed, Use, make_use, opset_of, variable
from values import Value, converted, element, retyped, type_of

Kind = OpSchema.AttrType

DOMAINS = ("", "ai.onnx.ml", "ai.onnx.preview")


def schemas() -> Iterator[OpSchema]:
    """Those in force at some opset from the oldest on."""
    for schema in sorted(
        onnx.defs.get_all_schemas_with_history(), key=lambda s: (s.name, s.since_version)
    ):
        if schema.domain in DOMAINS and not schema.deprecated and schema.name != "ImageDecoder":
            in_force = onnx.defs.get_schema(schema.name, opset_of(schema), schema.domain)
            if in_force.since_version == schema.since_version:
                yield schema


def allowed_types(schema: OpSchema) -> dict[str, list[str]]:
    used = {x.type_str for x in [*schema.inputs, *schema.outputs]}
    return {
        c.type_param_str: sorted(c.allowed_type_strs)
        for c in schema.type_constraints
        if c.type_param_str in used
    }


def _adapted(example: Example, schema: OpSchema) -> Example:
    """With the inputs that this version has as attributes."""
    inputs, attributes = list(example.inputs), dict(example.attributes)
    names = [name.lower() for name in example.names]
    for position, name in enumerate(names[: len(inputs)]):
        value = inputs[position]
        name = name.replace("constant_value", "value")
        if name in schema.attributes and isinstance(value, np.ndarray):
            kind = schema.attributes[name].type
            is_float = kind in (Kind.FLOAT, Kind.FLOATS)
            values = value.astype(float if is_float else int).ravel().tolist()
            attributes[name] = values if kind in (Kind.INTS, Kind.FLOATS) else values[0]
            inputs[position] = None
    while inputs and inputs[-1] is None:
        inputs.pop()
    if "seed" in schema.attributes:
        attributes["seed"] = 1 if schema.name == "Dropout" else 1.0
    if "num_outputs" not in schema.attributes:
        attributes.pop("num_outputs", None)
    return replace(example, inputs=inputs, attributes=attributes)


def _input(schema: OpSchema, position: int, value: Value, cell: Cell, spreads: bool) -> Typed:
    """If the cell's type `spreads`, other variables take it too, or a type with its elements."""
    own = variable(schema.inputs, position)
    options = allowed_types(schema).get(own, [own])
    name, wanted = cell
    liked = [wanted] if own == name else []
    if spreads and not (isinstance(value, np.ndarray) and value.dtype == np.int64 and position > 0):
        liked += [wanted, wanted.removeprefix("optional(")[:-1]]
        liked += [t for t in reversed(options) if element(t) == element(wanted)]
    spelling = next(t for t in [*liked, type_of(value), "tensor(float)", *options] if t in options)
    return retyped(value, spelling), spelling


def _variants(
    schema: OpSchema, example: Example, cell: Cell
) -> Iterator[tuple[list[Typed | None], dict[str, Any]]]:
    """Ways to put the cell's type into an example, from the one that changes least."""
    wanted = cell[1]
    for spreads in (False, True):
        inputs = [
            None if value is None else _input(schema, position, value, cell, spreads)
            for position, value in enumerate(example.inputs)
        ]
        yield inputs, example.attributes
        for key in ("to", "dtype", "output_dtype", "output_datatype"):
            if key in schema.attributes:
                yield inputs, example.attributes | {key: element(wanted)}
        tensors = {
            key: numpy_helper.from_array(converted(numpy_helper.to_array(value), element(wanted)))
            for key, value in example.attributes.items()
            if isinstance(value, TensorProto) and key != "nodes_modes"
        }
        if tensors:
            yield inputs, example.attributes | tensors


def use_for(schema: OpSchema, examples: list[Example], cell: Cell, name: str) -> Use | None:
    def is_of_another_kind(example: Example) -> bool:
        """Integers, strings and their maps may each need attributes of their own."""
        kind = cell[1][: len("tensor(int")]
        return not any(x is not None and type_of(x).startswith(kind) for x in example.inputs[:1])

    for example in sorted(examples, key=is_of_another_kind):
        adapted = _adapted(example, schema)
        if len(adapted.inputs) > schema.max_input:
            continue
        for inputs, attributes in _variants(schema, adapted, cell):
            use = make_use(schema, name, inputs, attributes, example.outputs, cell)
            if use and cell in use.cells:
                return use
    return None
