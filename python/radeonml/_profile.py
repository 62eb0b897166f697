"""What each kernel of one run took."""

import ctypes
from dataclasses import dataclass, field

from . import _abi
from ._handle import Handle
from ._library import decode, lib


@dataclass(frozen=True)
class Kernel:
    schedule: str
    operators: str
    """Of the nodes that are fused into it: "Conv + Relu"."""
    nodes: list[str]
    seconds: float
    """By the device's clock."""
    flops: float
    bytes: int


@dataclass(frozen=True)
class Profile:
    kernels: list[Kernel]
    """In the order of the run."""
    trace: str = field(repr=False)
    """The same as JSON, for Chrome or Perfetto."""


def run_profiled(model: Handle) -> Profile:
    profile = Handle.made_by(lib.rmlProfileModel, model, release=lib.rmlReleaseProfile)
    count, trace, info = ctypes.c_size_t(), ctypes.c_char_p(), _abi.KernelInfo()
    lib.rmlGetProfileNumKernels(profile, count)
    lib.rmlGetProfileTrace(profile, trace)
    kernels = []
    for index in range(count.value):
        lib.rmlGetProfileKernel(profile, index, info)
        names = decode(info.schedule), decode(info.operators), decode(info.nodes).splitlines()
        kernels.append(Kernel(*names, info.seconds, info.flops, info.bytes))
    return Profile(kernels, decode(trace.value))
