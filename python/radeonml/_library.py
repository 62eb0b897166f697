"""Opens the library that the wheel carries, and turns its failures into exceptions."""

import atexit
import ctypes
import logging
import os
import sys
import threading
from pathlib import Path
from typing import Any

from . import _abi, _nvrtc
from ._errors import Error, Status

logger = logging.getLogger("radeonml")
_thread = threading.local()
_FOLDER = Path(__file__).with_name("lib")


def decode(text: bytes | None) -> str:
    """Bytes that are not UTF-8 survive the way back through `encode`."""
    return (text or b"").decode(errors="surrogateescape")


def encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def c_name(name: str) -> bytes:
    """C would silently read only the part before a null character."""
    if not isinstance(name, str):
        raise TypeError(f"a name is a str, not {type(name).__name__}")
    if "\0" in name:
        raise ValueError(f"{name!r} holds a null character")
    return encode(name)


def c_path(path: str | os.PathLike[str]) -> str | bytes:
    text = os.fsdecode(path)
    if "\0" in text:
        raise ValueError(f"{text!r} holds a null character")
    return text if sys.platform == "win32" else os.fsencode(text)


def keep_cause(error: BaseException) -> bytes:
    """Nothing can be raised through the library. This gives the message for a callback to fail
    with, and keeps the exception for the call that then fails."""
    if isinstance(getattr(_thread, "cause", error), Exception) or not isinstance(error, Exception):
        _thread.cause = error  # A load goes on to other nodes, whose errors must hide no interrupt.
    return f"{type(error).__name__}: {error}".encode(errors="backslashreplace")


def _check(status: int, *_: Any) -> int:
    if status == Status.OK:
        return status
    message = lib.rmlGetLastError().decode(errors="backslashreplace")
    cause = vars(_thread).pop("cause", None)
    if cause is None or type(cause).__name__ not in message:
        raise Error(message, Status(status))
    if not isinstance(cause, Exception):  # Such as KeyboardInterrupt.
        raise cause
    raise Error(message, Status(status)) from cause


def _open() -> ctypes.CDLL:
    file = "RadeonML.dll" if sys.platform == "win32" else "libRadeonML.so.0"
    library = ctypes.CDLL(str(_FOLDER / file))
    for name, parameters in _abi.CALLS.items():
        function = getattr(library, name)
        function.argtypes, function.errcheck = parameters, _check
    for name, (result, parameters) in _abi.OTHER_CALLS.items():
        function = getattr(library, name)
        function.argtypes, function.restype = parameters, result
    return library


def provider_path() -> str:
    """The library that `onnxruntime.register_execution_provider_library` takes."""
    name = "onnxruntime_providers_radeonml"
    return str(_FOLDER / (f"{name}.dll" if sys.platform == "win32" else f"lib{name}.so"))


def version() -> str:
    number = lib.rmlGetVersion()
    return f"{number // 1_000_000}.{number // 1000 % 1000}.{number % 1000}"


def _log(severity: int, message: bytes, _: int | None) -> None:
    # A failure is raised, so it need not be logged too.
    if severity == _abi.RML_SEVERITY_WARNING:
        logger.warning("%s", message.decode(errors="backslashreplace"))


def _stop_logging(_callback_kept_until_now: object) -> None:
    lib.rmlSetLogCallback(_abi.rml_log_callback(), None)


lib = _open()
if _nvrtc_path := _nvrtc.search_path():
    lib.rmlSetNvrtcPath(c_path(_nvrtc_path))
_callback = _abi.rml_log_callback(_log)
lib.rmlSetLogCallback(_callback, None)
atexit.register(_stop_logging, _callback)
