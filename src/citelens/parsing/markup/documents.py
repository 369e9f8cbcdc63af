"""Parse HTML, XML and MECA archives safely, and choose the reader by what they hold."""

import zipfile
import zlib
from html.entities import html5
from itertools import groupby
from typing import IO, Any

from lxml import etree, html

from citelens.parsing.limits import MAX_DEPTH, MAX_TEXT_BYTES, UnreadableError, check_size
from citelens.parsing.markup.highwire import read_highwire
from citelens.parsing.markup.jats import read_jats
from citelens.parsing.markup.latexml import read_latexml
from citelens.parsing.markup.tei import read_tei
from citelens.parsing.markup.walk import Element

_PLAIN = {"remove_comments": True, "remove_pis": True, "no_network": True}
_TOO_DEEP = f"elements are nested more than {MAX_DEPTH} deep, which no paper needs"


def read_html(content: bytes) -> dict[str, Any]:
    parser = html.HTMLParser(encoding="utf-8", **_PLAIN)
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


def read_xml(content: bytes) -> dict[str, Any]:
    try:
        root = etree.fromstring(
            content, etree.XMLParser(resolve_entities=False, load_dtd=False, collect_ids=False, **_PLAIN)
        )
    except etree.XMLSyntaxError as error:
        cause = _TOO_DEEP if "depth" in error.msg else f"the XML is damaged ({error.msg}); download it again"
        raise UnreadableError(cause) from None
    _replace_entities(root)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    if root.tag == "TEI":
        return read_tei(root)
    if (article := next(root.iter("article"), None)) is not None and article.find("front") is not None:
        return read_jats(article)
    raise UnreadableError(f"the XML is neither JATS nor TEI (its root is <{root.tag}>); use the paper's PDF")


def _replace_entities(root: Element) -> None:
    """An entity is never loaded. One that HTML also names, such as &alpha;, becomes its character."""
    for parent in {entity.getparent() for entity in root.iter(etree.Entity)}:
        # Neighbours are joined here, since lxml takes quadratic time over many adjacent pieces of text.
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
    """The article is read in memory, so nothing is ever unpacked."""
    try:
        with zipfile.ZipFile(package) as archive:
            for name in archive.namelist():
                if name.lower().startswith("content/") and name.lower().endswith(".xml"):
                    with archive.open(name) as file:
                        xml = file.read(MAX_TEXT_BYTES + 1)
                    check_size(len(xml), MAX_TEXT_BYTES)
                    if b"<article" in xml[:5000]:
                        return xml
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise UnreadableError(f"the archive cannot be opened ({error}); download it again") from None
    raise UnreadableError("the archive is no MECA package: it has no article in content/; unpack it")
