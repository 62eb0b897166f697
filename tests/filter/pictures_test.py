"""A picture looks the same in whatever format it is read or written."""

import io
import itertools
import json
import struct
import zlib

import numpy as np
import onnx
import picture_files as files
from onnx import parser
from picture_files import REC_2020, box, exr, floats, layer, png, radiance, read_exr, tiff
from PIL import Image, ImageCms, ImageOps
from support import FilterTest, from_srgb, main, read_pfm, to_srgb

close = np.testing.assert_allclose
equal = np.testing.assert_array_equal

IMAGE = "float[1, 3, H, W]"
MODELS = {
    "same": f"({IMAGE} x) => ({IMAGE} y) {{y = Identity(x)}}",
    "guide": f"({IMAGE} x, {IMAGE} albedo) => ({IMAGE} y) {{y = Identity(albedo)}}",
    "blur": f"({IMAGE} x) => ({IMAGE} y)"
    " {y = AveragePool<kernel_shape = [3, 3], pads = [1, 1, 1, 1]>(x)}",
    "twice": f"({IMAGE} x) => (float[1, 3, P, Q] y) <float[4] s = {{1, 1, 2, 2}}>"
    ' {y = Resize<mode = "linear">(x, , s)}',
}
FORMATS = ("exr", "hdr", "jpg", "pfm", "png", "tif")
RGB, ALPHA, ORIENTATION, PROFILE = 2, 338, 274, 34675


def saved(picture, kind, **options):
    if isinstance(picture, np.ndarray):
        picture = Image.fromarray(picture)
    stream = io.BytesIO()
    picture.save(
        stream, kind, **{"quality": 100, "subsampling": 0} if kind == "JPEG" else {}, **options
    )
    return stream.getvalue()


def turned(orientation):
    exif = Image.Exif()
    exif[ORIENTATION] = orientation
    return exif


class PictureTest(FilterTest):
    def setUp(self):
        super().setUp()
        for name, graph in MODELS.items():
            model = parser.parse_model(f'<ir_version: 9, opset_import: ["" : 19]> net {graph}')
            onnx.save(model, self.folder / f"{name}.onnx")
        self.random = np.random.default_rng(0)
        self.bytes = self.random.integers(40, 216, (10, 18, 3), np.uint8)

    def write(self, name, contents):
        (self.folder / name).write_bytes(contents)
        return name

    def command(self, sources, target, *options, model="same"):
        names = [
            self.write(f"in{i}", each) if isinstance(each, bytes) else each
            for i, each in enumerate(sources)
        ]
        verb = "upscale" if model == "twice" else "denoise"
        return verb, *names, "-o", target, "--model", f"{model}.onnx", "--device", "host", *options

    def convert(self, source, kind, *options, model="same"):
        """The output's path. `self.notes` are then the lines on standard error."""
        source = source if isinstance(source, bytes) else source.read_bytes()
        command = self.command([source], f"out.{kind}", *options, model=model)
        self.notes = self.rml(*command)[1].splitlines()
        return self.folder / f"out.{kind}"

    def light(self, source, *options, **model):
        return read_pfm(self.convert(source, "pfm", *options, **model))

    def shown(self, source, kind="png", *options, **model):
        with Image.open(self.convert(source, kind, *options, **model)) as picture:
            return np.array(ImageOps.exif_transpose(picture), int)

    def info(self, source, kind, **model):
        with Image.open(self.convert(source, kind, **model)) as picture:
            return picture.info

    def assert_notes(self, *words):
        self.assertEqual(len(self.notes), len(words), self.notes)
        for word in words:
            self.assertIn(word, "\n".join(self.notes))

    def assert_unread(self, cause, source, *options):
        said = self.rml(*self.command([source], "never.png", *options), status=1)[1]
        self.assertRegex(said, rf"\Arml: in0: .*{cause}.*\n\Z")
        self.assertFalse((self.folder / "never.png").exists())


