"""Scores temporal denoising on rendered shots, against denoising each frame alone.

A shot is a .npz file of [frame, y, x, channel] arrays: noisy, reference, albedo, normal, depth and
motion. With e the result less the reference, after the tone map (x / (1 + x))^(1/2.2), PSNR is that
of e, and temporal PSNR that of e[t] - e[t - 1]. The Python package must be importable.
"""

import argparse
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import radeonml

Frames = NDArray[np.floating]
Shot = Mapping[str, Frames]
WINDOW = 8


@dataclass(frozen=True)
class Score:
    psnr: float
    temporal_psnr: float
    frames: Frames
    """The PSNR of each."""

    def __sub__(self, other: "Score") -> "Score":
        temporal_psnr = self.temporal_psnr - other.temporal_psnr
        return Score(self.psnr - other.psnr, temporal_psnr, self.frames - other.frames)


def tone_mapped(light: Frames) -> Frames:
    x = light[..., :3].astype(float).clip(0)
    return np.asarray((x / (1 + x)) ** (1 / 2.2))


def score(result: Frames, reference: Frames) -> Score:
    error = tone_mapped(result) - tone_mapped(reference)
    psnr, temporal = (-10 * np.log10(np.mean(e**2)) for e in (error, np.diff(error, axis=0)))
    return Score(psnr, temporal, -10 * np.log10(np.mean(error**2, axis=(1, 2, 3))))


def frames_of(shot: Shot) -> list[radeonml.Frame]:
    planes = (shot[name] for name in ("noisy", "albedo", "normal", "motion", "depth"))
    return [radeonml.Frame(*images) for images in zip(*planes, strict=True)]


def alone(shot: Shot) -> Frames:
    with radeonml.Denoiser() as denoiser:
        return np.stack([denoiser(f.color, f.albedo, f.normal) for f in frames_of(shot)])


def in_viewport(shot: Shot) -> Frames:
    with radeonml.ViewportDenoiser() as denoiser:
        return np.stack([denoiser(frame) for frame in frames_of(shot)])


def in_window(shot: Shot) -> Frames:
    with radeonml.ShotDenoiser() as denoiser:
        return np.stack(list(denoiser.all(frames_of(shot), window=WINDOW)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shots", type=Path, nargs="+")
    print("| Shot | Denoiser | PSNR | Temporal PSNR | Gains | Least gain of a frame |")
    print("| --- " * 6 + "|")
    for path in parser.parse_args().shots:
        shot = dict(np.load(path))
        base = score(alone(shot), shot["reference"])
        print(
            f"| {path.stem} | Each frame alone | {base.psnr:.2f} | {base.temporal_psnr:.2f} | | |"
        )
        for name, denoised in (("Viewport", in_viewport), ("Final frames", in_window)):
            ours = score(denoised(shot), shot["reference"])
            gain = ours - base
            print(
                f"| | {name} | {ours.psnr:.2f} | {ours.temporal_psnr:.2f} "
                f"| {gain.psnr:+.2f}, {gain.temporal_psnr:+.2f} | {gain.frames.min():+.2f} |"
            )


if __name__ == "__main__":
    main()
