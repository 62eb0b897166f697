"""Has ONNX's own runner score `radeonml.backend`, on the backend tests that are in scope."""

import argparse
import sys
import unittest
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import numpy as np
import onnx.backend.test
from onnx.backend.test.loader import load_model_tests

import radeonml.backend

KINDS = ("node", "simple")
EXCLUDED = Path(__file__).resolve().parents[1] / "conformance/excluded.txt"
IN_SCOPE = 2223


class Runner(onnx.backend.test.BackendTest):
    """ONNX's comparison takes the length of each tensor in a sequence. So on a scalar, which
    test_loop16_seq_none expects, it fails whatever the back end says."""

    @classmethod
    def assert_similar_outputs(
        cls, ref_outputs: Sequence[Any], outputs: Sequence[Any], *args: Any, **kwargs: Any
    ) -> None:
        if any(isinstance(ref, list) and 0 in map(np.ndim, ref) for ref in ref_outputs):
            (ref_outputs,), (outputs,) = ref_outputs, outputs
        super().assert_similar_outputs(ref_outputs, outputs, *args, **kwargs)


def names_in_scope() -> list[str]:
    patterns = [line for line in EXCLUDED.read_text().splitlines() if line.startswith("test_")]
    names = (case.name for kind in KINDS for case in load_model_tests(kind=kind))
    return sorted(name for name in names if not any(fnmatchcase(name, each) for each in patterns))


def make_attention_exact() -> None:
    """Two stored answers were rounded to float16 at each step, which takes 94% of their rtol."""
    for case in load_model_tests(kind="node"):
        if case.name.removesuffix("_expanded") != "test_attention_4d_causal_fp16":
            continue
        ((inputs, _),) = case.data_sets
        q, k, v = (x.astype(np.float64) for x in inputs)
        powers = np.tril(np.exp(q @ k.swapaxes(2, 3) / np.sqrt(q.shape[3])))
        exact = powers / powers.sum(-1, keepdims=True) @ v
        case.data_sets = [(inputs, [exact.astype(np.float16)])]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--one-in", type=int, default=1, metavar="N", help="run every Nth test")
    args = parser.parse_args()

    names = names_in_scope()
    if len(names) != IN_SCOPE:
        sys.exit(f"ONNX {onnx.__version__} has {len(names)} tests in scope, and not {IN_SCOPE}")
    make_attention_exact()
    # Their stored answers are 1.9e-7 where the true value is 0, and the runner's own atol is 1e-7.
    noisy = {name: {"atol": 1e-6} for name in ("test_dft_inverse", "test_dft_inverse_opset19")}
    tests = Runner(radeonml.backend.Backend, __name__, noisy).tests
    suite = unittest.TestSuite(tests(f"{name}_cpu") for name in names[:: args.one_in])
    result = unittest.TextTestRunner().run(suite)
    sys.exit(not result.wasSuccessful() or bool(result.skipped))


if __name__ == "__main__":
    main()
