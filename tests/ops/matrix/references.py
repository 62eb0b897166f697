"""Cases whose answers come from ONNX Runtime or ONNX's reference, which share no code with us."""

import shutil
import subprocess
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from cells import allowed_types, use_for
from examples import Example
from onnx.defs import OpSchema
from onnx.reference import ReferenceEvaluator
from uses import Use, variable, write_model
from values import Array, Value, serialized, type_of

# No two engines draw the same numbers. random_test.cpp tests their distributions.
RANDOM = ("Bernoulli", "Multinomial", "Random")
CASES_PER_VERSION = 3
# Two of the largest groups of threads.
ENOUGH_ELEMENTS = 1024


def _runtime(model: onnx.ModelProto, feeds: dict[str, Value]) -> Any:
    model.ir_version = 10
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 4
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, feeds)


def _reference(model: onnx.ModelProto, feeds: dict[str, Value]) -> Any:
    with np.errstate(all="ignore"):
        return ReferenceEvaluator(model).run(None, feeds)


ENGINES: dict[str, Callable[[onnx.ModelProto, dict[str, Value]], Any]] = {
    "ONNX Runtime": _runtime,
    "ONNX's reference": _reference,
}


def _richest(examples: list[Example]) -> list[Example]:
    """In turn those with the most attributes, and those whose inputs differ most in shape."""

    def shapes(example: Example) -> int:
        return len({x.shape for x in example.inputs if isinstance(x, np.ndarray)})

    orders = (
        sorted(examples, key=key) for key in (lambda e: -len(e.attributes), lambda e: -shapes(e))
    )
    return [*{id(e): e for pair in zip(*orders, strict=True) for e in pair}.values()]


def _enlarged(example: Example) -> Iterator[Example]:
    """With a longer first axis wherever that is valid, and with no two rows alike."""
    first = next(iter(example.inputs), None)
    if isinstance(first, np.ndarray) and first.ndim > 0 and first.size < ENOUGH_ELEMENTS:
        random = np.random.default_rng(0)

        def repeated(x: Array) -> Array:
            x = np.concatenate([x] * (ENOUGH_ELEMENTS // first.size + 1))
            return x * random.uniform(0.5, 1, x.shape).astype(x.dtype) if x.dtype.kind == "f" else x

        def is_alike(x: Any) -> bool:
            return isinstance(x, np.ndarray) and x.shape[:1] == first.shape[:1]

        yield replace(example, inputs=[repeated(first), *example.inputs[1:]])
        inputs: list[Any] = example.inputs
        yield replace(example, inputs=[repeated(x) if is_alike(x) else x for x in inputs])
    yield example


def _in_own_type(schema: OpSchema, example: Example) -> Use | None:
    first = next(iter(example.inputs), None)
    name = variable(schema.inputs if first is not None else schema.outputs, 0)
    types = allowed_types(schema)
    if name not in types or schema.name in ("If", "Loop", "Scan"):
        name = [*types][0]
    liked = ["tensor(float)"] if first is None else [type_of(first), "tensor(float)"]
    spellings = [t for t in liked if t in types[name]] + types[name]
    uses = (use_for(schema, [example], (name, spelling), "node") for spelling in spellings)
    return next(filter(None, uses), None)


def _disagreement(rml: str, schema: OpSchema, use: Use, folder: Path) -> str | None:
    """Leaves a case in `folder` and returns "", if we agree with an engine. None if none runs it."""
    model, data = folder / "model.onnx", folder / "test_data_set_0"
    write_model(schema, [use], model, data)
    feeds = {name: value for name, (value, _) in use.feeds.items()}
    causes = []
    for engine, run in ENGINES.items():
        try:
            answers = run(onnx.load(model), feeds)
            for i, pair in enumerate(zip(answers, use.outputs.values(), strict=True)):
                (data / f"output_{i}.pb").write_bytes(serialized(*pair))
        except Exception:  # Each has errors of its own for what it lacks.
            continue
        command = [rml, "test", str(folder), "--device", "host"]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        if result.returncode == 0:
            return ""
        causes.append(f"against {engine}: {' '.join(result.stdout.split())}")
    shutil.rmtree(folder)
    return "; ".join(causes) or None


def write_references(
    rml: str, schema: OpSchema, examples: list[Example], folder: Path
) -> list[str]:
    """Returns the faults."""

    def outcomes() -> Iterator[str]:
        for i, example in enumerate(_richest(examples)):
            uses = filter(None, (_in_own_type(schema, e) for e in _enlarged(example)))
            tries = (_disagreement(rml, schema, use, folder / str(i)) for use in uses)
            yield from islice((cause for cause in tries if cause is not None), 1)

    if schema.name.startswith(RANDOM):
        return []
    found = [*islice(outcomes(), CASES_PER_VERSION)]
    return [cause for cause in found if cause] if found else ["no other engine runs it"]
