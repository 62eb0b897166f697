"""The manual's pages and examples, and the models that those name."""

import re
from pathlib import Path

import onnx
import onnx.parser

ROOT = Path(__file__).resolve().parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "models/README.md"])

MODELS = {
    "model": "(float[4] x) => (float[4] y) { y = Neg(x) }",
    "twice": "(float[4] x) => (float[4] y) { y = com.example.Twice(x) }",
    "upscaler": """(float[N,H,W,3] x) => (float[N,Y,X,3] y) <float[4] s = {1, 1, 2, 2}> {
        t = Transpose<perm=[0,3,1,2]>(x)  p = MaxPool<kernel_shape=[1,1]>(t)  u = Resize(p, , s)
        y = Transpose<perm=[0,2,3,1]>(u) }""",
    "detector": "(float[4] x) => (float[4] y) { [act] y = Elu<alhpa=1.0>(x) }",
    "boxes": "(float[4] x) => (int64[N,1] boxes) { n = NonZero(x)  boxes = Transpose(n) }",
    "classifier": """(float[1,2] x) => (seq(map(string, float)) probabilities) {
        probabilities = ai.onnx.ml.ZipMap<classlabels_strings=["cat","dog"]>(x) }""",
    "decoder": """(float[1,12,1,64] x, float[1,12,T,64] "past.0.key")
        => (float[1,12,U,64] "present.0.key", float[1,12,U,64] y) {
        "present.0.key" = Concat<axis=2>("past.0.key", x)  y = Abs("present.0.key") }""",
    "encoder": "(int64[N] tokens, int64[N] mask) => (int64[N] y) { y = Mul(tokens, mask) }",
    "net": "(float[3] a) => (float[3] c) { [log] b = Log(a)  [gap] c = Sub(b, b) }",
    "unet": """(float[1,3,H,W] color) => (float[1,1,H,W] y) <float[1,3,1,1] w = {1, 2, 3}> {
        y = Conv(color, w) }""",
}


def examples(page, language):
    blocks = re.findall(r"^```(\w*)\n(.*?)^```", (ROOT / page).read_text(), re.S | re.M)
    return [text for kind, text in blocks if kind == language]


def write_models(folder):
    for name, graph in MODELS.items():
        heading = '<ir_version: 8, opset_import: ["": 18, "ai.onnx.ml": 3, "com.example": 1]> g '
        onnx.save(onnx.parser.parse_model(heading + graph), folder / f"{name}.onnx")
