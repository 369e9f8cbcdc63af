"""Read one paper's file into a paper record, which holds its metadata, sections and references.

The reader is chosen by the file's content: PDF, HTML, XML, LaTeX, a zip archive (a Word document, a LaTeX
project, or bioRxiv's MECA package), or plain text. Only plain text and LaTeX are also judged by their names.
Each reader returns the record's fields as a dict, which is validated here.
"""

import re
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from citelens.config.parsing import PdfLibrary
from citelens.errors import format_validation_error
from citelens.io.files import READ_ERRORS, open_bytes, path_as_text, uncompressed_name
from citelens.parsing.archives import read_archive
from citelens.parsing.drafts.tex_project import FolderProject, is_latex
from citelens.parsing.exports.detection import HEAD_BYTES, ExportFoundError, Format, export_format
from citelens.parsing.limits import (
    MAX_FILE_BYTES,
    MAX_PLAIN_BYTES,
    MAX_TEXT_BYTES,
    UnreadableError,
    check_size,
)
from citelens.parsing.markup.documents import read_html, read_xml
from citelens.parsing.pdf.reader import read_pdf
from citelens.parsing.record import Paper
from citelens.parsing.screening import check_is_paper
from citelens.parsing.text import read_text
from citelens.parsing.unsupported import describe_other_text, refuse_by_content, refuse_by_name

# This matches all the extensions at the end of a file's name, such as ".tei.xml.gz".
_EXTENSIONS = re.compile(
    r"(?i)(?:\.(?:pdf|x?html?|n?xml|tei|grobid|full|source|meca|zip|txt|(?:la)?tex|ltx|doc[xm]|gz|bz2|xz))+$"
)
# This splits a name such as "2004.07180v2" into the id and the version.
_VERSIONED = re.compile(r"(.*\d)v(\d{1,2})")
# This matches a tag of a web page, such as "<html>", or a LaTeXML class, such as class="ltx_page".
_HTML = re.compile(rb"(?i)<(?:!doctype html|html|head|body|div)[\s>]|class=.ltx_")
# This matches the root of a TEI file or the front matter of a JATS file.
_XML = re.compile(rb"<(?:TEI|front)[\s>]")
# This matches an extension other than .txt and .text, such as ".csv". The ".07180" of an arXiv id is none.
_OTHER_EXTENSION = re.compile(r"\.(?!te?xt$)[a-z][a-z0-9]{0,4}")
_ZIP_SIGNATURE = b"PK\x03\x04"
MIN_TEXT_CHARS = 200  # A shorter plain text is no paper.


def read_file(path: Path, pdf_library: PdfLibrary = "pdfium") -> Paper:
    """Return the file's paper record, or raise an UnreadableError that says why there is none.

    The paper's id is the file's name, without its extensions and a version such as v2.
    """
    refuse_by_name(uncompressed_name(path))
    fields: dict[str, Any]
    try:
        with open_bytes(path) as file:
            head = file.read(HEAD_BYTES)
            if not is_latex(head, path):  # A document may hold its own .bib.
                _check_is_no_export(head)
            is_archive = head.startswith(_ZIP_SIGNATURE)
            file.seek(0)
            if is_archive:
                # An archive may be far larger than its article, so it is not read whole.
                fields = read_archive(file)
            else:
                fields = _read_fields(file.read(MAX_FILE_BYTES + 1), path, pdf_library)
    except READ_ERRORS as error:
        raise UnreadableError(
            f"the file cannot be read: {getattr(error, 'strerror', None) or error}"
        ) from None
    name = _EXTENSIONS.sub("", path_as_text(Path(path.name)))
    if versioned := _VERSIONED.fullmatch(name):
        name = versioned[1]
        fields["version"] = fields.get("version") or versioned[2]
    try:
        return Paper(id=name, **fields)
    except ValidationError as error:
        raise UnreadableError(format_validation_error(error)) from None


def _check_is_no_export(head: bytes) -> None:
    """Raise an ExportFoundError if the file that begins with these bytes lists many papers."""
    start = head[:8192].lstrip(b"\xef\xbb\xbf \t\r\n")
    is_article = start.startswith(b"<") and (_HTML.search(start) or _XML.search(start))
    if not is_article and b"%PDF-" not in start[:1024] and (kind := export_format(head)):
        raise ExportFoundError(kind)


def _read_fields(content: bytes, path: Path, pdf_library: PdfLibrary) -> dict[str, Any]:
    """Detect the format of the content, and return the fields that its reader finds."""
    check_size(len(content), MAX_FILE_BYTES)
    head = content[:8192].lstrip(b"\xef\xbb\xbf \t\r\n")  # A byte-order mark and white space may come first.
    if not head:
        raise UnreadableError("the file is empty; download it again")
    if b"%PDF-" in head[:1024]:
        return read_pdf(content, pdf_library) | {"format": "pdf"}
    refuse_by_content(content)
    if is_latex(head, path):
        from citelens.parsing.drafts.latex import read_latex  # This import is slow, and seldom needed.

        return read_latex(content, FolderProject(path)) | {"format": "latex"}
    if head.startswith(b"<"):
        if b"<pmc-articleset" in head and content.count(b"</article>") > 1:
            raise ExportFoundError(Format.JATS_SET)
        check_size(len(content), MAX_TEXT_BYTES)
        if _HTML.search(head) and not _XML.search(head):
            return read_html(content) | {"format": "html"}
        return read_xml(content.lstrip()) | {"format": "xml"}
    return _read_plain_text(content, uncompressed_name(path)) | {"format": "text"}


def _read_plain_text(content: bytes, name: Path) -> dict[str, Any]:
    """Return the fields of a paper in plain text, after checking that it is one."""
    # Plain text alone has no signature, so a folder's notes and tables must be told from papers by name.
    if _OTHER_EXTENSION.fullmatch(name.suffix) or name.stem in ("readme", "license"):
        raise UnreadableError(describe_other_text(name))
    check_size(len(content), MAX_PLAIN_BYTES)
    text = content.decode("utf-8-sig", "replace")
    if text.count("\0") + text.count("\ufffd") > len(text) / 20:
        raise UnreadableError("not UTF-8 text; save it as that")
    if len(text.strip()) < MIN_TEXT_CHARS:
        raise UnreadableError(f"too short to be a paper: '{' '.join(text.split())[:60]}'")
    fields = read_text(text)
    check_is_paper(text, fields, name)
    return fields