class GeometryTest(PictureTest):
    def upright(self, orientation):
        picture = Image.open(io.BytesIO(saved(self.bytes, "PNG", exif=turned(orientation))))
        return np.array(ImageOps.exif_transpose(picture), int)

    def test_every_orientation_of_every_format_comes_out_upright(self):
        axes = ("-Y +X", "-Y -X", "+Y -X", "+Y +X", "+X -Y", "-X -Y", "-X +Y", "+X +Y")
        for orientation in range(1, 9):
            wanted = self.upright(orientation)
            jpeg = saved(self.bytes, "JPEG", exif=turned(orientation))
            portable = saved(self.bytes, "PNG", exif=turned(orientation))
            tagged = tiff(self.bytes, RGB, {ORIENTATION: [orientation]})
            with self.subTest(orientation):
                close(self.shown(jpeg), wanted, atol=4)
                self.assert_notes()
                equal(self.shown(portable), wanted)
                close(self.shown(portable, "jpg"), wanted, atol=20)
                equal(self.shown(self.convert(tagged, "tif")), wanted)
                hdr = radiance(self.bytes, axes[orientation - 1].split())
                close(self.light(hdr), wanted / 256, rtol=1e-4)

    def test_a_guide_lines_up_with_a_turned_picture(self):
        albedo = self.write(
            "albedo.tif", tiff(np.rot90(self.upright(6), 2).astype("u1"), RGB, {ORIENTATION: [3]})
        )
        color = saved(self.bytes * 0, "JPEG", exif=turned(6))
        close(
            self.light(color, "--albedo", albedo, model="guide"),
            from_srgb(from_srgb(self.upright(6) / 255)),
            atol=1e-5,
        )

    def test_exif_passes_between_jpeg_and_png_and_tells_the_new_size(self):
        exif = turned(6)
        exif[0x10F] = "a maker"
        exif.get_ifd(0x8769).update({0xA002: 18, 0xA003: 10})
        with Image.open(
            self.convert(saved(self.bytes, "JPEG", exif=exif), "png", model="twice")
        ) as ours:
            exif = ours.getexif()
        self.assertEqual((exif[0x10F], exif[ORIENTATION]), ("a maker", 1))
        self.assertEqual(exif.get_ifd(0x8769), {0xA002: 20, 0xA003: 36})

    def test_density_passes_through_every_format_that_has_one_and_upscaling_keeps_it(self):
        for first, second in itertools.product(
            ("JPEG", "PNG", "TIFF"), ("exr", "jpg", "png", "tif")
        ):
            middle = self.convert(saved(self.bytes, first, dpi=(300, 150)), second, model="twice")
            close(self.info(middle, "jpg")["dpi"], (300, 150), err_msg=f"{first} to {second}")

    def test_density_turns_with_the_picture_and_may_come_from_exif(self):
        exif = turned(6)
        exif.update({0x11A: 300, 0x11B: 150, 0x128: 2})
        close(self.info(saved(self.bytes, "JPEG", exif=exif), "png")["dpi"], (150, 300), rtol=1e-4)

    def test_the_shape_of_a_pixel_passes_through_every_format_but_pfm(self):
        anamorphic = exr(layer("", self.bytes / 256), pixelAspectRatio=floats("float", 2))
        for kind in ("hdr", "jpg", "png", "tif"):
            self.assertEqual(self.info(self.convert(anamorphic, kind), "png")["aspect"], (1, 2))
        self.assertIn(b"PIXASPECT=0.5\n", self.convert(anamorphic, "hdr").read_bytes())
        self.convert(anamorphic, "pfm")
        self.assert_notes("aspect")

    def test_other_formats_get_the_display_window(self):
        color = self.bytes / 256
        overscan = exr(layer("", color), (-2, -1), displayWindow=box(0, 0, 13, 7))
        close(self.light(overscan), color[1:9, 2:16], rtol=1e-4)
        self.assert_notes("overscan")
        self.assertEqual(read_exr(self.convert(overscan, "exr"))["R"].shape, (10, 18))
        crop = exr(layer("", np.ones((2, 4, 4))), (13, 22), displayWindow=box(10, 20, 19, 25))
        equal(
            self.shown(crop, model="twice")[..., 3], np.pad(np.full((4, 8), 255), ((4, 4), (6, 6)))
        )
        self.assert_notes()

    def test_a_guide_of_the_whole_frame_serves_a_crop_of_it(self):
        whole = self.bytes / 256
        crop = exr(layer("", whole[:4, :6] * 0), (3, 2), displayWindow=box(0, 0, 17, 9))
        for albedo in (exr(layer("", whole)), radiance(self.bytes)):
            path = self.convert(
                crop, "exr", "--ldr", "--albedo", self.write("a", albedo), model="guide"
            )
            close(read_exr(path)["G"], from_srgb(whole[2:6, 3:9, 1]), rtol=1e-3)
        shifted = self.write(
            "a", exr(layer("", whole[:4, :6]), (4, 2), displayWindow=box(0, 0, 17, 9))
        )
        self.assert_refused(
            ["starts at"], *self.command([crop], "b.exr", "--albedo", shifted, model="guide")
        )


