"""What a shipping application asks for: metadata, state, its own arrays and its own operators."""

import gc
import importlib.util
import json
import subprocess
import sys
import unittest

import numpy as np
import onnx
from numpy.testing import assert_array_equal

import radeonml
from small_models import CASES, scale_and_shift

X = np.arange(6, dtype=np.float32).reshape(3, 2)


def parse(graph, opset=21):
    return onnx.parser.parse_model(
        f'<ir_version: 10, opset_import: ["": {opset}, "com.example": 1]> model {graph}'
    )


class RunTest(unittest.TestCase):
    def test_metadata_reads_as_in_onnx_runtime(self):
        proto = scale_and_shift()
        proto.producer_name, proto.model_version = "maker", 3
        onnx.helper.set_model_props(proto, {"names": "cat, café"})
        about = radeonml.Model(proto).get_modelmeta()
        self.assertEqual((about.producer_name, about.version), ("maker", 3))
        self.assertEqual(about.custom_metadata_map, {"names": "cat, café"})

    def test_a_newer_opset_loads_on_request(self):
        proto = parse("(float[3,2] x) => (float[3,2] y) { y = Neg(x) }", opset=999)
        self.assertIn("newer_opsets=True", radeonml.check(proto).text)
        with self.assertLogs("radeonml", "WARNING"):
            model = radeonml.Model(proto, newer_opsets=True)
        assert_array_equal(model.run(None, {"x": X})[0], -X)

    def test_results_go_into_the_callers_arrays_and_tensors(self):
        model = radeonml.Model(scale_and_shift())
        tensor = radeonml.to_device(X * 0, model.context)
        for target in (np.empty_like(X), np.empty((2, 3), np.float32).T, tensor):
            self.assertIs(model.run(["twice", "y"], {"x": X}, out={"y": target})[1], target)
            assert_array_equal(target, 2 * X + 1)
        model.run(["twice", "y"], {"x": -X})
        assert_array_equal(tensor, 2 * X + 1, "a later run must leave it alone")
        for out in (
            {"y": X[:2].copy()},
            {"y": X.astype(float)},
            {"z": X},
            {"y": np.broadcast_to(X, X.shape)},
        ):
            self.assertRaisesRegex(ValueError, "out", model.run, None, {"x": X}, out=out)

    def test_a_tied_state_goes_from_run_to_run(self):
        model = radeonml.Model(
            parse("""(float[1] x, float[N] past) => (float[M] all, float total) {
                all = Concat<axis = 0>(past, x)
                total = ReduceSum<keepdims = 0>(all) }""")
        )

        def totals(*values):
            return [model.run(None, {"x": [value]}) for value in values]

        model.tie_state("all", "past", [100])
        self.assertEqual(totals(1, 2), [[101], [103]])
        model.reset_states()
        self.assertEqual(totals(5), [[105]])
        assert_array_equal(model.run(["all"], {"x": [1], "past": [7, 8]})[0], [7, 8, 1])
        self.assertEqual(totals(4), [[20]])
        self.assertRaises(ValueError, model.run, None, {"x": [9]}, out={"total": np.empty(())})
        self.assertEqual(totals(1), [[21]], "a refused call must leave the state alone")

    def test_a_profile_lists_the_kernels(self):
        profile = radeonml.Model(scale_and_shift()).profile(None, {"x": X})
        self.assertEqual(len(profile.kernels), 1)
        self.assertIn("Add", profile.kernels[0].operators)
        self.assertIn("traceEvents", json.loads(profile.trace))

    def test_two_lines_register_the_provider(self):
        script = f"""
import onnxruntime, radeonml
onnxruntime.register_execution_provider_library("RadeonML", radeonml.provider_path())
model = {scale_and_shift().SerializeToString()}
session = onnxruntime.InferenceSession(model, providers=["RadeonMLExecutionProvider"])
print(session.get_providers()[0], *session.run(None, {{"x": [[1, 2]]}}))"""
        printed = subprocess.check_output([sys.executable, "-c", script], text=True)
        self.assertEqual(printed, "RadeonMLExecutionProvider [[3. 5.]]\n")

    def test_the_sample_generates_as_a_run_without_a_cache_would(self):
        spec = importlib.util.spec_from_file_location(
            "generate", CASES.parents[1] / "samples/generate.py"
        )
        spec.loader.exec_module(sample := importlib.util.module_from_spec(spec))
        # Its best next token is the sum of all so far, which only the cache remembers.
        proto = parse("""(int64[1,S] input_ids, int64[1,T] attention_mask,
                    float[B,1,P,1] "past_key_values.0.key")
                => (float[1,1,10] logits, float[B,1,Q,1] "present.0.key")
                <int64[4] column = {1, 1, -1, 1}, int64 ten = {10},
                    float[2] hot = {0, 1}, int64[2] one = {1, 1}> {
            ids = Cast<to = 1>(input_ids)
            new = Reshape(ids, column)
            "present.0.key" = Concat<axis = 2>("past_key_values.0.key", new)
            sum = ReduceSum("present.0.key")
            whole = Cast<to = 7>(sum)
            next = Mod(whole, ten)
            row = Reshape(next, one)
            logits = OneHot(row, ten, hot) }""")
        self.assertEqual([*sample.generate(radeonml.Model(proto), [1, 2], 4)], [3, 6, 2, 4])


