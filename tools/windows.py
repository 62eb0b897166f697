"""Writes a Ninja file that compiles the library, rml and tests/windows with MinGW-w64.

The sources and their options are those of a Linux build. Our dependencies are not installed for
Windows, so the library and rml are checked against the headers of that build, and are not linked.
"""

import argparse
import json
import shlex
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
TOOLS = "x86_64-w64-mingw32-"
SYSTEM = ROOT / "src/base/system"
TWINS = {path: SYSTEM / path.name.replace("posix", "windows") for path in SYSTEM.glob("posix*.cpp")}
LINUX_ONLY = {"-fPIC", "-fPIE", "-DRML_LINKS_VULKAN_LOADER"}
WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]
RULES = """
rule compile
  command = $compiler -MD -MF $out.d -MT $out $options $in && touch $out
  depfile = $out.d
  deps = gcc
  description = MinGW $out
rule link
  command = $compiler $in -o $out $options
  description = MinGW $out
"""


def escaped(path: Path | str) -> str:
    return str(path).replace("$", "$$").replace(" ", "$ ")


def step(rule: str, output: str, inputs: list[Path], options: list[str], after: str = "") -> str:
    compiler = TOOLS + ("gcc" if inputs[0].suffix == ".c" else "g++")
    return (
        f"build {escaped(output)}: {rule} {' '.join(map(escaped, inputs))} | {escaped(after)}\n"
        f"  compiler = {compiler}\n  options = {shlex.join(options).replace('$', '$$')}\n"
    )


def options_of(command: str) -> tuple[list[str], Path | None]:
    """A command's options for Windows, and its precompiled header."""
    words = shlex.split(command)[1:]

    def take(option: str) -> Path:
        at = words.index(option)
        words.pop(at)
        return Path(words.pop(at))

    take("-c")
    take("-o")
    header = take("-include") if "-include" in words else None
    return [*(word for word in words if word not in LINUX_ONLY), "-O0", "-Werror"], header


def object_step(source: Path, options: list[str]) -> str:
    output = f"{source.name}.o"
    return step("compile", output, [source], [*options, "-c", "-o", output])


def product_steps(commands: dict[Path, str], build: Path) -> Iterator[str]:
    """Checks each source of the library and of rml."""
    used: set[Path] = set()
    for source, command in commands.items():
        if source.is_relative_to(ROOT / "src") or source.is_relative_to(ROOT / "shaders"):
            options, header = options_of(command)
            stem = str(header.relative_to(build)) if header else ""
            precompiled = stem and f"{stem}.gch"
            twin = TWINS.get(source, source)
            options += ["-fsyntax-only", *(["-include", stem] if header else [])]
            yield step("compile", f"{twin.relative_to(ROOT)}.passed", [twin], options, precompiled)
            used |= {header} if header else set()
    for header in sorted(used):
        options, _ = options_of(commands[Path(f"{header}.cxx")])
        precompiled = f"{header.relative_to(build)}.gch"
        yield step("compile", precompiled, [header], ["-o", precompiled, *options])


def test_steps(commands: dict[Path, str]) -> Iterator[str]:
    """Compiles an application's C and C++, and links the test of windows.cpp."""
    options, _ = options_of(commands[ROOT / "tests/base/system_test.cpp"])
    # Among these are the headers of Vulkan, which one of ours includes.
    folders = [f"-isystem{path}" for flag, path in pairwise(options) if flag == "-isystem"]
    for name, standard in [("wide.c", "c99"), ("wide.cpp", "c++17")]:
        flags = [f"-std={standard}", f"-I{ROOT / 'include'}", *folders, *WARNINGS]
        yield object_step(ROOT / "tests/windows" / name, flags)

    sources = [SYSTEM / "windows.cpp", ROOT / "tests/base/system_test.cpp", ROOT / "tests/main.cpp"]
    for source in sources:
        yield object_step(source, [*options, "-UFMT_SHARED", "-DFMT_HEADER_ONLY"])
    objects = [Path(f"{source.name}.o") for source in sources]
    yield step("link", "system_test.exe", objects, ["-static", "-lshlwapi"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a folder with compile_commands.json")
    parser.add_argument("output", type=Path, help="the folder for build.ninja")
    args = parser.parse_args()

    entries = json.loads((args.build / "compile_commands.json").read_text())
    commands = {Path(entry["file"]): entry["command"] for entry in entries}
    steps = [*product_steps(commands, args.build.absolute()), *test_steps(commands)]
    args.output.mkdir(exist_ok=True)
    (args.output / "build.ninja").write_text("".join([RULES, *steps]))


if __name__ == "__main__":
    main()