class ColorTest(PictureTest):
    def tagged(self):
        """Files of one picture, and the light that it means."""
        values = self.bytes / 255
        deep = self.bytes.astype("u2") * 257
        light = values**1.75
        icc = files.rgb_profile(REC_2020, 1.75)
        points = np.round(np.roll(REC_2020, 2) * 1e5).astype(">u4").tobytes()
        gamma = (b"gAMA", struct.pack(">I", round(1e5 / 1.75)))
        line = "PRIMARIES= " + " ".join(map(str, REC_2020))
        for name, (contents, own) in {
            "iCCP": (saved(self.bytes, "PNG", icc_profile=icc), light),
            "cHRM": (png(deep, RGB, gamma, (b"cHRM", points)), light),
            "cICP": (png(deep, RGB, gamma, (b"cICP", bytes([9, 13, 0, 1]))), from_srgb(values)),
            "TIFF": (tiff(deep, RGB, {PROFILE: icc}), light),
            "floats": (
                tiff(light.astype("f"), RGB, {PROFILE: files.rgb_profile(REC_2020, 1)}),
                light,
            ),
            "OpenEXR": (
                exr(layer("", light), chromaticities=floats("chromaticities", *REC_2020)),
                light,
            ),
            "Radiance": (radiance(self.bytes, None, line), self.bytes / 256),
        }.items():
            yield name, contents, files.to_rec_709(own, REC_2020)

    def test_primaries_and_profiles_hold_through_every_format(self):
        self.bytes = (
            self.bytes[:1, :1] // 8 + 110 + np.zeros((8, 8, 1), "u1") + [20, 0, 9]
        ).astype("u1")
        for (name, contents, wanted), kind in itertools.product(self.tagged(), FORMATS):
            with self.subTest(f"{name} to {kind}"):
                middle = self.convert(contents, kind)
                self.assert_notes()
                close(self.light(middle), wanted, atol=0.008)

    def test_floats_keep_colours_outside_the_gamut(self):
        for name, contents, wanted in self.tagged():
            self.assertLess(wanted.min(), -0.05)
            close(self.light(contents), wanted, atol=1.5e-3, err_msg=name)

    def test_a_profile_passes_between_formats_of_integers_as_it_is(self):
        icc = files.rgb_profile(REC_2020, 1.75)
        for first, second in itertools.product(("JPEG", "PNG", "TIFF"), ("jpg", "png", "tif")):
            self.assertEqual(
                self.info(saved(self.bytes, first, icc_profile=icc), second)["icc_profile"], icc
            )

    def test_other_programs_can_read_the_profile_that_stands_for_a_gamma(self):
        path = self.convert(
            png(self.bytes.astype("u2") * 257, RGB, (b"gAMA", struct.pack(">I", 62500))),
            "tif",
            "--bits",
            8,
        )
        with Image.open(path) as ours:
            shown = ImageCms.profileToProfile(
                ours, io.BytesIO(ours.info["icc_profile"]), ImageCms.createProfile("sRGB")
            )
        close(np.array(shown), 255 * to_srgb((self.bytes / 255) ** 1.6), atol=1.5)

    def test_floats_on_a_curve_keep_their_bright_light(self):
        values = (self.bytes / 100).astype("f")
        bent = tiff(values, RGB, {PROFILE: files.rgb_profile(files.REC_709, 1.75)})
        close(self.light(self.convert(bent, "tif")), values**1.75, atol=2e-3)

    def test_a_grey_profile_counts(self):
        grey = saved(self.bytes[..., 0], "PNG", icc_profile=files.grey_profile(1.75))
        close(self.light(self.convert(grey, "tif")), (self.bytes[..., :1] / 255) ** 1.75, atol=1e-4)

    def test_a_profile_that_cannot_serve_is_named(self):
        for icc in (b"nonsense", files.grey_profile(1.75)):
            close(
                self.light(saved(self.bytes, "PNG", icc_profile=icc)),
                from_srgb(self.bytes / 255),
                atol=1e-5,
            )
            self.assert_notes("ICC profile")

    def test_a_jpeg_that_lacks_part_of_its_profile_says_so(self) -> None:
        whole = saved(self.bytes, "JPEG", icc_profile=files.rgb_profile(REC_2020, 1.75))
        self.convert(whole.replace(b"ICC_PROFILE\0\1\1", b"ICC_PROFILE\0\1\2"), "png")
        self.assert_notes("ICC profile")

    def test_white_stays_white_but_xyz_is_absolute(self):
        aces = (0.7347, 0.2653, 0, 1, 0.0001, -0.077, 0.32168, 0.33767)
        xyz = (1, 0, 0, 1, 0, 0, 1 / 3, 1 / 3)
        for primaries, white in ((aces, (1, 1, 1)), (xyz, (0.9505, 1, 1.089))):
            color = layer("", np.full((2, 2, 3), white) * 4)
            close(
                self.light(exr(color, chromaticities=floats("chromaticities", *primaries))),
                4,
                rtol=3e-3,
            )
        hdr = radiance(np.full((2, 2, 3), (190, 200, 218)), None, "FORMAT=32-bit_rle_xyze")
        close(self.light(self.convert(hdr, "hdr")), 200 / 256, rtol=5e-3)

    def test_hdr_png_has_its_reference_white_at_one(self):
        for code, signal in ((16, 0.58069), (18, 0.75)):
            hdr = png(
                np.full((2, 2, 3), round(signal * 65535)), RGB, (b"cICP", bytes([9, code, 0, 1]))
            )
            close(self.light(self.convert(hdr, "png")), 1, rtol=1e-3)

    def test_radiances_exposure_is_undone_for_floats_and_kept_for_a_screen(self):
        hdr = radiance(self.bytes, None, "EXPOSURE=2", "EXPOSURE= 2.0e+0", "COLORCORR=1 2 1")
        close(self.light(self.convert(hdr, "hdr")), self.bytes / 256 / [4, 8, 4], rtol=1e-4)
        close(self.shown(hdr), 255 * to_srgb(self.bytes / 256), atol=0.6)

    def test_inks_become_rgb(self):
        inks = np.tile(np.array([255, 0, 0, 0], "u1"), (8, 8, 1))
        picture = Image.frombytes("CMYK", (8, 8), inks.tobytes())
        icc = files.swapped_inks_profile()
        for kind, (options, wanted) in itertools.product(
            ("JPEG", "TIFF"), (({}, (0, 255, 255)), ({"icc_profile": icc}, (255, 255, 0)))
        ):
            close(self.shown(saved(picture, kind, **options), "jpg")[4, 4], wanted, atol=4)
            self.assert_notes("CMYK")
        close(
            self.light(tiff(np.full((2, 2, 4), (0, 65535, 0, 32768), "u2"), 5))[0, 0],
            from_srgb(np.array([0.5, 0, 0.5])),
            atol=1e-4,
        )

    def test_ycck_is_cmyk_too(self):
        # Adobe's marker ends in the number of the transform. As YCCK, these values are a grey.
        plain = saved(Image.new("CMYK", (8, 8), (55, 127, 127, 0)), "JPEG")
        at = plain.index(b"Adobe") + 11
        close(self.shown(plain[:at] + b"\2" + plain[at + 1 :]), 55, atol=1)


