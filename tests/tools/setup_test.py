"""./dev in a scratch checkout, with a stand-in for micromamba that a loopback server offers."""

import functools
import hashlib
import http.server
import platform
import shutil
import subprocess
import tempfile
import threading
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
ASSET = "micromamba-linux-" + platform.machine().replace("x86_64", "64")
# All that set-up may assume of a machine: no package manager, and no compiler.
TOOLS = "bash cat chmod dirname flock grep head ln mkdir mv nproc realpath rm sed sha256sum uname"
STAND_IN = b"""#!/usr/bin/env bash
prefix=$5
echo "$1 ${prefix##*/} ${*:6}" >>"$HOME/calls"
mkdir -p "$prefix/share/vulkan/"{icd.d,explicit_layer.d}
echo '{}' >"$prefix/share/vulkan/icd.d/lvp_icd.any.json"
echo '"libVkLayer.so"' >"$prefix/share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json"
[[ ! -e $HOME/interrupt ]]
"""
CHANNEL = "--override-channels --channel conda-forge"


class SetupTest(unittest.TestCase):
    def setUp(self) -> None:
        self.home = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.checkout = self.home / "checkout"
        shutil.copytree(ROOT / "tools/dev", self.checkout / "tools/dev")
        shutil.copy(ROOT / "dev", self.checkout)
        # These steps need the real packages, and every real set-up runs them.
        (self.checkout / "tools/dev/dependencies.sh").write_text("set_up_dependencies() { :; }")
        (self.checkout / "tools/dev/onnx.sh").write_text("set_up_onnx() { :; }")
        self.require("fmt=12")

        for folder in ("bin", "release"):
            (self.home / folder).mkdir()
        downloader = "curl" if shutil.which("curl") else "wget"
        for tool in [*TOOLS.split(), downloader]:
            (self.home / "bin" / tool).symlink_to(shutil.which(tool) or tool)
        (self.home / "release" / ASSET).write_bytes(STAND_IN)
        self.checksum = self.home / "release" / f"{ASSET}.sha256"
        self.checksum.write_text(hashlib.sha256(STAND_IN).hexdigest())

        handler = functools.partial(
            http.server.SimpleHTTPRequestHandler, directory=str(self.home / "release")
        )
        self.server = self.enterContext(http.server.HTTPServer(("127.0.0.1", 0), handler))
        threading.Thread(target=self.server.serve_forever, args=(0.01,)).start()
        self.addCleanup(self.server.shutdown)

    def require(self, *packages: str) -> None:
        lines = ["channels:", "  - conda-forge", "dependencies:", "  # - a comment"]
        lines += [f"  - {package}  # A remark" for package in packages]
        (self.checkout / "environment.yml").write_text("\n".join(lines))

    def dev(self, *arguments: str, status: int = 0, **variables: str) -> str:
        environment = {
            "HOME": str(self.home),
            "PATH": str(self.home / "bin"),
            "RML_MICROMAMBA_URL": f"http://127.0.0.1:{self.server.server_port}",
        }
        result = subprocess.run(
            [self.checkout / "dev", *arguments],
            env=environment | variables,
            cwd=self.home,
            capture_output=True,
            text=True,
        )
        self.assertEqual(result.returncode, status, result.stderr)
        return result.stdout + result.stderr

    def installs(self) -> list[str]:
        """What the package manager was asked since the last look."""
        log = self.home / "calls"
        calls = log.read_text().splitlines() if log.exists() else []
        log.unlink(missing_ok=True)
        return calls

    def set_up_with_marker(self) -> Path:
        """Returns a file that lasts as long as the environment does."""
        self.dev("setup")
        self.installs()
        marker = self.checkout / ".deps/env/marker"
        marker.touch()
        return marker

    def test_a_bare_machine_gets_micromamba_the_packages_and_a_compiler(self) -> None:
        self.dev("setup")
        self.assertEqual((self.checkout / ".deps/micromamba").read_bytes(), STAND_IN)
        self.assertEqual(
            self.installs(),
            [
                f"create env {CHANNEL} fmt=12",
                f"create opencl {CHANNEL} pocl-cpu=6 ocl-icd",
                f"create oidn {CHANNEL} openimagedenoise=2.5.1",
                f"create compiler {CHANNEL} gcc=12 gxx=12",
            ],
        )

    def test_a_download_with_the_wrong_checksum_is_neither_run_nor_kept(self) -> None:
        for checksum in (hashlib.sha256(b"another file").hexdigest(), ""):
            self.checksum.write_text(checksum)
            self.assertIn("does not match its published checksum", self.dev("setup", status=1))
            self.assertEqual(self.installs(), [])
            self.assertEqual(list(self.checkout.glob(".deps/micromamba*")), [])

    def test_a_download_with_no_checksum_is_not_run(self) -> None:
        self.checksum.unlink()
        self.assertIn("could not download", self.dev("setup", status=1))
        self.assertEqual(self.installs(), [])

    def test_an_installed_conda_is_used_in_place_of_a_download(self) -> None:
        (self.home / "release" / ASSET).rename(self.home / "bin/conda").chmod(0o755)
        self.dev("setup")
        self.assertIn(f"create env {CHANNEL} fmt=12", self.installs())

    def test_a_second_setup_does_nothing(self) -> None:
        self.set_up_with_marker()
        self.assertEqual(self.dev("setup"), "")
        self.assertEqual(self.installs(), [])

    def test_a_new_package_is_added_to_the_environment(self) -> None:
        marker = self.set_up_with_marker()
        self.require("fmt=12", "zlib=1=*")
        self.dev("setup")
        self.assertEqual(self.installs(), [f"install env {CHANNEL} fmt=12 zlib=1=*"])
        self.assertTrue(marker.exists())

    def test_a_changed_pin_makes_the_environment_afresh(self) -> None:
        marker = self.set_up_with_marker()
        self.require("fmt=13")
        self.dev("setup")
        self.assertEqual(self.installs(), [f"create env {CHANNEL} fmt=13"])
        self.assertFalse(marker.exists())

    def test_an_interrupted_install_is_done_afresh(self) -> None:
        marker = self.set_up_with_marker()
        self.require("fmt=12", "zlib")
        (self.home / "interrupt").touch()
        self.assertIn("could not install", self.dev("setup", status=1))
        (self.home / "interrupt").unlink()
        self.dev("setup")
        self.assertEqual(self.installs()[-1], f"create env {CHANNEL} fmt=12 zlib")
        self.assertFalse(marker.exists())

    def test_a_moved_checkout_is_set_up_again(self) -> None:
        self.set_up_with_marker()
        self.checkout = self.checkout.rename(self.home / "moved")
        self.dev("setup")
        self.assertIn(f"create env {CHANNEL} fmt=12", self.installs())

    def test_a_path_with_spaces_needs_the_systems_compiler(self) -> None:
        self.checkout = self.checkout.rename(self.home / "a checkout")
        self.assertIn("a path with spaces", self.dev("setup", status=1))
        self.installs()
        self.assertEqual(self.dev("setup", CC="true", CXX="true"), "")
        self.assertEqual(self.installs(), [])

    def test_exec_keeps_the_callers_drivers_libraries_folder_and_status(self) -> None:
        self.dev("setup")
        script = 'echo "$VK_ADD_DRIVER_FILES|$LD_LIBRARY_PATH|$PWD"; exit 7'
        output = self.dev(
            "exec", "bash", "-c", script, status=7, VK_ADD_DRIVER_FILES="gpu", LD_LIBRARY_PATH="lib"
        )
        deps = self.checkout / ".deps"
        lavapipe = deps / "env/share/vulkan/icd.d/lvp_icd.any.json"
        self.assertEqual(output, f"gpu:{lavapipe}|lib:{deps}/layers|{self.home}\n")

    def test_exec_and_rml_set_nothing_up(self) -> None:
        self.assertIn("run ./dev build", self.dev("exec", "uname", status=1))
        self.assertIn("run ./dev build", self.dev("rml", "devices", status=1))
        self.assertFalse((self.checkout / ".deps").exists())

    def test_wrong_usage_gives_status_2(self) -> None:
        for arguments in ([], ["dmeo"], ["test", "--ful"], ["build", "all"], ["exec"]):
            self.assertIn("Usage:", self.dev(*arguments, status=2))
