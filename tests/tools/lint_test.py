"""clang-tidy skips a file only while nothing that it depends on has changed."""

import json
import shlex
import tempfile
import unittest
from pathlib import Path

import lint

CLEAN = "inline int* Null() { return 0; }  // NOLINT\n"


class TidyTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="a folder ")))
        self.source = self.folder / "main.cpp"
        self.source.write_text('#include <stddef.h>\n#include "null.h"\ntypedef int Number;\n')
        (self.folder / "null.h").write_text(CLEAN)
        self.enable("modernize-use-nullptr")
        precompiled = ["-include", f"{self.folder}/cmake_pch.hxx"]
        command = shlex.join(["g++", *precompiled, "-c", str(self.source)])
        entry = {"directory": str(self.folder), "command": command, "file": str(self.source)}
        (self.folder / "compile_commands.json").write_text(json.dumps([entry]))

    def enable(self, check: str) -> None:
        config = {"Checks": f"-*,{check}", "WarningsAsErrors": "*", "HeaderFilterRegex": "null"}
        (self.folder / ".clang-tidy").write_text(json.dumps(config))

    def passes(self) -> bool:
        lint.file_digest.cache_clear()
        database = lint.write_database(self.folder, [self.source])
        return lint.tidy(database, self.folder / "passed", jobs=1)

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
