"""A third party's OpenAI-compatible server with a model that cannot translate: a source of really bad replies."""

import json
import subprocess
import tempfile
import urllib.request
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from tests.support.programs import eventually, free_port, missing, require

REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"


@contextmanager
def llama_server(folder, *options):
    """Yields its base URL."""
    program, port, log = require("llama-server"), free_port(), folder / "llama.log"
    command = [program, "-m", _model_file(), "--host", "127.0.0.1", "--port", str(port), "-t", "1", *options]
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as process:

        def is_ready():
            assert process.poll() is None, log.read_text()
            try:
                return urllib.request.urlopen(f"http://127.0.0.1:{port}/health").status == 200
            except OSError:
                return False

        try:
            eventually(is_ready)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


def _model_file():
    path = platformdirs.user_cache_path("dragoman-tests", ensure_exists=True) / "smollm2-135m-instruct-q8.gguf"
    if not path.exists():
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            _convert(Path(scratch, path.name))
            Path(scratch, path.name).rename(path)
    return path


def _download(name):
    try:
        from huggingface_hub import hf_hub_download

        return Path(hf_hub_download(REPOSITORY, name)).read_bytes()
    except (ImportError, OSError) as error:
        missing(f"{REPOSITORY} cannot be downloaded: {error}")


def _convert(path):
    import gguf

    config = json.loads(_download("config.json"))
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    _add_tokenizer(writer, config)
    _add_tensors(writer, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_tokenizer(writer, config):
    from gguf import TokenType

    tokenizer = json.loads(_download("tokenizer.json"))
    vocabulary, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
    tokens = sorted(vocabulary, key=vocabulary.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([TokenType.CONTROL if token in special else TokenType.NORMAL for token in tokens])
    writer.add_token_merges([merge if isinstance(merge, str) else " ".join(merge) for merge in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(json.loads(_download("tokenizer_config.json"))["chat_template"])


def _add_tensors(writer, config):
    import gguf
    import numpy as np
    import safetensors

    kinds = gguf.GGMLQuantizationType
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    half_head = config["hidden_size"] // config["num_attention_heads"] // 2
    for source_name, tensor in safetensors.deserialize(_download("model.safetensors")):
        name = names.get_name(source_name, try_suffixes=(".weight",))
        values = gguf.dequantize(np.frombuffer(tensor["data"], np.uint8), kinds.BF16).reshape(tensor["shape"])
        if ".attn_q." in name or ".attn_k." in name:
            # llama.cpp rotates neighbouring pairs of a head, where the original rotates its two halves.
            values = values.reshape(-1, 2, half_head, values.shape[1]).swapaxes(1, 2).reshape(values.shape)
        if values.ndim == 1:
            writer.add_tensor(name, values)
        else:
            writer.add_tensor(name, gguf.quantize(values, kinds.Q8_0), raw_dtype=kinds.Q8_0)
