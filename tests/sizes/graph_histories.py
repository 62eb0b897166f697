"""A result never depends on which sizes came before.

One model of each random graph runs through a random series of sizes. Each outcome must be that of a
fresh model on the same device in every bit, and that of a fresh model on the interpreter. A loop
reuses its plan even in a fresh model, so ONNX Runtime is asked too, wherever no layer is empty.
"""

import argparse
import logging
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnxruntime.capi import onnxruntime_pybind11_state as runtime_errors

import radeonml
from control_layers import CONTROL_LAYERS
from outcomes import Array, Feed, difference, fresh_outcome, outcome_of
from sized_models import reference_session
from symbolic_graphs import LARGEST_K, Graph
from tensor_layers import TENSOR_LAYERS

Sizes = dict[str, int]

EDGES = (2, 3, 4, 5, 6, 7, 8, 9, 12, 15, 16, 17, 31, 32, 33, 63, 64, 65, 255, 256, 257, 2048, 2049)
REFUSALS = (runtime_errors.Fail, runtime_errors.InvalidArgument, runtime_errors.RuntimeException)


def make_graph(seed: int, most_layers: int) -> Graph:
    graph = Graph(seed, [*TENSOR_LAYERS, *CONTROL_LAYERS])
    graph.grow(graph.inputs[0], graph.pick(*range(1, most_layers + 1)))
    return graph


def _draw(graph: Graph, most: int) -> int:
    if graph.chance(0.12):
        return graph.pick(0, 1, 1)
    edges = [size for size in EDGES if size <= most]
    anywhere = int(graph.random.integers(2, most + 1))
    return graph.pick(graph.pick(*edges), graph.pick(*edges[-5:]), anywhere)


def history(graph: Graph, length: int) -> Iterator[Sizes]:
    """Most steps change one size, so that they fail one guard at most."""
    symbols = graph.symbols()
    bounds = {name: dim.most for dim, name in symbols.items()} | {"k": LARGEST_K}
    x, z = graph.inputs
    pairs = zip(x.dims, z.dims, strict=True)
    partners = {symbols[a]: symbols[b] for a, b in pairs if a is not b}
    past: list[Sizes] = []
    while len(past) < length:
        if past and graph.chance(0.12):
            past.append(graph.pick(*past))
            yield past[-1]
            continue
        sizes = dict(past[-1]) if past and graph.chance(0.8) else {}
        changed = [graph.pick(*bounds)] if sizes else list(reversed(bounds))
        # A size of 0 hides what the others do, so it does not stay.
        for name in changed + [name for name, size in sizes.items() if size == 0]:
            match graph.pick("edge", "edge", "neighbour", "equal") if name in sizes else "edge":
                case "edge":
                    size = _draw(graph, bounds[name])
                case "neighbour":
                    size = sizes[name] + graph.pick(-2, -1, 1, 2, 4)
                case _:
                    size = graph.pick(*sizes.values())
            sizes[name] = min(max(size, 0), bounds[name])
            if name in partners and graph.chance(0.8):
                sizes[partners[name]] = sizes[name]
        past.append(sizes)
        yield sizes


def feed_for(graph: Graph, sizes: Sizes) -> Feed:
    """Multiples of 1/8, whose sums are exact."""
    symbols, feed = graph.symbols(), {"k": np.array([sizes["k"]])}
    for x in graph.inputs:
        shape = [dim.most if dim.is_fixed else sizes[symbols[dim]] for dim in x.dims]
        feed[x.name] = graph.random.integers(-16, 17, shape).astype(np.float32) / 8
    return feed


class Checker:
    def __init__(self) -> None:
        self.device, self.host = radeonml.Context(), radeonml.Context("host")
        self.tally: Counter[str] = Counter()

    def failure(self, graph: Graph, source: bytes, length: int) -> str | None:
        seen: list[Sizes] = []
        model = radeonml.Model(source, self.device)
        peer = _peer_for(source) if graph.suits_peer else None
        for sizes in history(graph, length):
            feed, plans = feed_for(graph, sizes), self.device.counters().plans
            ours = outcome_of(model, feed)
            refused = isinstance(ours, radeonml.Error)
            reused = not refused and sizes not in seen and plans == self.device.counters().plans
            self.tally.update({"runs": 1, "refused": refused, "new sizes with no plan": reused})
            seen.append(sizes)
            others = [("a fresh model", fresh_outcome(source, self.device, feed), True)]
            if self.device.device.selector != "host":
                others.append(("the interpreter", fresh_outcome(source, self.host, feed), False))
            if isinstance(ours, list) and ours[-1].all() and (answers := _answers(peer, feed)):
                self.tally["compared with ONNX Runtime"] += 1
                others.append(("ONNX Runtime", answers, False))
            for name, theirs, in_bits in others:
                if found := difference(ours, theirs, in_bits=in_bits):
                    return f"against {name}, {found}\n  at the last of the sizes {seen}"
        return None


def _peer_for(source: bytes) -> onnxruntime.InferenceSession | None:
    """ONNX Runtime lacks recurrent layers with the batch first."""
    try:
        return reference_session(source)
    except REFUSALS:
        return None


def _answers(peer: onnxruntime.InferenceSession | None, feed: Feed) -> list[Array] | None:
    try:
        return list(peer.run(None, feed)) if peer else None
    except REFUSALS:
        return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="of the first graph")
    parser.add_argument("--count", type=int, default=1, help="graphs")
    parser.add_argument("--runs", type=int, default=16, help="for each graph")
    parser.add_argument("--layers", type=int, default=4, help="at most, in a graph")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="saves the graphs that fail")
    parser.add_argument("--verbose", action="store_true", help="names each seed as it starts")
    args = parser.parse_args()
    logging.getLogger("radeonml").setLevel(logging.ERROR)

    checker, failures = Checker(), 0
    for seed in range(args.seed, args.seed + args.count):
        if args.verbose:
            print(f"seed {seed}", flush=True)
        graph = make_graph(seed, args.layers)
        model = graph.model()
        if found := checker.failure(graph, model.SerializeToString(), args.runs):
            failures += 1
            print(f"FAIL --seed {seed} --runs {args.runs} --layers {args.layers}: {found}")
            sys.stdout.flush()
            if args.keep:
                args.keep.mkdir(parents=True, exist_ok=True)
                onnx.save(model, args.keep / f"seed_{seed}.onnx")
    tally = checker.tally
    print(f"{args.count - failures} graphs passed, {failures} failed: {dict(tally)}")
    if args.count >= 10 and tally["refused"] > tally["runs"] / 3:
        sys.exit("too many sizes were refused for this to be a test")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
