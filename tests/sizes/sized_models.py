"""Small models of the kinds whose sizes change from run to run, and inputs for them."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from onnx import numpy_helper

from outcomes import Array

HEADS = 2
OPSETS = '["": 23, "com.microsoft": 1]'


def parse(graph: str, **constants: Any) -> bytes:
    model = onnx.parser.parse_model(f"<ir_version: 11, opset_import: {OPSETS}> graph {graph}")
    for name, value in constants.items():
        model.graph.initializer.append(numpy_helper.from_array(np.asarray(value), name))
    return bytes(model.SerializeToString())


def normal(*shape: int, seed: int = 0, scale: float = 1) -> Array:
    return np.random.default_rng([seed, *shape]).standard_normal(shape, np.float32) * scale


def reference_session(source: bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    return onnxruntime.InferenceSession(source, options)


def decoder(layers: int, head_size: int = 8) -> bytes:
    """Layer i has the caches `past_k{i}` and `past_v{i}`, which become `present_k{i}` and so on."""
    width, nodes = HEADS * head_size, ""
    constants: dict[str, Any] = {"split": [1, -1, HEADS, head_size], "join": [1, -1, width]}
    for i in range(layers):
        for seed, k in enumerate("qkvo", start=4 * i):
            constants[f"w{k}{i}"] = normal(width, width, seed=seed, scale=width**-0.5)
        for k in "qkv":
            nodes += f"""m{k}{i} = MatMul(x{i}, w{k}{i})  r{k}{i} = Reshape(m{k}{i}, split)
                {k}{i} = Transpose<perm = [0, 2, 1, 3]>(r{k}{i}) """
        nodes += f"""
            a{i}, present_k{i}, present_v{i} = Attention(q{i}, k{i}, v{i}, , past_k{i}, past_v{i})
            t{i} = Transpose<perm = [0, 2, 1, 3]>(a{i})  u{i} = Reshape(t{i}, join)
            o{i} = MatMul(u{i}, wo{i})  s{i} = Add(o{i}, x{i})  x{i + 1} = Tanh(s{i}) """
    past, present = (
        ", ".join(f"float[1, {HEADS}, {size}, {head_size}] {name}_{k}" for k in caches(layers))
        for name, size in (("past", "P"), ("present", "Q"))
    )
    ports = f"(float[1, N, {width}] x0, {past}) => (float[1, N, {width}] y, {present})"
    return parse(f"{ports} {{ {nodes} y = Identity(x{layers}) }}", **constants)


def caches(layers: int) -> list[str]:
    return [f"{k}{i}" for i in range(layers) for k in "kv"]


def decoder_feed(layers: int, tokens: int, past: int, head_size: int = 8) -> dict[str, Array]:
    feed = {"x0": normal(1, tokens, HEADS * head_size, seed=past)}
    for seed, k in enumerate(caches(layers)):
        feed[f"past_{k}"] = normal(1, HEADS, past, head_size, seed=seed)
    return feed


def detector() -> bytes:
    """Two of its sizes come from data: the number of candidates, and that of detections."""
    return parse(
        """(float[N, 4] boxes, float[N] scores) => (float[M, 4] found, float[M] confidence) {
        is_likely = Greater(scores, half)
        places = NonZero(is_likely)
        likely_boxes = Gather(boxes, places)
        likely_scores = Gather(scores, places)
        by_class = Unsqueeze(likely_scores, first)
        kept = NonMaxSuppression(likely_boxes, by_class, most, overlap)
        order = Gather<axis = 1>(kept, two)
        row = Squeeze(places, first)
        at = Gather(row, order)
        found = Gather(boxes, at)
        chosen = Gather(scores, at)
        confidence = Sigmoid(chosen) }""",
        half=np.float32(0.5),
        overlap=np.array([0.5], np.float32),
        first=[0],
        most=[1000],
        two=2,
    )


def detector_feed(boxes: int, candidates: int) -> dict[str, Array]:
    """Boxes 2i and 2i + 1 overlap, and no others do."""
    random, k = np.random.default_rng([boxes, candidates]), np.arange(boxes)
    left = (10 * (k // 2) + k % 2 / 2).astype(np.float32)
    scores = (random.permutation(boxes) - (boxes - candidates) + 0.5) / (2 * boxes) + 0.5
    corners = np.stack([left, np.zeros_like(left), left + 4, np.full_like(left, 4)], axis=1)
    return {"boxes": corners, "scores": scores.astype(np.float32)}


def recurrent(op: str, width: int, hidden: int, attributes: str = "") -> bytes:
    rows = {"RNN": 1, "GRU": 3, "LSTM": 4}[op] * hidden
    return parse(
        f"""(float[T, 1, {width}] x) => (float[T, 1, 1, {hidden}] y, float[1, 1, {hidden}] last) {{
        y, last = {op}<hidden_size = {hidden}{attributes}>(x, w, r, b) }}""",
        w=normal(1, rows, width, scale=0.3),
        r=normal(1, rows, hidden, seed=1, scale=0.5 * hidden**-0.5),
        b=normal(1, 2 * rows, scale=0.1),
    )


def counted_loop() -> bytes:
    """Its state is a running maximum of whole numbers, so it has no rounding to gather."""
    return parse("""(int64 trips, float[4] x) => (float[4] last, float[T, 4] seen) {
        last, seen = Loop(trips, , x) <body = trip (int64 i, bool c, float[4] s)
                                               => (bool d, float[4] next, float[4] row) {
            d = Identity(c)
            number = Cast<to = 1>(i)
            row = Sub(number, s)
            next = Max(row, s) }> }""")


def write_small_denoiser(folder: Path) -> Path:
    """Two convolutions, which the stand-in CUDA driver compiles and runs quickly."""
    graph = """(float[1, 3, H, W] color) => (float[1, 3, H, W] clean) {
        wide = Conv<pads = [1, 1, 1, 1]>(color, first)
        positive = Relu(wide)
        clean = Conv<pads = [1, 1, 1, 1]>(positive, second) }"""
    first, second = abs(normal(4, 3, 3, 3)) / 22, abs(normal(3, 4, 3, 3)) / 29
    (folder / "denoiser.onnx").write_bytes(parse(graph, first=first, second=second))
    return folder / "denoiser.onnx"
