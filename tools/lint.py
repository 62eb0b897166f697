"""Checks or reformats the project's C, C++ and Python. ./dev lint and ./dev format run it."""

import argparse
import subprocess
import sys
from pathlib import Path

import includes
from clang_tidy import tidy, write_database

ROOT = Path(__file__).resolve().parents[1]
FOLDERS = ["include", "samples", "shaders", "src", "tests", "tools"]
SUFFIXES = {".c", ".cpp", ".h", ".hpp"}


def sources() -> list[Path]:
    paths = (path for folder in FOLDERS for path in (ROOT / folder).rglob("*"))
    return sorted(path for path in paths if path.suffix in SUFFIXES)


def succeeds(*command: str | Path) -> bool:
    return subprocess.run(command, cwd=ROOT).returncode == 0


def includes_are_in_order(root: Path) -> bool:
    problems = list(includes.problems(root))
    for problem in problems:
        print(problem, flush=True)
    return not problems


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("format")
    check = commands.add_parser("check")
    check.add_argument("build", type=Path, help="a folder with compile_commands.json")
    check.add_argument("--passed", type=Path, required=True, help="where to remember clean files")
    check.add_argument("--jobs", type=int, default=1)
    args = parser.parse_args()

    if args.command == "format":
        results = {
            "clang-format": succeeds("clang-format", "-i", *sources()),
            "ruff check": succeeds("ruff", "check", "--select=I", "--fix"),
            "ruff format": succeeds("ruff", "format"),
        }
    else:
        results = {
            "clang-format": succeeds("clang-format", "--dry-run", "--Werror", *sources()),
            "ruff check": succeeds("ruff", "check"),
            "ruff format": succeeds("ruff", "format", "--check"),
            "includes": includes_are_in_order(ROOT),
            "mypy": succeeds("mypy"),
            "clang-tidy": tidy(write_database(args.build, sources()), args.passed, args.jobs),
        }
    if failed := [tool for tool, success in results.items() if not success]:
        sys.exit(f"failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
