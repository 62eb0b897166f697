"""The default denoiser on rendered shots, against Open Image Denoise 2.5.1's scores on them.

shots_test.py RML SHOTS, with the Python package and tools/ importable
"""

import sys
from pathlib import Path

import numpy as np
from support import FilterTest, main, psnr, read_pfm, write_pfm

import score_shots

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

    def in_sequence(self, shot):
        options = []
        for plane in ("noisy", "albedo", "normal", "motion", "depth"):
            for t, image in enumerate(np.atleast_3d(frame) for frame in shot[plane]):
                write_pfm(self.folder / f"{plane}.{t}.pfm", np.dstack([image] * 3)[..., :3])
            options += [f"--{plane}", f"{plane}.#.pfm"]
        self.rml("denoise", *options[1:], "--temporal", "-o", "out.#.pfm")
        return np.stack([read_pfm(self.folder / f"out.{t}.pfm") for t in range(len(shot["noisy"]))])

    def gains(self, shot):
        """Those of final frames, and of a viewport."""
        results = score_shots.alone(shot), self.in_sequence(shot), score_shots.in_viewport(shot)
        alone, *ours = (score_shots.score(result, shot["reference"]) for result in results)
        gains = [score - alone for score in ours]
        for gain in gains:
            print(f"{gain.psnr:+.2f}, {gain.temporal_psnr:+.2f}; least {gain.frames.min():+.2f}")
            self.assertGreater(gain.frames.min(), -0.2)
        return [(gain.psnr, gain.temporal_psnr) for gain in gains]

    def test_other_frames_improve_each_one(self):
        gains = [self.gains(dict(np.load(SHOTS / f"{name}.npz"))) for name in ("night", "fur")]
        np.testing.assert_array_less([(1.0, 1.5), (0.6, 1.0)], np.mean(gains, 0))

    def test_a_cut_and_wrong_vectors_do_no_harm(self):
        night, fur = (
            {
                plane: frames[4:9, ..., :3] if frames.ndim == 4 else frames[4:9]
                for plane, frames in np.load(SHOTS / f"{name}.npz").items()
            }
            for name in ("night", "fur")
        )
        self.gains({plane: np.concatenate([night[plane][:2], fur[plane][2:]]) for plane in fur})
        for shot in (night, fur):
            right = shot["motion"]
            for wrong in (right * 0, -right, right[..., ::-1] * -3 + 1.5):
                self.gains(shot | {"motion": wrong})

    def test_blenders_motion_and_depth_are_found(self):
        for number in (1, 2):
            (self.folder / f"in.{number}.exr").symlink_to(SHOTS / "night.0006.exr")
        said = self.rml("denoise", "in.#.exr", "--temporal", "-o", "out/")[0]
        self.assertRegex(said, r'motion from "\w+.Vector", depth from "\w+.Depth"')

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
