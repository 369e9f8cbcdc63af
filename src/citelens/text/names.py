"""Names and titles, reduced to what survives different spellings."""

import re
import unicodedata
from functools import lru_cache

_NOT_LETTERS = re.compile(r"[\W_]+")
_NO_SURNAME = re.compile(r"[A-Z]{1,3}|Jr|Sr|\w")
SUFFIX = re.compile(r"(?:[JS]n?r|jr|JR(?=\.)|II|III|IV|2nd|3rd|4th|Ph\.?D|MSc|MPH|Esq)\.?")
_HONORIFIC = re.compile(r"(?:Prof|Professor|Dr|Mr|Mrs|Ms|Sir)\.?")
_INSTITUTION = re.compile(
    r"\b(?:academy|administration|agency|alliance|association|bureau|cent(?:er|re)s?|collaborat\w+|college|"
    r"commission|committee|consortium|corporation|council|department|foundation|gmbh|group|inc|initiative|"
    r"institutes?|investigators|laborator(?:y|ies)|llc|ltd|ministry|network|office|organi[sz]ation|project|"
    r"society|team|universit\w+)\b",
    re.IGNORECASE,
)
# Family names that are often printed in capitals, and would then pass for initials.
_SHORT_FAMILY_NAMES = {"GAO", "GUO", "HU", "KIM", "LEE", "LI", "LIN", "LIU", "LU", "SUN", "WU", "XU", "YU"}


def normalize_text(text: str) -> str:
    """Lower-case letters and digits, without accents or spaces."""
    return _NOT_LETTERS.sub("", unicodedata.normalize("NFKD", text).casefold())


def is_institution(name: str) -> bool:
    """Tell whether an author is a body, such as "ATLAS Collaboration", and not a person."""
    return " " in name and bool(_INSTITUTION.search(name))


def is_initials(text: str) -> bool:
    """Tell whether the text holds nothing but initials, as "A.", "AB" and "J.-P." do."""
    runs = re.findall(r"[^\W\d_]+", text)
    if len(runs) > 1:
        return text.isupper() and all(len(run) == 1 for run in runs)
    return text.isupper() and 0 < len("".join(runs)) <= 3 and text not in _SHORT_FAMILY_NAMES


def given_and_family(name: str) -> tuple[list[str], list[str]]:
    """Split a person's name into given and family words, in whichever order it was written.

    Honorifics and suffixes such as "Jr." are left out.
    """
    parts = [words for words in map(name_words, name.split(",")) if words]
    if len(parts) > 1 and not (parts[1] == ["MD"] and len(parts[0]) > 1 and parts[0][0].istitle()):
        return parts[1], parts[0]
    words = parts[0] if parts else []
    end = len(words)
    while end > 1 and is_initials(words[end - 1]):
        end -= 1
    spelled_in_capitals = name.isupper() and re.fullmatch(r"\w[AEIOU]\w", words[-1] if words else "")
    if end < len(words) and not spelled_in_capitals and not re.fullmatch(r"(?:\w\.-?)+", words[end - 1]):
        return words[end:], words[:end]  # Okoro AB
    if len(words) > 1 and words[0].isupper() and not is_initials(words[0]) and words[-1].istitle():
        return words[1:], words[:1]  # OKORO Ada
    return words[:-1], words[-1:]


def name_words(text: str) -> list[str]:
    """Split part of a name into words, without honorifics and suffixes."""
    words = text.replace(",", " ").split()
    if words[1:] != ["IV"]:  # after a family name alone, these are initials
        words = [word for word in words if not SUFFIX.fullmatch(word) and not _HONORIFIC.fullmatch(word)]
    return re.sub(r"\.(?=\w\w)", ". ", " ".join(words)).split()


@lru_cache(maxsize=2**16)
def author_key(name: str) -> str:
    """Return a key that is the same for "Ada Okoro", "Ada B. Okoro Jr." and "Okoro, Ada".

    "Okoro AB" has the key of "A. Okoro". The key of "Anonymous Authors" is empty.
    """
    if "anonym" in name.lower():
        return ""
    if is_institution(name):
        return normalize_text(re.sub(r"(?i)^the ", "", name))
    given, family = given_and_family(name)
    first = given[0] if given else ""
    if is_initials(first) and not (name.isupper() and re.fullmatch(r"(?=.*[AEIOU])\w{3}", first)):
        first = first[0]
    return normalize_text(first + "".join(family[-1:]))


@lru_cache(maxsize=2**16)
def surname(name: str) -> str:
    """The folded last word of the family name in "Ada Okoro", "Okoro, A." or "Okoro AB"."""
    words = name.split(",")[0].replace(".", " ").split()
    return normalize_text(
        next((w for w in reversed(words) if not _NO_SURNAME.fullmatch(w)), words[-1] if words else "")
    )
