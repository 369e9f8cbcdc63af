"""Semantic Scholar: nested citations in packed batches, and paging for whatever a batch cannot hold."""

import json
from collections.abc import Iterator
from datetime import date, timedelta
from functools import partial
from typing import Any

from citelens.sources.citations.citers import Work, citer
from citelens.sources.web.cache import Downloads
from citelens.sources.web.client import Reply, body
from citelens.sources.web.errors import DoubtfulError, FailedError

IDS_AT_ONCE = 500
BATCH_CITATIONS = 9000  # below the silent cap of 9,999, since counts grow between requests
PAGE = 1000  # also the most that a nested list is known to hold
CEILING = 9999  # of offset + limit
_FIELDS = ("paperId", "externalIds", "publicationDate", "year")


class SemanticScholar:
    ID_KINDS = ("ARXIV", "DOI", "ACL")

    def __init__(self, downloads: Downloads, since: float) -> None:
        self._downloads, self._since = downloads, since
        self._client = downloads.client("semantic_scholar")

    def id_batches(self, ids: list[str]) -> list[list[str]]:
        return [ids[start : start + IDS_AT_ONCE] for start in range(0, len(ids), IDS_AT_ONCE)]

    def resolve(self, ids: list[str]) -> Iterator[dict[str, Work | None]]:
        def read(reply: Reply) -> dict[str, Work | None]:
            answer = json.loads(body(reply))
            unknown = reply.status_code == 400 and "No valid paper ids" in str(answer)
            papers = _array([None] * len(ids) if unknown else answer)
            works = (paper and Work(paper["paperId"], paper["citationCount"] or 0) for paper in papers)
            return dict(zip(ids, works, strict=True))

        yield self._client.ask("/paper/batch", read, {"fields": "citationCount"}, {"ids": ids}, own=[400])

    def work_batches(self, works: list[Work]) -> list[list[Work]]:
        batches: list[list[Work]] = [[]]
        for work in sorted(works, key=lambda work: (work.expected, work.id)):
            held = sum(other.expected for other in batches[-1]) + work.expected
            if work.expected > PAGE or len(batches[-1]) == IDS_AT_ONCE or held > BATCH_CITATIONS:
                batches.append([])
            batches[-1].append(work)
        return list(filter(None, batches))

    def citers(self, works: list[Work]) -> Iterator[dict[str, list[str]]]:
        """Yield answers as they come, so that each can be stored before the next request."""
        if works[0].expected > PAGE:
            yield {works[0].id: self._paged(works[0])}
            return
        fields = ",".join(["citationCount", *(f"citations.{name}" for name in _FIELDS)])
        ids = {"ids": [work.id for work in works]}
        read = partial(_nested, works)
        lists = self._client.ask("/paper/batch", read, {"fields": fields}, ids, own=[400, 413, 504])
        whole = {name: citers for name, (citers, count) in lists.items() if len(citers) >= count}
        yield whole
        rest = [work for work in works if work.id not in whole]
        if len(rest) == 1 or (lists and not whole):
            for work in rest:
                yield {work.id: self._paged(work, len(lists[work.id][0]) if work.id in lists else None)}
        elif rest:  # too large a reply, or lists cut short: smaller batches cost less than paging each paper
            yield from self.citers(rest[: len(rest) // 2])
            yield from self.citers(rest[len(rest) // 2 :])

    def _paged(self, work: Work, nested: int | None = None) -> list[str]:
        """Counts can be too high, so a list that is as long as its `nested` form is not doubted."""
        citers = self._window(work, None, nested=nested) if work.expected <= CEILING else None
        if citers is None:  # a fixed range, so that a resumed crawl cuts it at the same places
            citers = self._bisect(work, date(1900, 1, 1), date(2155, 12, 31))
        return citers

    def _bisect(self, work: Work, first: date, last: date) -> list[str]:
        citers = self._window(work, f"{first}:{last}", cut=first == last)
        if citers is not None:
            return citers
        middle = first + (last - first) // 2
        return self._bisect(work, first, middle) + self._bisect(work, middle + timedelta(1), last)

    def _window(
        self, work: Work, dates: str | None, cut: bool = False, nested: int | None = None
    ) -> list[str] | None:
        """The citers within the dates, or nothing if paging cannot reach them all and may not `cut` them."""

        def page(offset: int, limit: int, due: int) -> tuple[list[str], int | None]:
            params = {"fields": ",".join(_FIELDS), "offset": offset, "limit": limit}
            params |= {"publicationDateOrYear": dates} if dates else {}
            read, path = partial(_page, offset, due, nested), f"/paper/{work.id}/citations"
            return self._downloads.page("semantic_scholar", path, read, params, self._since).value

        if dates and not cut and page(CEILING - 1, 1, 0)[1]:  # one request shows that the window is too full
            return None
        citers: list[str] = []
        offset: int | None = 0
        while offset is not None and offset < CEILING:
            rows, offset = page(offset, min(PAGE, CEILING - offset), 0 if dates else work.expected)
            citers += rows
        return citers if offset is None or cut else None


def _array(answer: Any) -> list[Any]:
    if not isinstance(answer, list):
        raise FailedError(f"an error in place of the papers ({answer!s:.120})")
    return answer


def _nested(works: list[Work], reply: Reply) -> dict[str, tuple[list[str], int]]:
    """Each work's citers and their stated number. Nothing, if the batch was too large."""
    if reply.status_code != 200:
        return {}
    return {
        work.id: (list(map(_citer, paper["citations"] or [])), paper["citationCount"])
        for work, paper in zip(works, _array(json.loads(body(reply))), strict=True)
        if paper
    }


def _page(offset: int, due: int, nested: int | None, reply: Reply) -> tuple[list[str], int | None]:
    page = json.loads(body(reply))
    if "error" in page or "offset" not in page:
        raise FailedError(f"an error in place of the citations ({page!s:.120})")
    rows = [_citer(row["citingPaper"]) for row in page.get("data") or []]
    if "next" in page:
        if not rows:
            raise FailedError("an empty page before the end")
        return rows, offset + len(rows)
    length = offset + len(rows)
    if (length < due and (length != nested or not length)) or (not rows and 0 < offset < CEILING - 1):
        raise DoubtfulError("the list ends early", (rows, None))
    return rows, None


def _citer(paper: dict[str, Any]) -> str:
    ids = [(paper.get("externalIds") or {}).get(name) for name in ("ArXiv", "ACL", "DOI")]
    own = paper.get("paperId") if not any(ids) else None
    return citer(paper.get("publicationDate"), paper.get("year"), *ids, own and f"s2:{own}")
