"""The package among other libraries, each time in a process of its own."""

import importlib.util
import subprocess
import sys
import unittest

from small_models import ROOT

MODEL = ROOT / "models/upscale2x.onnx"
RUN = f"""
import numpy, radeonml
model = radeonml.Model({str(MODEL)!r})
feed = {{"small": numpy.random.default_rng(0).random((1, 3, 8, 8), numpy.float32)}}
ours = model.run(None, feed)
"""
COMPARE = f"""
onnx.checker.check_model(onnx.load({str(MODEL)!r}), full_check=True)
theirs = onnxruntime.InferenceSession({str(MODEL)!r}).run(None, feed)
numpy.testing.assert_allclose(ours, theirs, atol=1e-5)
numpy.testing.assert_equal(radeonml.Model({str(MODEL)!r}).run(None, feed), ours)
"""
OTHERS = "import onnx, onnxruntime\n"
if importlib.util.find_spec("torch"):
    OTHERS += "import torch\n"
    COMPARE += """
tensors = {name: torch.from_numpy(array) * 1 for name, array in feed.items()}
numpy.testing.assert_equal(model.run(None, tensors), ours)
"""


class ProcessTest(unittest.TestCase):
    def assert_runs_silently(self, program: str) -> None:
        command = [sys.executable, "-c", program]
        result = subprocess.run(command, capture_output=True, text=True, timeout=300)
        self.assertEqual((result.returncode, result.stderr), (0, ""))

    def test_other_copies_of_onnx_and_protobuf_come_before(self) -> None:
        self.assert_runs_silently(OTHERS + RUN + COMPARE)

    def test_other_copies_of_onnx_and_protobuf_come_after(self) -> None:
        self.assert_runs_silently(RUN + OTHERS + COMPARE)

    def test_it_denoises_with_no_driver_and_no_option(self) -> None:
        self.assert_runs_silently("""
import os
del os.environ["RML_DEVICE"], os.environ["VK_ADD_DRIVER_FILES"]
os.environ.update(VK_DRIVER_FILES="/no/such/driver.json", CUDA_VISIBLE_DEVICES="")
import numpy, radeonml
noisy = numpy.random.default_rng(0).normal(0.5, 0.05, (32, 32, 3)).astype(numpy.float32)
assert radeonml.denoise(noisy).std() < noisy.std()
assert radeonml.Context().device.selector == "cpu"
assert radeonml.Context(threads=1).device.driver.endswith(" 1 thread")
""")

    def test_a_forked_child_is_refused_and_does_not_hang(self) -> None:
        self.assert_runs_silently(f"""{RUN}
import os, unittest, warnings
warnings.simplefilter("ignore", DeprecationWarning)
model._lock().__enter__()  # As a thread in mid-run would.
if os.fork() == 0:
    with unittest.TestCase().assertRaisesRegex(radeonml.Error, "before a fork"):
        model.run(None, feed)
    with unittest.TestCase().assertRaisesRegex(radeonml.Error, "before a fork"):
        radeonml.Context()
    del model
    os._exit(0)
assert os.wait()[1] == 0
""")
