"""The timed networks give ONNX Runtime's answers on Vulkan. No test here depends on a time."""

import os
import tempfile
import unittest
from pathlib import Path

from benchmark import Result, Rml, measure
from networks import Network, write_networks


class NetworksTest(unittest.TestCase):
    networks: dict[str, Network]

    @classmethod
    def setUpClass(cls) -> None:
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.networks = {network.path.stem: network for network in write_networks(folder)}

    def checked(self, name: str) -> Result:
        rml = Rml(Path(os.environ["RML_PROGRAM"]), "vulkan")
        result = measure(rml, self.networks[name], rounds=1, runs=1)
        self.assertEqual(result.faults(), [])
        return result

    def test_unet_matches_on_the_device_in_at_most_18_kernels(self) -> None:
        self.assertEqual(self.networks["unet"].shape, (1, 9, 256, 256))
        self.assertLessEqual(self.checked("unet").kernels, 18)

    def test_resnet50_matches_on_the_device(self) -> None:
        self.checked("resnet50")

    def test_encoder_matches_on_the_device(self) -> None:
        self.checked("encoder")
