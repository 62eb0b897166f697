"""Filters keep the light that a network cannot take: highlights, and colour outside the gamut."""

import numpy as np
import onnx
from onnx import numpy_helper, parser
from support import FilterTest, from_srgb, main, noise, to_srgb, write_pfm

FLAME = np.float32([400, 170, 40])
WIDE = np.float32([0.8, -0.05, 0.1])
BLUR = "y = AveragePool <kernel_shape = [3, 3], pads = [1, 1, 1, 1]> (x)"
TWICE = "s = Constant <value = float[4] {1, 1, 2, 2}> ()"
# The terms of `zero` cancel, unless they overflow.
CANCELLING = "h = Conv(x, large) zero = Conv(h, signs) y = Add(x, zero)"


def flat(color, side=32):
    return np.full((side, side, 3), color, np.float32)


def halved(image):
    return image.reshape(len(image) // 2, 2, -1, 2, 3).mean((1, 3))


class LightTest(FilterTest):
    def save(self, body, element="float", result=None, transfer=None, **weights):
        graph = f"net ({element}[1, 3, H, W] x) => ({result or element}[1, 3, ?, ?] y) {{{body}}}"
        model = parser.parse_model('<ir_version: 9, opset_import: ["" : 19]> ' + graph)
        model.graph.initializer.extend(numpy_helper.from_array(v, k) for k, v in weights.items())
        model.graph.node[-1].name = "last"
        onnx.helper.set_model_props(model, {"radeonml.transfer": transfer} if transfer else {})
        onnx.save(model, self.folder / "net.onnx")
        return ("--model", "net.onnx")

    def test_the_denoiser_keeps_a_flame_in_a_dark_room(self):
        for ground in (2.5e-4, 1e-7):
            color = flat(ground, 96)
            color[40:56, 44:52] = FLAME
            ours = self.filtered("denoise", color)
            np.testing.assert_allclose(ours.sum((0, 1)), color.sum((0, 1)), rtol=0.05)
            np.testing.assert_allclose(ours[:16], color[:16], rtol=0.1)

    def test_the_upscaler_keeps_each_highlight_in_its_pixels(self):
        color = flat(0.1)
        color[4:12, 4:10], color[20, 5], color[16:28, 20] = FLAME, 1e6, 30
        ours = self.filtered("upscale", color, "--exposure", 2)
        np.testing.assert_allclose(halved(ours), color, rtol=0.1)
        np.testing.assert_allclose(halved(ours)[color > 1], color[color > 1], rtol=1e-4)
        self.assertLessEqual(ours[:30, :30].max(), 400.01)

    def test_a_bright_slope_is_enlarged_without_steps(self):
        def slope(x):
            return np.exp(x / 8)[None, :, None] * np.ones((len(x), 1, 3))

        ours = self.filtered("upscale", slope(np.arange(32) + 0.5), "--exposure", 1000)
        np.testing.assert_allclose(
            ours[:, 4:-4], slope(np.arange(64) / 2 + 0.25)[:, 4:-4], rtol=0.015
        )

    def test_a_network_that_changes_nothing_changes_no_light(self):
        color = (noise(20, 30) - 0.2) * 10 ** (noise(20, 30, 1)[..., :1] * 14 - 3)
        ours = self.filtered("denoise", color, *self.save("y = Identity(x)"))
        np.testing.assert_allclose(ours, color, rtol=1e-3)

    def test_a_network_takes_the_transfer_function_that_is_stated(self):
        color = noise(8, 8) * 50
        half = "k = Constant <value = float {0.5}> () y = Mul(x, k)"
        for transfer, wanted in {
            "linear": color / 2,
            "log": np.sqrt(1 + color) - 1,
            "srgb": from_srgb(to_srgb(color.clip(0, 1)) / 2),
            "signed": color.clip(-1, 1) / 2 - 0.5,
        }.items():
            for stated, options in ((transfer, ()), ("pu", ("--transfer", transfer))):
                model = self.save(half, transfer=stated)
                ours = self.filtered("denoise", color, *model, *options, "--exposure", 1)
                np.testing.assert_allclose(ours, wanted, atol=1e-5, rtol=1e-4, err_msg=transfer)
        larger = self.save(f'{TWICE} y = Resize <mode = "linear"> (x, , s)', transfer="linear")
        np.testing.assert_allclose(
            self.filtered("upscale", color, *larger).mean(), color.mean(), rtol=1e-4
        )
        command = "denoise", "color.pfm", "-o", "b.pfm", *self.save(half, transfer="gamma")
        self.assert_refused(["radeonml.transfer", '"gamma"', "tone_map"], *command)

    def test_both_keep_colour_outside_the_gamut(self):
        for command in ("denoise", "upscale"):
            np.testing.assert_allclose(
                self.filtered(command, flat(WIDE))[8:24, 8:24], flat(WIDE, 16), atol=0.02
            )

    def test_negative_colour_is_denoised_and_stays_in_its_place(self):
        clean = flat(WIDE)
        clean[:, 16:] = 0.5
        random = np.random.default_rng(0)
        noisy = clean * random.exponential(size=(32, 32, 1))
        noisy[8, 24] = 5000, -2000, 0
        ours = self.filtered("denoise", noisy, "--exposure", 0.5)
        green = ours[:, :12, 1]
        self.assertAlmostEqual(green.mean(), -0.05, delta=0.01)
        self.assertLess(green.std(), noisy[:, :12, 1].std() / 3)
        self.assertGreater(ours[:, 18:].min(), 0.2)

    def test_a_negative_pixel_reaches_two_lines_up_and_down(self):
        color = flat([1, 0, 1]).copy()
        color[10, 10, 1] = -5
        color[::2, ::2, 0] = 3
        ours = self.filtered("denoise", color, *self.save(BLUR), "--exposure", 1)
        lines = np.flatnonzero((ours < 0).any(axis=(1, 2)))
        self.assertEqual(list(lines), [8, 9, 10, 11, 12])

    def test_tiles_leave_no_seam_in_such_light(self):
        color = (noise(67, 95) - 0.1) * 10 ** (noise(67, 95, 1)[..., :1] ** 8 * 6 - 1)
        self.assert_tiles_agree("denoise", color, *self.save(BLUR), share=0.3)
        sharp = f'{TWICE} y = Resize <mode = "cubic"> (x, , s)'
        self.assert_tiles_agree("upscale", color, *self.save(sharp), share=0.3)

    def test_a_network_that_overflows_float16_is_computed_in_float32(self):
        large = np.full((2, 3, 1, 1), 2**15, np.float16)
        signs = np.tile(np.float16([1, -1]), 3).reshape(3, 2, 1, 1)
        options = (*self.save(CANCELLING, "float16", large=large, signs=signs), "--ldr")
        color = noise(20, 30) / 2 + 0.5
        np.testing.assert_allclose(self.filtered("denoise", color, *options), color, rtol=1e-4)
        command = ("denoise", "color.pfm", "-o", "b.pfm", *options)
        self.assertIn("overflowed float16", self.rml(*command)[1])
        self.assertEqual(self.rml(*command, "--precision", "fp32")[1], "")

    def test_an_overflow_is_found_where_a_node_would_hide_it(self) -> None:
        weights = {"k": np.float16(1000), "one": np.float16(1), "most": np.float16(255)}
        same = "a = Mul(x, k) b = Mul(a, k) c = Div(b, k) d = Div(c, k)"
        color = noise(20, 30) / 2 + 0.3
        for result, body, overflows in (
            ("float16", f"{same} y = Clip(d, , one)", True),
            ("uint8", f"{same} e = Mul(d, most) y = Cast <to = 2> (e)", True),
            (
                "float16",
                "a = Mul(x, k) b = Mul(a, a) c = Div(a, b) d = Mul(c, a) y = Mul(d, x)",
                True,
            ),
            ("float16", "a = Mul(x, k) b = Div(a, k) y = Clip(b, , one)", False),
        ):
            with self.subTest(body):
                options = (*self.save(body, "float16", result, **weights), "--ldr")
                np.testing.assert_allclose(
                    self.filtered("denoise", color, *options), color, atol=0.01
                )
                said = self.rml("denoise", "color.pfm", "-o", "b.pfm", *options)[1]
                self.assertEqual("overflowed float16" in said, overflows)

    def test_a_result_that_is_not_finite_fails_in_the_name_of_its_node(self):
        write_pfm(self.folder / "a.pfm", flat(0, 4))
        for element in ("float", "float16"):
            options = self.save("y = Div(x, x)", element)
            self.assert_refused(
                ['"last" (Div', "NaN or an infinity"], "denoise", "a.pfm", "-o", "b.pfm", *options
            )
            self.assertFalse((self.folder / "b.pfm").exists())


main()
