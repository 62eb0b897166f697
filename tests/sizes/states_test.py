"""A tied state that grows is appended to in place, and gives what an untied one gives."""

import unittest
from collections.abc import Sequence

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from numpy.typing import DTypeLike
from onnx import TensorProto, helper

import radeonml
import sized_models as models
from bound_model import BoundModel
from counting import CountingTest
from outcomes import Array
from sized_models import normal, parse

GROWS = -1


class Growing:
    """The state `past` gains `new` in each run. `seen` reads all of it, and `echo` none."""

    def __init__(
        self,
        test: CountingTest,
        dtype: DTypeLike,
        shape: Sequence[int],
        start: int,
        outputs: Sequence[str] = ("seen",),
    ):
        self._dtype, self._shape, self._axis = np.dtype(dtype), shape, shape.index(GROWS)
        self._outputs, self._random = outputs, np.random.default_rng(0)
        element = TensorProto.DataType.Name(helper.np_dtype_to_tensor_dtype(self._dtype)).lower()
        dims = ", ".join("?" if size == GROWS else str(size) for size in shape)
        nodes, ports = f"present = Concat<axis = {self._axis}>(past, new)", ""
        for name, read in (("seen", "present"), ("echo", "new")):
            if name in outputs:
                nodes += f" wide = Cast<to = 1>({read})  {name} = Neg(wide)"
                ports += f", float[{dims}] {name}"
        kind = f"{element}[{dims}]"
        graph = f"({kind} past, {kind} new) => ({kind} present{ports}) {{ {nodes} }}"
        self.model = BoundModel(parse(graph), test.context)
        self.model.tie("present", "past")
        self.model.request(*outputs)
        self.start(start)

    def _piece(self, length: int) -> Array:
        shape = [length if size == GROWS else size for size in self._shape]
        return self._random.integers(0, 2 if self._dtype.kind == "b" else 100, shape).astype(
            self._dtype
        )

    def start(self, length: int) -> None:
        self._first = self.state = self._piece(length)
        self.model.bind({"past": self._first})

    def reset(self) -> None:
        self.model.reset_states()
        self.state = self._first

    def bind(self, length: int = 1) -> None:
        self._new = self._piece(length)
        self.model.bind({"new": self._new})

    def advance(self, submits: bool = False) -> None:
        self.model.submit() if submits else self.model.infer()
        self.state = np.concatenate([self.state, self._new], self._axis)

    def check(self) -> None:
        seen, echo = (-x.astype(np.float32) for x in (self.state, self._new))
        for name in self._outputs:
            expected = {"present": self.state, "seen": seen, "echo": echo}[name]
            assert_array_equal(self.model.result(name).numpy(), expected, strict=True)

    def steps(self, *lengths: int) -> None:
        for length in lengths:
            self.bind(length)
            self.advance()
            self.check()


def cache(test: CountingTest, start: int, *outputs: str) -> Growing:
    return Growing(test, np.float32, (1, 2, GROWS, 8), start, outputs or ("seen",))


def tied_decoder(test: CountingTest, past: int, head_size: int = 8) -> BoundModel:
    model = BoundModel(models.decoder(1, head_size), test.context)
    for name in models.caches(1):
        model.tie(f"present_{name}", f"past_{name}")
    model.request("y")
    model.bind(models.decoder_feed(1, 1, past, head_size))
    return model


def bytes_moved(model: BoundModel) -> int:
    model.infer()
    model.infer()
    return sum(kernel.bytes for kernel in model.kernels())


