"""The body of a loop is planned a constant number of times, whatever the number of trips."""

import threading
import unittest

import numpy as np
from numpy.testing import assert_array_equal

import radeonml
import sized_models as models
from bound_model import BoundModel
from counting import CountingTest
from sized_models import normal, parse

CONSTANTS = {"yes": True, "zero": 0, "two": 2, "first": [0], "half": np.float32(0.5)}


class LoopTest(CountingTest):
    # A state's first sizes and the two sides of a branch each need plans, and no trip does.
    MOST_PLANS = 16
    MOST_KERNELS = 20

    def assert_loop_stays_a_loop(self, body: str, has_count: bool = True) -> None:
        """`body` makes `more`, `next` and `row` of the trip `i`, and of the state `s` from `x`."""
        graph = f"""(int64 trips, float[A, 6] x) => (float[B, 6] last, float[T, 6] rows) {{
            last, rows = Loop({"trips" if has_count else ""}, yes, x)
                <body = trip (int64 i, bool c, float[?, 6] s)
                        => (bool more, float[?, 6] next, float[6] row) {{ {body} }}> }}"""
        words = set(graph.replace(",", " ").replace(")", " ").split())
        run = self.checked(parse(graph, **{k: v for k, v in CONSTANTS.items() if k in words}))
        first, later = (
            [{"trips": np.array(trips), "x": normal(1, 6)} for trips in counts]
            for counts in ([40, 41], [42, 30, 75, 19])
        )
        start = self.assert_reuses_plans(run, first, later)
        self.assertLessEqual(start.plans, self.MOST_PLANS)
        self.assertLessEqual(start.compilations, self.MOST_KERNELS)

    def assert_steps_are_kernels(self, most: int, op: str, attributes: str = "") -> None:
        source = models.recurrent(op, 8, 16, attributes)
        first, later = ([{"x": normal(t, 1, 8)} for t in ts] for ts in ([20, 21], [22, 33, 90]))
        self.assert_reuses_plans(self.checked(source), first, later)

        model = BoundModel(source, self.context)
        model.request("y", "last")

        def kernels(steps: int) -> int:
            model.bind({"x": normal(steps, 1, 8)})
            model.infer()
            return model.dispatches()

        self.assertIn(kernels(30) - kernels(20), range(10, 10 * most + 1))


class Quick(LoopTest):
    def test_a_counted_loop_stays_a_loop(self) -> None:
        self.assert_loop_stays_a_loop("""more = Identity(c)  number = Cast<to = 1>(i)
            sum = Add(s, number)  next = Mul(sum, half)  row = Squeeze(sum, first)""")

    def test_a_loop_whose_state_grows_stays_a_loop(self) -> None:
        self.assert_loop_stays_a_loop("""more = Identity(c)  row = Gather(s, i)
            smaller = Mul(row, half)  new = Add(x, smaller)  next = Concat<axis = 0>(s, new)""")

    def test_a_loop_that_data_ends_stays_a_loop(self) -> None:
        body = """next = Add(s, half)  row = Squeeze(s, first)
            gained = Sub(next, x)  least = ReduceMin<keepdims = 0>(gained)
            count = Cast<to = 1>(trips)  end = Mul(count, half)  near = Mul(half, half)
            reached = Add(least, near)  more = Less(reached, end)"""
        self.assert_loop_stays_a_loop(body, has_count=False)

    def test_a_step_of_an_lstm_is_two_kernels(self) -> None:
        self.assert_steps_are_kernels(2, "LSTM")

    def test_a_short_loop_over_constants_gives_a_shape_that_needs_no_wait(self) -> None:
        graph = """(float[24] x) => (float[A, B] y) {
            shape = Loop(two, , start) <body = trip (int64 i, bool c, int64[2] s)
                                                 => (bool d, int64[2] next) {
                d = Identity(c)  next = Mul(s, factors) }>
            rows = Reshape(x, shape)  y = Neg(rows) }"""
        source = parse(graph, two=2, start=[2, 3], factors=[2, 1])
        self.checked(source)({"x": normal(24)})
        model = BoundModel(source, self.context)
        model.request("y")
        model.bind({"x": normal(24)})
        self.assertEqual(model.dispatches(), 1)

    def test_a_long_loop_is_cancelled_and_the_model_then_runs(self) -> None:
        graph = """(int64 trips, float[4] x) => (float[4] y) {
            y = Loop(trips, , x) <body = trip (int64 i, bool c, float[4] s)
                                         => (bool d, float[4] next) {
                d = Identity(c)  next = Neg(s) }> }"""
        model, x, ended = radeonml.Model(parse(graph), self.context), normal(4), threading.Event()
        assert_array_equal(model.run(None, {"trips": 21, "x": x})[0], -x)

        def cancel() -> None:
            while not ended.wait(0.2):
                model.cancel()

        thread = threading.Thread(target=cancel)
        thread.start()
        try:
            with self.assertRaises(radeonml.Error) as caught:
                model.run(None, {"trips": 2**40, "x": x})
        finally:
            ended.set()
            thread.join()
        self.assertEqual(caught.exception.status, radeonml.Status.CANCELLED, caught.exception)
        assert_array_equal(model.run(None, {"trips": 22, "x": x})[0], x)


