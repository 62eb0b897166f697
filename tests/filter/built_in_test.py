"""The default models, on two scenes that Blender's Cycles rendered and that neither has seen."""

import os
from pathlib import Path

import numpy as np
from PIL import Image
from support import (
    FilterTest,
    from_srgb,
    main,
    needs_matrix_units,
    noise,
    psnr,
    read_pfm,
    to_srgb,
    tone_mapped,
)

HERE = Path(__file__).resolve().parent
# Open Image Denoise 2.5.1's scores, with both guides and with none.
OIDN = {"interior": (38.26, 36.83), "textures": (36.87, 34.94)}
AMD_FAST_UPSCALER = {"interior": 40.52, "textures": 30.33}
# On lavapipe, which has matrix units, `auto` is the schedule for software devices.
GPU = () if os.environ.get("RML_DEVICE") == "cuda" else ("--schedule", "matrix")


class BuiltIn(FilterTest):
    def denoised(self, scene, name, guides):
        folder = HERE / "frames" / scene
        options = [word for g in guides for word in (f"--{g}", folder / f"{g}.exr")]
        self.rml("denoise", folder / f"{name}.exr", *options, "-o", "denoised.pfm")
        return read_pfm(self.folder / "denoised.pfm")

    def test_the_denoiser_is_level_with_open_image_denoise_and_does_no_harm(self):
        for scene, scores in OIDN.items():
            reference = self.read(scene, "reference")
            for guides, theirs in zip((("albedo", "normal"), ()), scores, strict=True):
                noisy, clean = (
                    psnr(self.denoised(scene, name, guides), reference)
                    for name in ("noisy", "reference")
                )
                print(f"{scene}, {len(guides)} guides: {noisy:.2f} dB, and {clean:.2f} dB if clean")
                with self.subTest(scene=scene, guides=guides):
                    self.assertGreater(noisy, theirs - 0.05)
                    self.assertGreater(clean, 40)

    def test_a_normal_without_an_albedo_is_left_out_with_a_note(self):
        color = noise(16, 16)
        ours = self.filtered("denoise", color, normal=noise(16, 16, 1))
        self.assertIn("only together with an albedo", self.frame["notes"][0])
        np.testing.assert_array_equal(ours, self.filtered("denoise", color))

    def test_prefiltering_equals_denoising_each_guide_first(self):
        color, *noisy = (
            self.read("interior", x)[80:112, 96:144] for x in ("noisy", "albedo", "normal")
        )
        guides = dict(zip(("albedo", "normal"), noisy, strict=True))
        options = "--quality", "balanced", "--precision", "fp32"
        clean = {
            name: self.filtered("denoise", x, "--content", name, *options)
            for name, x in guides.items()
        }
        self.assertLess(clean["normal"].min(), -0.5)
        wanted = self.filtered("denoise", color, "--clean-guides", *options, **clean)
        ours = self.filtered("denoise", color, "--prefilter", *options, **guides)
        self.assertEqual((self.frame["weights"], self.model["overlap"]), ("rt_hdr_calb_cnrm", 160))
        self.assertGreater(psnr(ours, wanted), 80)

    def test_alpha_is_denoised_on_request_and_stays_exact_where_it_was_flat(self):
        clean = np.linspace(-1, 2, 64).clip(0, 1) * np.ones((32, 1))
        alpha = np.random.default_rng(0).binomial(8, clean) / 8
        rgba = np.dstack([alpha / 2] * 3 + [alpha]).astype(np.float32)
        np.testing.assert_array_equal(self.filtered("denoise", rgba)[..., 3], rgba[..., 3])
        ours = self.filtered("denoise", rgba, "--denoise-alpha")[..., 3]
        self.assertLess(np.std(ours - clean), np.std(alpha - clean) / 2)
        np.testing.assert_array_equal(ours[:, np.r_[:18, -18:0]], clean[:, np.r_[:18, -18:0]])

        Image.fromarray(np.uint8(np.dstack([alpha * 0 + 128, alpha * 255]))).save(
            self.folder / "a.png"
        )
        self.rml("denoise", "a.png", "--denoise-alpha", "-o", "b.png")
        straight = np.asarray(Image.open(self.folder / "b.png"))[..., 1] / 255
        self.assertLess(np.std(straight - clean), np.std(alpha - clean) / 2)

    def test_clamping_to_1_is_noted_and_a_normal_never_loses_its_sign(self):
        self.filtered("denoise", noise(16, 16) * 2, "--ldr", "--quality", "fast")
        self.assertIn("larger ones are clamped", self.frame["notes"][0])
        for output in ("n.png", "n.hdr"):
            self.assert_refused(
                ["signs"], "denoise", "color.pfm", "--content", "normal", "-o", output
            )

    def test_fireflies_leave_no_stain(self):
        color = noise(48, 64) + 0.5
        plain = self.filtered("denoise", color, "--exposure", 0.2)
        color[0, 0], color[20, 20, 1], color[30, 45] = 1e3, 1e30, 1e3
        self.assertGreater(psnr(self.filtered("denoise", color, "--exposure", 0.2), plain), 40)

    def test_the_upscaler_beats_amds(self):
        for scene, amd in AMD_FAST_UPSCALER.items():
            large = tone_mapped(self.read(scene, "reference"))
            small = large.reshape(96, 2, 128, 2, 3).mean((1, 3))
            ours = to_srgb(self.filtered("upscale", from_srgb(small), "--ldr"))
            score = -10 * np.log10(np.mean((ours - large) ** 2))
            print(f"{scene}, enlarged: {score:.2f} dB")
            self.assertGreater(score, amd)

    def test_blenders_file_needs_no_flags(self):
        said = self.rml("denoise", HERE / "blender_multilayer.exr", "-o", "a.pfm", "--json")[0]
        self.assertIn("ViewLayer.Denoising Albedo", said)
        self.assertIn("ViewLayer.Denoising Normal", said)
        score = psnr(read_pfm(self.folder / "a.pfm"), self.read("interior", "reference"))
        self.assertGreater(score, OIDN["interior"][0] - 0.05)

    def test_tiles_leave_no_seam(self):
        self.assert_tiles_agree("denoise", noise(21, 901) * 4, "--precision", "fp32", share=0.8)

    def test_a_tiny_frame_keeps_its_colour_and_black_stays_black(self):
        flat = np.full((16, 16, 3), [40, 20, 10], np.float32)
        np.testing.assert_allclose(
            self.filtered("denoise", flat).mean((0, 1)), flat[0, 0], rtol=0.01
        )
        self.assertFalse(self.filtered("denoise", np.zeros((5, 7, 3))).any())

    def test_brightness_makes_no_difference(self):
        color = noise(24, 40)
        # The exposures differ in their last bits, which can tip a float16 over to its neighbour.
        for options in (), ("--precision", "fp32"):
            bright, usual = (self.filtered("denoise", color * k, *options) for k in (1024, 1))
            self.assertGreater(psnr(bright / 1024, usual), 60)
        np.testing.assert_allclose(bright / 1024, usual, rtol=1e-4)

    def test_a_picture_for_a_screen_is_denoised_too(self):
        clean = np.linspace(60, 190, 64)[None, :, None] * np.ones((48, 1, 3))
        noisy = clean + np.random.default_rng(0).normal(0, 12, (48, 64, 1))
        Image.fromarray(noisy.round().astype(np.uint8)).save(self.folder / "a.png")
        said = self.rml("denoise", "a.png", "-o", "b.png")
        self.assertIn("no albedo found, no normal found", "".join(said))
        self.assertLess(np.abs(np.asarray(Image.open(self.folder / "b.png")) - clean).mean(), 4)


