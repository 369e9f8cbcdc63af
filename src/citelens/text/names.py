"""Normalise authors' names and papers' titles, so that different ways of writing them compare equal.

References are linked to papers by these forms, and an author is recognised across papers by them. A name may
come as "Ada Okoro", "Okoro, Ada" or "Okoro AB".
"""

import re
import unicodedata
from functools import lru_cache

_NOT_LETTERS = re.compile(r"[\W_]+")
# This matches a word that cannot be a surname, such as "AB", "Jr" or a single letter.
_NO_SURNAME = re.compile(r"[A-Z]{1,3}|Jr|Sr|\w")
# This matches a generation or a degree after a name, such as "Jr.", "III" or "PhD".
SUFFIX = re.compile(r"(?:[JS]n?r|jr|JR(?=\.)|II|III|IV|2nd|3rd|4th|Ph\.?D|MSc|MPH|Esq)\.?")
_HONORIFIC = re.compile(r"(?:Prof|Professor|Dr|Mr|Mrs|Ms|Sir)\.?")
# This matches a word that marks an organisation, such as "Consortium" or "University".
_INSTITUTION = re.compile(
    r"\b(?:academy|administration|agency|alliance|association|bureau|cent(?:er|re)s?|collaborat\w+|college|"
    r"commission|committee|consortium|corporation|council|department|foundation|gmbh|group|inc|initiative|"
    r"institutes?|investigators|laborator(?:y|ies)|llc|ltd|ministry|network|office|organi[sz]ation|project|"
    r"society|team|universit\w+)\b",
    re.IGNORECASE,
)
# These family names are often printed in capitals, and would then pass for initials.
_SHORT_FAMILY_NAMES = {"GAO", "GUO", "HU", "KIM", "LEE", "LI", "LIN", "LIU", "LU", "SUN", "WU", "XU", "YU"}


def normalize_text(text: str) -> str:
    """Return only the text's letters and digits, in lower case and without accents."""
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
    if len(parts) > 1:
        # "MD" is a degree in "Ada Okoro, MD", but initials in "Okoro, MD".
        ends_in_degree = parts[1] == ["MD"] and len(parts[0]) > 1 and parts[0][0].istitle()
        if not ends_in_degree:
            return parts[1], parts[0]  # Okoro, Ada
    words = parts[0] if parts else []
    end = len(words)  # This becomes the index of the first of any trailing initials.
    while end > 1 and is_initials(words[end - 1]):
        end -= 1
    # In "ADA ROY" the last word is a family name. So it is in "A. B. NG", where only initials come before it.
    ends_in_short_name = name.isupper() and re.fullmatch(r"\w[AEIOU]\w", words[-1] if words else "")
    if end < len(words) and not ends_in_short_name and not re.fullmatch(r"(?:\w\.-?)+", words[end - 1]):
        return words[end:], words[:end]  # Okoro AB
    if len(words) > 1 and words[0].isupper() and not is_initials(words[0]) and words[-1].istitle():
        return words[1:], words[:1]  # OKORO Ada
    return words[:-1], words[-1:]


def name_words(text: str) -> list[str]:
    """Split part of a name into words, without honorifics and suffixes."""
    words = text.replace(",", " ").split()
    if words[1:] != ["IV"]:  # After a family name alone, as in "Okoro IV", these are initials.
        words = [word for word in words if not SUFFIX.fullmatch(word) and not _HONORIFIC.fullmatch(word)]
    return re.sub(r"\.(?=\w\w)", ". ", " ".join(words)).split()  # "A.Okoro" becomes "A." and "Okoro".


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
    # Of several initials only the first counts. In "ADA OKORO", three letters with a vowel are a given name.
    if is_initials(first) and not (name.isupper() and re.fullmatch(r"(?=.*[AEIOU])\w{3}", first)):
        first = first[0]
    return normalize_text(first + "".join(family[-1:]))


@lru_cache(maxsize=2**16)
def surname(name: str) -> str:
    """Return the family name's last word, normalised: "okoro" for "Ada Okoro", "Okoro, A." or "Okoro AB"."""
    words = name.split(",")[0].replace(".", " ").split()
    for word in reversed(words):
        if not _NO_SURNAME.fullmatch(word):
            return normalize_text(word)
    return normalize_text(words[-1]) if words else ""
