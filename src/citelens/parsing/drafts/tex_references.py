"""Find the references of a LaTeX document: the entries of its .bib files that it cites, or its typeset list.

The .bib comes first, since its fields are exact and a .bbl may be out of date. A typeset list is a
thebibliography, or the .bbl that BibTeX or Biber wrote, which is all that arXiv's sources have.
"""

import re
from itertools import pairwise
from pathlib import PurePosixPath

from citelens.parsing.drafts.tex_project import Project
from citelens.parsing.drafts.tex_syntax import cut_environment, find_commands, strip_comments
from citelens.parsing.drafts.tex_text import TexConverter
from citelens.parsing.exports.bibtex import bibtex_entries
from citelens.parsing.limits import UnreadableError
from citelens.parsing.prose.entries import find_identifiers, read_entry
from citelens.parsing.record import Reference

_BIBER_ENTRY = re.compile(r"\\entry\{([^{}]*)\}(.*?)(?=\\endentry|\Z)", re.DOTALL)
_BIBER_NAME = re.compile(r"family=\{(.{1,200})\},\s+familyi=.{1,100}(?:\s+given=\{(.{1,200})\},)?")
MIN_KNOWN_SHARE = 0.75  # If fewer of the cited keys have an entry, the list is marked as incomplete.
MAX_BIB_FILES = 50


def read_references(
    source: str, lists: list[str], project: Project, converter: TexConverter
) -> tuple[list[Reference], bool]:
    """Return the references, those cited first, and whether the list is incomplete.

    `lists` are the contents of its thebibliography environments, and `converter` has read its text.
    """
    uncited = (key.strip() for c in find_commands(source, "nocite") for key in c.arguments[0].split(","))
    wanted = dict.fromkeys(key.lower() for key in [*converter.cited, *uncited])
    # A list in the document is printed whole, whether its entries are cited or not.
    listed = _by_key([reference for text in lists for reference in _typeset_entries(text)])
    found, missing = _from_bib_files(source, project)
    if missing or not found:
        found = _by_key(_from_bbl(project)) | found
    found = listed | found
    keys = [key for key in wanted if key in found]
    if missing and converter.cited and not keys:
        raise UnreadableError(
            f"its bibliography {missing[0]} cannot be found in or next to its folder; "
            "put it there, or give the whole project as a zip archive"
        )
    n_unknown = sum(key.lower() not in found for key in converter.cited)
    is_incomplete = n_unknown > (0 if missing else max(2, (1 - MIN_KNOWN_SHARE) * len(converter.cited)))
    keys += found if "*" in wanted else listed
    return [found[key] for key in dict.fromkeys(keys)], is_incomplete


def _by_key(references: list[Reference]) -> dict[str, Reference]:
    return {reference.key.lower(): reference for reference in references if reference.key}


def open_bibliographies(source: str, project: Project) -> None:
    """Ask the project for each file that the references may come from, without parsing any."""
    project.read(PurePosixPath(project.main).stem, ".bbl")
    for name in _bib_names(source, project):
        project.read(name, ".bib")


def _bib_names(source: str, project: Project) -> list[str]:
    commands = find_commands(source, "bibliography|addbibresource|addglobalbib")
    names = dict.fromkeys(name.strip() for command in commands for name in command.arguments[0].split(","))
    stem = PurePosixPath(project.main).stem
    return [name.replace(r"\jobname", stem) for name in names if name][:MAX_BIB_FILES]


def _from_bib_files(source: str, project: Project) -> tuple[dict[str, Reference], list[str]]:
    """Return the entries of the .bib files by their keys in lower case, and the names of those not found."""
    embedded, _ = cut_environment(source, r"filecontents\*?")
    references = [reference for text in embedded for reference in _bib_references(text)]
    missing = []
    for name in _bib_names(source, project):
        if file := project.read(name, ".bib"):
            references += _bib_references(file[1])
        else:
            missing.append(name.removesuffix(".bib") + ".bib")
    return _by_key(references), missing


def _bib_references(text: str) -> list[Reference]:
    return [Reference(**fields, key=key) for key, fields in bibtex_entries(text).items()]


def _from_bbl(project: Project) -> list[Reference]:
    """Return the entries of the .bbl that has the document's name, if there is one."""
    file = project.read(PurePosixPath(project.main).stem, ".bbl")
    if file is None:
        return []
    text = strip_comments(file[1])
    converter = TexConverter()
    from_biber = [_biber_entry(key, entry, converter) for key, entry in _BIBER_ENTRY.findall(text)]
    return from_biber or _typeset_entries("".join(cut_environment(text, "(?:the|mcitethe)bibliography")[0]))


def _typeset_entries(text: str) -> list[Reference]:
    """Return the reference of each \\bibitem."""
    converter = TexConverter()
    items = list(find_commands(text, "bibitem"))
    starts = [item.start for item in items] + [len(text)]
    entries = (
        converter.line(text[item.end : end]) for item, (_, end) in zip(items, pairwise(starts), strict=True)
    )
    return [read_entry(entry, item.arguments[0].strip()) for item, entry in zip(items, entries, strict=True)]


def _biber_entry(key: str, text: str, converter: TexConverter) -> Reference:
    """Return the reference in one \\entry of Biber's .bbl."""
    fields = {field.arguments[0]: field.arguments[1] for field in find_commands(text, "field", 2)}
    names = next((c.arguments[3] for c in find_commands(text, "name", 4) if c.arguments[0] == "author"), "")
    names = re.sub(r"\\bibnamedelim\w\s*", " ", names)
    return Reference(
        key=key,
        title=converter.line(fields.get("title", "")),
        authors=[converter.line(", ".join(filter(None, name))) for name in _BIBER_NAME.findall(names)],
        year=fields.get("year"),  # type: ignore[arg-type]
        venue=converter.line(fields.get("journaltitle") or fields.get("booktitle", "")) or None,
        volume=fields.get("volume"),
        **find_identifiers(text),
    )
