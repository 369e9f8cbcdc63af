"""Turn text into the terms that search matches, so that spellings and inflections of a word are one term.

A term is the stem of a word, or of two adjacent words written as one. The pairs serve as phrases, and also
make "GPT-3", "pre-training" and "data set" match "GPT3", "pretraining" and "dataset".
"""

import re
import unicodedata
from functools import lru_cache
from itertools import pairwise

import numpy as np
import pandas as pd
from Stemmer import Stemmer

from citelens.text.tokenizer import tokenize

STOP_WORDS = frozenset(
    """a about al also an and any are as at be been being both but by can could did do does each et for from
    had has have how i if in into is it its may me my of on or our s should so some such than that the their
    them then there these they this those to us was we were what when where whether which while who whose why
    will with would you your""".split()  # noqa: SIM905
)
_ACCENTS = re.compile("[\u0300-\u036f]")
_UNDECOMPOSED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
# Each rule maps a British and an American spelling to one form. Text and queries both pass through them, so a
# rule that also changes other words, such as "contour", does no harm.
_SPELLING_RULES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in {
        r"(?<=\w[iy])z(?=[aei])": "s",  # summarize, analyze
        r"(?<=\w\w)our": "or",  # colour, neighbourhood
        r"(?<=\w\w[tb])re(?=s?$)": "er",  # centre, fibre
        r"(?<=cent)r(?=ed$|ing$)": "er",
        r"(?<=\w\w)ogue(?=s?$)": "og",  # dialogue
        r"(?<=def|off|lic)ence": "ense",
        r"ae(?=m[aio]|di|sth|tio|col|ca?l|ces|s[ai][ru]|o[a-z])": "e",  # haemoglobin, paediatric, palaeocene
        r"^oe|(?<=^f)oe(?=t)|(?<=rrh)oe|(?<=pn)oe|(?<=^c)oe(?=liac)": "e",  # oestrogen, foetal, diarrhoea
        r"sulph": "sulf",
        r"^grey": "gray",
        r"^artefact": "artifact",
        r"^ageing": "aging",
        r"(?<=^program)me(?=s?$)": "",
        r"(?<=^[^aeiouy]{3})s$": "",  # The stemmer leaves the plural of an acronym such as "CNNs".
    }.items()
]
_ANY_SPELLING_RULE = re.compile("|".join(pattern.pattern for pattern, _ in _SPELLING_RULES))


def fold(text: str) -> str:
    """Return the text in lower case and without accents."""
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare).translate(_UNDECOMPOSED)


def words_of(text: str) -> list[str]:
    """Return the text's words, in lower case and without accents."""
    return tokenize(fold(text))


def terms_of(text: str) -> list[str]:
    """Return the terms of a text's words and then those of its pairs. Stop words give none."""
    words = words_of(text)
    stems = [stem(word) for word in words if word not in STOP_WORDS]
    return stems + pair_terms(content_pairs(words))


def content_pairs(words: list[str]) -> list[tuple[str, str]]:
    """Return each two adjacent words of which neither is a stop word."""
    return [pair for pair in pairwise(words) if STOP_WORDS.isdisjoint(pair)]


def pair_terms(pairs: list[tuple[str, str]]) -> list[str]:
    """Return the term of each pair of lower-case words."""
    return _stemmer().stemWords([_respell(first) + _respell(second) for first, second in pairs])


@lru_cache(maxsize=2**18)
def stem(word: str) -> str:
    """Return the term of one lower-case word."""
    return _stemmer().stemWord(_respell(word))


def hash_terms(terms: list[str]) -> np.ndarray:
    """Return a 64-bit hash of each term. An index stores these, so that it has no vocabulary to load."""
    return pd.util.hash_array(np.array(terms, object), categorize=False)


def find_hashes(sorted_hashes: np.ndarray, terms: list[str]) -> np.ndarray:
    """Return the position of each term's hash in a sorted array, or the array's length if it is not there."""
    return positions_in(sorted_hashes, hash_terms(terms))


def positions_in(sorted_hashes: np.ndarray, hashes: np.ndarray) -> np.ndarray:
    """Return the position of each hash in a sorted array, or the array's length if it is not there."""
    first = np.searchsorted(sorted_hashes, hashes)
    is_present = np.searchsorted(sorted_hashes, hashes, "right") > first
    return np.where(is_present, first, len(sorted_hashes))


@lru_cache(maxsize=2**18)
def _respell(word: str) -> str:
    """Return the form that a word's British and American spellings share."""
    if _ANY_SPELLING_RULE.search(word):  # Few words match, and one search is quicker than all the rules.
        for pattern, replacement in _SPELLING_RULES:
            word = pattern.sub(replacement, word)
    return word


def _stemmer() -> Stemmer:
    """Return a new Snowball stemmer. Making one is cheap, and threads must not share one."""
    return Stemmer("english", 0)
