"""The C sample, on the oldest ONNX Runtime that takes plugins: sample_test.py SAMPLE PROVIDER."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import onnx

NETWORKS = Path(__file__).parents[1] / "cases/networks"


def run(*arguments):
    *parts, last = subprocess.check_output([*COMMAND, *arguments], text=True).splitlines()
    return sorted(parts), float(last.removeprefix("largest difference: "))


class SampleTest(unittest.TestCase):
    def test_whole_networks_are_ours_and_give_the_same_answers(self):
        for name, size in [
            ("bidirectional_lstm", 5),
            ("decoder_with_kv_cache", 3),
            ("mask_rcnn", 64),
            ("shufflenet", 8),
            ("sklearn_pipeline", 4),
            ("xgboost_classifier", 4),
        ]:
            with self.subTest(name):
                parts, difference = run(NETWORKS / name / "model.onnx", str(size))
                self.assertRegex("\n".join(parts), r"\ARadeonMLExecutionProvider: \d+ nodes?\Z")
                self.assertLess(difference, 1e-3)

    def test_its_own_operator_splits_a_model(self):
        text = """<ir_version: 10, opset_import: ["": 21, "com.example": 1]>
            model (float[N,2] x) => (float[N,2] y) {
                a = Sqrt(x)  b = com.example.Negate(a)  y = Sub(b, x) }"""
        with tempfile.TemporaryDirectory() as folder:
            onnx.save(onnx.parser.parse_model(text), f"{folder}/model.onnx")
            parts, difference = run(f"{folder}/model.onnx", "3")
        self.assertEqual(
            parts, ["CPUExecutionProvider: 1 node", *["RadeonMLExecutionProvider: 1 node"] * 2]
        )
        self.assertLess(difference, 1e-6)


if __name__ == "__main__":
    COMMAND, sys.argv[1:] = sys.argv[1:3], sys.argv[3:]
    unittest.main()
