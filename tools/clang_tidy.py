"""Runs clang-tidy on the files that have not passed as they are."""

import functools
import hashlib
import json
import shlex
import shutil
import subprocess
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


@functools.cache
def file_digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _llvm() -> Path:
    return Path(shutil.which("clang-tidy") or "").resolve().parents[1]


def _write_prefix_header(original: Path, words: list[str], folder: Path) -> Path:
    """Keeps the libraries' headers of one that CMake precompiles, since ours are to be checked.
    Commands get the same file if Clang lets them share its precompiled form."""
    lines = [line for line in original.read_text().splitlines() if line.startswith("#include <")]
    options = [word for word in words if word.startswith(("-f", "-m", "-O", "-std", "-pthread"))]
    header = folder / f"{hashlib.sha256(str([lines, options]).encode()).hexdigest()[:16]}.hpp"
    header.write_text("".join(f"{line}\n" for line in lines))
    return header


def write_database(build: Path, files: list[Path]) -> Path:
    """Copies the compile commands of `files`, in a form that Clang accepts."""
    folder = build / "lint"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    entries = json.loads((build / "compile_commands.json").read_text())
    entries = [entry for entry in entries if Path(entry["file"]) in files]
    # Left alone, clang-scan-deps looks for Clang's own headers beside GCC.
    resources = max(_llvm().glob("lib/clang/*"))
    for entry in entries:
        words = shlex.split(entry["command"])
        words = [
            str(_write_prefix_header(Path(word), words, folder)) if "/cmake_pch." in word else word
            for word in words
        ]
        # The warning options are GCC's, and GCC enforces them.
        entry["command"] = shlex.join([*words, "-w", f"-resource-dir={resources}"])
    database = folder / "compile_commands.json"
    database.write_text(json.dumps(entries))
    return database


def fingerprints(database: Path) -> dict[Path, str]:
    """For each compiled file, a digest of everything that clang-tidy's verdict depends on."""
    inputs: dict[Path, list[str]] = defaultdict(list)
    for entry in json.loads(database.read_text()):
        inputs[Path(entry["file"])].append(entry["command"])

    scan = ["clang-scan-deps", "--format=experimental-full", f"--compilation-database={database}"]
    # A file that cannot be scanned is left out of the answer. clang-tidy then fails on it too.
    for unit in json.loads(subprocess.run(scan, capture_output=True).stdout)["translation-units"]:
        for command in unit["commands"]:
            source = Path(command["input-file"])
            configs = filter(Path.exists, (folder / ".clang-tidy" for folder in source.parents))
            files = [*configs, *map(Path, command["file-deps"])]
            inputs[source] += [f"{file} {file_digest(file)}" for file in files]

    version = subprocess.check_output(["clang-tidy", "--version"], text=True)
    return {
        source: hashlib.sha256("\n".join([version, *sorted(lines)]).encode()).hexdigest()
        for source, lines in inputs.items()
    }


def _precompilations(database: Path, files: list[Path]) -> list[list[str]]:
    """Commands for the prefix headers of `files`. Clang finds each result beside its header."""
    commands = {}
    clang = _llvm() / "bin" / f"clang-{max(_llvm().glob('lib/clang/*')).name}"
    for entry in json.loads(database.read_text()):
        compiler, *words = shlex.split(entry["command"])
        if Path(entry["file"]) not in files or "-include" not in words:
            continue
        header = words[words.index("-include") + 1]
        for option in ("-include", "-o", "-c"):
            del words[words.index(option) : words.index(option) + 2]
        # As clang-tidy does, it takes the standard library that lies beside the command's compiler.
        like_tidy = ["--no-default-config", "-ccc-install-dir", str(Path(compiler).parent)]
        output = ["-fpch-instantiate-templates", "-xc++-header", header, "-o", f"{header}.pch"]
        commands[header] = [str(clang), *like_tidy, *words, *output]
    return list(commands.values())


def tidy(database: Path, passed: Path, jobs: int) -> bool:
    """Runs clang-tidy on the files whose fingerprint is not yet in `passed`."""
    passed.mkdir(parents=True, exist_ok=True)
    stamps = {file: passed / key for file, key in fingerprints(database).items()}
    changed = [file for file, stamp in stamps.items() if not stamp.exists()]
    print(f"clang-tidy: {len(changed)} of {len(stamps)} files to check", flush=True)

    def check(file: Path) -> bool:
        command = ["clang-tidy", "--quiet", f"-p={database.parent}", str(file)]
        result = subprocess.run(command, capture_output=True, text=True)
        if result.returncode == 0:
            stamps[file].touch()
        else:
            print(result.stdout + result.stderr, flush=True)
        return result.returncode == 0

    with ThreadPoolExecutor(jobs) as pool:
        list(pool.map(subprocess.check_call, _precompilations(database, changed)))
        return all(list(pool.map(check, changed)))
