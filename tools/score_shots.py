"""Scores temporal denoising on rendered shots, against denoising each frame alone.

A shot is a .npz file of [frame, y, x, channel] arrays: noisy, reference, albedo, normal, depth and
motion. With e the result less the reference, after the tone map (x / (1 + x))^(1/2.2), PSNR is that
of e, and temporal PSNR that of e[t] - e[t - 1]. A still shot has one reference, and one longer
render as long_noisy, long_albedo and long_normal. The Python package must be importable.
"""

import argparse
from collections.abc import Mapping, Sequence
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

    @staticmethod
    def mean(scores: Sequence["Score"]) -> "Score":
        psnr, temporal_psnr = np.mean([(x.psnr, x.temporal_psnr) for x in scores], 0)
        return Score(psnr, temporal_psnr, np.concatenate([x.frames for x in scores]))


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


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def print_head(*titles: str) -> None:
    print_row(*titles)
    print_row(*["---"] * len(titles))


def print_gains(shots: Mapping[str, Shot]) -> None:
    """Each gain is that of PSNR, that of temporal PSNR, and the least of any one frame."""

    def print_scores(name: str, base: Score, *gains: Score) -> None:
        cells = (f"{x.psnr:+.2f}, {x.temporal_psnr:+.2f}; {x.frames.min():+.2f}" for x in gains)
        print_row(name, f"{base.psnr:.2f}, {base.temporal_psnr:.2f}", *cells)

    print_head("Shot", "Each frame alone", "Gain of final frames", "Gain of a viewport")
    rows = []
    for name, shot in shots.items():
        base, *ours = (score(f(shot), shot["reference"]) for f in (alone, in_window, in_viewport))
        rows.append([base, *(x - base for x in ours)])
        print_scores(name, *rows[-1])
    print_scores("All", *(Score.mean(column) for column in zip(*rows, strict=True)))


def print_convergence(shots: Mapping[str, Shot]) -> None:
    print_head("Still shot", "One frame", "A final frame", "A viewport's last", "The long render")
    rows = []
    for name, shot in shots.items():
        frames, middle = frames_of(shot), len(shot["noisy"]) // 2
        with radeonml.Denoiser() as spatial, radeonml.ShotDenoiser() as temporal:
            results = [
                spatial(frames[0].color, frames[0].albedo, frames[0].normal),
                temporal(frames[middle], frames[:middle][::-1], frames[middle + 1 :]),
                in_viewport(shot)[-1],
                spatial(*(shot[f"long_{plane}"] for plane in ("noisy", "albedo", "normal"))),
            ]
        rows.append(score(np.stack(results), shot["reference"]).frames)
        print_row(name, *(f"{psnr:.2f}" for psnr in rows[-1]))
    print_row("All", *(f"{psnr:.2f}" for psnr in np.mean(rows, 0)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shots", type=Path, nargs="+")
    shots = {path.stem: dict(np.load(path)) for path in parser.parse_args().shots}
    for is_still, print_table in ((False, print_gains), (True, print_convergence)):
        if some := {name: x for name, x in shots.items() if ("long_noisy" in x) == is_still}:
            print_table(some)


if __name__ == "__main__":
    main()
