"""Image-to-image networks as exporters spell them: their geometry, and that tiles leave no seam."""

import numpy as np
import onnx
import onnxruntime
from onnx import numpy_helper, parser
from support import FilterTest, from_srgb, main, noise, to_srgb, tone_mapped, write_pfm

OPEN = "float[N, 3, H, W] x"
SAME = "<pads = [1, 1, 1, 1]>"
HALVED = "<kernel_shape = [2, 2], strides = [2, 2]>"
TWICE = "s = Constant <value = float[4] {1, 1, 2, 2}> ()"
WEIGHTS = {"w": (3, 3, 3, 3), "w12": (12, 3, 3, 3), "up": (3, 3, 4, 4)}


def ints(name, *values):
    return f"{name} = Constant <value_ints = {list(values)}> ()\n"


def padded(mode):
    return (
        ints("p", 0, 0, 2, 2, 0, 0, 2, 2)
        + f'a = Pad <mode = "{mode}"> (x, p) b = Conv(a, w) y = Conv(b, w)'
    )


# The body, and then the scale, the alignment and the overlap.
TILEABLE = {
    "pointwise": ("y = Sqrt(x)", 1, 1, 1),
    "dilated": (
        f"a = Conv {SAME} (x, w) y = Conv <dilations = [4, 4], pads = [4, 4, 4, 4]> (a, w)",
        1,
        1,
        5,
    ),
    "lopsided": ("y = Conv <pads = [2, 0, 0, 2]> (x, w)", 1, 1, 2),
    "reflected": (padded("reflect"), 1, 1, 2),
    "unpadded": ("a = Conv(x, w) y = Conv(a, w)", 1, 1, 2),
    "transposed": (
        f"a = Conv <strides = [2, 2], pads = [1, 1, 1, 1]> (x, w) b = Conv {SAME} (a, w)"
        "y = ConvTranspose <strides = [2, 2], pads = [1, 1, 1, 1]> (b, up)",
        1,
        2,
        6,
    ),
    "thirds": (
        f"a = AveragePool <kernel_shape = [3, 3], strides = [3, 3]> (x) b = Conv {SAME} (a, w)"
        'size = Shape(x) c = Resize <mode = "linear"> (b, , , size) y = Mul(c, x)',
        1,
        3,
        6,
    ),
    "shuffled": (f"a = Conv {SAME} (x, w12) y = DepthToSpace <blocksize = 2> (a)", 2, 1, 1),
    "reshaped": (
        ints("lead", 1, 3, 2, 2) + ints("two", 1, 1, 2, 2) + f"a = Conv {SAME} (x, w12)"
        "hw = Shape <start = 2> (a) six = Concat <axis = 0> (lead, hw) b = Reshape(a, six)"
        "c = Transpose <perm = [0, 1, 4, 2, 5, 3]> (b) size = Shape(x) big = Mul(size, two)"
        "y = Reshape(c, big)",
        2,
        1,
        1,
    ),
    "cubic": (f'{TWICE} y = Resize <mode = "cubic"> (x, , s)', 2, 1, 2),
    "channel_norm": (
        ints("c", 1) + f"a = Conv {SAME} (x, w) m = ReduceMean(a, c) y = Mul(a, m)",
        1,
        1,
        1,
    ),
}

# The body, the node to blame, and its fault.
UNTILEABLE = {
    "squeezed": (
        f"a = MaxPool {HALVED} (x) m = GlobalAveragePool(a) b = Mul(a, m) {TWICE}"
        "c = Resize(b, , s) y = Mul(c, x)",
        "GlobalAveragePool",
        "reads across",
    ),
    "instance_norm": (
        "k = Constant <value = float[3] {0.1, 0.1, 0.1}> () y = InstanceNormalization(x, k, k)",
        "InstanceNormalization",
        "reads across",
    ),
    "wrapped": (padded("wrap"), "Pad", "reads across"),
    "corners": (
        f"a = MaxPool {HALVED} (x) {TWICE}"
        'y = Resize <mode = "linear", coordinate_transformation_mode = "align_corners"> (a, , s)',
        "Resize",
        "by its place",
    ),
    "coordinates": (
        "size = Shape(x) three = Constant <value_int = 3> () n = Gather(size, three)"
        "zero = Constant <value_int = 0> () one = Constant <value_int = 1> ()"
        "r = Range(zero, n, one) f = Cast <to = 1> (r) t = Tanh(f) y = Mul(x, t)",
        "Range",
        "by its place",
    ),
}


