"""Our oidnDenoise takes the flags of Intel's.

program_test.py RML OIDN_DENOISE
"""

import subprocess
import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "filter"))
from support import FRAMES, FilterTest, main, noise, read_pfm, write_pfm

COLOR, ALBEDO, NORMAL = noise(20, 30) * 3, noise(20, 30, 1), noise(20, 30, 2) * 2 - 1


class Program(FilterTest):
    def setUp(self):
        super().setUp()
        for name, image in {"c": COLOR, "a": ALBEDO, "n": NORMAL}.items():
            write_pfm(self.folder / f"{name}.pfm", image)

    def run_it(self, line, status=0):
        command = [Path(sys.argv[2]).resolve(), *line.split()]
        done = subprocess.run(command, capture_output=True, text=True, cwd=self.folder)
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stdout + done.stderr

    def assert_gives(self, line, image, *options, tolerance=1e-4, **guides):
        self.run_it(f"{line} --output o.pfm")
        wanted = self.filtered("denoise", image, *options, **guides)
        np.testing.assert_allclose(read_pfm(self.folder / "o.pfm"), wanted, atol=tolerance)

    def test_godots_command_denoises_a_lightmap(self):
        line = "--device default --filter RTLightmap --hdr c.pfm --nrm n.pfm"
        self.assert_gives(line, COLOR, "--content", "lightmap")
        self.assert_gives("-f RTLightmap --dir n.pfm", NORMAL, "--content", "directional")

    def test_flags_have_one_dash_or_two(self):
        line = "-hdr c.pfm -alb a.pfm --nrm n.pfm -clean_aux --q f --is 2 --inplace -n 2 --maxmem 0"
        options = "--clean-guides", "--quality", "fast", "--exposure", 2
        self.assert_gives(line, COLOR, *options, albedo=ALBEDO, normal=NORMAL)
        line = "--ldr a.pfm -t half --buffer device --threads 1 --affinity 0 -d cpu"
        self.assert_gives(line, ALBEDO, "--ldr", tolerance=2e-3)

    def test_guides_are_found_among_the_layers_of_a_file(self):
        (self.folder / "m.exr").symlink_to(FRAMES.with_name("blender_multilayer.exr"))
        self.run_it("--hdr m.exr --alb m.exr --nrm m.exr -q fast -o o.pfm")
        self.rml("denoise", "m.exr", "--quality", "fast", "-o", "rml.pfm")
        ours, wanted = (read_pfm(self.folder / name) for name in ("o.pfm", "rml.pfm"))
        np.testing.assert_allclose(ours, wanted[..., :3], rtol=2e-3, atol=1e-4)

    def test_a_reference_decides_the_exit_status(self):
        self.run_it("--hdr c.pfm -q fast -o o.exr")
        self.run_it("--hdr c.pfm -q fast -r o.exr")
        self.assertIn("does not match", self.run_it("--hdr c.pfm -q fast -r c.pfm", status=1))

    def test_mistakes_are_named_and_write_nothing(self):
        for cause, line in {
            "no input": "-o o.pfm",
            "missing.pfm": "--hdr missing.pfm -o o.pfm",
            "--colour": "--colour c.pfm -o o.pfm",
            "both colour and albedo": "--hdr c.pfm --nrm n.pfm -o o.pfm",
            "no device of that type": "-d hip --hdr c.pfm -o o.pfm",
            "o.bmp": "--hdr c.pfm -o o.bmp",
        }.items():
            self.assertIn(cause, self.run_it(line, status=1))
        self.assertEqual([*self.folder.glob("o.*")], [])


main(arguments=2)
