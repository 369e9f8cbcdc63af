"""Deduplicate parsed records into the corpus's list of papers, with unique ids and in order of date.

A record is a dict with the columns of the papers table, from one file or one line of a file. Several records
may be of one paper, as its versions, formats and copies are. Different papers may also start with one id,
since a file's name is its default id. A library's entry and the document that it describes become one paper.
While the list is built, a record has these further keys:

- `content`: what the parser found, before the user's metadata table changed any of it.
- `in_metadata`: if the metadata table has a row for it, the names of the fields that the table settles.
- `renamed`: whether that table changed its id.
- `name`: its id before any folder was added to make it unique.
- `references_file`: the place of the record whose reference list it has. `file` is that of its text.
"""

from collections import defaultdict, deque
from collections.abc import Iterable
from itertools import count
from pathlib import PurePosixPath

from citelens.corpus.documents import EntryFinder, fitness, merge_document
from citelens.corpus.entries import (
    MAX_SAME_KEY,
    is_entry,
    merge_entries,
)
from citelens.corpus.identity import Content, are_similar, are_unrelated
from citelens.corpus.metadata import apply_metadata
from citelens.corpus.schema import Row
from citelens.corpus.source_files import FolderTables
from citelens.corpus.supplements import completeness, is_supplement
from citelens.corpus.works import identifiers
from citelens.text.identifiers import arxiv_month, canonical_id, is_arxiv_id, restore_zeros
from citelens.text.months import date_of
from citelens.text.names import normalize_text

# The most exact format comes first. None stands for a record that was given as JSON, and needed no parsing.
_FORMAT_RANKS = {None: 0, "xml": 1, "html": 2, "pdf": 3, "text": 4}


