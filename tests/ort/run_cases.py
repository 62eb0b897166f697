"""Runs cases through the provider, with no fall-back: run_cases.py PROVIDER FOLDER...

A case counts if ONNX Runtime can run it by itself, and its inputs and outputs are NumPy's tensors.
"""

import json
import sys
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np
import onnx
import onnxruntime

EXCLUDED = (Path(__file__).parents[1] / "conformance/excluded.txt").read_text().split()


def session_of(model, provider):
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.intra_op_num_threads = 1
    if provider != "CPUExecutionProvider":
        options.add_session_config_entry("session.disable_cpu_ep_fallback", "1")
    return onnxruntime.InferenceSession(
        model.SerializeToString(), options, [provider], enable_fallback=False
    )


def tensors(folder, kind):
    paths = (folder / f"{kind}_{k}.pb" for k in range(len([*folder.glob(f"{kind}_*.pb")])))
    return [onnx.load_tensor(path) for path in paths]


def run(session, data):
    names = [port.name for port in session.get_inputs()]
    given = tensors(data, "input")
    feed = {x.name or names[k]: onnx.numpy_helper.to_array(x) for k, x in enumerate(given)}
    return session.run(None, feed)


def compare(case, session):
    """The answers are the case's, with the tolerances of `rml test`."""
    stated = json.loads(path.read_text()) if (path := case / "data.json").exists() else {}
    for data in case.glob("test_data_set_*"):
        for ours, proto in zip(run(session, data), tensors(data, "output"), strict=True):
            right = onnx.numpy_helper.to_array(proto)
            if right.dtype.kind != "f":
                np.testing.assert_array_equal(ours, right, strict=True)
                continue
            least = (2**-8, 2**-10) if right.dtype == np.float16 else (0, 0)
            usual = 1e-3 if case.name.startswith(("test_dft", "test_stft")) else 1e-5
            limits = np.maximum(least, [stated.get("rtol", 1e-3), stated.get("atol", usual)])
            np.testing.assert_allclose(ours, right, *limits, strict=True)


def counts(case, model):
    ports = [*model.graph.input, *model.graph.output]
    if any(fnmatchcase(case.name, pattern) for pattern in EXCLUDED) or not all(
        0 < port.type.tensor_type.elem_type < 14 for port in ports
    ):
        return False
    try:
        session = session_of(model, "CPUExecutionProvider")
        return all(run(session, data) for data in case.glob("test_data_set_*"))
    except Exception:
        return False


def main(provider, *folders):
    onnxruntime.register_execution_provider_library("RadeonML", provider)
    passed, failed = 0, 0
    for path in sorted(path for folder in folders for path in Path(folder).glob("*/model.onnx")):
        model = onnx.load(path)
        if not counts(path.parent, model):
            continue
        try:
            compare(path.parent, session_of(model, "RadeonMLExecutionProvider"))
            passed += 1
        except Exception as error:
            print(f"FAIL {path.parent.name}: {' '.join(str(error).split())}", flush=True)
            failed += 1
    print(f"{passed} passed, {failed} failed")
    return 1 if failed or not passed else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
