"""One peer's part in the timing of one workload."""

import hashlib
import json
import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from .engines.turn import CORES, Job, Turn
from .peers import Peer, Setting
from .results import Cell, PeerError
from .workloads import Tensor, Workload

# Winograd's transforms and float16 accumulators round more than we do, and still count.
PEERS_SLACK = 10


def largest_error(actual: Sequence[Tensor], expected: Sequence[Tensor]) -> float:
    """As a share of the largest value of its output. Shapes and integers must be equal."""
    if [y.shape for y in actual] != [y.shape for y in expected]:
        return math.inf
    errors = [0.0]
    for ours, theirs in zip(actual, expected, strict=True):
        if np.array_equal(ours, theirs):
            continue
        largest = float(np.abs(theirs).max())
        is_real = theirs.dtype.kind == "f" and largest != 0
        off = float(np.abs(ours.astype(np.float64) - theirs).max())
        errors.append(off / largest if is_real else math.inf)
    return float(np.max(errors))  # NumPy's keeps a NaN.


@dataclass
class Contestant:
    peer: Peer
    workload: Workload
    job: Job  # Until `prepare`, it lacks the model and the setting.
    ours: Sequence[Tensor]
    tolerance: float | None  # None for the reference, with which a difference is our fault.
    timeout: float

    def __post_init__(self) -> None:
        self.turns: list[Turn] = []
        self.outputs: list[Tensor] = []
        self.error: float | None = None
        self.reason: str | None = None

    def prepare(self, cache: Path, search_again: bool) -> None:
        """Converts the model and finds the fastest setting, or takes both from the cache."""
        folder = cache / f"{self.workload.name}-{self.peer.name}-{self._key()}"
        folder.mkdir(parents=True, exist_ok=True)
        choice = folder / "setting.json"
        try:
            self.peer.python()  # Or a failure to install would be stored as a choice.
            model = self.peer.convert(self.workload, folder, self.job.precision)
            self.job = replace(self.job, model=str(model), setting=self.peer.changes[0])
            if len(self.peer.changes) > 1:
                if search_again or not choice.exists():
                    choice.write_text(json.dumps(self._fastest_setting()))
                self.job = replace(self.job, setting=json.loads(choice.read_text()))
        except PeerError as error:
            self.reason = str(error)

    def take_turn(self) -> None:
        if self.reason is None:
            try:
                self.turns.append(self._checked_turn(self.job))
            except PeerError as error:
                self.reason = str(error)

    def cell(self) -> Cell:
        if self.reason is not None:
            return Cell(self.peer.name, self.peer.title, self.reason)
        best = min(self.turns, key=lambda turn: turn.ms)
        return Cell(
            self.peer.name,
            self.peer.title,
            ms=best.ms,
            load_ms=min(turn.load_ms for turn in self.turns),
            runs=sum(turn.runs for turn in self.turns),
            largest_error=self.error,
            setting=self.job.setting,
            version=best.version,
            device=best.device,
            on_host=best.on_host,
            peak_bytes=best.peak_bytes,
        )

    def _key(self) -> str:
        """Of all that a conversion and the best setting depend on."""
        with self.workload.path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256")
        peer, job = self.peer, self.job
        facts = self.workload.shapes, peer.environment, peer.changes, job.device, job.precision
        digest.update(repr(facts).encode())
        return digest.hexdigest()[:12]

    def _checked_turn(self, job: Job) -> Turn:
        turn, outputs = self.peer.take_turn(job, self.timeout)
        self.outputs = outputs
        self.error = largest_error(self.ours, outputs)
        if self.tolerance is not None and not self.error <= PEERS_SLACK * self.tolerance:
            if [y.shape for y in outputs] != [y.shape for y in self.ours]:
                raise PeerError(f"its outputs have other shapes: {[y.shape for y in outputs]}")
            raise PeerError(f"its answer is {self.error:.1e} off ours")
        return turn

    def _fastest_setting(self) -> Setting:
        """Tries each change on top of those kept, and keeps it if it is right and faster."""
        print(f"bench: {self.workload.name}: trying {self.peer.name}'s settings", file=sys.stderr)
        best: Setting = {}
        least = math.inf
        for change in self.peer.changes:
            # A first run may compile shaders, so another must follow however long it takes.
            runs = self.job.runs if self.workload.is_searched else 0
            job = replace(self.job, setting=best | change, runs=runs, longest_first_run=math.inf)
            try:
                turn = self._checked_turn(job)
            except PeerError as error:
                print(f"  {json.dumps(change)}: {str(error)[:100]}", file=sys.stderr)
                continue
            if not self.workload.is_searched:
                return job.setting
            # On a software device the two agree, but other programs move only the clock.
            ms = turn.ms if job.is_gpu else turn.processor_ms / CORES
            print(f"  {json.dumps(change)}: {ms:.1f} ms", file=sys.stderr)
            if ms < least:
                best, least = job.setting, ms
        return best
