"""Installs what only the benchmark needs into .deps/, when it is first needed."""

import subprocess
import sys
import venv
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from .results import BenchmarkError, PeerError

CHECKOUT = Path(__file__).parents[2]


@dataclass(frozen=True)
class Environment:
    """Packages from PyPI, over this Python."""

    name: str
    packages: tuple[str, ...]
    # Those whose dependencies serve parts that we do not use.
    bare_packages: tuple[str, ...] = ()

    @property
    def folder(self) -> Path:
        return CHECKOUT / ".deps" / "peers" / self.name

    def program(self, name: str) -> Path:
        if not self._is_installed:
            raise PeerError("it could not be installed")
        return self.folder / name

    @cached_property
    def _is_installed(self) -> bool:
        """It is made afresh unless its stamp is of these packages. One run tries that once."""
        stamp = self.folder / ".installed"
        wanted = "\n".join([str(self.folder), *self.packages, *self.bare_packages])
        if stamp.exists() and stamp.read_text() == wanted:
            return True
        print(f"bench: installing from PyPI into {self.folder}", file=sys.stderr)
        venv.create(self.folder, clear=True, symlinks=True, with_pip=True)
        if not (self._pip(self.packages) and self._pip(self.bare_packages, "--no-deps")):
            return False
        stamp.write_text(wanted)
        return True

    def _pip(self, packages: tuple[str, ...], *options: str) -> bool:
        command = [str(self.folder / "bin/python"), "-m", "pip", "install", "--quiet", *options]
        return not packages or not subprocess.call([*command, *packages], stdout=sys.stderr)


VULKAN_PEERS = Environment(
    "vulkan",
    ("numpy==2.4.6", "onnxruntime==1.32.0", "onnxruntime-ep-webgpu==0.5.0"),
    ("ncnn==1.0.20261020", "pnnx==20261020"),
)
PYTORCH = Environment("pytorch", ("numpy==2.4.6", "torch==2.16.0"))


def _run_function(*words: str) -> bool:
    """One of tools/dev/bench.sh, in a shell of its own."""
    script = 'root=$0; source "$root/tools/dev/bench.sh"; "$@"'
    return not subprocess.call(["bash", "-euc", script, str(CHECKOUT), *words], stdout=sys.stderr)


def full_size_model(name: str) -> Path:
    """The file that `./dev full-size` checks."""
    path = CHECKOUT / "build" / "full-size" / name / "model.onnx"
    if not path.exists() and not _run_function("export_full_size", name, str(path.parent)):
        raise BenchmarkError(f"{name} could not be exported")
    return path


def open_image_denoise() -> Path:
    """Its library, which ./dev installs for the weights."""
    return CHECKOUT / ".deps/peers/oidn/lib/libOpenImageDenoise.so.2"
