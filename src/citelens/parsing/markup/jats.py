"""Read JATS XML, the format in which bioRxiv and journals publish articles, into a paper record.

The metadata comes from <article-meta>. The sections come from the shared tree walk, for which this module
gives each element a role, such as heading, paragraph or citation marker. Months are written as "YYYY-MM".
"""

import re
from typing import Any

from citelens.parsing.limits import UnreadableError
from citelens.parsing.markup.biorxiv import first_month, is_preprint
from citelens.parsing.markup.walk import Element, Format, Role, plain_text, read_sections
from citelens.parsing.prose.entries import find_identifiers, read_entry
from citelens.parsing.record import Reference
from citelens.text import months

_TAGS_BY_ROLE = {
    Role.SKIP: "ref-list object-id glossary",
    Role.SECTION: "sec ack",
    Role.APPENDIX: "app",
    Role.ASIDE: "fig fig-group table-wrap fn supplementary-material boxed-text",
    Role.PARAGRAPH: "p",
    Role.FORMULA: "inline-formula disp-formula",
    Role.SPACE: "td th break surname given-names pub-id",
}
_ROLES = {tag: role for role, tags in _TAGS_BY_ROLE.items() for tag in tags.split()}


def _role(element: Element) -> Role | None:
    """Return the element's role in the walk, or None if it only holds text."""
    if element.tag == "xref" and element.get("ref-type") in ("bibr", "ref"):
        return Role.MARKER
    if element.tag in ("title", "label"):
        if element.getparent().tag not in ("sec", "ack", "app"):  # It belongs to a figure, say.
            return Role.SPACE
        return Role.HEADING if element.tag == "title" else Role.NUMBER
    return _ROLES.get(element.tag)


def _formula(formula: Element) -> str:
    """Return a formula as TeX between dollar signs or, if it has no TeX, as the text of its MathML."""
    source = formula.findtext(".//tex-math") or ""
    tex = source.rpartition(r"\begin{document}")[2].replace(r"\end{document}", "")
    return f"${tex.strip().strip('$')}$" if tex else "".join(formula.xpath(".//math//text()"))


FORMAT = Format(role=_role, keys=lambda marker: marker.get("rid", "").split() or [None], formula=_formula)


def _name(person: Element) -> str:
    """Return an author's given names and surname, or the name of a collaboration."""
    parts = (plain_text(person.find(f".//{tag}"), FORMAT) for tag in ("given-names", "surname"))
    return " ".join(filter(None, parts)) or plain_text(person.find(".//collab"), FORMAT)


def read_jats(article: Element) -> dict[str, Any]:
    """Return the record's fields for an <article>, or raise an UnreadableError if it has no body."""
    meta = article.find("front/article-meta")
    references = [_reference(ref) for ref in article.xpath("(body|back)//ref")]
    # Methods often stand in the back matter, and are body all the same.
    sections = read_sections(article.xpath("body|back|floats-group"), FORMAT, [r.key for r in references])
    if meta is None or not any(section.paragraphs for section in sections):
        raise UnreadableError("the JATS file has no body; use the paper's full text or its PDF")
    doi = meta.findtext("article-id[@pub-id-type='doi']")
    years = [date.findtext("year", "") for date in meta.findall("pub-date")]
    # The second version is written as "2" or as "1.2".
    version = re.fullmatch(r"(?:1\.)?(\d{1,9})", meta.findtext(".//article-version", "").strip())
    abstracts = meta.xpath("abstract[not(@abstract-type)]") or meta.findall("abstract") or [None]
    return {
        "title": plain_text(meta.find("title-group/article-title"), FORMAT),
        "authors": list(filter(None, map(_name, meta.xpath(".//contrib[@contrib-type='author']")))),
        "abstract": re.sub(r"(?i)^(?:abstract|summary) ", "", plain_text(abstracts[0], FORMAT)),
        "doi": doi,
        "venue": plain_text(article.find("front/journal-meta//journal-title"), FORMAT) or None,
        "volume": meta.findtext("volume"),
        "page": meta.findtext("fpage") or meta.findtext("elocation-id"),
        "month": first_month(doi) or min(_months(meta, "pub-date"), default=None),
        "year": min((year for year in years if re.fullmatch(r"[12]\d{3}", year)), default=None),
        "version": version and version[1],
        "version_month": _version_month(meta, doi, is_revised=bool(version and int(version[1]) > 1)),
        "sections": sections,
        "references": references,
    }


def _months(meta: Element, path: str) -> list[str]:
    """Return the months of the dates at this XPath, leaving out those that give only a year."""
    dates = (f"{d.findtext('year', '')}-{d.findtext('month', '').zfill(2)}" for d in meta.xpath(path))
    return [date for date in dates if re.fullmatch(months.PATTERN, date)]


def _version_month(meta: Element, doi: str | None, is_revised: bool) -> str | None:
    """Return the month in which this version appeared. bioRxiv posts a version when it accepts it."""
    if is_preprint(doi):
        return max(_months(meta, "history/date[@date-type='accepted']"), default=None)
    updates = _months(meta, "pub-date[contains(concat(@date-type, @pub-type), 'update')]")
    published = _months(meta, "pub-date")
    if updates or is_revised:
        return max(updates, default=None)
    return min(published, default=None)


def _reference(ref: Element) -> Reference:
    """Read a <ref> from its tagged parts or, if neither a title nor a source is tagged, from its text."""
    citation = next(iter(ref.xpath(".//mixed-citation|.//element-citation|.//citation|.//nlm-citation")), ref)

    def field(path: str) -> str:
        return plain_text(next(iter(citation.xpath(path)), None), FORMAT)

    doi = field(".//pub-id[@pub-id-type='doi']")
    title, source = field(".//article-title|.//chapter-title"), field(".//source")
    if not title and not source:
        parsed = read_entry(plain_text(citation, FORMAT), ref.get("id"))
        return parsed.model_copy(update={"doi": doi or parsed.doi})
    volume, page = field(".//volume"), field(".//fpage|.//elocation-id")
    is_journal = bool(volume or page) and citation.get("publication-type") != "book"
    if not title and not is_journal:  # The source is a book.
        title, source = source, ""
    identifiers = find_identifiers(" ".join(citation.itertext()))
    return Reference(
        key=ref.get("id"),
        title=title,
        authors=[name for name in map(_name, citation.iter("name", "string-name")) if name],
        year=citation.findtext(".//year"),
        arxiv=identifiers["arxiv"],
        doi=doi or identifiers["doi"],
        venue=source or None,
        volume=volume or None,
        page=page or None,
    )
