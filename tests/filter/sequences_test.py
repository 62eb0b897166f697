"""`rml denoise --temporal`, on a pan across a rendered frame with made-up noise."""

import json

import numpy as np
from support import FilterTest, main, psnr, read_pfm, write_pfm

HEIGHT, WIDTH, FRAMES = 48, 64, range(8, 14)
GUIDES = "--albedo", "albedo.#.pfm", "--normal", "normal.#.pfm"
MOTION = "--motion", "motion.#.pfm"


class SequencesTest(FilterTest):
    def setUp(self):
        super().setUp()
        self.stills, self.truth = {}, {}
        for number in FRAMES:
            self.write(number)

    def view(self, number, scene="textures", speed=(2, 1), width=WIDTH):
        """The truth and the guides of a frame."""
        if scene not in self.stills:
            self.stills[scene] = [self.read(scene, x) for x in ("reference", "albedo", "normal")]
        x, y = (40 + number * step for step in speed)
        return [s[y : y + HEIGHT, x : x + width] for s in self.stills[scene]]

    def write(self, number, scene="textures", speed=(2, 1), width=WIDTH, samples=4, seed=None):
        truth, *guides = self.view(number, scene, speed, width)
        self.write_frame(number, truth, speed, samples, *guides, seed=seed)

    def write_frame(self, number, truth, speed, samples, albedo=0.5, normal=0.5, seed=None):
        rng = np.random.default_rng(seed or number)
        noisy = truth * rng.gamma(samples, 1 / samples, (*truth.shape[:2], 1))
        images = {"noisy": noisy, "albedo": albedo, "normal": normal, "motion": [*speed, 0]}
        for name, image in images.items():
            write_pfm(self.folder / f"{name}.{number}.pfm", np.broadcast_to(image, truth.shape))
        self.truth[number] = truth

    def denoise(self, output, *options, images="noisy.#.pfm", status=0):
        """Each frame's record by its number. `self.said` is then what it printed."""
        command = "denoise", images, *GUIDES, "-o", f"{output}/", "--json", *options
        report, self.said = self.rml(*command, status=status)
        return {int(x["input"].split(".")[1]): x for x in json.loads(report)["frames"]}

    def temporal(self, output, *options, **keywords):
        return self.denoise(output, "--temporal", *MOTION, *options, **keywords)

    def scores(self, output):
        paths = sorted((self.folder / output).iterdir())
        truths = [self.truth[int(path.name.split(".")[1])] for path in paths]
        return np.array([psnr(read_pfm(p).clip(0), t) for p, t in zip(paths, truths, strict=True)])

    def contents(self, output):
        return {path.name: path.read_bytes() for path in (self.folder / output).iterdir()}

    def assert_neighbours(self, frames, wanted):
        self.assertEqual({n: (frames[n]["earlier"], frames[n]["later"]) for n in wanted}, wanted)

    def denoised_sky(self, skies):
        """Frame 10 of these, which have no guides and no vectors."""
        for number, sky in zip(FRAMES, skies, strict=True):
            write_pfm(self.folder / f"sky.{number}.pfm", sky)
        self.rml("denoise", "sky.#.pfm", "--temporal", "--frames", 10, "-o", "out.#.pfm")
        return read_pfm(self.folder / "out.10.pfm")

    def assert_no_harm(self):
        self.denoise("alone")
        self.assert_neighbours(self.temporal("out", "--motion-scale", "1,1"), {10: (2, 3)})
        self.assertGreater(min(self.scores("out") - self.scores("alone")), -0.2)

    def test_every_frame_gains_and_wrong_vectors_do_no_harm(self):
        self.denoise("alone")
        self.assert_neighbours(self.temporal("right"), {8: (0, 5), 10: (2, 3), 13: (5, 0)})
        self.assertEqual(self.said, "")
        self.assertGreater(min(self.scores("right") - self.scores("alone")), 1)
        self.temporal("wrong", "--motion-scale", "-3,2")
        self.denoise("none", "--temporal")
        self.assertIn("without motion vectors", self.said)
        for output in ("wrong", "none"):
            self.assertGreater(min(self.scores(output) - self.scores("alone")), -0.2, output)

    def test_any_split_gives_the_same_bytes(self):
        self.temporal("whole", "--window", 2)
        for part, count in (("13", 1), ("8-9", 2), ("10-12", 3)):
            self.assertEqual(len(self.temporal("split", "--window", 2, "--frames", part)), count)
        self.assertEqual(self.contents("split"), self.contents("whole"))
        shuffled = [f"noisy.{number}.pfm" for number in (10, 11, 12, 13, 8, 9)]
        self.rml("denoise", *shuffled, *GUIDES, *MOTION, "--temporal", "--window", 2, "-o", "any/")
        self.assertEqual(self.contents("any"), self.contents("whole"))

    def test_a_pattern_has_its_number_wherever_its_marks_are(self):
        for number in FRAMES:
            (self.folder / f"a.{number:04}.v2.pfm").symlink_to(f"noisy.{number}.pfm")
        frames = self.temporal("out", "--frames", "9-10", "--window", 1, images="a.####.v2.pfm")
        self.assert_neighbours(frames, {9: (1, 1), 10: (1, 1)})

    def test_the_signs_of_another_renderer_are_found(self):
        self.temporal("ours", "--frames", 11)
        for number in FRAMES:
            path = self.folder / f"motion.{number}.pfm"
            write_pfm(path, read_pfm(path) * [1, -1, 1])
        (self.folder / "motion.8.pfm").unlink()
        self.temporal("theirs", "--frames", 11)
        self.assertIn("--motion-scale 1,-1", self.said)
        self.assertEqual(self.contents("theirs"), self.contents("ours"))

    def test_vectors_that_fit_worse_than_none_are_not_followed(self):
        write_pfm(self.folder / "motion.11.pfm", np.broadcast_to([7, 5, 0], (HEIGHT, WIDTH, 3)))
        self.assert_neighbours(self.temporal("out", "--frames", "10-11"), {10: (2, 0), 11: (0, 2)})
        self.assertIn("fit worse than none", self.said)

    def test_a_cut_is_said_and_not_looked_across(self):
        for number in (11, 12, 13):
            self.write(number, "interior")
        self.assert_neighbours(self.temporal("out"), {10: (2, 0), 11: (0, 2)})
        self.assertIn("a cut between noisy.10.pfm and noisy.11.pfm", self.said)

    def test_a_change_of_size_is_said(self):
        self.write(13, width=50)
        self.assert_neighbours(self.temporal("out"), {12: (4, 0), 13: (0, 0)})
        self.assertIn("from 64x48 to 50x48", self.said)

    def test_a_missing_or_damaged_frame_holds_up_no_other(self):
        (self.folder / "noisy.10.pfm").unlink()
        (self.folder / "noisy.13.pfm").write_bytes(b"PF\n64 48\n-1\n")
        frames = self.temporal("out", "--frames", "9-14", status=1)
        self.assert_neighbours(frames, {9: (1, 0), 11: (0, 1), 12: (1, 0)})
        self.assertEqual(frames[13]["status"], "failed")
        for words in ("frame 10 is missing", "frame 14 is missing", "noisy.13.pfm: it is cut off"):
            self.assertIn(words, self.said)

    def test_a_still_camera_converges(self):
        for number in range(16):
            self.write(number, speed=(0, 0))
        self.temporal("many")
        self.write(0, speed=(0, 0), samples=32)
        self.denoise("one", "--frames", 0)
        self.assertGreater(self.scores("many").mean(), self.scores("one")[0])

    def test_a_still_camera_converges_though_each_first_sample_is_centred(self):
        """Cycles samples so. The mean of any number of such frames is aliased."""
        y, x = np.mgrid[:HEIGHT, :WIDTH][..., None]

        def render(number, samples):
            offsets = np.random.default_rng(number + 50).normal(
                0, 0.42, (2, HEIGHT, WIDTH, samples)
            )
            offsets[..., 0] = 0
            stripes = np.sin((x + offsets[0]) * (1 + (y + offsets[1]) / 60)) > 0
            return np.dstack([np.where(stripes, 0.7, 0.2).mean(-1)] * 3)

        truth = render(99, 2000)
        for number, samples in enumerate([4] * 16 + [32]):
            albedo = render(number, samples)
            self.write_frame(number, albedo, (0, 0), 4 * samples, albedo)
            self.truth[number] = truth
        self.temporal("many", "--frames", 7)
        self.denoise("one", "--frames", 16)
        self.assertGreater(self.scores("many")[0], self.scores("one")[0])

    def test_frames_that_are_all_the_same_give_what_one_does(self):
        for number in FRAMES:
            self.write(number, speed=(0, 0), seed=1)
        self.denoise("alone")
        self.temporal("out")
        np.testing.assert_allclose(self.scores("out"), self.scores("alone"), atol=0.02)

    def test_a_slow_pan_without_vectors_is_no_still_camera(self):
        for number in FRAMES:
            self.write(number, speed=(1, 0))
        self.denoise("alone")
        self.denoise("out", "--temporal")
        self.assertGreater(min(self.scores("out") - self.scores("alone")), -0.2)

    def test_a_light_that_is_switched_off_leaves_no_ghost(self):
        pool = (20 - np.hypot(*np.ogrid[-20:28, -30:34])).clip(0, 4)[..., None] / 4
        for number in FRAMES:
            truth, *guides = self.view(number)
            lit = truth * (1 + pool * [0.8, 0.3, 0] * (number < 11))
            self.write_frame(number, lit, (2, 1), 16, *guides)
        self.assert_no_harm()

    def test_a_star_in_every_frame_is_no_firefly(self):
        for number in FRAMES:
            sky = np.random.default_rng(number).gamma(8, 0.02 / 8, (HEIGHT, WIDTH, 1)).repeat(3, 2)
            sky[10, 10] = 5
            sky[30, 40] += 5 * (number == 10)
            write_pfm(self.folder / f"sky.{number}.pfm", sky)
        self.rml("denoise", "sky.#.pfm", "--temporal", "--frames", "10-11", "-o", "out.#.pfm")
        self.assertGreater(read_pfm(self.folder / "out.10.pfm")[10, 10, 0], 2.5)
        self.assertLess(read_pfm(self.folder / "out.11.pfm")[30, 40, 0], 0.04)

    def test_the_glint_of_another_frame_is_no_lamp(self):
        truth = np.full((HEIGHT, WIDTH, 3), 0.2)
        stripes = np.random.default_rng(2).random((WIDTH, 3))
        for number in FRAMES:
            self.write_frame(number, truth, (0, 0.4), 4, stripes, stripes * 2 - 1)
        noisy = read_pfm(self.folder / "noisy.9.pfm").copy()
        noisy[8::16, 6::13] = noisy[9::16, 6::13] = 350
        write_pfm(self.folder / "noisy.9.pfm", noisy)
        self.temporal("out", "--frames", 10, "--motion-scale", "1,1")
        self.assertLess(read_pfm(self.folder / "out/noisy.10.pfm").max(), 1)

    def test_the_stars_of_a_clear_sky_are_kept(self):
        sky = np.full((HEIGHT, WIDTH, 3), 0.02)
        sky[4::9, 5::11] = 2
        np.testing.assert_allclose(self.denoised_sky([sky] * len(FRAMES))[4::9, 5::11], 2, 0.2)

    def test_a_firefly_of_noise_that_repeats_is_no_star(self):
        sky = np.random.default_rng(0).gamma(8, 0.02 / 8, (HEIGHT, WIDTH, 1)).repeat(3, 2)
        sky[10, 10] = 5
        self.assertLess(self.denoised_sky([sky] * len(FRAMES))[10, 10, 0], 0.5)

    def test_stars_that_cross_a_sky_without_vectors_leave_no_trails(self):
        ys, xs = np.mgrid[4:30:8, 4:40:11]
        skies = np.full((len(FRAMES), HEIGHT, WIDTH, 3), 0.02)
        for time, sky in enumerate(skies):
            sky[ys, xs + 3 * time] = 3
        result = self.denoised_sky(skies)
        self.rml("denoise", "sky.10.pfm", "-o", "alone.pfm")
        gain = result / read_pfm(self.folder / "alone.pfm")
        for passed in (0, 3, 9, 12):
            self.assertLess(gain[ys, xs + passed].max(), 1.2)

    def test_a_lamp_that_moves_by_parts_of_a_pixel_gets_no_halo(self):
        y, x = np.mgrid[:HEIGHT, :WIDTH]
        for number in FRAMES:
            cover = (5.5 - np.hypot(x - 25 - 0.4 * number, y - 24)).clip(0, 1)
            self.write_frame(number, np.dstack([0.02 + 50 * cover**2] * 3), (-0.4, 0), samples=8)
        self.assert_no_harm()

    def test_frames_with_hardly_any_noise_are_not_blurred(self):
        for number in FRAMES:
            x = 40 + number  # At half the size, that is half a pixel a frame.
            large = (s[: 2 * HEIGHT, x : x + 2 * WIDTH] for s in self.stills["textures"])
            truth, *guides = (s.reshape(HEIGHT, 2, WIDTH, 2, 3).mean((1, 3)) for s in large)
            self.write_frame(number, truth, (0.5, 0), 2000, *guides)
        self.assert_no_harm()

    def test_the_same_noise_in_every_frame_does_no_harm(self):
        for number in FRAMES:
            self.write(number, seed=1)
        self.assert_no_harm()

    def test_wrong_options_lose_nothing(self):
        before = (self.folder / "noisy.9.pfm").read_bytes()
        for words, options, status in (
            (["neighbours"], ["--temporal", "-o", "./", "--in-place", "--frames", 9], 2),
            (["--temporal"], [*MOTION, "-o", "out/"], 2),
            (["ends before"], ["--frames", "5-3", "-o", "out/"], 2),
            (["frames 1 to 3", "nothing to write"], ["--frames", "1-3", "-o", "out/"], 1),
            (["--content"], ["--temporal", "--content", "normal", "-o", "out/"], 2),
            (["--motion-scale"], ["--temporal", "--motion-scale", "0,1", "-o", "out/"], 2),
            (["whole frames"], ["--temporal", "--max-memory", 0.5, "-o", "out/"], 1),
        ):
            self.assert_refused(words, "denoise", "noisy.#.pfm", *options, status=status)
        self.assertEqual((self.folder / "noisy.9.pfm").read_bytes(), before)
        self.assert_refused(["no file fits"], "denoise", "none.#.pfm", "-o", "out/", status=2)


main()
