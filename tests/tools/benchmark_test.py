"""The benchmark, on a tiny model, with rml, ONNX Runtime on the CPU and fakes for other peers."""

import json
import math
import os
import subprocess
import sys
import tempfile
import unittest
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock
from xml.etree import ElementTree

import numpy as np
import onnx

from benchmark import conversions
from benchmark.__main__ import parse
from benchmark.chart import draw_chart
from benchmark.contest import largest_error
from benchmark.engines.turn import Job
from benchmark.frames import decibels, noisy_frame
from benchmark.measuring import Budget, compare, take_turns, with_scaling
from benchmark.peers import ONNX_RUNTIME, Peer, Setting
from benchmark.results import Cell, PeerError, Result, from_json, to_json
from benchmark.rml import Rml
from benchmark.table import format_tables
from benchmark.workloads import AMD, BATCH, OURS, Workload

RML = Rml(Path(os.environ["RML_PROGRAM"]), "vulkan")
ONCE = Budget(rounds=1, runs=1)
DOUBLING = """
<ir_version: 8, opset_import: ["": 17]>
doubling (float[N, 4096] x) => (float[N, 4096] y) { y = Add(x, x) }
"""


def fake(name: str, *changes: Setting) -> Peer:
    return Peer(name, name.title(), "fake_peer", conversions.as_it_is, changes)


class ComparisonTest(unittest.TestCase):
    folder: Path
    workload: Workload
    result: Result
    cells: dict[str, Cell]

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory(" with space")))
        onnx.save(onnx.parser.parse_model(DOUBLING), path := cls.folder / "doubling.onnx")
        feeds = {"x": np.random.default_rng(0).random((2, 4096), np.float32)}
        cls.workload = Workload("doubling", "x + x & <no more>", path, feeds, BATCH)
        peers = [
            ONNX_RUNTIME,
            fake("wrong", {"factor": 3}),
            fake("crashing", {"crashes": True}),
            fake("refusing", {"refuses": "it has\nno Add"}),
            fake(
                "choosy",
                {"seconds": 0.1, "kept": 1},
                {"seconds": 0, "factor": 3},
                {"seconds": 0.01},
            ),
        ]
        cls.result = compare(RML, cls.workload, peers, ONCE, cls.folder)
        cls.cells = {cell.peer: cell for cell in cls.result.peers}

    def test_the_json_keeps_its_released_members(self) -> None:
        [members] = json.loads(to_json([self.result]))
        exact = {"network": "doubling", "kernels": 1, "largest_error": 0, "host_nodes": []}
        self.assertEqual({name: members[name] for name in exact}, exact)
        self.assertEqual(members["ratio"], members["rml_ms"] / members["onnxruntime_ms"])
        others = {"load_ms", "onnxruntime_load_ms", "device_bytes", "device", "is_gpu"}
        self.assertLessEqual(others, members.keys())

    def test_a_peer_that_fails_has_a_reason_and_no_time_and_is_no_fault_of_ours(self) -> None:
        reasons = {name: cell.reason for name, cell in self.cells.items() if cell.ms is None}
        expected = {
            "wrong": "its answer is 3.3e-01 off ours",
            "crashing": "it ended with signal 9",
            "refusing": "it has no Add",
        }
        self.assertEqual(reasons, expected)
        self.assertEqual(self.result.problems(), [])

    def test_a_peer_keeps_each_change_that_is_faster_and_still_right(self) -> None:
        self.assertEqual(self.cells["choosy"].setting, {"seconds": 0.01, "kept": 1})

    def test_a_peer_that_takes_too_long_is_stopped(self) -> None:
        slow, shapes = fake("slow", {"seconds": 600}), [self.workload.feeds["x"].shape]
        job = Job("", str(self.folder), shapes, slow.changes[0], "fp32", "", False, 1, 1, 1)
        np.savez(job.inputs, x=self.workload.feeds["x"])
        with self.assertRaisesRegex(PeerError, "it gave no result in 0.5 s"):
            slow.take_turn(job, timeout=0.5)

    def test_a_difference_from_the_reference_or_work_on_the_host_is_our_fault(self) -> None:
        for change in ({"largest_error": 2e-4}, {"largest_error": math.nan}, {"host_nodes": ["a"]}):
            members: dict[str, Any] = dict(change)
            self.assertEqual(len(replace(self.result, **members).problems()), 1, change)

    def test_tuning_comes_once_and_all_later_runs_take_its_winners(self) -> None:
        with mock.patch("subprocess.run", wraps=subprocess.run) as run:
            tuning = replace(RML, tuning_seconds=0.5)
            result = compare(tuning, self.workload, [ONNX_RUNTIME], ONCE, self.folder)
        ours = [call.args[0] for call in run.call_args_list if call.args[0][0] == RML.program]
        self.assertEqual(
            [(words[1], *(w for w in words if str(w).startswith("--tune"))) for words in ours],
            [("bench", "--tune=0.5"), ("run", "--tune=0"), ("bench", "--tune=0")],
        )
        self.assertIn("tuned", format_tables([result]))

    def test_scaling_runs_ten_times_the_batch(self) -> None:
        result = with_scaling(self.result, RML, self.workload, ONCE)
        assert result.scaling
        self.assertGreaterEqual(result.scaling.device_bytes, 10 * self.workload.feeds["x"].nbytes)
        self.assertEqual(from_json(to_json([result])), [result])

    def test_bars_are_as_long_as_their_times_and_only_times_have_them(self) -> None:
        cells = [replace(cell, ms=cell.ms and 8) for cell in self.result.peers]
        chart = ElementTree.fromstring(draw_chart([replace(self.result, rml_ms=2, peers=cells)]))
        widths = [float(bar.attrib["width"]) for bar in chart.findall("{*}g//{*}rect")]
        self.assertEqual([width / widths[0] for width in widths], [1, 4, 4])
        texts = [text.text for text in chart.findall(".//{*}text")]
        self.assertIn(self.workload.title, texts)
        self.assertEqual(texts.count("no result"), 3)

    def test_stored_results_give_the_table_and_the_chart_and_their_problems(self) -> None:
        stored, chart = self.folder / "stored.json", self.folder / "chart.svg"
        stored.write_text(to_json([replace(self.result, largest_error=0.5)]))
        options = [f"--rml={RML.program}", f"--from-json={stored}", f"--chart={chart}"]
        process = subprocess.run(
            [sys.executable, "-B", "-m", "benchmark", *options], capture_output=True, text=True
        )
        self.assertIn("[3] Refusing: it has no Add", process.stdout)
        self.assertEqual(chart.read_text(), draw_chart([self.result]))
        self.assertEqual(process.stderr, "doubling is 5.0e-01 off ONNX Runtime's answer\n")
        self.assertEqual(process.returncode, 1)


