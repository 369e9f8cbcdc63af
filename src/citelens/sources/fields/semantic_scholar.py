"""Ask Semantic Scholar for the citation totals, authors and reference lists of arXiv's papers.

Totals and authors come for 500 papers at a time. References come nested in the same kind of request, but a
long reply is silently cut. So papers are packed by their stated numbers of references.
"""

import json
from functools import partial
from typing import Any

from citelens.io.progress import track
from citelens.sources.citations.semantic_scholar import (
    MAX_BATCH_CITATIONS,
    MAX_BATCH_IDS,
    PAGE_SIZE,
    read_papers,
)
from citelens.sources.fields.store import FieldStore, Record
from citelens.sources.web.client import Client, Reply, read_body
from citelens.sources.web.errors import FailedError

# These are the kinds of stored answers.
WORKS = "semantic_scholar works"  # It holds a paper's id, counts and authors, or nothing if it is unknown.
REFERENCES = "semantic_scholar references"  # It holds a list, and the number that was stated when it came.
_WORK_FIELDS = {"fields": "citationCount,referenceCount,authors"}
_REFERENCE_FIELDS = {"fields": "references.paperId,references.title,references.year"}
_TOO_LARGE = [413, 504]


def fetch_works(client: Client, store: FieldStore, ids: list[str]) -> None:
    """Store the present totals, numbers of references and authors of these arXiv papers."""
    starts = range(0, len(ids), MAX_BATCH_IDS)
    for start in track(starts, "batches of citation totals", len(starts)):
        papers = ids[start : start + MAX_BATCH_IDS]
        body = {"ids": [f"ARXIV:{paper}" for paper in papers]}
        read = partial(read_works, papers)
        works = client.request("/paper/batch", read, _WORK_FIELDS, body, accept_statuses=[400])
        # A paper that the service has lost keeps its last answer, with that answer's date.
        store.put(
            WORKS, {paper: work for paper, work in works.items() if work or not store.value(WORKS, paper)}
        )


def read_works(papers: list[str], reply: Reply) -> dict[str, Record]:
    """Return what a batch says of each of the papers that it was asked for."""
    works: dict[str, Record] = {paper: {} for paper in papers}
    for paper, work in zip(papers, read_papers(len(papers), reply), strict=True):
        if work:
            authors = work["authors"] or []
            works[paper] = {
                "work": work["paperId"],
                "cited_by": work["citationCount"],
                "reference_count": work["referenceCount"] or 0,
                "authors": [(each["name"] or "", _prefixed(each["authorId"])) for each in authors],
            }
    return works


def fetch_references(client: Client, store: FieldStore, ids: list[str]) -> None:
    """Store the reference list of each of these papers, unless it has one of the length that is stated."""
    stated = {paper: store.value(WORKS, paper).get("reference_count", 0) for paper in ids}
    pending = [
        paper for paper in ids if stated[paper] not in (0, store.value(REFERENCES, paper).get("stated"))
    ]
    while pending:  # Each round settles at least the first paper of each batch.
        batches = _pack(pending, stated)
        pending = []
        for papers in track(batches, "batches of references", len(batches)):
            pending += _fetch_batch(client, store, papers, stated)


def _pack(papers: list[str], stated: dict[str, int]) -> list[list[str]]:
    """Split the papers into batches whose references should fit into one reply."""
    batches: list[list[str]] = []
    room = 0
    for paper in papers:
        if stated[paper] > room or len(batches[-1]) == MAX_BATCH_IDS:
            batches.append([])
            room = MAX_BATCH_CITATIONS
        batches[-1].append(paper)
        room -= stated[paper]
    return batches


def _fetch_batch(client: Client, store: FieldStore, papers: list[str], stated: dict[str, int]) -> list[str]:
    """Store the lists that one request gives, and return the papers whose lists may have been cut."""
    body = {"ids": [f"ARXIV:{paper}" for paper in papers]}
    statuses = [400, *_TOO_LARGE] if len(papers) > 1 else [400]
    read = partial(_read_lists, len(papers))
    lists = client.request("/paper/batch", read, _REFERENCE_FIELDS, body, accept_statuses=statuses)
    if lists is None:
        halves = papers[: len(papers) // 2], papers[len(papers) // 2 :]
        return [paper for half in halves for paper in _fetch_batch(client, store, half, stated)]
    # A cut takes the reply's end. A list that is short before that is all that the service has.
    last_served = max((position for position, served in enumerate(lists) if served), default=len(papers))
    complete = {
        paper: {"stated": stated[paper], "references": served or []}
        for position, (paper, served) in enumerate(zip(papers, lists, strict=True))
        if position < max(1, last_served) or served is None or len(served) >= min(stated[paper], PAGE_SIZE)
    }
    store.put(REFERENCES, complete)
    return [paper for paper in papers if paper not in complete]


def _read_lists(n_papers: int, reply: Reply) -> list[list[Record] | None] | None:
    """Return each paper's references, or None for those that a publisher hides or a reply too large."""
    if reply.status_code in _TOO_LARGE:
        return None
    if reply.status_code == 400:
        error = json.loads(read_body(reply))["error"]
        if "No valid paper ids" in error:
            return [None] * n_papers
        if n_papers > 1 and "size" in error:
            return None
        raise FailedError(f"an error in place of the references ({error:.120})")
    lists = (paper and paper["references"] for paper in read_papers(n_papers, reply))
    return [None if cited is None else list(map(_reference, cited)) for cited in lists]


def _reference(cited: dict[str, Any]) -> Record:
    ids = [_prefixed(cited["paperId"])] if cited["paperId"] else []
    return {"ids": ids, "title": cited.get("title") or "", "year": cited.get("year")}


def _prefixed(service_id: str | None) -> str:
    return f"s2:{service_id}" if service_id else ""
