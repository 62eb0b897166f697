"""Builds random graphs whose sizes are symbolic, and computed from each other.

Every value is a float32 tensor of four axes. The builder knows an upper bound for each dimension,
so that a graph stays cheap at all of its sizes.
"""

import contextlib
import functools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

T = TypeVar("T")
FLOAT, INT64, BOOL = TensorProto.FLOAT, TensorProto.INT64, TensorProto.BOOL

MOST_ELEMENTS = 50_000
MOST_WORK = 2_000_000
LARGEST_K = 20
END = 2**62  # Of a Slice that goes on to the end.


class TooCostlyError(Exception):
    """The layer that is being added would be slow at the graph's largest sizes."""


@dataclass(frozen=True, eq=False)
class Dim:
    """Two axes that have the same `Dim` are always equal."""

    most: int
    is_fixed: bool = False


@functools.cache
def fixed(size: int) -> Dim:
    return Dim(size, is_fixed=True)


@dataclass(frozen=True)
class Value:
    name: str
    dims: tuple[Dim, ...]
    # Whether all devices give the same bits. Only such a value may decide a choice.
    is_exact: bool = False

    def dims_with(self, axis: int, dim: Dim) -> tuple[Dim, ...]:
        return (*self.dims[:axis], dim, *self.dims[axis + 1 :])


@dataclass(frozen=True)
class Size:
    """An int64 vector of one element, from 0 to `most`."""

    name: str
    most: int


Layer = Callable[["Graph", Value], Value]


def declare(name: str, element: int = FLOAT, rank: int = 4) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, element, [None] * rank)