class NetworksTest(FilterTest):
    def save(self, body, inputs=OPEN, output="float[?, ?, ?, ?] y"):
        graph = f"net ({inputs}) => ({output}) {{{body}}}"
        model = parser.parse_model('<ir_version: 9, opset_import: ["" : 19]> ' + graph)
        for name, shape in WEIGHTS.items():
            values = np.random.default_rng(0).uniform(-1, 3, shape) / np.prod(shape[1:])
            model.graph.initializer.append(numpy_helper.from_array(values.astype(np.float32), name))
        onnx.save(model, self.folder / "net.onnx")
        return ("--model", "net.onnx", "--ldr")

    def reference(self, color, alignment=1, margin=0):
        """ONNX Runtime's answer, for a picture whose edges are repeated."""
        pads = [(margin, margin + -n % alignment) for n in color.shape[:2]]
        x = np.pad(to_srgb(color), [*pads, (0, 0)], "edge").transpose(2, 0, 1)[None]
        onnxruntime.set_default_logger_severity(3)
        (y,) = onnxruntime.InferenceSession(self.folder / "net.onnx").run(None, {"x": x})
        return from_srgb(y[0].transpose(1, 2, 0).clip(0, 1))

    def test_the_geometry_comes_from_the_graph(self):
        color = noise(67, 95)
        for name, (body, scale, alignment, overlap) in TILEABLE.items():
            with self.subTest(name):
                ours = self.assert_tiles_agree(
                    "upscale" if scale > 1 else "denoise", color, *self.save(body), share=0.3
                )
                found = [self.model[key] for key in ("scale", "alignment", "overlap", "untileable")]
                self.assertEqual(found, [scale, alignment, overlap, ""])
                wanted = self.reference(color, alignment, 2 if name == "unpadded" else 0)
                np.testing.assert_allclose(ours, wanted[: 67 * scale, : 95 * scale], atol=1e-4)

    def test_a_network_that_sees_the_whole_frame_runs_only_if_that_fits(self):
        color = noise(67, 95)
        for name, (body, node, fault) in UNTILEABLE.items():
            with self.subTest(name):
                options = self.save(body)
                ours = self.filtered("denoise", color, *options)
                np.testing.assert_allclose(
                    ours, self.reference(color, self.model["alignment"])[:67, :95], atol=1e-4
                )
                self.assert_refused(
                    ["95x67 needs", "exact tiles", f"({node}, opset 19)", fault, "--tile"],
                    "denoise",
                    "color.pfm",
                    "-o",
                    "no.pfm",
                    *options,
                    "--max-memory",
                    0.05,
                )

    def test_a_size_that_is_only_declared_does_not_bind(self):
        body, color = TILEABLE["transposed"][0], noise(67, 95)
        wanted = self.filtered("denoise", color, *self.save(body))
        np.testing.assert_array_equal(
            self.filtered("denoise", color, *self.save(body, "float[1, 3, 16, 16] x")), wanted
        )
        self.assertEqual(self.frame["tiles"], 1)

    def test_a_size_that_is_built_in_becomes_the_tile(self):
        color = noise(67, 95)
        wanted = self.filtered("upscale", color, *self.save(TILEABLE["reshaped"][0]))
        body = (
            ints("six", 1, 3, 2, 2, 32, 40)
            + ints("big", 1, 3, 64, 80)
            + f"a = Conv {SAME} (x, w12) b = Reshape(a, six)"
            "c = Transpose <perm = [0, 1, 4, 2, 5, 3]> (b) y = Reshape(c, big)"
        )
        ours = self.filtered("upscale", color, *self.save(body, "float[1, 3, 32, 40] x"))
        self.assertEqual(self.frame["tiles"], 9)
        # The last row and column have repeated pixels beside them, in place of zeros.
        np.testing.assert_allclose(ours[:-2, :-2], wanted[:-2, :-2], atol=1e-6)

    def test_a_built_in_size_has_the_alignment_of_its_stride(self):
        for side, stride in ((56, 8), (224, 32), (240, 16)):
            window = f"<kernel_shape = [{stride}, {stride}], strides = [{stride}, {stride}]>"
            body = (
                ints("size", 1, 3, side, side)
                + f"a = AveragePool {window} (x) y = Resize(a, , , size)"
            )
            self.filtered(
                "denoise", noise(4, 4), *self.save(body, f"float[1, 3, {side}, {side}] x")
            )
            self.assertEqual((self.model["alignment"], self.model["untileable"]), (stride, ""))

    def test_channels_last_and_other_types(self):
        color = noise(20, 30)
        wanted = self.filtered("denoise", color, *self.save(f"y = Conv {SAME} (x, w)"))
        for name, number, tolerance in (("float16", 10, 2e-3), ("uint8", 2, 2e-2)):
            body = (
                "a = Transpose <perm = [0, 3, 1, 2]> (x) b = Cast <to = 1> (a)"
                f"c = Conv {SAME} (b, w) d = Cast <to = {number}> (c)"
                "y = Transpose <perm = [0, 2, 3, 1]> (d)"
            )
            options = self.save(body, f"{name}[1, H, W, 3] x", f"{name}[1, H, W, 3] y")
            np.testing.assert_allclose(
                self.filtered("denoise", color, *options), wanted, atol=tolerance
            )

    def test_guides_may_be_inputs_of_their_own(self):
        color, albedo, normal = (noise(20, 30, seed) for seed in range(3))
        inputs = ", ".join(f"float[1, 3, H, W] {name}" for name in ("Normals", "color", "albedo"))
        options = self.save("a = Mul(color, albedo) y = Div(a, Normals)", inputs)
        ours = self.filtered("denoise", color, *options, albedo=albedo, normal=normal)
        np.testing.assert_allclose(
            ours, from_srgb((to_srgb(color) * albedo / (normal / 2 + 0.5)).clip(0, 1)), atol=1e-5
        )

    def test_a_grey_network_gets_the_brightness_and_the_hue_is_kept(self):
        options = self.save(f"{TWICE} y = Resize(x, , s)", "float[1, 1, H, W] x")
        color = np.full((5, 7, 3), [0.6, 0.3, 0.1], np.float32)
        np.testing.assert_allclose(
            self.filtered("upscale", color, *options), color.repeat(2, 0).repeat(2, 1), atol=1e-5
        )

    def test_hdr_is_tone_mapped_in_and_out(self):
        color = noise(20, 30) ** 6 * 8
        self.save("y = Mul(x, x)")
        ours = self.filtered("denoise", color, "--model", "net.onnx", "--exposure", 2)
        np.testing.assert_allclose(tone_mapped(ours * 2), tone_mapped(color * 2) ** 2, atol=1e-5)

    def test_ringing_beside_a_light_makes_no_firefly(self):
        color = np.full((12, 12, 3), 0.2, np.float32)
        color[4:8, 4:8] = 50
        self.save(TILEABLE["cubic"][0])
        ours = self.filtered("upscale", color, "--model", "net.onnx", "--exposure", 1)
        self.assertAlmostEqual(ours.max(), 50, delta=0.01)

    def test_other_models_are_refused_with_the_cause(self):
        write_pfm(self.folder / "a.pfm", noise(4, 4))
        for cause, command, model in (
            ("no denoiser", "denoise", (TILEABLE["cubic"][0],)),
            ("no upscaler", "upscale", ("y = Relu(x)",)),
            ("whole multiple", "denoise", (f"y = MaxPool {HALVED} (x)",)),
            ("NCHW or NHWC", "denoise", ("y = Relu(x)", "float[N, 3] x", "float[N, 3] y")),
            ("1, 3, 6 or 9", "denoise", ("y = Relu(x)", "float[1, 5, H, W] x")),
        ):
            self.assert_refused([cause], command, "a.pfm", "-o", "b.pfm", *self.save(*model))


main()
