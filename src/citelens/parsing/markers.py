"""Mask the citation markers in a paragraph, and list each citation with the sentence around it.

A marker is the text that cites a reference, such as "[3]" or "Okoro (2010)", and a mention is one marker's
citation of one reference. Adjacent markers form a run. A run that cites several references, such as "[3, 7]",
is an enumeration, which suggests that the cited papers are alike. Each run is replaced by "[CITATION]", so
that a model that reads the text cannot see which paper is cited.
"""

import re
from itertools import accumulate, islice
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from citelens.parsing.record import Paragraph

MASK = "[CITATION]"
# The context of a mention in a caption, table or footnote is cut to this length. A table has no sentences.
MAX_ASIDE_CHARS = 500
# Each mention stores its sentence. Beyond either limit, which real sentences stay below, it stores a window.
MAX_SENTENCE_MENTIONS = 120
MAX_REPEATED_CHARS = 1_000_000  # the sentence's length times the number of its mentions
WINDOW_CHARS = 150  # characters on each side of the marker
_RUN = "\ue000"  # This stands for one run of markers while the paragraph is cut into sentences.
# This matches what may separate two markers of one run, such as "], [" or "; " or " and ".
_BETWEEN_MARKERS = re.compile(r"[\s,;()\[\]–-]*(?:(?:and|&)[\s(\[]*)?")
# This matches the space in "It works. We", but not after an initial or an abbreviation, as in "et al. We".
_SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!\b[A-Z]\.)(?<!\b(?:al|vs|cf|Eq|No)\.)(?<!\b(?:e\.g|i\.e|Fig|Sec|Tab|Ref)\.)"
    r"\s+(?=[A-Z\ue000])"
)
_NAME = r"[A-ZÀ-Þ][\w'’-]{1,40}"  # "Okoro"
_AUTHORS = rf"{_NAME}(?: et\.? ?al\b\.?| (?:and|&) {_NAME})"  # "Okoro et al." or "Okoro and Lind"
_YEARS = r"(?:19|20)\d\d[a-z]?\b"  # "2010" or "2010b"
# The file readers miss some markers, and authors' names stand outside numeric ones. Either would reveal
# the cited paper. The four lines match "Okoro and Lind (2010)", "Okoro, 2010", "Okoro et al.", and
# "Okoro and Lind" just before a run.
_UNMARKED = re.compile(
    rf"\b(?=[A-ZÀ-Þ])(?:{_AUTHORS},? ?[(\[]?{_YEARS}[)\]]?"
    rf"|{_NAME}(?:, | ?[(\[]){_YEARS}[)\]]?"
    rf"|{_NAME} et\.? ?al\b\.?"
    rf"|{_AUTHORS}(?= ?\ue000))"
)


class Mention(NamedTuple):
    """One citation of one reference in a paragraph."""

    start: int  # The marker is text[start:end] in the unmasked paragraph.
    end: int
    key: str | None  # the cited reference's key, or None if the marker is not linked to one
    sentence: int  # the sentence's index within the paragraph
    enumeration: int | None  # the run's index within the paragraph, or None if it cites only one reference
    context: str  # the masked sentence


def split_sentences(text: str) -> list[str]:
    """Split the text into sentences."""
    return _SENTENCE_END.split(text)


def mask_author_years(text: str) -> str:
    """Mask what looks like a citation by author, such as "Okoro et al.", though no reader marked it."""
    return _UNMARKED.sub(MASK, text)


def mask_citations(paragraph: "Paragraph") -> tuple[str, list[Mention]]:
    """Return the paragraph's masked text and its mentions.

    A whole enumeration becomes one mask, which hides its length.
    """
    text = paragraph.text.replace(_RUN, " ")
    runs: list[list[tuple[int, int, str | None]]] = []
    parts = []  # the text before each run
    position = 0
    for marker in sorted(dict.fromkeys(paragraph.cites), key=lambda marker: marker[:2]):
        start, end, _ = marker
        if not runs or (start > position and not _BETWEEN_MARKERS.fullmatch(text, position, start)):
            runs.append([])
            parts.append(text[position:start])
        runs[-1].append(marker)
        position = max(position, end)
    masked = mask_author_years(_RUN.join([*parts, text[position:]]))

    mentions: list[Mention] = []
    numbered_runs = enumerate(runs)
    for number, sentence in enumerate(split_sentences(masked) if runs else ()):
        in_sentence = list(islice(numbered_runs, sentence.count(_RUN)))
        n_mentions = sum(len(run) for _, run in in_sentence)
        contexts = _contexts(sentence.strip(), n_mentions, paragraph.aside)
        for (index, run), context in zip(in_sentence, contexts, strict=True):
            is_enumeration = len({key or start for start, _, key in run}) > 1
            enumeration = index if is_enumeration else None
            mentions += [Mention(start, end, key, number, enumeration, context) for start, end, key in run]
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
