"""Read the HTML of arXiv and ar5iv, which LaTeXML converts from LaTeX, into a paper record.

LaTeXML marks the parts of a paper with CSS classes that begin with "ltx_". From these, this module gives each
element a role, such as heading, paragraph or citation marker, and the shared tree walk builds the sections.
"""

import re
from typing import Any

from citelens.parsing.limits import UnreadableError
from citelens.parsing.markup.walk import Element, Format, Role, link_target, plain_text, read_sections
from citelens.parsing.prose.bylines import is_address, names_in_line
from citelens.parsing.prose.entries import read_entry
from citelens.parsing.record import Reference

_CLASSES_BY_ROLE = {
    Role.SKIP: "ERROR abstract bibliography authors dates keywords classification TOC note_mark "
    "tag_note tag_bibitem tag_equation bib_cited author_notes title_abstract title_document page_footer",
    Role.SECTION: "part chapter section subsection subsubsection paragraph subparagraph",
    Role.APPENDIX: "appendix",
    Role.ASIDE: "figure table float tabular note picture listing",
    Role.PARAGRAPH: "para p",
    Role.SPACE: "break td bibblock eqn_cell tag_item",
}
_ROLES = {f"ltx_{name}": role for role, names in _CLASSES_BY_ROLE.items() for name in names.split()}
# This matches the class of a heading, such as "ltx_title_subsection", or of its number, "ltx_tag_section".
_SECTION_TITLE = re.compile(r"ltx_(title|tag)_(?:part|chapter|appendix|(?:sub)*(?:section|paragraph))\b")
# This finds the id and version in "arXiv:2004.07180v2" or in an address such as "arxiv.org/abs/2004.07180".
_ARXIV_ID = re.compile(r"(?:arXiv:|arxiv\.org/(?:html|abs|pdf)/|^/html/)(\d{4}\.\d{4,5})(?:v(\d+))?")
_MONTH_NAMES = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
# This finds the month and year in arXiv's watermark, such as "arXiv:2004.07180v2 [cs.CL] 20 May 2020".
_WATERMARK_DATE = re.compile(
    rf"arXiv:\S{{1,40}}\s+\[[\w.-]+\]\s+\d\d?\s+({'|'.join(_MONTH_NAMES)})\s+(\d{{4}})"
)
# This matches the "&" that LaTeXML leaves of "\And", with which many templates begin the next author.
_NEXT_AUTHOR = re.compile(r"\n\s*&|&(?=[^\W\d])")
_WIDE_SPACE = re.compile(r"[\u2002\u2003]|\xa0\s+|\s\xa0")
_MARK = "†"
MIN_BODY_CHARS = 1000  # A page with no heading and less text than this is a fragment.


def _role(element: Element) -> Role | None:
    """Return the element's role in the walk, or None if it only holds text."""
    tag = element.tag
    classes = element.get("class", "")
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


def _formula(math: Element) -> str:
    """Return a formula as TeX between dollar signs."""
    tex = math.get("alttext") or math.findtext(".//annotation") or "".join(math.itertext())
    return f"${tex.replace('%' + chr(10), '').strip()}$"


FORMAT = Format(role=_role, keys=link_target, formula=_formula)


def _first(root: Element, name: str) -> Element | None:
    """Return the first element of this CSS class, or None."""
    return next(iter(root.find_class(name)), None)


def read_latexml(page: Element) -> dict[str, Any]:
    """Return the record's fields, or raise an UnreadableError if the conversion left no paper."""
    if page.find_class("ar5iv-severity-fatal"):
        raise UnreadableError("the conversion to HTML failed; use the paper's PDF")
    document = _first(page, "ltx_document")
    assert document is not None
    references = [_reference(item) for item in document.find_class("ltx_bibitem")]
    sections = read_sections([document], FORMAT, [reference.key for reference in references])
    n_body_chars = sum(len(p.text) for section in sections for p in section.paragraphs if not p.aside)
    title = plain_text(_first(document, "ltx_title_document"), FORMAT)
    if not any(section.heading for section in sections) and (n_body_chars < MIN_BODY_CHARS or not title):
        raise UnreadableError("the page holds no paper, only a fragment; use the paper's PDF")
    # A little text before the first heading is front matter that LaTeXML did not recognise. Only its
    # paragraphs with citations stay.
    if (
        len(sections) > 1
        and not sections[0].heading
        and sum(len(p.text) for p in sections[0].paragraphs) < 300
    ):
        front_matter = sections.pop(0)

        sections[0].paragraphs[:0] = [p for p in front_matter.paragraphs if p.cites]
    addresses = page.xpath(
        "//*[@id='watermark-tr']//text() | //base/@href | //meta[@property='og:url']/@content"
    )
    arxiv_id = next(filter(None, map(_ARXIV_ID.search, addresses)), None)
    date = next(filter(None, map(_WATERMARK_DATE.search, addresses)), None)
    people = document.find_class("ltx_personname")
    return {
        "title": title,
        "authors": list(dict.fromkeys(name for person in people for name in _names(person))),
        "abstract": plain_text(_first(document, "ltx_abstract"), FORMAT),
        "arxiv": arxiv_id and arxiv_id[1],
        "version": arxiv_id and arxiv_id[2],
        "version_month": date and f"{date[2]}-{_MONTH_NAMES.index(date[1]) + 1:02d}",
        "sections": sections,
        "references": references,
    }


def _names(person: Element) -> list[str]:
    """Return the names in an element that may hold several authors, each followed by lines of an address."""
    names = []
    for author in _NEXT_AUTHOR.split(_byline_text(person)):
        for number, line in enumerate(line for line in author.split("\n") if re.search(r"\w", line)):
            found = [name for part in _WIDE_SPACE.split(line) for name in names_in_line(part)]
            # A later line may go on with the list of names. An affiliation opens with its mark.
            is_list = len(found) > 1 or line.rstrip(" ,").endswith(_MARK) or line.lstrip().startswith("and ")
            if number and (not is_list or is_address(line) or line.lstrip().startswith(_MARK)):
                break
            names += found
    return names


def _byline_text(element: Element) -> str:
    """Return the element's text, with its line breaks, and with one symbol for each mark or note."""
    texts = [(element.text or "").replace("\n", " ")]
    for child in element:
        if child.tag == "br":
            texts.append("\n")
        elif "ltx_ERROR" in child.get("class", "") and child.text_content().strip().lower() == r"\and":
            texts.append("\n&")
        elif child.tag in ("sup", "math") or _role(child) in (Role.SKIP, Role.ASIDE):
            texts.append(_MARK)
        else:
            texts.append(_byline_text(child))
        texts.append((child.tail or "").replace("\n", " "))
    return "".join(texts)


def _reference(item: Element) -> Reference:
    """Read one item of the bibliography by parsing its text, but prefer the title in the markup."""
    blocks = [plain_text(block, FORMAT) for block in item.find_class("ltx_bibblock")]
    links = " ".join(href for href in item.xpath(".//a/@href") if re.search(r"doi\.org|arxiv\.org/abs", href))
    reference = read_entry(f"{' '.join(blocks)} {links}", item.get("id"))
    if title := plain_text(_first(item, "ltx_bib_title"), FORMAT):
        reference.title = title
    elif len(blocks) > 2 and blocks[1].endswith((".", "?", "!")):  # BibTeX sets the title as a block.
        reference.title = blocks[1].removesuffix(".")
    return reference
