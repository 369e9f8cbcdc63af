"""Citation markers in a paragraph: their enumerations, their sentences, and the text with them masked."""

import re
from itertools import accumulate, islice
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from citelens.parsing.record import Paragraph

MASK = "[CITATION]"
MAX_ASIDE_CHARS = 500  # of a context, since a table has no sentences
# Each mention stores its sentence. Beyond either limit, which real sentences stay below, it stores a window.
MAX_SENTENCE_MENTIONS, MAX_REPEATED_CHARS = 120, 1_000_000
WINDOW_CHARS = 150  # on each side of the marker
_RUN = "\ue000"  # stands for one run of markers while the paragraph is cut into sentences
_BETWEEN_MARKERS = re.compile(r"[\s,;()\[\]–-]*(?:(?:and|&)[\s(\[]*)?")
_SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!\b[A-Z]\.)(?<!\b(?:al|vs|cf|Eq|No)\.)(?<!\b(?:e\.g|i\.e|Fig|Sec|Tab|Ref)\.)"
    r"\s+(?=[A-Z\ue000])"
)
_NAME = r"[A-ZÀ-Þ][\w'’-]{1,40}"
_AUTHORS = rf"{_NAME}(?: et\.? ?al\b\.?| (?:and|&) {_NAME})"
_YEARS = r"(?:19|20)\d\d[a-z]?\b"
# Readers miss markers, and authors' names stand outside numeric ones. Either would name the answer.
_UNMARKED = re.compile(
    rf"\b(?=[A-ZÀ-Þ])(?:{_AUTHORS},? ?[(\[]?{_YEARS}[)\]]?"
    rf"|{_NAME}(?:, | ?[(\[]){_YEARS}[)\]]?"
    rf"|{_NAME} et\.? ?al\b\.?"
    rf"|{_AUTHORS}(?= ?\ue000))"
)


class Mention(NamedTuple):
    start: int
    end: int
    key: str | None
    sentence: int  # within the paragraph
    enumeration: int | None  # within the paragraph; None for a marker that stands alone
    context: str


def split_sentences(text: str) -> list[str]:
    return _SENTENCE_END.split(text)


def mask_unmarked(text: str) -> str:
    return _UNMARKED.sub(MASK, text)


def read_markers(paragraph: "Paragraph") -> tuple[str, list[Mention]]:
    """The masked text and the mentions. A whole enumeration becomes one mask, which hides its length."""
    text = paragraph.text.replace(_RUN, " ")
    runs: list[list[tuple[int, int, str | None]]] = []
    pieces, position = [], 0
    for marker in sorted(dict.fromkeys(paragraph.cites), key=lambda marker: marker[:2]):
        start, end, _ = marker
        if not runs or (start > position and not _BETWEEN_MARKERS.fullmatch(text, position, start)):
            runs.append([])
            pieces.append(text[position:start])
        runs[-1].append(marker)
        position = max(position, end)
    masked = mask_unmarked(_RUN.join([*pieces, text[position:]]))

    mentions: list[Mention] = []
    numbered_runs = enumerate(runs)
    for number, sentence in enumerate(split_sentences(masked) if runs else ()):
        in_sentence = list(islice(numbered_runs, sentence.count(_RUN)))
        contexts = _contexts(sentence.strip(), sum(len(run) for _, run in in_sentence), paragraph.aside)
        for (index, run), context in zip(in_sentence, contexts, strict=True):
            several = len({key or start for start, _, key in run}) > 1
            mentions += [Mention(*marker, number, index if several else None, context) for marker in run]
    return masked.replace(_RUN, MASK), mentions


def _contexts(sentence: str, n_mentions: int, aside: bool) -> list[str]:
    """Return the masked context of each run of markers in the sentence."""
    between_runs = sentence.split(_RUN)[:-1]
    masked = sentence.replace(_RUN, MASK)
    if aside:
        return [masked[:MAX_ASIDE_CHARS]] * len(between_runs)
    if n_mentions <= MAX_SENTENCE_MENTIONS and n_mentions * len(masked) <= MAX_REPEATED_CHARS:
        return [masked] * len(between_runs)
    ends = accumulate(len(text) + len(MASK) for text in between_runs)
    return [_window(masked, end - len(MASK), end) for end in ends]


def _window(text: str, start: int, end: int) -> str:
    """Return the span with the whole words around it."""
    before, after = text[max(0, start - WINDOW_CHARS) : start], text[end : end + WINDOW_CHARS]
    if start > WINDOW_CHARS:
        before = before.split(" ", 1)[-1]
    if end + WINDOW_CHARS < len(text):
        after = after.rsplit(" ", 1)[0]
    return before + text[start:end] + after
