"""Decide from their texts whether two parsed files hold the same paper.

Deduplication uses this to merge copies, and to keep apart unrelated files that have the same name.
"""

import re
from hashlib import blake2b
from typing import NamedTuple, Self

from rapidfuzz import fuzz

from citelens.corpus.schema import Row
from citelens.parsing.record import Paper
from citelens.text.names import normalize_text

MIN_SIMILARITY = 85  # This is RapidFuzz's ratio, from 0 to 100.
COMPARED_CHARS = 600  # Only this much of a title or an abstract is compared.
OPENING_CHARS = 1200  # This much of the body is stored for comparing word trigrams.
MIN_OVERLAP = 0.25  # Two texts of one paper share this fraction of the shorter one's word trigrams.


def has_guessed_title(file_format: str | None) -> bool:
    """Return whether a file of this format has no markup, so that its title and authors may be misread."""
    return file_format in ("pdf", "text")


def describe_body(paper: Paper) -> Row:
    """Return the opening of the paper's prose, and a digest of all of it, or None if it has none."""
    body = "\n".join(p.text for section in paper.sections for p in section.paragraphs if not p.aside)
    digest = blake2b(body.encode(), digest_size=8).hexdigest() if body else None
    return {"opening": body[:OPENING_CHARS], "body_digest": digest}


class Content(NamedTuple):
    """What the parser found in a file, before the metadata table changed any of it."""

    format: str | None
    title: str
    abstract: str
    opening: str
    body_digest: str | None

    @classmethod
    def of(cls, record: Row) -> Self:
        """Take the content from a row of the staged papers."""
        return cls._make(record[name] for name in cls._fields)


def are_similar(one: str, other: str) -> bool:
    """Return whether two titles or abstracts are nearly the same. An empty one is like no other."""
    if not one:
        return False
    similarity = fuzz.ratio(normalize_text(one[:COMPARED_CHARS]), normalize_text(other[:COMPARED_CHARS]))
    return similarity >= MIN_SIMILARITY


def are_unrelated(one: Content, other: Content) -> bool:
    """Return whether two files of one name hold different papers."""
    if are_similar(one.abstract, other.abstract):
        return False
    same_title = are_similar(one.title, other.title)
    if one.title and other.title:
        # A guessed title may be the journal's name, and two parsers may guess different titles for one paper.
        is_guessed = has_guessed_title(one.format) or has_guessed_title(other.format)
        if not is_guessed or (one.format == other.format and not same_title):
            return not same_title
    texts = [f"{content.title} {content.abstract} {content.opening}" for content in (one, other)]
    return are_unrelated_texts(*texts) if all(map(_trigrams, texts)) else not same_title


def are_unrelated_texts(one: str, other: str) -> bool:
    """Return whether two texts share too few word trigrams to be of one paper."""
    trigrams, other_trigrams = _trigrams(one), _trigrams(other)
    return len(trigrams & other_trigrams) < MIN_OVERLAP * min(len(trigrams), len(other_trigrams))


def _trigrams(text: str) -> set[tuple[str, str, str]]:
    words = re.findall(r"\w+", text.casefold())
    return set(zip(words, words[1:], words[2:], strict=False))
