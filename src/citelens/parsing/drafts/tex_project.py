"""Find the files that a LaTeX document names, in its folder or in the zip archive that holds it.

A document may come from a stranger, so it can name only .tex, .bib and .bbl files, and only those under the
folder above its own, where a shared ../refs.bib lies. Links are resolved first, and nothing hidden is read.
"""

import posixpath
import re
from abc import ABC, abstractmethod
from pathlib import Path, PurePosixPath
from zipfile import ZipFile

from citelens.parsing.drafts.placeholders import without_reserved
from citelens.parsing.drafts.tex_syntax import strip_comments
from citelens.parsing.encodings import find_encoding
from citelens.parsing.limits import MAX_PLAIN_BYTES, MAX_TEXT_BYTES, check_size
from citelens.parsing.zips import read_member

TEX_SUFFIXES = (".tex", ".ltx", ".latex")
# This matches the class of a whole document. Those of a chapter or a figure that compiles alone are excluded.
_MAIN_CLASS = re.compile(r"\\document(?:class|style)\s*(?:\[[^\]]{0,2000}\]\s*)?\{(?!subfiles|standalone)")
_OPENS_AS_LATEX = re.compile(rb"(?:\s|%[^\n]*+)*+\\(?:document(?:class|style)|RequirePackage|pdfoutput)")


def names_other_files(path: Path) -> bool:
    """Return whether the file is named as LaTeX. Only then are the files that it names read with it."""
    return path.suffix.lower() in TEX_SUFFIXES


def is_latex(head: bytes, path: Path) -> bool:
    """Return whether a file is LaTeX, by its name or by the bytes that it begins with."""
    return names_other_files(path) or bool(_OPENS_AS_LATEX.match(head))


def decode_source(content: bytes) -> str:
    """Return a source file's text, with its line breaks normalised."""
    text = content.decode(find_encoding(content) or "utf-8", "replace")
    return without_reserved(text.replace("\r\n", "\n").replace("\r", "\n"))


def is_main_file(source: str) -> bool:
    """Return whether the source is that of a whole document, and not a part of one."""
    source = strip_comments(source)
    if r"\documentclass" in source or r"\documentstyle" in source:
        return bool(_MAIN_CLASS.search(source))
    return r"\begin{document}" in source  # The class is then chosen in a file that it inputs.


class Project(ABC):
    """The files around a document. `main` is the document's own file name."""

    main: str

    def read(self, name: str, suffix: str, folder: str = "") -> tuple[str, str] | None:
        """Return the normalised name and the text of a file, or None if it is missing or out of bounds.

        `name` is as the document writes it, perhaps without its `suffix`. It is looked up in `folder`, then
        from the main file's folder, and last beside the main file, where a copy of a distant file may lie.
        """
        name = name.strip().strip('"')
        if not name.lower().endswith((suffix, ".bbl")):
            name += suffix
        limit = MAX_TEXT_BYTES if suffix == ".bib" else MAX_PLAIN_BYTES
        for candidate in (posixpath.join(folder, name), name, posixpath.basename(name)):
            content = self._content(posixpath.normpath(candidate), limit)
            if content is not None:
                return posixpath.normpath(candidate), decode_source(content)
        return None

    @abstractmethod
    def _content(self, name: str, limit: int) -> bytes | None:
        """Return the bytes of the file at this path from the main file's folder, or None."""


class FolderProject(Project):
    """A document on disk. `wanted` collects the files that were looked for, whether or not they exist."""

    def __init__(self, path: Path) -> None:
        self.main = path.name
        self._path = path
        self._folder = path.resolve().parent
        self.wanted: list[Path] = []

    def _content(self, name: str, limit: int) -> bytes | None:
        if not names_other_files(self._path):
            return None
        try:
            path = (self._folder / name).resolve()
            bound = self._folder if path.is_relative_to(self._folder) else self._folder.parent
            is_hidden = any(part.startswith(".") for part in path.relative_to(bound).parts)
            if is_hidden or path.suffix.lower() not in (".tex", ".bib", ".bbl"):
                return None
            self.wanted.append(self._folder / name)
            if not path.is_file():
                return None
        except (ValueError, OSError, RuntimeError):  # It is out of bounds, no valid path, or a loop of links.
            return None
        check_size(path.stat().st_size, limit)
        return path.read_bytes()


class ZipProject(Project):
    """A document in a zip archive, such as Overleaf's download. Nothing outside the archive is read."""

    def __init__(self, archive: ZipFile, member: str) -> None:
        self.main = PurePosixPath(member).name
        self._archive = archive
        self._folder = posixpath.dirname(member)

    def _content(self, name: str, limit: int) -> bytes | None:
        return read_member(self._archive, posixpath.normpath(posixpath.join(self._folder, name)), limit)
