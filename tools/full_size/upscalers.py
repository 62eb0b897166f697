"""Enlarges a picture in blended tiles, with three well-known kinds of network and random weights.

Each result is compared with that of the whole picture. A seam would be a step in their difference.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from torch import Tensor, nn
from torch.nn import functional

PICTURE = Path(__file__).parents[2] / "samples/picture.png"
SIDE, TILE, OVERLAP, WINDOW = 144, 64, 16, 8


def conv(a: int, b: int, padding: int = 1) -> nn.Module:
    return nn.Conv2d(a, b, 3, padding=padding)


class Residual(nn.Sequential):  # type: ignore[misc]
    def __init__(self, *layers: nn.Module, share: float = 1) -> None:
        super().__init__(*layers)
        self.share = share

    def forward(self, input: Tensor) -> Tensor:
        change: Tensor = super().forward(input)
        return input + change * self.share


class Dense(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.ModuleList(conv(64 + 32 * k, 32) for k in range(4))
        self.last = conv(192, 64)

    def forward(self, x: Tensor) -> Tensor:
        for layer in self.layers:
            x = torch.cat([x, functional.leaky_relu(layer(x), 0.2)], 1)
        result: Tensor = self.last(x)
        return result


def real_esrgan() -> nn.Module:
    def block() -> nn.Module:
        return Residual(*(Residual(Dense(), share=0.2) for _ in range(3)), share=0.2)

    layers = [conv(3, 64), Residual(*(block() for _ in range(23)), conv(64, 64), share=0.02)]
    for _ in range(2):
        layers += [nn.Upsample(scale_factor=2), conv(64, 64), nn.LeakyReLU(0.2)]
    return nn.Sequential(*layers, conv(64, 64), nn.LeakyReLU(0.2), conv(64, 3))


def windows(x: Tensor) -> Tensor:
    _, height, width, channels = x.shape
    x = x.reshape(height // WINDOW, WINDOW, width // WINDOW, WINDOW, channels)
    return x.transpose(1, 2).reshape(-1, WINDOW**2, channels)


class Swin(nn.Module):  # type: ignore[misc]
    def __init__(self, shift: int) -> None:
        super().__init__()
        self.shift, self.norm = shift, nn.LayerNorm(60)
        self.qkv, self.projection = nn.Linear(60, 180), nn.Linear(60, 60)
        self.bias = nn.Parameter(torch.randn(6, WINDOW**2, WINDOW**2))
        self.mlp = Residual(nn.LayerNorm(60), nn.Linear(60, 120), nn.GELU(), nn.Linear(120, 60))

    def forward(self, image: Tensor) -> Tensor:
        x = image.permute(0, 2, 3, 1)
        _, height, width, _ = x.shape
        down, across = (torch.arange(n) >= n - self.shift for n in (height, width))
        zones = windows((2 * down[:, None] + across)[None, :, :, None])
        tokens = windows(self.norm(x).roll((-self.shift, -self.shift), (1, 2)))
        q, k, v = self.qkv(tokens).reshape(-1, WINDOW**2, 3, 6, 10).permute(2, 0, 3, 1, 4)
        mask = (zones != zones.transpose(1, 2))[:, None] * -100.0
        mixed = (q @ k.transpose(2, 3) * 10**-0.5 + self.bias + mask).softmax(3) @ v
        y = self.projection(mixed.transpose(1, 2).reshape(-1, WINDOW**2, 60))
        y = y.reshape(height // WINDOW, width // WINDOW, WINDOW, WINDOW, 60).transpose(1, 2)
        y = y.reshape(1, height, width, 60).roll((self.shift, self.shift), (1, 2))
        result: Tensor = self.mlp(x + y).permute(0, 3, 1, 2)
        return result


def swinir() -> nn.Module:
    """The lightweight size: four groups of six blocks."""
    groups = (Residual(*(Swin(k % 2 * 4) for k in range(6)), conv(60, 60)) for _ in range(4))
    return nn.Sequential(
        conv(3, 60), Residual(*groups, conv(60, 60)), conv(60, 12), nn.PixelShuffle(2)
    )


class Excite(nn.Sequential):  # type: ignore[misc]
    def __init__(self, n: int) -> None:
        layers = nn.Conv2d(n, n // 8, 1), nn.ReLU(), nn.Conv2d(n // 8, n, 1), nn.Sigmoid()
        super().__init__(*layers)

    def forward(self, input: Tensor) -> Tensor:
        gain: Tensor = super().forward(input.mean((2, 3), keepdim=True))
        return input * gain


def unpadded(a: int, b: int, c: int) -> list[nn.Module]:
    return [conv(a, b, 0), nn.LeakyReLU(0.1), conv(b, c, 0), nn.LeakyReLU(0.1)]


class Skip(nn.Module):  # type: ignore[misc]
    """Adds what `inner` makes of its input to the middle of that input."""

    def __init__(self, margin: int, *inner: nn.Module) -> None:
        super().__init__()
        self.margin, self.inner = margin, nn.Sequential(*inner)

    def forward(self, x: Tensor) -> Tensor:
        result: Tensor = functional.pad(x, [-self.margin] * 4) + self.inner(x)
        return result


def real_cugan() -> nn.Module:
    def level(margin: int, n: int, *inner: nn.Module) -> nn.Module:
        down, up = nn.Conv2d(n, n, 2, 2), nn.ConvTranspose2d(n, n, 2, 2)
        return Skip(margin, down, nn.LeakyReLU(0.1), *inner, up, nn.LeakyReLU(0.1))

    first = [
        *unpadded(3, 32, 64),
        level(4, 64, *unpadded(64, 128, 64), Excite(64)),
        conv(64, 64, 0),
    ]
    deepest = level(4, 128, *unpadded(128, 256, 128), Excite(128))
    middle = [*unpadded(64, 64, 128), Excite(128), deepest, *unpadded(128, 64, 64), Excite(64)]
    second = Skip(20, *unpadded(3, 32, 64), level(16, 64, *middle), *unpadded(64, 64, 3)[:3])
    enlarge = nn.LeakyReLU(0.1), nn.ConvTranspose2d(64, 3, 4, 2, 3)
    return nn.Sequential(nn.ReflectionPad2d(18), *first, *enlarge, second)


def export(network: nn.Module, picture: Tensor, path: Path, is_fixed: bool = False) -> None:
    """Its result gets the contrast of a picture, which random weights would not give it."""
    with torch.no_grad():
        result = network(picture[..., :TILE, :TILE])
        last = nn.Conv2d(3, 3, 1)
        gain = 0.15 / result.std((0, 2, 3))
        last.weight.copy_(gain.diag()[:, :, None, None])
        last.get_parameter("bias").copy_(0.5 - gain * result.mean((0, 2, 3)))
    sides = None if is_fixed else {"x": {2: "height", 3: "width"}}
    model, example = nn.Sequential(network, last), (picture[..., :TILE, :TILE],)
    torch.onnx.export(model, example, path, dynamo=False, input_names=["x"], dynamic_axes=sides)


def enlarged(rml: Path, model: Path, *options: object) -> tuple[NDArray[np.float64], str]:
    """In steps of an 8-bit picture, and with the tiles and the memory that it took."""
    small, large = model.with_name("small.png"), model.with_name("large.png")
    words = [rml, "upscale", small, "-o", large, "--model", model, "--json", *options]
    (frame,) = json.loads(subprocess.check_output(list(map(str, words))))["frames"]
    return np.asarray(Image.open(large), float), f"{frame['tiles']} | {frame['device_bytes'] >> 20}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rml", type=Path)
    kinds = {kind.__name__: kind for kind in (real_cugan, swinir, real_esrgan)}
    parser.add_argument("--only", choices=kinds)
    args = parser.parse_args()
    rml = args.rml
    small = Image.open(PICTURE).convert("RGB").crop((0, 0, SIDE, SIDE))
    picture = torch.tensor(np.asarray(small)).permute(2, 0, 1)[None] / 255
    print("| Network | Tiles | MiB | PSNR | Largest step |")
    for kind in [kinds[args.only]] if args.only else kinds.values():
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            torch.manual_seed(0)
            network = kind().eval()
            small.save(folder / "small.png")
            export(network, picture, folder / "open.onnx")
            export(network, picture, folder / "tiled.onnx", is_fixed=kind is swinir)
            whole, _ = enlarged(rml, folder / "open.onnx")
            options = "--tile", TILE, "--overlap", OVERLAP, "--max-memory", 512
            tiled, cost = enlarged(rml, folder / "tiled.onnx", *options)
            error = tiled - whole
            psnr = 10 * np.log10(255**2 / np.mean(error**2))
            step = max(np.abs(np.diff(error, axis=a)).mean((1 - a, 2)).max() for a in (0, 1))
            print(f"| {kind.__name__} | {cost} | {psnr:.1f} | {step:.2f} |", flush=True)


if __name__ == "__main__":
    main()
