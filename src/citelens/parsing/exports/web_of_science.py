"""Read Web of Science's records, which have the same two-letter tags in each of its formats."""

import re
from collections.abc import Iterator, Mapping

from citelens.parsing.exports.fields import labelled, paper_fields, read_count
from citelens.parsing.exports.references import wos_reference
from citelens.parsing.exports.source import Entry, ExportFile, Fields
from citelens.parsing.exports.tagged import Tags, tagged_entries
from citelens.text.dates import earlier_date, entry_date, entry_day

# This matches what separates the items of a list. The semicolon within a DOI has no space after it.
_SEMICOLON = re.compile(r";\s")
_ADDRESS = re.compile(r" \(\S+@\S+\)")  # Some of its databases write an email address after a name.


def read_plain_text(file: ExportFile) -> Iterator[Entry]:
    """Yield the entries of a "Plain text file" export."""
    return tagged_entries(file, r"([A-Z][A-Z\d])(?=\s)", _tagged_fields, first="PT", last="ER")


def _tagged_fields(tags: Tags) -> Fields:
    tags.check_single("TI")
    row = {tag: values[0] for tag, values in tags.items()}
    for tag in row.keys() & {"AU", "AF", "CA", "CR"}:  # These have one item on each line.
        row[tag] = row[tag].replace("\n", "; ")
    return wos_fields(row)


def wos_fields(row: Mapping[str, str]) -> Fields:
    """Return the record's fields from an entry's values by tag. Lists are separated by semicolons."""

    def first(*tags: str) -> str:
        return next((row[tag] for tag in tags if row.get(tag)), "")

    def items(*tags: str) -> list[str]:
        return [item for item in map(str.strip, _SEMICOLON.split(first(*tags))) if item]

    issued = entry_date(first("PD"), first("PY"))
    early_access = entry_date(first("EA"), first("EY"))
    cited_by = read_count(first("TC", "Z9"))
    return paper_fields(
        title=first("TI"),
        authors=[_ADDRESS.sub("", name) for name in items("AF", "AU", "CA", "GP")],
        date=earlier_date(issued, early_access),
        abstract=first("AB"),
        doi=first("DI"),
        links=[first("UT"), labelled("wos", first("UT")), labelled("pmid", first("PM")), first("DL")],
        venue=first("SO", "SE", "CT"),
        volume=first("VL"),
        pages=first("BP", "PS", "AR"),
        kind=first("DT").split(";")[0],
        keywords=[*items("DE"), *items("ID")],
        cited_by=cited_by,
        cited_by_date=entry_day(first("DA")) if cited_by is not None else None,
        reference_count=read_count(first("NR")),
        references=[wos_reference(text) for text in items("CR")],
    )
