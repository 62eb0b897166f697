"""A posed device whose wide 3x3 halo tiles multiply wrongly, as a faulty driver's might."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np
import onnx
from numpy.lib.stride_tricks import sliding_window_view
from onnx import helper, numpy_helper

import cards

CARD = "pose:nvidia"
# In halo_sizes.k, every subgroup then reads the first one's pixels.
FAULT = "PHASE_Y : FIRST_LINE)=>PHASE_Y : TAPS == 9 && TILE_N >= 32 ? 0 : FIRST_LINE)"
CHANNELS, SIDE = 32, 48


class PlantedFaultTest(unittest.TestCase):
    def convolve(self, filters: int, size: int, **variables: str) -> tuple[bool, list[str], str]:
        """Returns whether the answer is right, the schedules that ran, and the warnings."""
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        # These sums are whole numbers below 2048, which float16 holds exactly.
        random = np.random.default_rng(0)
        x = random.integers(-2, 3, (1, CHANNELS, SIDE, SIDE)).astype(np.float16)
        w = random.integers(-2, 3, (filters, CHANNELS, size, size)).astype(np.float16)
        windows = sliding_window_view(x.astype(np.float32), (size, size), axis=(2, 3))
        expected = np.einsum("nchwij,fcij->nfhw", windows, w.astype(np.float32))

        ports = [
            helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT16, ["N", depth, *sides])
            for name, depth, sides in (("x", CHANNELS, "HW"), ("y", filters, "YX"))
        ]
        nodes, weights = (
            [helper.make_node("Conv", ["x", "w"], ["y"])],
            numpy_helper.from_array(w, "w"),
        )
        graph = helper.make_graph(nodes, "conv", ports[:1], ports[1:], [weights])
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
        onnx.save(model, folder / "conv.onnx")
        np.save(folder / "x.npy", x)

        command = [
            str(cards.RML),
            "run",
            "conv.onnx",
            "-i",
            "x.npy",
            "-o",
            "out",
            "--npy",
            "--json",
        ]
        env = cards.environment(CARD) | {"POSE_FAULT": FAULT, "RML_SELF_TEST": ""} | variables
        done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)
        is_right = np.array_equal(np.load(folder / "out/output_0.npy"), expected)
        return is_right, json.loads(done.stdout)["schedules"], done.stderr

    def test_the_self_test_finds_it_and_the_answer_is_right(self) -> None:
        is_right, schedules, warnings = self.convolve(64, 3)
        self.assertIn(cards.SELF_TEST_WARNING, warnings)
        self.assertIn("tiled", schedules)
        self.assertNotIn("matrix", schedules)
        self.assertTrue(is_right)

    def test_without_the_self_test_the_answer_is_wrong(self) -> None:
        is_right, schedules, warnings = self.convolve(64, 3, RML_SELF_TEST="skip")
        self.assertNotIn(cards.SELF_TEST_WARNING, warnings)
        self.assertIn("matrix", schedules)
        self.assertFalse(is_right)

    def test_the_fault_spares_narrow_tiles_and_other_windows(self) -> None:
        for filters, size in (16, 3), (64, 2):
            with self.subTest(filters=filters, size=size):
                is_right, schedules, _ = self.convolve(filters, size, RML_SELF_TEST="skip")
                self.assertIn("matrix", schedules)
                self.assertTrue(is_right)

    def test_without_the_fault_the_matrix_units_are_kept(self) -> None:
        is_right, schedules, warnings = self.convolve(64, 3, POSE_FAULT="")
        self.assertNotIn(cards.SELF_TEST_WARNING, warnings)
        self.assertIn("matrix", schedules)
        self.assertTrue(is_right)


if __name__ == "__main__":
    try:
        cards.environment(CARD)
    except cards.UnavailableError as error:
        print(f"skipped: {error}")
        sys.exit(cards.SKIPPED)
    unittest.main()
