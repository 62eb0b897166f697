"""A new size that passes a plan's guards reuses the plan, and work on sizes alone runs once."""

import tempfile
import unittest
from pathlib import Path

import numpy as np
from numpy.testing import assert_array_equal

import radeonml
import sized_models as models
from bound_model import BoundModel
from counting import CountingTest
from outcomes import Array
from sized_models import normal, parse


class NewSizes(CountingTest):
    def test_a_decoder_plans_nothing_for_a_new_length(self) -> None:
        first, later = (
            [models.decoder_feed(layers=2, tokens=1, past=past) for past in lengths]
            for lengths in (range(20, 24), [*range(24, 40), 100, 199, 17])
        )
        self.assert_reuses_plans(self.checked(models.decoder(layers=2)), first, later)

    def test_a_detector_plans_nothing_for_a_new_number_of_detections(self) -> None:
        first = [models.detector_feed(200, candidates) for candidates in range(44, 48)]
        later = [models.detector_feed(150 + candidates, candidates) for candidates in range(48, 64)]
        self.assert_reuses_plans(self.checked(models.detector()), first, later)

    def test_a_filter_plans_nothing_for_a_new_frame_size(self) -> None:
        path = models.write_small_denoiser(Path(self.enterContext(tempfile.TemporaryDirectory())))
        denoiser = radeonml.Denoiser(self.context, model=path)
        first, later = (
            [abs(normal(side + k // 2, side + k % 2, 3)) for side in sides for k in range(4)]
            for sides in ([50], [54, 58, 66, 70])
        )
        expected = {x.shape: radeonml.denoise(x, device=self.context, model=path) for x in later}
        results: dict[tuple[int, ...], Array] = {}
        self.assert_reuses_plans(lambda x: results.update({x.shape: denoiser(x)}), first, later)
        for shape, image in expected.items():
            assert_array_equal(results[shape], image)

    def test_a_shape_that_is_an_input_plans_nothing_for_a_new_value(self) -> None:
        source = parse("""(float[N] x, int64[2] shape) => (float[A, B] y) {
            positive = Relu(x)  rows = Reshape(positive, shape)  y = Neg(rows) }""")
        first, later = (
            [{"x": normal(120), "shape": np.array([rows, 120 // rows])} for rows in choices]
            for choices in ([2, 3, 8], [4, 5, 6, 10, 12, 15, 20])
        )
        self.assert_reuses_plans(self.checked(source), first, later)


class Offsets(CountingTest):
    PIECES = 64
    # Offsets may differ in their alignment, and a first run compiles the runtime's own kernel.
    MOST_KERNELS = 6

    def assert_shares_kernels(self, nodes: str, **constants: object) -> None:
        outputs = ", ".join(f"float[B, ?] y{i}" for i in range(self.PIECES))
        source = parse(f"(float[B, {self.PIECES}] x) => ({outputs}) {{ {nodes} }}", **constants)
        work = self.work(self.checked(source), [{"x": normal(8, self.PIECES)}])
        self.assertLessEqual(work.compilations, self.MOST_KERNELS)

    def test_the_outputs_of_a_split_share_kernels(self) -> None:
        names = ", ".join(f"y{i}" for i in range(self.PIECES))
        self.assert_shares_kernels(f"{names} = Split<axis = 1, num_outputs = {self.PIECES}>(x)")

    def test_slices_share_kernels(self) -> None:
        nodes = (
            f"s{i} = Slice(x, at{i}, at{i + 1}, at1) y{i} = Neg(s{i})" for i in range(self.PIECES)
        )
        offsets = {f"at{i}": [i] for i in range(self.PIECES + 1)}
        self.assert_shares_kernels(" ".join(nodes), **offsets)

    def test_gathers_of_one_constant_index_share_kernels(self) -> None:
        nodes = (f"g{i} = Gather<axis = 1>(x, at{i}) y{i} = Abs(g{i})" for i in range(self.PIECES))
        self.assert_shares_kernels(" ".join(nodes), **{f"at{i}": [i] for i in range(self.PIECES)})


class WorkOnSizesAlone(CountingTest):
    """As SwinIR builds its window masks. The indices need at least 32 rows and columns."""

    def setUp(self) -> None:
        random, constants = np.random.default_rng(0), dict[str, Array]()
        self.mask = np.zeros((100, 100), np.float32)
        nodes = "shape = Shape(x)  m0 = ConstantOfShape(shape) "
        for i in range(3):
            at = np.stack(np.divmod(random.permutation(32 * 32)[:500], 32), axis=1)
            constants |= {f"at{i}": at, f"new{i}": np.full(500, i + 1, np.float32)}
            nodes += f"m{i + 1} = ScatterND(m{i}, at{i}, new{i}) "
            self.mask[tuple(at.T)] = i + 1
        graph = f"(float[H, W] x) => (float[H, W] y) {{ {nodes} y = Add(x, m3) }}"
        self.model = BoundModel(parse(graph, **constants), self.context)
        self.model.request("y")
        self.runs = 0

    def check(self, height: int, width: int) -> None:
        self.runs += 1
        x = normal(height, width, seed=self.runs)
        self.model.bind({"x": x})
        self.model.infer()
        assert_array_equal(self.model.result("y").numpy(), x + self.mask[:height, :width])

    def test_a_steady_run_leaves_it_out(self) -> None:
        self.check(64, 64)
        self.check(64, 64)
        self.assertEqual(len(self.model.kernels()), 1)
        self.check(64, 64)

    def test_it_follows_sizes_that_alternate(self) -> None:
        for size in [(40, 60), (60, 40), (40, 60), (40, 60), (100, 99), (60, 40), (60, 40)]:
            self.check(*size)

    def test_a_bad_index_in_it_fails_every_run(self) -> None:
        self.check(40, 60)
        for _ in range(2):
            for _ in range(3):
                with self.assertRaisesRegex(radeonml.Error, "ScatterND"):
                    self.check(20, 60)
            self.check(40, 60)


if __name__ == "__main__":
    unittest.main()
