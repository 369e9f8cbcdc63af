"""List bioRxiv's preprints at version 1, each with the way to get its full text.

The API is listed month by month, so that a longer period costs only the new months' pages. A month is the
integer `12 * year + month - 1`.
"""

import json
from calendar import monthrange
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import Any
from urllib.parse import quote, urlsplit

from citelens.config.corpora import Biorxiv
from citelens.errors import CitelensError
from citelens.io.progress import track
from citelens.sources.crawl_report import CrawlReport
from citelens.sources.repositories.biorxiv_markup import plain_text
from citelens.sources.repositories.meca import MecaArchives
from citelens.sources.repositories.texts import FullText, ListedPaper, Route, fetch_text, raise_error
from citelens.sources.web.cache import Downloads, listing_valid_since
from citelens.sources.web.client import Reply, read_body
from citelens.sources.web.errors import FailedError, SuspectReplyError, UnavailableError
from citelens.text.months import format_month, parse_month, this_month

FIRST_MONTH = parse_month("2013-11")  # bioRxiv opened in this month.
_CACHED_FIELDS = (
    "doi",
    "title",
    "authors",
    "date",
    "version",
    "category",
    "jatsxml",
    "abstract",
    "published",
)


def list_papers(downloads: Downloads, settings: Biorxiv, report: CrawlReport) -> list[ListedPaper]:
    """Return the preprints that were first posted in the settings' period and categories, by DOI."""
    last = min(parse_month(settings.until), this_month())
    months = range(max(FIRST_MONTH, parse_month(settings.since)), last + 1)
    listings = list(product(settings.categories or [""], months))
    rows = {}
    for category, month in track(listings, "months listed", len(listings)):
        for row in _list_month(downloads, category, month, report):
            wanted = category in ("", row["category"].lower()) and row["date"][:7] == format_month(month)
            if wanted and str(row["version"]) == "1":
                rows[row["doi"]] = row
    empty_categories = set(settings.categories) - {row["category"].lower() for row in rows.values()}
    if empty_categories:
        raise CitelensError(
            f"bioRxiv lists no paper in '{min(empty_categories)}' from {settings.since} to {settings.until}. "
            "Check the category's spelling and the dates."
        )
    archives = MecaArchives(downloads, settings.meca) if settings.meca else None
    papers = []
    for doi, row in sorted(rows.items()):
        month = row["date"][:7]
        text = partial(archives.text, doi, month) if archives else _downloader(downloads, row, settings.text)
        # `published` is the DOI of the journal's version.
        metadata = {"doi": doi, "month": month, "published": row["published"]}
        # The text has better values for these. The API gives authors' initials only, and drops apostrophes.
        fallback = {
            "title": plain_text(row["title"]),
            "abstract": plain_text(row["abstract"]),
            "authors": row["authors"].split(";"),
        }
        papers.append(ListedPaper(doi, metadata, text, fallback))
    return papers


def _downloader(downloads: Downloads, row: dict[str, Any], text_format: str) -> Callable[[], FullText]:
    """Return a function that downloads a listed paper, as HTML or as JATS XML."""
    doi = row["doi"]
    if text_format == "html":
        route = Route("biorxiv", f"/content/{quote(doi)}v1.full", "html", version=1)
    else:
        # Only the path is taken from the listing, so that a reply cannot choose the host.
        path = urlsplit(row["jatsxml"] or "").path.lstrip("/")
        if not path:
            return partial(raise_error, UnavailableError("the listing gives no JATS address"))
        route = Route("biorxiv", f"/{path}", "xml", version=1)
    return partial(fetch_text, downloads, doi, row["date"][:7], [route])


def _list_month(
    downloads: Downloads, category: str, month: int, report: CrawlReport
) -> Iterator[dict[str, Any]]:
    """Yield the API's row for each version posted in the month. An empty category means all of them."""
    year_month = format_month(month)
    _, n_days = monthrange(month // 12, month % 12 + 1)
    params = {"category": category.replace(" ", "_")} if category else {}
    cursor = 0
    total = 1  # The first page states the real number of rows.
    since = listing_valid_since(month)
    while cursor < total:
        path = f"/details/biorxiv/{year_month}-01/{year_month}-{n_days}/{cursor}/json"
        # Each page's time becomes `since`, so that no page is older than the one before it.
        since, (rows, stated_total) = downloads.page("biorxiv_api", path, read_page, params, since)
        if not rows:
            if cursor:
                report.notes.append(
                    f"{year_month} {category}: bioRxiv announced {total} rows and served {cursor}."
                )
            return
        yield from rows
        cursor += len(rows)  # Pages have no fixed size.
        total = stated_total


def read_page(reply: Reply) -> tuple[list[dict[str, Any]], int]:
    """Return a page's rows, and the stated number of rows in the whole listing."""
    page = json.loads(read_body(reply))
    message = page["messages"][0]
    if message["status"] == "no posts found":
        raise SuspectReplyError("no posts found", ([], 0))
    if message["status"] != "ok" or not page["collection"]:
        raise FailedError(f"an empty page with status '{message['status']}'")
    rows = [{name: row.get(name) or "" for name in _CACHED_FIELDS} for row in page["collection"]]
    return rows, int(message["total"])
