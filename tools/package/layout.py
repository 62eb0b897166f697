"""What the SDKs of all systems have in common."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from package.pages import fit_pages


def files_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file() and not path.is_symlink())


def install(build: Path, root: Path, first_steps: str) -> None:
    """Installs into `root`. `first_steps` names the page here that the README begins with."""
    command = ["cmake", "--install", str(build), "--prefix", str(root)]
    subprocess.run(command, check=True, stdout=subprocess.PIPE)
    # What a reader looks for first goes to the top.
    for entry in (root / "share/RadeonML").iterdir():
        entry.rename(root / entry.name)
    shutil.rmtree(root / "share")
    fit_pages(root, Path(__file__).with_name(first_steps))
    shutil.copytree(root / "models/oidn", root / "licences/oidn-weights")


@contextmanager
def staging(root: Path, name: str) -> Iterator[Path]:
    """Gives a path of that name to pack into, which replaces `root` only if all goes well."""
    root.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=root.parent) as scratch:
        staged = Path(scratch).resolve() / name
        yield staged
        shutil.rmtree(root, ignore_errors=True)
        staged.rename(root)


def report(root: Path, archive: Path, remark: str = "") -> None:
    size = sum(path.stat().st_size for path in files_in(root))
    print(f"packed {root}: {size / 2**20:.1f} MiB{remark}", file=sys.stderr)
    print(f"packed {archive}: {archive.stat().st_size / 2**20:.1f} MiB", file=sys.stderr)
