"""The corpus's list of papers: one record of each, however many files hold it, in order of date."""

from pathlib import Path, PurePosixPath

from rapidfuzz import fuzz

from citelens.corpus.identifiers import arxiv_month, canonical, restore_zeros
from citelens.corpus.metadata import apply_metadata
from citelens.corpus.schema import Row, date_of
from citelens.parsing.names import fold

_FORMATS = {None: 0, "xml": 1, "html": 2, "pdf": 3, "text": 4}  # the most exact first
ALIKE = 85  # percent


class Catalogue:
    def __init__(self, records: list[Row], metadata: Path | None) -> None:
        self.unused_metadata = apply_metadata(metadata, records) if metadata else 0
        for paper in records:
            if not (paper["month"] or paper["year"]):
                paper["month"] = arxiv_month(paper["arxiv"] or paper["paper_id"])
            paper["year"] = date_of(paper).year
        self.duplicates: list[tuple[str, str]] = []  # file, reason
        self._by_id: dict[str, Row] = {}
        self._by_title: dict[str, Row] = {}
        papers = [paper for paper in sorted(records, key=_preference) if self._admit(paper)]
        # In this order, every "as of" view is a prefix of the list, and a paper keeps its row in all of them.
        self.papers = sorted(papers, key=lambda paper: (date_of(paper).latest, paper["paper_id"]))

    @classmethod
    def settled(cls, papers: list[Row]) -> "Catalogue":
        """Of a corpus that is already built."""
        catalogue = cls([], None)
        catalogue.papers = papers
        for paper in papers:
            catalogue._register(paper, paper)
        return catalogue

    def _register(self, record: Row, paper: Row) -> None:
        for name in ("paper_id", "arxiv", "doi"):
            if record[name]:
                self._by_id.setdefault(canonical(record[name]), paper)

    def find(self, identifier: str | None) -> Row | None:
        """The paper with this id, arXiv id or DOI, in any spelling."""
        return self._by_id.get(canonical(identifier)) if identifier else None

    def find_cell(self, cell: str) -> Row | None:
        """The same for an id that may have been through a spreadsheet."""
        return self.find(cell) or self.find(restore_zeros(cell))

    def _admit(self, paper: Row) -> bool:
        """Whether the record is of a new paper. If not, its ids lead to the record that is used."""
        while (namesake := self.find(paper["paper_id"])) and _only_named_alike(paper, namesake):
            paper["paper_id"] = f"{_folder(paper)}/{paper['paper_id']}"
        first = namesake or self.find(paper["arxiv"])
        title = fold(paper["title"])
        if not first and paper["format"]:  # a file's name is no sure id
            others = (self.find(paper["doi"]), self._by_title.get(title))
            first = next((other for other in others if other and _same_text(paper, other)), None)
        self._register(paper, first or paper)
        self._by_title.setdefault(title, first or paper)
        if first:
            self.duplicates.append(
                (paper["file"], f"another record of {first['paper_id']} is used: {first['file']}")
            )
            if not first["month"] and first["year"] in (None, paper["year"]):
                first.update(month=paper["month"], year=paper["year"])
        return not first


def _preference(paper: Row) -> tuple[bool, int, int, int]:
    """The earliest version first. A file that names no version is probably the latest."""
    return (
        paper["version"] is None,
        paper["version"] or 0,
        date_of(paper).latest,
        _FORMATS.get(paper["format"], 0),
    )


def _folder(paper: Row) -> str:
    return str(PurePosixPath(paper["file"]).parent)


def _alike(one: Row, other: Row, field: str) -> bool:
    return bool(one[field]) and fuzz.ratio(fold(one[field][:600]), fold(other[field][:600])) >= ALIKE


def _only_named_alike(paper: Row, other: Row) -> bool:
    """As a/paper.pdf and b/paper.pdf are."""
    titled = all(p["format"] not in (None, "text") and p["title"] for p in (paper, other))
    differ = not any(_alike(paper, other, field) for field in ("title", "abstract"))
    return titled and differ and _folder(paper) != _folder(other) and not arxiv_month(paper["paper_id"])


def _same_text(paper: Row, other: Row) -> bool:
    """Papers that the metadata table lists under two ids stay two."""
    return not (paper.get("listed") and other.get("listed")) and _alike(paper, other, "abstract")
