"""The default denoiser on rendered shots, against Open Image Denoise 2.5.1's scores on them.

shots_test.py RML SHOTS
"""

import sys
from pathlib import Path

import numpy as np
from support import FilterTest, main, psnr, read_pfm, write_pfm

SHOTS = Path(sys.argv[2]).resolve()
SLACK = 0.05


class Shots(FilterTest):
    def assert_level(self, name, ours, reference, theirs):
        score = psnr(ours[..., :3].clip(0), reference[..., :3].astype(float))
        print(f"{name}: {score:.2f} dB, against {theirs}")
        self.assertGreater(score, theirs - SLACK, name)

    def test_each_shot_is_level(self):
        for name, theirs in {"night": 29.76, "fur": 32.28}.items():
            shot = dict(np.load(SHOTS / f"{name}.npz"))
            for plane in ("noisy", "albedo", "normal"):
                for t, image in enumerate(shot[plane]):
                    write_pfm(self.folder / f"{plane}.{t}.pfm", image)
            frames = [f"noisy.{t}.pfm" for t in range(len(shot["noisy"]))]
            guides = "--albedo", "albedo.#.pfm", "--normal", "normal.#.pfm"
            self.rml("denoise", *frames, *guides, "-o", "out/")
            ours = np.stack([read_pfm(self.folder / "out" / frame) for frame in frames])
            self.assert_level(name, ours, shot["reference"], theirs)

    def test_more_samples_are_level_too(self):
        stills = np.load(SHOTS / "night_stills.npz")
        for samples, theirs in {32: 34.21, 128: 37.56}.items():
            guides = {name: stills[f"{name}_{samples}"] for name in ("albedo", "normal")}
            ours = self.filtered("denoise", stills[f"noisy_{samples}"], **guides)
            self.assert_level(f"{samples} samples", ours, stills["reference"], theirs)

    def test_blenders_light_groups_add_up_as_closely_as_before(self):
        def mismatch(file):
            names = ("Combined", "Combined_neon", "Combined_sky", "Combined_street")
            beauty, *groups = (self.layer(file, name).astype(float) for name in names)
            return beauty, np.abs(beauty - sum(groups)) / (beauty + 1e-3)

        self.rml("denoise", SHOTS / "night.0006.exr", "--layer", "Combined*", "-o", "out.exr")
        (noisy, before), (clean, after) = mismatch(SHOTS / "night.0006.exr"), mismatch("out.exr")
        print(f"the largest relative mismatch: {before.max():.2g} before, {after.max():.2g} after")
        self.assertLessEqual(after.max(), before.max())
        self.assertLess(psnr(noisy, clean), 30)


main(arguments=2)
