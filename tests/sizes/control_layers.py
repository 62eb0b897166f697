"""The layers of a random graph that branch or repeat. Their bodies are random layers too."""

from dataclasses import replace

import numpy as np
import onnx
from onnx import helper

from symbolic_graphs import (
    BOOL,
    END,
    FLOAT,
    INT64,
    Dim,
    Graph,
    Layer,
    Size,
    TooCostlyError,
    Value,
    declare,
    fixed,
)


def _unrelated(dims: tuple[Dim, ...]) -> list[Dim]:
    """A loop of no trips may leave any size of a scan output at 0."""
    return [Dim(dim.most) for dim in dims]


def _step(g: Graph, state: Value) -> Value:
    """Random layers that keep the shape. Rounding errors shrink from one trip to the next."""
    g.values.append(state)
    changed = g.like(g.grow(state, g.pick(1, 1, 2)), state)
    mixed = g.op("Add", g.op("Mul", state, 0.5), g.op("Mul", g.op("Tanh", changed), 0.125))
    return g.value(mixed, state.dims)


def branch(g: Graph, x: Value) -> Value:
    if g.chance(0.5):
        condition = g.condition()
    else:
        first = g.op("Slice", g.op("Reshape", g.exact(), [-1]), [0], [3])
        condition = g.op("Greater", g.op("ReduceSum", first), 0.0)
    results: list[Value] = []
    bodies: list[onnx.GraphProto] = []
    for _ in range(2):
        with g.scope():
            results.append(g.grow(x, g.pick(0, 1, 1, 2)))
            bodies.append(g.subgraph([], [(results[-1].name, FLOAT, 4)]))
    name = g.op("If", condition, then_branch=bodies[0], else_branch=bodies[1])
    a, b = results
    dims = [p if p is q else Dim(max(p.most, q.most)) for p, q in zip(a.dims, b.dims, strict=True)]
    return g.value(name, dims, a.is_exact and b.is_exact)


def _go_on(g: Graph, kind: str, given: str, counter: Size, trips: Size) -> str:
    """The condition that a loop's body returns. `counter` has already counted this trip."""
    if kind == "counted":
        return given
    more = g.op("Less", counter, trips)
    if kind == "data":
        flat = g.op("Pad", g.op("Reshape", g.inputs[0], [-1]), [0, trips.most + 2])
        more = g.op("And", more, g.op("Less", g.op("Gather", flat, counter), 1.7))
    return g.scalar(more)


def _changing(g: Graph, state: Value, piece: Value, axis: int, change: str) -> str:
    stepped = _step(g, state) if change == "keep" or g.chance(0.5) else state
    if change == "grow":
        new = g.op("Add", piece, g.op("ReduceMean", stepped, [axis]))
        return g.op("Concat", *[stepped, g.op("Tanh", new)][:: g.pick(1, 1, -1)], axis=axis)
    if change == "shrink":
        return g.op("Slice", stepped, *g.pick(([1], [END]), ([0], [-1])), [axis])
    return stepped.name


def loop(g: Graph, x: Value) -> Value:
    """It carries a counter, a tensor that may change its shape, and two that may trade places."""
    trips, axis = g.size(g.pick(3, 5, 9, 20, 70)), g.axis()
    kind = g.pick("counted", "counted", "counter", "data")
    change, exchange = g.pick("keep", "keep", "grow", "shrink"), g.pick("swap", "pass", "shift")
    most = max(trips.most, 1)
    piece = g.moved(g.op("Slice", x, [0], [g.pick(1, 2)], [axis]), x, axis, 2)
    length = Dim(x.dims[axis].most + 2 * most * (change == "grow"))
    dims = x.dims if change == "keep" else x.dims_with(axis, length)
    trip, given, counter, state, a, b = (g.name() for _ in range(6))
    with g.scope(most):
        counted = Size(g.op("Add", counter, [1]), most)
        g.sizes += [Size(g.op("Unsqueeze", trip, [0]), most), counted]
        following = _changing(g, g.value(state, dims), piece, axis, change)
        mixed = g.op("Tanh", g.op("Sub", a, g.op("ReduceMean", following, [axis])))
        pair = {"swap": (b, a), "pass": (a, b), "shift": (b, mixed)}[exchange]
        seen = g.op("ReduceMean", g.pick(state, following, a), [axis], keepdims=0)
        inputs = [declare(trip, INT64, 0), declare(given, BOOL, 0)]
        inputs += [helper.make_tensor_value_info(counter, INT64, [1]), *map(declare, (state, a, b))]
        outputs = [(_go_on(g, kind, given, counted, trips), BOOL, 0), (counted.name, INT64, 1)]
        outputs += [*((name, FLOAT, 4) for name in (following, *pair)), (seen, FLOAT, 3)]
        body = g.subgraph(inputs, outputs)
    limit = g.scalar(trips) if kind == "counted" or g.chance(0.3) else None
    start = g.pick(True, g.scalar(g.op("Greater", trips, [0])))
    results = g.ops("Loop", 5, limit, start, [0], x, x, g.op("Neg", x), body=body)
    count, last, first, second, stacked = results
    pair_value = g.value(g.op("Add", first, g.op("Mul", second, 0.5)), x.dims)
    rest = _unrelated(x.dims[:axis] + x.dims[axis + 1 :])
    found = [g.value(last, dims), pair_value, g.value(stacked, [Dim(most), *rest])]
    g.sizes.append(Size(count, most))
    return _merged(g, found)