class Graph:
    """Its inputs are the tensors `x` and `z`, and `k`, which gives it a size from data."""

    def __init__(self, seed: int, layers: Sequence[Layer]):
        self.random = np.random.default_rng(seed)
        self.repeats = 1  # How often the scope that is being built may run.
        self.sizes = [Size("k", LARGEST_K)]  # Those in scope that come from data or from a loop.
        self.values: list[Value] = []
        self.depth = 0
        self.suits_peer = True  # Whether ONNX Runtime can be trusted with it.
        self._layers = layers
        self._nodes: list[onnx.NodeProto] = []
        self._weights: list[onnx.TensorProto] = []
        self._names = 0

        long, short = self.pick((17, 17), (17, 17), (33, 9), (65, 5), (257, 5), (2049, 3))
        sides = [Dim(long), self.pick(Dim(short), Dim(short), fixed(short - 1))]
        batch = fixed(1) if long > 2000 else self.pick(fixed(1), fixed(2), Dim(3))
        channels = self.pick(fixed(1), fixed(3), fixed(4), fixed(8 if long < 2000 else 2), Dim(4))
        x = (batch, channels, *sides[:: self.pick(1, -1)])
        z = tuple(Dim(dim.most) if not dim.is_fixed and self.chance(0.4) else dim for dim in x)
        self.inputs = [Value("x", x, is_exact=True), Value("z", z, is_exact=True)]
        self.values += self.inputs[::-1]

    def pick(self, *choices: T) -> T:
        return choices[self.random.integers(len(choices))]

    def chance(self, probability: float) -> bool:
        return bool(self.random.random() < probability)

    def axis(self) -> int:
        return self.pick(0, 1, 2, 2, 2, 3, 3, 3)

    def normal(self, *shape: int, scale: float = 0.4) -> NDArray[np.float32]:
        return (self.random.normal(size=shape) * scale).astype(np.float32)

    def name(self) -> str:
        self._names += 1
        return f"v{self._names}"

    def ops(self, op: str, outputs: int, *inputs: Any, **attributes: Any) -> list[str]:
        """An input is a name, something that has one, None, or the elements of a constant."""
        names = [self.name() for _ in range(outputs)]
        self._nodes.append(helper.make_node(op, list(map(self._read, inputs)), names, **attributes))
        return names

    def op(self, op: str, *inputs: Any, **attributes: Any) -> str:
        return self.ops(op, 1, *inputs, **attributes)[0]

    def _read(self, value: Any) -> str:
        if isinstance(value, Value | Size):
            return value.name
        if value is None or isinstance(value, str):
            return value or ""
        array = np.asarray(value)
        array = array.astype(np.float32) if array.dtype == np.float64 else array
        self._weights.append(numpy_helper.from_array(array, self.name()))
        return str(self._weights[-1].name)

    def value(self, name: str, dims: Sequence[Dim], is_exact: bool = False, work: int = 1) -> Value:
        """`work` is the number of terms in each element."""
        elements = math.prod(dim.most for dim in dims)
        if elements > MOST_ELEMENTS or elements * work * self.repeats > MOST_WORK:
            raise TooCostlyError
        return Value(name, tuple(dims), is_exact)

    def moved(self, name: str, x: Value, axis: int, most: int) -> Value:
        """Elements of `x`, with a new size along one axis."""
        return self.value(name, x.dims_with(axis, Dim(most)), x.is_exact)

    def exact(self) -> Value:
        return self.pick(*[value for value in self.values if value.is_exact][-3:])

    def dim(self, x: Value, axis: int) -> Size:
        if self.chance(0.5):
            return Size(self.op("Shape", x, start=axis, end=axis + 1), x.dims[axis].most)
        return Size(self.op("Gather", self.op("Shape", x), [axis]), x.dims[axis].most)

    def vector(self, *parts: Size | str | int) -> str:
        return self.op("Concat", *([p] if isinstance(p, int) else p for p in parts), axis=0)

    def scalar(self, vector: Size | str) -> str:
        return self.op("Squeeze", vector, [0])

    def size(self, most: int, least: int = 0) -> Size:
        """A random expression of the sizes in scope."""
        size, span = self._expression(self.pick(0, 1, 1, 2)), max(most - least, 0)
        if size.most > span:
            divisor = -(-size.most // max(span, 1)) + (span == 0)
            op, operand = self.pick(("Mod", span + 1), ("Min", span), ("Div", divisor))
            size = Size(self.op(op, size, [operand]), span)
        return Size(self.op("Add", size, [least]), size.most + least) if least else size

    def condition(self) -> str:
        """A bool vector of one element, which depends on sizes."""
        a = self._expression(self.pick(0, 0, 1))
        if self.chance(0.3):
            return self.op("Equal", self.op("Mod", a, [self.pick(2, 4, 8)]), [0])
        b = self.pick(self._expression(0), [self.pick(1, 2, 4, a.most // 2)])
        return self.op(self.pick("Less", "Equal", "GreaterOrEqual"), a, b)

    def _expression(self, depth: int) -> Size:
        if depth == 0:
            if self.chance(0.12 * len(self.sizes)):
                return self.pick(*self.sizes)
            return self.dim(self.pick(*self.values[-3:]), self.axis())
        a, n = self._expression(depth - 1), self.pick(2, 2, 3, 4, 8)
        match self.pick("constant", "constant", "pair", "difference", "float", "where"):
            case "constant":
                op, most = self.pick(
                    ("Add", a.most + n), ("Mul", a.most * n), ("Div", a.most // n), ("Mod", n - 1)
                )
                return Size(self.op(op, a, [n]), most)
            case "pair":
                b = self._expression(depth - 1)
                low, high = sorted([a.most, b.most])
                op, most = self.pick(
                    ("Add", low + high), ("Mul", low * high), ("Min", low), ("Max", high)
                )
                return Size(self.op(op, a, b), most)
            case "difference":
                b = self._expression(0)
                difference = self.op("Sub", a, b)
                name = self.op("Abs", difference) if n == 2 else self.op("Max", difference, [0])
                return Size(name, max(a.most, b.most))
            case "float":
                scale = self.pick(0.25, 0.5, 0.7, 1.5)
                real = self.op("Mul", self.op("Cast", a, to=FLOAT), [scale])
                whole = self.op(self.pick("Floor", "Ceil", "Identity"), real)
                return Size(self.op("Cast", whole, to=INT64), int(a.most * scale) + 1)
            case _:
                b = self._expression(0)
                return Size(self.op("Where", self.condition(), a, b), max(a.most, b.most))

    def _cropped(self, x: Value, axis: int, size: Size | int, dim: Dim) -> Value:
        padded = self.op("Pad", x, self.vector(0, size), 0.25, [axis])
        cropped = self.op("Slice", padded, [0], self.vector(size), [axis])
        return self.value(cropped, x.dims_with(axis, dim), x.is_exact)

    def with_fixed(self, x: Value, axis: int) -> Value:
        """Pads or crops an axis to a constant size, for weights to fit it."""
        size = self.pick(2, 3, 4, 8)
        return x if x.dims[axis].is_fixed else self._cropped(x, axis, size, fixed(size))

    def like(self, x: Value, other: Value, but: int | None = None) -> Value:
        """Pads or crops `x` to the shape of `other`, along every axis `but` one."""
        for axis, dim in enumerate(other.dims):
            if axis != but and x.dims[axis] is not dim:
                x = self._cropped(x, axis, self.dim(other, axis), dim)
        return x

    def grow(self, x: Value, count: int) -> Value:
        """Appends up to `count` layers after `x`."""
        for _ in range(8 * count):
            lists: list[list[Any]] = [self._nodes, self._weights, self.values, self.sizes]
            lengths = [len(items) for items in lists]
            try:
                x = self.pick(*self._layers)(self, x)
            except TooCostlyError:
                for items, length in zip(lists, lengths, strict=True):
                    del items[length:]
                continue
            self.values.append(x)
            if (count := count - 1) == 0:
                break
        return x

    @contextlib.contextmanager
    def scope(self, repeats: int = 1) -> Iterator[None]:
        """Of a subgraph, which `subgraph` ends. It may read all that is around it."""
        if self.depth == 2 or self.repeats * repeats > 300:
            raise TooCostlyError
        outer = self._nodes, self.values, self.sizes, self.repeats, self.depth
        self._nodes, self.values, self.sizes = [], [*self.values], [*self.sizes]
        self.repeats, self.depth = self.repeats * max(repeats, 1), self.depth + 1
        try:
            yield
        finally:
            self._nodes, self.values, self.sizes, self.repeats, self.depth = outer

    def subgraph(
        self, inputs: Sequence[onnx.ValueInfoProto], outputs: Sequence[tuple[str, int, int]]
    ) -> onnx.GraphProto:
        """An output is a name, an element type and a rank."""
        results = [declare(self.op("Identity", name), *rest) for name, *rest in outputs]
        return helper.make_graph(self._nodes, self.name(), inputs, results)

    def symbols(self) -> dict[Dim, str]:
        dims = dict.fromkeys(dim for x in self.inputs for dim in x.dims if not dim.is_fixed)
        return dict(zip(dims, "abcdefgh", strict=False))

    def model(self) -> onnx.ModelProto:
        """Its last output lists the shapes of all layers, which takes none out of its fusion."""
        made = self.values[len(self.inputs) :]
        kept = [x for x in made[:-1] if self.chance(0.2)] + made[-1:]
        results = [self.op("Identity", x) for x in kept]
        shapes = self.op("Concat", *(self.op("Shape", x) for x in self.values), axis=0)
        symbols = self.symbols()
        inputs = [
            helper.make_tensor_value_info(x.name, FLOAT, [symbols.get(d, d.most) for d in x.dims])
            for x in self.inputs
        ]
        inputs.append(helper.make_tensor_value_info("k", INT64, [1]))
        outputs = [*map(declare, results), declare(shapes, INT64, 1)]
        graph = helper.make_graph(self._nodes, "random", inputs, outputs, self._weights)
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 23)], ir_version=11)
