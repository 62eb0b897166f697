"""A recording's totals, and its figures as text."""

from collections.abc import Callable, Sequence
from typing import Any

from pipelines import Pipeline, Recording

# A longer compile is marked. No test fails on it, since the time depends on the machine.
SLOW_COMPILE_SECONDS = 2.0

Combine = Callable[[list[Any]], Any]

# Each figure of a pipeline, with its heading and the way that it is totalled.
_FIGURES: dict[str, tuple[str, Combine]] = {
    "compile_seconds": ("CPU s", sum),
    "instructions": ("instructions", sum),
    "spills": ("spills", sum),
    "scratch_bytes": ("scratch", sum),
    "cooperative_matrix": ("matrix", sum),
    "shared_loads_16bit": ("16-bit", sum),
    "waves": ("waves", min),
}
_SURVEY_ROW = "{:13}{:10}{:>10}{:>8}{:>8}{:>11}{:>14}{:>8}{:>9}{:>8}{:>7}  {}"
SURVEY_HEADING = _SURVEY_ROW.format(
    *("card", "workload", "pipelines", "matrix", "CPU s", "slowest s", "instructions"),
    *("spills", "scratch", "16-bit", "waits", ""),
).rstrip()


def _combined(pipelines: Sequence[Pipeline], figure: str, combine: Combine) -> Any:
    values = [value for p in pipelines if (value := getattr(p, figure)) is not None]
    return combine(values) if values else None


def _cell(value: float | None) -> str:
    return "-" if value is None else f"{value:.2f}" if isinstance(value, float) else f"{value:d}"


def _remark(pipeline: Pipeline) -> str:
    if pipeline.status != "ok":
        return pipeline.status
    is_slow = (pipeline.compile_seconds or 0) > SLOW_COMPILE_SECONDS
    return f"over {SLOW_COMPILE_SECONDS:g} s" if is_slow else ""


def totals(recording: Recording) -> dict[str, Any]:
    return {name: _combined(recording.pipelines, name, how) for name, (_, how) in _FIGURES.items()}


def pipeline_table(recording: Recording) -> str:
    """A row for each pipeline, and one for the total."""
    rows = [["kernel", *(heading for heading, _ in _FIGURES.values()), ""]]
    for p in recording.pipelines:
        rows.append([p.kernel, *(_cell(getattr(p, name)) for name in _FIGURES), _remark(p)])
    rows.append(["total", *map(_cell, totals(recording).values()), ""])
    lines = ["{:28}{:>7}{:>14}{:>8}{:>9}{:>8}{:>8}{:>7}  {}".format(*row).rstrip() for row in rows]
    count = len(recording.pipelines)
    return "\n".join(
        [*lines, f"pipelines: {count}, submits: {recording.submits}, waits: {recording.waits}"]
    )


def survey_row(card: str, workload: str, recording: Recording) -> str:
    """From the slowest compile to the 16-bit loads, each figure is that of the worst pipeline."""
    pipelines, total = recording.pipelines, totals(recording)
    figures = ("compile_seconds", "instructions", "spills", "scratch_bytes", "shared_loads_16bit")
    worst = [_combined(pipelines, figure, max) for figure in figures]
    cells = [len(pipelines), total["cooperative_matrix"], total["compile_seconds"], *worst]
    remark = max(map(_remark, pipelines)) if recording.ok else "incomplete"
    return _SURVEY_ROW.format(card, workload, *map(_cell, cells), recording.waits, remark).rstrip()
