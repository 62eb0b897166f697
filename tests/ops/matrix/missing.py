"""Lists what the installed ONNX has and RadeonML lacks: missing.py RML ONNX_TEST_DATA.

It takes seconds, and is the first thing to run after an upgrade. The type matrix then goes through
each type.
"""

import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import onnx
from cells import schemas

# Each version of an operator that has been read, and lowered accordingly.
NEWEST_READ = {"": 29, "ai.onnx.ml": 5, "ai.onnx.preview": 1}
HEADER = Path(__file__).parents[3] / "include/RadeonML_ext.h"


def element_types() -> Iterator[str]:
    ours = set(map(int, re.findall(r"RML_ELEMENT_\w+ = (\d+)", HEADER.read_text())))
    for name, number in onnx.TensorProto.DataType.items():
        if number not in ours:
            yield f"the element type {name}"


def versions() -> Iterator[str]:
    for schema in schemas():
        if schema.since_version > NEWEST_READ.get(schema.domain, 0):
            yield f"version {schema.since_version} of {schema.name}, which nobody has read yet"


def operators(rml: str, test_data: Path) -> Iterator[str]:
    """Checks a backend test of each operator that has no function body to fall back on."""
    waiting = {
        s.name for s in schemas() if not (s.has_function or s.has_context_dependent_function)
    }
    for path in sorted(test_data.glob("node/*/model.onnx"), key=lambda path: path.stat().st_size):
        if used := waiting & {node.op_type for node in onnx.load(path).graph.node}:
            waiting -= used
            if subprocess.run([rml, "check", path], capture_output=True).returncode != 0:
                yield f"{', '.join(sorted(used))}: see `rml check {path}`"


def opset(rml: str) -> Iterator[str]:
    """What a lone Relu is saved with."""
    with tempfile.TemporaryDirectory() as folder:
        graph = onnx.parser.parse_graph("relu (float[1] x) => (float[1] y) { y = Relu(x) }")
        onnx.save(onnx.helper.make_model(graph), f"{folder}/relu.onnx")
        result = subprocess.run([rml, "info", f"{folder}/relu.onnx", "--json"], capture_output=True)
    if result.returncode != 0:
        yield json.loads(result.stdout)["error"]


def main(rml: str, test_data: str) -> int:
    lacking = [*opset(rml), *element_types(), *versions(), *operators(rml, Path(test_data))]
    for line in lacking:
        print(f"RadeonML lacks {line}")
    return 1 if lacking else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
