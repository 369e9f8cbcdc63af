"""Read where and when a PDF's paper was published: its own DOI, its arXiv id, its venue and its date."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from citelens.parsing.markup.biorxiv import first_month
from citelens.parsing.pdf.front_pages import FrontPages
from citelens.parsing.pdf.imprint import YEAR, Imprint, read_imprint
from citelens.parsing.pdf.lines import Line
from citelens.parsing.pdf.properties import Properties
from citelens.parsing.pdf.publication_dates import publication_date
from citelens.text.dates import entry_date
from citelens.text.identifiers import DOI, arxiv_month
from citelens.text.months import DateRange
from citelens.text.names import normalize_text

# This finds the id, version and date in "arXiv:2004.07180v2 [cs.CL] 20 May 2020". Old ids have no category.
# pdfminer puts stray spaces into sideways text.
_ARXIV_STAMP = re.compile(
    r"arXiv:(\S+?\d)v(\d{1,3})\b(?: +\[[^\]]*\])?(?: +\d\d? +([A-Z] ?[a-z] ?[a-z]) +(\d{4}))?"
)
# This matches the words before the DOI of something else, such as a data set or the paper under discussion.
_OTHER_WORK = re.compile(
    r"(?i)(?:original (?:article|paper|version)|related|comment\w* on|reply to|erratum|correction|corrigendum"
    r"|\bdata(?:sets?)?\b[^.]{0,200}(?:available|deposited|at)|regist\w+|german edition|\bsee\b)[^©]{0,200}$"
)
# This matches the DOIs of repositories for data and of funders, and the placeholders of LaTeX templates.
_NO_PAPER = re.compile(
    r"10\.(?:5061|6084|17632|13039)/|nnnn|xxx|\.doi$|/0+(?:\.0+)?$|/1122445\.1122456|/1234567"
)
# This matches what may cling to a DOI: the ending of a supplement or a figure, a word without its space,
# or a bracket that its font gives as a ligature.
_DOI_ENDING = re.compile(r"/-/DC\w+.*|\.[gts]\d{3}$|(?<=\d)(?:[A-Z][a-z]{3,}|ff)$")
# This matches a journal's name before its year or volume, as in "Cell Letters 12 (2020) 1-9".
_JOURNAL = re.compile(
    r"(?:^|et al\.?,? (?:/ )?)([A-Z](?:(?!et al)[^\W\d]|[ .&:’-]){2,80}?)[ ,|]+"
    rf"(?:\d+ \({YEAR}\)|\(?{YEAR}\)?[,;]? ?\d+[,:(]|(?i:vol(?:ume|\.)?) ?\d|(?<=\| )(?:https?:|DOI|www\.))"
)
_PROCEEDINGS = re.compile(r"^((?:Proceedings|Findings|Transactions) of [^©]{5,200}?),? (?:pages|pp\.|vol\.)")
_NO_VENUE = re.compile(r"(?i)copyright|received|published|accepted|cite")
TITLE_LETTERS = 30  # The paper's own citation is known by this many letters of its title.


def read_publication(
    pages: list[list[Line]], front: FrontPages, first_page: int, title: str, properties: Properties
) -> dict[str, Any]:
    """Return the record's identifiers, venue and dates. `first_page` follows any cover sheet."""
    title = normalize_text(title)[:TITLE_LETTERS]
    imprint = read_imprint(pages, front, first_page, title)
    doi = _own_doi(imprint, _stated_doi(properties, pages, title), title)
    fields: dict[str, Any] = {"doi": doi, "venue": _venue(imprint, properties)}
    if stamp := _ARXIV_STAMP.search(" ".join(imprint.sideways)):
        fields |= {"arxiv": stamp[1], "version": int(stamp[2])}
        date = DateRange.of(arxiv_month(stamp[1]) or _old_arxiv_month(stamp[1]))
        version_month = stamp[3] and entry_date(f"{stamp[3].replace(' ', '')} {stamp[4]}").month
    else:
        date, version_month = publication_date(imprint, doi, properties)
        if month := first_month(doi):
            date = DateRange.of(month)
    return fields | {"month": date.month, "year": date.year, "version_month": version_month}


def _old_arxiv_month(identifier: str) -> str | None:
    """Return the month in an id such as "hep-th/9901001". arXiv opened in 1991."""
    match = re.search(r"/(\d\d)(0[1-9]|1[0-2])\d{3}$", identifier)
    return f"{19 if match[1] > '90' else 20}{match[1]}-{match[2]}" if match else None


def _dois(text: str) -> Iterator[tuple[str, int]]:
    """Yield each DOI in the text that may be a paper's, in lower case and with its offset."""
    for match in DOI.finditer(text):
        doi = match[0].rstrip(".,;:]|")
        if doi.count(")") > doi.count("("):
            doi = doi.rstrip(").")
        doi = _DOI_ENDING.sub("", doi).lower()
        if re.search(r"/.*\d", doi) and not _NO_PAPER.search(doi):
            yield doi, match.start()


def _stated_doi(properties: Properties, pages: list[list[Line]], title: str) -> str | None:
    """Return the DOI in the file's properties, if a page prints it or the properties have the right title."""
    for doi, _ in _dois(f"{properties.citation} {properties.title}"):
        has_title = title and title in normalize_text(properties.title)
        if has_title or any(doi in line.text.lower() for page in pages for line in page):
            return doi
    return None


def _own_doi(imprint: Imprint, stated: str | None, title: str) -> str | None:
    """Return the DOI that the properties state, or else the one that the imprint prints most often."""
    if stated:
        return stated
    counts = Counter(
        doi
        for text in [*imprint.notes, *imprint.margins]
        for doi, start in _dois(text)
        if not _OTHER_WORK.search(text, max(0, start - 400), start)
        or (title and title in normalize_text(text))
    )
    # A running footer repeats the DOI on the next page.
    counts.update(doi for text in imprint.citations for doi, _ in _dois(text) if doi in counts)
    if not counts:
        return next((doi for doi, _ in _dois(imprint.closing)), None)
    most_common = counts.most_common(1)[0][0]
    return max((doi for doi in counts if doi.startswith(most_common)), key=len)  # A line's end may cut one.


def _venue(imprint: Imprint, properties: Properties) -> str | None:
    """Return the journal or the proceedings that the properties or a header or footer name."""
    if imprint.is_from_template:
        return None
    if len(properties.venue) > 2:
        return properties.venue
    for text in imprint.citations:
        named = _PROCEEDINGS.search(text) or _JOURNAL.search(text)
        if named and not _NO_VENUE.search(named[1]):
            is_abbreviated = named[1].count(".") > 1
            return named[1] if is_abbreviated else named[1].rstrip(".")
    return None
