"""Apply a folder's metadata table to its records."""

import re
from collections import defaultdict
from pathlib import Path, PurePosixPath

from citelens.corpus.schema import Row
from citelens.corpus.user_tables import AUTHOR_COLUMNS, read_table
from citelens.errors import CitelensError
from citelens.text.authors import read_author_cells
from citelens.text.dates import date_text, is_date, read_dates
from citelens.text.identifiers import arxiv_month, canonical_id, refuse_rounded, restore_zeros
from citelens.text.months import DateRange, date_of


def apply_metadata(path: Path, records: list[Row]) -> int:
    """Overwrite the records' fields, mark them as `listed`, and count the rows that match no record."""
    by_id, by_file = defaultdict(list), defaultdict(list)
    for paper in records:
        for identifier in {canonical_id(paper[name]) for name in ("paper_id", "arxiv", "doi") if paper[name]}:
            by_id[identifier].append(paper)
        file = re.sub(r":\d+$", "", paper["file"]).lower()
        for name in {file, PurePosixPath(file).name}:
            by_file[name].append(paper)

    def with_id(cell: str) -> list[Row]:
        return by_id[canonical_id(cell)] or by_id[restore_zeros(canonical_id(cell))]

    def with_file(cell: str) -> list[Row]:
        return by_file[str(PurePosixPath(cell.replace("\\", "/").lower()))]

    def papers_of(row: dict[str, str]) -> list[Row]:
        in_file = with_file(row.get("file", ""))
        return in_file if len(in_file) == 1 else with_id(row.get("id", ""))

    rows = list(read_table(path, [{"id", "file"}], lambda cell: with_id(cell) or with_file(cell)))
    spellings: dict[str, int] = {}
    for line, row in rows:
        for spelling in (date_text(row), *(_version_date(row, paper) for paper in papers_of(row))):
            spellings.setdefault(spelling, line)
    dates = read_dates(spellings, path)
    authors = read_author_cells(filter(None, (_author_cell(row) for _, row in rows)))
    for column in ("id", "arxiv"):
        refuse_rounded({row[column]: line for line, row in rows if column in row}, by_id.get, path)
    given: dict[tuple[str, str], object] = {}
    unused = 0
    for line, row in rows:
        identifier = canonical_id(row.get("id", ""))
        in_file, found = with_file(row.get("file", "")), papers_of(row)
        unused += not found
        for paper in found:
            fields = _fields(row, dates, authors, paper) | {"listed": True}
            by_name = len(in_file) == 1 and canonical_id(paper["paper_id"]) not in (
                identifier,
                restore_zeros(identifier),
            )
            if identifier and by_name:  # the table gives the file its id
                restored = restore_zeros(row["id"])
                fields["paper_id"] = restored if arxiv_month(restored) else row["id"]
            for field, value in fields.items():
                if given.setdefault((paper["file"], field), value) != value:
                    raise CitelensError(
                        f"{path}, line {line}: an earlier row gives {paper['paper_id']} another {field}. "
                        "Keep one of the rows."
                    )
                paper[field] = value
    if rows and unused == len(rows):
        raise CitelensError(f"No row of {path} names a paper in the folder. Check its ids or file names.")
    return unused


def _author_cell(row: dict[str, str]) -> str:
    return next((row[name] for name in AUTHOR_COLUMNS if name in row), "")


def _version(row: dict[str, str]) -> int | None:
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
    fields: Row = {name: row[name] for name in ("title", "abstract", "doi", "source") if name in row}
    if "published" in row and not is_date(row["published"]):
        fields["published"] = row["published"]
    if "arxiv" in row:
        fields["arxiv"] = restore_zeros(canonical_id(row["arxiv"]))
    if (version := _version(row)) is not None:
        fields["version"] = version
    if version_month := dates.get(_version_date(row, paper), DateRange.of(None)).month:
        fields["version_month"] = version_month
    if names := authors.get(_author_cell(row)):
        fields["authors"] = names
    date = dates[date_text(row)]
    if date.month or date.year not in (None, date_of(paper).year):
        fields |= {"month": date.month, "year": date.year}
    return fields
