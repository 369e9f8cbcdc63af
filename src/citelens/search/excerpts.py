"""What the index keeps of a paper's text: sentences that may explain a match, and how each section opens."""

import json
import re

import numpy as np

from citelens.parsing.markers import split_sentences
from citelens.text.parts import ABSTRACT, BODY, TITLE

PASSAGES, OPENING_CHARS, SEARCHED_CHARS = 24, 400, 4000
_OWN_WORK = re.compile(r"(?i)\b(?:we|our)\b")


def openings(pieces: list[str]) -> list[list[str]]:
    texts = (
        text if len(text) <= OPENING_CHARS else text[:OPENING_CHARS].rpartition(" ")[0] + " …"
        for text in pieces[BODY + 1 :: 2]
    )
    return [*map(list, zip(pieces[BODY::2], texts, strict=True))]


def excerpts(pieces: list[str]) -> np.ndarray:
    """As JSON bytes. The passages are the abstract's, and those where the authors say what they do."""
    texts = pieces[BODY + 1 :: 2]
    each = max(1, PASSAGES // max(1, len(texts)))
    own_work = [s for text in texts for s in [*filter(_OWN_WORK.search, _sentences(text))][:each]]
    passages = _sentences(pieces[ABSTRACT])[:PASSAGES] + own_work[:PASSAGES] or [pieces[TITLE]]
    return np.frombuffer(json.dumps({"passages": passages, "sections": openings(pieces)}).encode(), np.uint8)


def _sentences(text: str) -> list[str]:
    found = [own for line in text[:SEARCHED_CHARS].split("\n") for own in split_sentences(line)]
    return [own for own in found[: -1 if len(text) > SEARCHED_CHARS else None] if 40 <= len(own) <= 400]
