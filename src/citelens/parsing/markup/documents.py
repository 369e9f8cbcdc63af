"""Parse HTML, XML and MECA archives safely, and pass each document to the reader for its format.

The formats are LaTeXML (arXiv's HTML), HighWire (bioRxiv's HTML), JATS (publishers' XML) and TEI (GROBID's
XML). A MECA archive is the zip in which bioRxiv ships a JATS article. Each reader returns the fields of a
paper record as a dict. No DTD, external entity or network address is ever loaded.
"""

from html.entities import html5
from itertools import groupby
from typing import IO, Any
from zipfile import ZipFile

from lxml import etree, html

from citelens.parsing.limits import MAX_DEPTH, MAX_TEXT_BYTES, UnreadableError
from citelens.parsing.markup.highwire import read_highwire
from citelens.parsing.markup.jats import read_jats
from citelens.parsing.markup.latexml import read_latexml
from citelens.parsing.markup.tei import read_tei
from citelens.parsing.markup.walk import Element
from citelens.parsing.unsupported import describe_archive
from citelens.parsing.zips import open_zip, read_member

_PARSER_OPTIONS = {"remove_comments": True, "remove_pis": True, "no_network": True}
_TOO_DEEP = f"elements are nested more than {MAX_DEPTH} deep, which no paper needs"


class _EmptyResolver(etree.Resolver):
    """Gives an empty text for the DTD, which libxml2 asks for when it is told to allow repeated ids."""

    def resolve(self, url: str | None, public_id: str | None, context: Any) -> Any:
        return self.resolve_string("", context)


def read_html(content: bytes) -> dict[str, Any]:
    """Return the record's fields for an arXiv or HighWire page. Any other page raises an UnreadableError."""
    parser = html.HTMLParser(encoding="utf-8", **_PARSER_OPTIONS)
    page = etree.fromstring(content, parser)
    if any("depth" in error.message for error in parser.error_log):
        raise UnreadableError(_TOO_DEEP)
    if page is not None and page.find_class("ltx_document"):
        return read_latexml(page)
    if page is not None and page.xpath(
        "//div[contains(@class, 'fulltext-view') or contains(@class, 'abstract-view')]"
    ):
        return read_highwire(page)
    title = "" if page is None else " ".join(page.findtext(".//title", "").split())[:80]
    named = f" ('{title}')" if title else ""
    raise UnreadableError(
        f"a web page{named}, not an arXiv or bioRxiv paper; "
        "if it is a login or error page, download the paper again"
    )


def parse_xml(content: bytes) -> Element:
    """Return the root of an XML document, with no namespaces in its tags and no entities left."""
    parser = etree.XMLParser(resolve_entities=False, load_dtd=False, collect_ids=False, **_PARSER_OPTIONS)
    parser.resolvers.add(_EmptyResolver())
    try:
        root = etree.fromstring(content, parser)
    except etree.XMLSyntaxError as error:
        cause = _TOO_DEEP if "depth" in error.msg else f"the XML is damaged ({error.msg}); download it again"
        raise UnreadableError(cause) from None
    _replace_entities(root)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]  # Drop the namespace.
    return root


def read_xml(content: bytes) -> dict[str, Any]:
    """Return the record's fields for a JATS or TEI document. Any other XML raises an UnreadableError."""
    root = parse_xml(content)
    if root.tag == "TEI":
        return read_tei(root)
    articles = [article for article in root.iter("article") if article.find("front") is not None]
    if len(articles) > 1:
        raise UnreadableError(f"the XML holds {len(articles)} articles; save each as a file of its own")
    if articles:
        return read_jats(articles[0])
    raise UnreadableError(f"the XML is neither JATS nor TEI (its root is <{root.tag}>); use the paper's PDF")


def _replace_entities(root: Element) -> None:
    """Replace each entity that HTML also names, such as &alpha;, by its character, and drop the others."""
    for parent in {entity.getparent() for entity in root.iter(etree.Entity)}:
        # Neighbours are joined here, since lxml takes quadratic time over many adjacent text nodes.
        for are_entities, children in groupby(parent, lambda child: child.tag is etree.Entity):
            if not are_entities:
                continue
            run = list(children)
            text = "".join(html5.get(f"{entity.name};", "") + (entity.tail or "") for entity in run)
            for entity in run:
                entity.tail = None
            run[0].tail = text
    etree.strip_elements(root, etree.Entity, with_tail=False)


def meca_article(package: IO[bytes]) -> bytes:
    """Return the article's XML from a MECA archive. Any other archive raises an UnreadableError."""
    with open_zip(package) as archive:
        if article := find_meca_article(archive):
            return article
        raise UnreadableError(describe_archive(archive))


def find_meca_article(archive: ZipFile) -> bytes | None:
    """Return the XML of the article in the archive's folder content/, or None if there is none."""
    for name in archive.namelist():
        if name.lower().startswith("content/") and name.lower().endswith(".xml"):
            xml = read_member(archive, name, MAX_TEXT_BYTES)
            if xml and b"<article" in xml[:5000]:
                return xml
    return None
