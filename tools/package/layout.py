"""What the SDKs of all systems have in common."""

import shutil
import subprocess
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
