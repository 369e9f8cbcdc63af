"""Resolve papers and fetch their citations through the OpenAlex API.

A "work" is OpenAlex's record of a paper, and a "citer" is a paper that cites it. One listing gives the citers
of many works at once, and each citer's reference list shows which of them it cites.

A look-up by DOI matches only a work's primary DOI. A preprint that was merged into its publication has lost
that place, and is found by its landing page, which stays among the work's locations.
"""

import json
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, TypeVar
from urllib.parse import quote

from citelens.sources.citations.works import Work, encode_citer
from citelens.sources.web.cache import Downloads
from citelens.sources.web.client import Reply, read_body
from citelens.sources.web.errors import FailedError, SuspectReplyError, UnavailableError
from citelens.text.identifiers import canonical_id

T = TypeVar("T")
BATCH_SIZE = 100  # A filter may have this many values, and a page this many results.
MAX_FILTER_BYTES = 3700  # The whole URL may have 4,094 bytes.
_LISTING_PARAMS = {"per_page": BATCH_SIZE, "corpus": "all"}
WORK_PARAMS = {"select": "id,doi,title,cited_by_count,locations"}


class OpenAlex:
    """A client for OpenAlex. Pages that were cached before the Unix time `since` are fetched again."""

    ID_KINDS = ("ARXIV", "ARXIV_DOI", "DOI")

    def __init__(self, downloads: Downloads, since: float) -> None:
        self._downloads = downloads
        self._since = since
        self._client = downloads.client("openalex")

    def id_batches(self, ids: list[str]) -> list[list[str]]:
        """Split ids such as "DOI:10.1/x" into batches that are each resolved in a few requests."""
        return [ids[start : start + BATCH_SIZE] for start in range(0, len(ids), BATCH_SIZE)]

    def resolve(self, ids: list[str]) -> Iterator[dict[str, Work | None]]:
        """Yield the work of each id, or None, in parts that can each be cached before the next request."""
        filterable = [name for name in ids if not set(name) & set(",|+!")]  # These are a filter's operators.
        dois = [name for name in filterable if not name.startswith("ARXIV:")]
        by_doi = self._find("doi", dois, lambda name: [_doi(name)])
        # An arXiv DOI needs no second try, since the paper's arXiv id is asked for by its landing page.
        settled = {name: by_doi.get(name) for name in dois if name in by_doi or name.startswith("ARXIV_DOI:")}
        yield settled
        others = [name for name in filterable if name not in settled]
        by_page = self._find("locations.landing_page_url", others, _landing_pages)
        yield {name: by_page.get(name) for name in others}
        for name in sorted(set(ids) - set(filterable)):
            yield {name: self._look_up(name)}

    def _find(self, field: str, ids: list[str], values_of: Callable[[str], list[str]]) -> dict[str, Work]:
        """Return the work of each id whose values the field holds. Of several, the most cited is used."""
        names = {value.lower(): name for name in ids for value in values_of(name)}
        found: dict[str, Work] = {}
        for values in _filter_batches([value for name in ids for value in values_of(name)]):
            params = {"filter": f"{field}:{'|'.join(values)}"} | WORK_PARAMS | _LISTING_PARAMS
            for value, work in self._client.request("/works", partial(_read_works, field), params):
                name = names.get(value)
                if name and (name not in found or work.citation_count > found[name].citation_count):
                    found[name] = work
        return found

    def _look_up(self, name: str) -> Work | None:
        """Return the work with this one id, or None if OpenAlex has none."""
        try:
            return self._client.request(f"/works/doi:{quote(_doi(name))}", read_work, WORK_PARAMS)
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
    """Return the DOI for an id such as "DOI:10.1/x" or "ARXIV_DOI:2004.07180"."""
    kind, _, value = name.partition(":")
    return value if kind == "DOI" else f"10.48550/arxiv.{value}"


def _landing_pages(name: str) -> list[str]:
    """Return the addresses under which a work may list the paper with this arXiv id or DOI."""
    kind, _, value = name.partition(":")
    if kind == "ARXIV":
        return [f"http://arxiv.org/abs/{value}", f"https://arxiv.org/abs/{value}"]
    return [f"https://doi.org/{value}"]


def _filter_batches(values: list[str]) -> list[list[str]]:
    """Split a filter's values into batches that each fit into one request."""
    batches: list[list[str]] = [[]]
    for value in values:
        filter_bytes = len(quote("|".join([*batches[-1], value]), safe=""))
        if len(batches[-1]) == BATCH_SIZE or filter_bytes > MAX_FILTER_BYTES:
            batches.append([])
        batches[-1].append(value)
    return list(filter(None, batches))


def id_from_url(url: str) -> str:
    """Return "W123" for "https://openalex.org/W123"."""
    return url.rpartition("/")[2]


def _work(result: dict[str, Any]) -> Work:
    return Work(id_from_url(result["id"]), result["cited_by_count"], result["title"] or "")


def read_work(reply: Reply) -> Work:
    return _work(json.loads(read_body(reply)))


def _read_works(field: str, reply: Reply) -> list[tuple[str, Work]]:
    """Return each of a listing's works with its DOI, or once with each of its landing pages."""
    pairs = []
    for result in json.loads(read_body(reply))["results"]:
        if field == "doi":
            values = [(result["doi"] or "").removeprefix("https://doi.org/")]
        else:
            values = [location["landing_page_url"] or "" for location in result["locations"]]
        pairs += [(value.lower(), _work(result)) for value in values]
    return pairs


def _read_page(
    works: set[str], n_received: int, reply: Reply
) -> tuple[list[tuple[str, list[str]]], str | None]:
    """Return each citer with the ids that it cites among `works`, and the next page's cursor, if any."""
    page = json.loads(read_body(reply))
    rows = []
    for result in page["results"]:
        name = canonical_id(result["doi"]) if result["doi"] else f"openalex:{id_from_url(result['id'])}"
        cited = sorted(works.intersection(map(id_from_url, result["referenced_works"] or [])))
        rows.append((encode_citer(result["publication_date"], result["publication_year"], name), cited))
    return next_cursor(page, n_received, lambda cursor: (rows, cursor))


def next_cursor(page: dict[str, Any], n_received: int, answer: Callable[[str | None], T]) -> T:
    """Return the `answer` for the next page's cursor, or for None at the end. An early end is suspect."""
    cursor, n_rows = page["meta"]["next_cursor"], len(page["results"])
    if n_received + n_rows >= page["meta"]["count"]:
        return answer(cursor if n_rows == BATCH_SIZE else None)
    if cursor and not n_rows:
        raise FailedError("an empty page before the end")
    if not cursor:
        raise SuspectReplyError("the list ends early", answer(None))
    return answer(cursor)