class AlphaTest(PictureTest):
    def test_each_format_gets_its_own_kind_of_alpha(self):
        alpha = self.random.integers(64, 256, (10, 18, 1), np.uint8)
        straight = np.dstack([self.bytes, alpha])
        light = np.dstack([from_srgb(self.bytes / 255) * (alpha / 255), alpha / 255])
        associated = np.dstack([self.bytes * (alpha / 255), alpha]) * 257
        sources = (
            saved(straight, "PNG"),
            exr(layer("", light)),
            tiff(straight, RGB, {ALPHA: [2]}),
            tiff(straight, RGB),
            tiff(associated.round().astype("u2"), RGB, {ALPHA: [1]}),
            tiff(light.astype("f"), RGB, {ALPHA: [1]}),
        )
        for (i, source), kind in itertools.product(enumerate(sources), ("exr", "png", "tif")):
            with self.subTest(f"source {i} to {kind}"):
                middle = self.convert(source, kind).read_bytes()
                self.assert_notes()
                close(self.shown(middle, "png", "--bits", 8), straight, atol=1)
        ours = read_exr(self.convert(sources[0], "exr"))
        close(np.dstack([ours[letter] for letter in "RGBA"]), light, rtol=1e-3)

    def sprite(self):
        sprite = np.tile(np.array([0, 255, 0, 0], "u1"), (12, 12, 1))
        sprite[4:8, 4:8] = (200, 40, 90, 255)
        sprite[3, 4:8] = (200, 40, 90, 100)
        return sprite

    def test_a_denoiser_neither_spreads_hidden_colour_nor_loses_it(self):
        equal(self.shown(saved(self.sprite(), "PNG"), model="blur"), self.sprite())

    def test_an_upscaler_neither_spreads_hidden_colour_nor_loses_it(self):
        ours = self.shown(saved(self.sprite(), "PNG"), model="twice")
        visible = ours[ours[..., 3] > 0]
        coverage = ours[..., 3].reshape(12, 2, 12, 2).mean((1, 3))
        close(coverage, self.sprite()[..., 3], atol=0.5)
        close(visible[:, :3] - (200, 40, 90), 0, atol=1)
        equal(ours[0, 0], (0, 255, 0, 0))

    def test_hidden_colour_is_not_shown_where_alpha_is_left_out(self):
        equal(self.light(saved(self.sprite(), "PNG"))[0, 0], 0)


