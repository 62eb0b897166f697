"""A program outside the checkout, made of the examples in docs/sdk.md."""

import os
import re
import subprocess
import tempfile
import unittest
from collections.abc import Mapping
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["RML_BUILD"])
# Of `./dev`: an old protobuf, and a pkg-config.
HOST_PACKAGES = os.environ.get("RML_HOST_PACKAGES", "")
HOST_PRINTS = "256 beside protobuf 3021012\n"


def example(language: str, word: str) -> str:
    """The one block in that language that has the word."""
    blocks = re.findall(rf"```{language}\n(.*?)```", (CHECKOUT / "docs/sdk.md").read_text(), re.S)
    (block,) = (block for block in blocks if word in block)
    return str(block)


def run(*command: str | Path, cwd: Path | None = None, env: Mapping[str, str] | None = None) -> str:
    """All that it prints, which a failure shows too."""
    result = subprocess.run(
        command, cwd=cwd, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    if result.returncode != 0:
        raise AssertionError(f"{command} returned {result.returncode}:\n{result.stdout}")
    return result.stdout


def build_host(prefix: Path, folder: Path) -> Path:
    """An application that has a protobuf of its own, against the headers in that prefix."""
    options = ["-std=c++17", f"-I{prefix}/include/rml", f"-I{HOST_PACKAGES}/include", "-ldl"]
    options += [f"{HOST_PACKAGES}/lib/libprotobuf.so", f"-Wl,-rpath,{HOST_PACKAGES}/lib"]
    run(os.environ["CXX"], Path(__file__).with_name("host.cpp"), "-o", folder / "host", *options)
    return folder / "host"


class ConsumerTest(unittest.TestCase):
    def setUp(self) -> None:
        self.project = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="my app ")))
        (self.project / "denoise.c").write_text(example("c", "main"))
        (self.project / "CMakeLists.txt").write_text(example("cmake", "find_package"))

    def assert_commands_denoise(self, word: str, sdk: Path, variables: Mapping[str, str]) -> None:
        """Of the shell's example that has the word."""
        variables = {**variables, "SDK": str(sdk), "CMAKE_GENERATOR": "Ninja"}
        printed = run("bash", "-ec", example("sh", word), cwd=self.project, env=variables)
        ((before, after),) = re.findall(r"noise: (\S+) before, (\S+) after", printed)
        self.assertLess(float(after), float(before) / 3)
