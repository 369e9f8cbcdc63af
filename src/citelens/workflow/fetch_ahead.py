"""Download a field's papers while a thread encodes those that have come, so that neither waits."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from citelens.config.crawl import Crawl
from citelens.config.fields import Followed
from citelens.embedding.papers import cache_filler
from citelens.io.cache import Cache
from citelens.sources.crawl_report import CrawlReport
from citelens.sources.fields.crawl import crawl_field
from citelens.sources.fields.store import Record


def fetch_ahead(field: Followed, settings: Crawl, downloads: Path, model: Path, cache: Cache) -> CrawlReport:
    """Download the whole field, and meanwhile put its papers' vectors by the `model` into the cache.

    What is not encoded when the downloads end is left to the workflow's own job for that.
    """
    fill_cache = cache_filler(model, cache)
    with ThreadPoolExecutor(1) as encoder:

        def encode(records: list[Record]) -> None:
            encoder.submit(fill_cache, [(record["title"], record["abstract"]) for record in records])

        try:
            return crawl_field(
                field.model_copy(update={"newest": None}), settings, downloads, None, on_page=encode
            )
        finally:
            encoder.shutdown(cancel_futures=True)
