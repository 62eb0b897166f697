"""Runs each C example of the manual, which must compile as C++20 too.

tests/package has those of docs/sdk.md.

c_examples_test.py COMPILER BUILD CUDA_HEADERS VULKAN_HEADERS VULKAN_LOADER
"""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from manual import PAGES, ROOT, examples, write_models
from surroundings import PRELUDE, SCENES

COMPILER, BUILD, CUDA_HEADERS, VULKAN_HEADERS, VULKAN_LOADER = sys.argv[1:]
STAND_IN = f"{BUILD}/cuda-sim"


def run(folder, example, scene):
    outside, inside = (example, "") if scene.is_outside_main else ("", example)
    (folder / "example.c").write_text(
        f"{PRELUDE}\n{outside}\nint main(void) {{\nrmlSetLogCallback(Count, NULL);\n"
        f"{scene.before}\n{inside}\n{scene.after}\nfflush(stdout); _Exit(errors);\n}}\n"
    )
    libraries = [f"{BUILD}/lib/libRadeonML.so", VULKAN_LOADER]
    environment = dict(os.environ)
    if scene.on_cuda:
        libraries.append(f"{STAND_IN}/libcuda.so.1")
        environment["LD_LIBRARY_PATH"] = f"{STAND_IN}:{environment.get('LD_LIBRARY_PATH', '')}"
    headers = [ROOT / "include", CUDA_HEADERS, VULKAN_HEADERS]
    options = [f"-I{path}" for path in headers] + [
        f"-Wl,-rpath,{Path(x).parent}" for x in libraries
    ]
    for language in (
        ["-xc++", "-std=c++20", "-pedantic-errors", "-Wno-unused", "-fsyntax-only", "example.c"],
        ["-std=c99", "example.c", *libraries],
    ):
        subprocess.run([COMPILER, "-Wall", "-Werror", *options, *language], cwd=folder, check=True)
    return subprocess.run("./a.out", cwd=folder, env=environment, check=False).returncode


class ExamplesTest(unittest.TestCase):
    def test_each_example_has_a_scene(self):
        pages = {str(page.relative_to(ROOT)) for page in PAGES} - {"docs/sdk.md"}
        for page in pages:
            self.assertEqual(len(examples(page, "c")), len(SCENES.get(page, [])), page)

    def test_each_example_runs_without_an_error_and_gives_its_result(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        write_models(folder)
        for page, scenes in SCENES.items():
            for example, scene in zip(examples(page, "c"), scenes, strict=True):
                with self.subTest(page=page, example=example):
                    self.assertEqual(run(folder, example, scene), 0)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
