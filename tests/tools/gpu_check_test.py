"""The GPU check reports truly whatever a driver does."""

from typing import Any

from fake_archive import CARD, LAVAPIPE, STAND_IN, FakeArchiveTest


class GpuCheckTest(FakeArchiveTest):
    def failures(self, results: dict[str, Any]) -> dict[str, str]:
        return {one["name"]: one["cause"] for one in results["cases all"]["failures"]}

    def used_devices(self) -> set[str]:
        return {result["device"] for result in self.report()["results"] if result.get("device")}

    def test_a_clean_run_leaves_three_files_with_the_card_and_the_ratio(self) -> None:
        results = self.check(0, pytorch={})
        names = sorted(path.name for path in self.out.iterdir())
        self.assertEqual(names, ["log.txt", "report.json", "report.md"])
        self.assertEqual(results["timings net fp16"]["tflop_per_s"], 2)
        self.assertEqual(results["timings huge fp16"]["status"], "skipped")
        self.assertEqual(results["pytorch net tf32"]["status"], "passed")
        text = (self.out / "report.md").read_text()
        self.assertRegex(text, r"net fp32 .* 2\.000 .* 5\.000 \| +2\.5 \|")
        for words in ("c0ffee", "Fake card", "580", "the node", "Status: passed"):
            self.assertIn(words, text)
        self.assertNotIn("NOT GPU", text)

    def test_a_crash_a_hang_or_a_lost_device_fails_its_own_case_alone(self) -> None:
        self.add_cases("a", "b_crash", "c", "d_hang", "e", "f_loses_the_device", "g", "h_wrong")
        results = self.check(1, "--part cases --jobs 1 --patience 3")
        self.assertEqual(
            self.failures(results),
            {
                "cases/b_crash": "it crashed (Segmentation fault)",
                "cases/d_hang": "it hung (silent for 3 s)",
                "cases/f_loses_the_device": "the device was lost",
                "cases/h_wrong": "1 of 2 elements differ",
            },
        )
        self.assertEqual(results["cases all"]["passed"], 5)

    def test_an_interop_program_passes_by_its_exit_status(self) -> None:
        script = '#!/bin/sh\necho "$RML_DEVICE says $2"\nexit $1\n'
        self.write("archive/bin/exits", script).chmod(0o755)
        keys = ("name", "backend", "arguments", "needs_both_back_ends")
        rows = [
            ("good", "", ["exits", "0"], False),
            ("bad", "cuda", ["exits", "1", "wrong"], False),
            ("other", "vulkan", ["exits", "1"], False),
            ("both", "cuda", ["exits", "1", "no usable device"], True),
        ]
        programs = [dict(zip(keys, row, strict=True)) for row in rows]
        results = self.check(1, "--part interop", interop=programs)
        statuses = {
            one["name"]: one["status"] for one in results.values() if one["part"] == "interop"
        }
        self.assertEqual(statuses, {"good": "passed", "bad": "failed", "both": "skipped"})
        self.assertIn("cuda:0 says wrong", (self.out / "log.txt").read_text())

    def test_shards_run_each_case_once(self) -> None:
        self.add_cases(*(f"case_{i}" for i in range(49)), "case_7_wrong")
        results = self.check(1, "--part cases --jobs 3")
        self.assertEqual([*self.failures(results)], ["cases/case_7_wrong"])
        self.assertEqual(results["cases all"]["passed"], 50)

    def test_a_crash_after_the_last_case_is_a_failure(self) -> None:
        results = self.check(1, "--part cases", at_exit="crash")
        self.assertIn("after its work, it crashed", results["cases all"]["cause"])

    def test_a_case_fails_in_another_schedule_than_its_suite_asserts(self) -> None:
        self.suite.update(options=["--schedule", "matrix"], schedule="matrix")
        self.add_cases("falls_back")
        self.assertEqual([*self.failures(self.check(1, "--part cases"))], ["cases/falls_back"])

    def test_a_part_that_overruns_is_cut_and_leaves_time_for_the_next(self) -> None:
        self.add_cases(*(f"slow_{i}" for i in range(200)))
        self.suite["part"] = "matrix"
        results = self.check(3, "--part matrix,timings --precision fp16 --jobs 1 --seconds 20")
        cases = results["matrix all"]
        self.assertEqual((cases["status"], cases["passed"] + cases["not_run"]), ("cut", 201))
        self.assertGreater(cases["not_run"], 150)
        self.assertEqual(results["timings net fp16"]["status"], "passed")
        self.assertIn("Status: cut", self.printed)

    def test_a_crash_in_one_timing_loses_no_other(self) -> None:
        settings: dict[str, Any] = {"bench fp16": "crash", "pytorch": {"fp32": "crash"}}
        results = self.check(1, "--part timings,pytorch --network net", **settings)
        failed = [name for name, result in results.items() if result["status"] == "failed"]
        self.assertEqual(failed, ["timings net fp16", "pytorch net fp32"])
        self.assertEqual(results["timings net fp32"]["status"], "passed")
        self.assertEqual(results["pytorch net tf32"]["status"], "passed")

    def test_another_output_in_pytorch_gives_no_ratio(self) -> None:
        self.check(1, "--part timings,pytorch", pytorch={"off": 0.5})
        self.assertNotRegex(self.printed, r" 2\.5 \|")

    def test_a_schedule_fails_if_it_is_off_or_did_not_run(self) -> None:
        # The plain schedule gives [10, 1].
        settings = {"gives fp32 lanes": 1.01, "gives fp16 lanes": 1.01, "gives fp16 tiled": "nan"}
        settings["uses fp16 matrix"] = "tiled"
        results = self.check(1, "--part schedules --network net", **settings)
        passed = [name for name, result in results.items() if result["status"] == "passed"]
        self.assertEqual(passed, ["schedules net fp32 tiled", "schedules net fp16 lanes"])
        self.assertAlmostEqual(results["schedules net fp32 lanes"]["off_plain"], 1e-3)

    def test_an_interrupted_run_leaves_what_it_had_found(self) -> None:
        self.suite["part"] = "matrix"
        with self.start("", {"bench fp16": "hang"}) as process:
            assert process.stdout
            next(line for line in process.stdout if "timings on" in line)
            process.terminate()
        self.assertEqual(self.report()["status"], "unfinished")
        self.assertRegex((self.out / "report.md").read_text(), r"cuda:0 \| all +\| passed")

    def test_software_runs_only_with_no_gpu_and_says_so(self) -> None:
        results = self.check(0, "--part timings", devices=[LAVAPIPE, STAND_IN])
        self.assertEqual(self.used_devices(), {"cuda:0", "vulkan:0"})
        self.assertEqual(
            {result["name"] for result in results.values()}, {"tiny fp16", "tiny fp32"}
        )
        self.assertIn("NOT GPU FIGURES", self.printed)

        card = {"selector": "vulkan:1", "name": "Fake card", "kind": "integrated"}
        results = self.check(0, "--part cases", devices=[LAVAPIPE, STAND_IN, card])
        self.assertEqual(self.used_devices(), {"vulkan:1"})
        self.assertEqual(results["devices cuda"]["status"], "skipped")

    def test_drivers_are_found_where_the_loaders_do_not_look(self) -> None:
        self.write("site/nvidia/cu13/lib/libnvrtc.so.13")
        cuda = {**CARD, "needs": {"LD_LIBRARY_PATH": "site/nvidia/cu13/lib"}}
        needs = {"VK_DRIVER_FILES": "vulkan_egl.json", "LD_LIBRARY_PATH": "spare/nvidia"}
        devices = [cuda, {**CARD, "selector": "vulkan:0", "needs": needs}]
        self.check(0, "--part cases", devices=devices, python_path=[f"{self.folder}/site"])
        self.assertEqual(self.used_devices(), {"cuda:0", "vulkan:0"})

    def test_a_vulkan_driver_that_crashes_does_not_cost_cuda(self) -> None:
        results = self.check(1, "--part cases", vulkan_driver="crash")
        self.assertIn("crashed", results["devices vulkan"]["cause"])
        self.assertEqual(results["cases all"]["status"], "passed")

    def test_running_nothing_is_no_pass(self) -> None:
        self.check(1, devices=[])
        self.assertEqual(self.check(1, devices=[LAVAPIPE])["devices cuda"]["status"], "failed")
        self.check(1, "--device cuda:7")
        self.assertEqual(self.check(1, "--part pytorch")["pytorch all"]["status"], "skipped")
