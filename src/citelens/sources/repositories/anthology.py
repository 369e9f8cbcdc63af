"""The ACL Anthology: its XML metadata, in the old schema and the new, and the PDFs as first published."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import Any

from lxml import etree

from citelens.config.corpora import Acl
from citelens.errors import CitelensError
from citelens.sources.crawl_report import CrawlReport
from citelens.sources.repositories.texts import Listed, Route, first_text, lose
from citelens.sources.web.archives import fetch_members
from citelens.sources.web.cache import Downloads, start_of
from citelens.sources.web.errors import UnavailableError
from citelens.text.months import this_month

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
# Older files name no venue. Their collection's letter does.
_LETTERS = dict(
    zip(
        "ACDEFHIJKLMNOPQRSTUWXY",
        "anlp coling emnlp eacl jeptalnrecital hlt ijcnlp cl conll lrec muc naacl rocling acl tacl ranlp "  # noqa: SIM905
        "semeval tinlap alta ws tipster paclic".split(),
        strict=True,
    )
)


def list_papers(downloads: Downloads, settings: Acl, tally: CrawlReport) -> list[Listed]:
    since = start_of(min(12 * (settings.until + 2), this_month())) if settings.commit == "master" else 0
    path = f"/acl-org/acl-anthology/tar.gz/{settings.commit}"
    files, commit = fetch_members(downloads, "github", path, r"data/xml/[^/]+\.xml", settings.commit, since)
    tally.notes.append(f"The metadata are those of commit {commit or settings.commit}.")
    wanted, seen, papers = {venue.lower() for venue in settings.venues}, set(), []
    for collection, volume in (volume for file in files for volume in _volumes(file)):
        venues = {venue.text for venue in volume.iterfind("meta/venue")}
        venues = venues or {collection.partition(".")[2] or _LETTERS.get(collection[0], "")}
        seen |= venues
        year = int(volume.findtext("meta/year"))
        if settings.since <= year <= settings.until and (not wanted or wanted & venues):
            papers += [
                _paper(downloads, collection, volume, year, paper) for paper in volume.iterfind("paper")
            ]
    for venue in wanted - seen:
        nearest = get_close_matches(venue, seen, n=1, cutoff=0)[0]
        raise CitelensError(f"acl.venues: the Anthology has no venue '{venue}'; the nearest is '{nearest}'.")
    return sorted(papers, key=lambda paper: paper.id)


def _volumes(file: Path) -> Iterator[tuple[str, Any]]:
    try:
        root = etree.fromstring(file.read_bytes(), etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError as error:
        raise CitelensError(f"{file} is damaged ({error}). Delete it and run again.") from None
    return ((root.get("id"), volume) for volume in root.iterfind("volume"))


def paper_id(collection: str, volume: str, paper: str) -> str:
    if collection[0].isdigit():
        return f"{collection}-{volume}.{paper}"
    wide = collection[0] == "W" or collection == "C69" or (collection == "D19" and int(volume) >= 5)
    return f"{collection}-{int(volume):0{1 + wide}d}{int(paper):0{3 - wide}d}"


def _paper(downloads: Downloads, collection: str, volume: Any, year: int, paper: Any) -> Listed:
    name = paper_id(collection, volume.get("id"), paper.get("id"))
    month = re.search(
        "|".join(_MONTHS), (paper.findtext("month") or volume.findtext("meta/month", "")).lower()
    )
    metadata = {
        "date": f"{year}-{_MONTHS.index(month[0]) + 1:02d}" if month else str(year),
        "title": paper.xpath("string(title)"),
        "abstract": paper.xpath("string(abstract)"),
        "authors": [author.xpath("concat(first, ' ', last)").strip() for author in paper.iterfind("author")],
        "doi": paper.findtext("doi"),
    }
    original, current = paper.xpath("revision[@id='1']/@hash"), paper.xpath("pdf/@hash | url/@hash")
    if paper.find("removed") is not None or not current:
        return Listed(name, metadata, partial(lose, UnavailableError("the Anthology hosts no PDF of it")))
    route = Route("anthology", f"/{name}{'v1' * bool(original)}.pdf", "pdf", 1, (original or current)[0])
    return Listed(name, metadata, partial(first_text, downloads, name, collection, [route]))
