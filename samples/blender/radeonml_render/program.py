"""Runs the `rml` that the add-on carries. A faulty driver then cannot take Blender down with it."""

import json
import os
import subprocess
import tempfile
from collections.abc import Generator
from pathlib import Path

RML = Path(__file__).with_name("bin") / ("rml.exe" if os.name == "nt" else "rml")
# On Windows, a program would otherwise open a console over Blender.
NO_WINDOW = getattr(subprocess, "CREATE_NO_WINDOW", 0)


class Error(Exception):
    pass


def run(*words: str | Path, doing: str) -> Generator[str, None, list[str]]:
    """Yields `doing` while it runs, and returns its notes. Closing it stops the program."""
    if not os.access(RML, os.X_OK):  # Blender unpacks a zip without its permissions.
        RML.chmod(0o755)
    with tempfile.TemporaryFile() as report, tempfile.TemporaryFile() as log:
        command = [RML, *words, "--json"]
        with subprocess.Popen(
            command, stdout=report, stderr=log, creationflags=NO_WINDOW
        ) as process:
            try:
                while not _ends_soon(process):
                    yield doing
            finally:
                process.kill()
        log.seek(0)
        report.seek(0)
        if process.returncode != 0:
            said = log.read().decode(errors="replace").strip()
            raise Error(said or f"rml ended with the status {process.returncode}")
        frames = json.load(report)["frames"]
    return list(dict.fromkeys(note for frame in frames for note in frame.get("notes", ())))


def _ends_soon(process: "subprocess.Popen[bytes]") -> bool:
    try:
        process.wait(0.1)
    except subprocess.TimeoutExpired:
        return False
    return True
