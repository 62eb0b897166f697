"""Runs the manual's Python examples, in the order of their page."""

import contextlib
import io
import re
import unittest
from typing import Any

from small_models import ROOT


class ManualTest(unittest.TestCase):
    def test_each_example_prints_what_its_comments_say(self) -> None:
        for page in ("python.md", "onnxruntime.md"):
            with self.subTest(page):
                self.run_page((ROOT / "docs" / page).read_text())

    def run_page(self, text: str) -> None:
        examples = re.findall(r"```python\n(.*?)```", text, re.S)
        self.assertTrue(examples)
        names: dict[str, Any] = {}
        for example in examples:
            with contextlib.chdir(ROOT), contextlib.redirect_stdout(io.StringIO()) as output:
                exec(example, names)
            self.assertEqual(output.getvalue().splitlines(), re.findall("# → (.*)", example))
