"""Checks what a real driver's compiler makes of the networks and filters. No kernel is run.

check_kernels.py CARD WORKLOAD...
"""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import cards
import pipelines
import tables
import workloads

WITH_MATRIX_UNITS = ("navi31", "gfx1150")
# The last two offer cooperative matrices, but emulate them.
WITHOUT_MATRIX_UNITS = ("navi21", "renoir", "iris-xe", "meteor-lake")
MOST_SPILLS_ON_INTEL = 30
MOST_WAITS_FOR_ENCODER = 6
# This stands for a bound on the compile time, which grows with a kernel's length.
MOST_INSTRUCTIONS = 10_000
# It only ends a compile that has run away.
LIMIT_SECONDS = 30


def counts_narrow_loads(card: str, workload: str) -> bool:
    return (card, workload) == ("navi31", "unet")


def faults(card: str, workload: str, recording: pipelines.Recording) -> Iterator[str]:
    if not recording.ok:
        yield f"rml failed, was stopped or compiled nothing:\n{recording.rml_output}"
        return
    bounds = {"instructions": MOST_INSTRUCTIONS}
    if card in cards.AMD:
        bounds |= {"spills": 0, "scratch_bytes": 0}
    else:
        bounds |= {"spills": MOST_SPILLS_ON_INTEL}
    if counts_narrow_loads(card, workload):
        bounds |= {"shared_loads_16bit": 0}
    for pipeline in recording.pipelines:
        for figure, most in bounds.items():
            value = getattr(pipeline, figure)
            if value is None or value > most:
                yield f"{pipeline.kernel} has {figure} = {value}, and at most {most} are allowed"

    uses_matrices = any(pipeline.cooperative_matrix for pipeline in recording.pipelines)
    if card in WITH_MATRIX_UNITS and not uses_matrices:
        yield "no kernel uses the card's matrix units"
    if card in WITHOUT_MATRIX_UNITS and uses_matrices:
        yield "a kernel uses cooperative matrices, though the card has no matrix units"
    if workload == "encoder" and not 0 < recording.waits <= MOST_WAITS_FOR_ENCODER:
        yield f"a load and two runs take {recording.waits} waits, not 1 to {MOST_WAITS_FOR_ENCODER}"


def passes(card: str, workload: str) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        arguments = workloads.prepare(workload, Path(folder))
        recording = pipelines.record(
            card, arguments, LIMIT_SECONDS, disassemble=counts_narrow_loads(card, workload)
        )
    print(f"{workload} on {card}\n{tables.pipeline_table(recording)}")
    found = list(faults(card, workload, recording))
    print("".join(f"FAIL {fault}\n" for fault in found))
    return not found


def main(card: str, *names: str) -> int:
    try:
        verdicts = [passes(card, workload) for workload in names]
    except cards.UnavailableError as error:
        print(f"skipped: {error}")
        return cards.SKIPPED
    return 0 if verdicts and all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
