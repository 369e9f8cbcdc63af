"""Merge the entries that several exports have for one paper.

An *entry* is a record from a library or a database export, which has metadata but no text. It is a dict with
the columns of the papers table. Merging two different papers would lose one of them, so a match needs strong
evidence and no detail that conflicts.
"""

import re
from collections import defaultdict, deque

from rapidfuzz import fuzz

from citelens.corpus.identity import are_similar, are_unrelated_texts
from citelens.corpus.schema import Row
from citelens.corpus.titles import LONG_TITLE_CHARS, MIN_PART_LETTERS
from citelens.corpus.works import first_page, identifiers, locator
from citelens.text.identifiers import arxiv_month, canonical_id, is_arxiv_id
from citelens.text.names import normalize_text, surname

MAX_SAME_KEY = 50  # A record is compared with this many papers. Thousands may be called "Editorial".
MIN_TITLE_SIMILARITY = 93  # This is RapidFuzz's ratio. It allows for a few typos.
# This matches what tells the parts of a series apart, such as "2" or "II".
_PART_NUMBER = re.compile(r"(?<![\w.])(?:\d+|[IVX]+)\b")
_FILLED_FIELDS = ("title", "abstract", "authors", "arxiv", "doi", "venue", "volume", "page", "kind")
_UNITED_FIELDS = ("ids", "keywords", "collections", "attachments")


def is_entry(record: Row) -> bool:
    """Return whether the record is from a library or a database export."""
    return record["format"] == "export"


def merge_entries(entries: list[Row]) -> list[Row]:
    """Return one entry for each paper. It is the paper's first, completed from the others.

    Each has the further key `other_ids`, with the ids of the entries that were merged into it.
    """
    papers = []
    by_key: dict[str, deque[Row]] = defaultdict(lambda: deque(maxlen=MAX_SAME_KEY))
    for entry in entries:
        keys = [*identifiers(entry), normalize_text(entry["title"])]
        candidates = (other for key in keys for other in by_key[key])
        paper = next((other for other in candidates if _is_same_entry(entry, other)), None)
        if paper:
            _merge_entry(paper, entry)
        else:
            paper = entry | {"other_ids": []}
            papers.append(paper)
        for key in filter(None, keys):
            by_key[key].append(paper)
    return papers


def _merge_entry(paper: Row, other: Row) -> None:
    fill_missing(paper, other)
    paper["other_ids"].append(other["paper_id"])
    if other["month"] and other["month"] == arxiv_month(paper["arxiv"] or ""):
        paper.update(month=other["month"], year=other["year"])  # A paper is dated by its first version.
    for field in ("authors", "abstract"):  # Some databases cut these short.
        if len(other[field]) > len(paper[field]) and field not in paper.get("in_metadata", ()):
            paper[field] = other[field]
    if other["n_references"] > paper["n_references"]:
        take_references(paper, other)


def fill_missing(paper: Row, other: Row) -> None:
    """Give the paper what it lacks of another record of it, and the later of their citation totals."""
    for field in _FILLED_FIELDS:
        paper[field] = paper[field] or other[field]
    for field in _UNITED_FIELDS:
        paper[field] = list(dict.fromkeys(paper[field] + other[field]))
    if paper["reference_count"] is None:
        paper["reference_count"] = other["reference_count"]
    if not paper["month"] and paper["year"] in (None, other["year"]):
        paper.update(month=other["month"], year=other["year"])
    if _recency_of_total(other) > _recency_of_total(paper):
        paper.update({field: other[field] for field in ("cited_by", "cited_by_date", "cited_by_year")})


def take_references(paper: Row, other: Row) -> None:
    """Make the other record's reference list the paper's."""
    for field in ("references_file", "n_references", "references_incomplete"):
        paper[field] = other[field]


def _recency_of_total(record: Row) -> tuple[bool, str, int]:
    """Return a key that is greatest for the newest citation total and, on one day, for the highest."""
    return record["cited_by"] is not None, record["cited_by_date"] or "", record["cited_by"] or 0


