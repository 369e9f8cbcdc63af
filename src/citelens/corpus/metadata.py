"""Apply the metadata table that a user keeps beside their papers to the records parsed from those papers.

A row names a paper by `id` or by `file`. Its cells replace what the parser found, such as the title, the
authors and the date. A record is a dict with the columns of the corpus's papers table.
"""

import re
from collections import defaultdict
from pathlib import Path, PurePosixPath

from citelens.corpus.schema import Row
from citelens.corpus.user_tables import AUTHOR_COLUMNS, read_table
from citelens.errors import CitelensError
from citelens.text.authors import read_author_cells
from citelens.text.dates import date_text, is_date, read_dates
from citelens.text.identifiers import arxiv_month, canonical_id, check_not_rounded, restore_zeros
from citelens.text.months import DateRange, date_of


def apply_metadata(path: Path, records: list[Row], prefix: str = "") -> int:
    """Overwrite the records' fields, note which as `in_metadata`, and count the rows that match no record.

    The table applies to the records of its folder, whose files' names begin with `prefix`.
    """
    lookup = _RecordLookup([record for record in records if record["file"].startswith(prefix)], prefix)
    rows = list(read_table(path, [{"id", "file"}], lambda cell: lookup.by_id(cell) or lookup.by_file(cell)))

    # Dates and authors are parsed a column at a time, since one cell can show the format of the others.
    date_lines: dict[str, int] = {}
    for line, row in rows:
        date_lines.setdefault(date_text(row), line)
        for paper in lookup.by_row(row):
            date_lines.setdefault(_version_date(row, paper), line)
    dates = read_dates(date_lines, path)
    authors = read_author_cells(filter(None, (_author_cell(row) for _, row in rows)))
    for column in ("id", "arxiv"):
        check_not_rounded({row[column]: line for line, row in rows if column in row}, lookup.ids.get, path)

    assigned: dict[tuple[str, str], object] = {}  # It maps a record's file and a field to the value given.
    n_unused = 0
    for line, row in rows:
        papers = lookup.by_row(row)
        if not papers:
            n_unused += 1
        names_one_file = len(lookup.by_file(row.get("file", ""))) == 1
        for paper in papers:
            fields = _fields(row, dates, authors, paper)
            if names_one_file and (new_id := _new_id(row, paper)):
                fields["paper_id"] = new_id
            paper.setdefault("in_metadata", {"file"}).update(fields)
            for field, value in fields.items():
                if assigned.setdefault((paper["file"], field), value) != value:
                    raise CitelensError(
                        f"{path}, line {line}: an earlier row gives {paper['paper_id']} another {field}. "
                        "Keep one of the rows."
                    )
                paper[field] = value
    if rows and n_unused == len(rows):
        raise CitelensError(f"No row of {path} names a paper in the folder. Check its ids or file names.")
    return n_unused


class _RecordLookup:
    """Finds the records that a table's cells name, by the ids and files that they had when parsed."""

    def __init__(self, records: list[Row], prefix: str) -> None:
        self.ids: dict[str, list[Row]] = defaultdict(list)
        self._files: dict[str, list[Row]] = defaultdict(list)
        for paper in records:
            for key in {canonical_id(paper[name]) for name in ("paper_id", "arxiv", "doi") if paper[name]}:
                self.ids[key].append(paper)
            place = paper["file"].removeprefix(prefix)
            file = re.sub(r":\d+$", "", place).lower()  # This removes a record's line number.
            for name in {file, PurePosixPath(file).name}:
                self._files[name].append(paper)

    def by_id(self, cell: str) -> list[Row]:
        """Return the records with this id, arXiv id or DOI, even if a spreadsheet dropped zeros from it."""
        return self.ids[canonical_id(cell)] or self.ids[restore_zeros(canonical_id(cell))]

    def by_file(self, cell: str) -> list[Row]:
        """Return the records with this relative path or file name, ignoring case."""
        return self._files[str(PurePosixPath(cell.replace("\\", "/").lower()))]

    def by_row(self, row: dict[str, str]) -> list[Row]:
        """Return the record in the row's file if there is exactly one, or else the records with its id."""
        in_file = self.by_file(row.get("file", ""))
        return in_file if len(in_file) == 1 else self.by_id(row.get("id", ""))


def _new_id(row: dict[str, str], paper: Row) -> str | None:
    """Return the id that the row gives the paper, or None if it gives none or the paper already has it."""
    identifier = canonical_id(row.get("id", ""))
    if not identifier or canonical_id(paper["paper_id"]) in (identifier, restore_zeros(identifier)):
        return None
    restored = restore_zeros(row["id"])
    return restored if arxiv_month(restored) else row["id"]


def _author_cell(row: dict[str, str]) -> str:
    return next((row[name] for name in AUTHOR_COLUMNS if name in row), "")


def _version(row: dict[str, str]) -> int | None:
    """Return the version number from a cell such as "2", "v2" or "2.0"."""
    version = re.fullmatch(r"v?(\d{1,3})(?:\.0)?", row.get("version", "").lower())
    return int(version[1]) if version else None


def _version_date(row: dict[str, str], paper: Row) -> str:
    """Return the date of the paper's text. arXiv's `updated` is that only for a revised text."""
    columns = ["version_date", "version_month"]
    if (_version(row) or paper["version"] or 1) > 1:
        columns.append("updated")
    return next((date_text({"date": row[name]}) for name in columns if name in row), "")


def _fields(
    row: dict[str, str], dates: dict[str, DateRange], authors: dict[str, list[str]], paper: Row
) -> Row:
    """Return the fields that the row sets for the paper. `dates` and `authors` hold the parsed cells."""
    fields: Row = {name: row[name] for name in ("title", "abstract", "doi", "source") if name in row}
    if "published" in row and not is_date(row["published"]):
        fields["published"] = row["published"]  # In bioRxiv's tables, this is the publication's DOI.
    if "arxiv" in row:
        fields["arxiv"] = restore_zeros(canonical_id(row["arxiv"]))
    if (version := _version(row)) is not None:
        fields["version"] = version
    if version_month := dates.get(_version_date(row, paper), DateRange.of(None)).month:
        fields["version_month"] = version_month
    if names := authors.get(_author_cell(row)):
        fields["authors"] = names
    date = dates[date_text(row)]
    # A bare year that agrees with the parsed date must not erase the parsed month.
    if date.month or date.year not in (None, date_of(paper).year):
        fields |= {"month": date.month, "year": date.year}
    return fields
