"""Full-size public models, as their publishers or PyTorch's exporters write them.

Each function leaves its model in `folder`, unless it is there already, and gives inputs for it.
"""

import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
import timm
import torch
import torchvision
import transformers
from huggingface_hub import hf_hub_download, snapshot_download
from numpy.typing import NDArray
from onnxruntime.quantization import quantize_dynamic
from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer
from onnxruntime.transformers.optimizer import optimize_model
from PIL import Image

from stages import cut_into_stages

Feeds = dict[str, NDArray[Any]]

PICTURE = Path(__file__).parents[2] / "samples" / "picture.png"
SENTENCES = ["A renderer traces paths of light, and a network takes the noise away.", "It is fast."]

# Engines accumulate in different orders.
IN_FLOAT32 = 1e-4
IN_FLOAT16 = 1e-2
# Once a last bit moves one activation by a step, all after it round differently. On MiniLM's long
# text, ONNX Runtime with its optimiser is 4.3e-2 off ONNX Runtime without it.
IN_8_BITS = 1e-1


@dataclass(frozen=True)
class Model:
    path: Path
    runs: Sequence[Feeds]
    # Of the largest error, as a share of the largest output.
    tolerance: float = IN_FLOAT32
    # What ONNX Runtime runs for the right answers, where it would give rough ones for `path`.
    reference: Path | None = None


class _Calling(torch.nn.Module):  # type: ignore[misc]
    """A network behind a function of tensors alone, which is what an exporter takes."""

    def __init__(self, network: Any, call: Callable[..., Any]):
        super().__init__()
        self.network, self.call = network.eval(), call

    def forward(self, *inputs: Any) -> Any:
        return self.call(self.network, *inputs)


def _export(folder: Path, make: Callable[[], Any], feeds: Feeds, **options: Any) -> Path:
    path = folder / "model.onnx"
    if not path.exists():
        inputs = tuple(torch.from_numpy(x) for x in feeds.values())
        torch.onnx.export(make().eval(), inputs, path, input_names=list(feeds), **options)
    return path


def _picture(width: int, height: int) -> NDArray[np.float32]:
    """In planes, from 0 to 1."""
    pixels = np.asarray(Image.open(PICTURE).convert("RGB").resize((width, height)), np.float32)
    return np.ascontiguousarray(pixels.transpose(2, 0, 1) / np.float32(255))


def _standardised(width: int, height: int) -> NDArray[np.float32]:
    return (_picture(width, height)[None] - np.float32(0.45)) / np.float32(0.225)


def _minilm(file: str, folder: Path, tolerance: float = IN_FLOAT32) -> Model:
    name = "Xenova/all-MiniLM-L6-v2"
    path = hf_hub_download(name, f"onnx/{file}.onnx", local_dir=folder)
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    texts = (SENTENCES, [" ".join(SENTENCES * 8)])
    runs = [dict(tokenizer(text, padding=True, return_tensors="np")) for text in texts]
    return Model(Path(path), runs, tolerance)


def _fuse(source: Path, target: Path) -> None:
    optimize_model(str(source), "bert", opt_level=0).save_model_to_file(str(target))


def _fuse_in_float16(source: Path, target: Path) -> None:
    fused = optimize_model(str(source), "bert", opt_level=0)
    fused.convert_float_to_float16()
    fused.save_model_to_file(str(target))


def _fuse_in_8_bits(source: Path, target: Path) -> None:
    _fuse(source, target)
    quantize_dynamic(target, target, extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT})


def _pack_in_4_bits(source: Path, target: Path) -> None:
    quantizer = MatMulNBitsQuantizer(str(source), block_size=32)
    quantizer.process()
    quantizer.model.save_model_to_file(str(target))


def _converted_minilm(
    convert: Callable[[Path, Path], None], folder: Path, tolerance: float = IN_FLOAT32
) -> Model:
    """By ONNX Runtime's own tools, which write the operators of com.microsoft."""
    plain, path = _minilm("model", folder.with_name("minilm")), folder / "model.onnx"
    if not path.exists():
        convert(plain.path, path)
    return Model(path, plain.runs, tolerance)


def _piper(folder: Path) -> Model:
    file = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
    path = hf_hub_download("rhasspy/piper-voices", file, local_dir=folder)
    # "Hello world": its phonemes, each followed by a pause, between the marks for start and end.
    phonemes = [20, 59, 24, 120, 27, 100, 3, 35, 120, 62, 122, 24, 17]
    ids = [1, 0, *(x for phoneme in phonemes for x in (phoneme, 0)), 2]
    feeds = {
        "input": np.array([ids]),
        "input_lengths": np.array([len(ids)]),
        "scales": np.array([0, 1, 0], np.float32),  # No noise, at the usual pace.
    }
    return Model(Path(path), [feeds])


