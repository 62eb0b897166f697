"""The networks and filters whose kernels are held to bounds, and the cards on which they are."""

from pathlib import Path

import networks
from cards import ROOT

CARDS = ("navi31", "gfx1150", "navi21", "renoir", "a770", "b580", "iris-xe", "meteor-lake")
_NETWORKS = {"unet": networks.unet, "resnet50": networks.resnet50, "encoder": networks.encoder}
_FILTERS = {"denoise": "tests/filter/blender_multilayer.exr", "upscale": "samples/picture.png"}
WORKLOADS = (*_NETWORKS, *_FILTERS)


def prepare(workload: str, folder: Path) -> list[str]:
    """Returns rml's arguments. A network is loaded in float16, and run twice."""
    if workload in _FILTERS:
        image = ROOT / _FILTERS[workload]
        return [workload, str(image), "-o", str(folder / image.name)]
    network = _NETWORKS[workload](networks.Builder(folder / f"{workload}.onnx", filled=True))
    options = ["--shape", network.shape_option, "--precision", "fp16", "--runs", "1"]
    return ["bench", str(network.path), *options]
