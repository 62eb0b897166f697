"""The zip for Windows works under Wine, from a folder whose name no code page has."""

import json
import os
import re
import shutil
import tempfile
import tomllib
import unittest
from itertools import pairwise
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import onnx
from consumer import BUILD, CHECKOUT, example, run
from onnx import helper, numpy_helper
from PIL import Image
from wine import DEPS, Wine, started_wine, windows_path

from package.binaries import dynamic_symbols
from package.windows_sdk import listed

HERE = Path(__file__).parent
ENVIRONMENT = DEPS / "env"
FRAME = CHECKOUT / "tests/filter/frames/interior"
CC, CXX = "x86_64-w64-mingw32-gcc", "x86_64-w64-mingw32-g++"
WARNINGS = ("-Wall", "-Wextra", "-Wpedantic", "-Werror")
OF_WINDOWS = r"(api-ms-win-crt-.*|advapi32|bcrypt|dbghelp|kernel32|shell32|shlwapi|user32)\.dll"
ONNX_CASES = [
    BUILD / "tests/onnx" / name
    for name in ("node", "simple", "pytorch-converted", "pytorch-operator")
]
OWN_CASES = [
    CHECKOUT / "tests/cases" / name
    for name in ("core", "exports", "field", "networks", "tensorflow", "invalid")
]


def model_of(nodes: list[onnx.NodeProto], **weights: float) -> onnx.ModelProto:
    x, y = (helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [1]) for name in "xy")
    stored = [numpy_helper.from_array(np.float32([value]), name) for name, value in weights.items()]
    return helper.make_model(helper.make_graph(nodes, "g", [x], [y], stored))


