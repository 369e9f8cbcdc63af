"""Levels of sections, and which top-level section each belongs to."""

import re
from typing import NamedTuple

from citelens.parsing.prose.numbering import REFERENCES
from citelens.parsing.record import Section

_ROMAN_HEADING = re.compile(r"([IVX]+)\.\s+(.*)", re.DOTALL)


class Placed(NamedTuple):
    section: Section
    level: int
    top: int  # counts the paper's top-level sections from 0


def place_sections(sections: list[Section]) -> list[Placed]:
    """Give each section its place, with appendices last. Reference lists are never input, so they go."""
    if not any(section.number for section in sections):
        sections = [_split_roman_number(section) for section in sections]
    numbered = any(section.number for section in sections)
    placed: list[Placed] = []
    top, top_number = -1, None
    for section in sorted(sections, key=lambda section: section.appendix):
        if REFERENCES.fullmatch(section.heading):
            continue
        parts = re.findall(r"\w+", section.number or "")
        level = section.level or len(parts) or (2 if numbered else 1)
        lacks_parent = section.level is None and len(parts) > 1 and parts[0] != top_number
        if level == 1 or lacks_parent or not placed or section.appendix != placed[-1].section.appendix:
            top, top_number = top + 1, parts[0] if parts else None
        placed.append(Placed(section, level, top))
    return placed


def _split_roman_number(section: Section) -> Section:
    match = _ROMAN_HEADING.fullmatch(section.heading)
    return section.model_copy(update={"number": match[1], "heading": match[2]}) if match else section
