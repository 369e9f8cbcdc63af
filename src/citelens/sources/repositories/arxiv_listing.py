"""List the papers of arXiv categories through OAI-PMH, arXiv's protocol for harvesting metadata.

A listing comes in pages, each with a resumption token that asks for the next. Pages are cached, so a stopped
harvest goes on, unless its token has expired by then. Months are strings, as in "2020-06".
"""

from email.utils import parsedate_to_datetime
from itertools import count
from time import time
from typing import Any, NamedTuple

from lxml import etree

from citelens.config.corpora import Arxiv
from citelens.errors import CitelensError
from citelens.io.progress import track
from citelens.sources.web.cache import Downloads, listing_valid_since
from citelens.sources.web.client import Reply, read_body
from citelens.sources.web.errors import FailedError, SuspectReplyError
from citelens.text.authors import split_authors
from citelens.text.latex import plain_text
from citelens.text.months import parse_month

# These archives are top-level sets in OAI-PMH. All others are under "physics".
_TOP_LEVEL_ARCHIVES = ("cs", "econ", "eess", "math", "q-bio", "q-fin", "stat")
FIRST_CHANGE_MONTH = "2005-10"  # arXiv refuses an earlier `from`.
MAX_HARVESTS = 3  # A category is harvested at most this many times if its tokens keep expiring.


class ArxivRecord(NamedTuple):
    """One paper of a listing. It is cached as a JSON list, so the order of the fields must not change."""

    id: str
    month: str  # This is the month of version 1.
    versions: int  # This is the number of the latest version.
    doi: str | None  # This is the DOI of the published paper.
    latest_month: str | None = None  # This is the month of the latest version. Older caches lack it.
    # These are the title, abstract and authors of the latest version. Older caches lack them.
    fields: dict[str, Any] | None = None


class ExpiredTokenError(Exception):
    """arXiv no longer accepts a resumption token, so the harvest must start again."""


def list_records(downloads: Downloads, settings: Arxiv) -> list[ArxivRecord]:
    """Return the papers that were first submitted in the settings' period and categories, by id."""
    found: dict[str, ArxivRecord] = {}
    for category in settings.categories:
        since = listing_valid_since(parse_month(settings.until))
        for _ in range(MAX_HARVESTS):
            try:
                records = _harvest(downloads, category, settings.since, since)
                break
            except ExpiredTokenError:
                since = time()  # This makes all cached pages stale.
        else:
            raise FailedError(f"arXiv's OAI-PMH keeps refusing its resumption tokens for {category}")
        in_period = {
            record.id: record for record in records if settings.since <= record.month <= settings.until
        }
        if not in_period:
            raise CitelensError(
                f"arXiv lists no paper in {category} from {settings.since} to {settings.until}. "
                "Check the category's spelling and the dates."
            )
        found |= in_period
    return [found[name] for name in sorted(found)]


def listing_params(category: str, first_day: str, last_day: str | None = None) -> dict[str, str]:
    """Return the parameters that list the category's papers whose last change was between these days."""
    archive = category.partition(".")[0]
    group = archive if archive in _TOP_LEVEL_ARCHIVES else "physics"
    params = {"metadataPrefix": "arXivRaw", "set": f"{group}:{category.replace('.', ':')}"}
    if first_day >= FIRST_CHANGE_MONTH:
        params["from"] = first_day
    if last_day:
        params["until"] = last_day
    return params


def _harvest(downloads: Downloads, category: str, first_month: str, since: float) -> list[ArxivRecord]:
    """Return the category's papers changed from `first_month` on. Pages cached before `since` are stale."""
    # The dates filter by last change. That is never before submission, so only `from` can be used.
    params = listing_params(category, f"{first_month}-01")
    records = []
    tokens = set()
    for _ in track(count(), f"pages of {category} listed"):
        # No page may be older than the one before it, or it would belong to another harvest.
        since, (rows, token) = downloads.page(
            "arxiv_oai", "", read_page, {"verb": "ListRecords"} | params, since
        )
        records += [ArxivRecord(*row) for row in rows]
        if not token:
            break
        if token in tokens:
            raise ExpiredTokenError
        tokens.add(token)
        params = {"resumptionToken": token}
    return records


def read_page(reply: Reply) -> tuple[list[ArxivRecord], str]:
    """Return a page's records and its resumption token, which is empty on the last page."""
    root = etree.fromstring(read_body(reply), etree.XMLParser(resolve_entities=False))
    if (error := root.find("{*}error")) is not None:
        code = error.get("code")
        continued = "resumptionToken=" in reply.url
        if code == "badResumptionToken" or (continued and code in ("noRecordsMatch", "badArgument")):
            raise ExpiredTokenError
        if code == "noRecordsMatch":
            raise SuspectReplyError(code, ([], ""))
        raise FailedError(f"{code} ({error.text}); check the categories")
    if root.find("{*}ListRecords/{*}record") is None:
        raise FailedError("an empty page")
    token = root.findtext("{*}ListRecords/{*}resumptionToken", "").strip()
    return [read_record(raw) for raw in root.iterfind(".//{*}arXivRaw")], token


def read_record(raw: Any) -> ArxivRecord:
    """Convert an arXivRaw XML element to a record."""
    dates = {
        int(version.get("version")[1:]): version.findtext("{*}date") for version in raw.iterfind("{*}version")
    }
    dois = raw.findtext("{*}doi", "").replace(",", " ").split()
    first, latest = min(dates), max(dates)
    return ArxivRecord(
        id=raw.findtext("{*}id").strip(),
        month=f"{parsedate_to_datetime(dates[first]):%Y-%m}",
        versions=latest,
        doi=dois[0] if dois else None,
        latest_month=f"{parsedate_to_datetime(dates[latest]):%Y-%m}",
        fields={
            "title": raw.findtext("{*}title", ""),
            "abstract": raw.findtext("{*}abstract", ""),
            "authors": split_authors(plain_text(" ".join(raw.findtext("{*}authors", "").split()))),
        },
    )
