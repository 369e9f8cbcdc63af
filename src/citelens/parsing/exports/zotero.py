"""Read a Zotero data folder: the items in zotero.sqlite, with their collections and attached files.

Zotero locks its database for as long as it runs, and may hold recent changes in a journal beside it. So the
database and its journals are copied, and only the copy is opened. Nothing is written to Zotero's folder.
"""

import json
import re
import shutil
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from citelens.io.fingerprints import file_fingerprint
from citelens.parsing.exports.fields import labelled, paper_fields
from citelens.parsing.exports.notes import note_fields, note_links
from citelens.parsing.exports.source import Entry, ExportFile, Fields
from citelens.parsing.limits import UnreadableError
from citelens.text.dates import entry_date

DATABASE = "zotero.sqlite"
COPY_ATTEMPTS = 5  # A copy is made again if Zotero wrote to the database meanwhile.
# This matches the names of what Zotero and its plug-ins keep beside the database.
_ZOTERO_FILE = re.compile(
    r"storage|styles|translators|locate|cache|logs|tmp|pipes|better-bibtex.*|.*\.sqlite\b.*|.*\.(?:json|bak)"
    r"|pdf(?:info|totext).*|zoteroIntegrationPipe|lastsync.*"
)

_KEPT = """itemID NOT IN (SELECT itemID FROM deletedItems)
    AND libraryID NOT IN (SELECT libraryID FROM libraries WHERE type = 'feed')"""
_ITEMS = f"""SELECT itemID, key, typeName FROM items JOIN itemTypes USING (itemTypeID)
    WHERE typeName NOT IN ('attachment', 'note', 'annotation') AND {_KEPT} ORDER BY itemID"""
# A field such as a proceedings' title is read under the name of its base field, "publicationTitle".
_VALUES = """SELECT itemID, fieldName, value FROM itemData JOIN items USING (itemID)
    JOIN itemDataValues USING (valueID) LEFT JOIN baseFieldMappings USING (itemTypeID, fieldID)
    JOIN fields ON fields.fieldID = coalesce(baseFieldID, itemData.fieldID)"""
_CREATORS = """SELECT itemID, lastName, firstName, primaryField, creatorType FROM itemCreators
    JOIN creators USING (creatorID) JOIN creatorTypes USING (creatorTypeID) JOIN items USING (itemID)
    LEFT JOIN itemTypeCreatorTypes USING (itemTypeID, creatorTypeID) ORDER BY itemID, orderIndex"""
_TAGS = "SELECT itemID, name FROM itemTags JOIN tags USING (tagID) ORDER BY itemID, name"
_ATTACHMENTS = f"""SELECT parentItemID, key, path FROM itemAttachments JOIN items USING (itemID)
    WHERE path IS NOT NULL AND {_KEPT} ORDER BY itemID"""
_ByItem = defaultdict[int | None, list[Any]]


def read_zotero(file: ExportFile) -> Iterator[Entry]:
    """Yield the library's items, without those in the trash or in feeds, and without notes."""
    file.depends_on_other_files = True
    with _open_copy(file.path) as database:
        items = database.execute(_ITEMS).fetchall()
        values, creators, tags = (_by_item(database, query) for query in (_VALUES, _CREATORS, _TAGS))
        collections = _collections(database)
        attached = _attached_paths(database, file.path.parent)
    for item, key, kind in items:
        others = {
            "kind": kind,
            "authors": _authors(creators[item]),
            "keywords": [name for (name,) in tags[item]],
            "collections": collections[item],
            "attachments": file.attachments(map(str, attached[item])),
        }
        yield Entry(partial(_item_fields, values[item], others), f"item {key}")


def is_zotero_file(name: str) -> bool:
    """Return whether a file or folder of this name, beside zotero.sqlite, is one that Zotero keeps there."""
    return name != DATABASE and bool(_ZOTERO_FILE.fullmatch(name))


def standalone_pdfs(folder: Path) -> list[Path]:
    """Return the PDFs in a data folder's storage that belong to no item, and so are papers by themselves."""
    # A database that cannot be read is reported when its items are read.
    with suppress(UnreadableError, OSError), _open_copy(folder / DATABASE) as database:
        paths = _attached_paths(database, folder)[None]
        stored = (path for path in paths if path.is_relative_to(folder / "storage"))
        return [path for path in stored if path.suffix.lower() == ".pdf" and path.is_file()]
    return []


