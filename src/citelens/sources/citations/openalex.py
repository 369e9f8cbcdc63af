"""Resolve papers and fetch their citations through the OpenAlex API.

A "work" is OpenAlex's record of a paper, and a "citer" is a paper that cites it. One listing gives the citers
of many works at once, and each citer's reference list shows which of them it cites.
"""

import json
from collections.abc import Iterator
from functools import partial
from typing import Any
from urllib.parse import quote

from citelens.sources.citations.works import Work, encode_citer
from citelens.sources.web.cache import Downloads
from citelens.sources.web.client import Reply, read_body
from citelens.sources.web.errors import FailedError, SuspectReplyError, UnavailableError
from citelens.text.identifiers import canonical_id

BATCH_SIZE = 100  # A filter may have this many values, and a page this many results.
MAX_FILTER_BYTES = 3700  # The whole URL may have 4,094 bytes.
_LISTING_PARAMS = {"per_page": BATCH_SIZE, "corpus": "all"}
_WORK_PARAMS = {"select": "id,doi,cited_by_count"}


class OpenAlex:
    """A client for OpenAlex. Pages that were cached before the Unix time `since` are fetched again."""

    ID_KINDS = ("ARXIV", "DOI")

    def __init__(self, downloads: Downloads, since: float) -> None:
        self._downloads = downloads
        self._since = since
        self._client = downloads.client("openalex")

    def id_batches(self, ids: list[str]) -> list[list[str]]:
        """Split ids such as "DOI:10.1/x" into batches that each fit into one request."""
        batches: list[list[str]] = [[]]
        for name in ids:
            filter_bytes = len(quote(_doi_filter([*batches[-1], name]), safe=""))
            if len(batches[-1]) == BATCH_SIZE or filter_bytes > MAX_FILTER_BYTES:
                batches.append([])
            batches[-1].append(name)
        return list(filter(None, batches))

    def resolve(self, ids: list[str]) -> Iterator[dict[str, Work | None]]:
        """Yield the work of each id, or None, in parts that can each be cached before the next request."""
        filterable = [name for name in ids if not set(name) & set(",|+!")]  # These are a filter's operators.
        by_doi = {}
        if filterable:
            params = {"filter": _doi_filter(filterable)} | _WORK_PARAMS | _LISTING_PARAMS
            by_doi = self._client.request("/works", _read_works, params)
        dois = {name: canonical_id(_doi(name)) for name in ids}
        yield {name: by_doi[doi] for name, doi in dois.items() if doi in by_doi}
        # A merged work is listed under its published DOI. Single look-ups follow the merge, and are free.
        for name, doi in dois.items():
            if doi not in by_doi:
                yield {name: self._look_up(name)}

    def _look_up(self, name: str) -> Work | None:
        """Return the work with this one id, or None if OpenAlex has none."""
        try:
            return self._client.request(f"/works/doi:{quote(_doi(name))}", _read_work, _WORK_PARAMS)
        except UnavailableError:
            return None

    def work_batches(self, works: list[Work]) -> list[list[Work]]:
        """Split the works into batches whose citers one listing can give."""
        works = sorted(works)
        return [works[start : start + BATCH_SIZE] for start in range(0, len(works), BATCH_SIZE)]

    def citers(self, works: list[Work]) -> Iterator[dict[str, list[str]]]:
        """Yield the encoded citers by work id, in parts that can each be cached before the next request."""
        found: dict[str, list[str]] = {work.id: [] for work in works}
        select = "id,doi,publication_date,publication_year,referenced_works"
        params = {"filter": f"cites:{'|'.join(found)}", "select": select} | _LISTING_PARAMS
        is_batch = len(works) > 1
        cursor = "*"
        n_received = 0
        has_unmatched = False
        while cursor:
            read = partial(_read_page, set(found), n_received)
            page = self._downloads.page("openalex", "/works", read, params | {"cursor": cursor}, self._since)
            rows, cursor = page.value
            n_received += len(rows)
            for citer, cited_ids in rows:
                if not cited_ids:
                    has_unmatched = True
                for work_id in cited_ids if is_batch else found:
                    found[work_id].append(citer)
        # A citer whose references name none of the works cites one under an id from before a merge. The
        # works that it may belong to are then fetched alone, where every citer is known to be theirs.
        incomplete = []
        if is_batch and has_unmatched:
            incomplete = [work for work in works if len(found[work.id]) < work.citation_count]
        yield {work.id: found[work.id] for work in works if work not in incomplete}
        for work in incomplete:
            yield from self.citers([work])


def _doi(name: str) -> str:
    """Return the DOI for an id such as "ARXIV:2004.07180". OpenAlex knows arXiv papers by their DOI."""
    kind, _, value = name.partition(":")
    return f"10.48550/arxiv.{value}" if kind == "ARXIV" else value


def _doi_filter(ids: list[str]) -> str:
    return "doi:" + "|".join(map(_doi, ids))


def _id_from_url(url: str) -> str:
    return url.rpartition("/")[2]


def _work(result: dict[str, Any]) -> Work:
    return Work(_id_from_url(result["id"]), result["cited_by_count"])


def _read_work(reply: Reply) -> Work:
    return _work(json.loads(read_body(reply)))


def _read_works(reply: Reply) -> dict[str, Work]:
    """Return a listing's works by DOI. Of several with one DOI, the most cited is used."""
    results = sorted(json.loads(read_body(reply))["results"], key=lambda result: result["cited_by_count"])
    return {canonical_id(result["doi"] or ""): _work(result) for result in results}


def _read_page(
    works: set[str], n_received: int, reply: Reply
) -> tuple[list[tuple[str, list[str]]], str | None]:
    """Return each citer with the ids that it cites among `works`, and the next page's cursor, if any."""
    page = json.loads(read_body(reply))
    rows = []
    for result in page["results"]:
        name = canonical_id(result["doi"]) if result["doi"] else f"openalex:{_id_from_url(result['id'])}"
        cited = sorted(works.intersection(map(_id_from_url, result["referenced_works"] or [])))
        rows.append((encode_citer(result["publication_date"], result["publication_year"], name), cited))
    cursor = page["meta"]["next_cursor"]
    if n_received + len(rows) >= page["meta"]["count"]:
        return rows, cursor if len(rows) == BATCH_SIZE else None
    if cursor and not rows:
        raise FailedError("an empty page before the end")
    if not cursor:
        raise SuspectReplyError("the list ends early", (rows, None))
    return rows, cursor
