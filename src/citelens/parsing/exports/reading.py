"""Read an export into paper records, one for each entry."""

from collections.abc import Callable, Iterator
from pathlib import Path

from pydantic import ValidationError
from pydantic_core import to_json

from citelens.errors import format_validation_error
from citelens.io.files import READ_ERRORS
from citelens.parsing.exports import (
    bibtex,
    csl,
    endnote_xml,
    openalex,
    pubmed,
    ris,
    scopus_text,
    tables,
    web_of_science,
    zotero,
)
from citelens.parsing.exports.detection import Format, export_format, read_head
from citelens.parsing.exports.source import Entry, ExportFile, Fields
from citelens.parsing.jsonl import ParseResult
from citelens.parsing.limits import UnreadableError
from citelens.parsing.markup.article_sets import read_article_set
from citelens.parsing.record import Paper

_READERS: dict[Format, Callable[[ExportFile], Iterator[Entry]]] = {
    Format.BIBTEX: bibtex.read_bibtex,
    Format.CSL_JSON: csl.read_csl,
    Format.ENDNOTE_TAGGED: ris.read_endnote_tagged,
    Format.ENDNOTE_XML: endnote_xml.read_endnote_xml,
    Format.JATS_SET: read_article_set,
    Format.JSON_TABLE: tables.read_json_table,
    Format.MEDLINE: pubmed.read_medline,
    Format.OPENALEX_JSON: openalex.read_openalex,
    Format.PUBMED_TEXT: pubmed.read_pubmed_text,
    Format.PUBMED_XML: pubmed.read_pubmed_xml,
    Format.REFWORKS: ris.read_refworks,
    Format.RIS: ris.read_ris,
    Format.SCOPUS_TEXT: scopus_text.read_scopus_text,
    Format.TABLE: tables.read_text_table,
    Format.WEB_OF_SCIENCE: web_of_science.read_plain_text,
    Format.WORKBOOK: tables.read_excel_table,
    Format.XML_TABLE: tables.read_xml_table,
    Format.ZOTERO: zotero.read_zotero,
}


def read_export(name: str, path: Path) -> Iterator[ParseResult]:
    """Yield a record or an error for each entry, with "name:N" as the place of the Nth.

    An error that concerns the whole file has the place "name". Every file gives at least one result.
    """
    number = 0
    file = ExportFile(path)
    try:
        kind = export_format(read_head(path))
        if kind not in _READERS:
            better = "in the format 'PubMed'" if kind == Format.PUBMED_SUMMARY else "as RIS"
            raise UnreadableError(f"{kind}, which citelens does not read; export the same papers {better}")
        for number, entry in enumerate(_READERS[kind](file), 1):
            result = _read_entry(entry, f"{name}:{number}")
            yield result._replace(export=name, cacheable=not file.depends_on_other_files)
        if not number:
            raise UnreadableError(f"{kind} that lists no papers")
    except UnreadableError as error:
        yield ParseResult(name, error=_stopped(number, str(error)), cacheable=not file.depends_on_other_files)
    except READ_ERRORS as error:
        cause = f"the file cannot be read: {getattr(error, 'strerror', None) or error}"
        yield ParseResult(name, error=_stopped(number, cause), cacheable=False)
    except Exception as error:
        cause = f"the reader failed on it ({error!r}); export it again, or in another format"
        yield ParseResult(name, error=_stopped(number, cause))


def _stopped(n_entries: int, cause: str) -> str:
    return f"reading stopped after entry {n_entries}: {cause}" if n_entries else cause


def _read_entry(entry: Entry, place: str) -> ParseResult:
    """Read one entry, and turn any exception into an error message."""
    try:
        return ParseResult(place, _dump_fields(entry.read()))
    except UnreadableError as error:
        cause = str(error)
    except ValidationError as error:
        cause = f"damaged entry: {format_validation_error(error)}"
    except Exception as error:
        cause = f"damaged entry ({error!r})"
    return ParseResult(place, error=f"{cause} ({entry.where})" if entry.where else cause)


def _dump_fields(fields: Fields) -> bytes:
    """Return the record as JSON. Its references are complete already, and too many to validate twice."""
    paper = Paper.model_validate(fields | {"references": []})
    return to_json(vars(paper) | {"references": fields.get("references", [])})
