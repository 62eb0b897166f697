"""Runs programs for Windows under the Wine of ./dev, in a prefix and on a display of their own."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

DEPS = Path(os.environ["RML_DEPS"])
PROGRAMS = DEPS / "wine/usr/lib/wine"


def windows_path(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


class Wine:
    def __init__(self, prefix: Path, display: str) -> None:
        libraries = f"{os.environ['LD_LIBRARY_PATH']}:{DEPS}/wine/usr/lib/x86_64-linux-gnu"
        self.variables = {
            # The library for Windows would take a path for Linux as one on its current drive.
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("RML_", "PYTHON"))
        } | {
            "DISPLAY": display,
            "LC_ALL": "C.UTF-8",
            "LD_LIBRARY_PATH": libraries,
            "WINEDEBUG": "-all",
            # It would offer to download .NET and a browser, and hold a crash in a debugger.
            "WINEDLLOVERRIDES": "mscoree,mshtml,winedbg.exe=d",
            "WINEPREFIX": str(prefix),
        }

    def start(
        self, *words: str | Path, cwd: Path | None = None, **variables: str
    ) -> "subprocess.CompletedProcess[str]":
        """Paths become those of Windows. All that it prints is in `stdout`."""
        command = [windows_path(word) if isinstance(word, Path) else word for word in words]
        return subprocess.run(
            [PROGRAMS / "wine64", *command],
            cwd=cwd,
            env=self.variables | variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )

    def run(self, *words: str | Path, cwd: Path | None = None, **variables: str) -> str:
        result = self.start(*words, cwd=cwd, **variables)
        if result.returncode != 0:
            raise AssertionError(f"{words} returned {result.returncode}:\n{result.stdout[-6000:]}")
        return result.stdout


@contextmanager
def started_wine(prefix: Path) -> Iterator[Wine]:
    command = [str(DEPS / "xvfb/bin/Xvfb"), "-displayfd", "1", "-nolisten", "tcp"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as display:
        wine = Wine(prefix, f":{display.stdout.readline().strip()}")
        server = PROGRAMS / "wineserver"
        try:
            prefix.mkdir(exist_ok=True)
            # Its services outlive each program, so they must not inherit a pipe that we read.
            quietly = {
                "env": wine.variables,
                "stdout": subprocess.DEVNULL,
                "stderr": subprocess.DEVNULL,
            }
            subprocess.run([server, "--persistent"], check=True, **quietly)
            subprocess.run([PROGRAMS / "wine64", "winecfg", "-v", "win10"], check=True, **quietly)
            yield wine
        finally:
            subprocess.run([server, "--kill"], env=wine.variables)
            display.terminate()