class LossTest(PictureTest):
    def test_each_loss_is_said_once_for_a_whole_sequence(self):
        frame = exr(
            layer("", np.full((4, 4, 4), (4, 0.01, 0.01, 0.5))) | {"Z": np.ones((4, 4))},
            chromaticities=floats("chromaticities", *REC_2020),
        )
        output, said = self.rml(*self.command([frame] * 3, "out/#.jpg", "--json"))
        self.notes = said.splitlines()
        self.assert_notes("HDR", "negative", "alpha", "other layers")
        self.assertEqual([len(each["notes"]) for each in json.loads(output)["frames"]], [4] * 3)

    def test_nothing_is_said_where_nothing_is_lost(self):
        opaque = exr(layer("", np.dstack([self.bytes > 128, np.ones((10, 18))])))
        for kind in FORMATS:
            self.convert(opaque, kind)
            self.assert_notes()

    def test_attributes_of_openexr_are_missed_in_any_other_format(self) -> None:
        source = exr(layer("", self.bytes / 256), shot=("string", b"sq010"))
        self.assertIn(b"sq010", self.convert(source, "exr").read_bytes())
        self.assert_notes()
        self.convert(source, "tif")
        self.assert_notes("OpenEXR metadata")

    def test_private_tags_and_reduced_pictures_of_a_tiff_are_missed(self) -> None:
        self.convert(tiff(self.bytes, RGB, {65000: b"a studio's own"}), "tif")
        self.assert_notes("private tags")
        self.convert(saved(self.bytes, "TIFF", copyright="a studio"), "tif")
        self.assert_notes()
        half = Image.fromarray(self.bytes[::2, ::2])
        half.encoderinfo = {"tiffinfo": {254: 1}}
        self.convert(saved(self.bytes, "TIFF", save_all=True, append_images=[half]), "tif")
        self.assert_notes("mip maps")

    def test_a_glow_without_alpha_stays_in_floats_and_is_missed_in_a_png(self):
        glow = exr(layer("", np.full((2, 2, 4), (0.5, 0.5, 0.5, 0))))
        close(read_exr(self.convert(self.convert(glow, "tif"), "exr"))["R"], 0.5, rtol=1e-4)
        self.convert(glow, "png")
        self.assert_notes("than its alpha")


