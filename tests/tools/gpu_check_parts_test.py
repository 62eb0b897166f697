"""Each part of the GPU check finds what it is there for, and costs no other part its time."""

import re
from typing import Any

from fake_archive import CARD, LAVAPIPE, FakeArchiveTest


def causes(results: dict[str, Any], status: str = "failed") -> dict[str, str]:
    return {name: one["cause"] for name, one in results.items() if one["status"] == status}


class PartTest(FakeArchiveTest):
    def check(self, status: int, options: str = "", **settings: Any) -> dict[str, Any]:
        """Leaves out the back ends that are missing, and the spaces that line up the tables."""
        results = super().check(status, options, **settings)
        self.printed = re.sub(" +", " ", self.printed)
        return {name: result for name, result in results.items() if result["part"] != "devices"}


class OrderTest(PartTest):
    def parts(self) -> str:
        return " ".join(re.findall(r"(\S+) on cuda:0, for at most", self.printed))

    def test_what_matters_most_runs_first_and_optional_parts_wait_to_be_asked(self) -> None:
        self.check(0, "--network net --precision fp16")
        order = "matrix frames timings spills pytorch repeats schedules cases interop"
        self.assertEqual(self.parts(), order)

    def test_timings_bring_frames_and_spills_and_cases_bring_the_matrix_suites(self) -> None:
        tiles = {**self.suite, "part": "matrix", "name": "tiles"}
        results = self.check(0, "--part cases,timings --precision fp16", suites=[tiles])
        self.assertEqual(self.parts(), "matrix frames timings spills cases")
        suites = [name for name, result in results.items() if "not_run" in result]
        self.assertEqual(suites, ["matrix tiles", "cases all"])

    def test_naming_a_network_or_a_frame_leaves_out_the_rest(self) -> None:
        results = self.check(0, "--part timings --network net --precision fp16")
        self.assertEqual([*results], ["timings net fp16", "spills net fp16"])
        self.assertEqual([*self.check(0, "--part timings --network hd")], ["frames hd"])


class MatrixUnitsTest(PartTest):
    def test_a_failed_self_test_fails_the_run_though_every_case_passes(self) -> None:
        self.add_cases("self_test")
        results = self.check(1, "--part cases")
        self.assertEqual(results["cases all"]["status"], "passed")
        warning = "RadeonML: the matrix units of Fake card failed their check"
        self.assertEqual([*causes(results)], [f"self-test {warning}"])

    def test_a_fall_back_fails_only_where_matrix_units_are_the_default(self) -> None:
        options = "--part timings --network net,hd"
        settings: dict[str, Any] = {"schedule": "tiled", "frame 1920": {"uses_matrix_units": False}}
        results = self.check(1, options, **settings)
        self.assertEqual([*causes(results)], ["frames hd", "timings net fp16"])
        self.assertEqual(results["timings net fp16"]["median_ms"], 2)
        self.check(0, options, devices=[{**CARD, "matrix_units": False}], **settings)
        self.check(0, f"{options} --device vulkan", devices=[LAVAPIPE], **settings)

    def test_a_spill_fails_and_a_silent_driver_is_a_skip(self) -> None:
        settings = {"spills in built": [False, True, None], "spills in net": [None]}
        results = self.check(1, "--part spills --precision fp16", **settings)
        self.assertEqual(causes(results), {"spills built.onnx fp16": "registers spill in steps 1"})
        self.assertEqual([*causes(results, "skipped")], ["spills net fp16"])
        steps = results["spills built.onnx fp16"]["steps"]
        self.assertEqual(steps[1]["statistics"], {"registers": 96})


class FramesTest(PartTest):
    def test_a_wrong_frame_fails_alone(self) -> None:
        for figures, words in (
            ({"is_finite": False}, "not finite"),
            ({"submitted_is_equal": False}, "submitted frame differs"),
            ({"psnr": 59.9}, "59.9 dB"),
        ):
            with self.subTest(words):
                results = self.check(1, "--part frames", **{"frame 3840": figures})
                self.assertIn(words, causes(results)["frames tza"])
                self.assertRegex(self.printed, r"hd \| passed \| 3\.000 \| 2\.750")

    def test_named_weights_replace_the_small_ones_and_not_the_default_model(self) -> None:
        models = [one["model"] for one in self.check(0, "--part frames").values()]
        self.assertEqual(models, ["", f"{self.root.resolve()}/small.tza"])
        models = [one["model"] for one in self.check(0, "--part frames --tza /dev/null").values()]
        self.assertEqual(models, ["", "/dev/null"])


