"""Calls a library with Open Image Denoise's interface: Intel's, or ours."""

import ctypes
import os
import sys
from ctypes import c_char_p, c_float, c_size_t, c_void_p
from pathlib import Path

import numpy as np

PACKAGES = Path(os.environ.get("RML_OIDN_PACKAGES", "missing"))
QUALITIES = {"fast": 4, "balanced": 5, "high": 6}


def require_intels():
    if not PACKAGES.is_dir():
        print("Intel's library comes with ./dev")
        sys.exit(77)


class Library:
    def __init__(self, path=PACKAGES / "lib/libOpenImageDenoise.so.2"):
        self.calls = ctypes.CDLL(str(path))
        self.calls.oidnNewDevice.restype = self.calls.oidnNewFilter.restype = c_void_p
        self.device = c_void_p(self.calls.oidnNewDevice(1))
        self.calls.oidnCommitDevice(self.device)

    def denoised(self, images, kind="RT", quality="high", weights=None, **parameters):
        calls = self.calls
        handle = c_void_p(calls.oidnNewFilter(self.device, kind.encode()))
        images = {name: np.ascontiguousarray(image) for name, image in images.items()}
        images["output"] = np.zeros_like(next(iter(images.values())))
        for name, x in images.items():
            form = x.shape[2] + (256 if x.dtype == np.float16 else 0)
            layout = map(c_size_t, (x.shape[1], x.shape[0], 0, 0, 0))
            calls.oidnSetSharedFilterImage(
                handle, name.encode(), c_void_p(x.ctypes.data), form, *layout
            )
        for name, value in (parameters | {"quality": QUALITIES[quality]}).items():
            if isinstance(value, float):
                calls.oidnSetFilterFloat(handle, name.encode(), c_float(value))
            else:
                calls.oidnSetFilterInt(handle, name.encode(), int(value))
        if weights:
            calls.oidnSetSharedFilterData(handle, b"weights", weights, c_size_t(len(weights)))
        calls.oidnCommitFilter(handle)
        calls.oidnExecuteFilter(handle)
        calls.oidnReleaseFilter(handle)
        if calls.oidnGetDeviceError(self.device, ctypes.byref(message := c_char_p())):
            raise RuntimeError(message.value)
        return images["output"]
