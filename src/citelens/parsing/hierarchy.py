"""Work out the level of each section of a paper, and the top-level section that it belongs to.

A paper record holds its sections as a flat list, in which levels or numbers may be missing. The corpus tables
need the hierarchy, so that "2.1 Data" counts as part of "2 Method".
"""

import re
from typing import NamedTuple

from citelens.parsing.prose.numbering import REFERENCES
from citelens.parsing.record import Section

# This splits a heading such as "IV. Results" into its number and its words.
_ROMAN_HEADING = re.compile(r"([IVX]+)\.\s+(.*)", re.DOTALL)


class PlacedSection(NamedTuple):
    """A section with its position in the paper's hierarchy."""

    section: Section
    level: int  # 1 for a top-level section, 2 for a subsection, and so on
    top: int  # the index of its top-level section, from 0


def place_sections(sections: list[Section]) -> list[PlacedSection]:
    """Return the sections with their positions, appendices last.

    A section that is a reference list is dropped, since reference lists are never input to a model.
    """
    if not any(section.number for section in sections):
        sections = [_split_roman_number(section) for section in sections]
    # In a paper that numbers its sections, one without a number is taken for a subsection.
    default_level = 2 if any(section.number for section in sections) else 1
    placed: list[PlacedSection] = []
    top = -1
    top_number = None
    for section in sorted(sections, key=lambda section: section.appendix):
        if REFERENCES.fullmatch(section.heading):
            continue
        parts = re.findall(r"\w+", section.number or "")  # "2.1" gives ["2", "1"].
        level = section.level or len(parts) or default_level
        # "3.1" opens a new top-level section if the heading of section 3 is missing.
        lacks_parent = section.level is None and len(parts) > 1 and parts[0] != top_number
        opens_body_or_appendix = not placed or section.appendix != placed[-1].section.appendix
        if level == 1 or lacks_parent or opens_body_or_appendix:
            top += 1
            top_number = parts[0] if parts else None
        placed.append(PlacedSection(section, level, top))
    return placed


def _split_roman_number(section: Section) -> Section:
    """Return the section with a Roman numeral moved from its heading to its number, if it has one."""
    match = _ROMAN_HEADING.fullmatch(section.heading)
    return section.model_copy(update={"number": match[1], "heading": match[2]}) if match else section
