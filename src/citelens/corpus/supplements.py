"""Tell a paper from a supplement, a poster or slides that bear its title.

Each record gets a completeness rating, by which deduplication and linking prefer the paper itself.
"""

import re

from citelens.corpus.schema import Row
from citelens.parsing.record import Paper

FULL_LENGTH_CHARS = 8000  # A full paper has at least this much prose.
SUPPLEMENT_PENALTY = 10  # It outweighs all four parts of a full paper.
_SUPPLEMENT_FILE_NAME = re.compile(
    r"(?<![A-Za-z])(?:(?i:sup+l?|supplement(?:s|al|ary)?|supp?(?:l|lementary)?(?:mat(?:erials?)?|info)"
    r"|supporting|appendi(?:x|ces)|posters?|slides?|talks?|presentations?|moesm|esm|mmc)|SI)(?![A-Za-z])"
)
_SUPPLEMENT_OPENING = re.compile(
    r"(?i)\W{0,3}(?:A\.? )?(?:(?:online|electronic) )?(?:supplementa(?:ry|l) (?:materials?|information"
    r"|methods|notes?|data|text|appendix)|supporting information|supplement (?:to|for)|appendi(?:x|ces)"
    r"|(?:poster|slides)(?=$|:| for| presented))\b"
)
_INTRODUCTION = re.compile(r"(?i)introduction|background")


def rate_completeness(paper: Paper, place: str) -> int:
    """Count which of an abstract, references, an introduction and full length the record has, from 0 to 4.

    The rating is negative if the record's opening words or `place`, its file's path, call it a supplement.
    """
    headings = [section.heading for section in paper.sections]
    prose = [p.text for section in paper.sections for p in section.paragraphs if not p.aside]
    parts = (
        bool(paper.abstract),
        bool(paper.references),
        any(map(_INTRODUCTION.match, headings)),
        sum(map(len, prose)) >= FULL_LENGTH_CHARS,
    )
    openings = [*re.split(r": | [-–—(]", paper.title), *paper.authors[:1], paper.abstract, *prose[:1]]
    # A file that is named after its title may have any word in its name.
    title_words = re.findall(r"\w+", paper.title.lower())
    name_words = _SUPPLEMENT_FILE_NAME.findall(f"{place} {paper.id}")
    named_as_supplement = any(word.lower() not in title_words for word in name_words)
    if named_as_supplement or any(map(_SUPPLEMENT_OPENING.match, openings + headings[:1])):
        return sum(parts) - SUPPLEMENT_PENALTY
    return sum(parts)


def completeness(paper: Row) -> int:
    """Return the paper's stored rating. In older tables, which hold none, all papers are rated 0."""
    return paper.get("completeness") or 0


def is_supplement(paper: Row) -> bool:
    """Return whether the record's name or opening words call it a supplement, a poster or slides."""
    return completeness(paper) < 0
