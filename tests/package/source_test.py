"""Programs also find the library through `cmake --install` and through FetchContent."""

import os
import shutil
import sys
import unittest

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

from package.binaries import needed_libraries


class SourceTest(ConsumerTest):
    def test_a_program_builds_against_an_installation_that_has_moved(self) -> None:
        run("cmake", "--install", BUILD, "--prefix", self.project / "first")
        moved = (self.project / "first").rename(self.project / "second")
        self.assert_commands_denoise("CMAKE_PREFIX_PATH", moved, os.environ)
        self.assertIn("vulkan:0", run(moved / "bin/rml", "devices"))

    @unittest.skipUnless(HOST_PACKAGES, "only ./dev installs an older protobuf")
    def test_an_installation_shares_a_process_with_another_protobuf(self) -> None:
        run("cmake", "--install", BUILD, "--prefix", prefix := self.project / "prefix")
        host = build_host(prefix, self.project)
        self.assertEqual(run(host, prefix / "lib/libRadeonML.so.0"), HOST_PRINTS)
        self.assertEqual(needed_libraries(prefix / "lib/libRadeonML.so.0"), {})

    @unittest.skipUnless((CHECKOUT / ".git").exists(), "this is not a git checkout")
    def test_fetch_content_offers_the_library_and_nothing_else(self) -> None:
        lists = self.project / "CMakeLists.txt"
        found, fetched = "find_package(RadeonML 0.10 REQUIRED)", example("cmake", "FetchContent")
        lists.write_text(lists.read_text().replace(found, fetched))
        commit = run("git", "rev-parse", "HEAD", cwd=CHECKOUT).strip()
        options = [f"-DRADEONML_URL={CHECKOUT.as_uri()}", f"-DRADEONML_COMMIT={commit}"]
        options += ["-GNinja", f"-DCMAKE_PREFIX_PATH={sys.prefix}"]
        printed = run("cmake", "-B", "build", *options, cwd=self.project)
        self.assertIn("RML_DENOISER_WEIGHTS", printed)
        weights = shutil.copytree(BUILD / "lib/radeonml/weights", self.project / "weights")
        run("cmake", "-B", "build", f"-DRML_DENOISER_WEIGHTS={weights}", cwd=self.project)
        self.assertEqual(len([*self.project.glob("build/**/lib/radeonml/weights/*.tza")]), 23)

        # The library takes minutes to compile. So the program alone is, and the rest only listed.
        build = self.project / "build"
        commands = run("ninja", "-t", "commands", cwd=build).splitlines()
        (compile_program,) = (line for line in commands if "denoise.c.o -c " in line)
        run("sh", "-c", compile_program, cwd=build)
        self.assertNotIn("-ffp-contract", compile_program, "our options must stay our own")
        self.assertRegex(commands[-1], r"-o denoise .*libRadeonML\.so")
        for part in ("src/cli/", "samples/", "tests/"):
            self.assertEqual([line for line in commands if f"radeonml-src/{part}" in line], [])

        (weights / "rt_ldr.tza").write_text("version https://git-lfs.github.com/spec/v1")
        with self.assertRaisesRegex(AssertionError, r"rt_ldr.tza\s+does\s+not\s+have\s+Intel"):
            run("cmake", "-B", "build", cwd=self.project)
