"""Collect a PDF's imprint: what the publisher prints of the paper in margins, sidebars and notes.

A first page may also print the DOIs and dates of cited papers, in its text and its footnotes. Those stay out.
Distances are in points.
"""

import re
from typing import NamedTuple

from citelens.parsing.pdf.front_pages import Block, FrontPages, overlaps, split_into_blocks
from citelens.parsing.pdf.heading_lines import count_lowercase_words
from citelens.parsing.pdf.lines import Line
from citelens.parsing.prose.repair import SUPERSCRIPT
from citelens.text.names import normalize_text

YEAR = r"(?<![\d/.])(?:19|20)\d\d(?![\d/]|-\d{3})"  # but not part of a DOI or an ISSN
# This matches signs of a publisher's note, which tell it from a footnote that cites another work.
_NOTE = re.compile(
    r"(?i)©|copyright|the author\(s\)|\b(?:received|accepted|published|issn|isbn|citation|to cite"
    r"|cite (?:this|as)|preprint doi|available online|permalink|to link to this|reference format)\b"
)
# This matches the start of a footnote, or an author's name as a reference writes it.
_CITES_A_WORK = re.compile(r"^(?:[*∗†‡]|\[?\d\d?\]?\.? ?[A-Z][a-z])|[a-z], [A-Z]\.|\bet al\b|\b[Ss]ee\b")
_FOOTNOTE = re.compile(r"[*∗†‡]|\d\d? ?(?:[A-Z][a-z]+,|See\b|Cf\b|[A-Z]\. )")
_EARLIER_VERSION = re.compile(
    r"(?i)\b(?:preliminary|earlier|previous|extended|short(?:er)?|conference) version|\bappeared\b"
    r"|\bpresented (?:in part )?at|\bparts? of this|\bbased on\b"
)
_DOI_ALONE = re.compile(
    r"(?i)\W*(?:(?:\w+ ){0,3}(?:doi|identifier|edition)\W*)?(?:https?://)?(?:(?:\w+\.)?doi\.org/)?10\.\S+"
)
# This matches the end of a line inside a DOI or its link, and keeps what stands before it.
_BROKEN_DOI = re.compile(
    r"(\b10\.(?:\d{4,9}(?:/\S*[./(_-]|/)?)?|doi\.(?:org/)?)\n(?=[a-z\d/]|[A-Z]\w*\.?\d|[A-Z]+\.)"
)
# This matches the start of a conference's footer, which may have several lines.
_CONFERENCE = re.compile(
    r"(?:Proceedings|Findings) of|\d+\w\w (?:\w+ )?Conference on|.{10,150}, pages \d+[-–]"
)
# This matches the placeholders of templates, which also print a sample's dates and DOI.
_PLACEHOLDER = re.compile(
    r"(?i)latex class files|(?<!published: )(?<!xx )\b(?:x{2,}|n{5,})\b(?!-)|woodstock|conference[’']17"
    r"|conference acronym|under review (?:as|for|by)|^(?:preprint )?submitted to|tobeassigned"
)
# This matches the start of a paper's history. A reference may hold "Published 2020 Jul 17" too.
_HISTORY = re.compile(r"Received|RECEIVED|Manuscript received|Published:? \d\d? [A-Z][a-z]+ \d{4}$")
MARGIN_POINTS = 25  # A header or a footer lies this close to the page's first or last line.
MAX_MARGIN_PARTS = 40


class Imprint(NamedTuple):
    """The publisher's texts about a paper."""

    sideways: list[str]  # stamps down the margins of the first pages
    notes: list[str]  # the stamps, and the notes on the paper's history, licence, citation and DOI
    margins: list[str]  # the headers and footers up to the paper's first page
    citations: list[str]  # those, the next page's, and a conference's footer
    histories: list[str]  # notes such as "Received 1 May 2020; published 2 June 2020", from any page
    closing: str  # the note "Cite this article as", from the last page
    is_from_template: bool  # whether placeholders show that the paper is an unpublished manuscript


def read_imprint(pages: list[list[Line]], front: FrontPages, first_page: int, title: str) -> Imprint:
    """Return the imprint. `first_page` follows any cover sheet, and `title` is normalised."""
    numbers = range(first_page + 1)
    sideways = [line.text for page in numbers for line in pages[page] if not line.upright]
    blocks = [block for page in numbers for block in split_into_blocks(front.lines(page), 1.7)]
    notes = [*sideways, *(_text(block) for block in blocks if _is_note(block, title))]
    margins = [text for page in numbers for text in _margin_texts(front.parts[page])]
    next_margins = [text for page in front.parts[first_page + 1 :][:1] for text in _margin_texts(page)]
    footers = [_text(block) for block in blocks if len(block) < 5 and _CONFERENCE.match(block[0].text)]
    citations = [text for text in [*footers, *margins, *next_margins] if not _EARLIER_VERSION.search(text)]
    is_from_template = any(map(_PLACEHOLDER.search, [*notes, *citations]))
    histories = [
        " ".join(line.text for line in page[index : index + 5])
        for page in pages
        for index, first in enumerate(page)
        if _HISTORY.match(first.text)
    ]
    return Imprint(sideways, notes, margins, citations, histories, _closing(pages[-1]), is_from_template)


def _text(block: Block) -> str:
    """Join a block's lines, mending a DOI or its link where a line's end has broken it."""
    text = SUPERSCRIPT.sub("", "\n".join(line.text for line in block))
    return _BROKEN_DOI.sub(r"\1", _BROKEN_DOI.sub(r"\1", text)).replace("\n", " ")


def _is_note(block: Block, title: str) -> bool:
    """Return whether the block is a publisher's note, the paper's own citation, or holds a DOI alone."""
    text = " ".join(line.text for line in block)
    if "10." not in text and not re.search(YEAR, text):
        return False
    if _DOI_ALONE.fullmatch(block[0].text):
        return True
    if len(block) > 8 and count_lowercase_words(text) > 0.75 * text.count(" "):
        return False  # This is running text.
    if title and title in normalize_text(text):
        return True
    has_doi_line = any(_DOI_ALONE.fullmatch(line.text) for line in block) and not _CITES_A_WORK.search(text)
    is_footnote = _FOOTNOTE.match(text) and "©" not in text and "eceived" not in text
    return bool(has_doi_line or _NOTE.search(text)) and not is_footnote


def _margin_texts(page: list[Line]) -> list[str]:
    """Return the texts of a page's header and footer, without running text and footnotes."""
    top = min((part.y for part in page), default=0) + MARGIN_POINTS
    bottom = max((part.y for part in page), default=0) - MARGIN_POINTS
    texts = []
    for part in [part for part in page if not top <= part.y <= bottom][:MAX_MARGIN_PARTS]:
        near = (other for other in page if abs(other.y - part.y) < 4.5 * (part.size or 9))
        stack = [other for other in near if overlaps(other, part) and abs(other.size - part.size) < 0.3]
        if len(stack) < 4 and not any(_FOOTNOTE.match(other.text) and other.y <= part.y for other in stack):
            texts.append(SUPERSCRIPT.sub("", part.text))
    return texts


def _closing(page: list[Line]) -> str:
    """Return the note "Cite this article as", with a DOI on the line before it, or an empty text."""
    for index, line in enumerate(page):
        if re.match(r"(?i)(?:how to )?cite this (?:article|paper)", line.text):
            before = [other for other in page[:index][-1:] if _DOI_ALONE.fullmatch(other.text)]
            return _text(before + page[index : index + 5])
    return ""
