"""Fetch a followed field, and write it as a folder with one file of paper records.

The later stages read that folder as they read a user's. If a service stops answering part of the way, the
records hold what has come, a warning says what is missing, and the next run goes on from there.
"""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from citelens.config.crawl import SERVICES, Crawl
from citelens.config.fields import Followed
from citelens.config.parsing import PdfLibrary
from citelens.errors import CitelensError
from citelens.io.fingerprints import fingerprint
from citelens.io.progress import log, track
from citelens.sources.crawl_report import CrawlReport
from citelens.sources.fields.arxiv import ArxivCatalogue
from citelens.sources.fields.citations import Citations, choose_citations
from citelens.sources.fields.listing import Listing
from citelens.sources.fields.openalex import OpenAlexCatalogue
from citelens.sources.fields.store import Record, open_store
from citelens.sources.fields.texts import Texts
from citelens.sources.web.cache import DAY_SECONDS, open_downloads
from citelens.sources.web.errors import FailedError, StoppedError, UnavailableError

RECORDS = "papers.jsonl"
YOUNG_MONTHS = 3  # The services and arXiv's bucket may still lack the papers of so many newest months.
_TOTAL_FIELDS = ("cited_by", "cited_by_date", "cited_by_year")


def crawl_field(
    field: Followed,
    settings: Crawl,
    cache: Path,
    out: Path | None,
    pdf_library: PdfLibrary = "pdfium",
    workers: int = 1,
    on_page: Callable[[list[Record]], object] = lambda records: None,
) -> CrawlReport:
    """Bring the field's downloads up to date, and write its records into the folder `out`, if one is given.

    `on_page` is given the records of each page that is listed. If the field's `newest` leaves papers out, the
    report has fewer `fetched` than `listed`. Those papers are too young to learn from, so they get no totals.
    """
    report = CrawlReport(field.field)
    folder = f"field-{fingerprint(field.field)[:12]}"
    with open_downloads(cache, folder, settings) as downloads, open_store(downloads.folder) as store:
        catalogue = (ArxivCatalogue if field.catalogue == "arxiv" else OpenAlexCatalogue)(downloads, field)
        listing = Listing(store, catalogue, field, on_page)
        with report.explain_stop():
            listing.list_recent()
        with _go_on_without("Some older papers are missing.", report):
            listing.list_older(time.time() - settings.recheck_days * DAY_SECONDS, field.newest)
        if not listing.months:
            advice = " ".join(report.notes) or "Check the spelling, or give more --years."
            raise CitelensError(f"No paper of {field.field} is listed from {field.since} on. {advice}")

        ids = listing.newest_first()[: field.newest]
        report.listed, report.fetched = len(listing.months), len(ids)
        is_whole = report.fetched == report.listed
        last_old_month = listing.newest_month() - YOUNG_MONTHS
        young = {paper for paper in ids if listing.months[paper] > last_old_month}
        citations = choose_citations(downloads, store, field)
        missing = (
            f"Some citation totals or references from {SERVICES[field.service].title} are missing or old."
        )
        with _go_on_without(missing, report):
            citations.fetch(ids, young)

        texts = Texts(downloads, store, field, pdf_library, workers)
        if is_whole:
            _fetch_pdfs(field, texts, citations, ids, young, report)
        if out:
            records = (texts.added_to(paper, citations.record(paper)) for paper in sorted(ids))
            _write_records(track(records, "records written", len(ids)), is_whole, out)
    return report


@contextmanager
def _go_on_without(what_is_missing: str, report: CrawlReport) -> Iterator[None]:
    """Turn the error of a service that has stopped answering into a warning and a note of the report."""
    try:
        yield
    except (FailedError, UnavailableError, StoppedError) as error:
        _warn(f"{what_is_missing} {str(error).rstrip('.')}. `citelens update` goes on from there.", report)


def _warn(message: str, report: CrawlReport) -> None:
    log.warning("%s", message)
    report.notes.append(message)


def _fetch_pdfs(
    field: Followed, texts: Texts, citations: Citations, ids: list[str], young: set[str], report: CrawlReport
) -> None:
    """Fetch all papers' PDFs, or those of the newest papers whose references the service lacks."""
    records = ((paper, citations.record(paper)) for paper in ids if field.full_text or paper in young)
    if not field.full_text:
        lacking = (
            (paper, record) for paper, record in records if record["arxiv"] and not record.get("references")
        )
        records = (pair for pair in islice(lacking, field.reference_pdfs))
    pdfs = [pdf for paper, record in records if (pdf := texts.wanted(paper, record, paper in young))]
    losses = CrawlReport("PDFs")  # A paper without its PDF is still in the corpus.
    with _go_on_without("Some PDFs are missing.", report):
        if field.full_text:  # The newest come last, so that a stop at arXiv keeps nothing from the bucket.
            texts.fetch(pdfs[::-1], losses)
        else:
            texts.fetch_for_references(pdfs, losses)
    if losses.failed:
        reason = next(iter(losses.failed.values()))
        _warn(f"{len(losses.failed):,} PDFs did not come ({reason}). The next update asks again.", report)
    if losses.unavailable:
        log.info("%d papers have no version-1 PDF", len(losses.unavailable))


def _write_records(records: Iterator[Record], with_totals: bool, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    with (out / RECORDS).open("w", encoding="utf-8") as file:
        for record in records:
            unknown = {} if with_totals else dict.fromkeys(_TOTAL_FIELDS)
            print(json.dumps(record | unknown), file=file)
