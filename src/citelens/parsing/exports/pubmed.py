"""Read PubMed's formats: MEDLINE (also called "PubMed" and .nbib), XML, and "Abstract (text)"."""

import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from citelens.parsing.exports.fields import find_doi, labelled, paper_fields
from citelens.parsing.exports.references import reference_fields
from citelens.parsing.exports.source import Entry, ExportFile, Fields
from citelens.parsing.exports.tagged import Tags, tagged_entries
from citelens.parsing.exports.xml_entries import Element, text_at, text_of, texts_at, xml_entries
from citelens.parsing.limits import UnreadableError
from citelens.text.authors import split_authors
from citelens.text.dates import earlier_date, entry_date
from citelens.text.months import DateRange

# This matches "J Trees. 2020 Feb;63(2):103-110.", in which the volume and pages may be missing.
_CITATION = re.compile(
    r"(?P<venue>.+?)\. (?P<date>[12]\d{3}[^;:.]*)(?:;(?P<volume>[^(:.]*)[^:.]*)?(?::(?P<pages>[^. ]+))?"
)
# This matches "TI  -" or "PMID-", also as a web page or a word processor changes spaces and hyphens.
_MEDLINE_TAG = r"(?=[A-Za-z\d \xa0]{4}[-–])([A-Za-z][A-Za-z\d]+)[ \xa0]*[-–]"
_EPUB = re.compile(r"Epub (\d{4} \w+)")
# These paragraphs of the text format stand between the authors and the abstract, or after the abstract.
_NO_ABSTRACT = re.compile(
    r"Author information:|Collaborators:|"
    r"(?:Comment|Erratum|Update|Retraction|Republished) (?:in|on|of|for|from)"
    r"|\[Article in |DOI: |PMCID: |PMID: |©|Copyright|Conflict of interest"
)
_KINDS = ("Review", "Systematic Review", "Editorial", "Letter", "Published Erratum", "Preprint")


class Citation(NamedTuple):
    """Where and when a paper appeared."""

    venue: str
    date: DateRange
    volume: str
    pages: str


def read_citation(text: str) -> Citation | None:
    """Read a line such as "J Trees. 2020 Feb;63(2):103-110. Epub 2019 Mar 26.", or return None."""
    parts = _CITATION.match(text)
    if not parts:
        return None
    online = _EPUB.search(text)
    date = earlier_date(entry_date(parts["date"]), entry_date(online[1] if online else ""))
    return Citation(parts["venue"], date, parts["volume"] or "", parts["pages"] or "")


def read_medline(file: ExportFile) -> Iterator[Entry]:
    """Yield the entries of a file in the MEDLINE format. Outside PubMed they begin with OWN."""
    first = "PMID" if "PMID-" in file.text().read(4096).upper() else "OWN"
    return tagged_entries(file, _MEDLINE_TAG, _medline_fields, first)


def _medline_fields(tags: Tags) -> Fields:
    tags.check_single("TI")
    dois = [text for text in tags.every("LID", "AID") if text.endswith("[doi]")]
    return paper_fields(
        title=_title(tags.first("TI", "BTI", "TT")),
        authors=[*(tags.every("FAU") or tags.every("AU")), *tags.every("CN")] or tags.every("FED"),
        date=earlier_date(entry_date(tags.first("DP")), entry_date(tags.first("DEP"))),
        abstract=tags.first("AB", "OAB"),
        doi=re.sub(r"\n\s*", "", dois[0]).removesuffix("[doi]") if dois else "",
        links=[labelled("pmid", tags.first("PMID"))],
        venue=tags.first("JT", "TA", "BTI"),
        volume=tags.first("VI"),
        pages=tags.first("PG"),
        kind=_kind(tags.every("PT")),
        keywords=[*tags.every("OT"), *(heading.split("/")[0].lstrip("*") for heading in tags.every("MH"))],
        reference_count=tags.first("RF") if tags.first("RF").isdigit() else None,
    )


def read_pubmed_xml(file: ExportFile) -> Iterator[Entry]:
    """Yield the articles and books of a file in PubMed's XML."""
    return xml_entries(file, "PubmedArticle|PubmedBookArticle", _xml_fields)


