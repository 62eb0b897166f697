"""Runs in a Python for Windows: one model through the wheel, and through the provider."""

import sys

import numpy as np
import onnxruntime

import radeonml

path = sys.argv[1]
image = np.random.default_rng(0).random((1, 3, 24, 32), np.float32)
theirs = onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])
feeds = {theirs.get_inputs()[0].name: image}
(wanted,) = theirs.run(None, feeds)

(found,) = radeonml.Model(path).run(None, feeds)
np.testing.assert_allclose(found, wanted, atol=1e-4)

onnxruntime.register_execution_provider_library("RadeonML", radeonml.provider_path())
options = onnxruntime.SessionOptions()
options.add_session_config_entry("session.disable_cpu_ep_fallback", "1")
ours = onnxruntime.InferenceSession(path, options, providers=["RadeonMLExecutionProvider"])
np.testing.assert_allclose(ours.run(None, feeds)[0], wanted, atol=1e-4)
print(ours.get_providers()[0])
