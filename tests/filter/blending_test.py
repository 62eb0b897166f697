"""Blended tiles, which run any network, and enlarging by any factor."""

import numpy as np
import onnx
from onnx import parser
from support import FilterTest, main, noise, psnr, read_pfm, write_pfm

TWICE = 's = Constant <value = float[4] {1, 1, 2, 2}> () y = Resize <mode = "nearest"> (a, , s)'
# Its result follows the brightness of all that it sees, as with a channel attention.
GLOBAL = "m = GlobalAveragePool(x) a = Mul(x, m) " + TWICE
FIXED = "size = Constant <value_ints = [1, 3, 24, 32]> () b = Reshape(x, size) "


def ramp(height, width):
    y, x = np.mgrid[:height, :width]
    return np.dstack([0.3 + 0.3 * x / width + 0.3 * y / height] * 3).astype(np.float32)


class BlendingTest(FilterTest):
    def save(self, body, sides="H, W"):
        graph = f"net (float[1, 3, {sides}] x) => (float[?, ?, ?, ?] y) {{{body}}}"
        model = parser.parse_model('<ir_version: 9, opset_import: ["" : 19]> ' + graph)
        onnx.save(model, self.folder / "net.onnx")
        return "--model", "net.onnx", "--ldr", "--transfer", "linear"

    def test_the_weights_of_the_tiles_add_up_to_one(self):
        color, options = noise(53, 70), self.save("a = Identity(x) " + TWICE)
        for tile, overlap, count in ((16, 8, 48), (31, 5, 6), (40, 0, 4), (70, 10, 1)):
            ours = self.filtered("upscale", color, *options, "--tile", tile, "--overlap", overlap)
            self.assertEqual((self.frame["tiles"], self.model["overlap"]), (count, overlap))
            np.testing.assert_allclose(ours, color.repeat(2, 0).repeat(2, 1), atol=1e-5)

    def test_tiles_that_disagree_leave_no_seam(self):
        def largest_step(overlap):
            options = *self.save(GLOBAL), "--tile", 64, "--overlap", overlap
            large = self.filtered("upscale", ramp(128, 128), *options)
            return max(np.abs(np.diff(large, axis=axis)).max() for axis in (0, 1))

        self.assertGreater(largest_step(0), 0.1)
        self.assertLess(largest_step(32), 0.01)

    def test_a_network_of_fixed_size_takes_any_image(self):
        options = self.save(FIXED + "m = ReduceMax(b) a = Min(b, m) " + TWICE, "24, 32")
        color = noise(50, 41)
        write_pfm(self.folder / "color.pfm", color)
        self.assert_refused(["32x24", "--tile"], "upscale", "color.pfm", "-o", "no.pfm", *options)
        for tile in (20, 500):
            ours = self.filtered("upscale", color, *options, "--tile", tile)
            np.testing.assert_allclose(ours, color.repeat(2, 0).repeat(2, 1), atol=1e-5)

    def test_an_overlap_beyond_the_reach_of_a_network_gives_its_exact_result(self):
        color = np.dstack([noise(60, 75) * 3, noise(60, 75, 1)[..., 0]])
        tiled = self.filtered("upscale", color, "--tile", 60, "--overlap", 30)
        self.assertGreater(self.frame["tiles"], 1)
        np.testing.assert_allclose(tiled, self.filtered("upscale", color), 1e-3, 1e-4)

    def test_a_denoiser_blends_over_its_own_input(self):
        color = noise(40, 50)
        write_pfm(self.folder / "a.pfm", color)
        options = *self.save("y = Sqrt(x)"), "--tile", 20, "--in-place"
        self.rml("denoise", "a.pfm", "-o", "a.pfm", *options)
        np.testing.assert_allclose(read_pfm(self.folder / "a.pfm"), np.sqrt(color), atol=1e-5)

    def test_any_factor_repeats_the_model_and_resamples(self):
        for scale, passes, size in (
            (0.5, 1, (10, 15)),
            (1, 1, (20, 30)),
            (1.5, 1, (30, 45)),
            (3, 2, (60, 90)),
            (4, 2, (80, 120)),
        ):
            ours = self.filtered("upscale", ramp(20, 30), "--scale", scale)
            self.assertEqual((ours.shape[:2], self.frame["passes"]), (size, passes))
            shift = 0.3 * (0.5 / scale - 0.5) * (1 / 20 + 1 / 30)
            self.assertGreater(psnr(ours, ramp(*size) + shift), 50, scale)

    def test_resampling_puts_no_dark_ring_round_a_lamp(self):
        color = np.full((20, 20, 3), 0.1, np.float32)
        color[8:11, 8:11] = 1000
        ours = self.filtered("upscale", color, "--scale", 1.7)
        self.assertGreaterEqual(ours.min(), self.filtered("upscale", color).min())

    def test_wrong_options_are_wrong_usage(self):
        for words, options in (
            (["--tile"], ["--overlap", 4]),
            (["half", "16"], ["--tile", 32, "--overlap", 17]),
            (["--tile"], ["--tile", 8]),
            (["--scale"], ["--scale", 0]),
            (["--scale"], ["--scale", "nan"]),
        ):
            self.assert_refused(words, "upscale", "a.pfm", "-o", "b.pfm", *options, status=2)


main()
