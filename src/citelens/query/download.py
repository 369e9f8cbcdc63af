"""Download arXiv papers that `citelens score` is asked about and that are not in the corpus.

Version 1 of each paper is fetched into the user's cache folder, with the crawl settings (contact address,
service URLs, rate limits) of the last run that wrote the results.
"""

from pathlib import Path

import yaml
from platformdirs import user_cache_path

from citelens.config.crawl import CONFIGS, Crawl
from citelens.corpus.schema import Row
from citelens.errors import CitelensError
from citelens.sources.repositories.arxiv import fetch_metadata, text_routes
from citelens.sources.repositories.arxiv_listing import ArxivRecord
from citelens.sources.repositories.texts import fetch_text
from citelens.sources.web.cache import open_downloads
from citelens.sources.web.errors import FailedError, UnavailableError
from citelens.text.identifiers import arxiv_month

MAX_ATTEMPTS = 3  # A request is tried fewer times than in a crawl, because a person is waiting.


def download(ids: list[str], results: Path) -> tuple[dict[str, Row], list[str]]:
    """Download the papers. Return each one's metadata by its file's path, and a message for each failure."""
    settings = _crawl_settings(results)
    metadata_by_file, errors = {}, []
    with open_downloads(user_cache_path("citelens") / "asked", "arxiv", settings) as downloads:
        try:
            metadata = fetch_metadata(downloads, [f"{name}v1" for name in ids])
        except CitelensError as error:
            return {}, [f"{', '.join(ids)} must be fetched from arXiv. {error}"]
        for name in ids:
            try:
                record = ArxivRecord(name, arxiv_month(name) or "older", 1, None)
                text = fetch_text(downloads, name, record.month, text_routes(record, "v1"))
                fields = metadata.get(f"{name}v1", {})  # If the query API gave none, the text's are used.
                metadata_by_file[str(text.file)] = fields | {"paper_id": name, "arxiv": name}
            except (FailedError, UnavailableError, CitelensError) as error:
                errors.append(
                    f"{name}: arXiv did not give it ({error}). Check the id, or give the paper's file."
                )
    return metadata_by_file, errors


def _crawl_settings(results: Path) -> Crawl:
    """Return the crawl settings of the newest config among the results, or the defaults if there is none."""
    config = max((results / CONFIGS).glob("*.yaml"), key=lambda file: file.stat().st_mtime_ns, default=None)
    settings = Crawl(**yaml.safe_load(config.read_bytes())["crawl"]) if config else Crawl()
    return settings.model_copy(update={"attempts": min(settings.attempts, MAX_ATTEMPTS)})
