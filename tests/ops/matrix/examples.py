"""Valid uses of each operator: those of ONNX's backend tests, and a few for what they lack."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper
from onnx.numpy_helper import from_array
from values import Array, Value, converted


@dataclass
class Example:
    inputs: list[Value | None]
    attributes: dict[str, Any] = field(default_factory=dict)
    outputs: int = 1
    # The names that the newest schema gives the inputs. An older one may have them as attributes.
    names: list[str] = field(default_factory=list)


def _from_test(folder: Path, model: onnx.ModelProto) -> Example | None:
    node = model.graph.node[0]
    if not all(x.type.HasField("tensor_type") for x in model.graph.input):
        return None
    files = folder / "test_data_set_0"
    values = {
        x.name: numpy_helper.to_array(onnx.load_tensor(files / f"input_{i}.pb"))
        for i, x in enumerate(model.graph.input)
    }
    if any(x.size == 0 for x in values.values()) or "" in node.output:
        return None
    return Example(
        [values.get(name) for name in node.input],
        {a.name: helper.get_attribute_value(a) for a in node.attribute},
        len(node.output),
        [x.name for x in onnx.defs.get_schema(node.op_type, node.domain).inputs],
    )


def _plainness(example: Example) -> tuple[int, int]:
    """Tests of a single element pin little, and large ones take long."""
    size = sum(np.size(x) for x in example.inputs if isinstance(x, np.ndarray))
    return not 8 <= size <= 1000, len(example.attributes)


def _x(*shape: int) -> Array:
    return np.random.default_rng(len(shape)).uniform(-3, 3, shape).astype(np.float32)


def _ints(*values: int) -> Array:
    return np.array(values, np.int64)


def _recurrent(gates: int) -> list[Example]:
    weights = _x(1, 2 * gates, 2) / 4
    return [Example([_x(3, 2, 2), weights, weights, None, _ints(3, 2)], {"hidden_size": 2}, 2)]


def _machine_learning() -> dict[str, list[Example]]:
    x = _x(4, 2)
    words, numbers = ["0", "1"], [0, 1]

    def classifier(strings: str, integers: str, **attributes: Any) -> list[Example]:
        return [
            Example([x], attributes | labels, 2)
            for labels in ({strings: words}, {integers: numbers})
        ]

    def tree(leaves: str) -> dict[str, Any]:
        return {
            "nodes_treeids": [0, 0, 0],
            "nodes_nodeids": [0, 1, 2],
            "nodes_featureids": [1, 0, 0],
            "nodes_values": [0.5, 0.0, 0.0],
            "nodes_modes": ["BRANCH_LEQ", "LEAF", "LEAF"],
            "nodes_truenodeids": [1, 0, 0],
            "nodes_falsenodeids": [2, 0, 0],
            f"{leaves}_treeids": [0, 0],
            f"{leaves}_nodeids": [1, 2],
            f"{leaves}_ids": [0, 1],
            f"{leaves}_weights": [0.25, 0.75],
        }

    tokens = np.array(["1", "0", "2"], object)
    pairs = [
        Example([v], {"cats_strings": words, "cats_int64s": numbers}) for v in (tokens, _ints(1, 2))
    ]
    tables = [converted(np.array(numbers), t) for t in (1, 5, 6, 7, 8, 11)]
    lists = {"strings": words, "int64s": numbers, "floats": [0.0, 1.0]}
    weights = [0.5, -1.0, 2.0, 0.25]
    svm = {
        "kernel_type": "RBF",
        "kernel_params": [0.5, 0.0, 1.0],
        "support_vectors": weights,
        "coefficients": [1.0, -0.5],
        "rho": [0.125],
    }
    vector = {0: np.float32(1), 1: np.float32(2)}
    return {
        "CastMap": [
            Example([vector], {"cast_to": f"TO_{to}"}) for to in ("FLOAT", "STRING", "INT64")
        ],
        "CategoryMapper": pairs,
        "DictVectorizer": [
            Example([vector], {"int64_vocabulary": numbers}),
            Example([{str(k): v for k, v in vector.items()}], {"string_vocabulary": words}),
        ],
        "FeatureVectorizer": [Example([x, x], {"inputdimensions": [2, 2]})],
        "Imputer": [
            Example([x], {"imputed_value_floats": [1.0], "replaced_value_float": 0.0}),
            Example([_ints(0, 2)], {"imputed_value_int64s": [1], "replaced_value_int64": 0}),
        ],
        "LabelEncoder": [
            *(Example([v], {"classes_strings": words}) for v in (tokens, _ints(1, 2))),
            *(
                Example([tokens], {f"keys_{k}": lists[k], f"values_{v}": lists[v]})
                for k in lists
                for v in lists
            ),
            *(
                Example(
                    [tokens],
                    {
                        "keys_tensor": from_array(k),
                        "values_tensor": from_array(v),
                        "default_tensor": from_array(v[:1]),
                    },
                )
                for k in tables
                for v in tables
            ),
        ],
        "LinearClassifier": classifier(
            "classlabels_strings", "classlabels_ints", coefficients=weights, intercepts=[0.0, 1.0]
        ),
        "LinearRegressor": [Example([x], {"coefficients": weights, "targets": 2})],
        "Normalizer": [Example([x], {"norm": "L2"})],
        "OneHotEncoder": [
            Example([x], {"cats_int64s": numbers}),
            Example([tokens], {"cats_strings": words}),
        ],
        "SVMClassifier": classifier(
            "classlabels_strings", "classlabels_ints", vectors_per_class=[1, 1], **svm
        ),
        "SVMRegressor": [Example([x], svm | {"n_supports": 2})],
        "Scaler": [Example([x], {"offset": [1.0, 2.0], "scale": [0.5, 2.0]})],
        "TreeEnsembleClassifier": classifier(
            "classlabels_strings", "classlabels_int64s", **tree("class")
        ),
        "TreeEnsembleRegressor": [Example([x], tree("target") | {"n_targets": 2})],
        "ZipMap": [
            Example([x], labels)
            for labels in ({"classlabels_strings": words}, {"classlabels_int64s": numbers})
        ],
    }


def _written() -> dict[str, list[Example]]:
    sequence: Value = [_x(2, 3), _x(2, 3)[::-1]]
    image = _x(1, 2, 4, 5)
    twice = np.array([1, 1, 2, 2], np.float32)
    one = np.array(1, np.float32)
    bigram: dict[str, Any] = {"mode": "TF", "pool_strings": ["a", "b"], "ngram_counts": [0, 0]}
    bigram |= {
        "ngram_indexes": [1],
        "min_gram_length": 2,
        "max_gram_length": 2,
        "max_skip_count": 2,
    }
    yes = np.array(True)
    return {
        "BitCast": [Example([_x(2, 3)], {"to": 6})],
        "CastLike": [Example([image, _x(1)])],
        "DFT": [Example([_x(2, 5, 1), np.array(6)])],
        "DepthToSpace": [Example([_x(1, 4, 2, 3)], {"blocksize": 2})],
        "DequantizeLinear": [Example([_x(9), np.array(2, np.float32)], {"output_dtype": 1})],
        "Col2Im": [Example([_x(1, 2, 3), _ints(6), _ints(2)], {"strides": [2]})],
        "ConcatFromSequence": [Example([sequence], {"axis": 1})],
        "Dropout": [Example([image], outputs=2)],
        "GRU": _recurrent(3),
        "LSTM": _recurrent(4),
        "RNN": _recurrent(1),
        "LayerNormalization": [Example([image, _x(5)], {"stash_type": t}, 3) for t in (1, 16)],
        "QLinearConv": [Example([image, one, one, _x(1, 2, 2, 2), one, one, one, one, _x(1)])],
        "RoiAlign": [Example([image, np.array([[0, 0, 3, 3]], np.float32), _ints(0)])],
        "GlobalLpPool": [Example([image])],
        "GridSample": [Example([image, _x(1, 3, 3, 2) / 3], {"mode": "nearest"})],
        "If": [Example([yes])],
        "MaxRoiPool": [
            Example([image, np.array([[0, 0, 0, 3, 3]], np.float32)], {"pooled_shape": [2, 2]})
        ],
        "Multinomial": [Example([_x(2, 5)], {"sample_size": 3})],
        "Optional": [Example([image])],
        "OptionalGetElement": [Example([image])],
        "OptionalHasElement": [Example([image])],
        "RandomNormal": [Example([], {"shape": [2, 3]})],
        "RandomNormalLike": [Example([image], {"dtype": 1})],
        "RandomUniform": [Example([], {"shape": [2, 3]})],
        "RandomUniformLike": [Example([image], {"dtype": 1})],
        "Resize": [Example([image, twice]), Example([image, np.zeros(8, np.float32), twice])],
        "SequenceAt": [Example([sequence, np.array(-1)])],
        "SequenceConstruct": [Example([image, image])],
        "SequenceEmpty": [Example([])],
        "SequenceErase": [Example([sequence, np.array(0)])],
        "SequenceInsert": [Example([sequence, _x(1, 3), np.array(1)])],
        "SequenceLength": [Example([sequence])],
        "SequenceMap": [Example([sequence, sequence])],
        "TfIdfVectorizer": [Example([np.array([*"abab"], object)], bigram)],
        # Its four codes take one word of either width.
        "Unpack": [Example([np.array([[27], [200]], np.uint8), np.array(4)], {"bits": 2})],
        "Loop": [Example([np.array(2), yes, _x(2, 3)])],
        "Scan": [
            Example([_x(3), _x(2, 3)], {"num_scan_inputs": 1}, 2),
            Example([_ints(2), _x(1, 3), _x(1, 2, 3)], {"num_scan_inputs": 1}, 2),
        ],
    } | _machine_learning()


def examples(test_data: Path) -> dict[str, list[Example]]:
    found: dict[str, list[Example]] = defaultdict(list)
    for path in sorted(test_data.glob("node/*/model.onnx")):
        model = onnx.load(path)
        if len(model.graph.node) == 1 and (example := _from_test(path.parent, model)):
            found[model.graph.node[0].op_type].append(example)
    for uses in found.values():
        uses.sort(key=_plainness)
    for op, uses in _written().items():
        found[op][:0] = uses
    return found
