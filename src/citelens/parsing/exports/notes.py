"""Read what databases and reference managers put into an entry's notes, for want of a field.

Scopus and Web of Science write their citation counts there, and Zotero keeps ids in its "Extra" field.
"""

import re

from citelens.parsing.exports.references import scopus_references
from citelens.parsing.exports.source import Fields
from citelens.text.dates import entry_day

_CITED_BY = (
    # Web of Science lists the count of its Core Collection before its total.
    re.compile(r"(?i)(?<![a-z] )cited by ?:? *(\d+)|times cited[a-z ]*:\s*(\d+)"),
    # Zotero's plug-ins write "12 citations (Crossref) [2023-01-31]", and Publish or Perish "12 cites:".
    re.compile(r"(?m)^(\d+) (?:citations \(|cites:)"),
)
_COUNTED_ON = re.compile(r"(?i)(?:export|query) date: *([\w -]+)|citations \([^)]*\) \[([\d-]+)\]")
_REFERENCE_COUNT = re.compile(r"(?i)cited references? count:\s*(\d+)")
_REFERENCES = re.compile(r"(?s)References: (.*\(\d{4}\).*)")
# This matches a line that gives the paper's own id, such as "PMID: 123" or "arXiv:2004.07180 [cs]".
_ID_LINE = re.compile(r"(?im)^(?:doi|pmid|arxiv|openalex|wos): ?\S+")


def note_links(notes: list[str]) -> list[str]:
    """Return the ids that the notes give for the paper."""
    return [link for note in notes for link in _ID_LINE.findall(note)]


def note_fields(notes: list[str], omits_zero: bool = False) -> Fields:
    """Return the record's counts and references, as far as the notes have them.

    `omits_zero` tells that the export gives no count for an uncited paper, as Scopus's older ones do.
    """
    listed = next(filter(None, map(_REFERENCES.match, notes)), None)
    text = "\n".join(note for note in notes if not listed or note != listed.string)
    cited_by = next((int(count) for pattern in _CITED_BY if (count := _first_group(pattern, text))), None)
    counted_on = entry_day(_first_group(_COUNTED_ON, text))
    if cited_by is None and omits_zero and counted_on:
        cited_by = 0
    return {
        "cited_by": cited_by,
        "cited_by_date": counted_on,
        "reference_count": _first_group(_REFERENCE_COUNT, text) or None,
        "references": scopus_references(listed[1]) if listed else [],
    }


def _first_group(pattern: re.Pattern[str], text: str) -> str:
    """Return the group that took part in the pattern's first match, or an empty text."""
    match = pattern.search(text)
    return match[match.lastindex or 0] if match else ""
