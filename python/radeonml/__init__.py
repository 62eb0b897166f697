"""RadeonML: neural networks, denoising and upscaling on Vulkan and CUDA.

model = radeonml.Model("detector.onnx")
boxes, scores = model.run(None, {"image": image})
clean = radeonml.denoise(color, albedo, normal)
"""

from ._context import Context, Counters, Device, devices
from ._errors import Error, Status
from ._filters import Denoiser, FilterInfo, Upscaler, denoise, upscale
from ._library import provider_path
from ._library import version as _version
from ._load import check
from ._metadata import Metadata
from ._model import Model
from ._operators import Operator, TensorType
from ._profile import Kernel, Profile
from ._report import LoadError, Node, NodeInput, Record, Report
from ._temporal import Frame, ShotDenoiser, ViewportDenoiser
from ._tensor import Tensor, to_device
from ._types import Port

__version__ = _version()

__all__ = [
    "Context",
    "Counters",
    "Denoiser",
    "Device",
    "Error",
    "FilterInfo",
    "Frame",
    "Kernel",
    "LoadError",
    "Metadata",
    "Model",
    "Node",
    "NodeInput",
    "Operator",
    "Port",
    "Profile",
    "Record",
    "Report",
    "ShotDenoiser",
    "Status",
    "Tensor",
    "TensorType",
    "Upscaler",
    "ViewportDenoiser",
    "check",
    "denoise",
    "devices",
    "provider_path",
    "to_device",
    "upscale",
]
