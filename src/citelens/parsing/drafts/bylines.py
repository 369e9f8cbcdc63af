"""Find the authors' names in the lines under a manuscript's title, which also hold their addresses."""

import re

from citelens.parsing.prose.author_lists import PARTICLE
from citelens.text.authors import split_authors
from citelens.text.names import is_institution

# This matches a remark in brackets, a footnote's symbol, or a degree such as "MD".
_ANNOTATION = re.compile(
    r"\([^()]*\)|[*∗†‡§¶#✉]|(?<=[^\W\d]|\.)\d{1,2}(?:,\d{1,2})*\b|^(?i:by|authors?:) "
    r"|(?<=, )(?:M\.?D|Ph\.?D|[BM]\.?Sc|MPH|MBBS|DPhil|RN|DVM)\b\.?"
)
# This matches signs of an address or a label, beyond the words that name an institution.
_ADDRESS = re.compile(
    r"(?i)[@:\d]|\b(?:school|faculty|dept|division|hospital|research|labs?|sciences?|institut\w*|USA|UK"
    r"|correspond\w*|anonym\w*|authors?|affiliations?|manuscript|article|draft)\b"
)
_PARTICLE = re.compile(rf"{PARTICLE}|y|e|d['’].+|al-.+|de[lm]|zu|ben")
MAX_NAME_WORDS = 6


def names_in_line(line: str) -> list[str]:
    """Return the names in a line that lists people, or none if it is an address, a date or a sentence."""
    line = _ANNOTATION.sub(",", line.strip())
    line = re.sub(r"\s*,[\s,]*", ", ", re.sub(r"(?i)[;·•]|&|\band\b", ",", line)).strip(" ,")
    names = []
    for name in split_authors(line):
        if not _is_name(name):  # An affiliation may follow the names on their line.
            break
        names.append(name)
    return names


def _is_name(text: str) -> bool:
    """Return whether the text has the form of a person's or a collaboration's name."""
    words = text.replace(",", " ").split()
    if re.search(r"(?:Collaboration|Consortium)$", text):
        return len(words) <= MAX_NAME_WORDS
    if _ADDRESS.search(text) or is_institution(text):
        return False
    if re.fullmatch(r"[\u4e00-\u9fff\uac00-\ud7a3]{2,4}", text):  # Chinese and Korean names have no space.
        return True
    are_capitalised = all(not word[0].islower() or _PARTICLE.fullmatch(word) for word in words)
    has_full_word = re.search(r"[^\W\d]{2}", text) is not None
    return 2 <= len(words) <= MAX_NAME_WORDS and are_capitalised and has_full_word
