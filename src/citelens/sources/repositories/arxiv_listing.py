"""Which papers an arXiv category has, by OAI-PMH."""

from email.utils import parsedate_to_datetime
from itertools import count
from time import time
from typing import Any, NamedTuple

from lxml import etree

from citelens.config.corpora import Arxiv
from citelens.errors import CitelensError
from citelens.io.progress import track
from citelens.sources.web.cache import Downloads, settled
from citelens.sources.web.client import Reply, body
from citelens.sources.web.errors import DoubtfulError, FailedError
from citelens.text.months import parse_month

_OWN_GROUP = ("cs", "econ", "eess", "math", "q-bio", "q-fin", "stat")  # other archives are under physics
RESTARTS = 3


class Record(NamedTuple):
    id: str
    month: str  # of version 1
    versions: int
    doi: str | None  # of the publication
    latest_month: str | None = None  # of the latest version. A listing in an older cache lacks it


class _ExpiredError(Exception):
    pass


def list_records(downloads: Downloads, settings: Arxiv) -> list[Record]:
    found: dict[str, Record] = {}
    for category in settings.categories:
        since = settled(parse_month(settings.until))
        for _ in range(RESTARTS):
            try:
                records = _harvest(downloads, category, settings.since, since)
                break
            except _ExpiredError:
                since = time()
        else:
            raise FailedError(f"arXiv's OAI-PMH keeps refusing its own resumption tokens for {category}")
        own = {record.id: record for record in records if settings.since <= record.month <= settings.until}
        if not own:
            raise CitelensError(
                f"arXiv lists no paper in {category} from {settings.since} to {settings.until}. "
                "Check the category's spelling and the dates."
            )
        found |= own
    return sorted(found.values())


def _harvest(downloads: Downloads, category: str, first_month: str, since: float) -> list[Record]:
    archive = category.partition(".")[0]
    group = archive if archive in _OWN_GROUP else "physics"
    # The dates filter by last change. That is never before submission, so only `from` can be used.
    params = {
        "metadataPrefix": "arXivRaw",
        "set": f"{group}:{category.replace('.', ':')}",
        "from": f"{first_month}-01",
    }
    records, tokens = [], set()
    for _ in track(count(), f"pages of {category} listed"):
        # No page may be older than the one before it, or it would belong to another harvest.
        since, (rows, token) = downloads.page("arxiv_oai", "", _read, {"verb": "ListRecords"} | params, since)
        records += [Record(*row) for row in rows]
        if not token:
            break
        if token in tokens:
            raise _ExpiredError
        tokens.add(token)
        params = {"resumptionToken": token}
    return records


def _read(reply: Reply) -> tuple[list[Record], str]:
    root = etree.fromstring(body(reply), etree.XMLParser(resolve_entities=False))
    if (error := root.find("{*}error")) is not None:
        code, continued = error.get("code"), "resumptionToken=" in reply.url
        if code == "badResumptionToken" or (continued and code in ("noRecordsMatch", "badArgument")):
            raise _ExpiredError
        if code == "noRecordsMatch":
            raise DoubtfulError(code, ([], ""))
        raise FailedError(f"{code} ({error.text}); check the categories")
    if root.find("{*}ListRecords/{*}record") is None:
        raise FailedError("an empty page")
    token = root.findtext("{*}ListRecords/{*}resumptionToken", "").strip()
    return [_record(raw) for raw in root.iterfind(".//{*}arXivRaw")], token


def _record(raw: Any) -> Record:
    dates = {
        int(version.get("version")[1:]): version.findtext("{*}date") for version in raw.iterfind("{*}version")
    }
    doi = next(iter(raw.findtext("{*}doi", "").replace(",", " ").split()), None)
    first, latest = (f"{parsedate_to_datetime(dates[version]):%Y-%m}" for version in (min(dates), max(dates)))
    return Record(raw.findtext("{*}id").strip(), first, max(dates), doi, latest)
