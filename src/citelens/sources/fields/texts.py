"""Download and parse version-1 PDFs of a field's papers, for their references or their whole text.

arXiv's PDFs come from its public bucket, several at a time. The bucket lags by days or weeks, so the newest
papers are asked for at arXiv itself. What was parsed is kept in the field's store, so the PDF may be deleted.
"""

import json
import math
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue
from typing import NamedTuple
from urllib.parse import quote

from citelens.config.fields import Followed
from citelens.config.parsing import PdfLibrary
from citelens.io.progress import track
from citelens.io.versions import VERSIONS
from citelens.parsing.workers import parse_files
from citelens.sources.crawl_report import CrawlReport
from citelens.sources.fields.store import FieldStore, Record
from citelens.sources.repositories.arxiv import bucket_route, pdf_route
from citelens.sources.repositories.texts import Route, fetch_text
from citelens.sources.web.cache import Downloads
from citelens.sources.web.errors import StoppedError

FILES_PER_BATCH = 32  # So many are downloaded before they are parsed.
_TEXTS = "texts"  # This kind of stored answer holds a parsed PDF's fields, or nothing if it was unreadable.
_LAST_RUN = ("progress", "PDFs")  # This stored answer tells when PDFs were last fetched for their references.
# arXiv may take five seconds for a PDF, and the forecasts wait. So a run spends this long on references.
REFERENCE_SECONDS = 600
_REFERENCE_FIELDS = ("references", "references_incomplete")


class WantedPdf(NamedTuple):
    """A paper's PDF, and where to try for it."""

    paper: str  # This is the paper's name in the store.
    month: str
    routes: list[Route]


class Texts:
    """The parsed PDFs of one field. Files are parsed by `pdf_library`, on `workers` processes."""

    def __init__(
        self, downloads: Downloads, store: FieldStore, field: Followed, pdf_library: PdfLibrary, workers: int
    ) -> None:
        self._downloads, self._store, self._field = downloads, store, field
        self._parser = (pdf_library, workers)
        self._reader = [pdf_library, VERSIONS["read_papers"]]
        self._parsed = store.times(_TEXTS)
        self._deadline = math.inf  # After this monotonic time, no further batch is started.

    def wanted(self, paper: str, record: Record, is_young: bool) -> WantedPdf | None:
        """Return the paper's PDF if it has one, unless that has been parsed as it would be now."""
        routes = []
        if record.get("arxiv"):
            routes = [bucket_route(record["arxiv"]), *([pdf_route(record["arxiv"])] if is_young else [])]
        elif self._field.catalogue == "biorxiv" and record["doi"]:
            routes = [Route("biorxiv", f"/content/{quote(record['doi'])}v1.full.pdf", "pdf", version=1)]
        pdf = WantedPdf(paper, record["month"] or "undated", routes)
        if paper in self._parsed:  # A better reader is worth parsing again, but not downloading again.
            is_kept = any(route.text(self._downloads, paper, pdf.month).file.exists() for route in routes)
            return pdf if is_kept and self._store.value(_TEXTS, paper)["reader"] != self._reader else None
        return pdf if routes else None

    def fetch(self, pdfs: list[WantedPdf], report: CrawlReport) -> None:
        """Download, parse and store these PDFs. The report records those that could not be had."""
        for _ in track(self._fetch_in_batches(pdfs, report), "PDFs read", len(pdfs)):
            pass

    def fetch_for_references(self, pdfs: list[WantedPdf], report: CrawlReport) -> None:
        """Do as `fetch` for REFERENCE_SECONDS, once in each update. The next update takes the other PDFs."""
        last_run = self._store.get(*_LAST_RUN)
        if last_run and last_run.at >= self._field.listed_since:
            return
        self._deadline = time.monotonic() + REFERENCE_SECONDS
        self.fetch(pdfs, report)
        self._store.put(_LAST_RUN[0], {_LAST_RUN[1]: {}})

    def added_to(self, paper: str, record: Record) -> Record:
        """Return the record with the PDF's text and references, or only with references that it lacks."""
        is_needed = paper in self._parsed and (self._field.full_text or not record.get("references"))
        parsed = self._store.value(_TEXTS, paper)["fields"] if is_needed else {}
        if not parsed:
            return record
        references = {name: parsed[name] for name in _REFERENCE_FIELDS if parsed["references"]}
        if not self._field.full_text:
            return record | references
        text = references | {"sections": parsed["sections"]}
        if record.get("version") == 1 or not (references and parsed["abstract"]):
            return record | text
        # The listing has the latest version's abstract, which may tell how the paper fared.
        return record | text | {"abstract": parsed["abstract"], "version": 1, "version_month": None}

    def _fetch_in_batches(self, pdfs: list[WantedPdf], report: CrawlReport) -> Iterator[str]:
        """Yield each paper once it has been dealt with."""
        downloader = _ParallelDownloader(self._downloads, report)
        for start in range(0, len(pdfs), FILES_PER_BATCH):
            batch = pdfs[start : start + FILES_PER_BATCH]
            files = downloader.download(batch)
            parsed = {}
            for result in parse_files(files.items(), *self._parser) if files else []:
                if result.cacheable:  # A timeout may not recur, so the next run tries that file again.
                    fields = json.loads(result.record or "{}")
                    parsed[result.file] = {"reader": self._reader, "fields": fields}
            self._store.put(_TEXTS, parsed)
            self._parsed |= dict.fromkeys(parsed, 0)
            if not (self._field.full_text and self._field.keep_texts):
                for paper in parsed:
                    files[paper].unlink()
            if downloader.stopped:
                raise downloader.stopped
            yield from (pdf.paper for pdf in batch)
            if time.monotonic() > self._deadline:
                return


class _ParallelDownloader:
    """Downloads PDFs on as many connections as the bucket allows. Other hosts still get one at a time."""

    def __init__(self, downloads: Downloads, report: CrawlReport) -> None:
        self._n_connections = downloads.settings.service("arxiv_bucket").connections
        self._idle: SimpleQueue[Downloads] = SimpleQueue()
        for connection in range(self._n_connections):
            self._idle.put(Downloads(downloads.folder, downloads.settings, connection))
        self._report = report
        self.stopped: StoppedError | None = None  # Once this is set, no further download starts.

    def download(self, pdfs: list[WantedPdf]) -> dict[str, Path]:
        """Return the file of each paper that could be had."""
        with ThreadPoolExecutor(self._n_connections) as pool:
            files = list(pool.map(self._download, pdfs))
        return {pdf.paper: file for pdf, file in zip(pdfs, files, strict=True) if file}

    def _download(self, pdf: WantedPdf) -> Path | None:
        downloads = self._idle.get()
        try:
            if not self.stopped:
                with self._report.record_errors(pdf.paper), self._report.set_aside_if_throttled():
                    return fetch_text(downloads, pdf.paper, pdf.month, pdf.routes).file
        except StoppedError as error:
            self.stopped = error
        finally:
            self._idle.put(downloads)
        return None
