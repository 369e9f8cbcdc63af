"""Download the public label sets. They stay in the user's cache, under their authors' licences."""

import shutil
from pathlib import Path

from citelens.config.crawl import Crawl
from citelens.io.atomic import atomic_write
from citelens.sources.crawl_report import CrawlReport
from citelens.sources.web.archives import fetch_members
from citelens.sources.web.cache import open_downloads
from citelens.sources.web.client import Reply, body
from citelens.sources.web.errors import FailedError

_ARCHIVES = {  # service, path, members
    "teufel": ("teufel", "", r"[^/]*xml"),
    "clscisumm": (
        "github",
        "/WING-NUS/scisumm-corpus/tar.gz/master",
        r"data/Training-Set-2017/[^/]+/annotation/[^/]+\.(txt|csv)",
    ),
    "scicite": ("scicite", "", r"(train|dev|test)\.jsonl"),
}


def fetch_label_set(name: str, settings: Crawl, cache: Path, out: Path) -> CrawlReport:
    tally = CrawlReport(f"the {name} labels")
    with tally.reporting(), open_downloads(cache, "labels", settings) as downloads:
        if name in _ARCHIVES:
            files, _ = fetch_members(downloads, *_ARCHIVES[name], name)
        else:
            files = [downloads.folder / f"{name}.txt"]
            if not files[0].exists():
                content = downloads.client(name).ask("", _read_list)
                with atomic_write(files[0]) as file:
                    file.write(content)
    out.mkdir(parents=True, exist_ok=True)
    for path in files:
        shutil.copy(path, out)
    tally.listed = tally.fetched = len(files)
    return tally


def _read_list(reply: Reply) -> bytes:
    content = body(reply)
    if b"|METHODS" not in content:
        raise FailedError("the reply is not the list of headings")
    return content
