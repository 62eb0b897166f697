"""Other people's models, which may not be redistributed, on rendered frames.

published_weights.py RML OIDN_WEIGHTS AMD_MODELS FRAMES

Each folder in FRAMES has noisy.exr, albedo.exr, normal.exr and reference.exr, and as oidn.pfm the
result of Open Image Denoise with rt_hdr_alb_nrm.tza.
"""

import os
import sys
from pathlib import Path

from support import FilterTest, main, psnr, read_pfm

OIDN, AMD, FRAMES = (Path(word).resolve() for word in sys.argv[2:5])


class PublishedWeights(FilterTest):
    def denoised(self, scene, model, *options):
        guides = [word for g in ("albedo", "normal") for word in (f"--{g}", scene / f"{g}.exr")]
        self.rml("denoise", scene / "noisy.exr", *guides, "--model", model, "-o", "a.pfm", *options)
        return read_pfm(self.folder / "a.pfm")

    def test_the_result_is_that_of_open_image_denoise(self):
        for answer in sorted(FRAMES.glob("*/oidn.pfm")) or self.fail("there are no frames"):
            score = psnr(
                self.denoised(answer.parent, OIDN / "rt_hdr_alb_nrm.tza"), read_pfm(answer)
            )
            print(f"{answer.parent.name}: {score:.1f} dB against Open Image Denoise")
            self.assertGreater(score, 50)

    def test_every_denoiser_comes_near_it(self):
        scene = FRAMES / "textures"
        for model in [*sorted(OIDN.glob("*.tza")), AMD / "denoise_c3_ldr_float16.onnx"]:
            options = ["--ldr"] if model.name == "rt_ldr.tza" else []
            ours, theirs = self.denoised(scene, model, *options), read_pfm(scene / "oidn.pfm")
            self.assertGreater(psnr(ours.clip(0, 1), theirs.clip(0, 1)), 33, model)

    def test_amds_upscalers_run_in_tiles(self):
        color = read_pfm(FRAMES / "textures/oidn.pfm")[:61, :150]
        # Winograd's rounding depends on where a tile starts, and float16 would magnify it.
        wide = ["--precision", "fp32"] if os.environ.get("RML_DEVICE") == "cpu" else []
        for name in ("upscale2x_c3_rt_f16.onnx", "upscale2x_fast.pb"):
            options = "--model", AMD / name, *wide
            large = self.assert_tiles_agree("upscale", color, *options, share=0.7)
            self.assertGreater(psnr(large.reshape(61, 2, 150, 2, 3).mean((1, 3)), color), 33, name)


main(arguments=4)
