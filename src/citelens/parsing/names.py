"""Names and titles, reduced to what survives different spellings."""

import re
import unicodedata
from functools import lru_cache

_NOT_LETTERS = re.compile(r"[\W_]+")
_NO_SURNAME = re.compile(r"[A-Z]{1,3}|Jr|Sr|\w")


def fold(text: str) -> str:
    """Lower-case letters and digits, without accents or spaces."""
    return _NOT_LETTERS.sub("", unicodedata.normalize("NFKD", text).casefold())


def person(name: str) -> str:
    """The same for "Ada Okoro", "Ada B. Okoro" and "Okoro, Ada". Empty for "Anonymous Authors"."""
    if "anonym" in name.lower():
        return ""
    family, comma, given = name.partition(",")
    words = (f"{given} {family}" if comma else name).replace(".", " ").split()
    return fold(" ".join(words[:1] + words[1:][-1:]))


@lru_cache(maxsize=2**16)
def surname(name: str) -> str:
    """The folded last word of the family name in "Ada Okoro", "Okoro, A." or "Okoro AB"."""
    words = name.split(",")[0].replace(".", " ").split()
    return fold(
        next((w for w in reversed(words) if not _NO_SURNAME.fullmatch(w)), words[-1] if words else "")
    )
