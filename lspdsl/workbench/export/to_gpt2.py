"""A transformer as a folder that `transformers` loads as its stock `GPT2LMHeadModel`.

A step's three input rows become one token, whose embedding is their sum. GPT-2 has as many logits
as tokens, so the shorter of the two tables is filled up with zeros.
"""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
import torch
from transformers import AutoModelForCausalLM
from transformers.utils import logging

from lspdsl.networks.transformer import NORM_EPSILON, Transformer
from lspdsl.networks.vocabulary import Floats
from lspdsl.training.dataset import Integers
from lspdsl.workbench.export.tensors import Runtime, tokens_for

TOKENS_FILE = "tokens.json"
_NORMS = {"attention_norm": "ln_1", "mlp_norm": "ln_2"}
_LAYERS = {
    "qkv": "attn.c_attn",
    "projection": "attn.c_proj",
    "expansion": "mlp.c_fc",
    "contraction": "mlp.c_proj",
}


def save(transformer: Transformer, token_rows: Integers, folder: Path) -> None:
    sizes, size = transformer.sizes, max(len(token_rows), transformer.vocabulary.heads.size)
    config = {
        "model_type": "gpt2",
        "architectures": ["GPT2LMHeadModel"],
        "vocab_size": size,
        "n_positions": sizes.context,
        "n_embd": sizes.width,
        "n_layer": sizes.layers,
        "n_head": sizes.heads,
        "activation_function": "relu",
        "layer_norm_epsilon": NORM_EPSILON,
        # The default implementation gives no weights for `output_attentions=True`.
        "attn_implementation": "eager",
        "tie_word_embeddings": False,
        **dict.fromkeys(["attn_pdrop", "embd_pdrop", "resid_pdrop"], 0.0),
        **dict.fromkeys(["bos_token_id", "eos_token_id"]),
    }
    state = {k: np.ascontiguousarray(t) for k, t in _state(transformer, token_rows, size).items()}
    folder.mkdir()
    (folder / "config.json").write_text(json.dumps(config, indent=1) + "\n")
    (folder / TOKENS_FILE).write_text(json.dumps(token_rows.tolist()) + "\n")
    (folder / "model.safetensors").write_bytes(safetensors.numpy.save(state, {"format": "pt"}))


def _state(transformer: Transformer, token_rows: Integers, size: int) -> dict[str, Floats]:
    def filled(table: Floats) -> Floats:
        return np.pad(table, ((0, size - len(table)), (0, 0)))

    w = transformer.weights
    parts = {"ln_f": tuple(w["final_norm"])}
    for n in range(transformer.sizes.layers):
        parts |= {f"h.{n}.{theirs}": tuple(w[f"{n}.{ours}"]) for ours, theirs in _NORMS.items()}
        for ours, theirs in _LAYERS.items():
            kernel, bias = w[f"{n}.{ours}_kernel"], w[f"{n}.{ours}_bias"]
            parts[f"h.{n}.{theirs}"] = kernel.reshape(-1, len(bias)), bias
    return {
        "transformer.wte.weight": filled(w["embedding"][token_rows].sum(axis=1)),
        "transformer.wpe.weight": w["positions"],
        **{f"transformer.{name}.weight": weight for name, (weight, _) in parts.items()},
        **{f"transformer.{name}.bias": bias for name, (_, bias) in parts.items()},
        "lm_head.weight": filled(w["output_kernel"].T),
    }


def load(folder: Path) -> Runtime:
    logging.disable_progress_bar()
    model = AutoModelForCausalLM.from_pretrained(folder, local_files_only=True)
    token_rows = np.array(json.loads((folder / TOKENS_FILE).read_text()), np.int32)

    def run(inputs: Sequence[Any]) -> list[Floats]:
        with torch.inference_mode():
            tokens = torch.tensor(tokens_for(inputs[0], token_rows))
            return [model(tokens, use_cache=False).logits.numpy()]

    return run
