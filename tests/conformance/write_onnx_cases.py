"""Writes ONNX's backend tests as cases for `rml test`: write_onnx_cases.py FOLDER PYTORCH_TESTS."""

import json
import shutil
import sys
import warnings
from pathlib import Path

import onnx
from onnx import numpy_helper
from onnx.backend.test.loader import DATA_DIR, load_model_tests

TO_MESSAGE = {
    "tensor_type": numpy_helper.from_array,
    "sequence_type": numpy_helper.from_list,
    "optional_type": numpy_helper.from_optional,
    "map_type": numpy_helper.from_dict,
}
# Those of `rml test`. A case that asks for more room says so, as does one that allows no atol.
TOLERANCES = {"rtol": 1e-3, "atol": 1e-5}


def write_values(folder, kind, values, declarations):
    for number, (value, declared) in enumerate(zip(values, declarations, strict=False)):
        if not isinstance(value, onnx.TensorProto):
            value = TO_MESSAGE[declared.type.WhichOneof("value")](value, declared.name)
        (folder / f"{kind}_{number}.pb").write_bytes(value.SerializeToString())


def write_case(case, folder):
    folder.mkdir(parents=True)
    (folder / "model.onnx").write_bytes(case.model.SerializeToString())
    asked = {"rtol": case.rtol, "atol": case.atol}
    stated = {name: value for name, value in asked.items() if value > TOLERANCES[name]}
    if stated := stated | ({"atol": 0} if case.atol == 0 else {}):
        (folder / "data.json").write_text(json.dumps(stated))
    for number, (inputs, outputs) in enumerate(case.data_sets):
        data = folder / f"test_data_set_{number}"
        data.mkdir()
        write_values(data, "input", inputs, case.model.graph.input)
        write_values(data, "output", outputs, case.model.graph.output)


def main():
    folder, pytorch_tests = map(Path, sys.argv[1:])
    shutil.rmtree(folder, ignore_errors=True)
    warnings.simplefilter("ignore")  # The cases overflow and divide by zero on purpose.
    for case in load_model_tests(kind="node"):
        write_case(case, folder / "node" / case.name)
    shutil.copytree(Path(DATA_DIR) / "simple", folder / "simple")
    shutil.copytree(pytorch_tests, folder, dirs_exist_ok=True)
    (folder / "version").write_text(onnx.__version__)


if __name__ == "__main__":
    main()
