"""Read a LaTeX document, with the files that it inputs and its bibliography, into a paper record's fields."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path, PurePosixPath
from typing import Any
from zipfile import ZipFile

from citelens.parsing.drafts.tex_authors import read_authors
from citelens.parsing.drafts.tex_expansion import MISSING_INPUT, expand_document
from citelens.parsing.drafts.tex_project import (
    TEX_SUFFIXES,
    FolderProject,
    Project,
    ZipProject,
    decode_source,
    is_main_file,
)
from citelens.parsing.drafts.tex_references import open_bibliographies, read_references
from citelens.parsing.drafts.tex_syntax import cut_environment, find_commands, replace_commands
from citelens.parsing.drafts.tex_text import TexConverter
from citelens.parsing.limits import MAX_PLAIN_BYTES, MAX_TEXT_BYTES, UnreadableError, check_size
from citelens.parsing.prose.bibliography import split_entries
from citelens.parsing.prose.draft import Draft
from citelens.parsing.prose.numbering import APPENDIX, REFERENCES
from citelens.parsing.prose.repair import Joiner
from citelens.parsing.record import Paragraph, Reference, Section
from citelens.parsing.zips import read_member

_HEADINGS = ("chapter", "section", "subsection", "subsubsection")
_BEGIN_DOCUMENT = re.compile(r"\\begin\s*\{document\}")
_END_DOCUMENT = re.compile(r"\\end\s*\{document\}")
_APPENDIX_START = re.compile(r"\\appendi(?:x|ces)(?![a-zA-Z])|\\begin\s*\{appendi(?:x|ces)\}")
_ACKNOWLEDGEMENTS = re.compile(r"\\begin\s*\{(?:acks?|acknowledge?ments?)\}|\\acknowledge?ments?(?![a-zA-Z])")
_FLOATS = r"(?:figure|table|tabular|wrapfigure|tikzpicture|algorithm)\*?"
MIN_OPENING_WORDS = 30  # Less text than this before the first heading is left over from the title page.


def read_latex(content: bytes, project: Project) -> dict[str, Any]:
    """Return the record's fields for the main file of a LaTeX project."""
    check_size(len(content), MAX_PLAIN_BYTES)
    source = decode_source(content)
    if not is_main_file(source):
        raise UnreadableError(
            "not a paper but a part of a LaTeX project; give the main file, which has \\documentclass"
        )
    try:
        return _read_document(expand_document(source, project), project)
    except RecursionError:
        raise UnreadableError("the LaTeX has groups nested too deeply to read; give its PDF") from None


def included_files(path: Path) -> list[Path]:
    """Return the files on which a document's record depends, with those that it names in vain."""
    project = FolderProject(path)
    with suppress(UnreadableError, OSError, RecursionError):  # Parsing the document reports these.
        check_size(path.stat().st_size, MAX_PLAIN_BYTES)
        source = decode_source(path.read_bytes())
        if is_main_file(source):
            open_bibliographies(expand_document(source, project), project)
    return project.wanted


def read_zipped_latex(archive: ZipFile) -> dict[str, Any] | None:
    """Return the fields of the main document in an archive, or None if it holds no LaTeX document.

    A project may also hold a letter or a template. Then main.tex is read, or else the longest document.
    """
    members = [member for member in archive.infolist() if member.filename.lower().endswith(TEX_SUFFIXES)]
    check_size(sum(member.file_size for member in members), MAX_TEXT_BYTES)
    contents = {m.filename: read_member(archive, m.filename, MAX_PLAIN_BYTES) or b"" for m in members}
    documents = [name for name, content in contents.items() if is_main_file(decode_source(content))]
    if not documents:
        return None
    documents = [name for name in documents if PurePosixPath(name).name == "main.tex"] or documents
    if len({PurePosixPath(name).parent for name in documents if PurePosixPath(name).name == "main.tex"}) > 1:
        raise UnreadableError("the archive holds several LaTeX projects; unpack it")

    def length(name: str) -> int:
        return len(expand_document(decode_source(contents[name]), ZipProject(archive, name)))

    main = documents[0] if len(documents) == 1 else max(documents, key=length)
    return read_latex(contents[main], ZipProject(archive, main))


