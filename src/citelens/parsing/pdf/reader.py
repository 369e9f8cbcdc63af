"""Read a paper's PDF into the fields of a paper record: title, authors, abstract, sections and references.

This module runs the steps in order. It extracts and repairs the lines, puts them in reading order, cuts off
the reference list, finds the headings and the front matter, and groups the rest into paragraphs. `style`
describes the body text's type, and `join` joins lines and removes the hyphens at their ends. A `Draft`
collects the sections and reference entries, and links the citation markers at the end.
"""

import re
from dataclasses import replace
from importlib import import_module
from math import isfinite
from typing import Any

from citelens.config.parsing import PdfLibrary
from citelens.parsing.limits import UnreadableError
from citelens.parsing.pdf.front import read_front
from citelens.parsing.pdf.front_pages import FrontPages
from citelens.parsing.pdf.heading_lines import Heading
from citelens.parsing.pdf.headings import find_headings
from citelens.parsing.pdf.lines import Line
from citelens.parsing.pdf.pages import reading_order
from citelens.parsing.pdf.properties import read_properties
from citelens.parsing.pdf.prose import split_paragraphs
from citelens.parsing.pdf.reference_list import cut_references, read_entries
from citelens.parsing.pdf.style import Style, font_face
from citelens.parsing.prose.draft import Draft
from citelens.parsing.prose.numbering import APPENDIX, STANDARD_HEADING
from citelens.parsing.prose.repair import SUPERSCRIPT, Joiner, repair

MIN_CHARS_PER_PAGE = 100  # A PDF with fewer characters, on average, is a scan without text.
MIN_OPENING_LINES = 12  # More lines than this between the abstract and the first heading may be body text.


def read_pdf(content: bytes, library: PdfLibrary) -> dict[str, Any]:
    """Return the record's fields, or raise an UnreadableError if the PDF has no usable text."""
    pages = import_module(f"citelens.parsing.pdf.{library}").read_pages(content)
    # Invisible text of zero size, as LaTeXiT leaves in figures, may have no position.
    pages = [[line for line in page if isfinite(line.y)] for page in pages]
    join = Joiner(_repair_lines(pages))
    properties = read_properties(content)
    front_pages = FrontPages(pages)
    lines = reading_order(pages)
    if not lines:
        raise UnreadableError("the PDF's text is all sideways; rotate its pages")
    style = Style.of(lines)

    draft = Draft()
    body, reference_lines, back_matter = cut_references(lines, style)
    draft.entries = read_entries(reference_lines, style, join)

    front, body = read_front(body, pages, front_pages, properties, style, join)
    headings = find_headings(body, style, properties.bookmarks)
    first = _first_heading(headings, body, has_abstract=bool(front["abstract"]))
    # Between the abstract and the first heading stand keywords and notes, or an opening without a heading.
    has_introduction = first in headings and headings[first].texts[0].lower().startswith("intro")
    if first == len(body) or (first > MIN_OPENING_LINES and not has_introduction):
        for paragraph in split_paragraphs(body[:first], style):
            draft.add_paragraph(join(paragraph))
    body_headings = {index: heading for index, heading in headings.items() if index >= first}
    _add_sections(draft, body, body_headings, style, join, after_references=False)
    back_headings = find_headings(back_matter, style, properties.bookmarks, appendix=True)
    _add_sections(draft, back_matter, back_headings, style, join, after_references=True)
    return front | draft.fields()


def _repair_lines(pages: list[list[Line]]) -> str:
    """Check that the lines hold text, fix their characters and fonts in place, and return the whole text."""
    lines = [line for page in pages for line in page]
    text = "\n".join(line.text for line in lines)
    _check_text(text, len(pages))
    text = repair(text)
    for line, repaired in zip(lines, text.split("\n"), strict=True):
        line.text = repaired.strip()
        line.font, line.first_font = font_face(line.font), font_face(line.first_font)
    return text


def _first_heading(headings: dict[int, Heading], body: list[Line], has_abstract: bool) -> int:
    """Return the index of the line that opens the first section, or the number of lines if none does.

    Authors and affiliations can look like headings too, so a doubtful heading counts only after page one.
    """
    for index, heading in headings.items():
        is_certain = (
            heading.number
            or STANDARD_HEADING.match(heading.texts[0])
            or (has_abstract and heading.level == 1)
        )
        if is_certain and body[index].page < 3:
            return index
    return next((index for index in headings if body[index].page > 0), len(body))


def _check_text(text: str, n_pages: int) -> None:
    """Raise an UnreadableError if the PDF has almost no text, or if its text is mostly not letters."""
    if len(text) < MIN_CHARS_PER_PAGE * max(1, n_pages):
        raise UnreadableError("the PDF has no text, only pictures of pages; run OCR on it")
    sample = text[:: max(1, len(text) // 500)]
    # Garbled fonts give many accented Latin-1 letters, so those do not count.
    n_readable = sum((char.isalpha() and not "\x7f" < char < "\u0100") or char == " " for char in sample)
    if n_readable < 0.5 * len(sample):
        raise UnreadableError("the PDF's fonts are garbled and give no readable text; run OCR on it")


def _add_sections(
    draft: Draft,
    lines: list[Line],
    headings: dict[int, Heading],
    style: Style,
    join: Joiner,
    after_references: bool,
) -> None:
    """Add a section to the draft for each heading, with the paragraphs up to the next heading."""
    appendix = after_references
    ends = [*headings, len(lines)][1:]
    for (start, heading), end in zip(headings.items(), ends, strict=True):
        words = SUPERSCRIPT.sub("", join(heading.texts))
        if heading.level == 1:
            is_lettered = heading.number == "A" or (appendix and heading.number is not None)
            # Some journals put the methods after the references, where they are still part of the body.
            is_body = heading.number is None and re.search(r"(?i)methods$|^acknowledg", words)
            appendix = bool(
                is_lettered or APPENDIX.match(words) or ((appendix or after_references) and not is_body)
            )
        draft.open_section(words, heading.number, heading.level, appendix, lines[start].reference_list)
        section_lines = lines[start + len(heading.texts) : end]
        if heading.run_in_text:
            last = lines[start + len(heading.texts) - 1]
            size = section_lines[0].size if section_lines else last.size
            section_lines.insert(0, replace(last, text=heading.run_in_text, size=size))
        for paragraph in split_paragraphs(section_lines, style):
            draft.add_paragraph(join(paragraph))
