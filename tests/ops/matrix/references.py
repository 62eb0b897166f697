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
from uses import Use, make_use, variable, write_model
from values import Value, serialized, type_of

# No two engines draw the same numbers. random_test.cpp tests their distributions.
RANDOM = ("Bernoulli", "Multinomial", "Random")
CASES_PER_VERSION = 3
# Two of the largest groups of threads.
ENOUGH_ELEMENTS = 1024
# Enlarging makes these nodes invalid, and an engine runs them all the same. We must refuse them in
# these words. Any other failure is a fault.
INVALID_WHEN_ENLARGED = {
    "AffineGrid": "theta needs the shape",
    "DeformConv": "needs one entry for each of",
    "FeatureVectorizer": "axis 0 is",
    "ReverseSequence": "sequences need a length each",
    "Split": "Mismatch between the sum of 'split'",
    "SplitToSequence": "Sum of split values not equal",
}


def _runtime(model: onnx.ModelProto, feeds: dict[str, Value]) -> Any:
    model.ir_version = 10
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 4
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, feeds)


def _runtime_before_22(model: onnx.ModelProto, feeds: dict[str, Value]) -> Any:
    """Opset 22 added only bfloat16, and ONNX Runtime has not followed for every operator."""
    if model.opset_import[0].version != 22:
        raise NotImplementedError
    model.opset_import[0].version = 21
    return _runtime(model, feeds)


def _reference(model: onnx.ModelProto, feeds: dict[str, Value]) -> Any:
    with np.errstate(all="ignore"):
        answers = ReferenceEvaluator(model).run(None, feeds)
    # It gives an optional as a list of what that holds.
    return answers[0] if model.graph.node[0].op_type == "Optional" else answers


ENGINES: dict[str, Callable[[onnx.ModelProto, dict[str, Value]], Any]] = {
    "ONNX Runtime": _runtime,
    "ONNX's reference": _reference,
    "ONNX Runtime at opset 21": _runtime_before_22,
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
    """Ways to lengthen its first axis, with no two rows of fractions alike. Some are not valid."""
    first = next(iter(example.inputs), None)
    if not isinstance(first, np.ndarray) or first.ndim == 0 or first.size >= ENOUGH_ELEMENTS:
        return
    random = np.random.default_rng(0)

    def repeated(x: Any) -> Any:
        if not isinstance(x, np.ndarray) or x.shape[:1] != first.shape[:1] or x.size == 1:
            return x
        x = np.concatenate([x] * (ENOUGH_ELEMENTS // first.size + 1))
        has_fractions = x.dtype.kind == "f" and (x != x.round()).any()
        return x * random.uniform(0.5, 1, x.shape).astype(x.dtype) if has_fractions else x

    yield replace(example, inputs=[repeated(first), *example.inputs[1:]])
    yield replace(example, inputs=[repeated(x) for x in example.inputs])


def _as_specified(schema: OpSchema, example: Example) -> Example:
    """Without what this version leaves open, or what both engines take from a later one."""
    if (schema.name, schema.since_version) == ("Dropout", 7):
        return replace(example, outputs=1)  # The mask is filled only in training.
    if (schema.name, schema.since_version) == ("OneHot", 9):
        return replace(example, inputs=[np.abs(np.array(example.inputs[0])), *example.inputs[1:]])
    return example


def _in_own_type(schema: OpSchema, example: Example) -> Use | None:
    first = next(iter(example.inputs), None)
    name = variable(schema.inputs if first is not None else schema.outputs, 0)
    types = allowed_types(schema)
    if not types:
        return make_use(
            schema,
            "node",
            [(x, type_of(x)) for x in example.inputs if x is not None],
            example.attributes,
            example.outputs,
            ("", ""),
        )
    if name not in types or schema.name in ("If", "Loop", "Scan"):
        name = next(iter(types))
    liked = ["tensor(float)"] if first is None else [type_of(first), "tensor(float)"]
    spellings = [t for t in liked if t in types[name]] + types[name]
    uses = (use_for(schema, [example], (name, spelling), "node") for spelling in spellings)
    return next(filter(None, uses), None)


def _disagreement(rml: str, schema: OpSchema, use: Use, folder: Path) -> str | None:
    """Leaves a case in `folder` and gives "" if we agree with an engine. None if none runs it."""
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
        said = " ".join((result.stdout + result.stderr).split())
        causes.append(f"against {engine}, exit status {result.returncode}: {said}")
    shutil.rmtree(folder)
    return "; ".join(causes) or None


def write_references(
    rml: str, schema: OpSchema, examples: list[Example], folder: Path
) -> list[str]:
    """Returns the faults."""

    def outcome(example: Example, case: Path) -> str | None:
        for variant in (*_enlarged(example), example):
            use = _in_own_type(schema, variant)
            cause = _disagreement(rml, schema, use, case) if use else None
            refusal = None if variant is example else INVALID_WHEN_ENLARGED.get(schema.name)
            if cause is not None and not (refusal and refusal in cause):
                return cause
        return None

    def outcomes() -> Iterator[str]:
        for i, example in enumerate(_richest(examples)):
            if (cause := outcome(_as_specified(schema, example), folder / str(i))) is not None:
                yield cause

    if schema.name.startswith(RANDOM):
        return []
    found = [*islice(outcomes(), CASES_PER_VERSION)]
    return [cause for cause in found if cause] if found else ["no other engine runs it"]
