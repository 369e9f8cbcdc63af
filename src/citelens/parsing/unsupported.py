"""Say what a file is that no reader takes, and what to give instead.

The content decides, since names are often wrong. A name only tells apart formats that share a container.
"""

import re
from collections import Counter
from pathlib import Path, PurePosixPath
from zipfile import ZipFile

import filetype

from citelens.parsing.limits import UnreadableError
from citelens.parsing.zips import read_member

_SAVE_AS_DOCX = "save it as .docx or PDF"
_SAVE_AS_TABLE = "if it lists papers, save it as .xlsx or CSV, with a column of titles"
_GIVE_PAPER = "give the paper itself, as PDF, .docx or .tex"
_EXPORT_LIBRARY = "export the library as RIS or BibTeX, and give that"
_ENDNOTE = "an EndNote library; in EndNote choose File > Export, save it as XML, and give that"
_TABLE = (
    "a table without the columns of a list of papers; if it is one, name its columns in the first row, "
    "as Title, Authors, Year and Abstract"
)
_WORD_97 = f"an old Word document (.doc); {_SAVE_AS_DOCX}"
_PRESENTATION = f"a presentation; {_GIVE_PAPER}"
_LOCK_FILE = "the lock file that Office keeps beside an open document; give the document"
_EPUB = "an e-book (EPUB); convert it to PDF or .docx"
_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"  # Office used this container before 2007.
# Each format in that container has a stream of its own name.
_OLE_STREAMS = {
    "EncryptedPackage": "an Office file with a password; save a copy without one",
    "PowerPoint Document": _PRESENTATION,
    "WordDocument": _WORD_97,
    "Workbook": f"an old Excel workbook (.xls); {_SAVE_AS_TABLE}",
}
# The keys are the extensions by which `filetype` names a content.
_BY_SIGNATURE = {
    "rtf": f"a Rich Text document (.rtf); {_SAVE_AS_DOCX}",
    "ps": "a PostScript file; convert it to PDF, for example with ps2pdf",
    "sqlite": f"an SQLite database; if it is a reference manager's, {_EXPORT_LIBRARY}",
    **dict.fromkeys(("exe", "elf", "wasm"), f"a program; {_GIVE_PAPER}"),
    **{kind: f"an archive (.{kind}); unpack it" for kind in ("tar", "rar", "7z", "zst", "lz4", "Z", "cab")},
    **{
        kind: f"a compressed file that is not named as one; unpack it, or add .{kind} to its name"
        for kind in ("gz", "bz2", "xz")
    },
}
_BY_MEDIA_TYPE = {
    "image": "an image (.{}); if it shows a paper, make a PDF with text from it by OCR",
    "audio": "a sound recording (.{}); " + _GIVE_PAPER,
    "video": "a video (.{}); " + _GIVE_PAPER,
}
# These match the beginnings of formats that `filetype` does not know.
_BY_PATTERN = {
    rb'\s*\{\s*"(?:cells"\s*:\s*\[|nbformat")': "a Jupyter notebook; export it as PDF or LaTeX",
    rb"AT&TFORM": "a DjVu document; convert it to PDF",
    rb"\xf7\x02\x01\x83\x92\xc0": "a DVI file; give the .tex or the PDF",
    rb"#LyX ": "a LyX document; export it as LaTeX or PDF",
    rb"(?s)\s*(?:<\?xml.{0,600}?)?<svg[\s>]": f"an image (.svg); {_GIVE_PAPER}",
    rb"(?s)\s*<\?xml.{0,600}?<office:document": f"an OpenDocument file; {_SAVE_AS_DOCX}",
    rb"(?s)(?:From|MIME-Version): .{0,600}multipart/related": "a saved web page (.mhtml); give the PDF",
}
_BY_SUFFIX = {
    **dict.fromkeys((".enl", ".enlx", ".enlp"), _ENDNOTE),
    **dict.fromkeys((".ctv5", ".ctv6", ".ctv6bak"), f"a Citavi project; {_EXPORT_LIBRARY}"),
    **dict.fromkeys((".gdoc", ".gsheet"), "a link to a Google document; download it as .docx or .xlsx"),
    ".pages": "an Apple Pages document; export it as .docx or PDF",
    ".numbers": f"an Apple Numbers spreadsheet; {_SAVE_AS_TABLE}",
    ".key": _PRESENTATION,
}
# These formats are plain text, so only their names tell them.
_TEXT_BY_SUFFIX = {
    **dict.fromkeys((".csv", ".tsv"), _TABLE),
    **dict.fromkeys(
        (".md", ".rmd", ".qmd", ".rst", ".org", ".typ"),
        "a text in Markdown or a similar markup; if it is a paper, convert it to .docx or PDF",
    ),
    **dict.fromkeys(
        (".bbl", ".aux", ".cls", ".sty", ".bst", ".blg", ".toc"),
        "a part of a LaTeX project; give the main .tex file",
    ),
    ".json": "JSON that is neither CSL nor OpenAlex's; give paper records as .jsonl, one to a line",
}
# An OpenDocument file or an e-book states its media type in its first member.
_BY_MIMETYPE_MEMBER = {
    b"opendocument.text": f"an OpenDocument text (.odt); {_SAVE_AS_DOCX}",
    b"opendocument.spreadsheet": f"an OpenDocument spreadsheet (.ods); {_SAVE_AS_TABLE}",
    b"opendocument.presentation": _PRESENTATION,
    b"epub": _EPUB,
}
_BY_MEMBER = {
    r"xl/workbook\.xml": _TABLE,
    r"xl/workbook\.bin": f"a binary Excel workbook (.xlsb); {_SAVE_AS_TABLE}",
    r"ppt/presentation\.xml|Index/(?:Master)?Slide.*\.iwa": _PRESENTATION,
    r"Index/Document\.iwa": "an Apple Pages or Numbers document; export it as .docx, PDF or .xlsx",
    r"(?:.*/)?(?:[rs]db/(?:refs\.MYD|sdb\.eni))": _ENDNOTE,
}
_MECA_MANIFEST = "manifest.xml"
MAX_MIMETYPE_BYTES = 2**20


