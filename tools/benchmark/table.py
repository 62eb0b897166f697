"""Results as Markdown tables, which a terminal shows as well."""

from collections.abc import Sequence

from .results import Cell, Result, describe_devices

REASONS_ENDS = 100  # What is shown of each end of a long one: ONNX Runtime gives the cause last.


def figure(ms: float) -> str:
    """Three significant digits, or all that are before the point."""
    return f"{ms:,.{0 if ms >= 99.95 else 1 if ms >= 9.995 else 2}f}"


def _markdown(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


def _remark(cell: Cell) -> str | None:
    if (reason := cell.reason) is not None:
        is_long = len(reason) > 2 * REASONS_ENDS
        return f"{reason[:REASONS_ENDS]}…{reason[-REASONS_ENDS:]}" if is_long else reason
    remarks = ["its first run, which spent its budget"] if cell.runs == 0 else []
    remarks += [f"it runs {', '.join(cell.on_host)} on the CPU"] if cell.on_host else []
    return "; ".join(remarks) or None


def format_tables(results: Sequence[Result]) -> str:
    titles = {cell.peer: cell.title for result in results for cell in result.peers}
    notes: dict[str, int] = {}

    def entry(result: Result, peer: str, is_load: bool) -> str:
        cell = next((cell for cell in result.peers if cell.peer == peer), None)
        if cell is None or cell.ms is None or cell.load_ms is None:
            text = "-"
        elif is_load:
            text = figure(cell.load_ms)
        else:
            text = f"{figure(cell.ms)} ({cell.ms / result.rml_ms:.2f}x)"
        if cell and not is_load and (remark := _remark(cell)):
            text += f" [{notes.setdefault(f'{cell.title}: {remark}', len(notes) + 1)}]"
        return text

    runs = [["A run, ms", "RadeonML", *titles.values(), "Kernels", "MB", "Largest error"]]
    loads = [["First result, ms", "RadeonML, less a run", *titles.values()]]
    peaks = [["Peak memory, MB", "RadeonML", *titles.values()]]
    scalings = [["Ten times", "Of", "ms", "Time", "MB", "Memory"]]
    for r in results:
        error = "no reference" if r.largest_error is None else f"{r.largest_error:.1e}"
        facts = [str(r.kernels), f"{r.device_bytes / 1e6:.1f}", error]
        if r.frame:
            facts = ["-", "-", "-" if r.frame.decibels is None else f"{r.frame.decibels:.0f} dB"]
            theirs = {cell.peer: cell.peak_bytes for cell in r.peers}
            sizes = r.frame.peak_bytes, *map(theirs.get, titles)
            peaks.append([r.network, *(figure(size / 1e6) if size else "-" for size in sizes)])
        runs.append([r.network, figure(r.rml_ms), *(entry(r, p, False) for p in titles), *facts])
        loads.append([r.network, figure(r.load_ms), *(entry(r, p, True) for p in titles)])
        if s := r.scaling:
            memory = [f"{s.device_bytes / 1e6:.1f}", f"{s.memory_ratio:.1f}x"]
            scalings.append([r.network, s.of, figure(s.ms), f"{s.time_ratio:.1f}x", *memory])
    parts = [
        describe_devices(results),
        _markdown(runs),
        "\n".join(f"[{number}] {note}" for note, number in notes.items()),
        _markdown(loads),
        _markdown(peaks) if peaks[1:] else "",
        _markdown(scalings) if scalings[1:] else "",
    ]
    return "\n\n".join(filter(None, parts))
