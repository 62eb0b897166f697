"""Each of Intel's weight files gives what Intel's library gives.

parity_test.py RML DROP_IN
"""

import os
import sys
from pathlib import Path

import numpy as np
from library import Library, require_intels

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "filter"))
from support import FilterTest, main, needs_matrix_units, psnr

require_intels()
DEVICE = os.environ["RML_DEVICE"]
WEIGHTS = Path(sys.argv[1]).resolve().parents[1] / "lib/radeonml/weights"
# The drop-in has no choice of precision, and the stand-in CUDA driver has tensor cores.
FLOAT32, MATRIX = 80, 55
USUAL = MATRIX if DEVICE == "cuda" else FLOAT32
CROP = np.s_[70:107, 100:150] if DEVICE == "cuda" else np.s_[50:125, 90:191]


def cases(color, albedo, normal):
    """For each file: the images, the parameters of Intel's filter, and the options of `rml`."""
    for light, image in {"hdr": color, "ldr": color.clip(0, 1)}.items():
        both = {"color": image, "albedo": albedo, "normal": normal}
        for guides, count in {"": 1, "_alb": 2, "_alb_nrm": 3, "_calb_cnrm": 3}.items():
            is_clean = guides == "_calb_cnrm"
            sizes = {"_small": "fast", "": "balanced"}
            for size, quality in (
                sizes | {"_large": "high"} if is_clean and light == "hdr" else sizes
            ).items():
                parameters = {"hdr": light == "hdr", "cleanAux": is_clean, "quality": quality}
                options = [
                    "--quality",
                    quality,
                    *["--ldr"] * (light == "ldr"),
                    *["--clean-guides"] * is_clean,
                ]
                yield (
                    f"rt_{light}{guides}{size}",
                    dict([*both.items()][:count]),
                    parameters,
                    options,
                )
    for short, name, image in (("alb", "albedo", albedo), ("nrm", "normal", normal)):
        for size, quality in {"": "balanced", "_large": "high"}.items():
            options = ["--content", name, "--quality", quality]
            yield f"rt_{short}{size}", {name: image}, {"quality": quality}, options
    lightmap = {"kind": "RTLightmap"}
    yield "rtlightmap_hdr", {"color": color}, lightmap, ["--content", "lightmap"]
    directional = {"color": normal * color.clip(0, 1)}
    yield (
        "rtlightmap_dir",
        directional,
        lightmap | {"directional": True},
        ["--content", "directional"],
    )


def score(ours, theirs):
    """Light is tone-mapped, and vectors are brought to the same range."""
    if theirs.min() >= 0:
        return psnr(ours.astype(float), theirs.astype(float))
    return -10 * np.log10(np.mean((ours / 2 - theirs / 2) ** 2) + 1e-30)


class Parity(FilterTest):
    @classmethod
    def setUpClass(cls):
        cls.intel, cls.ours = Library(), Library(sys.argv[2])

    def setUp(self):
        super().setUp()
        names = ("noisy", "albedo", "normal")
        self.color, self.albedo, self.normal = (self.read("interior", x)[CROP] for x in names)
        self.cases = [*cases(self.color, self.albedo, self.normal)]

    def assert_all_within(self, decibels, denoised):
        scores = {}
        for name, images, parameters, options in self.cases:
            theirs = self.intel.denoised(images, **parameters)
            scores[name] = score(denoised(name, images, parameters, options), theirs)
        print(f"{min(scores.values()):.1f} to {max(scores.values()):.1f} dB")
        self.assertEqual({name: x for name, x in scores.items() if not x > decibels}, {})
        self.assertEqual(scores.keys(), {file.stem for file in WEIGHTS.glob("*.tza")})

    def through_rml(self, *device_options):
        def denoised(name, images, _, options):
            (_, image), *guides = images.items()
            result = self.filtered("denoise", image, *options, *device_options, **dict(guides))
            self.assertEqual(self.frame["weights"], name)
            self.assertEqual("matrix" in self.frame["schedules"], "fp32" not in device_options)
            return result

        return denoised

    def test_the_drop_in_matches(self):
        self.assert_all_within(USUAL, lambda _, images, x, __: self.ours.denoised(images, **x))

    def test_rml_matches_in_float32(self):
        self.assert_all_within(FLOAT32, self.through_rml("--precision", "fp32"))

    @needs_matrix_units
    def test_rml_matches_on_matrix_units(self):
        self.assert_all_within(MATRIX, self.through_rml("--schedule", "matrix"))

    def test_a_file_is_known_by_its_hash_whatever_its_name(self):
        for name, images, parameters, _ in self.cases:
            if name in ("rt_ldr_small", "rt_nrm", "rtlightmap_hdr"):
                (self.folder / "hdr.tza").write_bytes((WEIGHTS / f"{name}.tza").read_bytes())
                ours = self.filtered("denoise", *images.values(), "--model", "hdr.tza")
                self.assertGreater(score(ours, self.intel.denoised(images, **parameters)), USUAL)

    def test_odd_pixels_and_parameters_match_too(self):
        color, hdr = self.color, {"hdr": True}
        wild = color - 0.05
        wild[5, 5], wild[9, 20], wild[30, 30] = np.nan, -np.inf, np.inf
        ldr_weights = (WEIGHTS / "rt_ldr_small.tza").read_bytes()
        for name, (images, parameters) in {
            "one pixel": ({"color": color[:1, :1]}, hdr),
            "one channel": ({"color": color[..., :1]}, hdr),
            "two channels": ({"color": color[..., :2], "albedo": self.albedo[..., :1]}, hdr),
            "wild values": ({"color": wild}, hdr | {"inputScale": 2.0}),
            "sRGB": ({"color": color, "albedo": self.albedo}, {"srgb": True}),
            "scaled LDR": ({"color": color}, {"inputScale": 0.25}),
            "the caller's curve": ({"color": color}, hdr | {"weights": ldr_weights}),
        }.items():
            with self.subTest(name):
                results = (
                    x.denoised(images, quality="fast", **parameters)
                    for x in (self.ours, self.intel)
                )
                self.assertGreater(score(*results), USUAL)


main(arguments=2)
