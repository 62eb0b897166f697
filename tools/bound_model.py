"""The calls of the C interface that the Python package leaves out: binding, submitting, plans."""

import ctypes
import json
from collections.abc import Mapping
from typing import Any

import radeonml
from radeonml._handle import Handle
from radeonml._library import c_name, decode, lib
from radeonml._profile import run_profiled


def _call(name: str, *arguments: Any) -> None:
    if status := getattr(lib, name)(*arguments):
        raise radeonml.Error(decode(lib.rmlGetLastError()), radeonml.Status(status))


class BoundModel(radeonml.Model):
    """A model whose inputs stay bound from run to run, as they do in C."""

    def bind(self, inputs: Mapping[str, Any]) -> None:
        """Each value is a `Tensor`, or an array that is copied to the device."""
        for name, value in inputs.items():
            tensor = radeonml.to_device(value, self.context)
            lib.rmlSetModelInput(self._handle, c_name(name), tensor._handle)

    def request(self, *outputs: str) -> None:
        for name in outputs:
            lib.rmlRequestModelOutput(self._handle, c_name(name))

    def result(self, output: str) -> radeonml.Tensor:
        handle = Handle(lib.rmlReleaseTensor)
        lib.rmlGetModelOutput(self._handle, c_name(output), handle.out)
        return radeonml.Tensor(self._place, handle)

    def tie(self, output: str, to: str) -> None:
        """The state starts as the tensor that is bound to the input."""
        lib.rmlTieModelState(self._handle, c_name(output), c_name(to))

    def infer(self) -> None:
        lib.rmlInfer(self._handle)

    def submit(self) -> None:
        """Without waiting. An error of the run fails the next call."""
        _call("rmlSubmitModel", self._handle, None)

    def dispatches(self) -> int:
        """How many a run has, by its plan."""
        lib.rmlReleaseBlob.restype = None
        blob, text = Handle(lib.rmlReleaseBlob), ctypes.c_char_p()
        _call("rmlDescribeModelPlan", self._handle, ctypes.c_uint64(0), blob.out)
        _call("rmlGetBlobData", blob, ctypes.byref(text), None)
        return sum(step["times"] for step in json.loads(decode(text.value))["steps"])

    def kernels(self) -> list[radeonml.Kernel]:
        """Of one more run."""
        return run_profiled(self._handle).kernels