class Quick(CountingTest):
    def test_it_grows_from_nothing_and_then_plans_nothing(self) -> None:
        self.assert_reuses_plans(cache(self, 0).steps, [1] * 8, [1] * 70)

    def test_rows_need_not_be_whole_words(self) -> None:
        Growing(self, np.uint8, (2, GROWS, 3), start=5).steps(*[1] * 40)

    def test_a_reset_brings_its_first_value_back(self) -> None:
        state = cache(self, 5)
        for steps in (30, 3, 40):
            state.steps(*[1] * steps)
            state.reset()
        state.start(9)
        state.steps(1, 1)

    def test_submitted_runs_append_in_order(self) -> None:
        state = cache(self, 3)
        for _ in range(4):
            for _ in range(10):
                state.bind()
                state.advance(submits=True)
            state.check()

    def test_a_requested_state_keeps_its_contents_while_it_is_held(self) -> None:
        state, held = cache(self, 3, "seen", "present"), []
        for step in range(24):
            state.steps(1)
            held.append((state.model.result("present"), state.state))
            if step == 15:
                state.reset()
        for tensor, expected in held:
            assert_array_equal(tensor.numpy(), expected)

    def test_appending_moves_no_more_bytes_as_it_grows(self) -> None:
        short, long = cache(self, 10, "echo"), cache(self, 1000, "echo")
        short.steps(1)
        long.steps(1)
        self.assertEqual(bytes_moved(long.model), bytes_moved(short.model))

    def test_it_allocates_only_when_its_length_doubles(self) -> None:
        state = cache(self, 100, "echo")
        state.steps(1, 1, 1)
        work = self.work(lambda _: state.advance(), range(300))
        state.check()
        self.assertLessEqual(work.allocations, 8)

    def test_a_decoder_with_tied_caches_agrees_with_one_that_is_fed(self) -> None:
        model, feed = tied_decoder(self, past=3), models.decoder_feed(1, 1, 3)
        reference = models.reference_session(models.decoder(1))

        def step(seed: int) -> None:
            feed["x0"] = normal(1, 1, 16, seed=seed)
            model.bind({"x0": feed["x0"]})
            model.infer()
            y, feed["past_k0"], feed["past_v0"] = reference.run(None, feed)
            assert_allclose(model.result("y").numpy(), y, rtol=1e-4, atol=1e-4)

        self.assert_reuses_plans(step, range(20), range(20, 80))

    def test_a_group_query_cache_takes_each_sequence_at_its_own_length(self) -> None:
        """The shorter sequence replaces rows that the cache has already."""
        source = parse("""(float[2, ?, 32] q, float[2, ?, 16] k, float[2, ?, 16] v,
                           float[2, 2, ?, 8] past_k, float[2, 2, ?, 8] past_v,
                           int32[2] last, int32[1] total)
                          => (float[2, ?, 32] y, float[2, 2, ?, 8] keys, float[2, 2, ?, 8] values) {
            y, keys, values = com.microsoft.GroupQueryAttention<num_heads = 4, kv_num_heads = 2>(
                q, k, v, past_k, past_v, last, total) }""")
        fed, model = radeonml.Model(source, self.context), BoundModel(source, self.context)
        past = {"past_k": normal(2, 2, 5, 8), "past_v": normal(2, 2, 5, 8, seed=1)}
        model.tie("keys", "past_k")
        model.tie("values", "past_v")
        model.request("y", "keys")
        model.bind(past)
        for total in range(6, 40):
            feed = {
                name: normal(2, 1, width, seed=total)
                for name, width in [("q", 32), ("k", 16), ("v", 16)]
            }
            feed["last"] = np.array([total - 1, total - 4], np.int32)
            feed["total"] = np.array([total], np.int32)
            model.bind(feed)
            model.infer()
            y, past["past_k"], past["past_v"] = fed.run(None, feed | past)
            assert_allclose(model.result("y").numpy(), y, rtol=1e-5, atol=1e-6)
            assert_array_equal(model.result("keys").numpy(), past["past_k"])

    def test_a_group_query_cache_of_a_fixed_size_replays(self) -> None:
        source = parse("""(float[1, 1, 32] q, float[1, 1, 16] k, float[1, 1, 16] v,
                           float[1, 2, 64, 8] past_k, float[1, 2, 64, 8] past_v,
                           int32[1] last, int32[1] total)
                          => (float[1, 1, 32] y, float[1, 2, ?, 8] keys, float[1, 2, ?, 8] values) {
            y, keys, values = com.microsoft.GroupQueryAttention<num_heads = 4, kv_num_heads = 2>(
                q, k, v, past_k, past_v, last, total) }""")
        model = BoundModel(source, self.context)
        model.tie("keys", "past_k")
        model.tie("values", "past_v")
        model.request("y")
        model.bind({name: normal(1, 2, 64, 8) for name in ("past_k", "past_v")})
        model.bind({"q": normal(1, 1, 32), "k": normal(1, 1, 16), "v": normal(1, 1, 16)})
        model.bind({"last": np.array([9], np.int32), "total": np.array([10], np.int32)})
        self.work(lambda _: model.infer(), range(6))
        self.assertEqual(self.work(lambda _: model.infer(), range(10)).recordings, 0)


class Full(CountingTest):
    def test_it_grows_along_any_axis_in_any_type_by_any_length(self) -> None:
        for dtype, shape in [
            (np.float32, (GROWS, 5)),
            (np.float32, (3, 2, GROWS)),
            (np.float16, (2, GROWS, 3)),
            (np.float16, (1, 3, GROWS, 16)),
            (np.int64, (3, GROWS)),
            (np.int8, (GROWS,)),
            (np.bool_, (2, GROWS)),
        ]:
            for start in (0, 7):
                with self.subTest(dtype=dtype, shape=shape, start=start):
                    state = Growing(self, dtype, shape, start)
                    state.steps(3, 1, 1, 0, 2, 1, 50, 1, 300, 1)
                    state.reset()
                    state.steps(1, 2)

    def test_attention_moves_only_the_bytes_of_its_caches_that_it_reads(self) -> None:
        """Copying them would triple that. The scores add a little."""
        head_size, tokens = 64, 100
        short, long = (bytes_moved(tied_decoder(self, p, head_size)) for p in (20, 20 + tokens))
        self.assertLessEqual(long - short, 1.25 * tokens * 2 * models.HEADS * head_size * 4)


if __name__ == "__main__":
    unittest.main()
