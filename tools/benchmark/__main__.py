"""Times models in rml and in its peers, in turns, and compares their outputs.

All run on the cores that this process may use, so `taskset` chooses them.
"""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from .chart import draw_chart
from .environments import CHECKOUT
from .frames import SIZES, compare_frame
from .measuring import Budget, compare, with_scaling
from .peers import NCNN, ONNX_RUNTIME, PEERS, TORCH, WEBGPU
from .results import BenchmarkError, Result, from_json, to_json
from .rml import Rml
from .table import format_tables
from .workloads import AMD, DEFAULT, OURS


def parse(arguments: Sequence[str] | None = None) -> argparse.Namespace:
    parser = argparse.ArgumentParser("./dev bench", description=__doc__)
    add, names = parser.add_argument, [*OURS, *AMD, *SIZES, "all"]
    add("--rml", type=Path, required=True, help="the rml program")
    add("--device", default="auto", help="as for rml")
    add("--precision", choices=["fp32", "fp16"], default="fp32", help="as for rml")
    add("--threads", type=int, metavar="N", help="as for rml; the peers keep all the cores")
    add("--tune", type=float, metavar="SECONDS", help="as for rml, once for each workload")
    add("--only", nargs="+", choices=names, metavar="WORKLOAD", help=", ".join(names))
    add("--amd-models", type=Path, metavar="DIR", help="a folder with AMD's models, to add them")
    add("--oidn-weights", type=Path, metavar="TZA", help="rt_hdr_alb_nrm.tza, to add whole frames")
    add("--peers", nargs="+", choices=PEERS, help="ONNX Runtime on the CPU always runs")
    add("--rounds", type=int, default=Budget.rounds, help="turns that each engine takes")
    add("--runs", type=int, default=Budget.runs, help="timed runs in a turn")
    add("--seconds", type=float, default=Budget.seconds, help="for an engine on a workload")
    add("--timeout", type=float, default=Budget.timeout, help="stops a peer's turn, in seconds")
    add("--scale", action="store_true", help="also time ten times the pixels, batch or cache")
    add("--search-again", action="store_true", help="forget the peers' fastest settings")
    add("--cache", type=Path, default=CHECKOUT / "build/bench", help="for converted models")
    add("--json", action="store_true")
    add("--chart", type=Path, metavar="SVG", help="also draw the times")
    add("--from-json", type=Path, nargs="+", metavar="FILE", help="show earlier runs instead")
    args = parser.parse_args(arguments)
    for option in ("rounds", "runs", "seconds", "timeout"):
        if not getattr(args, option) > 0:
            parser.error(f"--{option} must be more than 0")
    if args.tune is not None and not args.tune >= 0:
        parser.error("--tune must be 0 or more")

    amd = list(AMD) if args.amd_models else []
    frames = list(SIZES) if args.oidn_weights else []
    chosen = args.only or [*DEFAULT, *amd, *frames[:1]]
    args.only = [*OURS, *amd, *frames] if "all" in chosen else list(dict.fromkeys(chosen))
    if not SIZES.keys().isdisjoint(args.only) and not (frames and args.oidn_weights.is_file()):
        parser.error("a frame needs --oidn-weights, with the path of rt_hdr_alb_nrm.tza")
    for name in (name for name in args.only if name in AMD):
        if not args.amd_models:
            parser.error(f"{name} needs --amd-models")
        if not (args.amd_models / AMD[name].file).is_file():
            parser.error(f"{args.amd_models} has no {AMD[name].file}")
    return args


def run(args: argparse.Namespace) -> tuple[list[Result], list[str]]:
    """A workload that cannot be measured is reported as a problem, and the others go on."""
    rml = Rml(args.rml, args.device, args.precision, args.tune, args.threads)
    usual = [NCNN.name, WEBGPU.name, *([TORCH.name] if rml.has_cuda() else [])]
    peers = [p for p in PEERS.values() if p is ONNX_RUNTIME or p.name in (args.peers or usual)]
    budget = Budget(args.rounds, args.runs, args.seconds, args.timeout)
    (cache := args.cache.resolve()).mkdir(parents=True, exist_ok=True)
    results, problems = [], []
    for name in args.only:
        try:
            if name in SIZES:
                results.append(compare_frame(name, rml, args.oidn_weights.resolve(), budget))
                problems += results[-1].problems()
                continue
            if name in OURS:
                workload = OURS[name](cache)
            else:
                workload = AMD[name].workload(name, args.amd_models, cache)
            results.append(compare(rml, workload, peers, budget, cache, args.search_again))
            problems += results[-1].problems()
            if args.scale:
                results[-1] = with_scaling(results[-1], rml, workload, budget)
        except BenchmarkError as error:
            problems.append(str(error))
    return results, problems


def main() -> None:
    args = parse()
    try:
        if args.from_json:
            results = [r for file in args.from_json for r in from_json(file.read_text())]
            problems = [problem for result in results for problem in result.problems()]
        else:
            results, problems = run(args)
        if results:
            print(to_json(results) if args.json else format_tables(results))
        if results and args.chart:
            args.chart.write_text(draw_chart(results))
    except (BenchmarkError, OSError) as error:
        sys.exit(str(error))
    if problems:
        sys.exit("\n".join(problems))


if __name__ == "__main__":
    main()
