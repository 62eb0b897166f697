"""Open Image Denoise on the CPU, with a thread for each core and the weights of the job."""

import ctypes
from ctypes import c_char_p, c_size_t, c_void_p
from pathlib import Path

import numpy as np

from .turn import CORES, Feeds, Job, Loaded, read_job, serve

CPU_DEVICE, FLOAT3 = 1, 3


def load(job: Job, feeds: Feeds) -> Loaded:
    oidn.oidnNewDevice.restype = oidn.oidnNewFilter.restype = c_void_p
    device = c_void_p(oidn.oidnNewDevice(CPU_DEVICE))
    oidn.oidnSetDeviceInt(device, b"numThreads", CORES)
    oidn.oidnCommitDevice(device)
    denoiser = c_void_p(oidn.oidnNewFilter(device, b"RT"))
    output = np.empty_like(feeds["color"])
    height, width, _ = output.shape
    for name, image in {**feeds, "output": output}.items():
        layout = map(c_size_t, (width, height, 0, 0, 0))
        address = c_void_p(image.ctypes.data)
        oidn.oidnSetSharedFilterImage(denoiser, name.encode(), address, FLOAT3, *layout)
    weights = Path(job.model).read_bytes()
    oidn.oidnSetSharedFilterData(denoiser, b"weights", weights, c_size_t(len(weights)))
    oidn.oidnSetFilterBool(denoiser, b"hdr", True)
    oidn.oidnCommitFilter(denoiser)

    def run(_shared: bytes = weights) -> list[object]:
        oidn.oidnExecuteFilter(denoiser)
        if oidn.oidnGetDeviceError(device, ctypes.byref(message := c_char_p())):
            raise RuntimeError(message.value)
        return [output]

    version = (oidn.oidnGetDeviceInt(device, b"version" + part) for part in (b"Major", b"Minor"))
    return Loaded(run, ".".join(map(str, version)), "the processor")


if __name__ == "__main__":
    oidn = ctypes.CDLL((job := read_job()).setting["library"])
    serve(job, load)
