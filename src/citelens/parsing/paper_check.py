"""Tell whether a text that was read as a paper is one, before a forecast is made for it.

A model gives a number for any text, so repeated sentences, filler and everyday documents are refused here.
The tests look for signs against a paper, and never ask for a part or a length: a title alone passes. Those
that need a vocabulary apply only to English.
"""

import re
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from citelens.parsing.paper_words import (
    DOCUMENT_PHRASES,
    DOCUMENT_TITLE,
    ENGLISH_FUNCTION_WORDS,
    FILLER_WORDS,
    FOREIGN_FUNCTION_WORDS,
    GROCERY_WORDS,
    PERSONAL_WORDS,
    RESEARCH_WORD,
)
from citelens.parsing.prose.numbering import REFERENCES
from citelens.text.parts import ABSTRACT, BODY
from citelens.text.tokenizer import tokenize

# This matches a formula, or a tag such as "<i>".
_MARKUP = re.compile(r"\$(?![\d.,]+\s)[^$]{1,2000}\$|</?\w{1,12}>")
_PHRASE_END = re.compile(r"[,;:.\n•·|、，。；]")
_AFTER_THE = re.compile(r"\b[Tt]he (?=(\S+))")  # The whole next word counts, as in "the in-house".
_ENGLISH_ENDING = re.compile(r"[a-z]{3,}(?:ing|ed|tions?|ly|ness|ity|ments?|ive|al|ics?)")
# This matches a year, and a name with initials such as "Okoro, A.", "A. Okoro" or "Okoro AB,".
_YEAR = re.compile(r"\b(?:19|20)\d\d[a-z]?\b")
_INITIALS = re.compile(
    r"\b[A-Z]\.|[a-z] [A-Z]{1,3}[,.]|\bIn Proc|\barXiv\b|\bdoi\b|\d\(\d+\)|\d ?[-–] ?\d+\."
)
MAX_CHARS = 300_000  # Only this much of a text is examined.
SHINGLE_WORDS = 4  # Repetition is measured on runs of this many words.
MIN_DISTINCT_SHARE = 0.35  # of those runs. An abstract that is printed twice still has a half.
STOCK_PHRASE_USES = 20  # A run that is used this often belongs to a template.
MIN_WORDS = 30  # Shares of fewer words mean nothing.
MIN_LONG_WORDS = 600  # From this length on, every language repeats its common words and phrases.
OPENING_WORDS = 500  # An everyday document shows what it is within this many words.


class _Text(NamedTuple):
    """A paper's abstract and body, and what several tests need to know of them."""

    text: str
    words: list[str]
    counts: Counter[str]
    n_research_words: int  # distinct ones, in the title and the opening
    is_scholarly: bool  # whether it has references, or is known to be published

    def share(self, vocabulary: frozenset[str]) -> float:
        """Return the share of the words that are in this vocabulary."""
        return sum(self.counts[word] for word in vocabulary) / max(1, len(self.words))


def why_not_a_paper(parts: list[str], n_references: int, is_published: bool = False) -> str | None:
    """Return the reason that this is no paper, as a clause, or None if it may be one.

    `parts` holds the title and the abstract, then each section's heading and text. `is_published` tells
    that it has a DOI, an arXiv id or a venue, and so need not be worded as research is.
    """
    title = parts[0].strip()
    text = _MARKUP.sub(" # ", "\n".join(parts[ABSTRACT:])[:MAX_CHARS])
    words = tokenize(text, keep_numbers=False)
    opening = tokenize(title) + words[:OPENING_WORDS]
    research = {match[0] for match in map(RESEARCH_WORD.match, opening) if match}
    content = _Text(text, words, Counter(words), len(research), is_published or n_references >= 3)
    if _is_reference_list(title, content, has_sections=len(parts) > BODY):
        return "it is only a list of references"
    return (
        _repetition(tokenize(title, keep_numbers=False) + words)
        or _filler(content)
        or _everyday_document(title, content)
        or _word_salad(content)
        or _list_or_letter(content)
    )


def _is_reference_list(title: str, content: _Text, has_sections: bool) -> bool:
    n_words = len(content.words)
    if n_words < MIN_WORDS:
        opens_with_entry = has_sections and _YEAR.search(title) and _INITIALS.search(title)
        return content.is_scholarly and bool(not title or REFERENCES.fullmatch(title) or opens_with_entry)
    n_years = len(_YEAR.findall(content.text))
    is_dense = n_years >= max(5, n_words / 40) and len(_INITIALS.findall(content.text)) >= n_years
    prose_words = frozenset({"is", "are", "was", "were", "that", "this", "we", "be", "has", "have", "which"})
    return is_dense and content.share(prose_words) < 0.01 and content.share(FOREIGN_FUNCTION_WORDS) < 0.05


