"""The operators of ai.onnx.ml that take or make maps."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
import onnxruntime
from onnx import TensorProto, helper, numpy_helper
from suite import Suite

_STRING, _INT64, _FLOAT = TensorProto.STRING, TensorProto.INT64, TensorProto.FLOAT


def _tensor(element: int) -> onnx.TypeProto:
    return helper.make_tensor_type_proto(element, None)


def _map(key: int, element: int) -> onnx.TypeProto:
    return helper.make_map_type_proto(key, _tensor(element))


def _message(value: Any, kind: onnx.TypeProto) -> Any:
    if kind.HasField("sequence_type"):
        items = [_message(item, kind.sequence_type.elem_type) for item in value]
        return helper.make_sequence("", onnx.SequenceProto.MAP, items)
    if kind.HasField("map_type"):
        keys = [key.encode() if isinstance(key, str) else key for key in value]
        items = [_message(item, kind.map_type.value_type) for item in value.values()]
        values = helper.make_sequence("", onnx.SequenceProto.TENSOR, items)
        return helper.make_map("", kind.map_type.key_type, keys, values)
    dtype = helper.tensor_dtype_to_np_dtype(kind.tensor_type.elem_type)
    return numpy_helper.from_array(np.array(value, dtype))


def _model(op: str, x: onnx.TypeProto, y: onnx.TypeProto, **attributes: Any) -> onnx.ModelProto:
    node = helper.make_node(op, ["x"], ["y"], domain="ai.onnx.ml", **attributes)
    ends = [helper.make_value_info("x", x)], [helper.make_value_info("y", y)]
    opsets = [helper.make_opsetid("ai.onnx.ml", 1)]
    graph = helper.make_graph([node], "case", *ends)
    return helper.make_model(graph, opset_imports=opsets, ir_version=10)


def _gives(case: Suite, model: onnx.ModelProto, runs: Sequence[tuple[Any, Any]]) -> None:
    """The model takes each input in turn, and gives its answer."""
    graph = model.graph
    folder = case.next_folder(graph.node[0].op_type)
    for i, (x, y) in enumerate(runs):
        data = folder / f"test_data_set_{i}"
        data.mkdir(parents=True)
        (data / "input_0.pb").write_bytes(_message(x, graph.input[0].type).SerializeToString())
        (data / "output_0.pb").write_bytes(_message(y, graph.output[0].type).SerializeToString())
    onnx.save(model, folder / "model.onnx")


def _matches_runtime(case: Suite, model: onnx.ModelProto, inputs: Sequence[Any]) -> None:
    session = onnxruntime.InferenceSession(model.SerializeToString())
    _gives(case, model, [(x, session.run(None, {"x": x})[0]) for x in inputs])


def rows_become_maps(case: Suite) -> None:
    for key, labels in (
        (_INT64, {"classlabels_int64s": [-2, 5, 9]}),
        (_STRING, {"classlabels_strings": ["ant", "bee", "cat"]}),
    ):
        maps = helper.make_sequence_type_proto(_map(key, _FLOAT))
        model = _model("ZipMap", _tensor(_FLOAT), maps, **labels)
        _matches_runtime(case, model, [case.normal(70, 3), case.normal(3)])


def a_vocabulary_places_values(case: Suite) -> None:
    op = "DictVectorizer"
    words = [f"w{i}" for i in case.random.permutation(300)]
    maps = [{f"w{i}": i - 0.5 for i in case.whole(0, 400, count).tolist()} for count in (90, 1, 7)]
    model = _model(op, _map(_STRING, _FLOAT), _tensor(_FLOAT), string_vocabulary=words)
    _matches_runtime(case, model, maps)
    model = _model(op, _map(_INT64, _STRING), _tensor(_STRING), int64_vocabulary=[4, 0, -1, 4])
    names = {4: "four", -1: "less", 8: "unknown"}
    _gives(case, model, [(names, [["four", "", "less", "four"]]), ({}, [[""] * 4])])


def _cast(source: int, to: int, form: str) -> onnx.ModelProto:
    name = f"TO_{TensorProto.DataType.Name(to)}"
    x = _map(_INT64, source)
    return _model("CastMap", x, _tensor(to), cast_to=name, map_form=form, max_map=6)


def maps_are_cast_in_the_order_of_their_keys(case: Suite) -> None:
    maps = [{5: -2.75, 0: 1.5, 3: 40.0}, {1: 7.0, 2: 8.0, 4: 9.0}]
    for to in (_FLOAT, _INT64, _STRING):
        for form in ("DENSE", "SPARSE"):
            _matches_runtime(case, _cast(_FLOAT, to, form), maps)


def strings_are_cast_too(case: Suite) -> None:
    first, second = {5: "-2", 0: "15"}, {5: "1", 0: "2.5"}
    _gives(case, _cast(_STRING, _FLOAT, "DENSE"), [(first, [[15, -2]]), (second, [[2.5, 1]])])
    _gives(case, _cast(_STRING, _INT64, "SPARSE"), [(first, [[15, 0, 0, 0, 0, -2]])])
    _gives(case, _cast(_STRING, _STRING, "DENSE"), [(first, [["15", "-2"]])])
