"""Tree ensembles of ai.onnx.ml, against ONNX Runtime where it follows the specification."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from onnx import numpy_helper
from suite import Array, Case, Suite

_MODES = [f"BRANCH_{mode}" for mode in ("LEQ", "LT", "GTE", "GT", "EQ", "NEQ")]
_FEATURES = 5

Attributes = dict[str, Any]


def _samples(case: Suite, dtype: Any = np.float32, rows: int = 301) -> Array:
    """Whole numbers, so that many equal a split."""
    x = case.whole(-3, 4, rows, _FEATURES, dtype=dtype)
    if x.dtype.kind == "f":
        x[case.random.random(x.shape) < 0.1] = np.nan
    return x


def _forest(
    case: Suite, role: str, trees: int, targets: Callable[[int], Iterable[int]], low: float = -1
) -> Attributes:
    """Uneven trees of every mode. `targets` gives those of a new leaf, from its tree."""
    lists: Attributes = defaultdict(list)

    def add(prefix: str, **entries: Any) -> None:
        for name, entry in entries.items():
            lists[f"{prefix}_{name}"].append(entry)

    for tree in range(trees):
        depths = [0]
        for node, depth in enumerate(depths):
            is_leaf = case.random.random() < 0.05 + depth / 7
            add(
                "nodes",
                treeids=tree,
                nodeids=node,
                modes="LEAF" if is_leaf else str(case.random.choice(_MODES)),
                featureids=int(case.whole(0, _FEATURES)),
                values=float(case.whole(-4, 5)) / 2,
                missing_value_tracks_true=int(case.whole(0, 2)),
                truenodeids=0 if is_leaf else len(depths),
                falsenodeids=0 if is_leaf else len(depths) + 1,
            )
            depths += [] if is_leaf else [depth + 1] * 2
            for target in targets(tree) if is_leaf else ():
                weight = case.random.uniform(low, 1) / trees
                add(role, treeids=tree, nodeids=node, ids=target, weights=weight)
    return dict(lists)


def _regressor(case: Suite, x: Array, opset: int = 3, **attributes: Any) -> Case:
    return case("TreeEnsembleRegressor", x, opset=opset, domain="ai.onnx.ml", **attributes)


def _classifier(case: Suite, x: Array, opset: int = 3, **attributes: Any) -> Case:
    op = "TreeEnsembleClassifier"
    return case(op, x, opset=opset, outputs=2, domain="ai.onnx.ml", **attributes)


def _matches_runtime(node: Case) -> None:
    node.gives(*node.runtime_answers(), rtol=1e-3)


def _stump(role: str, **changes: Any) -> Attributes:
    """Gives 0.25 up to a first feature of 1, and 0.75 above."""
    stump = {
        "nodes_treeids": [7, 7, 7],
        "nodes_nodeids": [0, 1, 2],
        "nodes_modes": ["BRANCH_LEQ", "LEAF", "LEAF"],
        "nodes_featureids": [0, 0, 0],
        "nodes_values": [1.0, 0.0, 0.0],
        "nodes_truenodeids": [1, 0, 0],
        "nodes_falsenodeids": [2, 0, 0],
        f"{role}_treeids": [7, 7],
        f"{role}_nodeids": [1, 2],
        f"{role}_ids": [0, 0],
        f"{role}_weights": [0.25, 0.75],
    }
    return stump | changes


def votes_are_aggregated(case: Suite) -> None:
    for aggregate in ("SUM", "AVERAGE", "MIN", "MAX"):
        # Leaves have gaps between their targets, repeat one, or have none. Target 4 gets no vote.
        forest = _forest(case, "target", 12, lambda _: case.whole(0, 4, int(case.whole(0, 3))))
        forest |= {"n_targets": 5, "aggregate_function": aggregate}
        x, bases = _samples(case), case.normal(5)
        # ONNX Runtime would leave out the base value of a target that has no vote.
        (totals,) = _regressor(case, x, **forest).runtime_answers()
        _regressor(case, x, base_values=bases, **forest).gives(totals + bases)


def a_single_target_takes_the_first_vote_of_a_leaf(case: Suite) -> None:
    """sklearn-onnx's decision_leaf repeats a leaf's number for each class, and means it once."""
    for aggregate in ("SUM", "AVERAGE", "MAX"):
        forest = _forest(case, "target", 3, lambda _: [0, 0, 0])
        forest |= {"n_targets": 1, "aggregate_function": aggregate}
        _matches_runtime(_regressor(case, _samples(case), **forest))


def boosted_trees_serve_one_class_each(case: Suite) -> None:
    forest = _forest(case, "class", 200, lambda tree: [tree % 3])
    forest |= {"classlabels_int64s": [9, -4, 2**40], "base_values": [0.01, 0.0, -0.01]}
    for dtype, opset in ((np.float32, 1), (np.int64, 3)):
        x = _samples(case, dtype)
        _matches_runtime(_classifier(case, x, opset, post_transform="SOFTMAX", **forest))
    empty = _classifier(case, _samples(case, rows=0), **forest)
    empty.gives(np.zeros(0, np.int64), np.zeros((0, 3), np.float32))


def scores_are_transformed(case: Suite) -> None:
    for transform in ("LOGISTIC", "SOFTMAX_ZERO", "PROBIT"):
        forest = _forest(case, "class", 3, lambda _: case.whole(0, 4, 2), low=0.1)
        forest |= {"classlabels_strings": ["b", "a", "", "d"], "post_transform": transform}
        forest["class_weights"] = np.divide(forest["class_weights"], 8).astype(np.float32)
        _matches_runtime(_classifier(case, _samples(case), **forest))


def a_class_without_votes_does_not_win(case: Suite) -> None:
    forest = _forest(case, "class", 2, lambda _: case.whole(0, 3, 1))
    _matches_runtime(_classifier(case, _samples(case), classlabels_int64s=[1, 2, 3], **forest))


def the_first_of_equal_classes_wins(case: Suite) -> None:
    forest = _forest(case, "class", 30, lambda _: case.whole(0, 4, 1))
    forest |= {"classlabels_int64s": [0, 1, 2, 3]}
    x, count = _samples(case), len(forest["class_weights"])
    _, votes = _classifier(case, x, **forest | {"class_weights": [1.0] * count}).runtime_answers()
    node = _classifier(case, x, **forest | {"class_weights": [1 / 30] * count})
    node.gives(votes.argmax(1), votes / 30)


def one_score_decides_between_two_classes(case: Suite) -> None:
    for target, low, transform, bases in (
        (0, -1, "NONE", {}),
        (0, -1, "LOGISTIC", {"base_values": [0.05]}),
        (0, 0, "LOGISTIC", {}),
        (0, -1, "LOGISTIC", {"base_values": [0.05, 0.0]}),
        (1, -1, "SOFTMAX", {}),
    ):
        forest = _forest(case, "class", 9, lambda _: [0], low) | bases
        forest["class_ids"] = [target] * len(forest["class_ids"])
        forest |= {"classlabels_int64s": [5, 3], "post_transform": transform}
        node = _classifier(case, _samples(case), **forest)
        labels, scores = node.runtime_answers()
        if low == 0:  # There ONNX Runtime's labels contradict its scores.
            labels = np.int64([5, 3])[scores.argmax(1)]
        node.gives(labels, scores)


def a_positive_score_is_a_probability(case: Suite) -> None:
    """As scikit-learn's forests mean it. ONNX Runtime 1.26 gives the first class a negative one."""
    x = np.array([[1], [2]], np.float32)
    _classifier(case, x, classlabels_int64s=[5, 3], **_stump("class")).gives(
        [5, 3], np.array([[0.75, 0.25], [0.25, 0.75]], np.float32)
    )


