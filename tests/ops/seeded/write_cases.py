"""Writes the cases of one module of this folder: write_cases.py MODULE FOLDER."""

import importlib
import inspect
import shutil
import sys
from pathlib import Path

from suite import Suite


def main(module_name: str, folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    module = importlib.import_module(module_name)
    for name, function in inspect.getmembers(module, inspect.isfunction):
        if function.__module__ == module_name and not name.startswith("_"):
            function(Suite(folder / name))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
