"""Choose what the search index keeps of a paper's text, to show beside an answer.

It keeps sentences that may explain why the paper matches, and the opening of each section. A paper's `parts`
are its title, its abstract, then the heading and the text of each top-level section.
"""

import json
import re

import numpy as np

from citelens.parsing.markers import split_sentences
from citelens.text.parts import ABSTRACT, BODY, TITLE

MAX_PASSAGES = 24  # sentences from the abstract, and as many again from the body
MIN_PASSAGE_CHARS = 40
MAX_PASSAGE_CHARS = 400
OPENING_CHARS = 400
SEARCHED_CHARS = 4000  # Passages are looked for only this far into each section.
_FIRST_PERSON = re.compile(r"(?i)\b(?:we|our)\b")


def openings(parts: list[str]) -> list[list[str]]:
    """Return a [heading, start of the text] pair for each section."""
    headings, texts = parts[BODY::2], parts[BODY + 1 :: 2]
    return [[heading, shortened(text)] for heading, text in zip(headings, texts, strict=True)]


def excerpts(parts: list[str]) -> np.ndarray:
    """Return a paper's `passages` and its `sections`' openings, as the bytes of a JSON object.

    The passages are the abstract's sentences, and those in which the authors say what they do. A paper with
    neither has its title.
    """
    texts = parts[BODY + 1 :: 2]
    per_section = max(1, MAX_PASSAGES // max(1, len(texts)))
    first_person = []
    for text in texts:
        first_person += [sentence for sentence in _sentences(text) if _FIRST_PERSON.search(sentence)][
            :per_section
        ]
    passages = _sentences(parts[ABSTRACT])[:MAX_PASSAGES] + first_person[:MAX_PASSAGES]
    record = {"passages": passages or [parts[TITLE]], "sections": openings(parts)}
    return np.frombuffer(json.dumps(record).encode(), np.uint8)


def shortened(text: str) -> str:
    """Return a short text whole, and a long one cut at a space and marked with an ellipsis."""
    if len(text) <= OPENING_CHARS:
        return text
    return text[:OPENING_CHARS].rpartition(" ")[0] + " …"


def _sentences(text: str) -> list[str]:
    """Return the sentences near the start of a text that are of a fit length to show."""
    sentences = [sentence for line in text[:SEARCHED_CHARS].split("\n") for sentence in split_sentences(line)]
    if len(text) > SEARCHED_CHARS:
        sentences = sentences[:-1]  # The last one may have been cut short.
    return [sentence for sentence in sentences if MIN_PASSAGE_CHARS <= len(sentence) <= MAX_PASSAGE_CHARS]
