"""Generates text with a language model, whose key-value cache never leaves the device.

    pip install tokenizers
    python generate.py FOLDER "The fastest way to render a frame is"

The folder has model.onnx and tokenizer.json, as onnxruntime-genai's builder and Optimum write them.
"""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import radeonml

PAST, PRESENT = "past_key_values.", "present."


def generate(
    model: radeonml.Model, prompt: list[int], count: int, head_size: int | None = None
) -> Iterator[int]:
    """The likeliest next token, `count` times over. `head_size` serves if the model has none."""
    inputs = {port.name: port for port in model.get_inputs()}
    for name, port in inputs.items():
        if name.startswith(PAST):  # [batch, head, token, channel], with no token yet.
            heads, channels = port.shape[1], head_size or port.shape[3]
            if not (isinstance(heads, int) and isinstance(channels, int)):
                raise ValueError(f"{name} has the shape {port.shape}, so it needs a head_size")
            empty = np.zeros((1, heads, 0, channels), port.dtype or np.float32)
            model.tie_state(name.replace(PAST, PRESENT), name, empty)

    tokens, length = prompt, 0
    for _ in range(count):
        length += len(tokens)
        feed = {
            "input_ids": [tokens],
            "attention_mask": np.ones((1, length), np.int64),
            "position_ids": np.arange(length - len(tokens), length)[None],
        }
        (logits,) = model.run(["logits"], {name: feed[name] for name in feed.keys() & inputs})
        tokens = [int(logits[0, -1].argmax())]
        yield tokens[0]


def main() -> None:
    from tokenizers import Tokenizer, decoders

    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("prompt")
    parser.add_argument("--tokens", type=int, default=40)
    parser.add_argument("--device", default="auto")
    args = parser.parse_args()

    tokenizer = Tokenizer.from_file(str(args.folder / "tokenizer.json"))
    model = radeonml.Model(args.folder / "model.onnx", args.device)
    config, head_size = args.folder / "genai_config.json", None
    if config.exists():
        head_size = json.loads(config.read_text())["model"]["decoder"]["head_size"]
    text = decoders.DecodeStream(skip_special_tokens=True)
    print(args.prompt, end="")
    for token in generate(model, tokenizer.encode(args.prompt).ids, args.tokens, head_size):
        print(text.step(tokenizer, token) or "", end="", flush=True)
    print()


if __name__ == "__main__":
    main()
