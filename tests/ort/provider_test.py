"""The execution provider inside ONNX Runtime: provider_test.py PROVIDER."""

import collections
import os
import sys
import unittest
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx
import onnxruntime as ort
from numpy.testing import assert_array_equal

NAME = "RadeonMLExecutionProvider"
VENDOR = 0x524D4C
X = np.arange(6, dtype=np.float32).reshape(3, 2)
# ONNX Runtime has it and RadeonML does not. It gives its input back.
THEIRS = "com.microsoft.SampleOp"
TWICE = "(float[N,2] x) => (float[N,2] y) { y = Add(x, x) }"


def session_of(graph, **provider_options):
    imports = '["": 21, "ai.onnx.ml": 3, "com.microsoft": 1]'
    model = onnx.parser.parse_model(f"<ir_version: 10, opset_import: {imports}> model {graph}")
    options = ort.SessionOptions()
    options.log_severity_level = 4
    options.add_session_config_entry("session.record_ep_graph_assignment_info", "1")
    return ort.InferenceSession(
        model.SerializeToString(), options, [(NAME, provider_options)], enable_fallback=False
    )


def parts_of(session):
    """For each provider, the operators of each of its parts."""
    parts = collections.defaultdict(list)
    for part in session.get_provider_graph_assignment_info():
        parts[part.ep_name == NAME].append(sorted(node.op_type for node in part.get_nodes()))
    return sorted(parts[True]), sorted(parts[False])


def on_device(array):
    return ort.OrtValue.ortvalue_from_numpy(array, "gpu", 0, VENDOR)


def run_bound(session, x, y=None):
    binding = session.io_binding()
    binding.bind_ortvalue_input("x", x)
    binding.bind_ortvalue_output("y", y or x)
    session.run_with_iobinding(binding)


class PartitionTest(unittest.TestCase):
    def test_an_operator_that_we_lack_splits_the_model(self):
        session = session_of(f"""(float[N,2] x) => (float[N,2] y) {{
            a = Neg(x)  b = {THEIRS}(a)  c = Abs(x)  d = Mul(b, c)  y = Sub(d, a) }}""")
        self.assertEqual(parts_of(session), ([["Abs", "Neg"], ["Mul", "Sub"]], [["SampleOp"]]))
        for x in (X, X + 1, X + 2, X[:1], X[:0]):
            assert_array_equal(session.run(None, {"x": x})[0], x - x * x)

    def test_a_loop_is_ours_whole_or_else_its_body_is_split(self):
        for inner, ours in [("Abs", [["Loop"]]), (THEIRS, [["Add"]])]:
            session = session_of(f"""(float[N,2] x, int64 n) => (float[N,2] y) {{
                y = Loop(n, "", x) <body = body (int64 i, bool go, float[N,2] v)
                        => (bool go, float[N,2] w) {{
                    u = {inner}(v)  w = Add(u, x) }}> }}""")
            self.assertEqual(parts_of(session)[0], ours)
            assert_array_equal(session.run(None, {"x": X, "n": np.array(3)})[0], 4 * X)

    def test_sequences_stay_inside_and_maps_are_left_to_the_host(self):
        session = session_of("""(float[N,2] x) => (seq(map(int64, float)) y) <int64 last = {-1}> {
            a = Neg(x)  s = SequenceConstruct(x, a)  b = SequenceAt(s, last)
            y = ai.onnx.ml.ZipMap<classlabels_int64s = [7, 8]>(b) }""")
        self.assertEqual(parts_of(session)[1], [["ZipMap"]])
        self.assertEqual(session.run(None, {"x": X[1:2]}), [[{7: -2, 8: -3}]])

    def test_strings_go_in_and_out(self):
        session = session_of("(string[N] x) => (string[N] y) { y = StringConcat(x, x) }")
        self.assertEqual(parts_of(session), ([["StringConcat"]], []))
        words = ["é", "", "a word that no small string holds"]
        self.assertEqual(
            [*session.run(None, {"x": np.array(words, object)})[0]], [2 * w for w in words]
        )

    def test_an_initializer_may_be_overridden(self):
        session = session_of("(float[N,2] x, float w = {2}) => (float[N,2] y) { y = Mul(x, w) }")
        assert_array_equal(session.run(None, {"x": X})[0], 2 * X)
        assert_array_equal(session.run(None, {"x": X, "w": np.array(3, np.float32)})[0], 3 * X)


class RunTest(unittest.TestCase):
    def test_each_device_is_offered_and_the_automatic_one_first(self):
        offered = [d.ep_metadata["device"] for d in ort.get_ep_devices() if d.ep_name == NAME]
        self.assertTrue(offered[0].startswith(os.environ["RML_DEVICE"]))
        self.assertLessEqual({"cpu", "vulkan:0"}, set(offered))

    def test_a_wrong_option_is_refused_with_its_cause(self):
        for options, words in [
            ({"device": "vulkan:99"}, "vulkan:99"),
            ({"precision": "x"}, "fp16"),
            ({"threads": "-1"}, "number"),
            ({"devcie": "cpu"}, "no option devcie"),
        ]:
            self.assertRaisesRegex(Exception, words, session_of, TWICE, **options)

    def test_a_bad_index_names_its_node(self):
        session = session_of("(float[N,2] x, int64 i) => (float[2] y) { [pick] y = Gather(x, i) }")
        self.assertRaisesRegex(
            Exception, "pick.*out of range", session.run, None, {"x": X, "i": np.array(3)}
        )
        assert_array_equal(session.run(None, {"x": X, "i": np.array(2)})[0], X[2])

    def test_bound_tensors_keep_their_contents_from_session_to_session(self):
        x, y = on_device(X), on_device(X * 0)
        run_bound(session_of(TWICE), x, y)
        for device in ("host", "auto"):
            run_bound(session_of(TWICE, device=device), y)
        assert_array_equal([x.numpy(), y.numpy()], [X, 8 * X])

    def test_a_part_of_a_bound_tensor_is_read_and_written_in_another_shape(self):
        session, whole = session_of(TWICE), on_device(X)
        run_bound(session, whole)
        binding, device = session.io_binding(), ort.OrtDevice.make("gpu", 0, VENDOR)._get_c_device()
        binding._iobinding.bind_input("x", device, np.float32, [1, 2], whole.data_ptr() + 16)
        binding._iobinding.bind_output("y", device, np.float32, [1, 2], whole.data_ptr())
        session.run_with_iobinding(binding)
        assert_array_equal(whole.numpy(), [[16, 20], [4, 6], [8, 10]])

    def test_a_result_whose_size_data_decides_outlasts_later_runs(self):
        session = session_of("(float[N,2] x) => (int64[2,M] y) { y = NonZero(x) }")
        results = []
        for x in (X, X - 1, X[:1]):
            binding = session.io_binding()
            binding.bind_cpu_input("x", x)
            binding._iobinding.bind_output(
                "y", ort.OrtDevice.make("gpu", 0, VENDOR)._get_c_device()
            )
            session.run_with_iobinding(binding)
            results.append((binding.get_outputs()[0], x))
        for y, x in results:
            assert_array_equal(y.numpy(), np.nonzero(x))

    def test_threads_share_a_session(self):
        session = session_of(TWICE)
        with ThreadPoolExecutor(4) as pool:
            results = pool.map(lambda k: session.run(None, {"x": X[k % 2 :] + k})[0], range(100))
        for k, y in enumerate(results):
            assert_array_equal(y, 2 * (X[k % 2 :] + k))


if __name__ == "__main__":
    ort.register_execution_provider_library("RadeonML", sys.argv.pop(1))
    unittest.main()
