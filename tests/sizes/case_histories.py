"""Each operator's cases give what a fresh model gives, in a model that has seen other sizes.

case_histories.py FOLDER...

The folders hold cases in ONNX's layout. Their inputs' dimensions are made symbolic, and then
changed along with the integers that may be sizes. An operator may refuse the changed inputs.
"""

import logging
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper

import radeonml
from outcomes import Array, Feed, difference, fresh_outcome, outcome_of

MOST_ELEMENTS = 3000
# Their results depend on the number of the run, by design.
RANDOM = (b"Random", b"Bernoulli", b"Multinomial", b"Dropout")


def open_model(folder: Path) -> onnx.ModelProto:
    model = onnx.load(folder / "model.onnx")
    del model.graph.value_info[:]
    for value in [*model.graph.input, *model.graph.output]:
        for dim in value.type.tensor_type.shape.dim:
            dim.Clear()
    return model


def read_feed(folder: Path, model: onnx.ModelProto) -> Feed | None:
    """None unless the case has inputs, and they are all small tensors."""
    stored = {tensor.name for tensor in model.graph.initializer}
    inputs = [x for x in model.graph.input if x.name not in stored]
    files = [folder / f"test_data_set_0/input_{i}.pb" for i in range(len(inputs))]
    if not all(x.type.HasField("tensor_type") for x in inputs) or not all(map(Path.exists, files)):
        return None
    arrays = [numpy_helper.to_array(onnx.load_tensor(file)) for file in files]
    if not arrays or max(x.size for x in arrays) > MOST_ELEMENTS:
        return None
    return {x.name: array for x, array in zip(inputs, arrays, strict=True)}


def _may_be_sizes(x: Array) -> bool:
    return x.dtype.kind == "i" and x.ndim <= 1 and x.size <= 10 and all(abs(x.ravel()) < 100)


def _resized(feed: Feed, changes: dict[int, int], also_values: bool) -> Feed:
    """Equal sizes stay equal, so that most operators still accept them."""

    def changed(size: int) -> int:
        return changes.get(size, size)

    def resized(x: Array) -> Array:
        if not _may_be_sizes(x):
            return np.resize(x, [changed(size) for size in x.shape]) if x.size else x
        values = [changed(v) if also_values else v for v in x.ravel().tolist()]
        return np.array(values, x.dtype).reshape(x.shape)

    return {name: resized(x) for name, x in feed.items()}


def history(feed: Feed) -> Iterator[Feed]:
    sizes = sorted({size for x in feed.values() if not _may_be_sizes(x) for size in x.shape})
    larger = {size: size + 1 for size in range(2, 100)}
    yield _resized(feed, larger, also_values=False)
    yield feed
    yield _resized(feed, larger, also_values=True)
    for chosen in sizes[-3:]:
        for new in (chosen + 1, 2 * chosen, chosen // 2):
            yield _resized(feed, {chosen: new}, also_values=new > chosen > 0)
    yield feed


def failure(source: bytes, feed: Feed, context: radeonml.Context) -> str | None:
    model = radeonml.Model(source, context)
    for step, changed in enumerate(history(feed)):
        ours, theirs = outcome_of(model, changed), fresh_outcome(source, context, changed)
        if found := difference(ours, theirs, in_bits=True):
            return f"in step {step}, at { {name: x.shape for name, x in changed.items()} }, {found}"
    return None


def main(folders: list[Path]) -> int:
    logging.getLogger("radeonml").setLevel(logging.ERROR)
    context, passed, failed = radeonml.Context(), 0, 0
    for case in sorted(file.parent for folder in folders for file in folder.rglob("model.onnx")):
        if case.name.endswith("_fixed") or (case / "expect.json").exists():
            continue  # The first has a twin that is symbolic already, and the second is invalid.
        model = open_model(case)
        source, feed = model.SerializeToString(), read_feed(case, model)
        if feed is None or any(name in source for name in RANDOM):
            continue
        if radeonml.check(source).errors:
            continue  # A few operators are not implemented, or need some sizes to be fixed.
        if found := failure(source, feed, context):
            print(f"FAIL {case}: {found}", flush=True)
        passed, failed = passed + (not found), failed + bool(found)
    print(f"{passed} cases passed, {failed} failed")
    return 0 if passed and not failed else 1


if __name__ == "__main__":
    sys.exit(main([Path(folder) for folder in sys.argv[1:]]))
