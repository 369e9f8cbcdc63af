"""The corpus's list of papers: one per id, with the metadata table applied, in order of date."""

from collections import defaultdict
from pathlib import Path, PurePosixPath
from typing import Any

from citelens.corpus.dates import read_dates, spelled_date
from citelens.corpus.identifiers import arxiv_month, canonical, restore_zeros
from citelens.corpus.sheets import read_sheet
from citelens.errors import CitelensError
from citelens.months import Date

Row = dict[str, Any]


def date_of(paper: Row) -> Date:
    return Date.of(paper["month"], paper["year"])


class Catalogue:
    def __init__(self, records: list[Row], metadata: Path | None) -> None:
        self.duplicates: list[tuple[str, str]] = []  # file, reason
        self._by_id: dict[str, Row] = {}
        for paper in sorted(records, key=lambda paper: (paper["version"] or 0, date_of(paper).latest)):
            first = self._by_id.setdefault(canonical(paper["paper_id"]), paper)
            if first is not paper:
                reason = f"another record of {first['paper_id']} is used: {first['file']}"
                self.duplicates.append((paper["file"], reason))
        papers = list(self._by_id.values())
        self._index_dois(papers)
        self.unused_metadata = self._apply(metadata, papers) if metadata else 0
        for paper in papers:
            if not (paper["month"] or paper["year"]):
                paper["month"] = arxiv_month(paper["paper_id"])
            paper["year"] = date_of(paper).year
        # In this order, every "as of" view is a prefix of the list, and a paper keeps its row in all of them.
        self.papers = sorted(papers, key=lambda paper: (date_of(paper).latest, paper["paper_id"]))
        self._index_dois(self.papers)  # those that the metadata table gave

    def _index_dois(self, papers: list[Row]) -> None:
        for paper in sorted(papers, key=lambda paper: date_of(paper).latest):
            if paper["doi"]:
                self._by_id.setdefault(canonical(paper["doi"]), paper)

    def find(self, identifier: str | None) -> Row | None:
        """The paper with this id or DOI, in any spelling."""
        return self._by_id.get(canonical(identifier)) if identifier else None

    def find_cell(self, cell: str) -> Row | None:
        """The same for an id that may have been through a spreadsheet."""
        return self.find(cell) or self.find(restore_zeros(cell))

    def _apply(self, path: Path, papers: list[Row]) -> int:
        """Overwrite the records' fields with the table's, and count the rows that match no paper."""
        by_file = defaultdict(list)
        for paper in papers:
            by_file[paper["file"].rpartition(":")[0].lower()].append(paper)
        rows = list(read_sheet(path, [{"id", "file"}]))
        dates = read_dates({spelled_date(row): line for line, row in reversed(rows)}, path)
        given: dict[tuple[str, str], Any] = {}
        unused = 0
        for line, row in rows:
            in_file = by_file[str(PurePosixPath(row.get("file", "").replace("\\", "/").lower()))]
            found = self.find_cell(row.get("id", "")) or (in_file[0] if len(in_file) == 1 else None)
            if found is None:
                unused += 1
                continue
            for field, value in _fields(row, dates[spelled_date(row)], found).items():
                if given.setdefault((found["paper_id"], field), value) != value:
                    raise CitelensError(
                        f"{path}, line {line}: an earlier row gives {found['paper_id']} another {field}. "
                        "Keep one of the rows."
                    )
                found[field] = value
        if rows and unused == len(rows):
            raise CitelensError(f"No row of {path} names a paper in the folder. Check its ids or file names.")
        return unused


def _fields(row: dict[str, str], date: Date, paper: Row) -> Row:
    fields: Row = {name: row[name] for name in ("title", "doi") if name in row}
    if names := row.get("authors"):
        separator = next((mark for mark in (";", "|", " and ") if mark in names), ",")
        fields["authors"] = [name.strip() for name in names.split(separator) if name.strip()]
    if date.month or date.year not in (None, date_of(paper).year):
        fields |= {"month": date.month, "year": date.year}
    return fields
