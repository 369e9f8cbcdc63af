"""Take out of a list of authors what a PDF extractor has put into it from the rest of the byline.

Records that were made from PDFs list affiliations ("Google Brain"), addresses, footnote marks and grades of
membership as authors, and leave XML entities in names. A body that really is an author, such as a consortium
or a company that is named first, stays.
"""

import html
import re
from collections.abc import Iterable
from functools import lru_cache

_ENTITY = re.compile(r"&#?\w{2,8};")
_LOOSE_APOSTROPHE = re.compile(r"(?<=\w) ' (?=\w)")  # as in "Marc ' Aurelio"
# This matches what is printed around a name, such as "†", "Senior Member, IEEE" or the "&" before the last.
_DECORATION = re.compile(
    r"[*†‡§¶]|^[&@?] |\b(?:(?:Senior|Student|Graduate|Life|Associate) )*(?:Member|Fellow|Student),? IEEE\b"
)
# This matches an e-mail address, and the two halves of the running head of IEEE's LaTeX template.
_NOT_A_NAME = re.compile(r"(?i)@|^Journal Of L ?A ?T ?E ?X|^Files$|^IEEE$")
# Extractors take these employers for names, since they look like them. None of them is a usual given name.
_EMPLOYER = re.compile(
    r"(?i)\b(?:adobe|alibaba|amazon|aws|baidu|bytedance|deepmind|eth z.rich|facebook|google|huawei|ibm|"
    r"meta ai|microsoft|mit csail|nvidia|openai|salesforce|sensetime|tencent|u ?c berkeley)\b.*"
)
_AFFILIATION = re.compile(
    r"(?i)\b(?:department|inc|ai lab|labs|^lab$|^mit$|laborator(?:y|ies)|research|school of|universit\w+)\b"
)
_GROUP_AUTHOR = re.compile(
    r"(?i)\b(?:association|collaborat\w+|committee|consortium|council|group|initiative|investigators|"
    r"network|program(?:me)?|project|society|study|team)\b"
)


def decode_entities(text: str) -> str:
    """Return the text with a character for each XML entity, as in "O&apos;Neil"."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text


def clean_authors(names: Iterable[str]) -> list[str]:
    """Return the names of the people and bodies that wrote a paper, without the rest of its byline."""
    tidied = [name for name in map(_tidy, names) if name]
    people = [name for name in map(_without_affiliation, tidied) if name]
    if not people:
        return tidied
    # A byline starts with an author, so a body in that place is one.
    return people if _without_affiliation(tidied[0]) else [tidied[0], *people]


@lru_cache(maxsize=2**14)
def _tidy(name: str) -> str:
    """Return the name without entities and decorations, or "" if it is no name at all."""
    name = _LOOSE_APOSTROPHE.sub("'", decode_entities(name))
    name = " ".join(_DECORATION.sub("", name).split()).strip(" ,")
    return name if any(map(str.isalpha, name)) and not _NOT_A_NAME.search(name) else ""


@lru_cache(maxsize=2**14)
def _without_affiliation(name: str) -> str:
    """Return "Ada Okoro" for "Ada Okoro Google Brain", and "" for an affiliation alone."""
    if _GROUP_AUTHOR.search(name) or "," in name:  # An extractor does not invert what it takes for a name.
        return name
    person = _EMPLOYER.sub("", name).strip()
    return "" if _AFFILIATION.search(person) else person
