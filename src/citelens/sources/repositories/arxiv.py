"""List arXiv papers with their metadata, each with the way to get its full text.

A forecast should read a paper as it first appeared, so version 1 is fetched. The exception is ar5iv, a site
with an HTML rendering of one unspecified version. arXiv's category listing describes only the latest version,
so a revised paper's title, abstract and authors come from the query API, which can be asked for any version.
That API throttles for hours at a time, and then those fields are read from the text of version 1.
"""

from functools import partial
from typing import Any

from lxml import etree

from citelens.config.corpora import Arxiv
from citelens.io.progress import track
from citelens.sources.crawl_report import CrawlReport
from citelens.sources.repositories.arxiv_listing import ArxivRecord, list_records
from citelens.sources.repositories.texts import ListedPaper, Route, fetch_text
from citelens.sources.web.cache import BatchCache, Downloads
from citelens.sources.web.client import Reply, read_body
from citelens.sources.web.errors import FailedError, ThrottledError, UnavailableError

MAX_BATCH_IDS = 100
MAX_FAILED_BATCHES = 2  # After this many in a row, the query API is not asked again in this crawl.


def list_papers(downloads: Downloads, settings: Arxiv, report: CrawlReport) -> list[ListedPaper]:
    """Return the papers that were first submitted in the settings' period and categories, by id."""
    records = list_records(downloads, settings)
    uses_latest = settings.text == "ar5iv"
    wanted = {record.id: f"{record.id}v{record.versions if uses_latest else 1}" for record in records}
    listed = {record.id: record.fields for record in records if uses_latest or record.versions == 1}
    fetched = fetch_metadata(downloads, [name for paper, name in wanted.items() if not listed.get(paper)])
    papers = []
    for record in records:
        metadata = {"month": record.month, "arxiv": record.id, "doi": record.doi}
        if uses_latest and record.versions > 1:  # ar5iv's text is at most as new as the latest version.
            metadata["version_month"] = record.latest_month
        metadata |= listed.get(record.id) or fetched.get(wanted[record.id], {})
        text = partial(fetch_text, downloads, record.id, record.month, text_routes(record, settings.text))
        papers.append(ListedPaper(record.id, metadata, text))
    if n_unanswered := sum("title" not in paper.metadata for paper in papers):
        report.notes.append(
            f"The query API gave nothing for {n_unanswered:,} revised papers, whose titles, abstracts and "
            "authors are read from their texts. `crawl --force` asks again."
        )
    return papers


def text_routes(record: ArxivRecord, text: str) -> list[Route]:
    """Return where to try downloading the paper, in order.

    `text` is "ar5iv", "html", "pdf", "v1" for HTML and then PDF, or "bucket" for the bucket's PDF first.
    """
    if text == "ar5iv":  # It holds one version of a paper, and does not say which.
        return [Route("ar5iv", f"/html/{record.id}", "html", 1 if record.versions == 1 else None)]
    html, pdf = Route("arxiv", f"/html/{record.id}v1", "html", version=1), pdf_route(record.id)
    return {"v1": [html, pdf], "html": [html], "pdf": [pdf], "bucket": [bucket_route(record.id), pdf]}[text]


def pdf_route(arxiv_id: str) -> Route:
    """Return the route to a paper's version-1 PDF at arXiv itself."""
    return Route("arxiv", f"/pdf/{arxiv_id}v1", "pdf", version=1)


def bucket_route(arxiv_id: str) -> Route:
    """Return the route to a paper's version-1 PDF in the bucket, where old ids lie under their archives."""
    archive, _, number = arxiv_id.rpartition("/")
    return Route("arxiv_bucket", f"/{archive or 'arxiv'}/pdf/{number[:4]}/{number}v1.pdf", "pdf", version=1)


def fetch_metadata(downloads: Downloads, versioned_ids: list[str]) -> dict[str, dict[str, Any]]:
    """Return the title, abstract and authors for ids such as "2004.07180v1", as far as the API gives them."""
    fields = BatchCache(downloads.folder / "fields")
    client = downloads.client("arxiv_api")
    new = [name for name in versioned_ids if name not in fields]
    starts = range(0, len(new), MAX_BATCH_IDS)
    n_failed_in_a_row = 0
    for start in track(starts, "batches of titles", len(starts)):
        batch = new[start : start + MAX_BATCH_IDS]
        try:
            while batch := [name for name in batch if name not in fields]:  # A reply may lack some.
                params = {"id_list": ",".join(batch), "max_results": len(batch)}
                fields.add(client.request("", partial(read_entries, batch), params))
                n_failed_in_a_row = 0
        except (FailedError, UnavailableError, ThrottledError):
            n_failed_in_a_row += 1
            if n_failed_in_a_row == MAX_FAILED_BATCHES:
                break
    return {name: entry.value for name, entry in fields.items()}


def read_entries(asked: list[str], reply: Reply) -> dict[str, dict[str, Any]]:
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
