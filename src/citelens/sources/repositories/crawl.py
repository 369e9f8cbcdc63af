"""Crawl a repository into an ordinary folder of papers: links into the cache, and a metadata table."""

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
from citelens.sources.repositories.texts import Listed, Text
from citelens.sources.web.cache import Downloads, open_downloads

_LISTERS: dict[str, tuple[str, Callable[[Downloads, Any, CrawlReport], list[Listed]]]] = {
    "arxiv": ("arXiv", arxiv.list_papers),
    "biorxiv": ("bioRxiv", biorxiv.list_papers),
    "acl": ("ACL Anthology", anthology.list_papers),
}


def crawl_papers(source: Source, settings: Crawl, cache: Path, out: Path, attempt: str = "") -> CrawlReport:
    (name,) = (name for name in REPOSITORIES if getattr(source, name))
    title, list_papers = _LISTERS[name]
    tally, texts = CrawlReport(title, attempt), []
    with tally.reporting(), open_downloads(cache, name, settings) as downloads:
        papers = list_papers(downloads, source.repository, tally)
        if not papers:
            raise CitelensError(f"{title} lists no paper for these settings. Widen the dates.")
        tally.listed = len(papers)
        log.info("%s lists %d papers", title, len(papers))
        for paper in track(papers, "papers fetched", len(papers)):
            with tally.trying(paper.id):
                texts.append((paper, paper.text()))
                tally.fetched += 1
        tally.judge(settings)
    _write_folder(texts, out)
    return tally


def _write_folder(texts: list[tuple[Listed, Text]], out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    with (out / "metadata.jsonl").open("w", encoding="utf-8") as table:
        for paper, text in texts:
            (out / text.file.name).symlink_to(os.path.relpath(text.file.resolve(), out.resolve()))
            row = {"id": paper.id, "file": text.file.name, "source": text.source, "version": text.version}
            print(json.dumps(row | paper.metadata), file=table)
