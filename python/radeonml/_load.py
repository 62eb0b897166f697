"""Reads and checks a model, which needs no device."""

import os
from collections.abc import Sequence
from typing import Literal, Protocol, TypeAlias

from . import _abi
from ._errors import Error
from ._handle import Handle
from ._library import c_path, lib
from ._operators import Operator, to_c
from ._report import LoadError, Report, read_report


class Message(Protocol):
    """Such as an `onnx.ModelProto`."""

    def SerializeToString(self) -> bytes: ...  # noqa: N802


Source: TypeAlias = str | os.PathLike[str] | bytes | bytearray | memoryview | Message
Format: TypeAlias = Literal["onnx", "onnx-text", "tensorflow", "tensorflow-text"]

_FORMATS = {
    "onnx": _abi.RML_GRAPH_FORMAT_ONNX,
    "onnx-text": _abi.RML_GRAPH_FORMAT_ONNX_TXT,
    "tensorflow": _abi.RML_GRAPH_FORMAT_TF,
    "tensorflow-text": _abi.RML_GRAPH_FORMAT_TF_TXT,
}


def _bytes_of(source: bytes | bytearray | memoryview | Message) -> bytes:
    if isinstance(source, bytes | bytearray | memoryview):
        return bytes(source)
    if hasattr(source, "SerializeToString"):
        return source.SerializeToString()
    raise TypeError(f"a model is a path, bytes or a ModelProto, not {type(source).__name__}")


def options_of(strict: bool, newer_opsets: bool, operators: Sequence[Operator]) -> _abi.LoadOptions:
    """They own the operators' callbacks."""
    flags = _abi.RML_LOAD_STRICT * bool(strict) | _abi.RML_LOAD_NEWER_OPSETS * bool(newer_opsets)
    custom = to_c(operators)
    return _abi.LoadOptions(flags=flags, num_operators=len(custom), operators=custom)


def _read(
    source: Source, format: Format, options: _abi.LoadOptions, graph: Handle | None
) -> Report:
    """With no `graph` to fill, the library need not read external weights."""
    if format not in _FORMATS:
        raise ValueError(f"format is {format!r}, and not one of {', '.join(_FORMATS)}")
    out, report = graph.out if graph else None, Handle(lib.rmlReleaseReport)
    try:
        if isinstance(source, str | os.PathLike):
            lib.rmlLoadGraphFromFileEx(c_path(source), options, out, report.out)
        else:
            data, number = _bytes_of(source), _FORMATS[format]
            lib.rmlLoadGraphFromBufferEx(len(data), data, number, options, out, report.out)
    except Error as error:
        if report.address is None or not (found := read_report(report)).errors:
            raise
        raise LoadError(found, error.status) from error.__cause__
    return read_report(report)


def load(source: Source, format: Format, options: _abi.LoadOptions) -> tuple[Handle, Report]:
    """The graph and its warnings."""
    graph = Handle(lib.rmlReleaseGraph)
    return graph, _read(source, format, options, graph)


def check(
    source: Source,
    *,
    format: Format = "onnx",
    strict: bool = False,
    newer_opsets: bool = False,
    operators: Sequence[Operator] = (),
) -> Report:
    """The report of a model, whether or not it would be refused. The arguments are `Model`'s."""
    try:
        return _read(source, format, options_of(strict, newer_opsets, operators), None)
    except LoadError as error:
        return error.report
