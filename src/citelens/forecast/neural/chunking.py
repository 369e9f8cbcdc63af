"""Input layouts: how a paper's tokens are cut into the chunks that the encoder reads."""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np

from citelens.config.forecast import TrainConfig
from citelens.forecast.neural.architecture import Layout
from citelens.io.ragged import RaggedArrays
from citelens.text.parts import ABSTRACT, BODY, TITLE


class Chunk(NamedTuple):
    tokens: np.ndarray
    second: int  # where the tokens of the second segment type begin; the length, if there are none


Sections = list[list[Chunk]]  # one paper


def count_tokens(paper: Sections) -> int:
    return sum(len(chunk.tokens) for section in paper for chunk in section)


class Chunker:
    def __init__(self, folder: Path, layout: Layout, recipe: TrainConfig) -> None:
        self._pieces, self._layout, self._recipe = RaggedArrays(folder), layout, recipe
        frames = json.loads((folder / "frames.json").read_text())
        self._single, self._pair = ([np.array(p, np.int64) for p in frames[n]] for n in ("single", "pair"))
        self._has_types = frames["second_type"] != 0

    def read(self, row: int) -> Sections:
        """A paper without a body is read by its title and abstract."""
        pieces = self._pieces.read(row)
        front = [(pieces[TITLE], pieces[ABSTRACT])]
        body = [(pieces[i], pieces[i + 1]) for i in range(BODY, len(pieces), 2) if len(pieces[i + 1])]
        if self._layout == "body" and body:
            return [self._chunks(None, np.concatenate(pieces[BODY:]))]
        if self._layout == "abstract" or not body:
            body = front
        elif self._recipe.abstract_section:
            body = front + body
        return [self._chunks(*section) for section in body[: self._recipe.max_sections]]

    def _chunks(self, heading: np.ndarray | None, text: np.ndarray) -> list[Chunk]:
        size, overlap = self._recipe.chunk_tokens, self._recipe.overlap
        if heading is None:
            lead, end = self._single
        else:
            before, between, end = self._pair
            lead = np.concatenate([before, heading[: size // 4], between])
        room = size - len(lead) - len(end)
        starts = range(0, max(1, len(text) - min(overlap, room - 1)), max(1, room - overlap))
        chunks = [np.concatenate([lead, text[i : i + room], end]) for i in starts[: self._recipe.max_chunks]]
        typed = heading is not None and self._has_types
        return [Chunk(tokens, len(lead) if typed else len(tokens)) for tokens in chunks]
