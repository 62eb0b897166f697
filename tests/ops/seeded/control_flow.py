"""Branches, loops and sequences. A subgraph finds the node's inputs around it, as x0, x1, ..."""

from typing import Any

import numpy as np
import onnx
import onnx.parser
from suite import Case, Constant, Input, Suite

TRUE = Constant(np.array(True))


def _graph(text: str) -> onnx.GraphProto:
    return onnx.parser.parse_graph(f"g {text}")


def _once(case: Suite, x: Input, nodes: str) -> Case:
    """Nodes that make `y` of `x`, as the body of a loop of one trip."""
    body = f"(int64 i, bool c, float[] x) => (bool c, float[] y) {{ {nodes} }}"
    return case("Loop", Constant(np.array(1)), None, x, body=_graph(body))


def data_ends_a_loop(case: Suite) -> None:
    """More iterations than one kernel stacks, and than a model keeps plans for."""
    body = _graph("""(int64 i, bool c, float[N] x) => (bool more, float[N] next, float[N] seen) {
        next = Sub(x, x2)  seen = Neg(x)  least = ReduceMin<keepdims=0>(next)
        floor = Constant<value_float=-139.5>()  more = Greater(least, floor) }""")
    x = np.array([0.25, 1, 0.5], np.float32)
    states = x * (1 - np.arange(142, dtype=np.float32))[:, None]
    case("Loop", None, np.array(True), x, body=body, outputs=2).gives(states[141], -states[:141])


def the_count_ends_a_loop_first(case: Suite) -> None:
    body = _graph("""(int64 i, bool c, int64[2] x) => (bool c, int64[2] next, int64 seen) {
        next = Add(x, i)  seen = Mul(i, i) }""")
    x = np.array([5, -7])
    for trips in (0, 1, 300):
        steps = np.arange(trips)
        loop = case("Loop", np.array(trips), np.array(True), x, body=body, outputs=2)
        loop.gives(x + steps.sum(), steps**2, dynamic_only=True)


def the_body_ends_a_loop_that_has_no_cond(case: Suite) -> None:
    body = _graph("""(int64 i, bool c, float x) => (bool more, float next, float seen)
        <float most = {20}> { next = Add(x, x)  seen = Identity(x)  more = Less(next, most) }""")
    powers = 2 ** np.arange(6, dtype=np.float32)
    for trips, made in ((None, 5), (Constant(np.array(9)), 5), (np.array(3), 3)):
        loop = case("Loop", trips, None, powers[0], body=body, outputs=2)
        loop.gives(powers[made], powers[:made], dynamic_only=True)


def the_counter_and_the_condition_have_their_declared_rank(case: Suite) -> None:
    body = _graph("""(int64[1] i, bool[1] c, float[?,?] x) => (bool[1] c, float[?,?] x,
        float[1,?] row, bool[2] both) { row = Gather(x, i)  both = Concat<axis=0>(c, c) }""")
    x = case.normal(3, 4)
    for condition in (None, TRUE):
        loop = case("Loop", np.array(3), condition, x, body=body, outputs=3)
        loop.gives(x, x[:, None], np.ones((3, 2), bool))


def scan_outputs_have_their_sizes_after_no_trips(case: Suite) -> None:
    """x3 is data, and x4 has no rows."""
    x, sizes, rowless = case.normal(3, 4), np.array([5, 2]), case.normal(0, 6)
    inner = """l = Loop(n, "") <body = b (int64 j, bool d) => (bool d, float[] t) {
        t = Transpose(x) }>"""
    for nodes, piece in (
        ("y = Concat<axis=1>(x, x2)", (3, 8)),
        ("s = Shape(x)  twice = Add(s, s)  y = ConstantOfShape(twice)", (6, 8)),
        ("y = ConstantOfShape(x3)", (5, 2)),
        ("y = Gather(x4, i)", (6,)),
        ("n = Constant<value_int=99>()  far = Add(i, n)  y = Gather(x, far)", (4,)),
        (f"n = Constant<value_int=0>()  {inner}  y = Identity(l)", (0, 4, 3)),
        (f"n = Constant<value_int=2>()  {inner}  y = Identity(l)", (2, 4, 3)),
        # Only a trip could tell how many there are, and its Gather would fail.
        ("g = Gather(x, x3)  z = NonZero(g)  y = Cast<to=1>(z)", (2, 0)),
    ):
        body = _graph(f"""(int64 i, bool c, float[?,?] x, int64[2] s3, float[?,?] s4) =>
            (bool c, float[?,?] x, int64[2] s3, float[?,?] s4, float[] y) {{ {nodes} }}""")
        for trips, condition in ((np.array(0), None), (None, np.array(False))):
            loop = case("Loop", trips, condition, x, sizes, rowless, body=body, outputs=4)
            loop.gives(x, sizes, rowless, np.zeros((0, *piece), np.float32), dynamic_only=True)


