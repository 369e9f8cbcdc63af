"""Fetches and loads the pretrained Hugging Face encoders that the neural forecasters start from.

It also turns a BERT into a Longformer, so that the long-input forecaster can start from any BERT checkpoint.
"""

from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors import SafetensorError

from citelens.errors import CitelensError, DamagedError

# The architectures whose layers are BERT's, each with the position id of a sequence's first token.
FIRST_POSITION = {"bert": 0, "roberta": 2, "xlm-roberta": 2, "camembert": 2, "longformer": 2}
# The fields of a BERT's config that a Longformer made from it shares.
_SHARED_CONFIG_FIELDS = (
    "vocab_size",
    "hidden_size",
    "num_hidden_layers",
    "num_attention_heads",
    "intermediate_size",
    "hidden_act",
    "hidden_dropout_prob",
    "attention_probs_dropout_prob",
    "type_vocab_size",
    "layer_norm_eps",
)

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


def fetch_checkpoint(name: str, out: Path) -> None:
    """Copy a model and its tokenizer from the Hub or a folder to `out`, so later jobs need no network."""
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
    """Return the Hugging Face model in a folder that `fetch_checkpoint` wrote, in fp32."""
    try:
        return transformers.AutoModel.from_pretrained(folder, dtype=torch.float32)
    except SafetensorError as error:
        raise DamagedError(folder, error) from None


def longest_input(config: Any) -> int | None:
    """Return the most tokens that a model with this config can read, or None if it states no limit."""
    positions = getattr(config, "max_position_embeddings", None)
    return positions and positions - FIRST_POSITION.get(config.model_type, 0)


def derive_longformer(bert: Any, tokens: int, window: int) -> Any:
    """Return a Longformer that reads `tokens` tokens with this attention window, made from a BERT.

    Local and global attention both start from the BERT's weights, and its position embeddings are repeated.
    """
    config = transformers.LongformerConfig(
        **{name: getattr(bert.config, name) for name in _SHARED_CONFIG_FIELDS},
        attention_window=window,
        max_position_embeddings=FIRST_POSITION["longformer"] + tokens,
    )
    weights = {name: value for name, value in bert.state_dict().items() if not name.startswith("pooler")}
    attention_weights = [name for name in weights if ".attention.self." in name]
    for name in attention_weights:
        projection, weight_or_bias = name.rsplit(".", 1)
        weights[f"{projection}_global.{weight_or_bias}"] = weights[name]

    positions_key = "embeddings.position_embeddings.weight"
    bert_positions = weights[positions_key][FIRST_POSITION[bert.config.model_type] :]
    positions = torch.arange(-FIRST_POSITION["longformer"], tokens)  # The first token's is 0.
    weights[positions_key] = bert_positions[positions % len(bert_positions)]
    longformer = transformers.LongformerModel(config, add_pooling_layer=False)
    longformer.load_state_dict(weights)
    return longformer