class ReadingTest(PictureTest):
    def test_tiff_of_any_type_and_layout(self):
        values = self.random.random((18, 21, 3))
        for (kind, white), planar, (tile, order) in itertools.product(
            (("u1", 255), ("u2", 65535), ("u4", 2**32 - 1), ("f2", 0), ("f4", 0), ("f8", 0)),
            (False, True),
            ((None, "<"), (16, ">")),
        ):
            pixels = (values * (white or 9)).astype(kind)
            ours = self.light(tiff(pixels, RGB, planar=planar, tile=tile, order=order))
            close(ours, from_srgb(pixels / white) if white else pixels, rtol=1e-4, atol=5e-5)

    def test_tiff_of_any_colour_model_and_compression(self):
        picture = Image.fromarray(self.bytes)
        for mode, compression in (
            ("1", "group4"), ("L", "packbits"), ("LA", "raw"), ("P", "tiff_lzw"), ("RGB", "jpeg"),
            ("YCbCr", "jpeg"), ("YCbCr", "tiff_lzw"),
        ):  # fmt: skip
            contents = saved(picture.convert(mode), "TIFF", compression=compression)
            wanted = Image.open(io.BytesIO(contents)).convert(
                {"1": "L", "L": "L", "LA": "LA"}.get(mode, "RGB")
            )
            close(self.shown(contents, "TIFF"), wanted, atol=2 * (mode == "YCbCr"), err_msg=mode)
        equal(self.shown(tiff(self.bytes[..., :1], 0)), 255 - self.bytes[..., 0])
        equal(
            self.shown(tiff(np.dstack([self.bytes, self.bytes]), RGB, {ALPHA: [0] * 3})), self.bytes
        )
        self.assert_notes("channels beyond")

    def test_every_page_of_a_tiff_is_filtered_and_keeps_its_text(self):
        pages = [Image.fromarray(self.bytes), Image.new("L", (3, 2), 77)]
        book = saved(
            pages[0],
            "TIFF",
            save_all=True,
            append_images=pages[1:],
            artist="a studio",
            tiffinfo={700: b"<x/>"},
        )
        with Image.open(self.convert(book, "tif", model="twice")) as ours:
            self.assertEqual((ours.n_frames, ours.size), (2, (36, 20)))
            self.assertEqual((ours.tag_v2[315], ours.info["xmp"]), ("a studio", b"<x/>"))
            ours.seek(1)
            equal(ours, np.full((4, 6), 77))
        equal(self.shown(book, "png", "--layer", "page 2"), 77)

    def test_radiance_with_either_kind_of_runs(self):
        header = b"#?RGBE\r\nFORMAT=32-bit_rle_rgbe\r\n\r\n-Y 2 +X 8\r\n"
        new = b"\2\2\0\x08" + b"\x88\x80" + b"\x02\x40\x20\x86\x10" + b"\x88\x00" + b"\x88\x81"
        old = b"\x80\x40\x00\x82" + b"\1\1\1\7"
        wanted = [[(1, g, 0) for g in (0.5, 0.25, *[0.125] * 6)], [(2, 1, 0)] * 8]
        close(self.light(header + new + old), wanted, rtol=1e-4, atol=1e-6)

    def test_radiance_is_written_to_its_precision(self):
        for width in (5, 300):
            color = (self.random.random((3, width, 3)) * 2).astype("f")
            color[1, 2:] = color[1, 2]
            close(self.light(self.convert(tiff(color, RGB), "HDR")), color, atol=2 / 255)

    def test_luminance_and_chroma_become_rgb(self):
        color = np.array([0.6, 0.3, 0.1])
        y = color @ files.to_xyz(files.REC_709)[1]
        chroma = {name: np.full((4, 4), color[c] / y - 1) for name, c in (("RY", 0), ("BY", 2))}
        source = exr(
            {"Y": np.full((8, 8), y), "A": np.full((8, 8), 0.75), "Z": np.full((8, 8), 7), **chroma}
        )
        ours = read_exr(self.convert(source, "exr", model="twice"))
        self.assertEqual(sorted(ours), list("ABGRZ"))
        close([ours[letter][5, 5] for letter in "RGBAZ"], [*color, 0.75, 7], rtol=5e-3)

    def test_pf4_has_alpha_and_other_kinds_of_pfm_are_refused(self):
        pixels = np.tile(np.array([0.5, 0, 0, 0.5], "<f4"), 6).tobytes()
        equal(self.shown(self.convert(b"PF4\n3 2\n-1\n" + pixels, "pfm"))[1, 2], (255, 0, 0, 128))
        self.assert_unread("PF2", b"PF2\n3 2\n-1\n" + pixels)
        self.assert_unread("does not match its header", b"PF\n3 2\n-1\n" + pixels)

    def test_what_cannot_be_read_gets_one_line_that_says_why(self):
        self.assert_unread("signed", tiff(self.bytes.astype("i2"), RGB))
        self.assert_unread("photometric", tiff(self.bytes, 8))
        self.assert_unread("does not fit", b"#?RADIANCE\n\n-Y 1 +X 8\n\2\2\0\x08\x89\x80")
        self.assert_unread("bad line", radiance(self.bytes, None, "EXPOSURE=0"))
        self.assert_unread("not of RGBE", radiance(self.bytes, None, "FORMAT=ascii"))
        self.assert_unread("lacks a line", radiance(self.bytes, ("-Y", "+Y")))
        self.assert_unread(
            "CRC", png(self.bytes, RGB, (b"gAMA", b"\0\1ab")).replace(b"\0\1ab", b"\0\1ac")
        )
        deflated = zlib.compress(self.bytes[:4].tobytes())
        self.assert_unread("TIFF", tiff(self.bytes, RGB).replace(deflated, bytes(len(deflated))))

    def test_a_file_that_is_cut_off_anywhere_gets_one_line(self):
        grey = np.ones((8, 8))
        whole = (
            saved(self.bytes, "TIFF"),
            tiff(self.bytes, RGB, tile=16),
            radiance(self.bytes),
            exr(layer("", self.bytes / 256)),
            exr({"Y": grey, "RY": grey[:4, :4], "BY": grey[:4, :4]}),
        )
        cut = [each[: len(each) * i // 8] for each in whole for i in range(1, 8)]
        said = self.rml(*self.command(cut, "out/#.png"), status=1)[1].splitlines()
        self.assertEqual(
            [line.split(": ")[:2] for line in said], [["rml", f"in{i}"] for i in range(len(cut))]
        )


class LayersTest(PictureTest):
    def stereo(self, *prefixes, views=("left", "right")):
        """Each layer is flat, and an eighth brighter than the last."""
        channels = {}
        for i, prefix in enumerate(prefixes):
            channels |= layer(prefix, np.full((4, 4, 3), (i + 1) / 8))
        return exr(channels, multiView=files.strings(*views))

    def test_every_view_is_filtered_with_its_own_guides(self):
        for views, names, options in (
            (("left", "right"), ("", "right.", "albedo.", "albedo.right."), ()),
            (("b", "a"), ("", "a.", "albedo.b.", "albedo.a."), ()),
            (
                ("left", "right"),
                ("L.Combined.left.", "L.Combined.right.", "L.Albedo.left.", "L.Albedo.right."),
                (),
            ),
            (("L", "R"), ("x.L.", "x.R.", "y.L.", "y.R."), ("--layer", "x", "--albedo-layer", "y")),
        ):
            path = self.convert(
                self.stereo(*names, views=views), "exr", "--ldr", *options, model="guide"
            )
            ours = [read_exr(path)[name + "G"][0, 0] for name in names]
            close(ours, [*from_srgb(np.array([3, 4]) / 8), 3 / 8, 4 / 8], rtol=1e-3)

    def test_a_view_never_gets_the_guide_of_another(self):
        mono = self.write("albedo.hdr", radiance(self.bytes[:4, :4]))
        for source, options in (
            (self.stereo("", "right.", "albedo."), ()),
            (self.stereo("", "right."), ("--albedo", mono)),
        ):
            command = self.command([source], "out.exr", *options, model="guide")
            self.assert_refused(['"right" has no albedo'], *command)

    def test_a_format_of_one_view_names_the_others(self):
        close(self.light(self.stereo("", "right.")), 1 / 8, rtol=1e-4)
        self.assert_notes('"right"')
        close(
            self.light(self.stereo("C.left.", "C.right.", "N.right."), "--layer", "right"),
            2 / 8,
            rtol=1e-4,
        )

    def test_a_name_or_a_pattern_that_matches_no_layer_is_refused(self):
        source = exr(layer("diffuse.", self.bytes / 256))
        for pattern in ("spec*", "!diffuse", "[diffuse]", ".", "_", "specular"):
            self.assert_unread("no layer", source, "--layer", pattern)
        self.assert_unread("no layer", saved(self.bytes, "PNG"), "--layer", "d*")

    def test_what_is_measured_in_pixels_grows_with_the_picture(self):
        lengths = [f"L.Vector.{c}" for c in "XYZW"] + ["forward.u", "backward.v", "disparityL.x"]
        lengths += ["motionvector.R", "motionvector.G", "MotionVectors.X", "velocity.x"]
        others = [
            "motionvector.B",
            "motionvector.A",
            "L.Depth.Z",
            "L.UV.U",
            "P.velocity.X",
            "P.velocity.Z",
        ]
        flat = np.full((4, 4), 3)
        source = exr(layer("", np.ones((4, 4, 3))) | dict.fromkeys(lengths + others, flat))
        for model, scale in (("same", 1), ("twice", 2)):
            for options in ((), ("--layer", "L.Vector")):
                ours = read_exr(self.convert(source, "exr", *options, model=model))
                close([ours[name][1, 1] for name in lengths], 3 * scale, rtol=1e-3)
                equal([ours[name][1, 1] for name in others], 3)


main()