def _merged(g: Graph, results: list[Value]) -> Value:
    """One of the results, plus some of the others. The rest are left unread."""
    y = results.pop(g.pick(*range(len(results))))
    for other in results:
        if g.chance(0.6):
            y = g.value(g.op("Add", y, g.like(other, y)), y.dims)
    return y


def scan(g: Graph, x: Value) -> Value:
    axis, place = g.axis(), g.pick(0, 1, 2, 3)
    dims = x.dims_with(axis, fixed(1))
    state, item, other = g.name(), g.name(), g.name()
    with g.scope(x.dims[axis].most):
        difference = g.op("Unsqueeze", g.op("Sub", item, g.op("Mul", other, 0.5)), [axis])
        following = _step(g, g.value(g.op("Add", state, difference), dims))
        seen = g.op("Squeeze", g.pick(state, following.name), [axis])
        inputs = [declare(state), declare(item, rank=3), declare(other, rank=3)]
        body = g.subgraph(inputs, [(following.name, FLOAT, 4), (seen, FLOAT, 3)])
    options = {
        "scan_input_axes": [axis, axis - 4],
        "scan_input_directions": [g.pick(0, 1), g.pick(0, 1)],
        "scan_output_axes": [place],
        "scan_output_directions": [g.pick(0, 1)],
    }
    start = g.op("ReduceMean", x, [axis])
    last, stacked = g.ops("Scan", 2, start, x, x, body=body, num_scan_inputs=2, **options)
    rest = _unrelated(x.dims[:axis] + x.dims[axis + 1 :])
    rest.insert(place, x.dims[axis])
    return _merged(g, [g.value(stacked, rest), g.value(last, dims)])


def recurrent(g: Graph, x: Value) -> Value:
    x = g.with_fixed(x, 3)
    n, c, steps, width = x.dims
    op, gates = g.pick(("RNN", 1), ("GRU", 3), ("LSTM", 4))
    direction, ways = g.pick(("forward", 1), ("reverse", 1), ("bidirectional", 2))
    hidden, layout = g.pick(1, 3, 4, 8), g.pick(0, 0, 1)
    if steps.most * g.repeats > 300:
        raise TooCostlyError
    rows, length = g.op("Mul", g.dim(x, 0), g.dim(x, 1)), g.dim(x, 2)
    sequence = g.op("Reshape", x, g.vector(rows, length, width.most), allowzero=1)
    sequence = sequence if layout else g.op("Transpose", sequence, perm=[1, 0, 2])
    w, r = (g.normal(ways, gates * hidden, k, scale=0.5 * k**-0.5) for k in (width.most, hidden))
    bias = g.normal(ways, 2 * gates * hidden) if g.chance(0.7) else None
    lengths = start = None
    if g.chance(0.4):
        shorter = g.op("Sub", length, g.op("Mod", g.op("Range", 0, g.scalar(rows), 1), [3]))
        at_least = g.op("Max", shorter, g.op("Min", length, [1]))
        lengths = g.op("Cast", at_least, to=onnx.TensorProto.INT32)
    if g.chance(0.5):
        shape = g.vector(rows, ways, hidden) if layout else g.vector(ways, rows, hidden)
        start = g.op("Expand", np.linspace(-1, 1, hidden), shape)
    options = {"hidden_size": hidden, "direction": direction, "layout": layout}
    if op == "GRU":
        options["linear_before_reset"] = g.pick(0, 1)
    outputs = g.ops(op, 2 + (op == "LSTM"), sequence, w, r, bias, lengths, start, **options)
    batch = Dim(n.most * c.most)
    dims = [batch, steps, fixed(ways)] if layout else [steps, fixed(ways), batch]
    y = g.value(outputs[0], [*dims, fixed(hidden)], work=gates * (hidden + width.most))
    last = g.op("Unsqueeze", g.pick(*outputs[1:]), [1 if layout else 0])
    last_dims = y.dims_with(1 if layout else 0, fixed(1))
    return _merged(g, [y, replace(y, name=last, dims=last_dims)])


CONTROL_LAYERS: list[Layer] = [branch, branch, loop, loop, loop, loop, scan, scan, *[recurrent] * 2]