class Full(LoopTest):
    def test_a_loop_with_a_branch_on_its_trip_stays_a_loop(self) -> None:
        self.assert_loop_stays_a_loop("""more = Identity(c)  row = Squeeze(s, first)
            parity = Mod(i, two)  is_even = Equal(parity, zero)
            next = If(is_even) <then_branch = a () => (float[?, 6] up) { up = Add(s, x) },
                                else_branch = b () => (float[?, 6] down) { down = Mul(s, half) }>
            """)

    def test_a_loop_with_a_branch_on_data_stays_a_loop(self) -> None:
        self.assert_loop_stays_a_loop("""more = Identity(c)  row = Squeeze(s, first)
            top = ReduceMax<keepdims = 0>(s)  is_low = Less(top, half)
            next = If(is_low) <then_branch = a () => (float[?, 6] up) { up = Add(s, half) },
                               else_branch = b () => (float[?, 6] down) { down = Sub(s, half) }>
            """)

    def test_a_loop_with_a_size_from_data_stays_a_loop(self) -> None:
        """From two to five columns are chosen, in turn."""
        self.assert_loop_stays_a_loop("""more = Identity(c)  row = Squeeze(s, first)
            order = Constant<value_ints = [1, -2, 3, 0, -1, 2]>()  four = Add(two, two)
            nothing = Sub(row, row)  zeros = Cast<to = 7>(nothing)  ranks = Add(order, zeros)
            bound = Mod(i, four)  is_chosen = Less(ranks, bound)  at = NonZero(is_chosen)
            chosen = Gather(row, at)  mean = ReduceMean(chosen)  part = Mul(mean, half)
            next = Sub(x, part)""")

    def test_a_loop_in_a_loop_stays_a_loop(self) -> None:
        self.assert_loop_stays_a_loop("""more = Identity(c)  row = Squeeze(s, first)
            tenth = Constant<value_int = 10>()  part = Div(i, tenth)  count = Add(part, two)
            next = Loop(count, yes, s) <body = inner (int64 j, bool e, float[?, 6] t)
                                               => (bool f, float[?, 6] u) {
                f = Identity(e)  sum = Add(t, x)  u = Sin(sum) }>""")

    def test_a_scan_stays_a_loop(self) -> None:
        source = parse("""(float[6] start, float[6, T] x) => (float[6] last, float[6, T] y) {
            last, y = Scan<num_scan_inputs = 1, scan_input_axes = [1], scan_output_axes = [1],
                           scan_input_directions = [1],
                           body = step (float[6] s, float[6] item) => (float[6] t, float[6] sum) {
                sum = Add(s, item)  t = Sigmoid(sum) }>(start, x) }""")
        first, later = (
            [{"start": normal(6), "x": normal(6, steps)} for steps in counts]
            for counts in ([40, 41], [42, 30, 75, 300])
        )
        self.assert_reuses_plans(self.checked(source), first, later)

    def test_a_step_of_an_rnn_is_two_kernels(self) -> None:
        self.assert_steps_are_kernels(2, "RNN")

    def test_a_step_of_a_gru_is_two_kernels_or_four_if_it_resets_first(self) -> None:
        self.assert_steps_are_kernels(2, "GRU", ", linear_before_reset = 1")
        self.assert_steps_are_kernels(4, "GRU", ', direction = "reverse"')


if __name__ == "__main__":
    unittest.main()
