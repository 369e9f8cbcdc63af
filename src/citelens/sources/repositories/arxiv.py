"""arXiv papers. The listing describes each paper's latest version, so its fields come from the query API."""

from functools import partial
from typing import Any

from lxml import etree

from citelens.config.corpora import Arxiv
from citelens.io.progress import track
from citelens.sources.crawl_report import CrawlReport
from citelens.sources.repositories.arxiv_listing import Record, list_records
from citelens.sources.repositories.texts import Listed, Route, first_text, lose
from citelens.sources.web.cache import Downloads, Ledger
from citelens.sources.web.client import Reply, body
from citelens.sources.web.errors import FailedError

IDS_AT_ONCE = 100


def list_papers(downloads: Downloads, settings: Arxiv, tally: CrawlReport) -> list[Listed]:
    records = list_records(downloads, settings)
    latest = settings.text == "ar5iv"
    names = [f"{record.id}v{record.versions if latest else 1}" for record in records]
    fields, losses = describe(downloads, names)
    papers = []
    for record, name in zip(records, names, strict=True):
        known = {"month": record.month, "arxiv": record.id, "doi": record.doi}
        if latest and record.versions > 1:  # ar5iv's text is at most as new as the latest version.
            known["version_month"] = record.latest_month
        if name in fields:
            text = partial(first_text, downloads, record.id, record.month, routes(record, settings.text))
            papers.append(Listed(record.id, known | fields[name].value, text))
        else:
            papers.append(Listed(record.id, known, partial(lose, FailedError(losses[name]))))
    return papers


def routes(record: Record, text: str) -> list[Route]:
    if text == "ar5iv":  # it holds one version of a paper, and does not say which
        return [Route("ar5iv", f"/html/{record.id}", "html", 1 if record.versions == 1 else None)]
    return [
        Route("arxiv", f"/{kind}/{record.id}v1", kind, 1) for kind in ("html", "pdf") if text in ("v1", kind)
    ]


def describe(downloads: Downloads, names: list[str]) -> tuple[Ledger, dict[str, str]]:
    """Title, abstract and authors by versioned id, and the reasons for those that did not come."""
    fields, tally = Ledger(downloads.folder / "fields"), CrawlReport("arXiv")
    new = [name for name in names if name not in fields]
    starts = range(0, len(new), IDS_AT_ONCE)
    for start in track(starts, "batches of titles", len(starts)):
        batch = new[start : start + IDS_AT_ONCE]
        with tally.trying(*batch):
            while batch := [name for name in batch if name not in fields]:  # a page may come short
                params = {"id_list": ",".join(batch), "max_results": len(batch)}
                fields.add(downloads.client("arxiv_api").ask("", partial(_read, batch), params))
    return fields, tally.unavailable | tally.failed


def _read(asked: list[str], reply: Reply) -> dict[str, dict[str, Any]]:
    found = {}
    for entry in etree.fromstring(body(reply), etree.XMLParser(resolve_entities=False)).iterfind("{*}entry"):
        name = entry.findtext("{*}id").partition("/abs/")[2]
        if not name:
            raise FailedError(f"an error in place of the entries ({entry.findtext('{*}summary')})")
        if name in asked:
            found[name] = {
                "title": entry.findtext("{*}title"),
                "abstract": entry.findtext("{*}summary"),
                "authors": [author.text for author in entry.iterfind("{*}author/{*}name")],
            }
    if not found:
        raise FailedError("an empty page")
    return found
