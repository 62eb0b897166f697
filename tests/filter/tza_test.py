"""Weights in Open Image Denoise's format, against its method in NumPy."""

import numpy as np
import tza
from support import FilterTest, from_srgb, main, needs_matrix_units, noise, psnr, to_srgb, write_pfm

# Matrix units would take float16.
FLOAT32 = ("--model", "net.tza", "--schedule", "tiled")


def frame(height, width):
    color = noise(height, width) ** 4 * 40
    color[: height // 3, : width // 2] = 0
    guides = {"albedo": noise(height, width, 1) * 1.2, "normal": noise(height, width, 2) * 3 - 1.5}
    return color, guides


class TzaTest(FilterTest):
    def save(self, weights):
        (self.folder / "net.tza").write_bytes(tza.encoded(weights))
        return weights

    def test_matches_the_method_at_odd_sizes_and_at_one_pixel(self):
        weights = self.save(tza.made_up(9))
        for size in ((37, 50), (1, 1)):
            color, guides = frame(*size)
            ours = self.filtered("denoise", color, *FLOAT32, **guides)
            np.testing.assert_allclose(ours, tza.denoised(weights, color, **guides), rtol=1e-3)
        self.assertEqual((self.model["alignment"], self.model["overlap"]), (16, 80))

    @needs_matrix_units
    def test_matrix_units_stay_within_50_db(self):
        weights = self.save(tza.made_up(9))
        color, guides = frame(37, 50)
        ours = self.filtered(
            "denoise", color, "--model", "net.tza", "--schedule", "matrix", **guides
        )
        self.assertGreater(psnr(ours, tza.denoised(weights, color, **guides)), 50)
        self.assertIn("matrix", self.frame["schedules"])

    @needs_matrix_units
    def test_fp32_keeps_the_weights_off_matrix_units(self):
        weights = self.save(tza.made_up(9))
        color, guides = frame(37, 50)
        options = ("--model", "net.tza", "--schedule", "matrix", "--precision", "fp32")
        ours = self.filtered("denoise", color, *options, **guides)
        np.testing.assert_allclose(ours, tza.denoised(weights, color, **guides), rtol=1e-3)
        self.assertNotIn("matrix", self.frame["schedules"])

    def test_the_large_network_takes_float32_weights_and_a_given_exposure(self):
        weights = self.save(tza.made_up(6, is_large=True, dtype=np.float32))
        color, guides = frame(37, 50)
        ours = self.filtered("denoise", color, *FLOAT32, "--exposure", 3, albedo=guides["albedo"])
        np.testing.assert_allclose(
            ours, tza.denoised(weights, color, guides["albedo"], scale=3), rtol=1e-3
        )
        self.assertEqual(self.model["overlap"], 96)

    def test_ldr_takes_the_srgb_curve(self):
        weights = self.save(tza.made_up(3))
        color = noise(20, 33) * 1.1
        wanted = from_srgb(tza.network(weights, to_srgb(color.clip(0, 1))).clip(0, 1))
        np.testing.assert_allclose(
            self.filtered("denoise", color, *FLOAT32, "--ldr"), wanted, rtol=1e-3
        )

    def test_tiles_leave_no_seam(self):
        self.save(tza.made_up(9))
        color, guides = frame(35, 421)
        self.assert_tiles_agree("denoise", color, *FLOAT32, share=0.75, **guides)

    def test_nan_and_infinity_count_as_black(self):
        self.save(tza.made_up(9))
        color, guides = frame(37, 50)
        for image in (color, *guides.values()):
            image[20, 10:13] = 0
        clean = self.filtered("denoise", color, *FLOAT32, **guides)
        for image in (color, *guides.values()):
            image[20, 10:13] = [[np.nan], [np.inf], [-np.inf]]
        np.testing.assert_array_equal(self.filtered("denoise", color, *FLOAT32, **guides), clean)

    def test_a_black_frame_has_an_exposure_of_one(self):
        weights = self.save(tza.made_up(9))
        color, guides = frame(37, 50)
        dark = np.full_like(color, 1e-9)
        wanted = tza.denoised(weights, dark, **guides, scale=1)
        np.testing.assert_allclose(
            self.filtered("denoise", dark, *FLOAT32, **guides), wanted, rtol=1e-3
        )
        self.assertFalse(self.filtered("denoise", 0 * color, *FLOAT32, **guides).any())

    def test_a_faulty_file_is_refused_with_its_cause(self):
        write_pfm(self.folder / "a.pfm", noise(4, 4))
        good = tza.made_up(3)
        whole = tza.encoded(good)
        files = {
            "cut off": whole[:-3],
            "version 3.0": whole[:2] + b"\3" + whole[3:],
            'no tensor "dec_conv2b.bias"': tza.encoded(
                {k: v for k, v in good.items() if k != "dec_conv2b.bias"}
            ),
            "enc_conv3:": tza.encoded(
                good | {"enc_conv3.weight": np.ones((4, 5, 3, 3), np.float16)}
            ),
            "3x3 convolution": tza.encoded(
                good | {"enc_conv3.weight": np.ones((4, 4, 1, 1), np.float16)}
            ),
            "1, 3, 6 or 9 channels": tza.encoded(tza.made_up(5)),
            "Git LFS": b"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1830792\n",
        }
        for cause, contents in files.items():
            (self.folder / "net.tza").write_bytes(contents)
            self.assert_refused(["net.tza", cause], "denoise", "a.pfm", "-o", "b.pfm", *FLOAT32)

    def test_a_missing_guide_and_too_small_a_cap_are_named(self):
        write_pfm(self.folder / "a.pfm", noise(300, 300))
        command = ("denoise", "a.pfm", "-o", "b.pfm", *FLOAT32)
        self.save(tza.made_up(6))
        self.assert_refused(["a.pfm", "--albedo FILE"], *command)
        self.save(tza.made_up(3))
        self.assert_refused(
            ["smallest tile, of 176x176", "may take 0.5"], *command, "--max-memory", 0.5
        )


main()
