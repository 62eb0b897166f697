"""Loading and running models."""

import pickle
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import onnxruntime
from numpy.testing import assert_array_equal

import radeonml
from small_models import CASES, parse, scale_and_shift

X = np.arange(6, dtype=np.float32).reshape(3, 2)


class RunTest(unittest.TestCase):
    def setUp(self) -> None:
        self.model = self.enterContext(radeonml.Model(scale_and_shift()))

    def test_it_reads_as_onnx_runtime(self) -> None:
        session = onnxruntime.InferenceSession(scale_and_shift().SerializeToString())
        ours, theirs = (
            [(port.name, port.type, port.shape) for port in each.get_inputs() + each.get_outputs()]
            for each in (self.model, session)
        )
        self.assertEqual(ours, theirs)
        assert_array_equal(self.model.run(None, {"x": X}), session.run(None, {"x": X}), strict=True)

    def test_any_value_can_be_asked_for(self) -> None:
        assert_array_equal(self.model.run(["y", "twice"], {"x": X}), [2 * X + 1, 2 * X])
        assert_array_equal(self.model.run(None, {"x": X}), [2 * X + 1])

    def test_a_default_is_overridden_for_one_run(self) -> None:
        assert_array_equal(self.model.run(None, {"x": X, "shift": 5})[0], 2 * X + 5)
        assert_array_equal(self.model.run(None, {"x": X})[0], 2 * X + 1)

    def test_arrays_may_have_any_size_strides_and_byte_order(self) -> None:
        for x in (X[::-1], np.asfortranarray(X), X.astype(">f4"), X[:0], X[:1]):
            assert_array_equal(self.model.run(None, {"x": x})[0], 2 * x + 1)

    def test_a_steady_run_plans_compiles_and_allocates_nothing(self) -> None:
        def work() -> tuple[int, int, int]:
            self.model.run(None, {"x": X})
            counters = self.model.context.counters()
            return counters.plans, counters.compilations, counters.allocations

        self.assertEqual(work(), work())

    def test_results_on_the_device_outlast_later_runs_and_feed_them(self) -> None:
        (first,) = self.model.run_on_device(None, {"x": radeonml.to_device(X)})
        (second,) = self.model.run_on_device(None, {"x": first})
        self.model.close()
        assert_array_equal(first.numpy(), 2 * X + 1)
        assert_array_equal(np.asarray(second), 4 * X + 3)

    def test_threads_get_their_own_results(self) -> None:
        with ThreadPoolExecutor(4) as pool:
            results = list(pool.map(lambda k: self.model.run(None, {"x": X + k})[0], range(32)))
        assert_array_equal(results, [2 * (X + k) + 1 for k in range(32)])

    def test_a_bad_feed_is_named_and_leaves_the_model_usable(self) -> None:
        with self.assertRaisesRegex(ValueError, "'x'.* missing"):
            self.model.run(None, {})
        with self.assertRaisesRegex(TypeError, 'input "x"'):
            self.model.run(None, {"x": None})
        with self.assertRaisesRegex(radeonml.Error, "float64"):
            self.model.run(None, {"x": X.astype(np.float64)})
        with self.assertRaisesRegex(radeonml.Error, '"x"'):
            self.model.run(None, {"x": X.T})
        with self.assertRaisesRegex(radeonml.Error, "stray"):
            self.model.run(None, {"x": X, "stray": X})
        with self.assertRaisesRegex(radeonml.Error, "absent"):
            self.model.run(["absent"], {"x": X})
        with self.assertRaisesRegex(ValueError, "another context"):
            self.model.run(None, {"x": radeonml.to_device(X, "host")})
        assert_array_equal(self.model.run(None, {"x": X})[0], 2 * X + 1)

    def test_a_closed_model_says_so(self) -> None:
        self.model.close()
        with self.assertRaisesRegex(ValueError, "Model is closed"):
            self.model.run(None, {"x": X})


class FaultTest(unittest.TestCase):
    def test_a_refusal_has_a_record_for_each_fault_and_crosses_processes(self) -> None:
        path = CASES / "invalid/three_faults/model.onnx"
        with self.assertRaises(radeonml.LoadError) as caught:
            radeonml.Model(path)
        error = pickle.loads(pickle.dumps(caught.exception))
        self.assertEqual(
            [(record.node.name, record.node.op_type) for record in error.records],
            [("branch_one", "Sharpen"), ("branch_two", "Sigmoid"), ("branch_three", "Concat")],
        )
        self.assertIn("3 errors", str(error))
        self.assertEqual(radeonml.check(path), error.report)

    def test_a_missing_file_has_its_status(self) -> None:
        with self.assertRaises(radeonml.Error) as caught:
            radeonml.Model(CASES / "absent.onnx")
        self.assertEqual(caught.exception.status, radeonml.Status.FILE_NOT_FOUND)

    def test_a_fault_at_run_time_names_its_node(self) -> None:
        graph = "(float[2] x, int64[1] at) => (float[1] y) { [pick] y = Gather(x, at) }"
        with self.assertRaisesRegex(radeonml.Error, "pick"):
            radeonml.Model(parse(graph)).run(None, {"x": [1, 2], "at": [7]})

    def test_another_thread_cancels_a_run(self) -> None:
        endless = parse("""(bool go) => (bool last) {
            last = Loop("", go, go) <body = turn (int64 i, bool c, bool v) => (bool d, bool w) {
                w = Not(v)
                d = Or(v, w)
            }>
        }""")
        model, ended = radeonml.Model(endless, "host"), threading.Event()

        def cancel() -> None:
            while not ended.wait(0.01):
                model.cancel()

        self.addCleanup(ended.set)
        threading.Thread(target=cancel).start()
        with self.assertRaises(radeonml.Error) as caught:
            model.run(None, {"go": True})
        self.assertEqual(caught.exception.status, radeonml.Status.CANCELLED)


class ContextTest(unittest.TestCase):
    def test_a_listed_device_opens_by_its_selector(self) -> None:
        device = next(each for each in radeonml.devices() if each.selector == "vulkan:0")
        self.assertEqual(radeonml.Context(device.selector).device, device)

    def test_providers_in_place_of_a_device_are_told_what_one_is(self) -> None:
        providers: Any = ["CPUExecutionProvider"]
        with self.assertRaisesRegex(TypeError, "device is a selector"):
            radeonml.Model(scale_and_shift(), providers)
        with self.assertRaisesRegex(TypeError, "device is a selector"):
            radeonml.Context(providers)

    def test_a_model_outlives_its_context(self) -> None:
        with radeonml.Context() as context:
            model = radeonml.Model(scale_and_shift(), context)
        assert_array_equal(model.run(None, {"x": X})[0], 2 * X + 1)

    def test_tuning_takes_seconds(self) -> None:
        context = radeonml.Context()
        with self.assertRaises(radeonml.Error) as caught:
            context.set_tuning(-0.5)
        self.assertEqual(caught.exception.status, radeonml.Status.BAD_PARAMETER)
        context.set_tuning(0.5)
        product = parse("(float[3, 2] a, float[2, 3] b) => (float[3, 3] y) { y = MatMul(a, b) }")
        (y,) = radeonml.Model(product, context).run(None, {"a": X, "b": X.T})
        assert_array_equal(y, X @ X.T)
