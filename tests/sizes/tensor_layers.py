"""The layers of a random graph that have no subgraph. Most of them compute with sizes."""

import math

import numpy as np
from onnx import numpy_helper

from symbolic_graphs import END, FLOAT, INT64, Dim, Graph, Layer, Size, TooCostlyError, Value, fixed


def _count(x: Value) -> int:
    return math.prod(dim.most for dim in x.dims)


def _as_row(g: Graph, name: str, most: int, is_exact: bool) -> Value:
    row = g.op("Unsqueeze", name, [0, 1, 2])
    return g.value(row, [*[fixed(1)] * 3, Dim(most)], is_exact)


def _positions(g: Graph, x: Value, axis: int) -> str:
    return g.op("Range", 0, g.scalar(g.dim(x, axis)), 1)


def activation(g: Graph, x: Value) -> Value:
    op = g.pick("Relu", "Neg", "Abs", "Tanh", "Sigmoid")
    return g.value(g.op(op, x), x.dims, x.is_exact and op in ("Relu", "Neg", "Abs"))


def join(g: Graph, x: Value) -> Value:
    y = g.like(g.pick(*g.values), x)
    return g.value(g.op(g.pick("Add", "Sub", "Max"), x, y), x.dims, x.is_exact and y.is_exact)


def broadcast_inputs(g: Graph, x: Value) -> Value:
    """It is refused where two sizes differ and neither is 1."""
    a, b = g.inputs
    dims = [p if p is q else Dim(p.most) for p, q in zip(a.dims, b.dims, strict=True)]
    both = g.value(g.op("Add", a, b), dims)
    return g.value(g.op("Add", both, g.like(x, both)), dims, x.is_exact)


def broadcast_sometimes(g: Graph, x: Value) -> Value:
    part = g.op("Slice", x, [0], g.op("Where", g.condition(), [1], [END]), [g.axis()])
    return g.value(g.op("Add", x, part), x.dims, x.is_exact)


def scale_by_size(g: Graph, x: Value) -> Value:
    size = g.op("Cast", g.size(4000, least=1), to=FLOAT)
    return g.value(g.op("Div", x, g.op("Sqrt", size)), x.dims)


def transpose(g: Graph, x: Value) -> Value:
    perm = g.pick([0, 1, 3, 2], [0, 2, 1, 3], [0, 2, 3, 1], g.random.permutation(4).tolist())
    return g.value(g.op("Transpose", x, perm=perm), [x.dims[axis] for axis in perm], x.is_exact)


def reshape(g: Graph, x: Value) -> Value:
    n, c, h, w = x.dims
    sizes = [g.dim(x, axis) for axis in range(4)]
    area, pixels = g.op("Mul", sizes[2], sizes[3]), Dim(h.most * w.most)
    match g.pick("exchange", "flatten", "infer"):
        case "exchange":
            target, dims = g.vector(sizes[0], sizes[3], sizes[1], sizes[2]), [n, w, c, h]
        case "flatten":
            target, dims = g.vector(sizes[0], 1, sizes[1], area), [n, fixed(1), c, pixels]
        case _:
            name = g.op("Reshape", x, g.vector(0, sizes[1], -1, 1))
            return g.value(name, [n, c, pixels, fixed(1)], x.is_exact)
    return g.value(g.op("Reshape", x, target, allowzero=1), dims, x.is_exact)