def split(x, limit=None, *, names, sizes):
    if limit is not None and x.max() > limit:
        raise KeyError(names[1])
    return x[: sizes[0]], (x > 2).sum()


def split_types(x, limit=None, *, names, sizes):
    return radeonml.TensorType(x.dtype, (sizes[0], x.shape[1])), radeonml.TensorType(np.int64, ())


class OperatorTest(unittest.TestCase):
    SPLIT = 'com.example.Split<sizes = [2], names = ["low", "high"]>'

    def load(self, graph, infer=split_types, compute=split):
        model = radeonml.Model(
            parse(graph), operators=[radeonml.Operator("com.example", "Split", infer, compute)]
        )
        gc.collect()  # The model must keep the callbacks.
        return model

    def test_it_gets_arrays_and_attributes(self):
        model = self.load(f"""(float[N,2] x) => (float[2,2] y, int64 n) {{
            a = Neg(x)  b = Neg(a)  y, n = {self.SPLIT}(b, "") }}""")
        y, count = model.run(None, {"x": X})
        assert_array_equal(y, X[:2], strict=True)
        self.assertEqual(count, 3)

    def test_it_runs_in_each_trip_of_a_loop(self):
        model = self.load(f"""(float[2,2] x, int64 trips) => (float[2,2] y, int64[T] counts) {{
            y, counts = Loop(trips, "", x) <body = body (int64 i, bool go, float[2,2] v)
                    => (bool on, float[2,2] w, int64 n) {{
                on = Identity(go)
                same, n = {self.SPLIT}(v)
                w = Add(same, v) }}> }}""")
        y, counts = model.run(None, {"x": X[:2] / 4, "trips": 6})
        assert_array_equal(y, X[:2] * 16)
        assert_array_equal(counts, [0, 0, 1, 2, 3, 3])

    def test_its_exceptions_and_wrong_results_name_the_node(self):
        graph = f"""(float[3,2] x, float limit) => (float[2,2] y, int64 n) {{
            y, n = {self.SPLIT}(x, limit) }}"""
        for compute, words in [
            (split, "KeyError: 'high'"),
            (lambda x, *_, **__: (x, 0), r"shape \(3, 2\)"),
        ]:
            with self.assertRaisesRegex(radeonml.Error, f"Split.*{words}"):
                self.load(graph, compute=compute).run(None, {"x": X, "limit": 1})
        self.assertRaisesRegex(
            radeonml.LoadError, "1 results", self.load, graph, lambda x, *_, **__: x
        )

    def test_an_exception_is_the_cause_and_an_interrupt_stays_one(self):
        def compute(*_, **__):
            raise raised

        graph = f"(float[3,2] x) => (float[2,2] y, int64 n) {{ y, n = {self.SPLIT}(x) }}"
        model, raised = self.load(graph, compute=compute), KeyError("lost")
        with self.assertRaises(radeonml.Error) as caught:
            model.run(None, {"x": X})
        self.assertIs(caught.exception.__cause__, raised)
        raised = KeyboardInterrupt()
        self.assertRaises(KeyboardInterrupt, model.run, None, {"x": X})

    def test_it_may_not_run_its_own_model(self):
        graph = f"(float[3,2] x) => (float[2,2] y, int64 n) {{ y, n = {self.SPLIT}(x) }}"
        model = self.load(graph, compute=lambda x, **_: model.run(None, {"x": x}))
        self.assertRaisesRegex(radeonml.Error, "callback", model.run, None, {"x": X})