def _repetition(words: list[str]) -> str | None:
    words = [word for word in words if len(word) > 1]  # Single letters are mostly symbols, in tables.
    shingles = list(zip(*(words[offset:] for offset in range(SHINGLE_WORDS)), strict=False))
    if len(shingles) < MIN_WORDS:
        return None
    counts = Counter(shingles)
    if (share := len(counts) / len(shingles)) < MIN_DISTINCT_SHARE:
        return f"it repeats the same few sentences ({min(1 - share, 0.99):.0%} of its text is repetition)"
    starts = [start for start, shingle in enumerate(shingles) if counts[shingle] >= STOCK_PHRASE_USES]
    if len({start + offset for start in starts for offset in range(SHINGLE_WORDS)}) > 0.6 * len(words):
        return "it repeats the same few sentences, with a word changed here and there"
    return None


def _filler(content: _Text) -> str | None:
    if len(FILLER_WORDS & content.counts.keys()) >= 5 and content.share(FILLER_WORDS) > 0.15:
        return "it is placeholder text (lorem ipsum)"
    return None


def _everyday_document(title: str, content: _Text) -> str | None:
    """Name the kind of document whose stock phrases the opening has, unless it is research on such things."""
    opening = f"{title}\n{content.text[: 8 * OPENING_WORDS]}".lower()
    for kind, phrases in DOCUMENT_PHRASES.items():
        n_phrases = len({match[0] for match in phrases.finditer(opening)})
        is_long_paper = content.is_scholarly and len(content.words) > MIN_LONG_WORDS
        if n_phrases >= 3 + content.n_research_words // 4 + (4 if is_long_paper else 0):
            return f"it reads as {kind}"
    if DOCUMENT_TITLE.fullmatch(title) and not content.is_scholarly and content.n_research_words < 8:
        return f"it is headed '{title[:60]}', and has no sign of research"
    return None


def _word_salad(content: _Text) -> str | None:
    """Recognise words in random order, and keywords with nothing to join them."""
    words, counts = content.words, content.counts
    if len(words) < MIN_WORDS:
        return None
    reason = "its words do not form sentences"
    n_english = sum(count for word, count in counts.items() if _ENGLISH_ENDING.fullmatch(word))
    function_share = content.share(ENGLISH_FUNCTION_WORDS | FOREIGN_FUNCTION_WORDS)
    if n_english > 0.12 * len(words) and function_share < 0.05:
        return reason
    if len(words) >= 150 and content.text.isascii() and len(counts) > 0.95 * len(words):
        return reason
    # In English, "the" is hardly ever followed by "of" or "and". In shuffled text it often is.
    after_the = _AFTER_THE.findall(content.text)
    n_impossible = sum(word in ENGLISH_FUNCTION_WORDS and word != "a" for word in after_the)
    if n_impossible >= 3 and n_impossible > 0.18 * len(after_the):
        return reason
    if len(words) >= MIN_LONG_WORDS and _phrase_ratio(words, counts) < 1.25:
        return reason
    return None


def _phrase_ratio(words: list[str], counts: Counter[str]) -> float:
    """Return how many times as often pairs of words recur as they would if the words were shuffled."""
    pairs = Counter(pairwise(words))
    observed = sum(count * (count - 1) for count in pairs.values())
    expected = (sum(count * (count - 1) for count in counts.values()) / len(words)) ** 2
    return observed / (expected + 1)


def _list_or_letter(content: _Text) -> str | None:
    """Recognise a list of short items, and English prose that is personal or has no word of research."""
    n_words = len(content.words)
    phrases = [phrase for phrase in _PHRASE_END.split(content.text) if any(map(str.isalpha, phrase))]
    if len(phrases) >= 6 and n_words <= 3 * len(phrases) and content.n_research_words < 2:
        return "it is a list of short items, with no running text"
    if n_words >= 5 and content.share(GROCERY_WORDS) > 0.12 and content.n_research_words < 2:
        return "it reads as a shopping list or a recipe"
    is_english = content.share(ENGLISH_FUNCTION_WORDS) > 0.15 and content.share(FOREIGN_FUNCTION_WORDS) < 0.03
    if content.is_scholarly or not is_english or n_words < MIN_WORDS:
        return None
    n_opening = min(n_words, OPENING_WORDS)
    if content.share(PERSONAL_WORDS) > 0.03 and content.n_research_words < n_opening / 40:
        return "it reads as a letter, a story or instructions, and cites nothing"
    if content.n_research_words < max(1, n_opening // 100):
        return "it has none of the wording of research, and cites nothing"
    return None