def a_scan_of_no_steps_keeps_the_other_sizes(case: Suite) -> None:
    body = _graph("""(float[?] s, float[?] a) => (float[?] t, float[?] u) {
        t = Add(s, a)  u = Concat<axis=0>(t, a) }""")
    first = case.normal(2, 5)
    along: dict[str, Any] = {"scan_input_axes": [1], "scan_output_axes": [-1]}
    scan = case(
        "Scan", first[0], case.normal(5, 0), body=body, outputs=2, num_scan_inputs=1, **along
    )
    scan.gives(first[0], np.zeros((10, 0), np.float32))
    steps = case.normal(2, 3, 5)
    old = case(
        "Scan", np.array([0, 0]), first, steps, body=body, opset=8, outputs=2, num_scan_inputs=1
    )
    old.gives(first, np.zeros((2, 3, 10), np.float32))


def a_state_changes_its_shape(case: Suite) -> None:
    body = _graph("""(int64 i, bool c, float[?] x) => (bool c, float[?] next) {
        turned = Neg(x)  next = Concat<axis=0>(x, turned) }""")
    x = expected = case.normal(3)
    for _ in range(6):
        expected = np.concatenate([expected, -expected])
    case("Loop", Constant(np.array(6)), TRUE, x, body=body).gives(expected)


def a_branch_in_a_loop(case: Suite) -> None:
    """Collatz's steps from 6. The branch that is not taken would fault."""
    body = _graph("""(int64 i, bool c, int64 n) => (bool more, int64 next, int64 seen)
        <int64 one = {1}, int64 two = {2}, int64 three = {3}> {
        rest = Mod(n, two)  odd = Equal(rest, one)  seen = Identity(n)
        next = If(odd) <
          then_branch = a () => (int64 up) { t = Mul(n, three)  up = Add(t, one) },
          else_branch = b () => (int64 down) <int64[1] only = {2}> {
            d = Gather(only, rest)  down = Div(n, d) }>
        more = Greater(next, one) }""")
    loop = case("Loop", None, TRUE, np.array(6), body=body, outputs=2)
    loop.gives(np.array(1), np.array([6, 3, 10, 5, 16, 8, 4, 2]), dynamic_only=True)


def faults_name_the_inner_node(case: Suite) -> None:
    x = case.normal(4)
    _once(
        case, x, "k = Cast<to=7>(x)  n = Constant<value_int=9>()  m = Add(k, n)  y = Gather(x, m)"
    ).is_refused("body", "Gather", "out of range")
    _once(
        case, x, "s = SplitToSequence(x)  n = Constant<value_int=4>()  y = SequenceAt(s, n)"
    ).is_refused("SequenceAt", "position 4", "sequence of 4")
    _once(case, x, "s = SequenceEmpty()  y = ConcatFromSequence<axis=0>(s)").is_refused("empty")


def endless_loops_are_refused(case: Suite) -> None:
    body = _graph("(int64 i, bool c, float[1] x) => (bool c, float[1] x) {}")
    case("Loop", None, None, case.normal(1), body=body).is_refused("never ends")
    case("Loop", None, TRUE, case.normal(1), body=body).is_refused("never ends")


def scans_along_any_axis_and_in_either_direction(case: Suite) -> None:
    body = _graph("""(float[5] s, float[5] a, float[5] b) => (float[5] t, float[5] u, float[5] v) {
        t = Add(s, a)  u = Identity(t)  v = Sub(a, b) }""")
    first, a, b = case.normal(5), case.normal(5, 19), case.normal(19, 5)
    sums = first + np.cumsum(a.T[::-1], axis=0)
    scan = case(
        "Scan",
        first,
        a,
        b,
        body=body,
        outputs=3,
        num_scan_inputs=2,
        scan_input_axes=[-1, 0],
        scan_input_directions=[1, 0],
        scan_output_axes=[0, -1],
        scan_output_directions=[1, 0],
    )
    scan.gives(sums[-1], sums[::-1], (a.T[::-1] - b).T)


def opset_8_scans_a_batch_of_lengths(case: Suite) -> None:
    body = _graph(
        "(float[2] s, float[2] a) => (float[2] t, float[2] u) { t = Add(s, a)  u = Neg(t) }"
    )
    first, a, lengths = case.normal(2, 2), case.normal(2, 4, 2), np.array([4, 2])
    sums = np.zeros_like(a)
    for entry, length in enumerate(lengths):
        sums[entry, :length] = first[entry] + np.cumsum(a[entry, :length][::-1], axis=0)
    scan = case(
        "Scan", lengths, first, a, body=body, opset=8, outputs=2, num_scan_inputs=1, directions=[1]
    )
    scan.gives(sums[[0, 1], lengths - 1], -sums)


def sequences_of_many_pieces(case: Suite) -> None:
    x = case.normal(3, 107)
    moved = """three = Constant<value_int=3>()  s = SplitToSequence<axis=-1>(x, three)
        last = Constant<value_int=-1>()  piece = SequenceAt(s, last)  rest = SequenceErase(s)
        one = Constant<value_int=1>()  t = SequenceInsert(rest, piece, one)
        y = ConcatFromSequence<axis=1>(t)"""
    _once(case, x, moved).gives(np.concatenate([x[:, :3], x[:, 105:], x[:, 3:105]], axis=1))
    turned = (
        "s = SplitToSequence<axis=1, keepdims=0>(x)  y = ConcatFromSequence<axis=0, new_axis=1>(s)"
    )
    _once(case, x, turned).gives(x.T)
