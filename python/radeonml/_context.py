"""Devices, and the contexts that open them."""

import ctypes
from dataclasses import dataclass

from . import _abi
from ._handle import Handle, Lock, Owner
from ._library import c_name, decode, lib

_KINDS = {1: "discrete", 2: "integrated", 3: "virtual", 4: "software"}


@dataclass(frozen=True)
class Device:
    """An entry of `devices()`. One with no name stands for a back end that offers none."""

    selector: str
    """What opens it: "vulkan:0"."""
    name: str
    driver: str
    kind: str
    """ "discrete", "integrated", "virtual", "software" or "unknown"."""
    memory_bytes: int
    uuid: bytes
    unavailable: str
    """Why it cannot be opened; empty if it can."""
    has_matrix_units: bool
    """Whether it has tensor cores or their like. Emulated ones do not count."""


@dataclass(frozen=True)
class Counters:
    """What a context has done since it was opened."""

    allocations: int
    live_bytes: int
    compilations: int
    plans: int
    host_copies: int
    waits: int
    recordings: int


def _device_of(info: _abi.DeviceInfo) -> Device:
    return Device(
        selector=decode(info.selector),
        name=decode(info.name),
        driver=decode(info.driver),
        kind=_KINDS.get(info.kind, "unknown"),
        memory_bytes=info.memory_bytes,
        uuid=bytes(info.uuid),
        unavailable=decode(info.unavailable),
        has_matrix_units=bool(info.has_matrix_units),
    )


def devices() -> list[Device]:
    """The devices of this machine, and why a back end has none."""
    listed = Handle.made_by(lib.rmlListDevices, release=lib.rmlReleaseDeviceList)
    count, info, found = ctypes.c_size_t(), _abi.DeviceInfo(), []
    lib.rmlGetNumDevices(listed, count)
    for index in range(count.value):
        lib.rmlGetDeviceInfo(listed, index, info)
        found.append(_device_of(info))
    return found


def _require_selector(device: object) -> None:
    if not isinstance(device, str):
        raise TypeError(
            f'device is a selector such as "auto", "vulkan:0" or "cuda", not {device!r}'
        )


class Context(Owner):
    """An open device, and the kernels compiled for it.

    `device` is "auto", "vulkan[:N]", "cuda[:N]", "cpu" or "host". `float16_operands` lets float32
    convolutions and matrix products round their operands, and so run on matrix units. The filters
    do so by default on a device that has them, and `float32_operands` turns that off.
    `tf32_operands` lets CUDA round them to TF32 instead, which keeps float32's range. With a
    `cuda_stream`, the address of a stream that outlives the context, all work goes to that stream.
    `threads` limits the "cpu" device, which with 0 takes all that the process may use.
    """

    def __init__(
        self,
        device: str = "auto",
        *,
        float16_operands: bool = False,
        float32_operands: bool = False,
        tf32_operands: bool = False,
        cuda_stream: int | None = None,
        threads: int = 0,
    ) -> None:
        _require_selector(device)
        if not 0 <= threads < 2**64:
            raise ValueError(f"threads is {threads}, and must be 0 or more")
        flags = _abi.RML_CONTEXT_FLOAT16_OPERANDS if float16_operands else 0
        flags |= _abi.RML_CONTEXT_FLOAT32_OPERANDS if float32_operands else 0
        flags |= _abi.RML_CONTEXT_TF32_OPERANDS if tf32_operands else 0
        handle = Handle(lib.rmlReleaseContext)
        if cuda_stream is None:
            options = _abi.ContextOptions(device=c_name(device), flags=flags, max_threads=threads)
            lib.rmlCreateContext(options, handle.out)
        elif device in ("auto", "cuda"):
            lib.rmlCreateContextFromCudaStream(cuda_stream, flags, handle.out)
        else:
            raise ValueError(f"a CUDA stream decides the device, so it cannot be {device!r}")
        super().__init__(handle)
        info = _abi.DeviceInfo()
        lib.rmlGetContextDeviceInfo(handle, info)
        self.device = _device_of(info)
        self.cuda_stream = cuda_stream

    def counters(self) -> Counters:
        counters = _abi.Counters()
        lib.rmlGetContextCounters(self._handle, counters)
        return Counters(**{field[0]: getattr(counters, field[0]) for field in counters._fields_})

    def set_tuning(self, seconds: float) -> None:
        """Lets models prepared from now on spend up to `seconds` in all on timing other tiles, and
        keeps the winners in the kernel cache. With 0, it only takes those that the cache has."""
        lib.rmlSetContextTuning(self._handle, seconds)

    def __repr__(self) -> str:
        return f"<radeonml.Context on {self.device.selector}: {self.device.name}>"


class Place:
    """A context as the objects on it hold it, which closing the `Context` does not affect."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.handle = context._handle
        self.selector = context.device.selector
        back_end, _, index = self.selector.partition(":")
        self.cuda_card = int(index) if back_end == "cuda" else None


_shared: dict[str, Context] = {}
_shared_lock = Lock()


def place_of(device: str | Context) -> Place:
    """All who name one device share a context, so that tensors can pass between them."""
    if isinstance(device, Context):
        return Place(device)
    _require_selector(device)
    with _shared_lock():
        if device not in _shared or _shared[device]._owned is None:
            context = Context(device)
            same = _shared.get(context.device.selector)
            if same is not None and same._owned is not None:
                context = same
            _shared[device] = _shared[context.device.selector] = context
        return Place(_shared[device])
