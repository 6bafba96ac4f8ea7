"""Whisper's published weights to CTranslate2's format, without PyTorch."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from robot_stack.errors import InputError

type Weights = dict[str, NDArray[np.float32]]  # by the name in the safetensors file


def convert(source: Path, target: Path) -> None:
    """Write the Hugging Face model in `source` to the new folder `target`, with 8-bit weights."""
    try:
        spec = _specification(source)
    except (KeyError, TypeError, ValueError, SafetensorError) as error:
        raise InputError(f"{source} is not a Whisper model, or is damaged ({error!r}).") from None
    spec.validate()
    spec.optimize(quantization="int8")
    target.mkdir()
    spec.save(str(target))
    for file in (source / "tokenizer.json", *source.glob("preprocessor_config.json")):
        shutil.copyfile(file, target / file.name)


def _specification(source: Path) -> WhisperSpec:
    config = json.loads((source / "config.json").read_bytes())
    generation = json.loads((source / "generation_config.json").read_bytes())
    weights = {
        k.removeprefix("model."): v.astype(np.float32) for k, v in load_file(source / "model.safetensors").items()
    }
    spec = WhisperSpec(
        config["encoder_layers"],
        config["encoder_attention_heads"],
        config["decoder_layers"],
        config["decoder_attention_heads"],
    )
    _fill_stack(spec.encoder, weights, "encoder")
    _fill_linear(spec.encoder.conv1, weights, "encoder.conv1")
    _fill_linear(spec.encoder.conv2, weights, "encoder.conv2")
    _fill_stack(spec.decoder, weights, "decoder")
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = weights["decoder.embed_tokens.weight"]

    tokenizer = Tokenizer.from_file(str(source / "tokenizer.json"))
    spec.register_vocabulary([tokenizer.id_to_token(i) or f"<|{i}|>" for i in range(config["vocab_size"])])
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    spec.config.alignment_heads = generation.get("alignment_heads", [])
    return spec


def _fill_stack(stack: Any, weights: Weights, name: str) -> None:
    stack.position_encodings.encodings = weights[f"{name}.embed_positions.weight"]
    _fill_norm(stack.layer_norm, weights, f"{name}.layer_norm")
    for index, layer in enumerate(stack.layer):
        at = f"{name}.layers.{index}"
        _fill_attention(layer.self_attention, weights, f"{at}.self_attn", ["qkv", "o"])
        if name == "decoder":
            _fill_attention(layer.attention, weights, f"{at}.encoder_attn", ["q", "kv", "o"])
        _fill_norm(layer.ffn.layer_norm, weights, f"{at}.final_layer_norm")
        _fill_linear(layer.ffn.linear_0, weights, f"{at}.fc1")
        _fill_linear(layer.ffn.linear_1, weights, f"{at}.fc2")


def _fill_attention(attention: Any, weights: Weights, name: str, groups: list[str]) -> None:
    """`groups` says which of the query, key, value and output projections share one matrix."""
    _fill_norm(attention.layer_norm, weights, f"{name}_layer_norm")
    for linear, group in zip(attention.linear, groups, strict=True):
        _fill_linear(linear, weights, *(f"{name}.{'out' if part == 'o' else part}_proj" for part in group))


def _fill_linear(linear: Any, weights: Weights, *names: str) -> None:
    matrices = [weights[f"{name}.weight"] for name in names]
    no_bias = np.zeros(len(matrices[0]), np.float32)  # the key projection has none
    linear.weight = np.concatenate(matrices)
    linear.bias = np.concatenate([weights.get(f"{name}.bias", no_bias) for name in names])


def _fill_norm(norm: Any, weights: Weights, name: str) -> None:
    norm.gamma, norm.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]
