"""Tell a misspelt or partial title from the title of a different paper.

A fuzzy string score cannot do this: "Attention is not all you need" is nearly "Attention is all you need".
So the resolver, which turns a typed title into a paper, checks each of its candidates here, word by word.
"""

import re
import unicodedata
from collections.abc import Callable
from functools import cache
from itertools import product
from typing import NamedTuple

from rapidfuzz.distance import OSA

from citelens.text.names import normalize_text
from citelens.text.tokenizer import tokenize

_PLUSES = re.compile(r"(?<=\w)\++(?!\w)")  # PointNet++ is not PointNet.
# A title may start after a colon, or after a page's header, which ends in a number or before a name.
_TITLE_START = re.compile(r"^|:| \d+ | (?=[A-Z]+:)")
_TITLE_END = re.compile(r"$|[:?(]| [-–—]|\. ")
_ARTICLES = {"a", "an", "the"}
_FUNCTION_WORDS = {"and", "as", "at", "by", "for", "from", "in", "is", "of", "on", "to", "via", "with"}
_NEGATIONS = {"no", "non", "not", "never", "without", "cannot", "t"}  # The "t" ends "don't".
# Two words that differ only in one of these prefixes are different words: supervised and unsupervised.
_PREFIXES = "a bi co de en ex hyper hypo im in inter intra ir macro micro re tri un uni".split()  # noqa: SIM905
# A typed word can be a typo only if its count in titles is at most this share of the intended word's.
MAX_TYPO_SHARE = 0.01
MAX_SKIPPED = 1  # This many words of the title may be left out between typed ones, besides function words.
MAX_JOINED = 3  # This many words may be written as one, as "word 2 vec" is in "word2vec".
WORDS_BEFORE_A_CUT = 3  # After this many words, the last may be cut short even to another real word.
MIN_LETTERS_FOR_TWO_TYPOS = 9
MAX_ACRONYM_LETTERS = 3
MAX_CHECKED_TITLES = 100  # This many of the most similar titles are compared exactly, or word by word.
MIN_MARGIN = 4  # The best title must lead the second by this many percentage points.


class TitleMatch(NamedTuple):
    """A match is a corpus paper, with the similarity of its title to a typed one."""

    percent: float
    row: int


def is_spelling_of(
    typed: str, title: str, count_titles: Callable[[str], int], *, from_start: bool, to_end: bool
) -> bool:
    """Return whether every typed word is in the title, in order, apart from typos.

    The title's start and end may be left out, and one word between, but no negation or number.
    `count_titles` says how many of the corpus's titles use a word. A typed word that is in use is no typo.

    A text may be another paper's whole title, as "Objects as Points" is beside "Tracking Objects as Points".
    So `from_start` wants the start of the title or its subtitle, and no word left out between, and `to_end`
    wants the end of either, unless the text is evidently cut off.
    """
    typed_words = [word for word in map(normalize_text, _words(typed)) if word not in _ARTICLES]
    cased_title_words = [word for word in _words(title) if normalize_text(word) not in _ARTICLES]
    title_words = [normalize_text(word) for word in cased_title_words]

    def is_typo(i: int, j: int) -> bool:
        """Return whether typed word i is title word j misspelt, cut short, or with a plural s changed."""
        typed_word, title_word = typed_words[i], title_words[j]
        is_name = _is_name(cased_title_words, j, title)
        is_last_of_several = i > 0 and i == len(typed_words) - 1
        is_cut_short = is_last_of_several and title_word.isalpha() and title_word.startswith(typed_word)
        if not is_name and (_is_plural(typed_word, title_word) or (is_cut_short and i >= WORDS_BEFORE_A_CUT)):
            return True
        if not is_cut_short and not is_misspelling(typed_word, title_word, is_name):
            return False
        return count_titles(typed_word) <= MAX_TYPO_SHARE * count_titles(title_word)

    @cache
    def matches_from(i: int, j: int, may_skip: int) -> bool:
        """Return whether the typed words from i on can be aligned with the title's words from j on."""
        if i == len(typed_words):
            return not to_end or is_named or j in ends or _is_cut_off(typed_words, title_words[j - 1])
        if j == len(title_words) or may_skip < 0:
            return False
        for end_i, end_j in product(_join_ends(i, len(typed_words)), _join_ends(j, len(title_words))):
            same_letters = "".join(typed_words[i:end_i]) == "".join(title_words[j:end_j])
            if same_letters and matches_from(end_i, end_j, may_skip):
                return True
        if is_typo(i, j) and matches_from(i + 1, j + 1, may_skip):
            return True
        if i == 0 or title_words[j] in _NEGATIONS or title_words[j].isdigit():
            return False
        return matches_from(i, j + 1, may_skip if title_words[j] in _FUNCTION_WORDS else may_skip - 1)

    # The name before a colon identifies the paper, so any words of the rest may follow it.
    is_named = ":" in title and typed_words[:1] == [normalize_text(title.partition(":")[0])]
    ends = {_count_words(title[: end.start()]) for end in _TITLE_END.finditer(title)}
    if is_named:
        return matches_from(0, 0, len(title_words))
    if len(typed_words) == 1:  # One word names a paper only as its short title does: "Swin Transformer: ...".
        short_title = _words(title.partition(":")[0])
        return len(short_title) <= MAX_JOINED and matches_from(0, 0, 0)
    if from_start:
        starts = {_count_words(title[: boundary.end()]) for boundary in _TITLE_START.finditer(title)}
        return any(matches_from(0, j, 0) for j in starts)
    starts = {j for j in range(len(title_words)) if j == 0 or title_words[j - 1] not in _NEGATIONS}
    return any(matches_from(0, j, MAX_SKIPPED) for j in starts)


