"""Cuts a paper's tokens into the chunks that a neural forecaster's encoder reads.

The layout says what is read: `abstract` is the title and the abstract, `body` is all sections as one text,
and `sections` is each section by itself. A chunk of a section is a pair of segments, such as
"[CLS] heading [SEP] text [SEP]", and the title is the abstract's heading. A paper's row is its index in the
corpus.
"""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np

from citelens.config.forecast import TrainConfig
from citelens.forecast.neural.architecture import Layout
from citelens.io.ragged import RaggedArrays
from citelens.text.parts import ABSTRACT, BODY, TITLE


class Chunk(NamedTuple):
    """One input sequence of the encoder."""

    tokens: np.ndarray  # ids, with the special tokens
    second_segment: int  # the position from which the token type is 1; the length, if it never is


Sections = list[list[Chunk]]  # one paper, as each section's chunks


def count_tokens(paper: Sections) -> int:
    """Return the number of tokens in all of a paper's chunks."""
    return sum(len(chunk.tokens) for section in paper for chunk in section)


class Chunker:
    """Reads papers from a folder of token ids, which tokens.py wrote, as chunks in one layout."""

    def __init__(self, folder: Path, layout: Layout, config: TrainConfig) -> None:
        self._tokens = RaggedArrays(folder)
        self._layout = layout
        self._config = config
        # A frame is the special tokens before, between and after the segments of an input.
        frames = json.loads((folder / "frames.json").read_text())
        self._single_frame = [np.array(ids, np.int64) for ids in frames["single"]]
        self._pair_frame = [np.array(ids, np.int64) for ids in frames["pair"]]
        self._has_token_types = frames["second_type"] != 0

    def read(self, row: int) -> Sections:
        """Return a paper's chunks. A paper without a body is read by its title and abstract."""
        parts = self._tokens.read(row)  # the title, the abstract, and then each section's heading and text
        abstract = (parts[TITLE], parts[ABSTRACT])
        body = zip(parts[BODY::2], parts[BODY + 1 :: 2], strict=True)
        sections = [(heading, text) for heading, text in body if len(text)]
        if self._layout == "body" and sections:
            return [self._chunks(None, np.concatenate(parts[BODY:]))]
        if self._layout == "abstract" or not sections:
            sections = [abstract]
        elif self._config.abstract_section:
            sections = [abstract, *sections]
        return [self._chunks(heading, text) for heading, text in sections[: self._config.max_sections]]

    def _chunks(self, heading: np.ndarray | None, text: np.ndarray) -> list[Chunk]:
        """Cut a text into overlapping chunks. Each repeats the heading, which may fill a quarter of it."""
        chunk_tokens, overlap = self._config.chunk_tokens, self._config.overlap
        if heading is None:
            prefix, suffix = self._single_frame
        else:
            before, between, suffix = self._pair_frame
            prefix = np.concatenate([before, heading[: chunk_tokens // 4], between])
        text_tokens = chunk_tokens - len(prefix) - len(suffix)
        stride = max(1, text_tokens - overlap)
        # A chunk that started later would hold only tokens that the one before it has.
        starts_end = max(1, len(text) - min(overlap, text_tokens - 1))
        has_second_segment = heading is not None and self._has_token_types
        chunks = []
        for start in range(0, starts_end, stride)[: self._config.max_chunks]:
            tokens = np.concatenate([prefix, text[start : start + text_tokens], suffix])
            chunks.append(Chunk(tokens, len(prefix) if has_second_segment else len(tokens)))
        return chunks
