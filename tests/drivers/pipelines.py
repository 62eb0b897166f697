"""Runs rml on a real driver under shims/recorder.cpp, and reads what the driver compiled."""

import functools
import hashlib
import re
import struct
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cards

# OpCapability CooperativeMatrixKHR.
_MATRIX_CAPABILITY = struct.pack("<HHI", 17, 2, 6022)


@dataclass(frozen=True)
class Pipeline:
    """Its figures have the same names for RADV and ANV. One that is unknown is None."""

    kernel: str  # The template, and a hash of the SPIR-V.
    status: str
    compile_seconds: float | None
    cooperative_matrix: bool
    instructions: int | None
    spills: int | None
    scratch_bytes: int | None
    shared_loads_16bit: int | None
    waves: int | None
    driver: dict[str, int]  # All statistics, under the driver's own names.


@dataclass(frozen=True)
class Recording:
    pipelines: list[Pipeline]
    submits: int
    waits: int
    rml_status: int
    rml_output: str

    @property
    def ok(self) -> bool:
        """Otherwise figures are missing, or are those of a fall-back and not the card's own."""
        if cards.SELF_TEST_WARNING in self.rml_output:
            return False
        return self.rml_status == 0 and {p.status for p in self.pipelines} == {"ok"}


@functools.cache
def _templates() -> dict[str, set[str]]:
    """The lines of each kernel template that reach a kernel's text unchanged."""
    sources = {path.name: path.read_text() for path in sorted(cards.ROOT.glob("shaders/*.k"))}
    return {
        name: {line.strip() for line in source.splitlines() if not re.search(r"\$\{|//", line)}
        for name, source in sources.items()
        if re.search(r"^KERNEL\(", source, re.MULTILINE)
    }


def _template_of(text: str) -> str:
    present = {line.strip() for line in text.splitlines()}
    # The 4 holds back the short templates, which fit any text.
    shares = {name: len(own & present) / (len(own) + 4) for name, own in _templates().items()}
    return max(shares, key=lambda name: shares[name])


def _read_pipeline(table: Path) -> Pipeline:
    facts = dict(line.split("\t") for line in table.read_text().splitlines())
    status, seconds = facts.pop("status", "unfinished"), facts.pop("seconds", None)
    driver = {name: int(value) for name, value in facts.items()}

    def figure(of_radv: list[str], of_anv: list[str]) -> int | None:
        names = of_radv if "VGPRs" in driver else of_anv
        return sum(driver[name] for name in names) if driver and names else None

    text, spirv = table.with_suffix(".comp").read_text(), table.with_suffix(".spv").read_bytes()
    narrow_loads = None
    if (assembly := table.with_suffix(".s")).exists():
        code = assembly.read_text()
        if "s_endpgm" not in code:
            raise ValueError(f"the driver did not disassemble a pipeline: {code[:200]}")
        narrow_loads = len(re.findall(r"\bds_(?:load|read)_[ui]16", code))
    return Pipeline(
        kernel=f"{_template_of(text)}:{hashlib.sha256(spirv).hexdigest()[:6]}",
        status=status,
        compile_seconds=None if seconds is None else float(seconds),
        cooperative_matrix=_MATRIX_CAPABILITY in spirv,
        instructions=figure(["Instructions"], ["Instruction Count"]),
        spills=figure(["Spilled VGPRs", "Spilled SGPRs"], ["Spill Count"]),
        scratch_bytes=figure(["Scratch size"], ["Scratch Memory Size"]),
        shared_loads_16bit=narrow_loads,
        waves=figure(["Subgroups per SIMD"], []),
        driver=driver,
    )


def record(card: str, arguments: Sequence[str], limit: float, disassemble: bool) -> Recording:
    """A compile of over `limit` CPU seconds ends the run. Only RADV's code can be disassembled."""
    env = cards.environment(card)
    cards.preload(env, cards.shim("recorder"))
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        env.update(
            RECORDER_FOLDER=scratch,
            RECORDER_SECONDS=str(limit),
            RECORDER_ASSEMBLY=str(int(disassemble and card in cards.AMD)),
            MESA_SHADER_CACHE_DISABLE="true",
        )
        for counter in "submits", "waits":
            (folder / counter).touch()
        done = subprocess.run(
            [cards.RML, *arguments],
            env=env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        return Recording(
            pipelines=sorted(map(_read_pipeline, folder.glob("*.tsv")), key=lambda p: p.kernel),
            submits=(folder / "submits").stat().st_size,
            waits=(folder / "waits").stat().st_size,
            rml_status=done.returncode,
            # Mesa's shim prints this for each capability that it does not know.
            rml_output=re.sub(r"DRM_IOCTL_GET_CAP: unhandled .*\n", "", done.stdout),
        )
