"""Resolve papers and fetch their citations through the Semantic Scholar API.

A "work" is the service's record of a paper, and a "citer" is a paper that cites it. The batch endpoint gives
many works with their citers nested inside, but silently truncates long replies. Whatever a batch cannot hold
is paged through work by work. Paging has a limit too, beyond which the citers are split by date.
"""

import json
from collections.abc import Iterator
from datetime import date, timedelta
from functools import partial
from typing import Any

from citelens.sources.citations.works import Work, encode_citer
from citelens.sources.web.cache import Downloads
from citelens.sources.web.client import Reply, read_body
from citelens.sources.web.errors import FailedError, SuspectReplyError

MAX_BATCH_IDS = 500
MAX_BATCH_CITATIONS = 9000  # This is below the silent cap of 9,999, since counts grow between requests.
PAGE_SIZE = 1000  # This is also the most that a nested list is known to hold.
PAGING_LIMIT = 9999  # A page's offset plus its limit may be at most this.
_FIELDS = ("paperId", "externalIds", "publicationDate", "year")


class SemanticScholar:
    """A client for Semantic Scholar. Pages cached before the Unix time `since` are fetched again."""

    ID_KINDS = ("ARXIV", "DOI", "ACL")

    def __init__(self, downloads: Downloads, since: float) -> None:
        self._downloads = downloads
        self._since = since
        self._client = downloads.client("semantic_scholar")

    def id_batches(self, ids: list[str]) -> list[list[str]]:
        """Split ids such as "DOI:10.1/x" into batches that each fit into one request."""
        return [ids[start : start + MAX_BATCH_IDS] for start in range(0, len(ids), MAX_BATCH_IDS)]

    def resolve(self, ids: list[str]) -> Iterator[dict[str, Work | None]]:
        """Yield one dict with the work of each id, or None where the service does not know the id."""

        def read(reply: Reply) -> dict[str, Work | None]:
            papers = read_papers(len(ids), reply)
            works = (paper and Work(paper["paperId"], paper["citationCount"] or 0) for paper in papers)
            return dict(zip(ids, works, strict=True))

        yield self._client.request(
            "/paper/batch", read, {"fields": "citationCount"}, {"ids": ids}, accept_statuses=[400]
        )

    def work_batches(self, works: list[Work]) -> list[list[Work]]:
        """Pack the works into batches whose citers should fit into one reply. A much cited one is alone."""
        batches: list[list[Work]] = [[]]
        for work in sorted(works, key=lambda work: (work.citation_count, work.id)):
            n_citations = sum(other.citation_count for other in batches[-1]) + work.citation_count
            if (
                work.citation_count > PAGE_SIZE
                or len(batches[-1]) == MAX_BATCH_IDS
                or n_citations > MAX_BATCH_CITATIONS
            ):
                batches.append([])
            batches[-1].append(work)
        return list(filter(None, batches))

    def citers(self, works: list[Work]) -> Iterator[dict[str, list[str]]]:
        """Yield the encoded citers by work id, in parts that can each be cached before the next request."""
        if works[0].citation_count > PAGE_SIZE:
            yield {works[0].id: self._all_citers(works[0])}
            return
        fields = ",".join(["citationCount", *(f"citations.{name}" for name in _FIELDS)])
        ids = {"ids": [work.id for work in works]}
        read = partial(_read_batch, works)
        nested = self._client.request(
            "/paper/batch", read, {"fields": fields}, ids, accept_statuses=[400, 413, 504]
        )
        complete = _complete_lists(nested)
        yield complete
        rest = [work for work in works if work.id not in complete]
        if len(rest) == 1 or (nested and not complete):
            for work in rest:
                n_nested = len(nested[work.id][0]) if work.id in nested else None
                yield {work.id: self._all_citers(work, n_nested)}
        elif rest:  # The reply was too large or truncated. Smaller batches cost less than paging each work.
            yield from self.citers(rest[: len(rest) // 2])
            yield from self.citers(rest[len(rest) // 2 :])

    def _all_citers(self, work: Work, n_nested: int | None = None) -> list[str]:
        """Page through one work's citers.

        Stated counts can be too high. So a list that is short of the count is accepted at once if it has
        `n_nested` citers, as many as a batch gave.
        """
        citers = None
        if work.citation_count <= PAGING_LIMIT:
            citers = self._citers_between(work, None, n_nested=n_nested)
        if citers is None:
            # The range is fixed, so that a resumed crawl splits it at the same dates and finds its pages.
            citers = self._bisect(work, date(1900, 1, 1), date(2155, 12, 31))
        return citers

    def _bisect(self, work: Work, first: date, last: date) -> list[str]:
        """Return the citers between two days, halving the range until paging can reach them all."""
        citers = self._citers_between(work, f"{first}:{last}", truncate=first == last)
        if citers is not None:
            return citers
        middle = first + (last - first) // 2
        return self._bisect(work, first, middle) + self._bisect(work, middle + timedelta(1), last)

    def _citers_between(
        self, work: Work, dates: str | None, truncate: bool = False, n_nested: int | None = None
    ) -> list[str] | None:
        """Return the citers within `dates`, given as "first:last", or all of them if it is None.

        If paging cannot reach them all, return None, or with `truncate` as many as it can reach.
        """

        def page(offset: int, limit: int, n_expected: int) -> tuple[list[str], int | None]:
            params = {"fields": ",".join(_FIELDS), "offset": offset, "limit": limit}
            if dates:
                params["publicationDateOrYear"] = dates
            read = partial(_read_page, offset, n_expected, n_nested)
            path = f"/paper/{work.id}/citations"
            return self._downloads.page("semantic_scholar", path, read, params, self._since).value

        if dates and not truncate:
            _, beyond_limit = page(PAGING_LIMIT - 1, 1, 0)  # One request shows whether there are too many.
            if beyond_limit:
                return None
        citers: list[str] = []
        offset: int | None = 0
        while offset is not None and offset < PAGING_LIMIT:
            limit = min(PAGE_SIZE, PAGING_LIMIT - offset)
            rows, offset = page(offset, limit, n_expected=0 if dates else work.citation_count)
            citers += rows
        return citers if offset is None or truncate else None


def _is_short(length: int, count: int) -> bool:
    """Return whether a list lacks more citers than the few by which a stated count is often too high."""
    return count - length > max(2, 0.02 * count)


def _complete_lists(nested: dict[str, tuple[list[str], int]]) -> dict[str, list[str]]:
    """Return the lists of a batch that were not truncated.

    Truncation cuts the end of a reply. So a list that nearly reaches its count is whole if the reply goes on
    to serve other citers, or if it ends with this list.
    """
    n_uncut = max((position for position, (citers, _) in enumerate(nested.values()) if citers), default=-1)
    if n_uncut == len(nested) - 1:
        n_uncut += 1
    return {
        work_id: citers
        for position, (work_id, (citers, count)) in enumerate(nested.items())
        if len(citers) >= count or (position < n_uncut and not _is_short(len(citers), count))
    }


def _expect_list(answer: Any) -> list[Any]:
    if not isinstance(answer, list):
        raise FailedError(f"an error in place of the papers ({answer!s:.120})")
    return answer


def read_papers(n_ids: int, reply: Reply) -> list[Any]:
    """Return a batch's paper for each of its ids, or None where the service does not know the id."""
    answer = json.loads(read_body(reply))
    if reply.status_code == 400 and "No valid paper ids" in str(answer):
        return [None] * n_ids
    if len(_expect_list(answer)) != n_ids:
        raise FailedError(f"{len(answer)} papers in place of {n_ids}")
    return answer


def _read_batch(works: list[Work], reply: Reply) -> dict[str, tuple[list[str], int]]:
    """Return each work's citers and their stated number. The dict is empty if the batch was too large."""
    if reply.status_code != 200:
        return {}
    return {
        work.id: (list(map(_citer, paper["citations"] or [])), paper["citationCount"])
        for work, paper in zip(works, _expect_list(json.loads(read_body(reply))), strict=True)
        if paper
    }


def _read_page(
    offset: int, n_expected: int, n_nested: int | None, reply: Reply
) -> tuple[list[str], int | None]:
    """Return a page's citers and the next page's offset, if any. A list that ends early is suspect."""
    page = json.loads(read_body(reply))
    if "error" in page or "offset" not in page:
        raise FailedError(f"an error in place of the citations ({page!s:.120})")
    rows = [_citer(row["citingPaper"]) for row in page.get("data") or []]
    if "next" in page:
        if not rows:
            raise FailedError("an empty page before the end")
        return rows, offset + len(rows)
    length = offset + len(rows)
    is_short = _is_short(length, n_expected) and length != n_nested if length else n_expected > 0
    is_empty_midway = not rows and 0 < offset < PAGING_LIMIT - 1
    if is_short or is_empty_midway:
        raise SuspectReplyError("the list ends early", (rows, None))
    return rows, None


def _citer(paper: dict[str, Any]) -> str:
    """Encode a citing paper with its public ids, or with the service's id if it has none."""
    ids = [(paper.get("externalIds") or {}).get(name) for name in ("ArXiv", "ACL", "DOI")]
    if not any(ids) and paper.get("paperId"):
        ids = [f"s2:{paper['paperId']}"]
    return encode_citer(paper.get("publicationDate"), paper.get("year"), *ids)
