"""Read RIS in its many dialects, and the tagged formats of EndNote and RefWorks, which have other tags."""

import re
from collections.abc import Iterator, Mapping
from functools import partial

from citelens.parsing.exports.fields import labelled, paper_fields, split_list
from citelens.parsing.exports.notes import note_fields, note_links
from citelens.parsing.exports.references import wos_reference
from citelens.parsing.exports.source import Entry, ExportFile, Fields
from citelens.parsing.exports.tagged import Tags, tagged_entries
from citelens.text.authors import is_name_list, split_authors
from citelens.text.dates import earlier_date, entry_date, without_placeholder
from citelens.text.months import DateRange

# This matches "TI  -". With only one space the tag must be in capitals, as "of - " may begin a line of text.
_RIS_TAG = r"([A-Z][A-Z\d](?=[ \xa0][-–])|[A-Za-z][A-Za-z\d](?=(?:[ \xa0]{2}|\t)[-–]))[ \xa0\t]+[-–]"
# These give the RIS tag for each tag of the other two formats.
_ENDNOTE_TAGS = {
    **{"0": "TY", "T": "TI", "A": "AU", "E": "ED", "D": "PY", "8": "DA", "J": "JF", "B": "T2", "V": "VL"},
    **{"P": "SP", "R": "DO", "U": "UR", "X": "AB", "K": "KW", "M": "AN", "Z": "N1", "9": "M3", "F": "ID"},
    **{">": "L1", "W": "DP", "~": "DB", "7": "ET"},
}
_REFWORKS_TAGS = {
    **{"RT": "TY", "YR": "PY", "FD": "DA", "VO": "VL", "K1": "KW", "UL": "UR", "LK": "UR", "NO": "N1"},
    **{tag: tag for tag in ("T1", "T2", "A1", "JF", "JO", "AB", "SP", "DO", "AN", "DB", "ID")},
}
# EBSCO adds its terms of use as a second abstract.
_TERMS_OF_USE = re.compile(r"Copyright of .* is the property of")


def read_ris(file: ExportFile) -> Iterator[Entry]:
    """Yield the entries of a RIS file."""
    # Until 2023 Scopus wrote "Cited By :12", and nothing for a paper without citations.
    omits_zero = any(line.startswith("N1  - Cited By :") for line in file.text())
    convert = partial(ris_fields, file=file, omits_zero=omits_zero)
    return tagged_entries(file, _RIS_TAG, convert, first="TY", last="ER")


def read_endnote_tagged(file: ExportFile) -> Iterator[Entry]:
    """Yield the entries of a file in EndNote's import format, whose lines begin like "%T Title"."""
    # Digital Commons begins an entry with its title, and gives only some of them a type.
    first = "T" if file.text().read(4096).lstrip().startswith("%T") else "0"
    return tagged_entries(file, r"%(\S)(?=\s)", partial(_renamed_fields, _ENDNOTE_TAGS, file), first)


def read_refworks(file: ExportFile) -> Iterator[Entry]:
    """Yield the entries of a file in RefWorks's tagged format."""
    convert = partial(_renamed_fields, _REFWORKS_TAGS, file)
    return tagged_entries(file, r"([A-Z][A-Z\d]|vo)(?=\s)", convert, first="RT")


def _renamed_fields(ris_tags: Mapping[str, str], file: ExportFile, tags: Tags) -> Fields:
    return ris_fields(Tags({ris_tags[tag]: values for tag, values in tags.items() if tag in ris_tags}), file)


def ris_fields(tags: Tags, file: ExportFile | None, omits_zero: bool = False) -> Fields:
    """Return the record's fields from an entry's values by RIS tag."""
    tags.check_single("TI")
    notes = tags.every("N1", "M1")
    counts = note_fields(notes, omits_zero)
    if "CR" in tags:
        lines = "\n".join(tags["CR"]).splitlines()
        counts["references"] = [wos_reference(line.strip()) for line in lines if line.strip()]
    abstracts = [text for text in tags.get("AB") or tags.every("N2") if not _TERMS_OF_USE.match(text)]
    title = tags.first("TI", "T1", "CT", "BT", "TT", "ST")
    venue = tags.first("JF", "T2", "JO", "BT", "JA", "J2", "J1")
    # Scopus, Embase and EBSCO give a finer type in M3, where other programs put a DOI or a remark.
    is_type = re.fullmatch(r"[A-Za-z ]+", tags.first("M3")) and tags.first("TY").upper().startswith("JOUR")
    return paper_fields(
        title=title,
        authors=_names(tags.every("AU", "A1") or tags.every("ED", "A2", "A3")),
        date=_date(tags),
        abstract=" ".join(dict.fromkeys(abstracts)),
        doi=" ".join(tags.every("DO", "DI", "L3", "M3")),
        links=[*_pubmed_ids(tags), *tags.every("AN", "ID", "WE"), *_urls(tags), *note_links(notes)],
        venue=venue if venue != title else "",
        volume=tags.first("VL"),
        pages=tags.first("SP", "C7"),
        kind=tags.first("M3" if is_type else "TY"),
        keywords=[word for text in tags.every("KW") for word in split_list(f"{text}\n")],
        attachments=file.attachments("\n".join(tags.every("L1", "L4")).splitlines()) if file else [],
        **counts,
    )


def _names(values: list[str]) -> list[str]:
    """Return the authors. Each has a line, but some programs put them all on one."""
    lines = [line.strip(" ,") for value in values for line in value.splitlines()]
    if len(lines) == 1 and (" and " in lines[0] or is_name_list(lines[0])):
        return split_authors(lines[0])
    return [line for line in lines if line.lower().rstrip(".") not in ("et al", "others")]


def _date(tags: Tags) -> DateRange:
    """Return the most exact of the entry's dates. Y2 is left out, since it is mostly the day of access."""
    year = tags.first("PY", "Y1", "YR")
    texts = tags.every("DA", "Y1", "PY", "PD")
    # OpenAlex is the source that writes RIS dates with hyphens.
    dates = [entry_date(without_placeholder(text), year) for text in texts]
    issued = min(dates, key=lambda date: date.latest - date.earliest, default=entry_date("", year))
    if "WOS:" in tags.first("AN"):
        return earlier_date(issued, entry_date(tags.first("C6")))  # This is the date of early access.
    # EndNote keeps the date of electronic publication where a book has its edition.
    online = tags.first("ET") if re.fullmatch(r"\d{4}/\d\d/\d\d|\d{8}", tags.first("ET")) else ""
    return earlier_date(issued, entry_date(online))


def _urls(tags: Tags) -> list[str]:
    return [url for text in tags.every("UR", "L2", "LK") for url in text.split()]


def _pubmed_ids(tags: Tags) -> list[str]:
    """Return the PubMed id, which each database puts under another tag."""
    source = " ".join(tags.every("DB", "DP")).lower()
    places = ["PM"]
    if "scopus" in source:
        places.append("C2")
    elif "embase" in source:
        places.append("C5")
    elif re.search("pubmed|medline|nlm", source):
        places += ["AN", "ID"]
    values = [*tags.every(*places), *(text.split()[0] for text in tags.every("U1") if "[PMID]" in text)]
    ids = [labelled("pmid", value) for value in values if value.isdigit()]
    return [*ids, *(text for text in tags.every("C3") if text.startswith("PUBMED"))]
