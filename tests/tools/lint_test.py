"""clang-tidy skips only a file that cannot have changed, and includes point one way."""

import json
import os
import shlex
import tempfile
import unittest
from pathlib import Path

import clang_tidy
import includes
import lint

CLEAN = "inline int* Null() { return 0; }  // NOLINT\n"


class TidyTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="a folder ")))
        self.source = self.folder / "main.cpp"
        self.source.write_text('#include <stddef.h>\n#include "null.h"\ntypedef int Number;\n')
        (self.folder / "null.h").write_text(CLEAN)
        self.enable("modernize-use-nullptr")
        # If null.h were precompiled too, it would count as a system header, and go unchecked.
        prefix = self.folder / "cmake_pch.hxx"
        prefix.write_text('#pragma GCC system_header\n#include <cstddef>\n#include "null.h"\n')
        words = [os.environ.get("CXX", "g++"), "-include", str(prefix), "-o", "main.o"]
        command = shlex.join([*words, "-c", str(self.source)])
        entry = {"directory": str(self.folder), "command": command, "file": str(self.source)}
        (self.folder / "compile_commands.json").write_text(json.dumps([entry]))

    def enable(self, check: str) -> None:
        config = {"Checks": f"-*,{check}", "WarningsAsErrors": "*", "HeaderFilterRegex": "null"}
        (self.folder / ".clang-tidy").write_text(json.dumps(config))

    def passes(self) -> bool:
        clang_tidy.file_digest.cache_clear()
        database = clang_tidy.write_database(self.folder, [self.source])
        return clang_tidy.tidy(database, self.folder / "passed", jobs=1)

    def marks(self) -> dict[Path, int]:
        return {mark: mark.stat().st_mtime_ns for mark in (self.folder / "passed").iterdir()}

    def test_an_unchanged_file_is_not_checked_again(self) -> None:
        self.assertTrue(self.passes())
        marks = self.marks()
        self.assertEqual(len(marks), 1)
        self.assertTrue(self.passes())
        self.assertEqual(self.marks(), marks)

    def test_a_changed_comment_in_a_header_is_noticed_and_a_failure_is_not_remembered(self) -> None:
        self.assertTrue(self.passes())
        (self.folder / "null.h").write_text(CLEAN.replace("NOLINT", ""))
        self.assertFalse(self.passes())
        self.assertFalse(self.passes())

    def test_a_missing_header_fails(self) -> None:
        self.assertTrue(self.passes())
        (self.folder / "null.h").unlink()
        self.assertFalse(self.passes())

    def test_a_new_check_is_noticed(self) -> None:
        self.assertTrue(self.passes())
        self.enable("modernize-use-using")
        self.assertFalse(self.passes())


class IncludesTest(unittest.TestCase):
    def problems(self, files: dict[str, str]) -> list[str]:
        """Of a tree whose files each include the headers given, which spaces set apart."""
        root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for name, headers in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text("".join(f"#include {one}\n" for one in headers.split()))
        problems = list(includes.problems(root))
        self.assertEqual(lint.includes_are_in_order(root), not problems)
        return problems

    def test_a_file_may_include_its_own_layer_and_all_below(self) -> None:
        files = {
            "src/api/a.cpp": '<vector> <fmt/format.h> "api/a.h" "ir/a.h" "RadeonML.h"',
            "src/base/system/posix.cpp": "<unistd.h> <sys/mman.h>",
            "src/cli/a.cpp": '"base/error.h" "RadeonML_tools.h"',
            "src/frontend/a.cpp": '<onnx/onnx_pb.h> "frontend/graph.pb.h"',
            "include/rml/RadeonML.h": '"../RadeonML.h"',
            "include/RadeonML.h": "<stdint.h>",
        }
        self.assertEqual(self.problems(files), [])

    def test_an_include_that_points_up_or_sideways_is_named(self) -> None:
        for file, header, reason in [
            ("src/ir/a.h", "ops/node.h", "ops is not below ir"),
            ("src/ops/ml/a.cpp", "device/device.h", "device is not below ops"),
            ("src/passes/a.cpp", "graph/graph.h", "graph is not below passes"),
            ("src/runtime/a.h", "ir/tensor.h", "ir is not below runtime"),
            ("src/runtime/a.h", "graph/graph.h", "graph is not below runtime"),
            ("src/ir/a.h", "RadeonML.h", "rml is not below ir"),
            ("src/cli/a.cpp", "api/handles.h", "api is not below cli"),
            ("src/cli/a.cpp", "graph/graph.h", "graph is not below cli"),
            ("src/base/system/a.cpp", "ir/expr.h", "ir is not below base"),
            ("include/RadeonML.h", "base/error.h", "base is not below rml"),
        ]:
            for spelling in [f'"{header}"', f"<{header}>"]:
                expected = f"{file}: includes {header}, but {reason}"
                self.assertEqual(self.problems({file: spelling}), [expected])

    def test_a_relative_path_hides_nothing(self) -> None:
        (problem,) = self.problems({"src/ir/a.cpp": '"../ops/node.h"', "src/ops/node.h": ""})
        self.assertIn("ops is not below ir", problem)

    def test_only_the_front_ends_see_protobuf_and_onnx(self) -> None:
        for header in ["<onnx/onnx_pb.h>", "<google/protobuf/message.h>", '"frontend/graph.pb.h"']:
            (problem,) = self.problems({"src/ops/a.cpp": header})
            self.assertIn("only src/frontend/", problem)

    def test_protobuf_is_followed_through_the_front_ends_headers(self) -> None:
        files = {
            "src/api/a.cpp": '"frontend/outer.h"',
            "src/frontend/outer.h": '"frontend/inner.h"',
            "src/frontend/inner.h": '"frontend/outer.h" <onnx/onnx_pb.h>',
        }
        expected = "src/api/a.cpp: includes frontend/outer.h, which brings in protobuf or ONNX"
        self.assertEqual(self.problems(files), [expected])

    def test_only_the_system_folder_sees_a_systems_headers(self) -> None:
        for header in ["<unistd.h>", "<windows.h>", "<sys/stat.h>", '"dlfcn.h"']:
            (problem,) = self.problems({"src/base/log.cpp": header})
            self.assertIn("only src/base/system/", problem)

    def test_a_new_folder_must_be_given_a_place(self) -> None:
        (problem,) = self.problems({"src/extras/a.cpp": "<vector>"})
        self.assertIn("no place among the layers", problem)
