"""The rest of ai.onnx.ml, against ONNX Runtime where it follows the specification."""

from typing import Any

import numpy as np
from onnx import numpy_helper
from suite import Array, Case, Suite

_ROWS = 301
_WORDS = np.array(["", "ant", "bee", "cat", "dög", "eel"], object)


def _ml(case: Suite, op: str, *inputs: Array, opset: int = 1, **attributes: Any) -> Case:
    outputs = 2 if op.endswith("Classifier") else 1
    return case(op, *inputs, opset=opset, outputs=outputs, domain="ai.onnx.ml", **attributes)


def _matches_runtime(case: Suite, op: str, *inputs: Array, **attributes: Any) -> None:
    node = _ml(case, op, *inputs, **attributes)
    node.gives(*node.runtime_answers(), rtol=1e-3, dynamic_only=op.startswith("SVM"))


def linear_models_score_rows(case: Suite) -> None:
    x = case.normal(_ROWS, 11)
    three: dict[str, Any] = {"coefficients": case.normal(33), "intercepts": case.normal(3)}
    one = {"coefficients": case.normal(11), "intercepts": [0.5]}
    _matches_runtime(case, "LinearRegressor", x, targets=3, post_transform="SOFTMAX", **three)
    _matches_runtime(case, "LinearRegressor", x[0], coefficients=case.normal(11))
    whole = case.whole(-3, 3, _ROWS, 11)
    three |= {"classlabels_strings": ["c", "a", "b"], "post_transform": "LOGISTIC"}
    _matches_runtime(case, "LinearClassifier", whole, **three)
    _matches_runtime(case, "LinearClassifier", x, classlabels_ints=[7, 4], **one)
    # ONNX Runtime refuses a single label. It used to answer with the score's sign.
    score = x @ one["coefficients"][:, None] + np.float32(0.5)
    node = _ml(case, "LinearClassifier", x, classlabels_ints=[7], **one)
    node.gives((score[:, 0] > 0).astype(np.int64), score, rtol=1e-3)


def one_score_is_transformed_too(case: Suite) -> None:
    """ONNX Runtime 1.26 skips the transform."""
    x = case.normal(_ROWS, 1)
    node = _ml(case, "LinearRegressor", x, coefficients=[2.0], post_transform="LOGISTIC")
    node.gives(1 / (1 + np.exp(-2 * x)))


