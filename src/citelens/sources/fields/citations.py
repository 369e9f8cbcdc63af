"""Add citation totals, references and author ids to a field's listed papers, from the field's service.

There are three routes. Papers that OpenAlex lists have all of these already, and need only fresh totals.
Those that arXiv lists are looked up at Semantic Scholar, or else at OpenAlex.
"""

import time
from collections import defaultdict
from datetime import UTC, datetime
from typing import Protocol

from citelens.config.fields import Followed
from citelens.sources.fields import cited_works, openalex_totals, semantic_scholar
from citelens.sources.fields.store import PAPERS, FieldStore, Record
from citelens.sources.web.cache import DAY_SECONDS, CacheEntry, Downloads
from citelens.text.names import surname


class Citations(Protocol):
    """One route to the papers' citations."""

    def fetch(self, ids: list[str], young: set[str]) -> None:
        """Store what is missing or stale for these papers. The service may yet learn of the `young` ones."""

    def record(self, paper: str) -> Record:
        """Return the paper's record with all that is stored. What the service has not told is left out."""


class _Route:
    def __init__(self, downloads: Downloads, store: FieldStore, field: Followed) -> None:
        self._client = downloads.client(field.service)
        self._store = store
        self._counted_since = field.counted_since
        self._recheck_before = time.time() - downloads.settings.recheck_days * DAY_SECONDS

    def _stale(self, ids: list[str], *kinds: str) -> list[str]:
        """Return the papers with no fresh answer of these kinds, the stalest first, as a budget may end."""
        times = [self._store.times(kind) for kind in kinds]
        days = {paper: max(by_paper.get(paper, -1) for by_paper in times) for paper in ids}
        stale = [paper for paper in ids if days[paper] < self._counted_since]
        return sorted(stale, key=lambda paper: days[paper] // DAY_SECONDS)


class _ListedByOpenAlex(_Route):
    def __init__(self, downloads: Downloads, store: FieldStore, field: Followed) -> None:
        super().__init__(downloads, store, field)
        self._is_first_index = field.newest is not None
        self._cited_works: dict[str, Record] = {}

    def fetch(self, ids: list[str], young: set[str]) -> None:
        stale = self._stale(ids, PAPERS, openalex_totals.TOTALS)
        records = (self._store.value(PAPERS, paper) for paper in ids)
        most_cited = [] if self._is_first_index else cited_works.most_cited(records)
        try:
            openalex_totals.refresh_totals(self._client, self._store, {work: work for work in stale})
            cited_works.fetch_cited_works(self._client, self._store, most_cited)
        finally:
            self._cited_works = cited_works.stored_references(self._store, most_cited)

    def record(self, paper: str) -> Record:
        answers = filter(None, (self._store.get(kind, paper) for kind in (PAPERS, openalex_totals.TOTALS)))
        record: Record = {}
        for answer in sorted(answers, key=lambda answer: answer.at):
            record |= _with_date(answer)
        references = [cited | self._cited_works.get(cited["ids"][0], {}) for cited in record["references"]]
        return record | {"references": references}


class _ArxivAtOpenAlex(_Route):
    def fetch(self, ids: list[str], young: set[str]) -> None:
        work_ids, to_find = {}, []
        for paper in self._stale(ids, openalex_totals.LINKS, openalex_totals.TOTALS):
            links = self._store.get(openalex_totals.LINKS, paper)
            if (
                not links
                or links.at < self._recheck_before
                or (paper in young and not links.value.get("references"))
            ):
                to_find.append(paper)
            elif links.value:
                work_ids[paper] = links.value["work"]
        openalex_totals.find_arxiv_papers(self._client, self._store, to_find)
        openalex_totals.refresh_totals(self._client, self._store, work_ids)

    def record(self, paper: str) -> Record:
        record = self._store.value(PAPERS, paper)
        links = self._store.value(openalex_totals.LINKS, paper)
        total = self._store.get(openalex_totals.TOTALS, paper)
        if not (links and total):
            return record
        identified = _identified(record, f"openalex:{links['work'].lower()}", links["authors"])
        return identified | _with_date(total) | {"references": links["references"]}


class _ArxivAtSemanticScholar(_Route):
    def fetch(self, ids: list[str], young: set[str]) -> None:
        semantic_scholar.fetch_works(self._client, self._store, self._stale(ids, semantic_scholar.WORKS))
        semantic_scholar.fetch_references(self._client, self._store, ids)

    def record(self, paper: str) -> Record:
        record = self._store.value(PAPERS, paper)
        work = self._store.get(semantic_scholar.WORKS, paper)
        if not (work and work.value):
            return record
        return _identified(record, f"s2:{work.value['work']}", work.value["authors"]) | {
            **_with_date(CacheEntry(work.at, {"cited_by": work.value["cited_by"]})),
            "reference_count": work.value["reference_count"] or None,  # It is 0 where they are unknown.
            "references": self._store.value(semantic_scholar.REFERENCES, paper).get("references", []),
        }


def choose_citations(downloads: Downloads, store: FieldStore, field: Followed) -> Citations:
    """Return the field's route."""
    if field.catalogue != "arxiv":
        return _ListedByOpenAlex(downloads, store, field)
    route = _ArxivAtOpenAlex if field.service == "openalex" else _ArxivAtSemanticScholar
    return route(downloads, store, field)


def _with_date(total: CacheEntry) -> Record:
    """Return an answer that holds a citation total, with the day on which it came."""
    return total.value | {"cited_by_date": f"{datetime.fromtimestamp(total.at, UTC):%Y-%m-%d}"}


def _identified(record: Record, work_id: str, authors: list[tuple[str, str]]) -> Record:
    """Add the service's ids of the paper and its authors, who are matched by surname, in their order."""
    ids_by_surname = defaultdict(list)
    for name, author_id in authors:
        ids_by_surname[surname(name)].append(author_id)
    candidates = (ids_by_surname[surname(name)] for name in record["authors"])
    author_ids = [ids.pop(0) if ids else "" for ids in candidates]
    return record | {"ids": [work_id, *record["ids"]], "author_ids": author_ids}