def splits_of_float64_are_exact(case: Suite) -> None:
    stump = _stump("target", n_targets=1)
    del stump["nodes_values"]
    stump["nodes_values_as_tensor"] = numpy_helper.from_array(np.array([1 - 1e-12, 0, 0]))
    stump["base_values_as_tensor"] = numpy_helper.from_array(np.array([2.0]))
    answer = np.array([[2.25], [2.75]], np.float32)
    _regressor(case, np.array([[1 - 2e-12], [1 - 0.5e-12]]), **stump).gives(answer)
    _regressor(case, np.array([[0.9999999], [1]], np.float32), **stump).gives(answer)


def _branches(case: Suite, count: int = 60) -> Attributes:
    """The lists of a TreeEnsemble. Branches share children, and each seventh tests a set."""
    lists: Attributes = {
        "nodes_modes": np.arange(count, dtype=np.uint8) % 7,
        "nodes_featureids": case.whole(0, _FEATURES, count),
        "nodes_splits": case.whole(-2, 3, count),
        "nodes_missing_value_tracks_true": case.whole(0, 2, count),
        "sets": [case.random.permutation(7)[: i % 6] - 3 for i in range(count // 7)],
        "leaf_targetids": case.whole(0, 3, 20),
        "leaf_weights": case.whole(-9, 9, 20) / 4,
        "tree_roots": list(range(12)),
    }
    for side in ("true", "false"):
        children = np.arange(count) + case.whole(1, 20, count)
        lists[f"nodes_{side}leafs"] = (children >= count).astype(int)
        lists[f"nodes_{side}nodeids"] = children % count
    return lists


def _ensemble(case: Suite, x: Array, sets: list[Array], **lists: Any) -> Case:
    lists["membership_values"] = np.concatenate([[*members, np.nan] for members in sets])
    for name in ("membership_values", "nodes_splits", "leaf_weights"):
        lists[name] = numpy_helper.from_array(lists[name].astype(x.dtype))
    lists["nodes_modes"] = numpy_helper.from_array(lists["nodes_modes"])
    return case("TreeEnsemble", x, opset=5, domain="ai.onnx.ml", n_targets=3, **lists)


def _leaf(lists: Attributes, sample: Array, node: int) -> int:
    value, split = sample[lists["nodes_featureids"][node]], lists["nodes_splits"][node]
    tests = [value <= split, value < split, value >= split, value > split, value == split]
    mode = lists["nodes_modes"][node]
    passes = value in lists["sets"][node // 7] if mode == 6 else [*tests, value != split][mode]
    passes |= np.isnan(value) and lists["nodes_missing_value_tracks_true"][node]
    side = "true" if passes else "false"
    child = int(lists[f"nodes_{side}nodeids"][node])
    return child if lists[f"nodes_{side}leafs"][node] else _leaf(lists, sample, child)


def branches_test_sets(case: Suite) -> None:
    """Against a plain walk: ONNX's reference takes a member of 0 for the end of its set."""
    for dtype, aggregate in ((np.float32, 1), (np.float64, 0), (np.float16, 1)):
        x, lists = _samples(case, dtype), _branches(case)
        sums = np.zeros((len(x), 3), dtype)
        for sample, row in zip(x, sums, strict=True):
            for leaf in (_leaf(lists, sample, root) for root in lists["tree_roots"]):
                row[lists["leaf_targetids"][leaf]] += lists["leaf_weights"][leaf]
        node = _ensemble(case, x, aggregate_function=aggregate, **lists)
        node.gives(sums if aggregate else sums / 12)


def bad_trees_are_refused(case: Suite) -> None:
    x = np.zeros((2, 3), np.float32)
    for words, changes in (
        ("cycle", {"nodes_falsenodeids": [0, 0, 0]}),
        ("node 3 of tree 7", {"nodes_truenodeids": [3, 0, 0]}),
        ("two nodes 1", {"nodes_nodeids": [0, 1, 1]}),
        ("target_nodeids", {"target_nodeids": [1, 5]}),
        ("target_ids", {"target_ids": [0, 1]}),
        ("nodes_featureids", {"nodes_featureids": [-1, 0, 0]}),
        ("nodes_values", {"nodes_values": [1.0]}),
        ("BRANCH_IF", {"nodes_modes": ["BRANCH_IF", "LEAF", "LEAF"]}),
        ("base_values", {"base_values": [1.0, 2.0]}),
        ("n_targets", {"n_targets": 2**40}),
    ):
        stump = _stump("target", n_targets=1) | changes
        _regressor(case, x, **stump).is_refused(words, stage="load")
    _regressor(case, x, **_stump("target", nodes_featureids=[3, 0, 0])).is_refused("feature 3")
    for words, change in (
        ("tree_roots", {"tree_roots": [60]}),
        ("cycle", {"nodes_trueleafs": [0] * 60}),
        ("membership_values", {"sets": [[1]]}),
        ("post_transform", {"post_transform": 5}),
    ):
        _ensemble(case, x, **(_branches(case) | change)).is_refused(words, stage="load")
