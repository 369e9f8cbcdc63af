"""Turn texts into unit vectors with the pretrained sentence encoder that the results keep."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np
from tokenizers import Encoding, Tokenizer

from citelens.embedding.model_folder import ONNX_FILE, TOKENIZER_FILE, ModelDescription
from citelens.text.matrices import normalize_rows

TEXTS_AT_ONCE = 64  # The states of this many texts' tokens are in memory at a time.
MAX_CHARS_PER_TOKEN = 20  # A text is cut by this measure first, so that a huge one is not tokenised whole.
# A text with this share of tokens that the model lacks is in a script that it cannot read. All such texts
# would get nearly the same vector, so they get none. A single such token, like an emoji, is tolerated.
MAX_UNKNOWN_SHARE = 0.3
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
    """The unit vectors of a text and of its sentences. A vector is zero if the model could not read that."""

    whole: np.ndarray  # [width]
    sentences: np.ndarray  # [sentence, width]


class SentenceEncoder:
    """The model in a folder that `fetch_model` filled. A text's vector depends on no other text."""

    def __init__(self, folder: Path, threads: int = 1, device: str = "cpu") -> None:
        self.description = ModelDescription.read(folder)
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER_FILE))
        self._tokenizer.no_padding()  # The default's file pads and cuts every text to 128 tokens.
        self._tokenizer.enable_truncation(self.description.max_tokens)
        self._unknown_token = getattr(self._tokenizer.model, "unk_token", "")
        self._backend = _open_backend(folder, threads, device)

    def encode_queries(self, texts: Sequence[str]) -> np.ndarray:
        """Return the [text, width] vectors of queries or sentences. There must be at least one."""
        encoded = self._encode([[text] for text in texts], self.description.query_prefix)
        return np.stack([text.whole for text in encoded])

    def encode_papers(self, papers: Sequence[Sequence[str]]) -> Iterator[EncodedText]:
        """Yield the vectors of each paper, which is given as its sentences.

        The model reads a paper once. A sentence's vector is the mean of its tokens' states in that pass.
        """
        return self._encode(papers, self.description.paper_prefix)

    def _encode(self, texts: Sequence[Sequence[str]], prefix: str) -> Iterator[EncodedText]:
        for start in range(0, len(texts), TEXTS_AT_ONCE):
            batch = texts[start : start + TEXTS_AT_ONCE]
            encodings = [self._tokenize(prefix + " ".join(sentences)) for sentences in batch]
            all_states = self._backend.token_states([encoding.ids or [0] for encoding in encodings])
            for sentences, encoding, states in zip(batch, encodings, all_states, strict=True):
                yield self._pool(sentences, len(prefix), encoding, states)

    def _tokenize(self, text: str) -> Encoding:
        text = text[: self.description.max_tokens * MAX_CHARS_PER_TOKEN]
        # A lone surrogate, as from a command line in another encoding, would make the tokenizer fail.
        return self._tokenizer.encode(text.encode(errors="replace").decode())

    def _pool(
        self, sentences: Sequence[str], start: int, encoding: Encoding, states: np.ndarray
    ) -> EncodedText:
        """Pool the tokens' states. The first sentence begins at the character `start`."""
        token_ends = np.array([end - start for _, end in encoding.offsets], int)
        in_text = np.flatnonzero(token_ends > 0)  # This leaves out the prefix and the special tokens.
        sentence_ends = np.cumsum([len(sentence) + 1 for sentence in sentences])
        in_sentence = (
            np.searchsorted(sentence_ends, token_ends[in_text]) == np.arange(len(sentences))[:, None]
        )
        pool = _POOLINGS.get(self.description.pooling, _POOLINGS["mean"])
        vectors = normalize_rows(np.vstack([pool(states), in_sentence @ states[in_text]]))
        n_unknown = encoding.tokens.count(self._unknown_token)
        if n_unknown == len(in_text) or n_unknown > max(1, MAX_UNKNOWN_SHARE * len(in_text)):
            vectors[:] = 0
        return EncodedText(vectors[0], vectors[1:])


def _open_backend(folder: Path, threads: int, device: str) -> Backend:
    """Load the weights with the library that they are for, and import no other."""
    if (folder / ONNX_FILE).exists():
        from citelens.embedding.onnx_backend import OnnxBackend

        return OnnxBackend(folder / ONNX_FILE, threads)
    from citelens.embedding.torch_backend import TorchBackend

    return TorchBackend(folder, threads, device)