def _resnet50(folder: Path) -> Model:
    feeds = {"image": _standardised(224, 224)}
    make = partial(timm.create_model, "resnet50.a1_in1k", pretrained=True)
    return Model(_export(folder, make, feeds), [feeds])


def _detr(folder: Path) -> Model:
    def make() -> Any:
        network = transformers.DetrForObjectDetection.from_pretrained("facebook/detr-resnet-50")
        return _Calling(network, lambda detr, image: detr(image).to_tuple()[:2])

    feeds = {"image": _standardised(640, 480)}
    return Model(_export(folder, make, feeds), [feeds])


def _whisper(folder: Path) -> Model:
    name = "openai/whisper-tiny"

    def call(whisper: Any, features: Any, tokens: Any) -> Any:
        return whisper(features, decoder_input_ids=tokens, use_cache=False).logits

    def make() -> Any:
        return _Calling(transformers.WhisperForConditionalGeneration.from_pretrained(name), call)

    rate = 16000
    chirp = np.sin(2000 * (np.arange(3 * rate) / rate) ** 2)
    extractor = transformers.WhisperFeatureExtractor.from_pretrained(name)
    feeds = {
        "features": extractor(chirp, sampling_rate=rate, return_tensors="np").input_features,
        "tokens": np.array([[50258, 50259, 50359, 50363]]),  # Transcribe English, with no times.
    }
    return Model(_export(folder, make, feeds), [feeds])


def _decoder(name: str, layers: int, cache_heads: int, folder: Path) -> Model:
    """After the tokens and the logits, its inputs and outputs are each layer's keys and values."""
    network = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)

    def call(decoder: Any, tokens: Any, *past: Any) -> Any:
        cache = transformers.DynamicCache(list(zip(past[::2], past[1::2], strict=True)))
        logits = decoder(tokens, past_key_values=cache, use_cache=True).logits
        return logits, *(x for layer in cache.layers for x in (layer.keys, layer.values))

    def feeds(tokens: Any, past: Sequence[Any]) -> Feeds:
        return {"tokens": tokens.numpy()} | {f"past_{i}": x.numpy() for i, x in enumerate(past)}

    tokens = transformers.AutoTokenizer.from_pretrained(name)(SENTENCES[0], return_tensors="pt")
    prompt = tokens.input_ids
    empty = [torch.zeros(1, cache_heads, 0, 64)] * (2 * layers)
    with torch.no_grad():
        _, *past = call(network.eval(), prompt, *empty)
    dynamic = torch.export.Dim.DYNAMIC
    shapes = (({1: dynamic}, *[{2: dynamic}] * len(past)),)
    example = feeds(prompt[:, :3], past)
    path = _export(folder, partial(_Calling, network, call), example, dynamic_shapes=shapes)
    return Model(path, [feeds(prompt, empty), example, feeds(prompt[:, :1], past)])


def _built_by_genai(precision: str, folder: Path) -> Model:
    """A prompt, and then a step on the cache that ONNX Runtime makes of it."""
    name, path = "HuggingFaceTB/SmolLM2-135M-Instruct", folder / "model.onnx"
    if not path.exists():
        source = snapshot_download(name, allow_patterns=["*.json", "*.txt", "model.safetensors"])
        builder = [sys.executable, "-m", "onnxruntime_genai.models.builder"]
        files = ["-i", source, "-o", str(folder), "-c", str(folder / "cache")]
        options = ["-p", precision, "-e", "cpu", "--extra_options", "hf_token=false"]
        subprocess.run([*builder, *files, *options], check=True, stdout=sys.stderr)
    # The builder lets ONNX Runtime round MatMulNBits's activations to 8 bits.
    exact = onnx.load(path, load_external_data=False)
    for attribute in (attribute for node in exact.graph.node for attribute in node.attribute):
        if attribute.name == "accuracy_level":
            attribute.i = 0
    onnx.save(exact, reference := folder / "exact.onnx")
    session = onnxruntime.InferenceSession(path)
    names = [port.name for port in session.get_inputs() if port.name.startswith("past")]

    def feeds(tokens: NDArray[Any], past: Sequence[NDArray[Any]]) -> Feeds:
        mask = np.ones((1, past[0].shape[2] + tokens.shape[1]), np.int64)
        return {"input_ids": tokens, "attention_mask": mask, **dict(zip(names, past, strict=True))}

    tokens = transformers.AutoTokenizer.from_pretrained(name)(
        SENTENCES[0], return_tensors="np"
    ).input_ids
    prompt = feeds(tokens, [np.zeros((1, 3, 0, 64), np.float32)] * len(names))
    past = session.run([name.replace("past_key_values", "present") for name in names], prompt)
    return Model(path, [prompt, feeds(tokens[:, :1], past)], reference=reference)


