"""The archive, unpacked elsewhere, serves a program that has nothing else of ours."""

import os
import platform
import re
import shutil
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np
from consumer import (
    BUILD,
    CHECKOUT,
    HOST_PACKAGES,
    HOST_PRINTS,
    ConsumerTest,
    build_host,
    example,
    run,
)

from package.binaries import build_setting, dynamic_symbols, needed_libraries, newest_version

ENVIRONMENT = Path(sys.prefix)


@unittest.skipUnless(HOST_PACKAGES, "only the dependencies of ./dev can be bundled")
class SdkTest(ConsumerTest):
    sdk: Path
    host: Path
    variables: dict[str, str]

    @classmethod
    def setUpClass(cls) -> None:
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory(prefix="an sdk ")))
        options = ["--environment", str(ENVIRONMENT), "--output", str(folder)]
        run(sys.executable, "-B", "-m", "package.sdk", BUILD, *options)
        shutil.rmtree(folder / "package")
        run("tar", "-xf", *folder.glob("*.tar.gz"), cwd=folder)
        (cls.sdk,) = filter(Path.is_dir, folder.iterdir())

        # A user's tools, under the names that the manual calls them by, and a driver.
        tools = folder / "tools"
        tools.mkdir()
        (tools / "pkg-config").symlink_to(f"{HOST_PACKAGES}/bin/pkgconf")
        for name, program in {"cc": os.environ["CC"], "cmake": "cmake", "ninja": "ninja"}.items():
            (tools / name).write_text(f'#!/bin/sh\nexec "{shutil.which(program)}" "$@"\n')
            (tools / name).chmod(0o755)
        kept = ("CC", "CXX", "VK_ADD_DRIVER_FILES", "MESA_SHADER_CACHE_DIR")
        cls.variables = {name: os.environ[name] for name in kept}
        cls.variables |= {"PATH": f"{tools}:{os.defpath}", "RML_CACHE_MB": "0"}
        # It holds only a libstdc++, for a system whose own is too old.
        cls.variables["LD_LIBRARY_PATH"] = os.environ["LD_LIBRARY_PATH"]

        cls.host = build_host(cls.sdk, folder)

    def binaries(self) -> list[Path]:
        bundled = sorted(self.sdk.glob("lib/radeonml/*.so*"))
        return [self.sdk / "bin/rml", self.sdk / "lib/libRadeonML.so.0", *bundled]

    def assert_host_works(self, **variables: str) -> None:
        printed = run(self.host, self.sdk / "lib/libRadeonML.so.0", env=self.variables | variables)
        self.assertEqual(printed, HOST_PRINTS)

    def test_a_program_builds_through_cmake(self) -> None:
        self.assert_commands_denoise("CMAKE_PREFIX_PATH", self.sdk, self.variables)

    def test_a_program_builds_through_pkg_config(self) -> None:
        self.assert_commands_denoise("pkg-config", self.sdk, self.variables)

    def test_the_samples_build_on_their_own(self) -> None:
        libpng = f"-DPNG_ROOT={ENVIRONMENT}", f"-DZLIB_ROOT={ENVIRONMENT}"
        run("cmake", "-GNinja", "-S", self.sdk / "samples", "-B", self.project, *libpng)
        run("cmake", "--build", self.project, "--parallel", "2")
        files = self.sdk / "models/upscale2x.onnx", self.sdk / "samples/picture.png", "out.png"
        printed = run(
            self.project / "samples/upscale", *files, cwd=self.project, env=self.variables
        )
        ((network, bicubic),) = re.findall(r"PSNR +(\S+) dB \(bicubic: (\S+) dB", printed)
        self.assertGreater(float(network), float(bicubic))

    def test_a_shipped_plugin_needs_nothing_outside_its_folder(self) -> None:
        variables = self.variables | {"SDK": str(self.sdk)}
        run("bash", "-ec", example("sh", "$ORIGIN"), cwd=self.project, env=variables)
        folder = (self.project / "plugin").rename(self.project / "shipped")
        for path in needed_libraries(folder / "denoise.so").values():
            self.assertTrue(path.resolve().is_relative_to(folder.resolve()), path)
        # The host names it by a relative path, and then changes its folder.
        host = "import ctypes, os; x = ctypes.CDLL('shipped/denoise.so'); os.chdir('/'); x.main()"
        command = sys.executable, "-c", host
        self.assertIn("noise: ", run(*command, cwd=self.project, env=self.variables))

        (folder / "radeonml/weights/rt_hdr.tza").write_bytes(b"")
        with self.assertRaisesRegex(AssertionError, "rt_hdr.tza is damaged"):
            run(*command, cwd=self.project, env=self.variables)
        shutil.rmtree(folder / "radeonml/weights")
        with self.assertRaisesRegex(AssertionError, r"shipped/radeonml/weights/\*.tza is missing"):
            run(*command, cwd=self.project, env=self.variables)
        printed = run(self.host, folder / "libRadeonML.so.0", env=self.variables)
        self.assertIn("beside protobuf", printed)

    def test_a_copy_of_the_drop_in_stands_alone(self) -> None:
        run("cp", "-RL", self.sdk / "oidn", self.project)
        program = self.project / "oidn/oidnDenoise"
        for path in needed_libraries(program).values():
            self.assertTrue(path.is_relative_to(self.project), path)
        frame = CHECKOUT / "tests/filter/frames/interior/noisy.exr"
        run(program, "--hdr", frame, "-o", "clean.pfm", cwd=self.project, env=self.variables)
        self.assertTrue((self.project / "clean.pfm").is_file())

        # Weights that no frame needs may be left out.
        for file in self.project.glob("oidn/radeonml/weights/*_*_*.tza"):
            file.unlink()
        shutil.copy(self.sdk / "bin/rml", self.project / "rml")
        variables = self.variables | {
            "LD_LIBRARY_PATH": f"oidn:oidn/radeonml:{os.environ['LD_LIBRARY_PATH']}"
        }
        run("./rml", "denoise", frame, "-o", "clean.exr", cwd=self.project, env=variables)
        exports = dynamic_symbols("nm", "defined", [self.sdk / "oidn/libOpenImageDenoise.so.2"])
        intels = Path(os.environ["RML_OIDN_PACKAGES"]) / "lib/libOpenImageDenoise.so.2"
        theirs = {x for x in dynamic_symbols("nm", "defined", [intels]) if x[0].startswith("oidn")}
        self.assertEqual(exports, theirs)

    def test_the_readme_starts_with_commands_that_the_archive_has(self) -> None:
        commands = (self.sdk / "README.md").read_text().split("```")[1].removeprefix("sh")
        for name in ("bin", "samples"):
            (self.project / name).symlink_to(self.sdk / name)
        run("bash", "-ec", commands, cwd=self.project, env=self.variables)
        self.assertTrue((self.project / "large.png").exists())

    def test_each_link_of_the_manual_has_its_file(self) -> None:
        for page in (*self.sdk.glob("*.md"), *self.sdk.glob("*/*.md")):
            for file in re.findall(r"\]\((?!http)([^)#\s]+)[^)\s]*\)", page.read_text()):
                self.assertTrue((page.parent / file).exists(), f"{page.name} links to {file}")

    def test_rml_runs_cases(self) -> None:
        case = CHECKOUT / "tests/cases/core/detection_head"
        printed = run(self.sdk / "bin/rml", "test", case, "--device", "vulkan", env=self.variables)
        self.assertIn("1 passed", printed)

    def test_rml_reads_an_npz_file_without_openssl(self) -> None:
        model = CHECKOUT / "tests/cases/field/initializers_listed_as_inputs/model.onnx"
        np.savez_compressed(self.project / "x.npz", x=np.ones((2, 4), np.float32))
        command = self.sdk / "bin/rml", "run", model, "-i", "x.npz", "-o", "out"
        printed = run(*command, "--device", "host", cwd=self.project, env=self.variables)
        self.assertIn("float32[2, 4]", printed)
        self.assertEqual([*self.sdk.glob("lib/radeonml/libcrypto*")], [])

    def test_the_library_has_the_version_of_the_package(self) -> None:
        version = build_setting(BUILD, "CMAKE_PROJECT_VERSION")
        header = (self.sdk / "include/rml/RadeonML_ext.h").read_text()
        self.assertIn(f"RML_HEADER_VERSION RML_MAKE_VERSION({version.replace('.', ', ')})", header)

    def test_a_host_with_an_old_protobuf_opens_it_again_and_again(self) -> None:
        self.assert_host_works(RML_DEVICE="vulkan")

    def test_the_same_holds_on_the_cpu(self) -> None:
        self.assert_host_works(RML_DEVICE="cpu")

    def test_the_same_holds_on_cuda(self) -> None:
        search = f"{BUILD}/cuda-sim:{self.variables['LD_LIBRARY_PATH']}"
        self.assert_host_works(RML_DEVICE="cuda", LD_LIBRARY_PATH=search, PATH=os.environ["PATH"])

    def test_it_denoises_with_no_driver_and_no_option(self) -> None:
        frame = CHECKOUT / "tests/filter/frames/interior/noisy.exr"
        no_driver = self.variables | {"VK_DRIVER_FILES": str(self.project / "none.json")}
        del no_driver["VK_ADD_DRIVER_FILES"]
        command = self.sdk / "bin/rml", "denoise", frame, "-o", "clean.exr", "--json"
        printed = run(*command, cwd=self.project, env=no_driver | {"CUDA_VISIBLE_DEVICES": ""})
        self.assertIn('"selector": "cpu"', printed)
        self.assertTrue((self.project / "clean.exr").is_file())

    def test_a_host_may_have_other_releases_of_all_that_is_linked_in(self) -> None:
        # LD_PRELOAD cannot take a path with a space. ONNX Runtime has its own ONNX and protobuf.
        search = f"{ENVIRONMENT}/lib"
        preload = "libonnxruntime.so libglslang.so libfmt.so libvulkan.so.1"
        command = self.sdk / "bin/rml", "test", CHECKOUT / "tests/cases/core/detection_head"
        variables = self.variables | {"LD_LIBRARY_PATH": search, "LD_PRELOAD": preload}
        printed = run(*command, env=variables)
        self.assertNotIn("cannot be preloaded", printed)
        self.assertIn("1 passed", printed)

    def test_packed_on_debian_12_it_needs_the_glibc_that_the_manual_says(self) -> None:
        if platform.freedesktop_os_release().get("VERSION_CODENAME") != "bookworm":
            self.skipTest("the manual's versions are those of an archive packed on Debian 12")
        row = f"| glibc | {newest_version(self.binaries(), 'GLIBC')} |"
        self.assertIn(row, (self.sdk / "docs/sdk.md").read_text())

    def test_the_library_is_one_file(self) -> None:
        self.assertEqual(needed_libraries(self.sdk / "lib/libRadeonML.so.0"), {})

    def test_the_spare_loader_of_vulkan_serves_only_where_there_is_no_other(self) -> None:
        def loaders(search: str) -> set[str]:
            variables = self.variables | {
                "RML_DEVICE": "vulkan",
                "LD_DEBUG": "files",
                "LD_LIBRARY_PATH": search,
            }
            printed = run(self.host, self.sdk / "lib/libRadeonML.so.0", env=variables)
            return {*re.findall(r"calling init: (.*)/libvulkan\.so\.1", printed)}

        with_loader = self.variables["LD_LIBRARY_PATH"]
        self.assertNotIn(str(self.sdk / "lib/radeonml"), loaders(with_loader))
        if "libvulkan.so.1" not in run("/sbin/ldconfig", "--print-cache"):
            (self.project / "libstdc++.so.6").symlink_to(ENVIRONMENT / "lib/libstdc++.so.6")
            self.assertEqual(loaders(str(self.project)), {str(self.sdk / "lib/radeonml")})

    def test_it_needs_only_the_runtimes_of_the_system(self) -> None:
        for binary in self.binaries():
            self.assertNotIn("undefined symbol", run("ldd", "-r", binary), binary)
            for path in needed_libraries(binary).values():
                self.assertTrue(path.is_relative_to(self.sdk), f"{binary} needs {path}")

    def test_no_file_names_the_checkout(self) -> None:
        folders = {os.fsencode(folder) for folder in (CHECKOUT, BUILD, ENVIRONMENT)}
        files = filter(Path.is_file, self.sdk.rglob("*"))
        self.assertEqual([f for f in files if any(map(f.read_bytes().__contains__, folders))], [])

    def test_each_bundled_package_has_the_text_of_its_licence(self) -> None:
        self.assertIn("Intel", (self.sdk / "lib/radeonml/weights/NOTICE.txt").read_text())
        packages = {
            re.sub(r"-\d.*", "", folder.name): folder for folder in self.sdk.glob("licences/*")
        }
        expected = {
            "onnx",
            "protobuf",
            "glslang",
            "abseil",
            "fmt",
            "cli11",
            "libzip",
            "libvulkan-loader",
        }
        self.assertLessEqual(expected, packages.keys())
        for name, folder in packages.items():
            self.assertTrue(
                {file.name for file in folder.iterdir()} - {"SPDX"}, f"{name} has no text"
            )
        self.assertIn("Independent JPEG Group", (packages["libjpeg-turbo"] / "NOTICE").read_text())
