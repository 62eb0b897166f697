"""Writes the first inputs of each fuzz target, from our cases and ONNX's backend tests."""

import argparse
import copy
import hashlib
import io
import os
import runpy
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from google.protobuf import descriptor_pb2, message_factory, text_format
from onnx import numpy_helper

OURS = Path(__file__).parents[1] / "cases"
ONNX = Path(os.environ["RML_ONNX_TEST_DATA"]) / "node"
# There once the tests have run.
SEEDED = Path(__file__).parents[2] / "build/tests/ops/cases"
SCHEMA = Path(__file__).parents[2] / "src/frontend/tensorflow/graph.proto"
LONGEST = 4096


def with_constant_inputs(path: Path) -> bytes:
    """Shapes and axes are inputs in ONNX's tests. As constants, they are mutated too."""
    model = onnx.load(path)
    for i, value in reversed([*enumerate(model.graph.input)][1:]):
        if value.type.HasField("tensor_type"):
            tensor = onnx.load_tensor(path.parent / f"test_data_set_0/input_{i}.pb")
            tensor.name = value.name
            model.graph.initializer.append(tensor)
            del model.graph.input[i]
    return bytes(model.SerializeToString())


def models(few: bool) -> Iterator[bytes]:
    for path in sorted(OURS.rglob("model.onnx")):
        yield path.read_bytes()
    yield str(onnx.load(OURS / "core/detection_head/model.onnx")).encode()
    seen: Counter[str] = Counter()
    seeded = [] if few else sorted(SEEDED.glob("*/*/*/model.onnx"))
    for path in [*sorted(ONNX.glob("*/model.onnx")), *seeded]:
        graph = onnx.load(path).graph
        seen[kind := f"{path.is_relative_to(ONNX)} {graph.node[-1].op_type}"] += 1
        if "expanded" not in path.parent.name and seen[kind] <= (1 if few else 2):
            yield with_constant_inputs(path) if path.is_relative_to(ONNX) else path.read_bytes()


def graph_def_class() -> Any:
    with tempfile.NamedTemporaryFile() as file:
        protoc = Path(sys.prefix, "radeonml-dependencies/bin/protoc")
        subprocess.run([protoc, f"-I{SCHEMA.parent}", f"-o{file.name}", SCHEMA], check=True)
        files = descriptor_pb2.FileDescriptorSet.FromString(file.read()).file
    return message_factory.GetMessages(files)["radeonml.graphdef.GraphDef"]


def with_unknowns(graph: Any) -> Iterator[bytes]:
    """Each source of the last node in turn as an input of unknown sizes, and of unknown rank."""
    for index, node in enumerate(graph.node):
        if node.op not in (b"Const", b"Placeholder") or node.name not in graph.node[-1].input:
            continue
        values = [entry.value for entry in node.attr]
        rank = max(len(value.tensor.tensor_shape.dim) + len(value.shape.dim) for value in values)
        for shape in ({"dim": [{"size": -1}] * rank}, {"unknown_rank": True}):
            changed = copy.deepcopy(graph)
            changed.node[index].op = b"Placeholder"
            changed.node[index].attr.add(key=b"shape", value={"shape": shape})
            yield changed.SerializeToString()


def frozen_graphs(few: bool) -> Iterator[bytes]:
    """Each node of our cases, with those that it depends on."""
    graph_def = graph_def_class()
    for path in sorted(OURS.glob("tensorflow/*/model.pb*")):
        if path.suffix == ".pb":
            whole = graph_def.FromString(path.read_bytes())
        else:
            whole = text_format.Parse(path.read_text(), graph_def(), allow_unknown_field=True)
        needs: dict[bytes, set[int]] = {}
        for index, node in enumerate(whole.node):
            sources = (needs.get(name.lstrip(b"^").split(b":")[0], ()) for name in node.input)
            needs[node.name] = {index}.union(*sources)
            if node.op not in (b"Const", b"Identity") and not (few and index % 4):
                part = graph_def(node=[whole.node[k] for k in sorted(needs[node.name])])
                yield str(part).encode() if index % 16 == 0 else part.SerializeToString()
                yield from () if few else with_unknowns(part)


def values(few: bool) -> Iterator[bytes]:
    for path in sorted(ONNX.glob("*/test_data_set_0/input_0.pb"))[:: 20 if few else 1]:
        yield path.read_bytes()
    yield numpy_helper.from_dict({1: np.float32(2), 3: np.float32(4)}).SerializeToString()
    for dtype in ("<f4", ">f8", "<c8", "?", ">i2", "u1", "<U3", "S2"):
        for array in (np.ones((2, 3), dtype), np.ones((3, 2), dtype).T, np.ones((), dtype)):
            np.save(file := io.BytesIO(), array)
            yield file.getvalue()


def weights(few: bool) -> Iterator[bytes]:
    """The target supplies the magic number."""
    tza = runpy.run_path(str(OURS.parent / "filter/tza.py"))
    encoded, made_up = tza["encoded"], tza["made_up"]
    for inputs in (9,) if few else (3, 6, 9):
        yield encoded(made_up(inputs, width=2))[2:]
        yield encoded(made_up(inputs, width=1, is_large=True, dtype=np.float32))[2:]


def calls(few: bool) -> Iterator[bytes]:
    random = np.random.default_rng(0)
    return (random.bytes(LONGEST) for _ in range(50 if few else 200))


def operations(few: bool) -> Iterator[bytes]:
    random = np.random.default_rng(0)
    return (random.bytes(400) for _ in range(200 if few else 1000))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--few", action="store_true")
    args = parser.parse_args()
    shutil.rmtree(args.folder, ignore_errors=True)
    makers = {"model": models, "tensorflow": frozen_graphs, "tza": weights, "value": values}
    for name, seeds in (makers | {"calls": calls, "graph": operations}).items():
        (args.folder / name).mkdir(parents=True)
        for seed in seeds(args.few):
            if len(seed) <= LONGEST:
                (args.folder / name / hashlib.sha256(seed).hexdigest()[:16]).write_bytes(seed)


if __name__ == "__main__":
    main()
