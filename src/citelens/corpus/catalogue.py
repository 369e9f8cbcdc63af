"""The corpus's list of papers: one record of each, however many files hold it, in order of date."""

from collections import defaultdict, deque
from pathlib import Path, PurePosixPath

from citelens.corpus.identity import Content, alike, are_unrelated
from citelens.corpus.metadata import apply_metadata
from citelens.corpus.schema import Row
from citelens.corpus.supplements import completeness, is_supplement
from citelens.text.identifiers import arxiv_month, canonical_id, is_arxiv_id, restore_zeros
from citelens.text.months import date_of
from citelens.text.names import normalize_text

_FORMATS = {None: 0, "xml": 1, "html": 2, "pdf": 3, "text": 4}  # the most exact first
MAX_SAME_TITLE = 50  # papers that a file is compared with; thousands may be called "Editorial"


class Catalogue:
    def __init__(self, records: list[Row], metadata: Path | None) -> None:
        for paper in records:
            paper.update(content=Content.of(paper), name=paper["paper_id"])
        self.unused_metadata = apply_metadata(metadata, records) if metadata else 0
        for paper in records:
            paper.update(renamed=paper["paper_id"] != paper["name"], name=paper["paper_id"])
            if not (paper["month"] or paper["year"]):
                paper["month"] = arxiv_month(paper["arxiv"] or paper["paper_id"])
            paper["year"] = date_of(paper).year
        self._unused: list[tuple[str, Row]] = []  # a file, and the record that is used in its place
        self._by_id: dict[str, list[Row]] = {}
        self._by_title: dict[str, deque[Row]] = defaultdict(lambda: deque(maxlen=MAX_SAME_TITLE))
        self._by_content: dict[Content, Row] = {}
        papers = [paper for paper in sorted(records, key=_preference) if self._admit(paper)]
        self.duplicates = [
            (file, f"another record of {used['paper_id']} is used: {used['file']}")
            for file, used in self._unused
        ]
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
        for key in {canonical_id(record[name]) for name in ("paper_id", "arxiv", "doi") if record[name]}:
            self._by_id.setdefault(key, []).append(paper)

    def find_all(self, identifier: str | None) -> list[Row]:
        """Return every paper with this id, arXiv id or DOI, in any spelling. Papers may share a DOI."""
        return self._by_id.get(canonical_id(identifier), []) if identifier else []

    def find(self, identifier: str | None) -> Row | None:
        """The paper with this id, arXiv id or DOI, in any spelling."""
        return next(iter(self.find_all(identifier)), None)

    def find_cell(self, cell: str) -> Row | None:
        """The same for an id that may have been through a spreadsheet."""
        return self.find(cell) or self.find(restore_zeros(cell))

    def _admit(self, paper: Row) -> bool:
        """Whether the record is of a new paper. If not, its ids lead to the record that is used."""
        while (namesake := self.find(paper["paper_id"])) and _only_named_alike(paper, namesake):
            paper["paper_id"] = _longer_id(paper, namesake)
        first = namesake or self.find(paper["arxiv"])
        title, content = normalize_text(paper["title"]), paper["content"]
        if not first and paper["format"]:  # a file's name is no sure id
            others = (self.find(paper["doi"]), self._by_content.get(content), *self._by_title[title])
            first = next((other for other in others if other and _same_text(paper, other)), None)
        self._register(paper, first or paper)
        self._by_title[title].append(first or paper)
        self._by_content.setdefault(content, first or paper)
        if first:
            self._unused.append((_merge(first, paper), first))
        return not first


def _merge(used: Row, other: Row) -> str:
    """Fold another record of the paper into the one in use, and return the file that is left out."""
    left_out = other["file"]
    has_fixed_id = is_arxiv_id(used["paper_id"]) or (used.get("listed") and not other.get("listed"))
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
    """The earliest version first, and supplements last. One that names no version is probably the latest."""
    return (
        is_supplement(paper),
        paper["version"] is None,
        paper["version"] or 0,
        date_of(paper).latest,
        _FORMATS.get(paper["format"], 0),
        -completeness(paper),
    )


def _folder(paper: Row) -> str:
    return str(PurePosixPath(paper["file"]).parent)


def _longer_id(paper: Row, namesake: Row) -> str:
    """Return an id with the paper's folder, or its file if the folder does not tell the two apart."""
    if _folder(paper) == _folder(namesake) and paper["file"] not in paper["paper_id"]:
        return str(paper["file"])
    return f"{_folder(paper)}/{paper['paper_id']}"


def _only_named_alike(paper: Row, other: Row) -> bool:
    """Return whether two papers merely share a name, as a/paper.pdf and b/paper.txt may."""
    identifier = canonical_id(paper["paper_id"])
    if is_arxiv_id(identifier) or identifier == canonical_id(other["doi"] or ""):
        return False
    if paper["file"].rpartition(":")[0] == other["file"].rpartition(":")[0] != "":
        return False  # within one file of records, an id means one paper
    both = (paper, other)
    if all(p.get("listed") for p in both) and any(p.get("renamed") for p in both):
        return False  # the metadata table gave them one id
    are_versions = None not in (paper["version"], other["version"]) and paper["version"] != other["version"]
    if are_versions and _folder(paper) == _folder(other):
        return False
    return are_unrelated(paper["content"], other["content"])


def _same_text(paper: Row, other: Row) -> bool:
    """Papers that the metadata table lists under two ids stay two."""
    if paper.get("listed") and other.get("listed"):
        return False
    if alike(paper["abstract"], other["abstract"]):
        return True
    return paper["content"].body_digest is not None and paper["content"] == other["content"]
