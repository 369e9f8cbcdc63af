"""List the ACL Anthology's papers, each with the way to get its PDF as first published.

The metadata are XML files in the Anthology's GitHub repository, in an old and a new schema. Each file is a
collection, such as "P19" or "2020.acl", which holds volumes of papers.
"""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from lxml import etree

from citelens.config.corpora import Acl
from citelens.errors import CitelensError
from citelens.sources.crawl_report import CrawlReport
from citelens.sources.repositories.texts import ListedPaper, Route, fetch_text, raise_error
from citelens.sources.web.archives import fetch_members
from citelens.sources.web.cache import Downloads, month_start_time
from citelens.sources.web.errors import UnavailableError
from citelens.text.months import this_month

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
# Older files name no venue, but the first letter of their collection does.
_VENUE_BY_LETTER = {
    "A": "anlp",
    "C": "coling",
    "D": "emnlp",
    "E": "eacl",
    "F": "jeptalnrecital",
    "H": "hlt",
    "I": "ijcnlp",
    "J": "cl",
    "K": "conll",
    "L": "lrec",
    "M": "muc",
    "N": "naacl",
    "O": "rocling",
    "P": "acl",
    "Q": "tacl",
    "R": "ranlp",
    "S": "semeval",
    "T": "tinlap",
    "U": "alta",
    "W": "ws",
    "X": "tipster",
    "Y": "paclic",
}


def list_papers(downloads: Downloads, settings: Acl, report: CrawlReport) -> list[ListedPaper]:
    """Return the papers of the settings' years and venues, by id."""
    since = 0.0  # A fixed commit never changes.
    if settings.commit == "master":
        # A cached copy is valid for its month, or for ever if it is from over a year after the last year.
        january_after = 12 * (settings.until + 2)
        since = month_start_time(min(january_after, this_month()))
    path = f"/acl-org/acl-anthology/tar.gz/{settings.commit}"
    files, commit = fetch_members(downloads, "github", path, r"data/xml/[^/]+\.xml", settings.commit, since)
    report.notes.append(f"The metadata are those of commit {commit or settings.commit}.")
    wanted = {venue.lower() for venue in settings.venues}
    seen: set[str] = set()
    papers = []
    for collection, volume in chain.from_iterable(map(_volumes, files)):
        venues = _venues(collection, volume)
        seen |= venues
        year = int(volume.findtext("meta/year"))
        if settings.since <= year <= settings.until and (not wanted or wanted & venues):
            papers += [
                _paper(downloads, collection, volume, year, paper) for paper in volume.iterfind("paper")
            ]
    if unknown := wanted - seen:
        venue = min(unknown)
        nearest = get_close_matches(venue, seen, n=1, cutoff=0)[0]
        raise CitelensError(f"acl.venues: the Anthology has no venue '{venue}'; the nearest is '{nearest}'.")
    return sorted(papers, key=lambda paper: paper.id)


def _volumes(file: Path) -> Iterator[tuple[str, Any]]:
    """Return each volume's XML element in a metadata file, with the id of its collection."""
    try:
        root = etree.fromstring(file.read_bytes(), etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError as error:
        raise CitelensError(f"{file} is damaged ({error}). Delete it and run again.") from None
    return ((root.get("id"), volume) for volume in root.iterfind("volume"))


def _venues(collection: str, volume: Any) -> set[str]:
    """Return the venues that the volume names, or else the one that its collection's id implies."""
    named = {venue.text for venue in volume.iterfind("meta/venue")}
    return named or {collection.partition(".")[2] or _VENUE_BY_LETTER.get(collection[0], "")}


def paper_id(collection: str, volume: str, paper: str) -> str:
    """Return the Anthology's id for a paper: "2020.acl-main.447" in the new style, or "P19-1001"."""
    if collection[0].isdigit():
        return f"{collection}-{volume}.{paper}"
    # An old id has four digits, of which the volume takes one, or two in collections with many volumes.
    if collection[0] == "W" or collection == "C69" or (collection == "D19" and int(volume) >= 5):
        return f"{collection}-{int(volume):02d}{int(paper):02d}"
    return f"{collection}-{int(volume)}{int(paper):03d}"


def _month(text: str) -> int | None:
    """Return the number of the first month in a text such as "6-8 July", or of one given as "7"."""
    if named := re.search("|".join(_MONTHS), text.lower()):
        return _MONTHS.index(named[0]) + 1
    return int(text) if text.strip().isdecimal() and 1 <= int(text) <= len(_MONTHS) else None


def _paper(downloads: Downloads, collection: str, volume: Any, year: int, paper: Any) -> ListedPaper:
    """Convert a paper's XML element to its metadata and the way to download it."""
    name = paper_id(collection, volume.get("id"), paper.get("id"))
    month = _month(paper.findtext("month") or volume.findtext("meta/month", ""))
    for paragraph_break in paper.iterfind("abstract//par"):
        paragraph_break.tail = f" {paragraph_break.tail or ''}"
    metadata = {
        "date": f"{year}-{month:02d}" if month else str(year),
        "title": paper.xpath("string(title)"),
        "abstract": paper.xpath("string(abstract)"),
        "authors": [author.xpath("concat(first, ' ', last)").strip() for author in paper.iterfind("author")],
        "doi": paper.findtext("doi"),
    }
    first_checksums = paper.xpath("revision[@id='1']/@hash")
    checksums = paper.xpath("pdf/@hash | url/@hash")
    if paper.find("removed") is not None or not checksums:
        return ListedPaper(
            name, metadata, partial(raise_error, UnavailableError("the Anthology hosts no PDF of it"))
        )
    if first_checksums:  # The paper was revised, and its first PDF has another name.
        route = Route("anthology", f"/{name}v1.pdf", "pdf", version=1, crc32=first_checksums[0])
    else:
        route = Route("anthology", f"/{name}.pdf", "pdf", version=1, crc32=checksums[0])
    return ListedPaper(name, metadata, partial(fetch_text, downloads, name, collection, [route]))
