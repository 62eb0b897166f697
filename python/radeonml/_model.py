"""A model on a device."""

import contextlib
import ctypes
import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from . import _abi, _values
from ._context import Context, Place, place_of
from ._elements import Array, element_of
from ._handle import Handle, Lock, Owner
from ._library import c_name, decode, lib, logger
from ._load import Format, Source, load, options_of
from ._metadata import Metadata, read_metadata
from ._operators import Operator
from ._profile import Profile, run_profiled
from ._tensor import Tensor, allocate, locate, upload
from ._types import Port, Type, read_type


def _type_of(describe: Any, model: Handle, name: str) -> Type:
    info = _abi.ValueInfo()
    describe(model, c_name(name), info)
    return read_type(info)


def _check_fit(model: Handle, name: str, array: Array) -> None:
    """As far as is known before the run, which would advance the tied states."""
    result = _type_of(lib.rmlGetModelOutputInfoEx, model, name)
    if result.kind != _abi.RML_VALUE_TENSOR or result.element is None:
        return
    sizes = zip(result.shape, array.shape, strict=False)
    if (
        result.element.dtype != array.dtype
        or len(result.shape) not in (0, array.ndim)  # An unknown rank has no sizes either.
        or any(isinstance(size, int) and size != given for size, given in sizes)
    ):
        raise ValueError(
            f"out[{name!r}]: the result is {result.element.dtype}{list(result.shape)},"
            f" and the array {array.dtype}{list(array.shape)}"
        )


def _input_names(model: Handle) -> list[str]:
    count = ctypes.c_size_t()
    lib.rmlGetModelNumInputs(model, count)
    names = (ctypes.c_char_p * count.value)()
    lib.rmlGetModelInputNames(model, count, names)
    return [decode(name) for name in names]


def _output_names(model: Handle) -> tuple[str, ...]:
    names = _abi.Strings()
    lib.rmlGetModelOutputNames(model, names)
    return tuple(map(decode, names.items[: names.num_items]))


