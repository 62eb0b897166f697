"""Runs the Vulkan path on cards that are not there. tests/drivers/README.md describes them."""

import argparse
import dataclasses
import json
import os
import sys
import tempfile
from pathlib import Path

import cards
import pipelines
import tables
import workloads

USAGE = """./dev drivers run CARD -- PROGRAM [ARG...]
       ./dev drivers stats CARD [--json] [--limit SECONDS] -- RML_ARG...
       ./dev drivers survey [CARD...] [--only WORKLOAD...] [--limit SECONDS]"""


def stats(card: str, arguments: list[str], limit: float, as_json: bool) -> bool:
    recording = pipelines.record(card, arguments, limit, disassemble=True)
    print(recording.rml_output, end="", file=sys.stderr, flush=True)
    if as_json:
        summary = {"card": card, "ok": recording.ok, "total": tables.totals(recording)}
        print(json.dumps(summary | dataclasses.asdict(recording), indent=2))
    else:
        print(tables.pipeline_table(recording))
    return recording.ok


def survey(chosen_cards: list[str], chosen_workloads: list[str], limit: float) -> bool:
    print(tables.SURVEY_HEADING)
    complete = True
    with tempfile.TemporaryDirectory() as folder:
        commands = {name: workloads.prepare(name, Path(folder)) for name in chosen_workloads}
        for card in chosen_cards:
            for workload, arguments in commands.items():
                recording = pipelines.record(card, arguments, limit, disassemble=True)
                print(tables.survey_row(card, workload, recording), flush=True)
                complete &= recording.ok
    return complete


def parse(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="drivers", usage=USAGE, description=__doc__)
    parser.add_argument("action", choices=["run", "stats", "survey"])
    known = ", ".join([*cards.REAL, *cards.POSES, "pose:SUBGROUP:MxNxK:SHARED_BYTES"])
    parser.add_argument("cards", metavar="CARD", nargs="*", help=known)
    parser.add_argument("--json", action="store_true", help="print the statistics as JSON")
    parser.add_argument("--limit", type=float, default=20.0, help="CPU seconds a pipeline (20)")
    parser.add_argument("--only", nargs="+", choices=workloads.WORKLOADS, help="survey only these")
    split = words.index("--") if "--" in words else len(words)
    options = parser.parse_intermixed_args(words[:split])
    options.command = words[split + 1 :]
    if options.action != "survey" and (len(options.cards) != 1 or not options.command):
        parser.error(f"{options.action} takes one card, and a command after --")
    if options.action != "run" and not set(options.cards) <= set(cards.REAL):
        parser.error(f"{options.action} needs a real driver: {', '.join(cards.REAL)}")
    if not 0.001 <= options.limit <= 1e6:
        parser.error("--limit must be from 0.001 to 1000000")
    return options


def main(options: argparse.Namespace) -> None:
    if options.action == "run":
        os.execvpe(options.command[0], options.command, cards.environment(options.cards[0]))
    if options.action == "stats":
        complete = stats(options.cards[0], options.command, options.limit, options.json)
    else:
        chosen = options.cards or [*workloads.CARDS], options.only or [*workloads.WORKLOADS]
        complete = survey(*chosen, options.limit)
    if not complete:
        sys.exit("drivers: rml failed, was stopped or compiled nothing, so figures are missing")


if __name__ == "__main__":
    try:
        main(parse(sys.argv[1:]))
    except cards.UnavailableError as error:
        print(f"drivers: {error}", file=sys.stderr)
        sys.exit(cards.SKIPPED)
    except (OSError, ValueError) as error:
        sys.exit(f"drivers: {error}")
