"""TEI XML, as GROBID writes it. Its sections are flat, so their levels follow from their numbers."""

from typing import Any

from citelens.parsing.markup.walk import Element, Format, Role, plain_text, read_sections
from citelens.parsing.prose.entries import find_identifiers
from citelens.parsing.record import Reference

_ROLES = {"p": Role.PARAGRAPH, "head": Role.HEADING, "figure": Role.ASIDE, "note": Role.ASIDE}
_ROLES |= {"listBibl": Role.SKIP, "s": Role.SPACE, "cell": Role.SPACE, "forename": Role.SPACE}


def _role(element: Element) -> Role | None:
    if element.tag == "ref" and element.get("type") == "bibr":
        return Role.MARKER
    if element.tag == "div" and not element.get("type"):
        return Role.APPENDIX if element.getparent().get("type") == "annex" else Role.SECTION
    return _ROLES.get(element.tag)


FORMAT = Format(_role, lambda marker: [marker.get("target", "").lstrip("#") or None], lambda _: "")


def read_tei(tei: Element) -> dict[str, Any]:
    references = [_reference(entry) for entry in tei.findall("text//listBibl/biblStruct")]
    sections = read_sections(tei.findall("text"), FORMAT, [reference.key for reference in references])
    divisions = [
        div
        for div in tei.findall("text//div")
        if _role(div) and not div.xpath("ancestor::figure|ancestor::note")
    ]
    for section, div in zip(sections[len(sections) - len(divisions) :], divisions, strict=True):
        section.number, section.level = "".join(div.xpath("head[1]/@n")).rstrip(".") or None, None
    own = tei.find("teiHeader//sourceDesc/biblStruct")
    paper = Reference() if own is None else _reference(own)
    return {
        "title": plain_text(tei.find("teiHeader//titleStmt/title"), FORMAT),
        "abstract": plain_text(tei.find("teiHeader//abstract"), FORMAT),
        "sections": sections,
        "references": references,
    } | paper.model_dump(include={"authors", "arxiv", "doi"})


def _reference(entry: Element) -> Reference:
    titles = entry.xpath("analytic/title[normalize-space()]") or entry.xpath("monogr/title") or [None]
    identifiers = find_identifiers(" ".join(entry.xpath(".//idno/text()|.//note/text()|.//ptr/@target")))
    return Reference(
        key=entry.get("{http://www.w3.org/XML/1998/namespace}id"),
        title=plain_text(titles[0], FORMAT),
        authors=[plain_text(name, FORMAT) for name in entry.findall(".//author/persName")],
        year=next(iter(entry.xpath(".//date/@when")), None),
        **identifiers,
    )
