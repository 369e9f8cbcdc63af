"""Download the public labelled data sets from which the facet classifiers learn.

A facet is a paper's objective, method or result. `nlm` labels section headings, and the other sets label
sentences that cite a paper. They stay in the user's cache, under their authors' licences.
"""

import shutil
from pathlib import Path

from citelens.config.crawl import Crawl
from citelens.io.atomic import atomic_write
from citelens.sources.crawl_report import CrawlReport
from citelens.sources.web.archives import fetch_members
from citelens.sources.web.cache import open_downloads
from citelens.sources.web.client import Reply, read_body
from citelens.sources.web.errors import FailedError

# Each archive has its service, its path there, and a regex for the files to extract.
_ARCHIVES = {
    "teufel": ("teufel", "", r"[^/]*xml"),
    "clscisumm": (
        "github",
        "/WING-NUS/scisumm-corpus/tar.gz/master",
        r"data/Training-Set-2017/[^/]+/annotation/[^/]+\.(txt|csv)",
    ),
    "scicite": ("scicite", "", r"(train|dev|test)\.jsonl"),
}


def fetch_label_set(name: str, settings: Crawl, cache: Path, out: Path) -> CrawlReport:
    """Copy the named set's files into the folder `out`, downloading them unless the cache has them."""
    report = CrawlReport(f"the {name} labels")
    with report.explain_stop(), open_downloads(cache, "labels", settings) as downloads:
        if name in _ARCHIVES:
            service, url_path, pattern = _ARCHIVES[name]
            files, _ = fetch_members(downloads, service, url_path, pattern, name)
        else:
            files = [downloads.folder / f"{name}.txt"]
            if not files[0].exists():
                content = downloads.client(name).request("", _read_headings)
                with atomic_write(files[0]) as file:
                    file.write(content)
    out.mkdir(parents=True, exist_ok=True)
    for path in files:
        shutil.copy(path, out)
    report.listed = report.fetched = len(files)
    return report


def _read_headings(reply: Reply) -> bytes:
    content = read_body(reply)
    if b"|METHODS" not in content:
        raise FailedError("the reply is not the list of headings")
    return content