def _quantized_lstm(folder: Path) -> Model:
    def make() -> Any:
        torch.manual_seed(0)
        network = torch.nn.LSTM(128, 256, 2, bidirectional=True)
        return _Calling(network, lambda lstm, x: lstm(x)[0])

    feeds = {"x": np.random.default_rng(0).normal(size=(50, 1, 128)).astype(np.float32)}
    path = folder / "quantized.onnx"
    if not path.exists():
        quantize_dynamic(_export(folder, make, feeds, dynamo=False), path)
    # Without VNNI, ONNX Runtime's products of signed weights saturate. This makes them unsigned.
    options = onnxruntime.SessionOptions()
    options.add_session_config_entry("session.x64quantprecision", "1")
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    options.optimized_model_filepath = str(reference := folder / "unsigned.onnx")
    onnxruntime.InferenceSession(path, options)
    return Model(path, [feeds], IN_8_BITS, reference)


def _kokoro(file: str, tolerance: float, folder: Path) -> Model:
    """No two engines give the same waveform, nor does ONNX Runtime with and without its optimiser:
    the model rounds durations, sums a pitch into a phase, and reads the angles of silent bins."""
    name = "onnx-community/Kokoro-82M-v1.0-ONNX"
    path = Path(hf_hub_download(name, f"onnx/{file}.onnx", local_dir=folder))
    hello_world = [0, 50, 83, 54, 156, 57, 135, 16, 65, 156, 87, 123, 54, 46, 0]
    feeds = {
        "input_ids": np.array([hello_world]),
        "style": np.random.default_rng(0).normal(0, 0.1, (1, 256)).astype(np.float32),
        "speed": np.ones(1, np.float32),
    }
    durations, pitch = "/encoder/Div_output_0", "/encoder/F0_proj/Conv_output_0"
    source, magnitudes, angles = (
        f"/decoder/decoder/generator/{node}_output_0" for node in ("Reshape_3", "Sqrt", "Where_1")
    )
    compared = [durations, pitch, source, magnitudes]
    feeds = cut_into_stages(path, feeds, compared, [angles], stages := folder / "stages.onnx")
    return Model(stages, [feeds], tolerance)


def _mask_rcnn(folder: Path) -> Model:
    def make() -> Any:
        torch.manual_seed(0)
        network = torchvision.models.detection.maskrcnn_resnet50_fpn(
            weights_backbone=None, min_size=480, box_score_thresh=0.01, box_detections_per_img=20
        )
        # Untrained statistics would let the features grow until all scores tie at 0 or 1.
        for module in network.modules():
            if isinstance(module, torch.nn.BatchNorm2d):
                module.momentum = 1.0
        network.backbone.train()(torch.from_numpy(_standardised(640, 480)))
        return _Calling(network, lambda rcnn, image: tuple(rcnn([image])[0].values()))

    feeds = {"image": _picture(640, 480)}
    # Only the tracing exporter takes this network.
    axes = {"image": {1: "height", 2: "width"}}
    path = _export(folder, make, feeds, dynamo=False, opset_version=17, dynamic_axes=axes)
    # Untrained layers magnify rounding: ONNX Runtime's optimiser alone moves an output by 2.9e-4.
    return Model(path, [feeds], tolerance=1e-3)


MODELS: dict[str, Callable[[Path], Model]] = {
    "minilm": partial(_minilm, "model"),
    "minilm_quantized": partial(_minilm, "model_quantized", tolerance=IN_8_BITS),
    "minilm_fused": partial(_converted_minilm, _fuse),
    "minilm_fused_fp16": partial(_converted_minilm, _fuse_in_float16, tolerance=IN_FLOAT16),
    "minilm_fused_int8": partial(_converted_minilm, _fuse_in_8_bits, tolerance=IN_8_BITS),
    "minilm_int4": partial(_converted_minilm, _pack_in_4_bits),
    "piper": _piper,
    "resnet50": _resnet50,
    "detr": _detr,
    "whisper": _whisper,
    "distilgpt2": partial(_decoder, "distilbert/distilgpt2", 6, 12),
    "smollm2": partial(_decoder, "HuggingFaceTB/SmolLM2-135M-Instruct", 30, 3),
    "smollm2_genai": partial(_built_by_genai, "fp32"),
    "smollm2_genai_int4": partial(_built_by_genai, "int4"),
    "lstm_quantized": _quantized_lstm,
    "kokoro": partial(_kokoro, "model", 1e-2),
    # A change in the seventh digit of its pitch moves ONNX Runtime's own waveform by 8e-2.
    "kokoro_quantized": partial(_kokoro, "model_quantized", 2 * IN_8_BITS),
    "mask_rcnn": _mask_rcnn,
}
