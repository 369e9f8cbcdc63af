"""Describe the folder in which the results keep a sentence encoder, so that questions need no network.

It holds `tokenizer.json`, the weights (`model.onnx`, or the files that transformers saves), and
`encoder.json`, which says how the model is used. If no model could be had, it holds only `encoder.json`,
which then gives the reason.
"""

import json
from pathlib import Path
from typing import NamedTuple

DESCRIPTION_FILE = "encoder.json"
TOKENIZER_FILE = "tokenizer.json"
ONNX_FILE = "model.onnx"


class ModelDescription(NamedTuple):
    """What a model is, and how it turns the states of a text's tokens into one vector."""

    name: str | None  # its Hugging Face name or its folder, or None if the config asks for no model
    missing: str = ""  # If the folder holds no model, this says why, in words that can follow "because".
    attempt: str = ""  # This tells one attempt to fetch the model from another.
    fingerprint: str = ""  # a digest of the model's files
    pooling: str = "mean"  # or "cls", "max" or "lasttoken"
    max_tokens: int = 0  # The rest of a longer text is not read.
    query_prefix: str = ""
    paper_prefix: str = ""

    @classmethod
    def read(cls, folder: Path) -> "ModelDescription":
        """Return the description in a model's folder."""
        return cls(**json.loads((folder / DESCRIPTION_FILE).read_text()))

    def write(self, folder: Path) -> None:
        """Save the description in a model's folder."""
        folder.mkdir(parents=True, exist_ok=True)
        (folder / DESCRIPTION_FILE).write_text(json.dumps(self._asdict()))
