"""Ask OpenAlex for the citation totals of papers that are already listed, and find arXiv's papers there.

A "work" is OpenAlex's record of a paper. Each request names 100 papers, which costs less of the day's budget
than a search.
"""

import json
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import urlencode

from citelens.io.progress import track
from citelens.sources.citations.openalex import BATCH_SIZE, id_from_url
from citelens.sources.citations.works import Work
from citelens.sources.fields.openalex import (
    LINK_FIELDS,
    TOTAL_FIELDS,
    total_fields,
    work_authors,
    work_references,
)
from citelens.sources.fields.store import PAPERS, FieldStore
from citelens.sources.web.client import Client, Reply, read_body

# These are the kinds of stored answers. Each is empty for a paper that OpenAlex does not know.
TOTALS = "openalex totals"
LINKS = "openalex links"  # It holds an arXiv paper's work id, authors and references.
# A paper is sought under each of these in turn. The first also finds one that was merged into a publication.
_ARXIV_ADDRESSES = (
    ("locations.landing_page_url", "http://arxiv.org/abs/"),
    ("locations.landing_page_url", "https://arxiv.org/abs/"),
    ("doi", "10.48550/arxiv."),
)


def refresh_totals(client: Client, store: FieldStore, work_ids: dict[str, str]) -> None:
    """Store the present totals of these papers, whose work ids are given by the papers' ids."""
    for papers in batches(list(work_ids), "batches of citation totals"):
        works = request_works(client, "openalex", [work_ids[paper] for paper in papers], TOTAL_FIELDS)
        totals = {id_from_url(work["id"]): total_fields(work) for work in works}
        # A work that has been merged or deleted keeps its last total, with that total's date.
        store.put(TOTALS, {paper: totals[work_ids[paper]] for paper in papers if work_ids[paper] in totals})


def find_arxiv_papers(client: Client, store: FieldStore, ids: list[str]) -> None:
    """Store the work id, authors, references and total of each of these arXiv papers."""
    for field, prefix in _ARXIV_ADDRESSES:
        missing = []
        for papers in batches(ids, "batches of papers looked up"):
            works = request_works(client, field, [prefix + paper for paper in papers], LINK_FIELDS)
            found = _match(works, papers, lambda paper: store.value(PAPERS, paper)["title"])
            store.put(TOTALS, {paper: total_fields(work) for paper, work in found.items()})
            store.put(LINKS, {paper: _links(work) for paper, work in found.items()})
            missing += [paper for paper in papers if paper not in found]
        ids = missing
    store.put(LINKS, {paper: store.value(LINKS, paper) for paper in ids})


def batches(ids: list[str], what: str) -> Iterator[list[str]]:
    """Yield as many ids as one request may name, and report the progress under the label `what`."""
    starts = range(0, len(ids), BATCH_SIZE)
    return (ids[start : start + BATCH_SIZE] for start in track(starts, what, len(starts)))


def request_works(client: Client, field: str, values: list[str], select: str) -> list[dict[str, Any]]:
    """Return the selected parts of the works whose field has one of the values."""
    params = {"filter": f"{field}:{'|'.join(values)}", "select": select, "per_page": BATCH_SIZE}
    # With its slashes and colons encoded, a filter of 100 addresses would exceed the longest URL.
    return client.request("/works", _read_works, urlencode(params | {"corpus": "all"}, safe=":/,"))


def _read_works(reply: Reply) -> list[dict[str, Any]]:
    return [work for work in json.loads(read_body(reply))["results"] if work["cited_by_count"] is not None]


def _match(
    works: list[dict[str, Any]], papers: list[str], title_of: Callable[[str], str]
) -> dict[str, dict[str, Any]]:
    """Return each paper's most cited work. One with another title was merged wrongly, and is left out."""
    found = {}
    for work in sorted(works, key=lambda work: work["cited_by_count"]):
        addresses = [work["doi"], *(location["landing_page_url"] for location in work["locations"])]
        named = {
            address.lower().partition(prefix)[2]
            for address in filter(None, addresses)
            for _, prefix in _ARXIV_ADDRESSES
        }
        for paper in named.intersection(papers):
            if Work("", 0, work["title"] or "").may_be(title_of(paper)):
                found[paper] = work
    return found


def _links(work: dict[str, Any]) -> dict[str, Any]:
    return {
        "work": id_from_url(work["id"]),
        "authors": work_authors(work),
        "references": work_references(work),
    }
