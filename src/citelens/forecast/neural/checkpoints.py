"""Pretrained checkpoints: fetch one by name or folder, load it, or derive a Longformer from it."""

from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors import SafetensorError

from citelens.errors import CitelensError, DamagedError

# Architectures whose layers are BERT's, with the position id of a sequence's first token.
FIRST_POSITION = {"bert": 0, "roberta": 2, "xlm-roberta": 2, "camembert": 2, "longformer": 2}

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


def fetch_checkpoint(name: str, out: Path) -> None:
    """Copy the checkpoint into the results, so that no later job needs the network."""
    try:
        transformers.AutoTokenizer.from_pretrained(name).save_pretrained(out)
        transformers.AutoModel.from_pretrained(name).save_pretrained(out)
    except SafetensorError as error:
        raise CitelensError(
            f"The weights of '{name}' are damaged ({error}). Delete that model from the Hugging Face cache, "
            "or replace its folder, and run again."
        ) from None
    except (OSError, ValueError) as error:
        raise CitelensError(
            f"The checkpoint '{name}' cannot be loaded: {str(error).splitlines()[0]} "
            "Check its name and the network, or set `checkpoint` to a folder that holds the model."
        ) from None


def load_model(folder: Path) -> Any:
    try:
        return transformers.AutoModel.from_pretrained(folder, dtype=torch.float32)
    except SafetensorError as error:
        raise DamagedError(folder, error) from None


def longest_input(config: Any) -> int | None:
    positions = getattr(config, "max_position_embeddings", None)
    return positions and positions - FIRST_POSITION.get(config.model_type, 0)


def derive_longformer(bert: Any, tokens: int, window: int) -> Any:
    """Local and global attention both start from the BERT's weights, and its positions are tiled."""
    shared = (
        "vocab_size hidden_size num_hidden_layers num_attention_heads intermediate_size hidden_act "
        "hidden_dropout_prob attention_probs_dropout_prob type_vocab_size layer_norm_eps"
    )
    config = transformers.LongformerConfig(
        **{name: getattr(bert.config, name) for name in shared.split()},
        attention_window=window,
        max_position_embeddings=FIRST_POSITION["longformer"] + tokens,
    )
    weights = {name: value for name, value in bert.state_dict().items() if not name.startswith("pooler")}
    for name in [name for name in weights if ".attention.self." in name]:
        projection, kind = name.rsplit(".", 1)
        weights[f"{projection}_global.{kind}"] = weights[name]
    name = "embeddings.position_embeddings.weight"
    learned = weights[name][FIRST_POSITION[bert.config.model_type] :]
    weights[name] = learned[torch.arange(-FIRST_POSITION["longformer"], tokens) % len(learned)]
    longformer = transformers.LongformerModel(config, add_pooling_layer=False)
    longformer.load_state_dict(weights)
    return longformer