class Model(Owner):
    """An ONNX model or a frozen TensorFlow graph, which runs as ONNX Runtime's `InferenceSession`.

    `source` is a path, an `onnx.ModelProto`, or bytes in `format`. `strict` makes errors of
    warnings, `newer_opsets` reads an opset that is too new as the newest known one, and `operators`
    are the application's own.

    A model with errors raises `LoadError`. Any thread may run it; runs are serialised.
    """

    def __init__(
        self,
        source: Source,
        device: str | Context = "auto",
        *,
        format: Format = "onnx",
        strict: bool = False,
        newer_opsets: bool = False,
        operators: Sequence[Operator] = (),
    ) -> None:
        options = options_of(strict, newer_opsets, operators)
        graph, self.report = load(source, format, options)
        if self.report.warnings:
            logger.warning("%s", self.report.text.rstrip())
        self._place = place_of(device)
        model = Handle(lib.rmlReleaseModel)
        model.borrowed = options
        lib.rmlCreateModelFromGraph(self._place.handle, graph, model.out)
        super().__init__(model)
        describe = functools.partial(_type_of, lib.rmlGetModelInputInfoEx, model)
        self._inputs = {name: describe(name) for name in _input_names(model)}
        self._output_names = _output_names(model)
        self._outputs: dict[str, Type] | None = None
        self._selected: tuple[str, ...] | None = None
        self._staged: dict[str, Tensor] = {}
        self._states: dict[str, str] = {}  # For each tied input, its output.
        self._first_values: dict[str, Handle] = {}  # They may point into the caller's memory.
        self._lock = Lock()

    @property
    def context(self) -> Context:
        return self._place.context

    def get_inputs(self) -> list[Port]:
        """The inputs that have no initializer. The others can be fed too."""
        return [Port(name, declared) for name, declared in self._inputs.items()]

    def get_outputs(self) -> list[Port]:
        with self._lock():
            if self._outputs is None:  # Not at the load, since it may plan the whole model.
                model, names = self._handle, self._output_names
                self._select(model, names)
                describe = functools.partial(_type_of, lib.rmlGetModelOutputInfoEx, model)
                self._outputs = {name: describe(name) for name in names}
            return [Port(name, self._outputs[name]) for name in self._output_names]

    def get_modelmeta(self) -> Metadata:
        return read_metadata(self._handle)

    def run(
        self,
        output_names: Sequence[str] | None,
        input_feed: Mapping[str, Any],
        *,
        out: Mapping[str, Any] | None = None,
    ) -> list[Any]:
        """Computes the named values of the main graph, or with None the outputs that are not tied.

        A tensor is an array, a sequence a list, a map a dict, and an empty optional None. A
        `Tensor`, or a CUDA tensor that speaks DLPack, is read in place. `out` has arrays or such
        tensors for some of the results, which are written there and returned.
        """
        return self._run(output_names, input_feed, Tensor.numpy, out or {})

    def run_on_device(
        self, output_names: Sequence[str] | None, input_feed: Mapping[str, Any]
    ) -> list[Any]:
        """As `run`, but tensors of numbers stay on the device, each as a `Tensor`."""
        return self._run(output_names, input_feed, lambda tensor: tensor, {})

    def profile(self, output_names: Sequence[str] | None, input_feed: Mapping[str, Any]) -> Profile:
        """Runs a kernel at a time. Call `run` once before, since a device may be slow at first.

        It is a real run, so it advances the tied states.
        """
        with self._bound(output_names, input_feed) as (model, _):
            return run_profiled(model)

    def tie_state(self, output: str, input: str, initial: Any = None) -> None:
        """Makes each run's `output` the `input` of the next, on the device.

        It starts as `initial`, or else as the input's initializer, or else as zeros if all its
        sizes are fixed. Feeding the input starts it again.
        """
        model = self._handle
        with self._lock():
            first = None if initial is None else self._write(model, input, initial, upload)
            self._select(model, (output,))
            if first is not None:
                lib.rmlSetModelInput(model, c_name(input), first)
                self._first_values[input] = first
            lib.rmlTieModelState(model, c_name(output), c_name(input))
            self._states[input] = output

    def reset_states(self) -> None:
        """Brings every tied input back to the value that it last started from."""
        with self._lock():
            lib.rmlResetModelStates(self._handle)

    def cancel(self) -> None:
        """Stops the run that is computing now, which raises `Error` with `Status.CANCELLED`."""
        lib.rmlCancelModel(self._handle)

    def close(self) -> None:
        super().close()
        self._staged, self._first_values = {}, {}

    @contextlib.contextmanager
    def _bound(
        self, output_names: Sequence[str] | None, feed: Mapping[str, Any]
    ) -> Iterator[tuple[Handle, tuple[str, ...]]]:
        """Gives the model, ready for one run, and the names of the results."""
        if isinstance(output_names, str):
            raise TypeError("output_names is a list of names, or None")
        if not isinstance(feed, Mapping):
            raise TypeError(f"input_feed is a dict from names to values, not {type(feed).__name__}")
        required = (n for n, t in self._inputs.items() if t.kind != _abi.RML_VALUE_OPTIONAL)
        missing = [name for name in required if name not in feed and name not in self._states]
        if missing:
            raise ValueError(f"the inputs {missing} are missing from the feed {list(feed)}")
        untied = (name for name in self._output_names if name not in self._states.values())
        names = tuple(output_names or untied) or self._output_names
        model = self._handle
        with self._lock():
            bound: dict[str, Handle] = {}
            try:
                self._select(model, names)
                for name, value in feed.items():
                    put = upload if name in self._states else functools.partial(self._stage, name)
                    bound[name] = self._write(model, name, value, put)
                    lib.rmlSetModelInput(model, c_name(name), bound[name])
                    if name in self._states:
                        self._first_values[name] = bound[name]
                yield model, names
            finally:
                # No run may see the inputs of the last, nor the model keep the caller's memory.
                for name in bound.keys() - self._states.keys():
                    lib.rmlResetModelInput(model, c_name(name))

    def _run(
        self,
        output_names: Sequence[str] | None,
        feed: Mapping[str, Any],
        take: Callable[[Tensor], Any],
        out: Mapping[str, Any],
    ) -> list[Any]:
        with self._bound(output_names, feed) as (model, names), contextlib.ExitStack() as undo:
            targets = {name: self._target(name, value, names) for name, value in out.items()}
            for name, target in targets.items():
                if isinstance(target, Tensor):
                    lib.rmlSetModelOutput(model, c_name(name), target._handle)
                    undo.callback(lib.rmlRequestModelOutput, model, c_name(name))
                else:
                    _check_fit(model, name, target)
            lib.rmlInfer(model)
            for name, target in targets.items():
                if not isinstance(target, Tensor):
                    self._fill(model, name, target)
            return [out[name] if name in out else self._read(model, name, take) for name in names]

    def _target(self, name: str, value: Any, names: tuple[str, ...]) -> Tensor | Array:
        if name not in names:
            raise ValueError(f"out has {name!r}, which is not among the results {list(names)}")
        if not hasattr(value, "__dlpack__"):
            raise TypeError(f"out[{name!r}] is an array or a tensor, not {type(value).__name__}")
        found = locate(self._place, value)
        if found._is_read_only if isinstance(found, Tensor) else not found.flags.writeable:
            raise ValueError(f"out[{name!r}] is read-only")
        return found

    def _fill(self, model: Handle, name: str, array: Array) -> None:
        result = self._read(model, name, lambda tensor: tensor)
        if not isinstance(result, Tensor):
            raise TypeError(f"out has {name!r}, which is not a tensor of numbers")
        try:
            result._read_into(array)
        except ValueError as error:
            raise ValueError(f"out[{name!r}]: {error}") from None

    def _select(self, model: Handle, names: tuple[str, ...]) -> None:
        if names == self._selected:
            return
        self._selected = None
        items = (ctypes.c_char_p * len(names))(*map(c_name, names))
        lib.rmlSetModelOutputNames(model, _abi.Strings(len(names), items))
        for item in items:
            lib.rmlRequestModelOutput(model, item)
        self._selected = names

    def _write(self, model: Handle, name: str, value: Any, put: _values.Upload) -> Handle:
        declared = self._inputs.get(name) or _type_of(lib.rmlGetModelInputInfoEx, model, name)
        try:
            return _values.write(self._place, value, declared, put)
        except TypeError as error:
            raise TypeError(f'input "{repr(name)[1:-1]}": {error}') from None
        except (ValueError, OverflowError) as error:
            raise ValueError(f'input "{repr(name)[1:-1]}": {error}') from None

    def _stage(self, name: str, place: Place, array: Array) -> Tensor:
        """Uploads to the memory that this input had last time, if it fits."""
        element = element_of(array.dtype)
        tensor = self._staged.get(name)
        if tensor is None or (tensor._element, tensor.shape) != (element, array.shape):
            tensor = allocate(place, element, array.shape, _abi.RML_ACCESS_MODE_WRITE_ONLY)
            self._staged[name] = tensor
        tensor._write(array)
        return tensor

    def _read(self, model: Handle, name: str, take: Callable[[Tensor], Any]) -> Any:
        result = Handle(lib.rmlReleaseTensor)
        lib.rmlGetModelOutput(model, c_name(name), result.out)
        return _values.read(self._place, result, take)
