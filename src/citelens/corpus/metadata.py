"""Apply a folder's metadata table to its records."""

import re
from collections import defaultdict
from pathlib import Path, PurePosixPath

from citelens.corpus.dates import read_dates, spelled_date
from citelens.corpus.identifiers import arxiv_month, canonical, refuse_rounded, restore_zeros
from citelens.corpus.schema import Row, date_of
from citelens.corpus.sheets import read_sheet
from citelens.errors import CitelensError
from citelens.months import Date


def apply_metadata(path: Path, records: list[Row]) -> int:
    """Overwrite the records' fields, mark them as `listed`, and count the rows that match no record."""
    by_id, by_file = defaultdict(list), defaultdict(list)
    for paper in records:
        for identifier in {canonical(paper[name]) for name in ("paper_id", "arxiv", "doi") if paper[name]}:
            by_id[identifier].append(paper)
        file = re.sub(r":\d+$", "", paper["file"]).lower()
        for name in {file, PurePosixPath(file).name}:
            by_file[name].append(paper)
    rows = list(read_sheet(path, [{"id", "file"}]))
    dates = read_dates({spelled_date(row): line for line, row in reversed(rows)}, path)
    for column in ("id", "arxiv"):
        refuse_rounded({row[column]: line for line, row in rows if column in row}, by_id.get, path)
    given: dict[tuple[str, str], object] = {}
    unused = 0
    for line, row in rows:
        identifier = canonical(row.get("id", ""))
        named = by_id[identifier] or by_id[restore_zeros(identifier)]
        in_file = by_file[str(PurePosixPath(row.get("file", "").replace("\\", "/").lower()))]
        found = in_file if len(in_file) == 1 else named
        unused += not found
        for paper in found:
            fields = _fields(row, dates[spelled_date(row)], paper) | {"listed": True}
            by_name = len(in_file) == 1 and canonical(paper["paper_id"]) not in (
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


def _fields(row: dict[str, str], date: Date, paper: Row) -> Row:
    fields: Row = {
        name: row[name] for name in ("title", "abstract", "doi", "published", "source") if name in row
    }
    if "arxiv" in row:
        fields["arxiv"] = restore_zeros(canonical(row["arxiv"]))
    if version := re.fullmatch(r"v?(\d{1,3})(?:\.0)?", row.get("version", "").lower()):
        fields["version"] = int(version[1])
    if names := row.get("authors"):
        separator = next((mark for mark in (";", "|", " and ") if mark in names), ",")
        fields["authors"] = [name.strip() for name in names.split(separator) if name.strip()]
    if date.month or date.year not in (None, date_of(paper).year):
        fields |= {"month": date.month, "year": date.year}
    return fields
