"""The page that lists the matrix: table.py PAGE writes it."""

import re
import sys
from itertools import groupby
from pathlib import Path

from cells import allowed_types, schemas
from onnx.defs import OpSchema

HEAD = """\
# Operators

<!-- Written by tests/ops/matrix/table.py. -->

RadeonML runs every operator of `ai.onnx`, `ai.onnx.ml` and `ai.onnx.preview`, at each version from
opset 7 on, for every type that its schema allows. The one exception is ImageDecoder, which fails
with an error in the load report. [Semantics](semantics.md) lists the `com.microsoft` operators, and
the choices that RadeonML makes where ONNX is silent.

For example, Acos has 7 *cells* below: version 7 allows three types, and version 22 allows four.
A cell is one type of one type variable, in one version of an operator. `./dev test --full` runs
all {cells:,} cells on each back end, and compares them with the host interpreter. It also compares
each version with ONNX Runtime or ONNX's reference implementation, except for random operators.

The last column lists the types of the first type variable in the operator's newest version.

| Operator | Versions | Cells | Types |
| --- | --- | --- | --- |
"""

GROUPS = {
    "floats": "float16 float double",
    "signed": "int8 int16 int32 int64",
    "unsigned": "uint8 uint16 uint32 uint64",
    "complex": "complex64 complex128",
    "float8": "float8e4m3fn float8e4m3fnuz float8e5m2 float8e5m2fnuz",
    "float6": "float6e2m3 float6e3m2",
    "sub-byte integers": "int4 uint4 int2 uint2",
}


def _types(schema: OpSchema) -> str:
    spellings = next(
        iter(allowed_types(schema).values()), [schema.inputs[0].type_str] if schema.inputs else []
    )
    words = {word for spelling in spellings for word in re.findall(r"\w+", spelling)} - {"tensor"}
    names = []
    for name, members in GROUPS.items():
        if words >= set(members.split()):
            words -= set(members.split())
            names.append(name)
    holders = [f"in {kind}" for kind in ("map", "optional", "seq") if kind in words]
    return ", ".join([*names, *sorted(words - {"map", "optional", "seq"}), *holders])


def page() -> str:
    rows, total = [], 0
    for name, group in groupby(schemas(), lambda schema: schema.name):
        versions = [*group]
        cells = sum(len(types) for schema in versions for types in allowed_types(schema).values())
        total += cells
        numbers = ", ".join(str(schema.since_version) for schema in versions)
        domain = f" ({versions[-1].domain})" if versions[-1].domain else ""
        rows.append(f"| {name}{domain} | {numbers} | {cells} | {_types(versions[-1])} |\n")
    return HEAD.format(cells=total) + "".join(rows)


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(page())
