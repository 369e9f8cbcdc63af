"""Read the paper in a zip archive, which is a Word document, a MECA package or a LaTeX project."""

from typing import IO, Any

from citelens.parsing.limits import UnreadableError
from citelens.parsing.markup.documents import find_meca_article, read_xml
from citelens.parsing.unsupported import describe_archive
from citelens.parsing.zips import open_zip


def read_archive(file: IO[bytes]) -> dict[str, Any]:
    """Return the record's fields, or raise an UnreadableError that says what else the archive is."""
    from citelens.parsing.drafts.latex import read_zipped_latex  # These imports are slow, and seldom needed.
    from citelens.parsing.drafts.word import read_word

    with open_zip(file) as archive:
        if fields := read_word(archive):
            return fields | {"format": "docx"}
        if article := find_meca_article(archive):
            return read_xml(article) | {"format": "xml"}
        if fields := read_zipped_latex(archive):
            return fields | {"format": "latex"}
        raise UnreadableError(describe_archive(archive))
