"""OpenAlex: the citers of many works in one listing, told apart by their reference lists."""

import json
from collections.abc import Iterator
from functools import partial
from typing import Any
from urllib.parse import quote

from citelens.sources.citations.citers import Work, citer
from citelens.sources.web.cache import Downloads
from citelens.sources.web.client import Reply, body
from citelens.sources.web.errors import DoubtfulError, FailedError, UnavailableError
from citelens.text.identifiers import canonical_id

AT_ONCE = 100  # values in a filter, and results on a page
FILTER_BYTES = 3700  # the whole URL may have 4,094
_LISTING = {"per_page": AT_ONCE, "corpus": "all"}
_WORK = {"select": "id,doi,cited_by_count"}


class OpenAlex:
    ID_KINDS = ("ARXIV", "DOI")

    def __init__(self, downloads: Downloads, since: float) -> None:
        self._downloads, self._since = downloads, since
        self._client = downloads.client("openalex")

    def id_batches(self, ids: list[str]) -> list[list[str]]:
        batches: list[list[str]] = [[]]
        for name in ids:
            if (
                len(batches[-1]) == AT_ONCE
                or len(quote(_filter([*batches[-1], name]), safe="")) > FILTER_BYTES
            ):
                batches.append([])
            batches[-1].append(name)
        return list(filter(None, batches))

    def resolve(self, ids: list[str]) -> Iterator[dict[str, Work | None]]:
        def read(reply: Reply) -> dict[str, Work]:
            results = sorted(json.loads(body(reply))["results"], key=lambda result: result["cited_by_count"])
            return {canonical_id(result["doi"] or ""): _work(result) for result in results}

        plain = [name for name in ids if not set(name) & set(",|+!")]  # these are operators in a filter
        listed = (
            self._client.ask("/works", read, {"filter": _filter(plain)} | _WORK | _LISTING) if plain else {}
        )
        yield {name: work for name in ids if (work := listed.get(canonical_id(_doi(name))))}
        # A merged work is listed under its published DOI. Single look-ups follow the merge, and are free.
        for name in (name for name in ids if canonical_id(_doi(name)) not in listed):
            try:
                path = f"/works/doi:{quote(_doi(name))}"
                yield {name: self._client.ask(path, lambda reply: _work(json.loads(body(reply))), _WORK)}
            except UnavailableError:
                yield {name: None}

    def work_batches(self, works: list[Work]) -> list[list[Work]]:
        works = sorted(works)
        return [works[start : start + AT_ONCE] for start in range(0, len(works), AT_ONCE)]

    def citers(self, works: list[Work]) -> Iterator[dict[str, list[str]]]:
        found: dict[str, list[str]] = {work.id: [] for work in works}
        select = "id,doi,publication_date,publication_year,referenced_works"
        params = {"filter": f"cites:{'|'.join(found)}", "select": select} | _LISTING
        cursor, received, strays = "*", 0, False
        while cursor:
            read = partial(_page, set(found), received)
            rows, cursor = self._downloads.page(
                "openalex", "/works", read, params | {"cursor": cursor}, self._since
            ).value
            received += len(rows)
            for row, cited in rows:
                strays |= not cited
                for name in cited if len(works) > 1 else found:
                    found[name].append(row)
        # A citer whose references name none of the works cites one under an id from before a merge.
        short = [work for work in works if strays and len(works) > 1 and len(found[work.id]) < work.expected]
        yield {work.id: found[work.id] for work in works if work not in short}
        for work in short:
            yield from self.citers([work])


def _doi(name: str) -> str:
    kind, _, value = name.partition(":")
    return f"10.48550/arxiv.{value}" if kind == "ARXIV" else value


def _filter(ids: list[str]) -> str:
    return "doi:" + "|".join(map(_doi, ids))


def _short(url: str) -> str:
    return url.rpartition("/")[2]


def _work(result: dict[str, Any]) -> Work:
    return Work(_short(result["id"]), result["cited_by_count"])


def _page(works: set[str], received: int, reply: Reply) -> tuple[list[tuple[str, list[str]]], str | None]:
    page = json.loads(body(reply))
    rows = []
    for result in page["results"]:
        name = canonical_id(result["doi"]) if result["doi"] else f"openalex:{_short(result['id'])}"
        cited = sorted(works.intersection(map(_short, result["referenced_works"] or [])))
        rows.append((citer(result["publication_date"], result["publication_year"], name), cited))
    cursor = page["meta"]["next_cursor"]
    if received + len(rows) >= page["meta"]["count"]:
        return rows, cursor if len(rows) == AT_ONCE else None
    if cursor and not rows:
        raise FailedError("an empty page before the end")
    if not cursor:
        raise DoubtfulError("the list ends early", (rows, None))
    return rows, cursor
