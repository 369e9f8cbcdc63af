"""Read EndNote XML, which Mendeley and Zotero also write. Its fields are those of RIS under longer names."""

from collections.abc import Iterator
from functools import partial

from citelens.parsing.exports.ris import ris_fields
from citelens.parsing.exports.source import Entry, ExportFile, Fields
from citelens.parsing.exports.tagged import Tags
from citelens.parsing.exports.xml_entries import Element, texts_at, xml_entries

_PATHS = {
    "TI": "titles/title",
    "T2": "titles/secondary-title",
    "JO": "periodical/full-title",
    "AU": "contributors/authors/author",
    "A2": "contributors/secondary-authors/author",
    "PY": "dates/year",
    "DA": "dates/pub-dates/date",
    "ET": "edition",
    "AB": "abstract",
    "DO": "electronic-resource-num",
    "VL": "volume",
    "SP": "pages",
    "KW": "keywords/keyword",
    "AN": "accession-num",
    "M3": "work-type",
    "N1": "notes",
    "C2": "custom2",
    "C7": "custom7",
    "DB": "remote-database-name",
    "DP": "remote-database-provider",
    "UR": "urls/*/url",
    "L1": "urls/pdf-urls/url",
}


def read_endnote_xml(file: ExportFile) -> Iterator[Entry]:
    """Yield the entries of an EndNote XML file."""
    return xml_entries(file, "record", partial(endnote_fields, file=file))


def endnote_fields(record: Element, file: ExportFile | None = None) -> Fields:
    """Return the fields of one <record>. Attachments are looked for only if it comes from a `file`."""
    tags = Tags({tag: texts for tag, path in _PATHS.items() if (texts := texts_at(record, path))})
    tags["TY"] = [str(name) for name in record.xpath("ref-type/@name")] or [""]
    # EndNote keeps attached files in the folder "NAME.Data/PDF", beside its library "NAME.enl".
    for library in record.xpath("database/@name"):
        folder = f"{library.removesuffix('.enl')}.Data/PDF/"
        inside = [url.replace("internal-pdf://", folder) for url in tags.every("L1")]
        tags["L1"] = [*tags.every("L1"), *inside]
    return ris_fields(tags, file)