class SdkTest(unittest.TestCase):
    wine: Wine
    sdk: Path

    @classmethod
    def setUpClass(cls) -> None:
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        (archive,) = BUILD.glob("RadeonML-*-windows-x86_64.zip")
        shutil.unpack_archive(archive, folder / "é Ж 模型")
        cls.sdk = folder / "é Ж 模型" / archive.stem
        cls.wine = cls.enterClassContext(started_wine(folder / "wine"))

    def setUp(self) -> None:
        self.work = Path(
            self.enterContext(tempfile.TemporaryDirectory(prefix="画 ", dir=self.sdk.parent))
        )

    def rml(self, *words: str | Path) -> str:
        return self.wine.run(self.sdk / "bin/rml.exe", *words, cwd=self.work)

    def rml_for_linux(self, *words: str | Path) -> str:
        return run(BUILD / "bin/rml", *words, cwd=self.work)

    def compile(self, source: Path, *options: str | Path, compiler: str = CC) -> Path:
        program = self.work / f"{source.stem}.exe"
        run(compiler, source, "-o", program, f"-I{self.sdk}/include", *options)
        return program

    def run_client(self, program: Path, *words: str | Path, **variables: str) -> str:
        return self.wine.run(program, *words, WINEPATH=windows_path(self.sdk / "bin"), **variables)

    def assert_denoises(self, program: Path, **variables: str) -> None:
        printed = self.run_client(program, **variables)
        ((before, after),) = re.findall(r"noise: (\S+) before, (\S+) after", printed)
        self.assertLess(float(after), float(before) / 3)

    def assert_cases_pass(self, device: str, least: int, *words: str | Path) -> None:
        excluded = CHECKOUT / "tests/conformance/excluded.txt"
        printed = self.rml("test", *words, "--exclude", excluded, "--device", device)
        self.assertGreaterEqual(int(re.findall(r"(\d+) passed", printed)[-1]), least)

    def test_the_binaries_need_only_windows_and_each_other(self) -> None:
        for binary in (*self.sdk.glob("bin/*.dll"), *self.sdk.glob("bin/*.exe")):
            for name in set(listed("imports", binary)) - {"RadeonML.dll", "OpenImageDenoise.dll"}:
                self.assertRegex(name.lower(), OF_WINDOWS, binary.name)

    def test_each_dll_exports_what_its_twin_for_linux_does(self) -> None:
        provider = "onnxruntime_providers_radeonml"
        for name, folder in {
            "RadeonML": "lib",
            "OpenImageDenoise": "oidn",
            provider: "lib",
        }.items():
            twin = dynamic_symbols("nm", "defined", [BUILD / folder / f"lib{name}.so"])
            self.assertEqual(
                {*listed("exports", self.sdk / f"bin/{name}.dll")}, {name for name, _ in twin}
            )

    def test_no_file_names_the_checkout(self) -> None:
        files = filter(Path.is_file, self.sdk.rglob("*"))
        self.assertEqual([f for f in files if os.fsencode(CHECKOUT) in f.read_bytes()], [])

    def test_what_is_linked_in_has_its_licence(self) -> None:
        for name in (
            "protobuf",
            "glslang",
            "openexr",
            "libtiff",
            "fmt-*",
            "libstdcxx-*",
            "mingw-w64-*-crt-*",
        ):
            self.assertTrue([*self.sdk.glob(f"licences/{name}/*")], name)

    def test_the_backend_tests_pass_on_the_cpu(self) -> None:
        self.assert_cases_pass("cpu", 2200, *ONNX_CASES)

    def test_our_cases_pass_on_the_cpu(self) -> None:
        self.assert_cases_pass("cpu", 100, *OWN_CASES)

    def test_a_part_passes_on_vulkan(self) -> None:
        self.assert_cases_pass("vulkan", 150, *ONNX_CASES, *OWN_CASES, "--shard", "1/12")

    def test_the_headers_bear_the_macros_of_windows(self) -> None:
        self.compile(
            HERE / "wide.c", "-c", "-std=c99", "-isystem", ENVIRONMENT / "include", *WARNINGS
        )
        self.compile(HERE / "wide.cpp", "-c", "-std=c++17", *WARNINGS, compiler=CXX)

    def test_the_system_layer_passes_its_tests(self) -> None:
        sources = (
            CHECKOUT / "tests/main.cpp",
            BUILD / "windows/src/base/librml_base.a",
            BUILD / "windows/librml_fmt.a",
        )
        options = "-std=c++20", f"-I{CHECKOUT}/src", "-isystem", ENVIRONMENT / "include", "-static"
        program = self.compile(
            CHECKOUT / "tests/base/system_test.cpp", *sources, *options, "-lshlwapi", compiler=CXX
        )
        self.assertIn("SUCCESS", self.wine.run(program))

    def test_the_first_program_builds_through_cmake(self) -> None:
        (self.work / "denoise.c").write_text(example("c", "main"))
        (self.work / "CMakeLists.txt").write_text(example("cmake", "find_package"))
        options = f"-DCMAKE_PREFIX_PATH={self.sdk}", "--toolchain", CHECKOUT / "cmake/MinGW.cmake"
        run("cmake", "-GNinja", "-B", "build", *options, cwd=self.work)
        run("ninja", "-C", "build", cwd=self.work)
        for device in ("cpu", "vulkan"):
            self.assert_denoises(self.work / "build/denoise.exe", RML_DEVICE=device)

    def test_a_program_for_open_image_denoise_denoises(self) -> None:
        headers = f"-I{os.environ['RML_OIDN_PACKAGES']}/include"
        self.assert_denoises(
            self.compile(HERE / "oidn_denoise.c", headers, self.sdk / "lib/OpenImageDenoise.lib")
        )

    def test_microsofts_abi_takes_the_import_library(self) -> None:
        target = "--target=x86_64-pc-windows-msvc", "-ffreestanding"
        compiled = self.compile(HERE / "no_runtime.c", "-c", *target, compiler="clang-22").rename(
            self.work / "a.obj"
        )
        (self.work / "kernel32.def").write_text("LIBRARY kernel32.dll\nEXPORTS\nExitProcess")
        run(
            "llvm-dlltool",
            "-m",
            "i386:x86-64",
            "-d",
            "kernel32.def",
            "-l",
            "kernel32.lib",
            cwd=self.work,
        )
        options = "/entry:Start", "/subsystem:console", "/opt:ref", "/out:a.exe", "kernel32.lib"
        run("lld-link", compiled, self.sdk / "lib/RadeonML.lib", *options, cwd=self.work)
        self.assertEqual(self.run_client(self.work / "a.exe"), "")

    def test_a_host_with_odd_modes_loads_a_model_by_a_long_path(self) -> None:
        folder = self.work.joinpath(*["ü" * 60] * 5)
        folder.mkdir(parents=True)
        nodes = [
            helper.make_node("Div", ["a", "b"], ["c"]),
            helper.make_node("Mul", ["x", "c"], ["y"]),
        ]
        onnx.save(
            model_of(nodes, a=1, b=25),
            folder / "模型.onnx",
            save_as_external_data=True,
            location="重み.bin",
            size_threshold=0,
        )
        host = self.compile(HERE / "host.c", "-municode")
        printed = self.wine.run(host, self.sdk / "bin/RadeonML.dll", folder / "模型.onnx")
        wanted = np.float32(1e-38) * (np.float32(1) / np.float32(25))
        self.assertEqual(printed.split(), [f"{wanted.view(np.uint32):08x}"] * 2)

    def test_the_deepest_model_fits_the_stack(self) -> None:
        def nested(levels: int) -> list[onnx.NodeProto]:
            nodes = [helper.make_node("Neg", ["x"], [f"y{levels}"])]
            for level in reversed(range(levels)):
                port = helper.make_tensor_value_info(f"y{level + 1}", onnx.TensorProto.FLOAT, [1])
                other = [helper.make_node("Identity", ["x"], [port.name])]
                branches = {
                    "then_branch": helper.make_graph(nodes, "a", [], [port]),
                    "else_branch": helper.make_graph(other, "b", [], [port]),
                }
                nodes = [helper.make_node("If", ["c"], [f"y{level}" if level else "y"], **branches)]
            return [helper.make_node("Cast", ["x"], ["c"], to=onnx.TensorProto.BOOL), *nodes]

        chain = [
            helper.make_node("Sin", [f"v{i}" if i else "x"], [f"v{i + 1}"]) for i in range(5000)
        ]
        np.save(self.work / "x.npy", np.float32([1]))
        for nodes in (nested(30), [*chain, helper.make_node("Neg", ["v5000"], ["y"])]):
            onnx.save(model_of(nodes), self.work / "m.onnx")
            for device in ("cpu", "host"):
                self.assertIn(
                    "float32[1]",
                    self.rml("run", "m.onnx", "-i", "x.npy", "-o", device, "--device", device),
                )

    def test_an_animation_is_denoised_as_on_linux(self) -> None:
        (self.work / "кадры").mkdir()
        for number in (1, 2, 3):
            shutil.copy(FRAME / "noisy.exr", self.work / f"кадры/f.{number:04}.exr")
        printed = self.rml("denoise", "--temporal", r"кадры\f.####.exr", "-o", r"чисто\f.####.png")
        self.assertIn(r"чисто\f.0003.png", printed)
        self.rml_for_linux(
            "denoise", "--temporal", "кадры/f.####.exr", "-o", "linux/f.####.png", "--device", "cpu"
        )
        ours, wanted = (
            np.asarray(Image.open(self.work / name / "f.0002.png"), int)
            for name in ("чисто", "linux")
        )
        self.assertLessEqual(np.abs(ours - wanted).max(), 1)

    def test_each_picture_format_is_read_and_replaces_a_file(self) -> None:
        Image.open(self.sdk / "samples/picture.png").crop((0, 0, 32, 24)).save(self.work / "0.png")
        names = ["0.png", "1.jpg", "2.tif", "3.exr", "4.png"]
        for source, target in pairwise(names):
            (self.work / target).write_text("old")
            self.rml("upscale", source, "-o", target)
        with Image.open(self.work / "4.png") as last:
            self.assertEqual(last.size, (512, 384))
        self.assertEqual(sorted(path.name for path in self.work.iterdir()), names)

    def test_an_input_is_not_overwritten_under_another_case(self) -> None:
        shutil.copy(FRAME / "noisy.exr", self.work / "a.exr")
        result = self.wine.start(
            self.sdk / "bin/rml.exe", "denoise", "a.exr", "-o", "A.EXR", cwd=self.work
        )
        self.assertIn("--in-place", result.stdout)
        self.assertEqual((self.work / "a.exr").read_bytes(), (FRAME / "noisy.exr").read_bytes())

    def test_names_are_taken_as_on_windows(self) -> None:
        def refusal(*words: str) -> str:
            result = self.wine.start(self.sdk / "bin/rml.exe", "upscale", *words, cwd=self.work)
            self.assertNotEqual(result.returncode, 0)
            return result.stdout

        for name in ("a/f.1.png", "a/f.2.png", "b/F.1.png"):
            (self.work / name).parent.mkdir(exist_ok=True)
            Image.new("RGB", (8, 8)).save(self.work / name)
        self.rml("upscale", r"a\*.png", "-o", "Z:star\\")
        self.rml("upscale", r"a\F.#.PNG", "-o", "numbered\\")
        for folder in ("star", "numbered"):
            self.assertEqual(
                sorted(path.name for path in (self.work / folder).iterdir()), ["f.1.png", "f.2.png"]
            )
        self.assertIn("both", refusal(r"a\f.1.png", r"b\F.1.png", "-o", "clash\\"))
        self.assertIn("holds a quote", refusal(r"a\*.png", "-o", 'my folder"'))
        self.assertIn("not found", refusal(r"a\f.1.png", "-o", r"Q:\absent\a.png"))

    def test_the_wheel_runs_a_model_itself_and_through_onnx_runtime(self) -> None:
        # ONNX Runtime converts a provider's path to the system's code page.
        folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="é ")))
        shutil.unpack_archive(*BUILD.glob("wheel-windows/*-win_amd64.whl"), folder, "zip")
        command = (
            DEPS / "windows/python/python.exe",
            HERE / "use_wheel.py",
            self.sdk / "models/upscale2x.onnx",
        )
        self.assertIn(
            "RadeonMLExecutionProvider", self.wine.run(*command, PYTHONPATH=windows_path(folder))
        )

    def test_a_second_run_finds_its_kernels_in_the_cache(self) -> None:
        def entries() -> dict[Path, int]:
            return {path: path.stat().st_ino for path in cache.rglob("*") if path.is_file()}

        cache = self.work / "cache"
        command = (
            self.sdk / "bin/rml.exe",
            "test",
            OWN_CASES[0] / "detection_head",
            "--device",
            "vulkan",
        )
        self.wine.run(*command, RML_CACHE_DIR=windows_path(cache))
        first = entries()
        self.assertNotIn("warning", self.wine.run(*command, RML_CACHE_DIR=windows_path(cache)))
        self.assertTrue(first)
        self.assertEqual(entries(), first)

    def test_the_add_on_carries_a_program_that_denoises(self) -> None:
        with ZipFile(self.sdk / "blender/radeonml_blender.zip") as archive:
            archive.extractall(self.work)
        folder = self.work / "radeonml_render"
        self.assertEqual(
            tomllib.loads((folder / "blender_manifest.toml").read_text())["platforms"],
            ["windows-x64"],
        )
        words = ["denoise", windows_path(FRAME / "noisy.exr"), "-o", "чисто.exr"]
        words += [
            word
            for guide in ("albedo", "normal")
            for word in (f"--{guide}", windows_path(FRAME / f"{guide}.exr"))
        ]
        script = f"import program; [*program.run(*{json.dumps(words)}, doing='')]"
        self.wine.run(DEPS / "windows/python/python.exe", "-c", script, cwd=folder)
        self.assertTrue((folder / "чисто.exr").is_file())
