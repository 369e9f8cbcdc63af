"""Tell a misspelt or partial title from the title of a different paper."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache
from itertools import product

from rapidfuzz.distance import OSA

from citelens.text.names import normalize_text
from citelens.text.tokenizer import find_words

_WORD = re.compile(r"[^\W_]+")
_PLUSES = re.compile(r"(?<=\w)\++(?!\w)")  # PointNet++ is not PointNet
_ARTICLES = {"a", "an", "the"}
_FUNCTION_WORDS = {"and", "as", "at", "by", "for", "from", "in", "is", "of", "on", "to", "via", "with"}
_NEGATIONS = {"no", "non", "not", "never", "without", "cannot", "t"}  # "t" ends "don't"
# Two words that differ only in one of these are different words: supervised and unsupervised.
_PREFIXES = "a bi co de en ex hyper hypo im in inter intra ir macro micro re tri un uni".split()  # noqa: SIM905
MAX_TYPO_SHARE = 0.01  # of the titles with a word, so many may misspell it themselves
MAX_SKIPPED = 1  # words of the title between those typed, apart from function words
MAX_JOINED = 3  # words that may be written as one, as in "word 2 vec"
WORDS_BEFORE_A_CUT = 3  # after so many, a last word may be cut short even to another real word
MIN_LETTERS_FOR_TWO_TYPOS, MAX_ACRONYM_LETTERS = 9, 3


def is_spelling_of(typed: str, title: str, count_titles: Callable[[str], int]) -> bool:
    """Return whether every typed word is in the title, in order, apart from typos.

    The title's start and end may be left out, and one word between, but no negation or number.
    `count_titles` says how many titles use a word. A typed word that is in use is no typo.
    """
    asked = [word for word in map(normalize_text, _words(typed)) if word not in _ARTICLES]
    printed = [word for word in _words(title) if normalize_text(word) not in _ARTICLES]
    wanted = [normalize_text(word) for word in printed]

    def is_typo(i: int, j: int) -> bool:
        is_name = _is_name(printed, j, title)
        is_cut_short = (
            i == len(asked) - 1 and i > 0 and wanted[j].isalpha() and wanted[j].startswith(asked[i])
        )
        if not is_name and (_is_plural(asked[i], wanted[j]) or (is_cut_short and i >= WORDS_BEFORE_A_CUT)):
            return True
        if not is_cut_short and not _is_misspelling(asked[i], wanted[j], is_name):
            return False
        return count_titles(asked[i]) <= MAX_TYPO_SHARE * count_titles(wanted[j])

    @cache
    def matches_from(i: int, j: int, may_skip: int) -> bool:
        if i == len(asked):
            return True
        if j == len(wanted) or may_skip < 0:
            return False
        for end_i, end_j in product(_ends(i, len(asked)), _ends(j, len(wanted))):
            if "".join(asked[i:end_i]) == "".join(wanted[j:end_j]) and matches_from(end_i, end_j, may_skip):
                return True
        if is_typo(i, j) and matches_from(i + 1, j + 1, may_skip):
            return True
        if i == 0 or wanted[j] in _NEGATIONS or wanted[j].isdigit():
            return False
        return matches_from(i, j + 1, may_skip if wanted[j] in _FUNCTION_WORDS else may_skip - 1)

    # The name before a colon identifies the paper, so any words of the rest may follow it.
    is_named = ":" in title and asked[:1] == [normalize_text(title.partition(":")[0])]
    starts = (j for j in range(len(wanted)) if j == 0 or wanted[j - 1] not in _NEGATIONS)
    return any(matches_from(0, j, len(wanted) if is_named else MAX_SKIPPED) for j in starts)


def _words(text: str) -> list[str]:
    return find_words(_WORD, _PLUSES.sub("plus", unicodedata.normalize("NFKC", text)))


def _is_name(words: list[str], place: int, title: str) -> bool:
    """Return whether a word of the title is a name, as BERT and ResNet are. Capitals hide most names."""
    word, around = words[place], words[max(0, place - 2) : place + 3]
    if word.isupper() and sum(map(str.isupper, around)) > 2:
        return f"{word}:" in title or (
            len(word) <= MAX_ACRONYM_LETTERS and normalize_text(word) not in _FUNCTION_WORDS
        )
    return not word[1:].islower()


def _ends(start: int, length: int) -> range:
    return range(start + 1, min(start + MAX_JOINED, length) + 1)


def _stems(word: str) -> set[str]:
    return {word, *(word.removeprefix(prefix) for prefix in _PREFIXES)}


def _is_plural(one: str, other: str) -> bool:
    return one.isalpha() and (one == f"{other}s" or other == f"{one}s")


def _is_misspelling(typed: str, word: str, is_name: bool) -> bool:
    """Return whether a slip of the hand is likelier than another word, number or name."""
    if re.findall(r"\d+", typed) != re.findall(r"\d+", word) or typed in _NEGATIONS:
        return False
    if _stems(typed) & _stems(word):
        return False
    distance = OSA.distance(typed, word)
    if is_name:  # one letter makes another name, so only swapped letters count
        return distance == 1 and sorted(typed) == sorted(word) and len(word) > MAX_ACRONYM_LETTERS
    if len(word) >= MIN_LETTERS_FOR_TWO_TYPOS and typed[:3] == word[:3] and typed[-2:] == word[-2:]:
        return distance <= 2
    return distance <= 1