class RepeatsTest(PartTest):
    OPTIONS = "--part repeats --network net --precision fp16"
    ON = "repeats net fp16, programmatic launch on"

    def test_runs_that_differ_fail(self) -> None:
        results = self.check(1, self.OPTIONS, **{"launch 1": {"differing": 3}})
        self.assertEqual(causes(results), {self.ON: "3 of 200 runs differ from the first"})

    def test_steady_outputs_fail_if_they_depend_on_the_launch(self) -> None:
        results = self.check(1, self.OPTIONS, **{"launch 0": {"hash": "2"}})
        self.assertIn("programmatic launch off", causes(results)[self.ON])

    def test_vulkan_has_one_way_to_launch(self) -> None:
        results = self.check(0, "--part repeats", devices=[{**CARD, "selector": "vulkan:0"}])
        names = [*causes(results, "passed")]
        self.assertEqual(names, ["repeats hd", "repeats net fp16", "repeats net fp32"])


class PyTorchTest(PartTest):
    OPTIONS = "--part timings,pytorch --network net"

    def test_the_ratio_takes_the_compiled_network_where_that_is_faster(self) -> None:
        self.check(0, self.OPTIONS, pytorch={"compiled_ms": 3})
        self.assertRegex(self.printed, r"net fp16 .* 3\.000 \| 1\.5 ")

    def test_a_compiler_that_fails_is_a_skip_and_the_eager_ratio_stays(self) -> None:
        for how, words in (("error", "no C compiler"), ("crash", "crashed")):
            with self.subTest(how):
                results = self.check(0, self.OPTIONS, pytorch={"compile": how})
                self.assertIn(words, causes(results, "skipped")["pytorch net fp16 compiled"])
                self.assertRegex(self.printed, r"net fp16 .* 5\.000 \| 2\.5 ")

    def test_a_way_that_fails_is_shown_as_a_skip(self) -> None:
        results = self.check(0, self.OPTIONS, pytorch={"failed": ["fused: no such engine"]})
        self.assertIn("no such engine", causes(results, "skipped")["pytorch net fp16 as fused"])

    def test_a_compiler_that_hangs_leaves_time_for_the_next_precision(self) -> None:
        results = self.check(
            0, "--part pytorch --network net --seconds 9", pytorch={"compile": "hang"}
        )
        self.assertEqual(set(causes(results, "skipped").values()), {"torch.compile: out of time"})
        self.assertEqual(results["pytorch net tf32"]["status"], "passed")


class VariantsTest(PartTest):
    def test_kept_builds_and_settings_stand_side_by_side_and_a_wrong_one_has_no_time(self) -> None:
        self.add_fakes("archive/variants/old", "rml", variables="FAKE_VARIANT=slow")
        options = "--part variants --network net --variant bad:FAKE_VARIANT=wrong"
        self.check(1, options, variants=["old"], slow={"ms": 7}, wrong={"gives fp16 ": 3})
        self.assertRegex(self.printed, r"current \| old \| bad")
        self.assertRegex(self.printed, r"net fp16 \| 2\.000 \(0\.0%\) \| 7\.000 .* \| failed")

    def test_a_variant_brings_its_part_and_must_be_well_formed(self) -> None:
        results = self.check(0, "--part frames --network hd --variant plain:A=1")
        self.assertEqual([*results][1:], ["variants hd as current", "variants hd as plain"])
        for text in ("plain", "A=1", ":A=1", "plain:=1"):
            with self.start(f"--variant {text}", {}) as process:
                self.assertEqual(process.wait(), 2, text)


class OptionalPartsTest(PartTest):
    def setUp(self) -> None:
        super().setUp()
        self.add_fakes("cuda/bin", "ncu", "compute-sanitizer")

    def test_the_tuner_is_timed_against_the_default_tiles(self) -> None:
        self.assertEqual(self.check(0, "--part tuner")["tuner net fp16"]["gain"], 1.25)

    def test_the_sanitizer_fails_by_its_findings_and_not_by_its_refusal(self) -> None:
        results = self.check(
            1,
            "--part sanitizer",
            memcheck=["========= ERROR SUMMARY: 4 errors", "faults"],
            synccheck=["========= Error: Device not supported", "faults"],
        )
        self.assertEqual(
            [one["status"] for _, one in sorted(results.items())], ["failed", "passed", "skipped"]
        )
        self.assertIn("4 errors", results["sanitizer net fp16 memcheck"]["cause"])

    def test_a_slow_sanitizer_is_cut_and_leaves_time_for_the_profiler(self) -> None:
        options = "--part sanitizer,ncu --seconds 8 --patience 3"
        results = self.check(3, options, racecheck=["hang", 0], none=["Section: Occupancy", 0])
        self.assertEqual([*causes(results, "cut")], ["sanitizer net fp16 racecheck"])
        self.assertIn("Section: Occupancy", (self.out / "ncu.txt").read_text())

    def test_a_profiler_without_rights_is_a_skip(self) -> None:
        results = self.check(0, "--part ncu,frames", none=["==ERROR== ERR_NVGPUCTRPERM", 1])
        self.assertIn("ERR_NVGPUCTRPERM", causes(results, "skipped")["ncu net fp16"])
        self.assertFalse((self.out / "ncu.txt").exists())
