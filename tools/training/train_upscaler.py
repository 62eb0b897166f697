"""Trains the built-in 2x upscaler, and writes it and a test picture. See models/README.md."""

import argparse
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from PIL import Image
from torch.nn import functional

import pictures
import radeonml
import renders

ROOT = Path(__file__).parents[2]
TRAINING_SEEDS = range(160)
TEST_SEEDS = range(1000, 1020)
CHANNELS = [3, 32, 32, 32, 32, 12]
SLOPE = 0.1
BATCH = 8
PATCH = 48


def load(seeds: range) -> torch.Tensor:
    return torch.from_numpy(np.stack([pictures.draw(s) for s in seeds])).permute(0, 3, 1, 2) / 255


def load_renders(folder: Path) -> torch.Tensor:
    """The mean of all passes, denoised, and tone-mapped as the filter does."""
    passes = renders.load(renders.TRAINING_SEEDS, folder).astype(np.float32)
    frames = np.average(passes, 1, renders.SAMPLES).astype(np.float32)
    with radeonml.Denoiser() as denoiser:
        clean = np.stack([denoiser(*np.split(frame, 3, 2), exposure=1) for frame in frames])
    return torch.from_numpy((clean / (1 + clean)) ** (1 / 2.2)).permute(0, 3, 1, 2)


def halve(images: torch.Tensor) -> torch.Tensor:
    return functional.avg_pool2d(images, 2)


def enlarge(layers: torch.nn.ModuleList, small: torch.Tensor) -> torch.Tensor:
    """The network learns only what bilinear interpolation misses. export() writes the same."""
    x = small
    for layer in layers[:-1]:
        x = functional.leaky_relu(layer(x), SLOPE)
    detail = functional.pixel_shuffle(layers[-1](x), 2)
    return detail + functional.interpolate(small, scale_factor=2, mode="bilinear")


def export(layers: torch.nn.ModuleList) -> onnx.ModelProto:
    constants = {"scales": [1, 1, 2, 2], "black": 0, "white": 1}
    nodes: list[onnx.NodeProto] = []

    def add(name: str, operator: str, *inputs: str, **attributes: object) -> str:
        node = helper.make_node(operator, inputs, [name], name)
        node.attribute.extend(helper.make_attribute(*item) for item in attributes.items())
        nodes.append(node)
        return name

    x = "small"
    for k, layer in enumerate(layers):
        constants |= {f"weight{k}": layer.weight.tolist(), f"bias{k}": layer.bias.tolist()}
        x = add(f"conv{k}", "Conv", x, f"weight{k}", f"bias{k}", kernel_shape=[3, 3], pads=[1] * 4)
        if k < len(layers) - 1:
            x = add(f"activation{k}", "LeakyRelu", x, alpha=SLOPE)
    detail = add("detail", "DepthToSpace", x, blocksize=2, mode="CRD")
    smooth = add("smooth", "Resize", "small", "", "scales", mode="linear")
    add("large", "Clip", add("sum", "Add", detail, smooth), "black", "white")

    graph = helper.make_graph(
        nodes,
        "upscale2x",
        [helper.make_tensor_value_info("small", onnx.TensorProto.FLOAT, [1, 3, "H", "W"])],
        [helper.make_tensor_value_info("large", onnx.TensorProto.FLOAT, [1, 3, "H2", "W2"])],
        [numpy_helper.from_array(np.array(v, np.float32), name) for name, v in constants.items()],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    onnx.checker.check_model(model, full_check=True)
    return model


def patches(images: torch.Tensor, rng: np.random.Generator) -> torch.Tensor:
    """Half a batch of random crops, with the colour channels shuffled."""
    corners = rng.integers(images.shape[-1] - PATCH + 1, size=(BATCH // 2, 2))
    crops = [images[rng.integers(len(images)), :, y : y + PATCH, x : x + PATCH] for y, x in corners]
    return torch.stack(crops)[:, rng.permutation(3)].contiguous(memory_format=torch.channels_last)


def train(drawn: torch.Tensor, rendered: torch.Tensor, steps: int) -> torch.nn.ModuleList:
    torch.manual_seed(0)
    rng = np.random.default_rng(0)
    layers = torch.nn.ModuleList(
        torch.nn.Conv2d(CHANNELS[k], CHANNELS[k + 1], 3, padding=1)
        for k in range(len(CHANNELS) - 1)
    ).to(memory_format=torch.channels_last)
    torch.nn.init.zeros_(layers[-1].weight)
    torch.nn.init.zeros_(layers[-1].bias)
    optimizer = torch.optim.Adam(layers.parameters(), betas=(0.9, 0.99), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, 4e-3, total_steps=steps, pct_start=0.1, cycle_momentum=False
    )
    for step in range(steps):
        large = torch.cat([patches(drawn, rng), patches(rendered, rng)])
        loss = functional.smooth_l1_loss(enlarge(layers, halve(large)), large, beta=0.03)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
        if step % 1000 == 0:
            print(f"step {step}: loss {loss.item():.5f}", flush=True)
    return layers


def mean_psnr(images: torch.Tensor, originals: torch.Tensor) -> float:
    errors = (images.clamp(0, 1) - originals).square().mean(dim=(1, 2, 3))
    return float(-10 * errors.log10().mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=13000)
    parser.add_argument("--model", type=Path, default=ROOT / "models/upscale2x.onnx")
    parser.add_argument("--picture", type=Path, default=ROOT / "samples/picture.png")
    parser.add_argument("--renders", type=Path, default=renders.FOLDER)
    args = parser.parse_args()

    torch.set_num_threads(1)  # The order of sums, and so the result, depends on the thread count.
    layers = train(load(TRAINING_SEEDS), load_renders(args.renders), args.steps)
    layers.requires_grad_(False)
    onnx.save(export(layers), args.model)
    Image.fromarray(pictures.draw(TEST_SEEDS[0])).save(args.picture, optimize=True)

    large = load(TEST_SEEDS)
    bicubic = functional.interpolate(halve(large), scale_factor=2, mode="bicubic")
    print(f"model   {mean_psnr(enlarge(layers, halve(large)), large):.2f} dB")
    print(f"bicubic {mean_psnr(bicubic, large):.2f} dB")


if __name__ == "__main__":
    main()