@contextmanager
def _open_copy(path: Path) -> Iterator[sqlite3.Connection]:
    """Open a private copy of the database, to which SQLite applies the journal as after a crash."""
    originals = [Path(f"{path.resolve()}{suffix}") for suffix in ("", "-wal", "-journal")]
    for _ in range(COPY_ATTEMPTS):
        with TemporaryDirectory(prefix="citelens-") as folder:
            before = file_fingerprint(originals)
            for original in originals:
                with suppress(FileNotFoundError):
                    shutil.copyfile(original, Path(folder, original.name))
            if file_fingerprint(originals) != before:
                continue
            try:
                with closing(sqlite3.connect(Path(folder, originals[0].name))) as database:
                    yield database
            except sqlite3.Error as error:
                raise UnreadableError(
                    f"not a library of Zotero 5 or later ({error}); export its papers as RIS or BibTeX"
                ) from None
            return
    raise UnreadableError("Zotero keeps writing to its library; try again when it has finished syncing")


def _by_item(database: sqlite3.Connection, query: str) -> _ByItem:
    """Return the query's rows by their first column, without it."""
    rows: _ByItem = defaultdict(list)
    for item, *row in database.execute(query):
        rows[item].append(row)
    return rows


def _collections(database: sqlite3.Connection) -> _ByItem:
    """Return each item's collections as paths, such as "Thesis/Methods". Those in the trash are left out."""
    has_trash = database.execute("SELECT 1 FROM sqlite_master WHERE name = 'deletedCollections'").fetchone()
    kept = "collectionID NOT IN (SELECT collectionID FROM deletedCollections)" if has_trash else "1"
    query = f"""WITH RECURSIVE paths(id, path) AS (
            SELECT collectionID, collectionName FROM collections WHERE parentCollectionID IS NULL AND {kept}
            UNION ALL SELECT collectionID, path || '/' || collectionName
            FROM collections JOIN paths ON parentCollectionID = id WHERE {kept})
        SELECT itemID, path FROM collectionItems JOIN paths ON collectionID = id ORDER BY path"""
    rows = _by_item(database, query)
    return defaultdict(list, {item: [path for (path,) in paths] for item, paths in rows.items()})


def _attached_paths(database: sqlite3.Connection, folder: Path) -> _ByItem:
    """Return the paths at which each item's files may be. Files without an item are under None."""
    bases = _base_folders()
    paths: _ByItem = defaultdict(list)
    for item, key, path in database.execute(_ATTACHMENTS):
        if path.startswith("storage:"):
            stored = folder / "storage" / key / path.removeprefix("storage:")
            paths[item].append(stored if item is None else stored.absolute())
        elif path.startswith("attachments:"):
            paths[item] += [base / path.removeprefix("attachments:") for base in bases]
        else:
            paths[item].append(Path(path))
    return paths


def _base_folders() -> list[Path]:
    """Return the "Linked Attachment Base Directory" of each of the user's Zotero profiles."""
    setting = re.compile(rb'"extensions\.zotero\.baseAttachmentPath", (".*")\);')
    profiles = Path.home().glob(".zotero/zotero/*/prefs.js")
    return [Path(json.loads(path)) for prefs in profiles for path in setting.findall(prefs.read_bytes())]


def _authors(creators: list[Any]) -> list[str]:
    """Return an item's authors, or its editors if it has none."""
    names = [(last, first) for last, first, is_primary, _ in creators if is_primary]
    names = names or [(last, first) for last, first, _, role in creators if role == "editor"]
    return [", ".join(filter(None, name)) for name in names]


def _item_fields(rows: list[Any], others: Fields) -> Fields:
    values = defaultdict(str, {name: str(value) for name, value in rows})
    notes = [values["extra"]]
    key = re.search(r"(?im)^citation key: *(\S+)", values["extra"])
    # A date is stored as "2013-03-00 March 2013", with zeros for the parts that it lacks.
    date = values["date"].partition(" ")[0].replace("-00", "")
    return paper_fields(
        title=values["title"],
        date=entry_date(date),
        abstract=values["abstractNote"],
        doi=values["DOI"],
        links=[values["url"], values["number"], labelled("pmid", values["PMID"]), *note_links(notes)],
        key=values["citationKey"] or (key[1] if key else ""),
        venue=values["publicationTitle"] or values["conferenceName"],
        volume=values["volume"],
        pages=values["pages"],
        **note_fields(notes),
        **others,
    )