def _is_same_entry(entry: Row, other: Row) -> bool:
    """Return whether two entries that share an id or a title are of one paper."""
    if set(map(canonical_id, entry["ids"])) & set(map(canonical_id, other["ids"])):
        return True
    if set(identifiers(entry)) & set(identifiers(other)):
        return not _are_different_chapters(entry, other)
    if not has_same_title(entry, other):
        return False
    if locator(entry) and locator(entry) == locator(other):
        return True  # Their DOIs may differ, if the journal has changed its publisher.

    volumes = normalize_text(entry["volume"] or ""), normalize_text(other["volume"] or "")
    if ids_conflict(entry, other) or _authors_differ(entry, other) or _pages_differ(entry, other):
        return False
    if differ(*volumes) or differ(entry["year"], other["year"]):
        return False
    if has_long_title(entry):
        return True
    # One editor may write an "Editorial" every month.
    if differ(entry["month"], other["month"]):
        return False
    return entry["paper_id"] == other["paper_id"] or are_similar(entry["abstract"], other["abstract"])


def _are_different_chapters(entry: Row, other: Row) -> bool:
    """Return whether two entries only share a DOI, as a book's chapters or a meeting's abstracts may."""
    if not (entry["title"] and other["title"]):
        return False
    if has_same_title(entry, other):
        return not has_long_title(entry) and (_pages_differ(entry, other) or _authors_differ(entry, other))
    if not titles_agree(entry["title"], other["title"]) or _pages_differ(entry, other):
        return True
    # What looks like a typo may be all that tells "in Northern Europe" from "in Southern Europe".
    abstracts = entry["abstract"], other["abstract"]
    return all(abstracts) and are_unrelated_texts(*abstracts)


def has_same_title(record: Row, other: Row) -> bool:
    """Return whether the titles differ at most in case, accents and punctuation."""
    return normalize_text(record["title"]) == normalize_text(other["title"])


def has_long_title(record: Row) -> bool:
    """Return whether the title is so long that another paper is unlikely to have it."""
    return len(normalize_text(record["title"])) >= LONG_TITLE_CHARS


def _pages_differ(entry: Row, other: Row) -> bool:
    return differ(first_page(entry["page"] or ""), first_page(other["page"] or ""))


def differ(one: object, other: object) -> bool:
    """Return whether two values are both known and not the same."""
    return bool(one and other and one != other)


def ids_conflict(record: Row, other: Row) -> bool:
    """Return whether the records have two arXiv ids, or two DOIs from publishers."""
    arxiv_ids = [canonical_id(paper["arxiv"] or "") for paper in (record, other)]
    dois = [canonical_id(paper["doi"] or "") for paper in (record, other)]
    return differ(*arxiv_ids) or (differ(*dois) and not any(map(is_arxiv_id, dois)))


def _authors_differ(entry: Row, other: Row) -> bool:
    """Return whether both have authors, and the first is not the same in both."""
    if not (entry["authors"] and other["authors"]):
        return False
    firsts, other_firsts = entry["authors"][:1], other["authors"][:1]
    return not (has_surname_of(firsts, other_firsts) or has_surname_of(other_firsts, firsts))


def has_surname_of(authors: list[str], others: list[str]) -> bool:
    """Return whether one of the others' surnames is a word of the authors' names, in any position."""
    words = {normalize_text(word) for author in authors for word in re.split(r"[\s,.]+", author)}
    return not words.isdisjoint(filter(None, map(surname, others)))


def titles_agree(title: str, other: str) -> bool:
    """Return whether two titles are the same but for typos, or for a subtitle that one of them lacks."""
    shorter, longer = sorted(map(normalize_text, (title, other)), key=len)
    if shorter == longer:
        return bool(shorter)
    if differ(_PART_NUMBER.findall(title), _PART_NUMBER.findall(other)):
        return False
    if len(shorter) >= MIN_PART_LETTERS and longer.startswith(shorter):
        return True
    return fuzz.ratio(shorter, longer) >= MIN_TITLE_SIMILARITY
