"""Find the papers of a typed author, in any order of names, with initials or without accents."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from citelens.search.terms import fold
from citelens.text.names import given_and_family, is_initials, name_words

# Some files have lost their accented letters to "?" or U+FFFD. Such a character matches any letter.
_LOST_LETTERS = "?\ufffd"
MIN_KEPT_LETTERS = 3  # A word with lost letters needs this many others to be matched.
_WORD = re.compile(r"(?:[^\W\d_]|[?\ufffd])+")
_APOSTROPHES = re.compile("['’]")
# Parsers leave an IEEE grade, which is printed between the names, with one of them.
_MEMBERSHIP = re.compile(r"(?i)(?:\b(?:senior|student|graduate|life) )*\b(?:member|fellow),? ieee\b,?")
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})


class Authorship(NamedTuple):
    """One author of one paper."""

    name: str  # as the paper gives it
    is_first: bool


def split_name(text: str) -> list[str]:
    """Split a name into words in lower case, without accents or apostrophes."""
    return _WORD.findall(fold(_APOSTROPHES.sub("", text)))


class AuthorIndex:
    """The authors of a corpus, from the `authors` column of its table of papers."""

    def __init__(self, authors: pa.ChunkedArray) -> None:
        lists = authors.combine_chunks()
        self._rows = pc.list_parent_indices(lists).to_numpy()  # [authorship]
        self._names = pc.list_flatten(lists).fill_null("")

    @cached_property
    def _folded_names(self) -> Any:
        """Return each name's words as `split_name` gives them, and also with "ue" for "ü"."""
        is_plain = pc.string_is_ascii(self._names)
        accented = self._names.filter(pc.invert(is_plain)).to_pylist()
        folded = pa.array(
            [" ".join([*split_name(name), *_spelled_out(name)]) for name in accented], pa.string()
        )
        names = pc.replace_substring(pc.ascii_lower(self._names), "'", "")
        names = pc.replace_with_mask(names, pc.invert(is_plain), folded.cast(names.type))
        for separator in ",.-":
            names = pc.replace_substring(names, separator, " ")
        return pc.utf8_split_whitespace(names)

    @cached_property
    def _words(self) -> tuple[dict[str, int], np.ndarray, np.ndarray]:
        """Return the number of each distinct word, and each occurrence's word and authorship."""
        words = pc.dictionary_encode(pc.list_flatten(self._folded_names))
        numbers = {word: number for number, word in enumerate(words.dictionary.to_pylist())}
        return numbers, words.indices.to_numpy(), pc.list_parent_indices(self._folded_names).to_numpy()

    @cached_property
    def _damaged_words(self) -> list[str]:
        return [word for word in self._words[0] if not word.isalpha()]

    def with_word(self, word: str) -> np.ndarray:
        """Return the authorships whose name has this word, which `split_name` gave."""
        numbers, occurrences, authorships = self._words
        spellings = [word, *(damaged for damaged in self._damaged_words if _is_same(word, damaged))]
        wanted = [numbers[spelling] for spelling in spellings if spelling in numbers]
        return np.unique(authorships[np.isin(occurrences, wanted)])

    def papers_of(self, typed: str, family_only: bool = False) -> dict[int, Authorship]:
        """Return the authorship by row of each paper that the typed person wrote.

        A name needs its family name. If nobody has that, and not `family_only`, any words of a name will do.
        """
        typed = " ".join(name_words(typed))
        readings = [_typed_words(typed), _spelled_out(typed)]
        long_words = {word for words in readings for word in words if len(word) > 1}
        candidates = np.unique(np.concatenate([np.zeros(0, int), *map(self.with_word, long_words)]))
        names = self._names.take(candidates).to_pylist()
        matching = {
            name for name in set(names) if any(_is_person(words, name) for words in readings if words)
        }
        if not matching and not family_only:
            matching = {name for name in set(names) if set(readings[0]) <= set(split_name(name))}
        papers: dict[int, Authorship] = {}
        for authorship, name in zip(candidates.tolist(), names, strict=True):
            if name in matching:
                row = int(self._rows[authorship])
                is_first = authorship == 0 or self._rows[authorship - 1] != row
                papers.setdefault(row, Authorship(name, bool(is_first)))
        return papers


def _spelled_out(name: str) -> list[str]:
    """Return the words of a name as they are written without umlauts, such as "mueller", if that differs."""
    lower = unicodedata.normalize("NFC", name).lower()
    spelled_out = lower.translate(_UMLAUTS)
    return split_name(spelled_out) if spelled_out != lower else []


def _typed_words(typed: str) -> list[str]:
    """Split a typed name into words, and initials such as the "TY" of "Lin TY" into letters."""
    return [word for part in typed.split() for word in _split_part(part, not typed.isupper())]


def _split_part(part: str, has_lower_case: bool) -> list[str]:
    """Split a part of a name. In a name without lower case, "ADA" is a word and not three initials."""
    words = split_name(part)
    return list("".join(words)) if has_lower_case and is_initials(part) else words


@lru_cache(maxsize=2**16)
def _name_parts(name: str) -> tuple[list[str], list[str]]:
    """Return the words of a stored name's given names, and each way to type a part of its family name."""
    given_parts, family_parts = given_and_family(_MEMBERSHIP.sub("", name).strip(" ,"))
    given = [word for part in given_parts for word in _split_part(part, not name.isupper())]
    family = " ".join(family_parts)
    words = split_name(family)
    return given, [word for word in (*words, "".join(words), *_spelled_out(family)) if len(word) > 1]


def _is_person(typed: list[str], name: str) -> bool:
    """Return whether typed words are a person's family name, with or without given names that agree."""
    given, family = _name_parts(name)
    position = next((i for i, word in enumerate(typed) if any(_is_same(word, part) for part in family)), None)
    if position is None:
        return False
    rest = [word for word in typed[:position] + typed[position + 1 :] if word not in family]
    # What stands between the first and the last word may belong to the family name, as "van der" does.
    outer = [word for word in rest if len(word) == 1 or word not in given[1:] or word == given[0]]
    return _given_names_agree(rest, given) or _given_names_agree(outer, given)


def _given_names_agree(typed: Sequence[str], given: Sequence[str]) -> bool:
    """Return whether given names agree as far as both go. An initial agrees with any name that it begins."""
    if not typed or "".join(typed) in ("".join(given), "".join(word[0] for word in given)):
        return True
    is_each_same = all(
        _is_same(one, other) or (1 in (len(one), len(other)) and one[0] == other[0])
        for one, other in zip(typed, given, strict=False)
    )
    return bool(given) and is_each_same and all(len(extra) == 1 for extra in typed[len(given) :])


def _is_same(typed: str, stored: str) -> bool:
    """Return whether two words are equal, but for any letters that the stored one has lost."""
    if typed == stored or len(typed) != len(stored):
        return typed == stored
    kept = [(one, other) for one, other in zip(typed, stored, strict=True) if other not in _LOST_LETTERS]
    return len(kept) >= MIN_KEPT_LETTERS and all(one == other for one, other in kept)
