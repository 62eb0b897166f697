"""What the default denoiser asks of tensor cores, by the stand-in's counts."""

import os
from unittest import mock

import numpy as np
from support import FilterTest, main, noise, write_pfm

# On one multiprocessor, each workgroup then has about as many tiles as in 1920x1080 on an H100.
SIDE = 128


class TensorCores(FilterTest):
    def test_a_frame_issues_and_fetches_no_more_than_it_did(self):
        for seed, name in enumerate(["color", "albedo", "normal"]):
            write_pfm(self.folder / f"{name}.pfm", noise(SIDE, SIDE, seed))
        settings = {
            "CUDA_SIM_ARCH": "90",
            "CUDA_SIM_MULTIPROCESSORS": "1",
            "CUDA_SIM_COUNTS": str(self.folder / "counts"),
            "RML_SELF_TEST": "skip",
        }
        with mock.patch.dict(os.environ, settings):
            guides = "--albedo", "albedo.pfm", "--normal", "normal.pfm"
            self.rml("denoise", "color.pfm", *guides, "-o", "out.pfm")
        flop, fetched = np.loadtxt(self.folder / "counts").sum(axis=0) / SIDE**2
        print(f"for each pixel: {flop:.0f} FLOP issued, {fetched:.0f} bytes fetched")
        self.assertTrue(190_000 < flop < 215_000)
        self.assertTrue(400 < fetched < 950)


main()
