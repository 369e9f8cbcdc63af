"""Read a draft as `citelens suggest` needs it: its sentences, what each of them cites, and its references.

A sentence that is typed with `--context` is a draft too, of one sentence and with no reference list.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from citelens.corpus.schema import SCHEMAS, Row
from citelens.corpus.view import OUTSIDE
from citelens.embedding.papers import OPENING_CHARS, paper_text
from citelens.parsing.markers import MASK, mask_author_years, split_sentences
from citelens.text.names import surname

MIN_SENTENCE_WORDS = 4  # A shorter one is a formula or a label, unless it cites something.
MAX_SENTENCE_CHARS = 2000  # The rest of a longer one, which is a table that was read as prose, is dropped.
MAX_HEADING_CHARS = 500
MIN_ABSTRACT_CHARS = 300  # A shorter abstract, such as "To do", is filled up with the opening of the text.
MAX_TOPIC_CHARS = 4000
# Authors write these where a citation is still to come.
_TO_CITE = re.compile(r"(?i)\[\s?\?+\s?\]|\(\?+\)|[\[(](?:refs?|cite|citations?(?: needed)?|todo)\??[\])]")
# A citation marker as a user might type it: "[3, 4]", "[?]" or "\citep{key}".
_TYPED_MARKER = re.compile(r"\[[\d\s,;?–-]{0,40}\]|\\cite\w{0,10}\{[^{}]{0,400}\}")
_NAME = r"[A-ZÀ-Þ][\w'’-]{1,40}"
_AUTHOR_AND_YEAR = re.compile(
    rf"\b({_NAME})(?:(?: et\.? ?al\b\.?| (?:and|&) {_NAME}),? ?[(\[]?|, | ?[(\[])((?:19|20)\d\d)[a-z]?\b"
)
# The parser ends a sentence before a marker that opens the next one, and after a superscript it does not.
_END_AT_MASK = re.compile(
    rf"(?<=[a-z]{{3}}[.!?])\s+(?={re.escape(MASK)})|(?<=[.!?]{re.escape(MASK)})\s+(?=[A-Z])"
)
_EMPTY_REFERENCE: Row = dict.fromkeys(SCHEMAS["references"].names) | {"authors": [], "cited": OUTSIDE}


class Sentence(NamedTuple):
    """One sentence of a draft."""

    text: str  # Its citation markers are masked.
    section: str  # the heading of its top-level section
    keys: list[str]  # These name the references that it cites.
    has_placeholder: bool  # whether it has a marker for a citation to come, such as "[?]" or "\cite{TODO}"


class Draft(NamedTuple):
    """What a draft is about, says and cites."""

    title: str
    topic: str  # its title and abstract
    sentences: list[Sentence]  # There is at least one.
    references: list[Row]  # lines of the references table, with the row of the paper that each has `cited`
    itself: Row | None  # the draft as a reference would name it, or None for a typed sentence

    @property
    def is_context(self) -> bool:
        """Return whether this is only a typed sentence."""
        return self.itself is None


def read_draft(paper: Row, sections: list[Row], mentions: list[Row], references: list[Row]) -> Draft:
    """Return the draft that has these lines of the corpus's tables.

    The paper and each reference also have `cited`, the row of their copy in the corpus or else OUTSIDE.
    """
    mentions_by_section = defaultdict(list)
    for mention in mentions:
        if mention["sentence"] is not None:
            mentions_by_section[mention["section"]].append(mention)
    headings: dict[int, str] = {}
    body, unlinked_texts = [], [paper["abstract"]]
    for section in sections:
        heading = headings.setdefault(section["top_section"], section["heading"][:MAX_HEADING_CHARS])
        in_section = mentions_by_section[section["section"]]
        body += _section_sentences(section, heading, in_section, paper["format"] == "latex")
        unlinked_texts += _between_linked_markers(section["text"], in_section)

    abstract = paper["abstract"]
    sentences = [
        sentence
        for sentence in [_sentence(text, "Abstract", []) for text in _split(abstract)] + body
        if sentence.has_placeholder or sentence.keys or len(sentence.text.split()) >= MIN_SENTENCE_WORDS
    ]
    if len(abstract) < MIN_ABSTRACT_CHARS:
        opening = " ".join(sentence.text for sentence in body).replace(MASK, " ")
        abstract = f"{abstract} {opening[:OPENING_CHARS]}"
    return Draft(
        title=paper["title"],
        topic=paper_text(paper["title"], abstract)[:MAX_TOPIC_CHARS],
        sentences=sentences or [_sentence(paper["title"], "Title", [])],
        references=references + _cited_only_in_text(unlinked_texts, references),
        itself=_EMPTY_REFERENCE | paper,
    )


def read_context(text: str) -> Draft:
    """Return a typed sentence as a draft. The place to cite is its end, unless it has a marker."""
    masked = _TO_CITE.sub(MASK, mask_typed_markers(" ".join(text.split())))
    sentence = Sentence(masked if MASK in masked else f"{masked.rstrip('.')} {MASK}", "", [], True)
    topic = masked.replace(MASK, " ")[:MAX_TOPIC_CHARS]
    return Draft(topic, topic, [sentence], _cited_only_in_text([text], []), None)


def mask_typed_markers(sentence: str) -> str:
    """Replace the citation markers in a typed sentence by the placeholder that the corpus uses."""
    return mask_author_years(_TYPED_MARKER.sub(MASK, sentence))


def _section_sentences(section: Row, heading: str, mentions: list[Row], is_latex: bool) -> list[Sentence]:
    """Return a section's sentences. Each finds its markers by its text, which their mentions repeat.

    A marker that names no reference is a placeholder in LaTeX. In other files it may have been misread.
    """
    by_context = defaultdict(list)
    for mention in mentions:
        if (
            mention["key"] is not None
            or is_latex
            or "?" in section["text"][mention["start"] : mention["end"]]
        ):
            by_context[mention["context"]].append(mention["key"])
    keys = {text: found for context, found in by_context.items() for text in _split(context) if MASK in text}
    return [_sentence(text, heading, keys.get(text, [])) for text in _split(section["masked_text"])]


def _split(text: str) -> list[str]:
    """Split masked paragraphs into sentences."""
    parts = (part for paragraph in text.split("\n") for part in _END_AT_MASK.split(paragraph))
    return [sentence.strip() for part in parts for sentence in split_sentences(part)]


def _sentence(text: str, heading: str, keys: list[str | None]) -> Sentence:
    """Return a sentence, given the keys of its markers. That of a placeholder is None."""
    pieces = [_TO_CITE.subn(MASK, piece) for piece in text[:MAX_SENTENCE_CHARS].split(MASK)]
    has_placeholder = None in keys or any(n_found for _, n_found in pieces)
    cited = [key for key in keys if key is not None]
    return Sentence(MASK.join(piece for piece, _ in pieces), heading, cited, has_placeholder)


def _between_linked_markers(text: str, mentions: list[Row]) -> list[str]:
    """Return the parts of a section's text around those markers that name an entry of the reference list."""
    spans = sorted((mention["start"], mention["end"]) for mention in mentions if mention["key"] is not None)
    starts, ends = [0, *(end for _, end in spans)], [*(start for start, _ in spans), len(text)]
    return [text[start:end] for start, end in zip(starts, ends, strict=True)]


def _cited_only_in_text(texts: Iterable[str], references: list[Row]) -> list[Row]:
    """Return a reference for each citation such as "Okoro et al. (2010)" that the reference list lacks."""
    listed = {(surname(entry["authors"][0]), entry["year"]) for entry in references if entry["authors"]}
    found = {(surname(name), int(year)) for text in texts for name, year in _AUTHOR_AND_YEAR.findall(text)}
    return [_EMPTY_REFERENCE | {"authors": [name], "year": year} for name, year in sorted(found - listed)]
