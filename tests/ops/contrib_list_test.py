"""The manual says of each of ONNX Runtime's operators whether it runs, and is right about it."""

import re
import unittest
from pathlib import Path

from onnxruntime.capi.onnxruntime_pybind11_state import get_all_operator_schema

ROOT = Path(__file__).resolve().parents[2]


class ListTest(unittest.TestCase):
    def test_what_has_no_definition_is_named_as_staying_out(self):
        theirs = {each.name for each in get_all_operator_schema() if each.domain == "com.microsoft"}
        tables = "".join(path.read_text() for path in (ROOT / "src/graph/contrib").glob("*.cpp"))
        ours = set(re.findall(r'"(\w+)"', tables))
        section = (ROOT / "docs/semantics.md").read_text().split("### What stays out")[1]
        cells = re.findall(r"^\| (.*?) \|", section.split("\n## ")[0], re.MULTILINE)
        self.assertEqual(theirs & set(re.findall(r"\w+", " ".join(cells))), theirs - ours)


if __name__ == "__main__":
    unittest.main()
