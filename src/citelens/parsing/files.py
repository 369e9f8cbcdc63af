"""Read one paper's file. The reader is chosen by the content, never by the name."""

import re
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from citelens.config.parsing import PdfLibrary
from citelens.errors import format_validation_error
from citelens.io.files import READ_ERRORS, open_bytes, path_as_text, uncompressed_name
from citelens.parsing.exports import refuse_export
from citelens.parsing.limits import (
    MAX_FILE_BYTES,
    MAX_PLAIN_BYTES,
    MAX_TEXT_BYTES,
    UnreadableError,
    check_size,
)
from citelens.parsing.markup.documents import meca_article, read_html, read_xml
from citelens.parsing.pdf.reader import read_pdf
from citelens.parsing.record import Paper
from citelens.parsing.screening import check_is_paper
from citelens.parsing.text import read_text

_ENDINGS = re.compile(r"(?i)(?:\.(?:pdf|x?html?|n?xml|tei|grobid|full|source|meca|zip|txt|gz|bz2|xz))+$")
_VERSIONED = re.compile(r"(.*\d)v(\d{1,2})")
_HTML = re.compile(rb"(?i)<(?:!doctype html|html|head|body|div)[\s>]|class=.ltx_")
_XML = re.compile(rb"<(?:TEI|front)[\s>]")
MIN_TEXT_CHARS = 200


def read_file(path: Path, pdf_library: PdfLibrary = "pdfium") -> Paper:
    """The id is the file's name, without its endings and a version such as v2."""
    try:
        with open_bytes(path) as file:
            is_archive = file.read(4) == b"PK\x03\x04"
            file.seek(0)
            # An archive may be far larger than its article, so it is not read whole.
            fields = (
                read_xml(meca_article(file)) | {"format": "xml"}
                if is_archive
                else _read(file.read(MAX_FILE_BYTES + 1), uncompressed_name(path), pdf_library)
            )
    except READ_ERRORS as error:
        raise UnreadableError(
            f"the file cannot be read: {getattr(error, 'strerror', None) or error}"
        ) from None
    name = _ENDINGS.sub("", path_as_text(Path(path.name)))
    if versioned := _VERSIONED.fullmatch(name):
        name, fields["version"] = versioned[1], fields.get("version") or versioned[2]
    try:
        return Paper(id=name, **fields)
    except ValidationError as error:
        raise UnreadableError(format_validation_error(error)) from None


def _read(content: bytes, name: Path, pdf_library: PdfLibrary) -> dict[str, Any]:
    check_size(len(content), MAX_FILE_BYTES)
    head = content[:8192].lstrip(b"\xef\xbb\xbf \t\r\n")
    if not head:
        raise UnreadableError("the file is empty; download it again")
    if b"%PDF-" in head[:1024]:
        return read_pdf(content, pdf_library) | {"format": "pdf"}
    if not (head.startswith(b"<") and (_HTML.search(head) or _XML.search(head))):
        refuse_export(content)
    if head.startswith(b"<"):
        check_size(len(content), MAX_TEXT_BYTES)
        if _HTML.search(head) and not _XML.search(head):
            return read_html(content) | {"format": "html"}
        return read_xml(content.lstrip()) | {"format": "xml"}
    # Plain text alone has no signature, so a folder's notes and tables must be told from papers by name.
    if re.fullmatch(r"\.(?!te?xt$)[a-z][a-z0-9]{0,4}", name.suffix) or name.stem in ("readme", "license"):
        raise UnreadableError("not a paper: neither PDF, HTML, XML nor MECA, and not named as text (.txt)")
    check_size(len(content), MAX_PLAIN_BYTES)
    text = content.decode("utf-8-sig", "replace")
    if text.count("\0") + text.count("\ufffd") > len(text) / 20:
        raise UnreadableError("not UTF-8 text; save it as that")
    if len(text.strip()) < MIN_TEXT_CHARS:
        raise UnreadableError(f"too short to be a paper: '{' '.join(text.split())[:60]}'")
    fields = read_text(text)
    check_is_paper(text, fields, name)
    return fields | {"format": "text"}
