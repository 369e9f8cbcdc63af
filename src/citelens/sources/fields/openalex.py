"""List a field's papers at OpenAlex as paper records, which come with references and citation totals.

A "work" is OpenAlex's record of a paper. OpenAlex does not know bioRxiv's categories, so those are
approximated by its own subjects.
"""

import json
import re
from functools import partial
from typing import Any

from citelens.config.fields import Followed
from citelens.parsing.exports.fields import clean_text
from citelens.parsing.exports.json_entries import Item, text_in
from citelens.parsing.exports.openalex import work_fields
from citelens.parsing.limits import UnreadableError
from citelens.sources.citations.openalex import BATCH_SIZE, id_from_url, next_cursor
from citelens.sources.fields.listing import Page, Window
from citelens.sources.fields.store import Record
from citelens.sources.web.cache import Downloads
from citelens.sources.web.client import Reply, read_body

BIORXIV_SOURCE = "S4306402567"
# These are the subfields of OpenAlex that resemble bioRxiv's larger categories. Any other is sought as words.
BIORXIV_SUBFIELDS = {
    "cancer biology": (1306, 2730),
    "cell biology": (1307,),
    "ecology": (1105, 2302, 2303, 2309),
    "genetics": (1311,),
    "immunology": (2403,),
    "microbiology": (2402, 2404, 2405, 2406, 2725),
    "molecular biology": (1312,),
    "neuroscience": (2802, 2803, 2804, 2805, 2806, 2807, 2808, 2809),
    "plant biology": (1110,),
}
TOTAL_FIELDS = "id,cited_by_count,counts_by_year"
LINK_FIELDS = f"{TOTAL_FIELDS},doi,title,authorships,locations,referenced_works"
_PAPER_FIELDS = (
    f"{LINK_FIELDS},ids,publication_date,publication_year,type,abstract_inverted_index,primary_location,"
    "biblio,keywords"
)
_NO_PAPERS = {"dataset", "erratum", "libguides", "paratext", "peer-review", "retraction", "software"}
_NO_PAPERS |= {"supplementary-materials"}
# This matches a preprint's DOI. Since December 2019 it holds the day of submission.
_BIORXIV_DOI = re.compile(r"10\.(?:1101|64898)/(?:(?P<year>20\d\d)\.(?P<month>0[1-9]|1[0-2])\.\d\d\.)?\d{6,}")


class OpenAlexCatalogue:
    """OpenAlex's listing of the works that match a field's filters."""

    lag_days = 60  # Works, and their abstracts and references, reach OpenAlex weeks after their dates.
    lists_again = True

    def __init__(self, downloads: Downloads, field: Followed) -> None:
        self._client = downloads.client("openalex")
        self._is_biorxiv = field.catalogue == "biorxiv"
        self.parts = field_filters(field)

    def page(self, part: str, window: Window, token: str | None, n_received: int) -> Page:
        """Request one page of the works that match the filter `part`, and that appeared within the window."""
        params = {"filter": dated_filter(part, window), "select": _PAPER_FIELDS, "per_page": BATCH_SIZE}
        read = partial(self._read_page, n_received)
        return self._client.request("/works", read, params | {"cursor": token or "*"})

    def split(self, window: Window) -> list[Window]:
        """Return the window's part of each calendar year."""
        last = window.last or window.first
        years = range(int(last[:4]), int(window.first[:4]) - 1, -1)
        return [Window(max(window.first, f"{year}-01-01"), min(last, f"{year}-12-31")) for year in years]

    def _read_page(self, n_received: int, reply: Reply) -> Page:
        page = json.loads(read_body(reply))
        records = {}
        for work in page["results"]:
            if record := _paper_record(work):
                records[id_from_url(work["id"])] = _as_preprint(record, work) if self._is_biorxiv else record
        return next_cursor(page, n_received, lambda cursor: Page(records, cursor, len(page["results"])))


def field_filters(field: Followed) -> list[str]:
    """Return the filters whose works together are the field's papers."""
    if field.catalogue == "biorxiv":
        # A preprint that was merged into its publication has bioRxiv only among its other locations.
        source = f"locations.source.id:{BIORXIV_SOURCE}"
        categories = field.query.split(",")
        return [source] if "all" in categories else [f"{source},{_subject(name)}" for name in categories]
    if re.fullmatch(r"[ST]\d{4,}(,[ST]\d{4,})*", field.query):
        attribute = "primary_location.source.id" if field.query[0] == "S" else "topics.id"
        return [f"{attribute}:{field.query.replace(',', '|')}"]
    return [_search(field.query)]


def dated_filter(field_filter: str, window: Window) -> str:
    """Return the filter for those of a field's works that appeared within the window."""
    until = f",to_publication_date:{window.last}" if window.last else ""
    return f"{field_filter},from_publication_date:{window.first}{until}"


def _subject(category: str) -> str:
    if category not in BIORXIV_SUBFIELDS:
        return _search(category)
    return f"primary_topic.subfield.id:{'|'.join(map(str, BIORXIV_SUBFIELDS[category]))}"


def _search(words: str) -> str:
    """Return the filter for words in the title or abstract, without the signs that a filter would obey."""
    return f"title_and_abstract.search:{' '.join(re.sub(r'[,|!:]', ' ', words).split())}"


def total_fields(work: Item) -> Record:
    """Return the record's fields for a work's citation total."""
    by_year = sorted((count["year"], count["cited_by_count"]) for count in work.get("counts_by_year") or [])
    return {
        "cited_by": work["cited_by_count"],
        "cited_by_year": [{"year": year, "count": count} for year, count in by_year],
    }


def work_references(work: Item) -> list[Record]:
    """Return the work's references, each of which is only an id."""
    return [{"ids": [f"openalex:{id_from_url(url).lower()}"]} for url in work.get("referenced_works") or []]


def work_authors(work: Item) -> list[tuple[str, str]]:
    """Return the name and the id of each of the work's authors. An unknown id is empty."""
    authors = []
    for authorship in work.get("authorships") or []:
        name = text_in(authorship, "author", "display_name") or text_in(authorship, "raw_author_name")
        author_id = id_from_url(text_in(authorship, "author", "id")).lower()
        if name := clean_text(name):
            authors.append((name, author_id and f"openalex:{author_id}"))
    return authors


def _paper_record(work: dict[str, Any]) -> Record | None:
    """Return the work as a paper record, or None if it is no paper or has no text."""
    if work.get("type") in _NO_PAPERS:
        return None
    try:
        fields = work_fields(work | {"referenced_works": None})
    except UnreadableError:
        return None
    author_ids = [author_id for _, author_id in work_authors(work)]
    return fields | {"references": work_references(work), "author_ids": author_ids}


def _as_preprint(record: Record, work: Item) -> Record:
    """Return the record as bioRxiv had it. A later journal's name and date would tell the paper's future."""
    links = [
        record["doi"] or "",
        *(text_in(place, "landing_page_url") for place in work.get("locations") or []),
    ]
    preprint = record | {"venue": "bioRxiv", "kind": "preprint", "volume": None, "page": None}
    doi = _BIORXIV_DOI.search(" ".join(links))
    if doi and doi[0] == record["doi"]:
        return preprint
    preprint |= {"doi": doi and doi[0], "ids": [*record["ids"], *filter(None, [record["doi"]])]}
    if doi:
        preprint["id"] = doi[0]
    if doi and doi["year"]:
        preprint |= {"month": f"{doi['year']}-{doi['month']}", "year": int(doi["year"])}
    return preprint
