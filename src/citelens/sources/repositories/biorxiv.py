"""bioRxiv preprints at version 1. The API is listed month by month, so that new dates cost only new pages."""

import json
from calendar import monthrange
from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any
from urllib.parse import quote, urlsplit

from citelens.config.corpora import Biorxiv
from citelens.errors import CitelensError
from citelens.io.progress import track
from citelens.sources.crawl_report import CrawlReport
from citelens.sources.repositories.meca import Archives
from citelens.sources.repositories.texts import Listed, Route, first_text, lose
from citelens.sources.web.cache import Downloads, settled
from citelens.sources.web.client import Reply, body
from citelens.sources.web.errors import DoubtfulError, FailedError, UnavailableError
from citelens.text.months import format_month, parse_month, this_month

FIRST_MONTH = parse_month("2013-11")
_KEPT = ("doi", "title", "authors", "date", "version", "category", "jatsxml", "abstract", "published")


def list_papers(downloads: Downloads, settings: Biorxiv, tally: CrawlReport) -> list[Listed]:
    last = min(parse_month(settings.until), this_month())
    months = range(max(FIRST_MONTH, parse_month(settings.since)), last + 1)
    listings = list(product(settings.categories or [""], months))
    rows = {}
    for category, month in track(listings, "months listed", len(listings)):
        for row in _rows(downloads, category, month, tally):
            wanted = category in ("", row["category"].lower()) and row["date"][:7] == format_month(month)
            if wanted and str(row["version"]) == "1":
                rows[row["doi"]] = row
    for category in set(settings.categories) - {row["category"].lower() for row in rows.values()}:
        raise CitelensError(
            f"bioRxiv lists no paper in '{category}' from {settings.since} to {settings.until}. "
            "Check the category's spelling and the dates."
        )
    archives = Archives(downloads, settings.meca) if settings.meca else None
    papers = []
    for doi, row in sorted(rows.items()):
        month = row["date"][:7]
        if archives:
            text = partial(archives.text, doi, month)
        elif settings.text == "html":
            route = Route("biorxiv", f"/content/{quote(doi)}v1.full", "html", 1)
            text = partial(first_text, downloads, doi, month, [route])
        elif path := urlsplit(row["jatsxml"] or "").path.lstrip(
            "/"
        ):  # the host is ours to choose, not the reply's
            text = partial(first_text, downloads, doi, month, [Route("biorxiv", f"/{path}", "xml", 1)])
        else:
            text = partial(lose, UnavailableError("the listing gives no JATS address"))
        fields = {name: row[name] for name in ("title", "abstract", "doi")}
        authors = row["authors"].split(";")
        papers.append(
            Listed(doi, fields | {"month": month, "authors": authors, "published": row["published"]}, text)
        )
    return papers


def _rows(downloads: Downloads, category: str, month: int, tally: CrawlReport) -> Iterator[dict[str, Any]]:
    spelled, days = format_month(month), monthrange(month // 12, month % 12 + 1)[1]
    params = {"category": category.replace(" ", "_")} if category else {}
    cursor, total, since = 0, 1, settled(month)
    while cursor < total:
        path = f"/details/biorxiv/{spelled}-01/{spelled}-{days}/{cursor}/json"
        since, (rows, stated) = downloads.page("biorxiv_api", path, _read, params, since)
        if not rows:
            if cursor:
                tally.notes.append(
                    f"{spelled} {category}: bioRxiv announced {total} rows and served {cursor}."
                )
            return
        yield from rows
        cursor, total = cursor + len(rows), stated  # pages are of no fixed size


def _read(reply: Reply) -> tuple[list[dict[str, Any]], int]:
    page = json.loads(body(reply))
    message = page["messages"][0]
    if message["status"] == "no posts found":
        raise DoubtfulError("no posts found", ([], 0))
    if message["status"] != "ok" or not page["collection"]:
        raise FailedError(f"an empty page with status '{message['status']}'")
    return [{name: row.get(name) or "" for name in _KEPT} for row in page["collection"]], int(
        message["total"]
    )