def _is_cut_off(typed_words: list[str], title_word: str) -> bool:
    """Return whether a text ends as no title does: in a function word, or inside the title's word."""
    last = "".join(typed_words[-1:])
    is_part = title_word.startswith(last) and title_word not in (last, f"{last}s")
    return is_part or last in _FUNCTION_WORDS


def _count_words(text: str) -> int:
    """Return the number of words that are not articles."""
    return sum(normalize_text(word) not in _ARTICLES for word in _words(text))


def _words(text: str) -> list[str]:
    """Split a text into words, keeping their case. Plus signs that end a word become "plus"."""
    return tokenize(_PLUSES.sub("plus", unicodedata.normalize("NFKC", text)), lowercase=False)


def _is_name(words: list[str], position: int, title: str) -> bool:
    """Return whether a word of the title is a name, as BERT and ResNet are. Capitals hide most names."""
    word = words[position]
    around = words[max(0, position - 2) : position + 3]
    if word.isupper() and sum(map(str.isupper, around)) > 2:  # This part of the title is in capitals.
        return f"{word}:" in title or (
            len(word) <= MAX_ACRONYM_LETTERS and normalize_text(word) not in _FUNCTION_WORDS
        )
    return not word[1:].islower()


def _join_ends(start: int, length: int) -> range:
    """Return the possible ends of a run of words that begins at `start` and is read as one word."""
    return range(start + 1, min(start + MAX_JOINED, length) + 1)


def _stems(word: str) -> set[str]:
    """Return the word, and what remains of it without each prefix that would change its meaning."""
    return {word, *(word.removeprefix(prefix) for prefix in _PREFIXES)}


def _is_plural(one: str, other: str) -> bool:
    """Return whether either word is the other with an s added."""
    return one.isalpha() and (one == f"{other}s" or other == f"{one}s")


def is_misspelling(typed: str, word: str, is_name: bool) -> bool:
    """Return whether the typed word is likelier a typo of `word` than another word, number or name."""
    if re.findall(r"\d+", typed) != re.findall(r"\d+", word) or typed in _NEGATIONS:
        return False
    if _stems(typed) & _stems(word):
        return False
    distance = OSA.distance(typed, word)
    if is_name:  # One changed letter makes another name, so only swapped letters count as a typo.
        return distance == 1 and sorted(typed) == sorted(word) and len(word) > MAX_ACRONYM_LETTERS
    if len(word) >= MIN_LETTERS_FOR_TWO_TYPOS and typed[:3] == word[:3] and typed[-2:] == word[-2:]:
        return distance <= 2
    return distance <= 1
