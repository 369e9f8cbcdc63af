"""Read a file that holds several JATS articles, as PubMed Central's <pmc-articleset> does.

Each article is parsed by itself, so that a damaged one fails alone.
"""

import re
from collections.abc import Iterator
from functools import partial

from citelens.parsing.exports.source import Entry, ExportFile, Fields
from citelens.parsing.limits import UnreadableError
from citelens.parsing.markup.documents import parse_xml
from citelens.parsing.markup.jats import read_jats
from citelens.text.identifiers import canonical_id

_ARTICLE_START = re.compile(r"<article[\s>]")
# This lets an article use the entities and the prefixes that the whole file declares.
_PROLOGUE = (
    '<!DOCTYPE articles SYSTEM "jats.dtd"><articles xmlns:xlink="http://www.w3.org/1999/xlink"'
    ' xmlns:mml="http://www.w3.org/1998/Math/MathML">'
)


def read_article_set(file: ExportFile) -> Iterator[Entry]:
    """Yield an entry for each article in the file."""
    for part in file.text().read().split("</article>"):
        if start := _ARTICLE_START.search(part):
            yield Entry(partial(_read_article, part[start.start() :]))


def _read_article(source: str) -> Fields:
    """Return the record's fields for an article's XML, which lacks its end tag."""
    article = parse_xml(f"{_PROLOGUE}{source}</article></articles>".encode())[0]
    fields = read_jats(article)
    identifier = fields["doi"] or article.findtext("front/article-meta/article-id")
    if not identifier:
        raise UnreadableError("the article has no DOI or other id; save it as a file of its own")
    return fields | {"id": canonical_id(identifier), "format": "xml"}
