"""Checks what samples/detect.c prints and draws against ONNX Runtime: detect_test.py PROGRAM."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnx.parser
import onnxruntime
from numpy.typing import NDArray
from PIL import Image

ROOT = Path(__file__).parents[2]
PROGRAM = sys.argv.pop(1)

# The operators of the model zoo's Mask R-CNN, at its opset. Each pixel of a small map has a box.
OLD_HEAD = """
<ir_version: 5, opset_import: ["" : 10]>
head (float[3, H, W] image) => (float[N, 4] boxes, int64[N] labels, float[N] scores,
                                float[N, 1, 14, 14] masks)
<float[4] twice = {1, 1, 2, 2}, int64[3] rows = {1, 5, -1}, int64[1] k = {40}, int64[1] most = {12},
 float[1] overlap = {0.3}, int64 zero = {0}, int64 two = {2},
 float[1, 4] spread = {60, 40, 30, 30},
 float[4, 4] corners = {1,0,1,0, 0,1,0,1, 0,0,1,0, 0,0,0,1}> {
  batch = Unsqueeze<axes=[0]>(image)
  coarse = Conv<strides=[8, 8]>(batch, stem)
  features = Resize<mode="nearest">(coarse, twice)
  raw = Conv<pads=[1, 1, 1, 1]>(features, proposer)
  squashed = Sigmoid(raw)
  flat = Reshape(squashed, rows)
  objectness, shapes = Split<axis=1, split=[1, 4]>(flat)
  best, where = TopK(objectness, k)
  positions = Squeeze<axes=[0, 1]>(where)
  listed = Transpose<perm=[0, 2, 1]>(shapes)
  picked = Gather<axis=1>(listed, positions)
  sized = Mul(picked, spread)
  proposals = MatMul(sized, corners)
  selected = NonMaxSuppression(proposals, best, most, overlap)
  kept = Gather<axis=1>(selected, two)
  all_boxes = Squeeze<axes=[0]>(proposals)
  all_scores = Squeeze<axes=[0, 1]>(best)
  boxes = Gather(all_boxes, kept)
  scores = Gather(all_scores, kept)
  count = Shape(positions)
  none = ConstantOfShape<value = int64[1] {0}>(count)
  cells = Gather(positions, kept)
  marked = Scatter(none, kept, cells)
  labels = Gather(marked, kept)
  images = Gather<axis=1>(selected, zero)
  crops = RoiAlign<output_height=7, output_width=7, sampling_ratio=2, spatial_scale=0.25>(
      features, boxes, images)
  logits = ConvTranspose<strides=[2, 2]>(crops, painter)
  masks = Sigmoid(logits)
}
"""


def write_old_head(path: Path) -> None:
    model, random = onnx.parser.parse_model(OLD_HEAD), np.random.default_rng(0)
    for name, shape, scale in (
        ("stem", (8, 3, 8, 8), 0.002),
        ("proposer", (5, 8, 3, 3), 0.2),
        ("painter", (8, 1, 2, 2), 1),
    ):
        weights = random.normal(0, scale, shape).astype(np.float32)
        model.graph.initializer.append(onnx.numpy_helper.from_array(weights, name))
    onnx.save(model, path)


def area(mask: NDArray[Any], box: NDArray[Any], size: tuple[int, int]) -> int:
    if mask.shape != size:
        rows, columns = (
            np.floor((np.arange(pixels) + 0.5 - low) / (high - low) * len(mask)).astype(int)
            for pixels, low, high in zip(size, box[1::-1], box[:1:-1], strict=True)
        )
        mask = mask[np.ix_(*(at[(at >= 0) & (at < len(mask))] for at in (rows, columns)))]
    return int((mask > 0.5).sum())


class Detect(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        picture = Image.open(ROOT / "samples/picture.png").convert("RGB").resize((90, 70))
        picture.save(self.folder / "in.png")
        self.pixels = np.asarray(picture)
        self.planes = self.pixels.transpose(2, 0, 1).astype(np.float32)

    def detect(self, model: Path, *flags: str) -> subprocess.CompletedProcess[str]:
        command = [PROGRAM, *flags, str(model), "in.png", "out.png", "0"]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True)

    def check(self, model: Path, image: NDArray[Any], *flags: str) -> None:
        session = onnxruntime.InferenceSession(model)
        boxes, labels, scores, masks = session.run(None, {session.get_inputs()[0].name: image})
        result = self.detect(model, *flags)
        self.assertEqual(result.returncode, 0, result.stderr)
        table = np.loadtxt(result.stdout.splitlines()[1:], ndmin=2)
        self.assertGreater(len(table), 2)
        np.testing.assert_array_equal(table[:, 0], labels)
        np.testing.assert_allclose(table[:, 1], scores, atol=1e-4)
        np.testing.assert_allclose(table[:, 2:6], boxes, atol=0.01)
        areas = [area(mask[0], box, (70, 90)) for mask, box in zip(masks, boxes, strict=True)]
        np.testing.assert_allclose(table[:, 6], areas, atol=1)

        changed = (np.asarray(Image.open(self.folder / "out.png")) != self.pixels).any(axis=2)
        near = np.zeros_like(changed)
        for left, top, right, bottom in boxes.astype(int):
            near[max(top - 3, 0) : bottom + 4, max(left - 3, 0) : right + 4] = True
        self.assertGreaterEqual(changed.sum(), max(*areas, 1))
        self.assertFalse((changed & ~near).any())

    def test_torchvisions_export(self) -> None:
        self.check(ROOT / "tests/cases/networks/mask_rcnn/model.onnx", self.planes / 255)

    def test_a_head_at_opset_10(self) -> None:
        write_old_head(self.folder / "old.onnx")
        means = np.array([102.9801, 115.9465, 122.7717], np.float32)[:, None, None]
        image = np.pad(self.planes[::-1] - means, [(0, 0), (0, 26), (0, 6)])
        self.check(self.folder / "old.onnx", image, "--zoo")

    def test_another_kind_of_model_is_refused(self) -> None:
        result = self.detect(ROOT / "models/upscale2x.onnx")
        self.assertEqual(result.returncode, 1)
        self.assertIn("[3, 70, 90]", result.stderr)


if __name__ == "__main__":
    unittest.main()
