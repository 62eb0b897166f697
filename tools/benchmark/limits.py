"""Times the refusal of models that exceed a limit, and the load of a long chain of nodes.

Times are the CPU time of `rml`. The command fails if a figure misses its target.
"""

import argparse
from collections.abc import Iterator

from .excesses import EXCESSES, Outcome, chain, run_rml
from .targets import Figure, exit_if_missed

MOST_SECONDS = 2
MOST_TIME_FOR_TEN_TIMES_THE_NODES = 15


def _seconds(outcome: Outcome) -> float:
    return outcome.usage.ru_utime + outcome.usage.ru_stime


def measure(rml: str) -> Iterator[Figure]:
    for make in EXCESSES:
        excess = make()
        seconds = _seconds(run_rml(rml, excess.command, excess.main, excess.functions))
        name = f"Refusing {make.__name__.replace('_', ' ')}"
        yield Figure(name, seconds, MOST_SECONDS, " s", f"rml {excess.command}")
    for command in ("check", "bench"):
        short, long = (_seconds(run_rml(rml, command, chain(n))) for n in (10_000, 100_000))
        name = f"Ten times the nodes in rml {command}"
        detail = f"10,000 in {short:.2f} s, 100,000 in {long:.2f} s"
        yield Figure(name, long / short, MOST_TIME_FOR_TEN_TIMES_THE_NODES, "x", detail)


def main() -> None:
    parser = argparse.ArgumentParser("./dev bench limits", description=__doc__)
    parser.add_argument("--rml", required=True, help="the program to time")
    figures = list(measure(parser.parse_args().rml))
    print(*figures, sep="\n")
    exit_if_missed(figures)


if __name__ == "__main__":
    main()