class OnMatrixUnits(FilterTest):
    @needs_matrix_units
    def test_matrix_units_are_the_default_and_stay_within_60_db(self):
        color, albedo = (
            self.read("interior", name)[64:112, 96:160] for name in ("noisy", "albedo")
        )
        color = color.copy()
        color[5, 5:8] = 1e30
        for command, guides in (("denoise", {"albedo": albedo}), ("upscale", {})):
            exact = self.filtered(command, color, *GPU, "--precision", "fp32", **guides)
            self.assertNotIn("matrix", self.frame["schedules"])
            usual = self.filtered(command, color, *GPU, **guides)
            self.assertIn("matrix", self.frame["schedules"])
            print(f"{command}: {psnr(usual, exact):.1f} dB against float32")
            self.assertGreater(psnr(usual, exact), 60)

    @needs_matrix_units
    def test_only_the_lower_qualities_accumulate_in_float16(self):
        color = self.read("interior", "noisy")[64:96, 96:144]
        # Without clean guides, both take the same weights.
        high, balanced = (
            self.filtered("denoise", color, *GPU, "--quality", name)
            for name in ("high", "balanced")
        )
        print(f"float16 accumulators: {psnr(balanced, high):.1f} dB against float32 ones")
        self.assertTrue(55 < psnr(balanced, high) < 100)


main()