def _read_document(source: str, project: Project) -> dict[str, Any]:
    """Return the fields of an expanded document."""
    source = _END_DOCUMENT.split(source)[0]
    converter = TexConverter()
    lists, source = cut_environment(source, "thebibliography")
    body = _BEGIN_DOCUMENT.split(source, maxsplit=1)[-1]
    _check_inputs(body)
    titles = [
        converter.line(title.arguments[0]) for title in find_commands(source, "(?:icml|aistats)?[tT]itle")
    ]
    abstract = converter.line(_abstract(source))
    sections = list(
        _sections(replace_commands(cut_environment(body, r"abstract\*?")[1], "[aA]bstract"), converter)
    )
    for index, section in enumerate(sections):
        if not abstract and section.heading.lower() == "abstract":
            abstract = converter.placeholders.plain(" ".join(p.text for p in sections.pop(index).paragraphs))
    references, is_incomplete = read_references(source, lists, project, converter)
    if not references and not converter.cited:
        references = _link_typed_list(sections)
    # BibTeX takes keys in either case.
    known = {reference.key.lower(): reference.key for reference in references if reference.key}
    keys = {key: known.get(key.lower()) for key in converter.cited}
    for section in sections:
        section.paragraphs = [converter.placeholders.resolve(p, keys) for p in section.paragraphs]
    return {
        "title": next(filter(None, titles), ""),
        "authors": read_authors(source, converter),
        "abstract": abstract,
        "sections": sections,
        "references": references,
        "references_incomplete": is_incomplete,
    }


def _link_typed_list(sections: list[Section]) -> list[Reference]:
    """Take out a reference list that is typed as a section, as pandoc does, and link the markers to it."""
    index = next((i for i, section in enumerate(sections) if REFERENCES.fullmatch(section.heading)), None)
    if index is None:
        return []
    lines = [paragraph.text for paragraph in sections.pop(index).paragraphs]
    draft = Draft(entries=split_entries(lines, Joiner(""), [True] * len(lines)))
    draft.sections = [(section, [paragraph.text for paragraph in section.paragraphs]) for section in sections]
    return draft.fields()["references"]


def _check_inputs(body: str) -> None:
    """Raise an UnreadableError if a file with running text is missing. A figure or table may be."""
    missing = [c.arguments[0] for c in find_commands(cut_environment(body, _FLOATS)[1], MISSING_INPUT)]
    if missing:
        raise UnreadableError(
            f"the LaTeX inputs {', '.join(missing[:3])}, which cannot be found in or next to its folder; "
            "put it there, or give the whole project as a zip archive"
        )


def _abstract(source: str) -> str:
    """Return the source of the abstract, which is an environment in most classes and a command in some."""
    environments, _ = cut_environment(source, r"abstract\*?")
    commands = (command.arguments[0] for command in find_commands(source, "[aA]bstract"))
    return environments[0] if environments else next(commands, "")


def _sections(body: str, converter: TexConverter) -> Iterator[Section]:
    """Yield the sections. Each is converted alone, so that a mistake in one cannot swallow the next."""
    body = _ACKNOWLEDGEMENTS.sub(r"\\section*{Acknowledgements}", body)
    headings = list(find_commands(body, "|".join(_HEADINGS)))
    starts = [heading.start for heading in headings] + [len(body)]
    opening = _paragraphs(body[: starts[0]].rpartition(r"\maketitle")[2], converter)
    if sum(len(p.text.split()) for p in opening) >= (MIN_OPENING_WORDS if headings else 1):
        yield Section(level=1, paragraphs=opening)
    appendix_start = match.start() if (match := _APPENDIX_START.search(body)) else len(body)
    top = min((_HEADINGS.index(heading.name) for heading in headings), default=0)
    counters = [0] * len(_HEADINGS)
    in_appendix = False
    for heading, (_, end) in zip(headings, pairwise(starts), strict=True):
        text = converter.line(heading.arguments[0])
        level = _HEADINGS.index(heading.name) - top + 1
        if not in_appendix and (heading.start > appendix_start or (level == 1 and APPENDIX.match(text))):
            in_appendix = True
            counters = [0] * len(_HEADINGS)
        number = None
        if not heading.starred:
            counters[level - 1 :] = [counters[level - 1] + 1] + [0] * (len(_HEADINGS) - level)
            first = chr(ord("A") + (counters[0] - 1) % 26) if in_appendix else counters[0]
            number = ".".join(map(str, [first, *counters[1:level]])) if counters[0] else None
        paragraphs = _paragraphs(body[heading.end : end], converter)
        yield Section(heading=text, number=number, level=level, appendix=in_appendix, paragraphs=paragraphs)


def _paragraphs(source: str, converter: TexConverter) -> list[Paragraph]:
    """Return the paragraphs of a section and then its asides, with placeholders for their markers."""
    text, asides = converter.convert(source)
    running = [Paragraph(text=" ".join(part.split())) for part in re.split(r"\n\s*\n", text) if part.strip()]
    return running + [Paragraph(text=" ".join(aside.split()), aside=True) for aside in asides]
