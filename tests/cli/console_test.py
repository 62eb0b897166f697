"""What `rml` prints arrives at once, is safe for a terminal, and is never lost in silence."""

import json
import os
import re
import subprocess
from pathlib import Path

import numpy as np
from onnx import numpy_helper
from support import (
    ENVIRONMENT,
    RML,
    RmlTest,
    floats,
    main,
    save_filter,
    save_negation,
    save_picture,
)

SOURCES = Path(__file__).resolve().parents[2] / "src/cli"
DENOISE = ("denoise", "--model", "filter.onnx", "--ldr")
NAME = "größe\x1b]0;title\x07\x9b\x7f\u202e\u200f\r\nforged"
UNSAFE = re.compile("[\0-\t\x0b-\x1f\x7f-\x9f\u202e\u200f]|^forged", re.MULTILINE)


def save_case(folder, model, answer):
    data = Path(folder, "test_data_set_0")
    data.mkdir(parents=True)
    os.link(model, f"{folder}/model.onnx")
    for name, values in {"input": floats(1), "output": floats(answer)}.items():
        (data / f"{name}_0.pb").write_bytes(numpy_helper.from_array(values).SerializeToString())


class StdoutTest(RmlTest):
    def setUp(self):
        super().setUp()
        save_negation("m.onnx")
        save_filter("filter.onnx")
        save_picture("a.pfm")
        save_case("case", "m.onnx", -1)

    def test_a_failed_write_is_exit_status_1_and_is_said_once(self):
        commands = [("devices",), ("check", "m.onnx"), ("test", "case")]
        commands += [(name, "m.onnx", "--shape", "1") for name in ("bench", "explain")]
        commands += [("run", "m.onnx", "-i", "case/test_data_set_0/input_0.pb", "-o", "out")]
        commands += [(*DENOISE, "a.pfm", "-o", "b.pfm")]
        commands += [(*command, "--json") for command in commands]
        for command in [*commands, ("--help",), ("--version",), ("run", "--help")]:
            with self.subTest(command), Path("/dev/full").open("w") as full:
                said = self.rml(*command, stdout=full, status=1).stderr
                self.assertRegex(said, rb"^rml: cannot write to standard output: No space.*\n$")

    def test_a_pipe_without_a_reader_is_exit_status_1_with_no_message(self):
        reader, writer = os.pipe()
        os.close(reader)
        with os.fdopen(writer, "w") as pipe:
            self.assertEqual(self.rml("--version", stdout=pipe, status=1).stderr, b"")

    def test_a_closed_stdout_is_exit_status_1(self):
        self.rml("check", "m.onnx", preexec_fn=lambda: os.close(1), status=1)

    def test_a_full_stderr_leaves_the_exit_status_as_it_is(self):
        with Path("/dev/full").open("w") as full:
            self.rml("bench", "absent.onnx", stderr=full, status=1)
            self.rml("bench", "m.onnx", stderr=full, status=0)

    def test_a_frame_is_logged_before_the_next_is_read(self):
        os.mkfifo("b.pfm")
        command = [RML, *DENOISE, "a.pfm", "b.pfm", "-o", "out"]
        with (
            Path("log").open("w") as log,
            subprocess.Popen(command, env=ENVIRONMENT, stdout=log),
            Path("b.pfm").open("wb") as second,  # This waits for the reader.
        ):
            logged = Path("log").read_text()
            second.write(Path("a.pfm").read_bytes())
        self.assertRegex(logged, r"^out/a.pfm: 2x2.*\n$")


class NamesTest(RmlTest):
    def setUp(self):
        super().setUp()
        save_negation("m.onnx", NAME + "x", NAME + "y", shape=[NAME])
        np.save("x.npy", floats(np.nan))

    def test_names_are_escaped_and_stay_readable(self):
        save_filter("filter.onnx")
        save_picture(NAME + ".pfm")
        save_case(NAME, "m.onnx", 5)
        np.save("int.npy", np.ones(1, np.int8))
        np.savez("x.npz", **{NAME: floats(1)})
        run = ("run", "m.onnx", "-o", "out")
        for status, *command in [
            (0, "run", "m.onnx", "-i", "x.npy", "-o", NAME),
            (1, *run),
            (1, *run, "-i", "int.npy"),
            (1, *run, "-i", "x.npz"),
            (1, *run, "-i", "other=x.npy"),
            (1, *run, "-i", NAME + ".npy"),
            (1, *run, "-i", NAME + ".pb"),
            (1, *run, "-i", "x.npy", "--find-nan"),
            (1, "check", NAME + ".pfm"),
            (1, "test", NAME),
            (0, "bench", "m.onnx", "--profile"),
            (0, "explain", "m.onnx", "--ir"),
            (2, "devices", NAME),
            (0, *DENOISE, NAME + ".pfm", "-o", "out/"),
            (1, *DENOISE, NAME + "2.pfm", "-o", "out/"),
            (2, *DENOISE, NAME + ".pfm", "-o", "."),
            (1, "denoise", NAME + ".pfm", "-o", "out/", "--model", NAME + ".tza"),
            (1, "denoise", NAME + ".pfm", "-o", "out/", "--model", "m.onnx"),
        ]:
            for options in ((), ("--json",)):
                with self.subTest(command=command, options=options):
                    done = self.rml(*command, *options, status=status)
                    said = (done.stdout + done.stderr).decode()
                    self.assertNotRegex(said, UNSAFE)
                    self.assertRegex(said, r"größe|gr\\u00f6" if options else "größe")

    def test_nothing_is_printed_but_through_the_console(self):
        printing = re.compile(
            r"fmt::print|WriteText|\bf?printf\(|\bf(puts|write)\(|std::c(out|err)\b"
        )
        sources = SOURCES.rglob("*.cpp")
        found = [source.name for source in sources if printing.search(source.read_text())]
        self.assertEqual(found, ["output.cpp"])

    def test_json_has_the_exact_names(self):
        said = self.rml("run", "m.onnx", "-i", "x.npy", "-o", NAME, "--json").stdout
        (output,) = json.loads(said)["outputs"]
        self.assertEqual((output["name"], output["file"]), (NAME + "y", NAME + "/output_0.pb"))


if __name__ == "__main__":
    main()
