"""Read TEI XML, which the GROBID tool extracts from PDFs, into a paper record.

The sections come from the shared tree walk, for which this module gives each element a role, such as heading,
paragraph or citation marker. GROBID does not nest sections, so their levels are left unset here and later
follow from their numbers.
"""

from typing import Any

from citelens.parsing.markup.walk import Element, Format, Role, plain_text, read_sections
from citelens.parsing.prose.entries import find_identifiers
from citelens.parsing.record import Reference

_ROLES = {
    "p": Role.PARAGRAPH,
    "head": Role.HEADING,
    "figure": Role.ASIDE,
    "note": Role.ASIDE,
    "listBibl": Role.SKIP,
    "s": Role.SPACE,
    "cell": Role.SPACE,
    "forename": Role.SPACE,
}


def _role(element: Element) -> Role | None:
    """Return the element's role in the walk, or None if it only holds text."""
    if element.tag == "ref" and element.get("type") == "bibr":
        return Role.MARKER
    if element.tag == "div" and not element.get("type"):
        return Role.APPENDIX if element.getparent().get("type") == "annex" else Role.SECTION
    return _ROLES.get(element.tag)


FORMAT = Format(
    role=_role, keys=lambda marker: [marker.get("target", "").lstrip("#") or None], formula=lambda _: ""
)


def read_tei(tei: Element) -> dict[str, Any]:
    """Return the record's fields for a <TEI> element."""
    references = [_reference(entry) for entry in tei.findall("text//listBibl/biblStruct")]
    sections = read_sections(tei.findall("text"), FORMAT, [reference.key for reference in references])
    divisions = [
        div
        for div in tei.findall("text//div")
        if _role(div) and not div.xpath("ancestor::figure|ancestor::note")
    ]
    # Text before the first <div> makes one more section, so the two lists are aligned at their ends.
    for section, div in zip(sections[len(sections) - len(divisions) :], divisions, strict=True):
        section.number = "".join(div.xpath("head[1]/@n")).rstrip(".") or None
        section.level = None
    # The header describes the paper itself in the same form as a reference.
    header = tei.find("teiHeader//sourceDesc/biblStruct")
    paper = Reference() if header is None else _reference(header)
    return {
        "title": plain_text(tei.find("teiHeader//titleStmt/title"), FORMAT),
        "abstract": plain_text(tei.find("teiHeader//abstract"), FORMAT),
        "sections": sections,
        "references": references,
    } | paper.model_dump(include={"authors", "arxiv", "doi"})


def _reference(entry: Element) -> Reference:
    """Read a <biblStruct>. Its title is that of the article or, failing that, of the book."""

    def field(path: str) -> str | None:
        return "".join(entry.xpath(f"({path})[1]")).strip() or None

    volume = field(".//biblScope[@unit='volume']/text()")
    page = field(".//biblScope[@unit='page']/@from|.//biblScope[@unit='page']/text()")
    journal = field("monogr/title[@level='j']/text()") if volume and page else None
    titles = entry.xpath("analytic/title[normalize-space()]") or (
        [] if journal else entry.xpath("monogr/title")
    )
    identifiers = find_identifiers(" ".join(entry.xpath(".//idno/text()|.//note/text()|.//ptr/@target")))
    return Reference(
        key=entry.get("{http://www.w3.org/XML/1998/namespace}id"),
        title=plain_text(titles[0] if titles else None, FORMAT),
        venue=journal,
        volume=volume,
        page=page,
        authors=[plain_text(name, FORMAT) for name in entry.findall(".//author/persName")],
        year=next(iter(entry.xpath(".//date/@when")), None),
        **identifiers,
    )