class MethodTest(unittest.TestCase):
    def test_engines_alternate_until_their_seconds_are_spent(self) -> None:
        costs: list[int] = []
        engines = [partial(costs.append, cost) for cost in (1, 6, 20)]
        take_turns(engines, Budget(rounds=3, seconds=10), clock=lambda: sum(costs))
        self.assertEqual(costs, [1, 6, 20, 1, 6, 1])

    def test_an_error_is_a_share_of_its_own_output(self) -> None:
        large, small = np.array([1000.0]), np.array([0.0, -4])
        self.assertEqual(largest_error([large + 1, small + 1], [large, small]), 0.25)

    def test_no_tolerance_covers_another_shape_or_integer_or_a_nan(self) -> None:
        x = np.array([1e6, 2])
        self.assertEqual(largest_error([x[None]], [x]), math.inf)
        self.assertEqual(largest_error([x.astype(int) + 1], [x.astype(int)]), math.inf)
        self.assertTrue(math.isnan(largest_error([x * math.nan, x + 1], [x, x])))


class FrameTest(unittest.TestCase):
    def test_a_score_is_taken_after_the_tone_curve(self) -> None:
        self.assertAlmostEqual(decibels(np.zeros(4), np.full(4, 1 / 9)), 20)
        self.assertGreater(decibels(np.full(4, 1e4), np.full(4, 2e4)), 80)

    def test_a_frame_is_what_a_renderer_would_hand_over(self) -> None:
        frame = noisy_frame(20, 30)
        for image in frame.values():
            self.assertEqual((image.shape, image.dtype), ((20, 30, 3), np.float32))
            self.assertTrue(image.flags.c_contiguous)
        self.assertGreater(frame["color"].max(), 1)


class OptionsTest(unittest.TestCase):
    def test_the_released_options_hold(self) -> None:
        self.assertEqual(parse(["--rml=rml"]).only, ["unet", "resnet50", "encoder"])
        args = parse(["--rml=rml", "--device", "cuda", "--only", "unet", "--rounds", "5", "--json"])
        self.assertEqual((args.device, args.only, args.rounds, args.json), ("cuda", ["unet"], 5, 1))

    def test_all_has_amds_models_only_if_they_are_given(self) -> None:
        self.assertEqual(parse(["--rml=rml", "--only=all"]).only, list(OURS))
        folder = self.enterContext(tempfile.TemporaryDirectory())
        for model in AMD.values():
            Path(folder, model.file).touch()
        args = parse(["--rml=rml", "--only=all", f"--amd-models={folder}"])
        self.assertEqual(args.only, [*OURS, *AMD])

    def test_wrong_usage_is_refused_before_any_work(self) -> None:
        for option in (
            "--rounds=0",
            "--tune=-1",
            "--only=amd_esrgan",
            "--amd-models=missing",
            "--only=frame",
        ):
            with self.subTest(option), self.assertRaises(SystemExit) as ending:
                parse(["--rml=rml", option])
            self.assertEqual(ending.exception.code, 2)