class Catalogue:
    """The deduplicated papers, which can be looked up by id, arXiv id, DOI or id in a database.

    Attributes:
        papers: One record for each paper, ordered by date and then by id.
        duplicates: The file of each record that is left out, with the reason.
        unused_metadata: The number of rows of the metadata tables that match no record.
        merged_entries: The number of library entries that repeat another.
        merged_documents: The number of papers that were put together from an entry and a document.
    """

    def __init__(self, records: list[Row], tables: Iterable[FolderTables] = ()) -> None:
        """Apply the folders' metadata tables, and deduplicate. The records are changed in place."""
        for paper in records:
            paper.update(content=Content.of(paper), name=paper["paper_id"], references_file=paper["file"])
        self.unused_metadata = sum(
            apply_metadata(folder.metadata, records, folder.prefix) for folder in tables if folder.metadata
        )
        for paper in records:
            paper.update(renamed=paper["paper_id"] != paper["name"], name=paper["paper_id"])
            paper["month"] = paper["month"] or _month_from_arxiv_id(paper)
            paper["year"] = date_of(paper).year
        self._duplicates: list[tuple[str, Row]] = []  # Each is a file and the record used in its place.
        self._by_id: dict[str, list[Row]] = {}
        self._by_title: dict[str, deque[Row]] = defaultdict(lambda: deque(maxlen=MAX_SAME_KEY))
        self._by_content: dict[Content, Row] = {}
        documents = sorted((record for record in records if not is_entry(record)), key=_preference)
        papers = [document for document in documents if self._add(document)]
        entries = merge_entries(list(filter(is_entry, records)))
        self.merged_entries = len(records) - len(documents) - len(entries)
        self.merged_documents = 0
        if entries:
            papers = self._add_entries(entries, papers)
        self.duplicates = [
            (file, f"another record of {used['paper_id']} is used: {used['file']}")
            for file, used in self._duplicates
        ]
        # In this order, every "as of" view is a prefix of the list, and a paper keeps its row in all of them.
        self.papers = sorted(papers, key=lambda paper: (date_of(paper).latest, paper["paper_id"]))

    @classmethod
    def from_papers(cls, papers: list[Row]) -> "Catalogue":
        """Return a catalogue of papers that are already deduplicated, as those of a built corpus are."""
        catalogue = cls([])
        catalogue.papers = papers
        for paper in papers:
            catalogue._register(paper, paper)
        return catalogue

    def _register(self, record: Row, paper: Row) -> None:
        """Make each id of the record lead to the paper."""
        for key in {canonical_id(record["paper_id"]), *identifiers(record)}:
            self._by_id.setdefault(key, []).append(paper)

    def find_all(self, identifier: str | None) -> list[Row]:
        """Return every paper with this id, arXiv id or DOI, in any notation. Papers may share a DOI."""
        return self._by_id.get(canonical_id(identifier), []) if identifier else []

    def find(self, identifier: str | None) -> Row | None:
        """Return the first paper with this id, arXiv id or DOI, in any notation."""
        return next(iter(self.find_all(identifier)), None)

    def find_cell(self, cell: str) -> Row | None:
        """Return the paper that a table cell names, even if a spreadsheet dropped zeros from the id."""
        return self.find(cell) or self.find(restore_zeros(cell))

    def _add(self, record: Row) -> bool:
        """Index the record, and return whether it is of a new paper. If not, merge it into that paper."""
        same_id = self.find(record["paper_id"])
        while same_id and _is_id_collision(record, same_id):
            record["paper_id"] = _longer_id(record, same_id)
            same_id = self.find(record["paper_id"])
        existing = same_id or self.find(record["arxiv"])
        title = normalize_text(record["title"])
        content = record["content"]
        if not existing and record["format"]:  # It is a parsed file, whose name is no reliable id.
            candidates = (self.find(record["doi"]), self._by_content.get(content), *self._by_title[title])
            existing = next((other for other in candidates if other and _is_same_text(record, other)), None)
        paper = existing or record
        self._register(record, paper)
        self._by_title[title].append(paper)
        self._by_content.setdefault(content, paper)
        if existing:
            self._duplicates.append((_merge(existing, record), existing))
        return not existing

    def _add_entries(self, entries: list[Row], documents: list[Row]) -> list[Row]:
        """Index the entries, each with its document if it has one, and return all papers."""
        matches = self._documents_by_entry(entries, documents)
        replacements: dict[int, Row] = {}  # This maps each matched document, by `id`, to its entry.
        for entry in entries:
            if matched := matches.get(id(entry)):
                best, *others = sorted(matched, key=lambda document: fitness(document, entry), reverse=True)
                merge_document(entry, best)
                self._duplicates += [(other["file"], entry) for other in others]
                replacements |= {id(document): entry for document in matched}
                self.merged_documents += 1
        self._duplicates = [(file, replacements.get(id(used), used)) for file, used in self._duplicates]
        for papers in self._by_id.values():
            papers[:] = [replacements.get(id(paper), paper) for paper in papers]

        unmatched = [document for document in documents if id(document) not in replacements]
        taken = {canonical_id(document["paper_id"]) for document in unmatched}
        numbers: dict[str, count[int]] = defaultdict(lambda: count(2))
        for entry in entries:
            name = entry["paper_id"]
            while canonical_id(entry["paper_id"]) in taken:  # Two libraries may use one citation key.
                entry["paper_id"] = f"{name}-{next(numbers[name])}"
            taken.add(canonical_id(entry["paper_id"]))
            self._register(entry, entry)
        for entry in entries:
            for other_id in set(map(canonical_id, entry["other_ids"])):
                self._by_id.setdefault(other_id, [entry])
        return unmatched + entries

    def _documents_by_entry(self, entries: list[Row], documents: list[Row]) -> dict[int, list[Row]]:
        """Return the documents that each entry describes, by the `id` of the entry."""
        matches: dict[int, list[Row]] = defaultdict(list)
        if documents:
            copies: dict[int, list[str]] = defaultdict(list)  # An entry may attach a copy that was left out.
            for file, used in self._duplicates:
                copies[id(used)].append(file)
            finder = EntryFinder(entries)
            for document in documents:
                if entry := finder.find(document, [document["file"], *copies[id(document)]]):
                    matches[id(entry)].append(document)
        return matches


