"""Merge the entries that several exports have for one paper, and find the document of each entry.

An *entry* is a record from a library or a database export, which has metadata but no text. A *document* is
any other record, such as a parsed PDF. Both are dicts with the columns of the papers table. Two papers that
are wrongly merged lose one of them, so every match needs a title that agrees and no detail that conflicts.
"""

import re
from collections import defaultdict, deque
from collections.abc import Iterator

from rapidfuzz import fuzz

from citelens.corpus.identity import are_similar, are_unrelated_texts, has_guessed_title
from citelens.corpus.schema import Row
from citelens.corpus.titles import LONG_TITLE_CHARS, MIN_PART_LETTERS, TitleIndex
from citelens.corpus.works import first_page, identifiers, locator
from citelens.text.identifiers import arxiv_month, canonical_id, is_arxiv_id
from citelens.text.names import normalize_text, surname

MAX_SAME_KEY = 50  # A record is compared with this many papers. Thousands may be called "Editorial".
MIN_TITLE_SIMILARITY = 93  # This is RapidFuzz's ratio. It allows for a few typos, but not for another word.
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
    if not _has_same_title(entry, other):
        return False
    if locator(entry) and locator(entry) == locator(other):
        return True  # Their DOIs may differ, if the journal has changed its publisher.

    volumes = normalize_text(entry["volume"] or ""), normalize_text(other["volume"] or "")
    if _ids_conflict(entry, other) or _authors_differ(entry, other) or _pages_differ(entry, other):
        return False
    if _differ(*volumes) or _differ(entry["year"], other["year"]):
        return False
    if _has_long_title(entry):
        return True
    # One editor may write an "Editorial" every month.
    if _differ(entry["month"], other["month"]):
        return False
    return entry["paper_id"] == other["paper_id"] or are_similar(entry["abstract"], other["abstract"])


def _are_different_chapters(entry: Row, other: Row) -> bool:
    """Return whether two entries only share a DOI, as a book's chapters or a meeting's abstracts may."""
    if not (entry["title"] and other["title"]):
        return False
    if _has_same_title(entry, other):
        return not _has_long_title(entry) and (_pages_differ(entry, other) or _authors_differ(entry, other))
    if not _titles_agree(entry["title"], other["title"]) or _pages_differ(entry, other):
        return True
    # What looks like a typo may be all that tells "in Northern Europe" from "in Southern Europe".
    abstracts = entry["abstract"], other["abstract"]
    return all(abstracts) and are_unrelated_texts(*abstracts)


def _has_same_title(record: Row, other: Row) -> bool:
    return normalize_text(record["title"]) == normalize_text(other["title"])


def _has_long_title(record: Row) -> bool:
    return len(normalize_text(record["title"])) >= LONG_TITLE_CHARS


def _pages_differ(entry: Row, other: Row) -> bool:
    return _differ(first_page(entry["page"] or ""), first_page(other["page"] or ""))


def _differ(one: object, other: object) -> bool:
    """Return whether two values are both known and not the same."""
    return bool(one and other and one != other)


def _ids_conflict(record: Row, other: Row) -> bool:
    """Return whether the records have two arXiv ids, or two DOIs from publishers."""
    arxiv_ids = [canonical_id(paper["arxiv"] or "") for paper in (record, other)]
    dois = [canonical_id(paper["doi"] or "") for paper in (record, other)]
    return _differ(*arxiv_ids) or (_differ(*dois) and not any(map(is_arxiv_id, dois)))


def _authors_differ(entry: Row, other: Row) -> bool:
    """Return whether both have authors, and the first is not the same in both."""
    if not (entry["authors"] and other["authors"]):
        return False
    firsts, other_firsts = entry["authors"][:1], other["authors"][:1]
    return not (_has_surname_of(firsts, other_firsts) or _has_surname_of(other_firsts, firsts))


def _has_surname_of(authors: list[str], others: list[str]) -> bool:
    """Return whether one of the others' surnames is a word of the authors' names, in any position."""
    words = {normalize_text(word) for author in authors for word in re.split(r"[\s,.]+", author)}
    return not words.isdisjoint(filter(None, map(surname, others)))


def _titles_agree(title: str, other: str) -> bool:
    """Return whether two titles are the same but for typos, or for a subtitle that one of them lacks."""
    shorter, longer = sorted(map(normalize_text, (title, other)), key=len)
    if shorter == longer:
        return bool(shorter)
    if _differ(_PART_NUMBER.findall(title), _PART_NUMBER.findall(other)):
        return False
    if len(shorter) >= MIN_PART_LETTERS and longer.startswith(shorter):
        return True
    return fuzz.ratio(shorter, longer) >= MIN_TITLE_SIMILARITY


class EntryFinder:
    """Finds the entry that describes a document."""

    def __init__(self, entries: list[Row]) -> None:
        self._titles = TitleIndex(entries)
        self._by_id: dict[str, list[Row]] = defaultdict(list)
        self._by_attachment: dict[str, list[Row]] = defaultdict(list)
        for entry in entries:
            for key in identifiers(entry):
                self._by_id[key].append(entry)
            for name in entry["attachments"]:
                self._by_attachment[name].append(entry)

    def find(self, document: Row, files: list[str]) -> Row | None:
        """Return the entry of a document that was read from these files, or None if no single one fits."""
        for entries in self._candidates(document, files):
            distinct = {id(entry): entry for entry in entries}
            if len(distinct) == 1:
                return entries[0]
        return None

    def _candidates(self, document: Row, files: list[str]) -> Iterator[list[Row]]:
        """Yield lists of entries, from the strongest evidence to the weakest."""
        title = document["title"]
        attaching = [entry for file in files for entry in self._by_attachment.get(file, [])]
        yield attaching
        keys = [*identifiers(document), canonical_id(document["paper_id"])]
        same_id = [entry for key in keys for entry in self._by_id.get(key, [])]
        yield [entry for entry in attaching + same_id if _titles_agree(title, entry["title"])]

        text = normalize_text(title)
        positions = self._titles.find_exact(text) + self._titles.find_by_ngrams(
            text, len(self._titles.titles)
        )
        similar = (self._titles.titles[position].paper for position in positions)
        same_title = [entry for entry in similar if _describes(entry, document)]
        yield same_title
        yield [entry for entry in same_title if entry["year"] == document["year"]]

        # The title that was read from a PDF may be its journal's name, while its DOI is right.
        if has_guessed_title(document["format"]) or not title:
            yield same_id


def _describes(entry: Row, document: Row) -> bool:
    """Return whether an entry has the document's title, and nothing shows that it is of another paper."""
    if _ids_conflict(entry, document):
        return False
    if are_similar(entry["abstract"], document["abstract"]):
        return _titles_agree(entry["title"], document["title"])
    if not _has_same_title(entry, document):
        return False
    if _has_surname_of(document["authors"], entry["authors"]):
        return _has_long_title(entry) or not _differ(entry["year"], document["year"])
    has_other_authors = entry["authors"] and document["authors"] and not has_guessed_title(document["format"])
    return _has_long_title(entry) and not has_other_authors
