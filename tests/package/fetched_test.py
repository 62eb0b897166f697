"""A host with its own protobuf and {fmt} builds the library through FetchContent."""

import os
import sys
import unittest
from pathlib import Path

from consumer import CHECKOUT, HOST_PACKAGES, HOST_PRINTS, ConsumerTest, example, run

from package.binaries import needed_libraries

LISTS = """
cmake_minimum_required(VERSION 3.25)
project(Host CXX)
find_package(Protobuf REQUIRED)
find_package(fmt REQUIRED)
file(WRITE ${{CMAKE_BINARY_DIR}}/own/re2/re2.h "#error This is the host's")
include_directories(${{CMAKE_BINARY_DIR}}/own)
{fetched}
add_executable(host "{source}")
target_compile_features(host PRIVATE cxx_std_17)
target_link_libraries(host PRIVATE RadeonML::RadeonML protobuf::libprotobuf fmt::fmt dl)
"""


@unittest.skipUnless(HOST_PACKAGES and (CHECKOUT / ".git").exists(), "it needs ./dev in a checkout")
class FetchedTest(ConsumerTest):
    def test_it_shares_the_project_and_the_process(self) -> None:
        source = Path(__file__).with_name("host.cpp")
        lists = LISTS.format(fetched=example("cmake", "FetchContent"), source=source)
        (self.project / "CMakeLists.txt").write_text(lists)
        commit = run("git", "rev-parse", "HEAD", cwd=CHECKOUT).strip()
        options = [f"-DRADEONML_URL={CHECKOUT.as_uri()}", f"-DRADEONML_COMMIT={commit}", "-GNinja"]
        run(
            "cmake",
            "-B",
            "build",
            *options,
            f"-DCMAKE_PREFIX_PATH={HOST_PACKAGES};{sys.prefix}",
            cwd=self.project,
        )
        run("ninja", "-C", "build", f"-j{len(os.sched_getaffinity(0))}", cwd=self.project)
        (library,) = self.project.glob("build/**/lib/libRadeonML.so.0")
        self.assertEqual(run(self.project / "build/host", library), HOST_PRINTS)
        self.assertEqual(needed_libraries(library), {})