def windows(g: Graph, x: Value) -> Value:
    """As a Swin transformer cuts them. Without its padding, most sizes are refused."""
    side, (n, c, h, w), width = g.pick(2, 3, 4, 8), x.dims, g.dim(x, 3)
    missing = g.op("Mod", g.op("Neg", width), [side])
    padded = x if side == 2 and g.chance(0.3) else g.op("Pad", x, g.vector(0, missing), None, [3])
    count = g.op("Div", g.op("Add", width, [side - 1]), [side])
    target = g.vector(g.op("Mul", g.dim(x, 0), g.dim(x, 1)), g.dim(x, 2), count, side)
    dims = [Dim(n.most * c.most), h, Dim(-(-w.most // side)), fixed(side)]
    return g.value(g.op("Reshape", padded, target, allowzero=1), dims, x.is_exact)


def slice_(g: Graph, x: Value) -> Value:
    axis, step = g.axis(), g.pick(1, 1, 1, 2, 3, -1, -2)
    most = x.dims[axis].most
    near, far = g.size(max(most // 4, 1)), g.size(most + 2, least=1)
    back = g.op("Neg", far)
    if step > 0:
        start, end = g.pick((near, [END]), ([0], far), (back, [END]), (near, [-1]), (near, far))
    else:
        start, end = g.pick(([-1], near), (far, [-END]), ([END], back))
    return g.moved(g.op("Slice", x, start, end, [axis], [step]), x, axis, most)


def pad(g: Graph, x: Value) -> Value:
    axis, mode = g.axis(), g.pick("constant", "constant", "edge", "reflect", "wrap")
    before, after = g.size(3), g.size(5)
    if mode == "wrap":  # ONNX Runtime wraps round only once.
        before, after = (Size(g.op("Min", s, g.dim(x, axis)), s.most) for s in (before, after))
    crops = mode == "constant" and g.chance(0.4)
    pads = g.vector(g.op("Sub", before, [1]) if crops else before, after)
    name = g.op("Pad", x, pads, None, [axis], mode=mode)
    return g.moved(name, x, axis, x.dims[axis].most + before.most + after.most)


def expand(g: Graph, x: Value) -> Value:
    axis, size = g.axis(), g.size(17)
    target = g.vector(*(size if k == axis else 1 for k in range(4)))
    name = g.op("Expand", g.op("ReduceMean", x, [axis]), target)
    return g.value(name, x.dims_with(axis, Dim(size.most)))


def tile(g: Graph, x: Value) -> Value:
    axis, times = g.axis(), g.size(3, least=g.pick(0, 1, 1))
    name = g.op("Tile", x, g.vector(*(times if k == axis else 1 for k in range(4))))
    return g.moved(name, x, axis, x.dims[axis].most * times.most)


def concat(g: Graph, x: Value) -> Value:
    axis = g.axis()
    y = g.like(g.pick(*g.values), x, but=axis)
    dims = x.dims_with(axis, Dim(x.dims[axis].most + y.dims[axis].most))
    return g.value(g.op("Concat", x, y, axis=axis), dims, x.is_exact and y.is_exact)


def split(g: Graph, x: Value) -> Value:
    axis = g.pick(2, 3)
    if g.chance(0.3):
        first, rest = g.ops("Split", 2, x, axis=axis, num_outputs=2)
    else:
        whole = g.dim(x, axis)
        cut = g.op("Min", whole, g.size(whole.most))
        first, rest = g.ops("Split", 2, x, g.vector(cut, g.op("Sub", whole, cut)), axis=axis)
    name = g.pick(first, rest, g.op("Concat", rest, g.op("Neg", first), axis=axis))
    return g.moved(name, x, axis, x.dims[axis].most)


def gather_range(g: Graph, x: Value) -> Value:
    axis, start, limit = g.axis(), g.size(2), g.size(33, least=1)
    at = g.op("Range", g.scalar(start), g.scalar(limit), g.pick(1, 1, 2, 3))
    if g.chance(0.85):  # Or else an index may be bad.
        at = g.op("Mod", at, g.op("Max", g.dim(x, axis), [1]))
    return g.moved(g.op("Gather", x, at, axis=axis), x, axis, limit.most)


def mask_of_sizes(g: Graph, x: Value) -> Value:
    """All but its last node depends only on sizes."""
    one = numpy_helper.from_array(np.full(1, 0.125, np.float32))
    mask = g.op("ConstantOfShape", g.op("Shape", x, start=2), value=one)
    match g.pick("triangle", "sums", "scatter", "positions"):
        case "triangle":
            mask = g.op("Trilu", mask, g.scalar(g.size(4)), upper=g.pick(0, 1))
        case "sums":
            mask = g.op("CumSum", mask, g.pick(0, 1))
        case "scatter":
            rows = _positions(g, x, 2)
            columns = g.op("Mod", rows, g.op("Max", g.dim(x, 3), [1]))
            at = g.op("Concat", *(g.op("Unsqueeze", v, [1]) for v in (rows, columns)), axis=1)
            mask = g.op("ScatterND", mask, at, g.op("Cast", g.op("Mod", rows, 3), to=FLOAT))
        case _:
            mask = g.op("Mul", mask, g.op("Cast", _positions(g, x, 3), to=FLOAT))
    return g.value(g.op("Add", x, g.op("Min", mask, 4.0)), x.dims, x.is_exact)


def one_hot(g: Graph, x: Value) -> Value:
    depth = g.size(9, least=1)
    hot = g.op("OneHot", g.op("Mod", _positions(g, x, 3), [7]), depth, [0.0, 1.0])
    name = g.op("Tanh", g.op("MatMul", x, hot))
    return g.value(name, x.dims_with(3, Dim(depth.most)), work=x.dims[3].most)


def resize(g: Graph, x: Value) -> Value:
    n, c, h, w = x.dims
    options = g.pick(
        {"mode": "linear"},
        {"mode": "linear", "coordinate_transformation_mode": "asymmetric"},
        {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"},
    )
    if "mode" in options and g.chance(0.6):
        height, width = g.pick(g.size(20, least=1), g.dim(x, 2)), g.size(20, least=1)
        name = g.op(
            "Resize", x, None, None, g.vector(g.op("Shape", x, end=2), height, width), **options
        )
        return g.value(name, [n, c, Dim(height.most), Dim(width.most)], work=4)
    if g.chance(0.3):
        factor = g.op("Cast", g.size(2, least=1), to=FLOAT)
        scales = g.op("Concat", [1.0, 1.0], factor, [2.0], axis=0)
    else:
        scales = g.op("Identity", [1.0, 1.0, *g.pick((2.0, 2.0), (0.5, 2.0), (1.0, 0.5))])
    name = g.op("Resize", x, None, scales, **options)
    return g.value(name, [n, c, Dim(2 * h.most), Dim(2 * w.most)], work=4)


def _padding(g: Graph, side: int) -> dict[str, object]:
    explicit: dict[str, object] = {"pads": [side // 2] * 4}
    automatic: dict[str, object] = {"auto_pad": g.pick("SAME_UPPER", "SAME_LOWER", "VALID")}
    return g.pick(explicit, automatic)


def conv(g: Graph, x: Value) -> Value:
    x, side, stride = g.with_fixed(x, 1), g.pick(1, 2, 3, 3), g.pick(1, 1, 2)
    n, c, h, w = x.dims
    group = g.pick(1, 1, c.most)
    width = g.pick(2, 4, 8) if group == 1 else group
    terms = c.most // group * side * side
    weights = g.normal(width, c.most // group, side, side, scale=terms**-0.5)
    options = {"group": group, "strides": [stride] * 2, **_padding(g, side)}
    name = g.op("Conv", x, weights, g.normal(width), **options)
    dims = [n, fixed(width), Dim(h.most // stride + 1), Dim(w.most // stride + 1)]
    return g.value(name, dims, work=terms)


def enlarge_and_conv(g: Graph, x: Value) -> Value:
    """A U-Net's way up, whose crop makes parities matter."""
    x = g.with_fixed(x, 1)
    small = g.op("MaxPool", x, kernel_shape=[2, 2], strides=[2, 2], ceil_mode=1)
    large = g.op("Resize", small, None, [1.0, 1.0, 2.0, 2.0])
    cropped = g.op("Slice", large, [0, 0], g.op("Shape", x, start=2), [2, 3])
    channels, reads = x.dims[1].most, [cropped, x.name][: g.pick(1, 2)]
    weights = g.normal(4, channels * len(reads), 3, 3, scale=(9 * channels) ** -0.5)
    name = g.op("Conv", g.op("Concat", *reads, axis=1), weights, pads=[1] * 4)
    return g.value(name, x.dims_with(1, fixed(4)), work=18 * channels)


def conv_transpose(g: Graph, x: Value) -> Value:
    x, side = g.with_fixed(x, 1), g.pick(2, 3)
    n, c, h, w = x.dims
    weights = g.normal(c.most, 2, side, side, scale=c.most**-0.5)
    name = g.op("ConvTranspose", x, weights, strides=[2, 2], **_padding(g, side - 1))
    dims = [n, fixed(2), Dim(2 * h.most + 1), Dim(2 * w.most + 1)]
    return g.value(name, dims, work=c.most * side * side)


def pool(g: Graph, x: Value) -> Value:
    n, c, h, w = x.dims
    op, side, stride = g.pick("MaxPool", "AveragePool"), g.pick(2, 3), g.pick(1, 2, 2)
    options = _padding(g, side)
    if "pads" in options:
        options["ceil_mode"] = g.pick(0, 1)
    name = g.op(op, x, kernel_shape=[side] * 2, strides=[stride] * 2, **options)
    dims = [n, c, Dim(h.most // stride + 2), Dim(w.most // stride + 2)]
    return g.value(g.op("Max", name, -8.0), dims, work=side * side)


def gemm(g: Graph, x: Value) -> Value:
    x, width = g.with_fixed(x, 3), g.pick(1, 5, 8, 16)
    depth = x.dims[3].most
    name = g.op("MatMul", x, g.normal(depth, width, scale=depth**-0.5))
    return g.value(name, x.dims_with(3, fixed(width)), work=depth)


def gemm_of_values(g: Graph, x: Value) -> Value:
    y = g.like(g.pick(*g.values), x, but=2)
    right = g.op("Transpose", g.op("Tanh", y), perm=[0, 1, 3, 2])
    name = g.op("Tanh", g.op("MatMul", g.op("Tanh", x), right))
    return g.value(name, x.dims_with(3, y.dims[2]), work=x.dims[3].most)


def attention(g: Graph, x: Value) -> Value:
    x = g.with_fixed(x, 3)
    query, keys = g.op("Tanh", x), g.like(g.pick(*g.values), x, but=2)
    work = 2 * (keys.dims[2].most + x.dims[2].most)
    match g.pick("spelled out", "operator", "cache"):
        case "spelled out":
            scores = g.op("MatMul", query, g.op("Transpose", keys, perm=[0, 1, 3, 2]))
            name = g.op("MatMul", g.op("Softmax", scores), keys)
        case "operator":
            is_causal = g.pick(0, 1)
            # Unlike ONNX's reference, ONNX Runtime lets a lone causal query see every key.
            queries = g.op("Concat", query, query, axis=2) if is_causal else query
            mixed = g.op("Attention", queries, keys, g.op("Neg", keys), is_causal=is_causal)
            name = g.op("Slice", mixed, [0], g.op("Shape", query, start=2, end=3), [2])
        case _:
            inputs = query, x, query, None, keys, g.op("Neg", keys)
            name = g.ops("Attention", 3, *inputs, is_causal=g.pick(0, 1))[0]
    return g.value(name, x.dims, work=work)


def normalise(g: Graph, x: Value) -> Value:
    if g.chance(0.6):
        return g.value(g.op(g.pick("Softmax", "LogSoftmax"), x, axis=g.axis()), x.dims, work=3)
    scale = g.op("Expand", 0.5, g.dim(x, 3))
    return g.value(g.op("LayerNormalization", x, scale, epsilon=0.1), x.dims, work=3)


def reduce(g: Graph, x: Value) -> Value:
    axes = g.pick([1], [2], [3], [2, 3], [0, 2])
    op = g.pick("ReduceSum", "ReduceMean", "ReduceMax", "ReduceL2")
    reduced = g.op("Clip", g.op(op, x, axes), -8.0, 8.0)  # The greatest of nothing is infinite.
    if g.chance(0.6):
        return g.value(g.op("Sub", x, reduced), x.dims)
    return g.value(reduced, [fixed(1) if k in axes else dim for k, dim in enumerate(x.dims)])


def cumulative_sum(g: Graph, x: Value) -> Value:
    sums = g.op("CumSum", x, g.axis(), reverse=g.pick(0, 1), exclusive=g.pick(0, 1))
    return g.value(g.op("Tanh", g.op("Mul", sums, 0.125)), x.dims, work=16)


def triangle(g: Graph, x: Value) -> Value:
    diagonal = g.scalar(g.op("Sub", g.size(6), [2]))
    return g.value(g.op("Trilu", x, diagonal, upper=g.pick(0, 1)), x.dims, x.is_exact)


def top_k(g: Graph, x: Value) -> Value:
    axis = g.axis()
    whole = g.dim(x, axis)
    k = g.size(g.pick(4, whole.most), least=1)
    count = g.op("Min", k, whole) if g.chance(0.85) else k
    top, at = g.ops("TopK", 2, x, count, axis=axis, largest=g.pick(0, 1))
    if x.is_exact:
        top = g.op("Add", top, g.op("Cast", g.op("Mod", at, 3), to=FLOAT))
    g.value(top, x.dims, work=30)
    return g.moved(top, x, axis, k.most)


def non_zero(g: Graph, x: Value) -> Value:
    chooser = g.exact()
    at = g.op("NonZero", g.op("Greater", chooser, g.pick(0.0, 1.0, 1.8)))
    name = g.op("GatherND", g.like(x, chooser), g.op("Transpose", at))
    g.value(name, chooser.dims, work=30)
    return _as_row(g, name, _count(chooser), x.is_exact)


def compress(g: Graph, x: Value) -> Value:
    axis = g.axis()
    chooser = g.op("Slice", g.op("Reshape", g.exact(), [-1]), [0], g.dim(x, axis))
    name = g.op("Compress", x, g.op("Greater", chooser, g.pick(-1.0, 0.0)), axis=axis)
    return g.moved(name, x, axis, x.dims[axis].most)


def unique(g: Graph, x: Value) -> Value:
    chooser = g.exact()
    whole = g.op("Cast", g.op("Clip", g.op("Mul", chooser, 8.0), -20.0, 20.0), to=INT64)
    found, _, _, counts = g.ops("Unique", 4, whole, sorted=g.pick(0, 1))
    g.value(found, chooser.dims, work=100)
    name = g.op("Mul", g.op("Cast", g.op("Add", found, g.op("Mod", counts, 4)), to=FLOAT), 0.125)
    row = _as_row(g, name, 41, is_exact=True)
    return g.value(g.op("Add", row, g.like(x, row)), row.dims, x.is_exact)


def suppression(g: Graph, x: Value) -> Value:
    """Unit squares at multiples of 1/8, so that no overlap is near the threshold."""
    flat = g.op("Slice", g.op("Reshape", g.pick(*g.inputs), [-1]), [0], [g.pick(20, 70, 300)])
    if g.repeats > 10:
        raise TooCostlyError
    column = g.op("Unsqueeze", flat, [0, 2])
    corner = g.op("Concat", column, g.op("Slice", column, [-1], [-END], [1], [-1]), axis=2)
    boxes = g.op("Concat", corner, g.op("Add", corner, 1.0), axis=2)
    order = g.op("Cast", g.op("Range", 0, g.op("Size", flat), 1), to=FLOAT)
    scores = g.op("Unsqueeze", g.op("Add", flat, g.op("Mul", order, 2.0**-12)), [0, 1])
    limit = g.size(20, least=1)
    kept = g.op("NonMaxSuppression", boxes, scores, limit, [0.31], [g.pick(-3.0, 0.1)])
    row = _as_row(g, g.op("Gather", flat, g.op("Gather", kept, 2, axis=1)), limit.most, True)
    return g.value(g.op("Add", row, g.like(x, row)), row.dims, x.is_exact)


def fourier(g: Graph, x: Value) -> Value:
    n, c, h, w = x.dims
    if g.chance(0.5):
        length = g.pick(None, g.size(20, least=1))
        most = max(w.most, length.most if length else 0)
        # ONNX Runtime overwrites other tensors when a loop changes the length of a DFT.
        g.suits_peer &= not (length and g.depth)
        signal = g.op("Unsqueeze", x, [4])
        spectrum = g.op("DFT", signal, length and g.scalar(length), 3, onesided=g.pick(0, 1))
        name, dims, work = g.op("ReduceSum", spectrum, [4], keepdims=0), [n, c, h, Dim(most)], most
    else:
        rows = g.op("Mul", g.op("Mul", g.dim(x, 0), g.dim(x, 1)), g.dim(x, 2))
        signal = g.op("Reshape", x, g.vector(rows, g.dim(x, 3), 1), allowzero=1)
        frame = g.pick(2, 4, 6)
        padded = g.op("Pad", signal, [0, frame - 2], None, [1])
        name = g.op("STFT", padded, g.scalar(g.size(3, least=1)), None, frame)
        dims, work = [Dim(n.most * c.most * h.most), Dim(w.most), Dim(frame), Dim(2)], frame
    return g.value(g.op("Tanh", g.op("Mul", name, 0.125)), dims, work=8 * work)


TENSOR_LAYERS: list[Layer] = [
    *(activation, join, broadcast_inputs, broadcast_sometimes, scale_by_size, transpose),
    *(reshape, reshape, windows, slice_, slice_, pad, expand, tile, concat, split),
    *(gather_range, mask_of_sizes, one_hot, resize, conv, conv, enlarge_and_conv),
    *(conv_transpose, pool, gemm, gemm_of_values, attention, normalise, reduce),
    *(cumulative_sum, triangle, top_k, non_zero, compress, unique, suppression, fourier),
]
