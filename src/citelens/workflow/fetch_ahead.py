"""Download a field's papers while a thread encodes those that have come, so that neither waits."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from citelens.config.crawl import Crawl
from citelens.config.fields import Followed
from citelens.config.parsing import PdfLibrary
from citelens.embedding.papers import PAPERS_PER_BATCH, cache_filler
from citelens.io.cache import Cache
from citelens.io.machine import usable_cores
from citelens.sources.crawl_report import CrawlReport
from citelens.sources.fields.crawl import crawl_field
from citelens.sources.fields.store import Record


def fetch_ahead(
    field: Followed, settings: Crawl, downloads: Path, pdf_library: PdfLibrary, model: Path, cache: Cache
) -> CrawlReport:
    """Download the whole field, and meanwhile put its papers' vectors by the `model` into the cache.

    What is not encoded when the downloads end is left to the workflow's own job for that.
    """
    whole = field.model_copy(update={"newest": None})
    fill_cache = cache_filler(model, cache)
    with ThreadPoolExecutor(1) as encoder:

        def encode(records: list[Record]) -> None:
            papers = [(record["title"], record["abstract"]) for record in records]
            for start in range(0, len(papers), PAPERS_PER_BATCH):  # A batch that has begun is waited for.
                encoder.submit(fill_cache, papers[start : start + PAPERS_PER_BATCH])

        try:
            return crawl_field(whole, settings, downloads, None, pdf_library, usable_cores(), encode)
        finally:
            encoder.shutdown(cancel_futures=True)
