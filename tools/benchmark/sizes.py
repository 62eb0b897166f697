"""Measures what a new size adds to the host's time, and how a loop's time grows with its steps.

Host time is the calling thread's CPU time, which leaves out the kernels even on a software device.
The command fails if a figure misses its target.
"""

import argparse
import json
import statistics
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import numpy_helper

import radeonml
from bound_model import BoundModel

from .environments import full_size_model
from .results import BenchmarkError
from .targets import Figure, exit_if_missed

MOST_ADDED_MS = 2
MOST_TIME_FOR_TEN_TIMES_THE_STEPS = 11

FIRST_PAST = 32
# The first sizes compile kernels and plan, once for each parity that matters.
WARM_UP = 8


def _milliseconds(call: Callable[[], object], clock: Callable[[], float]) -> float:
    start = clock()
    call()
    return (clock() - start) * 1000


_host_ms = partial(_milliseconds, clock=time.thread_time)


def _new_and_repeated(run: Callable[[], object]) -> tuple[float, float]:
    """The second run may still record its commands, so the third counts as the repeated one."""
    new, _, repeated = (_host_ms(run) for _ in range(3))
    return new, repeated


def _added(name: str, times: Sequence[tuple[float, float]]) -> Figure:
    new, repeated = zip(*times[WARM_UP:], strict=True)
    added = [a - b for a, b in zip(new, repeated, strict=True)]
    detail = (
        f"medians of {len(added)} sizes: new {statistics.median(new):.2f} ms, "
        f"repeated {statistics.median(repeated):.2f} ms; the worst adds {max(added):.2f} ms"
    )
    return Figure(name, statistics.median(added), MOST_ADDED_MS, " ms", detail)


class _Decoder:
    """After the tokens and the logits, its inputs and outputs are the caches, in one order."""

    def __init__(self, path: Path, context: radeonml.Context, is_tied: bool):
        self.model = BoundModel(path, context)
        graph = onnx.load(path, load_external_data=False).graph
        self._tokens, *past = self.model.get_inputs()
        self._logits, *present = (output.name for output in graph.output)
        self.caches = dict(zip((port.name for port in past), present, strict=True))
        self.model.request(self._logits, *([] if is_tied else present))
        random = np.random.default_rng(0)
        for port in past:
            shape = [size if isinstance(size, int) else FIRST_PAST for size in port.shape or []]
            self.model.bind({port.name: random.random(shape, np.float32)})
            if is_tied:
                self.model.tie(self.caches[port.name], port.name)
        self.model.bind({self._tokens.name: np.ones((1, 1), np.int64)})

    def logits(self) -> Any:
        return self.model.result(self._logits).numpy()


def _fed_decoding(decoder: _Decoder, count: int) -> Iterator[tuple[float, float]]:
    """Each run's results become the next one's inputs, so the application copies nothing."""
    model, past = decoder.model, dict[str, radeonml.Tensor]()

    def step() -> None:
        model.bind(past)
        model.infer()

    for _ in range(count):
        yield _new_and_repeated(step)
        past.update({name: model.result(output) for name, output in decoder.caches.items()})


def decoding(args: argparse.Namespace, context: radeonml.Context) -> Iterator[Figure]:
    """A tied state never repeats its length, so it is held to the repeated runs of fed caches."""
    path, count = args.decoder or full_size_model("smollm2"), WARM_UP + args.sizes
    decoder = _Decoder(path, context, is_tied=False)
    fed, expected = list(_fed_decoding(decoder, count)), decoder.logits()
    decoder.model.close()
    yield _added("A new length of SmolLM2-135M, with caches fed by the caller", fed)

    decoder = _Decoder(path, context, is_tied=True)
    tied = [(_host_ms(decoder.model.infer), repeated) for _, repeated in fed]
    if not np.abs(decoder.logits() - expected).max() <= 1e-3 * np.abs(expected).max():
        raise BenchmarkError("tied states and fed caches give different logits")
    yield _added("A new length of SmolLM2-135M, with tied states", tied)


def denoising(args: argparse.Namespace, context: radeonml.Context) -> Iterator[Figure]:
    """A viewport is dragged larger. Its images are on the device before the clock starts."""
    denoiser, random, times = radeonml.Denoiser(context), np.random.default_rng(0), []
    for step in range(WARM_UP + args.sizes):
        shape = (120 + 5 * step, 160 + 7 * step, 3)
        *images, out = (
            radeonml.to_device(random.random(shape, np.float32), context) for _ in range(4)
        )
        times.append(_new_and_repeated(partial(denoiser, *images, out=out)))
    yield _added("A new frame size of the default denoiser", times)


