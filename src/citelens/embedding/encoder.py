"""Turn texts into unit vectors with the pretrained sentence encoder that the results keep."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np
from tokenizers import Tokenizer

from citelens.embedding.model_folder import ONNX_FILE, TOKENIZER_FILE, ModelDescription
from citelens.text.matrices import normalize_rows

TEXTS_AT_ONCE = 128  # The states of this many texts' tokens are in memory at a time.
MAX_CHARS_PER_TOKEN = 20  # A text is cut by this measure first, so that a huge one is not tokenised whole.
_POOLINGS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "mean": lambda states: states.mean(0),
    "max": lambda states: states.max(0),
    "cls": lambda states: states[0],
    "lasttoken": lambda states: states[-1],
}


class Backend(Protocol):
    """A library that runs a model."""

    def token_states(self, texts: Sequence[list[int]]) -> list[np.ndarray]:
        """Return the [token, width] states of the last layer for each text, which is given as token ids."""


class EncodedText(NamedTuple):
    """What the encoder makes of one text."""

    vector: np.ndarray  # [width], of length 1
    token_states: np.ndarray  # [token, width], without the prefix and the special tokens
    token_positions: np.ndarray  # [token], the index of its last character in the text


class SentenceEncoder:
    """The model in a folder that `fetch_model` filled. A text's vector depends on no other text."""

    def __init__(self, folder: Path, threads: int = 1, device: str = "cpu") -> None:
        self.description = ModelDescription.read(folder)
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER_FILE))
        self._tokenizer.no_padding()  # The default's file pads and cuts every text to 128 tokens.
        self._tokenizer.enable_truncation(self.description.max_tokens)
        self._backend = _open_backend(folder, threads, device)

    def encode(self, texts: Sequence[str], prefix: str) -> Iterator[EncodedText]:
        """Yield what the model makes of each text, after the prefix that tells it the text's role."""
        pool = _POOLINGS.get(self.description.pooling, _POOLINGS["mean"])
        max_chars = self.description.max_tokens * MAX_CHARS_PER_TOKEN
        for start in range(0, len(texts), TEXTS_AT_ONCE):
            # A lone surrogate, as from a command line in another encoding, would make the tokenizer fail.
            batch = [
                text[:max_chars].encode(errors="replace").decode()
                for text in texts[start : start + TEXTS_AT_ONCE]
            ]
            encodings = [self._tokenizer.encode(prefix + text) for text in batch]
            all_states = self._backend.token_states([encoding.ids or [0] for encoding in encodings])
            for encoding, states in zip(encodings, all_states, strict=True):
                offsets = np.array(encoding.offsets, int).reshape(-1, 2) - len(prefix)
                # A token may include the space before it, so its last character locates it.
                in_text = np.flatnonzero(offsets[:, 1] > 0)
                yield EncodedText(normalize_rows(pool(states)), states[in_text], offsets[in_text, 1] - 1)

    def encode_queries(self, texts: Sequence[str]) -> np.ndarray:
        """Return the [text, width] unit vectors of queries or sentences. There must be at least one."""
        return np.stack([encoded.vector for encoded in self.encode(texts, self.description.query_prefix)])


def _open_backend(folder: Path, threads: int, device: str) -> Backend:
    """Load the weights with the library that they are for, and import no other."""
    if (folder / ONNX_FILE).exists():
        from citelens.embedding.onnx_backend import OnnxBackend

        return OnnxBackend(folder / ONNX_FILE, threads)
    from citelens.embedding.torch_backend import TorchBackend

    return TorchBackend(folder, threads, device)