def refuse_by_name(name: Path) -> None:
    """Raise an UnreadableError if the name, in lower case, is that of an application's private file."""
    if description := _LOCK_FILE if name.name.startswith("~$") else _BY_SUFFIX.get(name.suffix):
        raise UnreadableError(_message(description))


def refuse_by_content(content: bytes) -> None:
    """Raise an UnreadableError if the content is in a known format that is not read."""
    if description := _describe(content):
        raise UnreadableError(_message(description))


def _message(description: str) -> str:
    return f"not a paper in a format that citelens reads, but {description}"


def describe_other_text(name: Path) -> str:
    """Return why a file with no known signature, and not named as text, is not read."""
    if description := _TEXT_BY_SUFFIX.get(name.suffix):
        return _message(description)
    return "not a paper: it is no PDF, HTML, XML, LaTeX, Word file or export, and is not named as text (.txt)"


def describe_archive(archive: ZipFile) -> str:
    """Return what a zip archive without a readable paper is, and what to do."""
    names = [name for name in archive.namelist() if not name.endswith("/") and "__MACOSX" not in name]
    media_type = read_member(archive, "mimetype", MAX_MIMETYPE_BYTES) or b""
    found = [text for sign, text in _BY_MIMETYPE_MEMBER.items() if sign in media_type]
    found += [text for sign, text in _BY_MEMBER.items() if any(re.fullmatch(sign, name) for name in names)]
    if found:
        return _message(found[0])
    if _MECA_MANIFEST in names and any(name.startswith("content/") for name in names):
        return "the MECA package has no article's XML in content/; unpack it, and give its PDF"
    if not names:
        return "not a paper but an empty zip archive; download it again"
    suffixes = Counter(PurePosixPath(name).suffix.lower()[:10] or "other" for name in names)
    contents = ", ".join(f"{count} {suffix}" for suffix, count in suffixes.most_common(3))
    return f"not a paper but a zip archive of files ({contents}); unpack it, and give the folder"


def _describe(content: bytes) -> str | None:
    """Return what the file is and what to do, or None if it may be text or markup."""
    if content.startswith(_OLE_SIGNATURE):
        streams = (text for stream, text in _OLE_STREAMS.items() if stream.encode("utf-16-le") in content)
        return next(streams, "an old Office file; save it as .docx, .xlsx or PDF")
    for pattern, description in _BY_PATTERN.items():
        if re.match(pattern, content[:2000]):
            return description
    kind = filetype.guess(content)
    # Some signatures are so short that a text may begin with one, as "BMI ..." does with a bitmap's.
    if kind is None or (kind.extension not in ("rtf", "ps") and b"\0" not in content[:8192]):
        return None
    template = _BY_MEDIA_TYPE.get(kind.mime.partition("/")[0], "a .{} file; " + _GIVE_PAPER)
    return _BY_SIGNATURE.get(kind.extension) or template.format(kind.extension)
