"""From a PDF's lines to the paper record's fields."""

import re
from copy import copy
from importlib import import_module
from typing import Any

from citelens.config.parsing import PdfLibrary
from citelens.parsing.limits import UnreadableError
from citelens.parsing.pdf.front import below_authors, find_title, read_front, read_stamp
from citelens.parsing.pdf.headings import Heading, find_headings
from citelens.parsing.pdf.lines import Line
from citelens.parsing.pdf.pages import reading_order
from citelens.parsing.pdf.prose import paragraphs
from citelens.parsing.pdf.reference_list import cut_references, read_entries
from citelens.parsing.pdf.style import Style
from citelens.parsing.prose.draft import Draft
from citelens.parsing.prose.numbering import APPENDIX, USUAL
from citelens.parsing.prose.repair import SUPERSCRIPT, Joiner, repair

MIN_CHARS_A_PAGE = 100
MIN_OPENING_LINES = 12


def read_pdf(content: bytes, library: PdfLibrary) -> dict[str, Any]:
    pages = import_module(f"citelens.parsing.pdf.{library}").read_pages(content)
    pieces = [line for page in pages for line in page]
    text = "\n".join(line.text for line in pieces)
    _check_text(text, len(pages))
    text = repair(text)
    for line, repaired in zip(pieces, text.split("\n"), strict=True):
        line.text = repaired.strip()
    first_page = [copy(line) for line in pages[0] if line.upright]
    lines = reading_order(pages)
    if not lines:
        raise UnreadableError("the PDF's text is all sideways; rotate its pages")
    style, join, draft, title = Style.of(lines), Joiner(text), Draft(), find_title(first_page)
    body, listed, after = cut_references(lines, style)
    draft.entries = read_entries(listed, style, join)
    body, is_marked = below_authors(body, title)
    skipped = int(is_marked)  # the abstract's own heading
    headings = {skipped + i: heading for i, heading in find_headings(body[skipped:], style).items()}
    first = _first_heading(headings, body, is_marked)
    front, rest = read_front(body[:first], first_page, title, style, join)
    # What stands between the abstract and the first heading is keywords and notes, or an unheaded opening.
    introduced = first in headings and headings[first].words[0].lower().startswith("intro")
    if first == len(body) or (len(rest) > MIN_OPENING_LINES and not introduced):
        for paragraph in paragraphs(rest, style):
            draft.add_paragraph(join(paragraph))
    _add_sections(draft, body, {i: h for i, h in headings.items() if i >= first}, style, join, appendix=False)
    _add_sections(draft, after, find_headings(after, style, appendix=True), style, join, appendix=True)
    return read_stamp(pages[0]) | front | draft.fields()


def _first_heading(headings: dict[int, Heading], body: list[Line], is_marked: bool) -> int:
    """Where the body begins. Authors and affiliations can look like headings too."""
    for index, heading in headings.items():
        sure = heading.number or USUAL.match(heading.words[0]) or (is_marked and heading.level == 1)
        if sure and body[index].page < 3:
            return index
    return next((index for index in headings if body[index].page), len(body))


def _check_text(text: str, n_pages: int) -> None:
    if len(text) < MIN_CHARS_A_PAGE * max(1, n_pages):
        raise UnreadableError("the PDF has no text, only pictures of pages; run OCR on it")
    sample = text[:: max(1, len(text) // 500)]
    readable = sum((c.isalpha() and not "\x7f" < c < "\u0100") or c == " " for c in sample)
    if readable < 0.5 * len(sample):
        raise UnreadableError("the PDF's fonts are garbled and give no readable text; run OCR on it")


def _add_sections(
    draft: Draft, lines: list[Line], headings: dict[int, Heading], style: Style, join: Joiner, appendix: bool
) -> None:
    """With `appendix`, these are the lines after the references."""
    after_references = appendix
    for (start, heading), end in zip(headings.items(), [*headings, len(lines)][1:], strict=True):
        words = SUPERSCRIPT.sub("", join(heading.words))
        if heading.level == 1:
            lettered = heading.number == "A" or (appendix and heading.number is not None)
            # Some journals put the methods after the references.
            usual = heading.number is None and re.search(r"(?i)methods$|^acknowledg", words)
            appendix = bool(
                lettered or APPENDIX.match(words) or ((appendix or after_references) and not usual)
            )
        draft.open_section(words, heading.number, heading.level, appendix)
        own = lines[start + heading.n_lines : end]
        if heading.runs_on:
            lines[start].text = heading.runs_on
            own.insert(0, lines[start])
        for paragraph in paragraphs(own, style):
            draft.add_paragraph(join(paragraph))
