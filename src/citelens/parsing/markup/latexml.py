"""arXiv and ar5iv HTML, as LaTeXML writes it."""

import re
from typing import Any

from citelens.parsing.limits import UnreadableError
from citelens.parsing.markup.walk import Element, Format, Role, plain_text, read_sections
from citelens.parsing.prose.entries import read_entry
from citelens.parsing.record import Reference

_ROLES = {
    f"ltx_{name}": role
    for role, names in {
        Role.SKIP: "ERROR abstract bibliography authors dates keywords classification TOC note_mark "
        "tag_note tag_bibitem tag_equation bib_cited author_notes title_abstract title_document page_footer",
        Role.SECTION: "part chapter section subsection subsubsection paragraph subparagraph",
        Role.APPENDIX: "appendix",
        Role.ASIDE: "figure table float tabular note picture listing",
        Role.PARAGRAPH: "para p",
        Role.SPACE: "break td bibblock eqn_cell tag_item",
    }.items()
    for name in names.split()
}
_SECTION_TITLE = re.compile(r"ltx_(title|tag)_(?:part|chapter|appendix|(?:sub)*(?:section|paragraph))\b")
_STAMP = re.compile(r"(?:arXiv:|arxiv\.org/(?:html|abs|pdf)/|^/html/)(\d{4}\.\d{4,5})(?:v(\d+))?")
_MONTH_NAMES = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_STAMP_DATE = re.compile(rf"arXiv:\S{{1,40}}\s+\[[\w.-]+\]\s+\d\d?\s+({'|'.join(_MONTH_NAMES)})\s+(\d{{4}})")
MIN_BODY_CHARS = 1000


def _role(element: Element) -> Role | None:
    tag, classes = element.tag, element.get("class", "")
    if tag == "math":
        return Role.FORMULA
    if tag in ("script", "style", "button", "nav"):
        return Role.SKIP
    if (tag == "a" and "#bib." in element.get("href", "")) or "ltx_missing_citation" in classes:
        return Role.MARKER
    if titled := _SECTION_TITLE.search(classes):
        return Role.HEADING if titled[1] == "title" else Role.NUMBER
    role = next((_ROLES[name] for name in classes.split() if name in _ROLES), None)
    # One paragraph holds its text and its displayed formulas.
    inside = role is Role.PARAGRAPH and "ltx_para" in element.getparent().get("class", "").split()
    return Role.SPACE if inside else role


def _keys(marker: Element) -> list[str | None]:
    return [marker.get("href", "").partition("#")[2] or None]


def _formula(math: Element) -> str:
    tex = math.get("alttext") or math.findtext(".//annotation") or "".join(math.itertext())
    return f"${tex.replace('%' + chr(10), '').strip()}$"


FORMAT = Format(_role, _keys, _formula)


def _first(root: Element, name: str) -> Element | None:
    return next(iter(root.find_class(name)), None)


def read_latexml(page: Element) -> dict[str, Any]:
    if page.find_class("ar5iv-severity-fatal"):
        raise UnreadableError("the conversion to HTML failed; use the paper's PDF")
    document = _first(page, "ltx_document")
    assert document is not None
    references = [_reference(item) for item in document.find_class("ltx_bibitem")]
    sections = read_sections([document], FORMAT, [reference.key for reference in references])
    prose = sum(len(p.text) for section in sections for p in section.paragraphs if not p.aside)
    title = plain_text(_first(document, "ltx_title_document"), FORMAT)
    if not any(section.heading for section in sections) and (prose < MIN_BODY_CHARS or not title):
        raise UnreadableError("the page holds no paper, only a fragment; use the paper's PDF")
    if (
        len(sections) > 1
        and not sections[0].heading
        and sum(len(p.text) for p in sections[0].paragraphs) < 300
    ):
        stray = sections.pop(0)  # front matter that LaTeXML did not know
        sections[0].paragraphs[:0] = [p for p in stray.paragraphs if p.cites]
    addresses = page.xpath(
        "//*[@id='watermark-tr']//text() | //base/@href | //meta[@property='og:url']/@content"
    )
    stamp = next(filter(None, map(_STAMP.search, addresses)), None)
    date = next(filter(None, map(_STAMP_DATE.search, addresses)), None)
    return {
        "title": title,
        "authors": [name for person in document.find_class("ltx_personname") for name in _names(person)],
        "abstract": plain_text(_first(document, "ltx_abstract"), FORMAT),
        "arxiv": stamp and stamp[1],
        "version": stamp and stamp[2],
        "version_month": date and f"{date[2]}-{_MONTH_NAMES.index(date[1]) + 1:02d}",
        "sections": sections,
        "references": references,
    }


def _names(person: Element) -> list[str]:
    """What stands before the first line break, without the marks of affiliations."""
    parts = [person.text or ""]
    has_text = bool(parts[0].strip())
    for child in person:
        if child.tag == "br" and has_text:
            break
        is_mark = child.tag in ("sup", "math") or _role(child) in (Role.SKIP, Role.ASIDE)
        parts.append(("," if is_mark else child.text_content()) + (child.tail or ""))
        has_text = has_text or bool(parts[-1].strip())
    text = "".join(parts)
    names = (" ".join(name.split()) for name in re.split(r"[,;&\d∗*†‡§\u2003]|\band\b", text))
    return [name for name in names if " " in name and not re.search("@|Member|Fellow", name)]


def _reference(item: Element) -> Reference:
    blocks = [plain_text(block, FORMAT) for block in item.find_class("ltx_bibblock")]
    links = " ".join(href for href in item.xpath(".//a/@href") if re.search(r"doi\.org|arxiv\.org/abs", href))
    reference = read_entry(f"{' '.join(blocks)} {links}", item.get("id"))
    if title := plain_text(_first(item, "ltx_bib_title"), FORMAT):
        reference.title = title
    elif len(blocks) > 2 and blocks[1].endswith((".", "?", "!")):  # BibTeX sets the title as a block
        reference.title = blocks[1].removesuffix(".")
    return reference