def _xml_fields(entry: Element) -> Fields:
    article = next(entry.iter("Article", "BookDocument"), entry)
    # The authors of a book come before those of its chapter, so a path to them must not search at any depth.
    authors = map(
        _xml_name, article.findall("AuthorList/Author") or article.findall("Book/AuthorList/Author")
    )
    paragraphs = [
        ": ".join(filter(None, [part.get("Label", "").replace("UNLABELLED", ""), text_of(part)]))
        for part in article.iterfind("Abstract/AbstractText")
    ]
    issued = _xml_date(article.find(".//PubDate"))
    return paper_fields(
        title=_title(text_at(article, "ArticleTitle", "VernacularTitle", "Book/BookTitle")),
        authors=authors,
        date=earlier_date(issued, _xml_date(article.find("ArticleDate"))),
        abstract=" ".join(paragraphs),
        doi=text_at(entry, "*/ArticleIdList/ArticleId[@IdType='doi']", "*/*/ELocationID[@EIdType='doi']"),
        links=[labelled("pmid", text_at(entry, "*/PMID"))],
        venue=text_at(article, "Journal/Title", "Book/BookTitle"),
        volume=text_at(article, "Journal/JournalIssue/Volume"),
        pages=text_at(article, "Pagination/StartPage", "Pagination/MedlinePgn"),
        kind=_kind(texts_at(article, ".//PublicationType")),
        keywords=[*texts_at(entry, "*/KeywordList/Keyword"), *texts_at(entry, "*/*/*/DescriptorName")],
        references=[_xml_reference(reference) for reference in entry.iter("Reference")],
    )


def _xml_name(author: Element) -> str:
    parts = {part.tag: text_of(part) for part in author if part.tag != "AffiliationInfo"}
    name = [parts.get("LastName"), parts.get("ForeName") or parts.get("Initials")]
    return ", ".join(filter(None, name)) or parts.get("CollectiveName", "")


def _xml_date(date: Element | None) -> DateRange:
    if date is None:
        return entry_date("")
    return entry_date(text_at(date, "Month", "MedlineDate"), text_at(date, "Year"))


def _xml_reference(reference: Element) -> Fields:
    text = " ".join(text_at(reference, "Citation").split())
    ids = {found.get("IdType"): (found.text or "").strip() for found in reference.iter("ArticleId")}
    citation = read_citation(text)
    year = re.search(r"\b(?:19|20)\d\d\b", text)
    return reference_fields(
        year=citation.date.year if citation else int(year[0]) if year else None,
        doi=find_doi(ids.get("doi") or text),
        ids=[labelled("pmid", ids["pubmed"])] if ids.get("pubmed") else [],
        venue=citation.venue.rpartition(". ")[2] if citation else None,
        volume=citation.volume or None if citation else None,
        page=citation.pages.partition("-")[0] or None if citation else None,
        text=text or None,
    )


def read_pubmed_text(file: ExportFile) -> Iterator[Entry]:
    """Yield the entries of an "Abstract (text)" export. Two empty lines and a number begin each."""
    for text in re.split(r"(?:\A\s*|\n\n\n)\d+\. ", file.text().read()):
        if text.strip():
            yield Entry(partial(_text_fields, text))


def _text_fields(text: str) -> Fields:
    paragraphs = [" ".join(paragraph.split()) for paragraph in text.strip().split("\n\n")]
    paragraphs = [paragraph for paragraph in paragraphs if paragraph not in ("", "RETRACTED ARTICLE")]
    citation = read_citation(paragraphs[0])
    ids = re.findall(r"(?m)^(?:DOI|PMID): \S+", text)
    if not citation or len(paragraphs) < 3 or not ids:
        raise UnreadableError("the entry is no journal article; export it in the format 'PubMed'")
    title, *others = (paragraph for paragraph in paragraphs[1:] if not _NO_ABSTRACT.match(paragraph))
    return paper_fields(
        title=_title(title),
        authors=split_authors(others[0]) if others and others[0] != "[No authors listed]" else [],
        date=citation.date,
        abstract=" ".join(others[1:]),
        links=ids,
        venue=citation.venue,
        volume=citation.volume,
        pages=citation.pages,
    )


def _title(text: str) -> str:
    """Remove the full stop that PubMed adds to a title, and the brackets around a translated one."""
    text = text.strip().removesuffix(".")
    return text[1:-1] if text.startswith("[") and text.find("]") == len(text) - 1 else text


def _kind(types: list[str]) -> str:
    """Return the one of a paper's publication types that other databases would give as its type."""
    return next((kind for kind in (*_KINDS, "Journal Article") if kind in types), "".join(types[:1]))