def _month_from_arxiv_id(record: Row) -> str | None:
    """Return the month in the arXiv id of an undated record, or of an entry that is dated to that year.

    A year that was printed in a PDF may be that of a later conference or journal, so it does not count.
    """
    month = arxiv_month(record["arxiv"] or record["paper_id"])
    has_printed_year = record["format"] == "pdf" and "year" not in record.get("in_metadata", ())
    is_undated = not record["year"] or has_printed_year
    if month and (is_undated or (is_entry(record) and record["year"] == int(month[:4]))):
        return month
    return None


def _merge(used: Row, other: Row) -> str:
    """Fold another record of the paper into the one in use, and return the file that is left out."""
    left_out = other["file"]
    has_fixed_id = is_arxiv_id(used["paper_id"]) or (used.get("in_metadata") and not other.get("in_metadata"))
    # A copy's name adds to the original's, as in "X (1)", "X-1" and "Copy of X".
    is_copy = other["name"] in used["name"] and other["name"] != used["name"]
    if is_copy and not has_fixed_id:
        used.update(paper_id=other["paper_id"], name=other["name"])
        if _preference(used) == _preference(other):
            left_out = used["file"]
            used.update(other)
    if not used["month"] and used["year"] in (None, other["year"]):
        used.update(month=other["month"], year=other["year"])
    return left_out


def _preference(paper: Row) -> tuple[int, ...]:
    """Return a sort key that puts a paper's preferred record first.

    That is the earliest version, and supplements come last. A record with no version is probably the latest.
    """
    return (
        is_supplement(paper),
        paper["version"] is None,
        paper["version"] or 0,
        date_of(paper).latest,
        _FORMAT_RANKS.get(paper["format"], 0),
        -completeness(paper),
    )


def _folder(paper: Row) -> str:
    return str(PurePosixPath(paper["file"]).parent)


def _longer_id(paper: Row, same_id: Row) -> str:
    """Return an id with the paper's folder, or its file if the folder does not tell the two apart."""
    if _folder(paper) == _folder(same_id) and paper["file"] not in paper["paper_id"]:
        return str(paper["file"])
    return f"{_folder(paper)}/{paper['paper_id']}"


def _is_id_collision(paper: Row, other: Row) -> bool:
    """Return whether two different papers merely share an id, as a/paper.pdf and b/paper.txt may."""
    identifier = canonical_id(paper["paper_id"])
    if is_arxiv_id(identifier) or identifier == canonical_id(other["doi"] or ""):
        return False
    records_file = paper["file"].rpartition(":")[0]  # It is empty unless the location is "file:line".
    if records_file and records_file == other["file"].rpartition(":")[0]:
        return False  # Within one file of records, an id means one paper.
    if _both_in_metadata(paper, other) and (paper.get("renamed") or other.get("renamed")):
        return False  # The metadata table gave them one id.
    are_versions = None not in (paper["version"], other["version"]) and paper["version"] != other["version"]
    if are_versions and _folder(paper) == _folder(other):
        return False
    return are_unrelated(paper["content"], other["content"])


def _is_same_text(paper: Row, other: Row) -> bool:
    """Return whether two records with different ids have nearly the same abstract, or the same content."""
    if _both_in_metadata(paper, other):
        return False  # Papers that the metadata table lists under two ids stay two.
    if are_similar(paper["abstract"], other["abstract"]):
        return True
    return paper["content"].body_digest is not None and paper["content"] == other["content"]


def _both_in_metadata(paper: Row, other: Row) -> bool:
    return bool(paper.get("in_metadata") and other.get("in_metadata"))
