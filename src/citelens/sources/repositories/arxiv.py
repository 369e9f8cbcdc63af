"""List arXiv papers with their metadata, each with the way to get its full text.

A forecast should read a paper as it first appeared, so version 1 is fetched. The exception is ar5iv, a site
with an HTML rendering of one unspecified version. arXiv's category listing describes only the latest version,
so titles, abstracts and authors come from its query API, which can be asked for any version.
"""

from functools import partial
from typing import Any

from lxml import etree

from citelens.config.corpora import Arxiv
from citelens.io.progress import track
from citelens.sources.crawl_report import CrawlReport
from citelens.sources.repositories.arxiv_listing import ArxivRecord, list_records
from citelens.sources.repositories.texts import ListedPaper, Route, fetch_text, raise_error
from citelens.sources.web.cache import BatchCache, Downloads
from citelens.sources.web.client import Reply, read_body
from citelens.sources.web.errors import FailedError

MAX_BATCH_IDS = 100


def list_papers(downloads: Downloads, settings: Arxiv, report: CrawlReport) -> list[ListedPaper]:
    """Return the papers that were first submitted in the settings' period and categories, by id."""
    records = list_records(downloads, settings)
    uses_latest = settings.text == "ar5iv"
    versioned_ids = [f"{record.id}v{record.versions if uses_latest else 1}" for record in records]
    fields, losses = fetch_metadata(downloads, versioned_ids)
    papers = []
    for record, name in zip(records, versioned_ids, strict=True):
        metadata = {"month": record.month, "arxiv": record.id, "doi": record.doi}
        if uses_latest and record.versions > 1:  # ar5iv's text is at most as new as the latest version.
            metadata["version_month"] = record.latest_month
        if name in fields:
            text = partial(fetch_text, downloads, record.id, record.month, text_routes(record, settings.text))
            papers.append(ListedPaper(record.id, metadata | fields[name].value, text))
        else:
            papers.append(ListedPaper(record.id, metadata, partial(raise_error, FailedError(losses[name]))))
    return papers


def text_routes(record: ArxivRecord, text: str) -> list[Route]:
    """Return where to try downloading the paper, in order.

    `text` is "ar5iv", "html", "pdf", or "v1" for HTML and then PDF.
    """
    if text == "ar5iv":  # It holds one version of a paper, and does not say which.
        return [Route("ar5iv", f"/html/{record.id}", "html", 1 if record.versions == 1 else None)]
    formats = [name for name in ("html", "pdf") if text in ("v1", name)]
    return [Route("arxiv", f"/{name}/{record.id}v1", name, version=1) for name in formats]


def fetch_metadata(downloads: Downloads, versioned_ids: list[str]) -> tuple[BatchCache, dict[str, str]]:
    """Fetch the title, abstract and authors for ids such as "2004.07180v1".

    Return the cache that holds them by id, and the reason for each id that could not be fetched.
    """
    fields = BatchCache(downloads.folder / "fields")
    report = CrawlReport("arXiv")
    new = [name for name in versioned_ids if name not in fields]
    starts = range(0, len(new), MAX_BATCH_IDS)
    for start in track(starts, "batches of titles", len(starts)):
        batch = new[start : start + MAX_BATCH_IDS]
        with report.record_errors(*batch):
            while batch := [name for name in batch if name not in fields]:  # A reply may lack some.
                params = {"id_list": ",".join(batch), "max_results": len(batch)}
                fields.add(downloads.client("arxiv_api").request("", partial(_read_entries, batch), params))
    return fields, report.unavailable | report.failed


def _read_entries(asked: list[str], reply: Reply) -> dict[str, dict[str, Any]]:
    """Return the title, abstract and authors of the requested papers in an Atom feed, by versioned id."""
    found = {}
    for entry in etree.fromstring(read_body(reply), etree.XMLParser(resolve_entities=False)).iterfind(
        "{*}entry"
    ):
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