def _model(context: radeonml.Context, graph: str, **shapes: tuple[int, ...]) -> BoundModel:
    """With a random constant for each of `shapes`."""
    source = onnx.parser.parse_model(f'<ir_version: 10, opset_import: ["": 21]> graph {graph}')
    for name, shape in shapes.items():
        weights = np.random.default_rng(0).standard_normal(shape, np.float32) / 8
        source.graph.initializer.append(numpy_helper.from_array(weights, name))
    model = BoundModel(source, context)
    model.request("y")
    return model


def _scaling(
    name: str, model: BoundModel, feed: Callable[[int], dict[str, Any]], args: argparse.Namespace
) -> Figure:
    def milliseconds(steps: int) -> float:
        model.bind(feed(steps))
        return _milliseconds(model.infer, time.perf_counter)

    milliseconds(args.steps)
    # No length comes twice, so that no cache can favour the shorter loop.
    lengths = range(args.steps + 1, args.steps + 1 + args.rounds)
    rounds = [(milliseconds(steps), milliseconds(10 * steps)) for steps in lengths]
    short, long = map(min, zip(*rounds, strict=True))
    detail = f"about {args.steps:,} steps in {short:,.0f} ms, {10 * args.steps:,} in {long:,.0f} ms"
    title = f"Ten times the steps of {name}"
    return Figure(title, long / short, MOST_TIME_FOR_TEN_TIMES_THE_STEPS, "x", detail)


def lstm(args: argparse.Namespace, context: radeonml.Context) -> Iterator[Figure]:
    graph = "(float[T, 1, 32] x) => (float[T, 1, 1, 64] y) { y = LSTM<hidden_size = 64>(x, w, r) }"
    model = _model(context, graph, w=(1, 256, 32), r=(1, 256, 64))
    yield _scaling("an LSTM", model, lambda steps: {"x": np.ones((steps, 1, 32), np.float32)}, args)


def loop(args: argparse.Namespace, context: radeonml.Context) -> Iterator[Figure]:
    graph = """(int64 trips, float[1, 64] x) => (float[T, 1, 64] y) {
        last, y = Loop(trips, , x) <body = trip (int64 i, bool c, float[1, 64] s)
                                            => (bool d, float[1, 64] next, float[1, 64] sum) {
            d = Identity(c)  sum = MatMul(s, w)  next = Sigmoid(sum) }> }"""
    model = _model(context, graph, w=(64, 64))
    model.bind({"x": np.ones((1, 64), np.float32)})
    yield _scaling("a Loop", model, lambda steps: {"trips": np.array(steps, np.int64)}, args)


PARTS = {part.__name__: part for part in (decoding, denoising, lstm, loop)}


def parse(arguments: Sequence[str] | None = None) -> argparse.Namespace:
    parser = argparse.ArgumentParser("./dev bench sizes", description=__doc__)
    add = parser.add_argument
    add("--device", default="auto", help="as for rml")
    add("--only", nargs="+", choices=PARTS, default=list(PARTS))
    add("--decoder", type=Path, metavar="ONNX", help="an earlier export of SmolLM2-135M")
    add("--sizes", type=int, default=24, help="timed lengths and frame sizes")
    add("--steps", type=int, default=20_000, help="of the shorter loop")
    add("--rounds", type=int, default=3, help="for each length of loop; the fastest counts")
    add("--json", action="store_true")
    args = parser.parse_args(arguments)
    for option in ("sizes", "steps", "rounds"):
        if getattr(args, option) <= 0:
            parser.error(f"--{option} must be more than 0")
    return args


def main() -> None:
    args, figures = parse(), []
    try:
        context = radeonml.Context(args.device)
        for figure in (figure for part in args.only for figure in PARTS[part](args, context)):
            figures.append(figure)
            print(figure, file=sys.stderr if args.json else sys.stdout, flush=True)
    except (BenchmarkError, radeonml.Error) as error:
        sys.exit(str(error))
    if args.json:
        print(json.dumps({"device": context.device.name, "figures": list(map(asdict, figures))}))
    exit_if_missed(figures)


if __name__ == "__main__":
    main()
