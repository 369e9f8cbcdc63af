"""Write a fine-tuned citation forecaster as a Hugging Face folder, for use without citelens.

A forecaster has three parts. Its encoder, a BERT-like model, turns each chunk of a paper into a [CLS] vector.
The chunks of a section are averaged, and some methods then run one Transformer layer over the sections. A
linear head maps the mean of the sections to log(citations + 1). The encoder and its tokenizer become a folder
that `AutoModel` and `AutoTokenizer` load, and the other two parts go into a separate file in that folder.
"""

import json
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save_file
from transformers import AutoTokenizer

from citelens.forecast.neural.checkpoints import longest_input
from citelens.forecast.neural.current import load_saved_model
from citelens.io import store

HEAD_FILE = "forecast_head.safetensors"
SETTINGS_FILE = "training_settings.json"
_MODEL_CARD = f"""\
# An encoder fine-tuned by citelens to forecast citations

Load it with `AutoModel.from_pretrained` and `AutoTokenizer.from_pretrained`. A text's vector is
`last_hidden_state[:, 0]`. The pooler was not trained, so do not use `pooler_output`. For a Longformer, pass a
`global_attention_mask` that is 1 at the first token and 0 elsewhere, as in training.

`{HEAD_FILE}` holds the linear head, which predicts log(first-year citations + 1), and the
Transformer layer over a paper's sections if the method has one. `{SETTINGS_FILE}` holds the
settings of the training, and so does that file's metadata.
"""


def write_hugging_face_folder(encoder_folder: Path, checkpoint: Path, out: Path) -> None:
    """Write the forecaster that is saved in `encoder_folder`, and was tuned from `checkpoint`, into `out`."""
    forecaster: Any = load_saved_model(encoder_folder, checkpoint.parent)
    encoder = forecaster.encoder.model.cpu()
    tokenizer = AutoTokenizer.from_pretrained(checkpoint)
    tokenizer.model_max_length = longest_input(encoder.config) or tokenizer.model_max_length
    if encoder.config.model_type == "longformer":
        _match_padding_id(encoder, tokenizer)
    encoder.save_pretrained(out)
    tokenizer.save_pretrained(out)

    settings = json.dumps(_training_settings(encoder_folder), indent=1)
    other_weights = {
        name: weight.cpu().contiguous()
        for name, weight in forecaster.state_dict().items()
        if not name.startswith("encoder.")
    }
    save_file(other_weights, out / HEAD_FILE, metadata={"training_settings": settings})
    (out / SETTINGS_FILE).write_text(settings + "\n")
    (out / "README.md").write_text(_MODEL_CARD)


def _training_settings(encoder_folder: Path) -> dict[str, Any]:
    """Return the method's name, the seed and the hyperparameters, with None for any that is not known."""
    saved = store.load(encoder_folder)
    settings = {"method": saved["method"], "seed": saved.get("seed"), **saved["recipe"]}
    if "seed" not in saved:  # The first release stored no seed, and only the defaults of these two.
        settings |= {"epochs": None, "rate": None}
    return settings


def _match_padding_id(longformer: Any, tokenizer: Any) -> None:
    """Give a Longformer the tokenizer's padding id, if its present one is a token that texts can hold.

    Hugging Face's Longformer gives no position to a token with the padding id, and numbers the others from
    that id + 1. One that was derived from a BERT has the id 1, which is "[UNK]" in some BERT vocabularies.
    """
    old_id, new_id = longformer.config.pad_token_id, tokenizer.pad_token_id
    if new_id in (None, old_id) or tokenizer.convert_ids_to_tokens(old_id).startswith("[unused"):
        return
    positions = longformer.embeddings.position_embeddings.weight.detach()[old_id + 1 :]  # [position, width]
    table = torch.cat([positions.new_zeros(new_id + 1, positions.shape[1]), positions])
    longformer.embeddings.position_embeddings = torch.nn.Embedding.from_pretrained(table)
    longformer.config.pad_token_id = new_id
    longformer.config.max_position_embeddings = len(table)
