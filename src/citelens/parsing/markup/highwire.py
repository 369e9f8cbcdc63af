"""Read a full-text page of bioRxiv, or of another journal on the HighWire platform, into a paper record.

The metadata comes from the page's <meta> tags. The sections come from the shared tree walk, for which this
module gives each element a role, such as heading, paragraph or citation marker.
"""

import re
from typing import Any

from citelens.parsing.limits import UnreadableError
from citelens.parsing.markup.biorxiv import first_month, is_preprint
from citelens.parsing.markup.walk import Element, Format, Role, link_target, plain_text, read_sections
from citelens.parsing.prose.entries import read_entry
from citelens.parsing.record import Reference

# Elements of these CSS classes are not part of the body.
_SKIPPED = {
    "abstract",
    "executive-summary",
    "ref-list",
    "section-nav",
    "contributors",
    "kwd-group",
    "license",
}
# Elements of these CSS classes are not running text, but their citations count.
_ASIDES = {"fig", "table", "table-wrap", "fn-group", "supplementary-material", "boxed-text"}


def _role(element: Element) -> Role | None:
    """Return the element's role in the walk, or None if it only holds text."""
    tag = element.tag
    classes = set(element.get("class", "").split())
    if classes & _SKIPPED or tag in ("script", "style", "h1"):
        return Role.SKIP
    if "xref-bibr" in classes:
        return Role.MARKER
    if classes & _ASIDES or tag == "table":
        return Role.ASIDE
    if tag == "div" and classes & {"section", "subsection"}:
        return Role.APPENDIX if "app" in classes else Role.SECTION
    if re.fullmatch("h[2-6]", tag):
        return Role.HEADING
    return {"p": Role.PARAGRAPH, "br": Role.SPACE, "td": Role.SPACE}.get(tag)


FORMAT = Format(role=_role, keys=link_target, formula=lambda _: "")


def read_highwire(page: Element) -> dict[str, Any]:
    """Return the record's fields, or raise an UnreadableError if the page shows only the abstract."""

    def meta(name: str) -> list[str]:
        return page.xpath("//meta[@name=$name]/@content", name=name)

    articles = [part for part in page.find_class("fulltext-view") if "article" in part.classes]
    items = page.xpath(
        "//li[.//*[contains(concat(' ', @class, ' '), ' cit ')]] | //article[starts-with(@id, 'ref-')]"
    )
    references = [_reference(item) for item in items]
    sections = read_sections(articles, FORMAT, [reference.key for reference in references])
    if not any(section.paragraphs for section in sections):
        raise UnreadableError("the page shows only the abstract; save the full-text page (.full)")
    for section in sections:
        if numbered := re.match(r"(\d+(?:\.\d+)*)\.? +", section.heading):  # the "2.1. " of "2.1. Data"
            section.number = numbered[1]
            section.heading = section.heading[numbered.end() :]
    abstract = next(iter(page.xpath("//div[contains(@class, 'section abstract')]")), None)
    doi = next(iter(meta("citation_doi")), None)
    version = re.search(r"\dv(\d+)$", "".join(meta("citation_id")[:1]))  # "2020.03.25.008805v2"
    dates = meta("DC.Date") + meta("citation_date") + meta("citation_publication_date")
    month = first_month(doi) or _month(dates)
    # The other dates of a bioRxiv page may be those of version 1, or only stand for its year.
    version_month = _month(meta("DC.Date")) if is_preprint(doi) else month
    return {
        "title": "".join(meta("citation_title")[:1]),
        "authors": meta("citation_author"),
        "abstract": re.sub(r"(?i)^abstract ", "", plain_text(abstract, FORMAT)),
        "doi": doi,
        "month": month,
        "version": version and version[1],
        "version_month": version_month,
        "sections": sections,
        "references": references,
    }


def _month(dates: list[str]) -> str | None:
    """Return the month of the first date that is written like "2020-03-25" or "2020/03/25", as "2020-03"."""
    found = (re.match(r"(\d{4})[-/](0[1-9]|1[0-2])[-/]", date) for date in dates)
    return next((f"{date[1]}-{date[2]}" for date in found if date), None)


def _reference(item: Element) -> Reference:
    """Read one item of the reference list. Its tagged parts override what is parsed from its text."""

    def part(name: str) -> list[str]:
        return [plain_text(found, FORMAT) for found in item.find_class(name)]

    key = next(iter(item.xpath(".//a[starts-with(@id, 'ref-')]/@id")), item.get("id"))
    reference = read_entry(plain_text(item.find(".//cite"), FORMAT), key)
    reference.title = next(iter(part("cit-article-title")), reference.title)
    reference.authors = part("cit-name-surname") or reference.authors
    reference.doi = next(iter(item.xpath(".//@data-doi")), reference.doi)
    if year := re.search(r"[12]\d{3}", "".join(part("cit-pub-date"))):
        reference.year = int(year[0])
    return reference
