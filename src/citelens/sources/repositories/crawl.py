"""Crawl arXiv, bioRxiv or the ACL Anthology into an ordinary folder of papers.

The folder holds symbolic links into the download cache, and a metadata table. The later stages read it as
they read a user's folder.
"""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from citelens.config.corpora import REPOSITORIES, Source
from citelens.config.crawl import Crawl
from citelens.errors import CitelensError
from citelens.io.progress import log, track
from citelens.sources.crawl_report import CrawlReport
from citelens.sources.repositories import anthology, arxiv, biorxiv
from citelens.sources.repositories.texts import FullText, ListedPaper
from citelens.sources.web.cache import Downloads, open_downloads

# Each repository has a name for messages, and a function that lists the papers for its settings.
_LISTERS: dict[str, tuple[str, Callable[[Downloads, Any, CrawlReport], list[ListedPaper]]]] = {
    "arxiv": ("arXiv", arxiv.list_papers),
    "biorxiv": ("bioRxiv", biorxiv.list_papers),
    "acl": ("ACL Anthology", anthology.list_papers),
}


def crawl_papers(source: Source, settings: Crawl, cache: Path, out: Path, attempt: str = "") -> CrawlReport:
    """Download the source's papers into the folder `out`, and return what became of each.

    `attempt` is stored in the report, where it identifies the earlier failures that this crawl retries.
    """
    (name,) = (name for name in REPOSITORIES if getattr(source, name))
    title, list_papers = _LISTERS[name]
    report = CrawlReport(title, attempt)
    texts = []
    with report.explain_stop(), open_downloads(cache, name, settings) as downloads:
        papers = list_papers(downloads, source.repository, report)
        if not papers:
            raise CitelensError(f"{title} lists no paper for these settings. Widen the dates.")
        report.listed = len(papers)
        log.info("%s lists %d papers", title, len(papers))
        for paper in track(papers, "papers fetched", len(papers)):
            with report.record_errors(paper.id), report.set_aside_if_throttled():
                texts.append((paper, paper.text()))
                report.fetched += 1
        report.check_losses(settings)
    _write_folder(texts, out)
    return report


def _write_folder(texts: list[tuple[ListedPaper, FullText]], out: Path) -> None:
    """Link each text into the folder, and write `metadata.jsonl`."""
    out.mkdir(parents=True, exist_ok=True)
    with (out / "metadata.jsonl").open("w", encoding="utf-8") as table:
        for paper, text in texts:
            (out / text.file.name).symlink_to(os.path.relpath(text.file.resolve(), out.resolve()))
            row = {"id": paper.id, "file": text.file.name, "source": text.source, "version": text.version}
            if paper.fallback:
                found = text.parsed_fields()
                row |= {name: value for name, value in paper.fallback.items() if not found.get(name)}
            print(json.dumps(row | paper.metadata), file=table)
