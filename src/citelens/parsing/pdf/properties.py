"""Read what a PDF says of itself: its information dictionary, its XMP metadata and its bookmarks.

None of this can be trusted alone. A template's title, a typesetter's name or the DOI of an embedded figure
are common, so the other modules use a value only where the pages bear it out.
"""

import html
import re
from contextlib import closing
from itertools import islice
from typing import NamedTuple

import pypdfium2

MAX_BOOKMARKS = 2000
MAX_XMP_BYTES = 200_000


class Bookmark(NamedTuple):
    """An entry of the outline that PDF viewers show beside the pages."""

    title: str
    level: int  # 1 at the top


class Properties(NamedTuple):
    """A PDF's own metadata. Whatever it does not state is empty."""

    title: str = ""
    authors: str = ""  # as one text, which may name only the first
    citation: str = ""  # all that may hold the DOI, such as "Cell Lett., 3 (2020) 1-9. doi:10.1000/abc"
    venue: str = ""
    date: str = ""  # of publication, in any format
    created: str = ""  # the month in which the file was made, as "2020-03"
    bookmarks: tuple[Bookmark, ...] = ()


def read_properties(content: bytes) -> Properties:
    """Return the PDF's properties. PDFium reads them whichever library reads the pages."""
    try:
        with closing(pypdfium2.PdfDocument(content)) as document:
            keys = ("Title", "Author", "Subject", "doi", "CreationDate")
            title, authors, subject, doi, created = map(document.get_metadata_value, keys)
            outline = islice(document.get_toc(), MAX_BOOKMARKS)
            bookmarks = tuple(Bookmark(entry.get_title(), entry.level + 1) for entry in outline)
    except (pypdfium2.PdfiumError, UnicodeDecodeError):
        return Properties()
    # Publishers describe an article in PRISM's terms. XMP is stored uncompressed, so that it can be searched.
    start = content.find(b"xmlns:prism")
    xmp = content[start : start + MAX_XMP_BYTES].partition(b"</rdf:RDF>")[0] if start >= 0 else b""
    month = re.match(r"(?:D:)?(\d{4})(\d\d)", created)
    return Properties(
        title=title,
        authors=authors,
        citation=f"{doi} {_prism(xmp, 'doi')} {subject[:300]}",
        venue=_prism(xmp, "publicationName"),
        date=_prism(xmp, "publicationDate") or _prism(xmp, "coverDisplayDate"),
        created="-".join(month.groups()) if month else "",
        bookmarks=bookmarks,
    )


def _prism(xmp: bytes, name: str) -> str:
    """Return a PRISM property, which may be an attribute, an element, or the first item of a list."""
    value = re.search(rb'[<\s]prism:%b(?:="|>\s*(?:<rdf:[^>]*>\s*){0,2})([^<"]*)' % name.encode(), xmp)
    return html.unescape(value[1].decode(errors="replace")).strip() if value else ""
