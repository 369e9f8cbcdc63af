"""Read a PDF's front matter: its title, authors and abstract, and where and when it was published."""

from typing import Any

from citelens.parsing.pdf.abstract import read_abstract
from citelens.parsing.pdf.byline import read_authors
from citelens.parsing.pdf.front_pages import FrontPages
from citelens.parsing.pdf.lines import Line
from citelens.parsing.pdf.properties import Properties
from citelens.parsing.pdf.publication import read_publication
from citelens.parsing.pdf.short_sidebars import without_margin_notes
from citelens.parsing.pdf.style import Style
from citelens.parsing.pdf.title import find_title, repeated_title, title_text
from citelens.parsing.prose.repair import Joiner


def read_front(
    lines: list[Line],
    pages: list[list[Line]],
    front: FrontPages,
    properties: Properties,
    style: Style,
    join: Joiner,
) -> tuple[dict[str, Any], list[Line]]:
    """Return the record's fields from the front matter, and those of the lines that follow the abstract.

    `lines` are the paper's lines in reading order, and `style` describes its body text.
    """
    title_lines = find_title(front, properties, style)
    if not title_lines:
        return {"abstract": ""}, lines
    title = title_text(title_lines, join)
    authors = read_authors(title_lines, front, properties)
    # After a cover sheet, the paper's own first page prints the title again, and may name more authors.
    if repeated := repeated_title(title_lines, front, style):
        authors = max(authors, read_authors(repeated, front, properties), key=len)
    last = (repeated or title_lines)[-1]
    below_title = [line for line in lines if (line.page, line.y) > (last.page, last.y + 1)]
    abstract, body = read_abstract(without_margin_notes(below_title, front, style), front, style, join)
    fields = {"title": title, "authors": authors, "abstract": abstract}
    return fields | read_publication(pages, front, last.page, title, properties), body
