"""Fetch version 1 of arXiv papers that are not in the corpus, under the last run's crawl settings."""

from pathlib import Path

import yaml
from platformdirs import user_cache_path

from citelens.config.crawl import CONFIGS, Crawl
from citelens.corpus.schema import Row
from citelens.errors import CitelensError
from citelens.sources.repositories.arxiv import describe, routes
from citelens.sources.repositories.arxiv_listing import Record
from citelens.sources.repositories.texts import first_text
from citelens.sources.web.cache import open_downloads
from citelens.sources.web.errors import FailedError, UnavailableError
from citelens.text.identifiers import arxiv_month

ATTEMPTS = 3  # someone is waiting


def download(ids: list[str], results: Path) -> tuple[dict[str, Row], list[str]]:
    """Each paper's fields by its file, and the faults."""
    config = max((results / CONFIGS).glob("*.yaml"), key=lambda file: file.stat().st_mtime_ns, default=None)
    settings = Crawl(**(yaml.safe_load(config.read_bytes())["crawl"] if config else {}))
    settings = settings.model_copy(update={"attempts": min(settings.attempts, ATTEMPTS)})
    found, faults = {}, []
    with open_downloads(user_cache_path("citelens") / "asked", "arxiv", settings) as downloads:
        try:
            fields, losses = describe(downloads, [f"{name}v1" for name in ids])
        except CitelensError as error:
            return {}, [f"{', '.join(ids)} must be fetched from arXiv. {error}"]
        for name in ids:
            try:
                if f"{name}v1" not in fields:
                    raise FailedError(losses[f"{name}v1"])
                record = Record(name, arxiv_month(name) or "older", 1, None)
                text = first_text(downloads, name, record.month, routes(record, "v1"))
                found[str(text.file)] = fields[f"{name}v1"].value | {"paper_id": name, "arxiv": name}
            except (FailedError, UnavailableError, CitelensError) as error:
                faults.append(
                    f"{name}: arXiv did not give it ({error}). Check the id, or give the paper's file."
                )
    return found, faults