def _machine(case: Suite, kernel: str, vectors: int, rows: int) -> dict[str, Any]:
    return {
        "kernel_type": kernel,
        "kernel_params": [0.1, -0.3, 3.0],
        "support_vectors": case.normal(vectors * 10),
        "coefficients": case.normal(vectors * rows),
        "rho": case.normal(rows * (rows + 1) // 2),
    }


def machines_regress_with_each_kernel(case: Suite) -> None:
    x = case.normal(_ROWS, 10)
    for kernel in ("LINEAR", "POLY", "RBF", "SIGMOID"):
        _matches_runtime(case, "SVMRegressor", x, n_supports=21, **_machine(case, kernel, 21, 1))
    linear = {"coefficients": case.normal(10), "rho": [0.5], "kernel_params": [0.0, 0.0, 0.0]}
    _matches_runtime(case, "SVMRegressor", x, one_class=1, **linear)


def machines_vote_and_couple_their_odds(case: Suite) -> None:
    x = case.normal(_ROWS, 10)
    for counts, kernel in (([12, 5], "POLY"), ([3, 11, 1, 6], "RBF"), ([2] * 10, "SIGMOID")):
        machine = _machine(case, kernel, sum(counts), len(counts) - 1)
        machine |= {"vectors_per_class": counts, "classlabels_ints": 9 - np.arange(len(counts))}
        _matches_runtime(case, "SVMClassifier", x, **machine)
        pairs = len(machine["rho"])
        platt = {"prob_a": case.normal(pairs) / 4 - 1, "prob_b": case.normal(pairs)}
        _matches_runtime(case, "SVMClassifier", x, **machine, **platt)
    linear = {"coefficients": case.normal(20), "rho": [0.5], "kernel_params": [0.0, 0.0, 0.0]}
    _matches_runtime(case, "SVMClassifier", x, classlabels_strings=["no", "yes"], **linear)


def coupling_sweeps_until_it_settles(case: Suite) -> None:
    """Two likely classes among many take libsvm a dozen sweeps."""
    strengths = np.zeros(24)
    strengths[[8, 22]] = 7.2
    first, second = np.triu_indices(24, 1)
    machine = _machine(case, "RBF", 24, 23) | {
        "vectors_per_class": [1] * 24,
        "classlabels_ints": np.arange(24),
        "prob_a": np.full(len(first), -0.01),
        "prob_b": strengths[second] - strengths[first],
    }
    _matches_runtime(case, "SVMClassifier", case.normal(5, 10), **machine)


def features_are_prepared(case: Suite) -> None:
    x = case.normal(_ROWS, 12)
    x[3] = 0
    whole = case.whole(-2, 3, _ROWS, 12, dtype=np.int32)
    for norm in ("MAX", "L1", "L2"):
        _matches_runtime(case, "Normalizer", x, norm=norm)
    _matches_runtime(case, "Scaler", whole, offset=case.normal(12), scale=case.normal(12))
    _matches_runtime(case, "Scaler", x.astype(np.float64), offset=[1.5], scale=[-2.0])
    gaps = np.where(x > 1, np.float32(np.nan), x)
    imputed = {"imputed_value_floats": case.normal(12), "replaced_value_float": np.nan}
    _matches_runtime(case, "Imputer", gaps, **imputed)
    _ml(case, "Imputer", whole, imputed_value_int64s=[9], replaced_value_int64=-1).gives(
        np.where(whole == -1, 9, whole)
    )
    _ml(case, "Binarizer", whole, threshold=-0.5).gives((whole >= 0).astype(np.int32))
    _matches_runtime(case, "FeatureVectorizer", whole, whole[:, :2], inputdimensions=[5, 4])
    for data in (x, x[0], x.reshape(_ROWS, 2, 6)):
        _matches_runtime(case, "ArrayFeatureExtractor", data, case.whole(0, 6, 2, 2))


def keys_are_looked_up(case: Suite) -> None:
    words = case.random.choice(_WORDS, (_ROWS, 2))
    whole = case.whole(-600, 600, _ROWS, 2)
    known = list(_WORDS[[4, 1, 3]])
    for x in (words, whole % 5):
        _matches_runtime(case, "LabelEncoder", x, classes_strings=known, default_string="?")
        _matches_runtime(case, "CategoryMapper", x, cats_strings=known, cats_int64s=[3, 0, 2])
    many = {"keys_int64s": case.whole(-500, 500, 700), "values_floats": case.normal(700)}
    _matches_runtime(case, "LabelEncoder", whole, opset=2, default_float=2.5, **many)
    _matches_runtime(case, "OneHotEncoder", words, cats_strings=known)
    _matches_runtime(case, "OneHotEncoder", case.normal(_ROWS) * 3, cats_int64s=[2, -1, 0, 5])


def any_nan_is_a_key_and_the_last_of_equal_keys_counts(case: Suite) -> None:
    tables = {
        "keys_tensor": np.array([2, np.nan, 0, 2, -np.inf]),
        "values_tensor": np.array([1, 2, 3, 4, 5], np.int16),
        "default_tensor": np.array([-7], np.int16),
    }
    attributes: dict[str, Any] = {name: numpy_helper.from_array(x) for name, x in tables.items()}
    x = np.array([-np.nan, 2, -0.0, np.inf, -np.inf, 1])
    _ml(case, "LabelEncoder", x, opset=4, **attributes).gives(
        np.array([2, 4, 3, -7, 5, -7], np.int16)
    )


def what_does_not_fit_is_refused(case: Suite) -> None:
    x = case.normal(4, 10)
    _ml(case, "Scaler", x, scale=[1.0, 2.0]).is_refused("scale")
    _ml(case, "LinearRegressor", x, coefficients=[1.0, 2.0]).is_refused("coefficients")
    _ml(case, "OneHotEncoder", x, cats_int64s=[77], zeros=0).is_refused("out of range")
    _ml(case, "ArrayFeatureExtractor", x, np.array([10])).is_refused("out of range")
    _ml(case, "ZipMap", x, classlabels_int64s=[1, 2]).is_refused("10 columns")
    machine = _machine(case, "RBF", 6, 2) | {"classlabels_ints": [0, 1, 2]}
    for words, changes in (
        ("vectors_per_class", {"vectors_per_class": [3, 3]}),
        ("vectors_per_class", {"vectors_per_class": [7, -1, 0]}),
        ("support_vectors", {"vectors_per_class": [3, 3, 1]}),
        ("rho", {"rho": [0.0]}),
        ("coefficients", {"coefficients": [0.0]}),
        ("prob_b", {"prob_a": [0.0, 0.0, 0.0]}),
    ):
        attributes = machine | {"vectors_per_class": [2, 2, 2]} | changes
        _ml(case, "SVMClassifier", x, **attributes).is_refused(words, stage="load")
    uneven = _ml(case, "LabelEncoder", x, opset=2, keys_floats=[1.0, 2.0], values_int64s=[1])
    uneven.is_refused("2 keys", stage="load")
