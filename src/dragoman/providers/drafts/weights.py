"""Fetches t5-small and writes it out for CTranslate2, once. That library's own converter would need PyTorch."""

import json
import shutil
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs
from ctranslate2.specs import TransformerSpec
from numpy.typing import NDArray
from sentencepiece import SentencePieceProcessor

from dragoman.errors import Failure, FailureKind

REPOSITORY = "google-t5/t5-small"
TOKENIZER = "spiece.model"

_RELATIVE_DISTANCE = 128
_Weights = Mapping[str, NDArray[np.float32]]


def model_folder(on_download: Callable[[], None]) -> Path:
    """In the user's cache rather than Dragoman's home, since it can always be made again."""
    folder = platformdirs.user_cache_path("dragoman", appauthor=False) / "t5-small-int8"
    if not folder.exists():
        on_download()
        _build(folder, {name: _download(name) for name in ("config.json", TOKENIZER, "model.safetensors")})
    return folder


def _download(name: str) -> Path:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.utils.tqdm import disable_progress_bars

    disable_progress_bars()
    try:
        return Path(hf_hub_download(REPOSITORY, name))
    except Exception as error:  # The library lets the errors of its HTTP client through.
        reason = str(error.__cause__ or error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
        raise Failure(
            FailureKind.PROVIDER,
            f"{REPOSITORY} could not be downloaded from Hugging Face: {reason}.",
            "Check the network and that 300 MB of disk are free, then run again.",
        ) from error


def _build(folder: Path, files: Mapping[str, Path]) -> None:
    """The folder appears whole or not at all. If two processes build it, the first one's stays."""
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            draft = Path(scratch, folder.name)
            draft.mkdir()
            _specification(files).save(str(draft))
            shutil.copyfile(files[TOKENIZER], draft / TOKENIZER)
            draft.rename(folder)
    except OSError as error:
        if not folder.exists():
            raise Failure(
                FailureKind.PROVIDER,
                f"The model could not be saved: {error.strerror}.",
                "Make room there, or set XDG_CACHE_HOME to another folder.",
                path=str(folder),
            ) from error


def _specification(files: Mapping[str, Path]) -> Any:
    from safetensors.numpy import load_file

    config = json.loads(files["config.json"].read_bytes())
    weights = load_file(files["model.safetensors"])
    spec = TransformerSpec.from_config(
        config["num_layers"], config["num_heads"], pre_norm=True, relative_attention_bias=True, rms_norm=True
    )
    _fill_stack(spec.encoder, weights, "encoder")
    _fill_stack(spec.decoder, weights, "decoder")
    for shared in (spec.encoder.embeddings[0], spec.decoder.embeddings, spec.decoder.projection):
        shared.weight = weights["shared.weight"]
    spec.decoder.scale_outputs = config["d_model"] ** -0.5
    spec.config.bos_token = spec.config.decoder_start_token = "<pad>"

    tokenizer = SentencePieceProcessor(model_file=str(files[TOKENIZER]))
    known = tokenizer.get_piece_size()
    vocabulary = [tokenizer.id_to_piece(n) if n < known else f"<unused{n}>" for n in range(config["vocab_size"])]
    spec.register_source_vocabulary(vocabulary)
    spec.register_target_vocabulary(vocabulary)
    spec.validate()
    spec.optimize(quantization="int8")
    return spec


def _fill_stack(stack: Any, weights: _Weights, side: str) -> None:
    stack.scale_embeddings = False
    stack.layer_norm.gamma = weights[f"{side}.final_layer_norm.weight"]
    position_bias = weights[f"{side}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"]
    for number, layer in enumerate(stack.layer):
        parts = (f"{side}.block.{number}.layer.{part}" for part in range(3))
        _fill_attention(layer.self_attention, weights, next(parts), "SelfAttention", ("qkv", "o"))
        layer.self_attention.relative_attention_bias = position_bias
        layer.self_attention.relative_attention_max_distance = np.int32(_RELATIVE_DISTANCE)
        if side == "decoder":
            _fill_attention(layer.attention, weights, next(parts), "EncDecAttention", ("q", "kv", "o"))
        part = next(parts)
        layer.ffn.layer_norm.gamma = weights[f"{part}.layer_norm.weight"]
        layer.ffn.linear_0.weight = weights[f"{part}.DenseReluDense.wi.weight"]
        layer.ffn.linear_1.weight = weights[f"{part}.DenseReluDense.wo.weight"]


def _fill_attention(attention: Any, weights: _Weights, part: str, kind: str, fused: tuple[str, ...]) -> None:
    attention.queries_scale = 1.0
    attention.layer_norm.gamma = weights[f"{part}.layer_norm.weight"]
    for linear, letters in zip(attention.linear, fused, strict=True):
        linear.weight = np.concatenate([weights[f"{part}.{kind}.{letter}.weight"] for letter in letters])
