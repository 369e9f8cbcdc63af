"""Give questions the papers' sentence vectors, and the encoder that turns a new text into such a vector."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from citelens.embedding.papers import MODEL_FOLDER, open_sentence_vectors, paper_sentences
from citelens.io.ragged import RaggedArrays
from citelens.query.results_store import ResultsStore

if TYPE_CHECKING:
    from citelens.embedding.encoder import SentenceEncoder

PART = "vectors"  # the folder in a snapshot


class PaperVectors:
    """The vectors of one corpus. All have length 1, so a dot product is a cosine.

    A text that the model cannot read, such as one in another script, has a vector of zeros. The model is
    loaded only when a new text is first encoded.

    Attributes:
        papers: The [row, width] vectors of the titles with their abstracts. Where a paper has no abstract,
            the opening of its text stands in.
    """

    def __init__(self, folder: Path, contents: dict[str, Any]) -> None:
        self._folder = folder
        self.papers: np.ndarray = contents["papers"]

    @classmethod
    def open(cls, results_store: ResultsStore) -> "PaperVectors | None":
        """Return the corpus's vectors, or None if it was indexed without a sentence encoder."""
        contents = _contents(results_store)
        return cls(results_store.snapshot.root / PART, contents) if "papers" in contents else None

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """Return the [text, width] vectors of queries or sentences."""
        return self.encoder.encode_queries(texts) if len(texts) else self.papers[:0]

    def encode_papers(self, titles: Sequence[str], abstracts: Sequence[str]) -> np.ndarray:
        """Return the [paper, width] vectors of papers from outside the corpus. An abstract may be empty."""
        papers = [paper_sentences(title, abstract) for title, abstract in zip(titles, abstracts, strict=True)]
        if not papers:
            return self.papers[:0]
        return np.stack([encoded.whole for encoded in self.encoder.encode_papers(papers)])

    @cached_property
    def sentences(self) -> RaggedArrays:
        """Return the store in which `whole(row)` is the [sentence, width] vectors of `paper_sentences`."""
        return open_sentence_vectors(self._folder)

    @cached_property
    def encoder(self) -> "SentenceEncoder":
        """Return the model that made the vectors."""
        from citelens.embedding.encoder import SentenceEncoder

        return SentenceEncoder(self._folder / MODEL_FOLDER)


def words_alone_note(results_store: ResultsStore) -> str:
    """Return the words with which an answer says that it had no sentence vectors, or "" if it had them."""
    reason = _contents(results_store).get("missing", "this index has no sentence vectors")
    return f"by words alone, because {reason}" if reason else ""


def _contents(results_store: ResultsStore) -> dict[str, Any]:
    """Return what is stored with the vectors, which is nothing in an index of the first release."""
    return results_store.part(PART) if (results_store.snapshot.root / PART).is_dir() else {}
