"""Test tables of papers, Zotero's data folder, and how an export passes through the workers and the cache."""

import json
import sqlite3
from contextlib import closing
from datetime import date

import openpyxl
import pytest

from citelens.io.cache import Cache
from citelens.parsing import cache
from citelens.parsing.exports.reading import read_export
from citelens.parsing.folder import find_tables, list_folder
from citelens.parsing.printing import read_files

ZOTERO = """
CREATE TABLE libraries (libraryID, type); INSERT INTO libraries VALUES (1, 'user'), (2, 'feed');
CREATE TABLE itemTypes (itemTypeID, typeName);
INSERT INTO itemTypes VALUES (1, 'conferencePaper'), (2, 'attachment'), (3, 'note');
CREATE TABLE items (itemID, itemTypeID, libraryID, key);
INSERT INTO items VALUES (1, 1, 1, 'KEPT'), (2, 1, 1, 'TRASHED'), (3, 1, 2, 'FEED'), (4, 3, 1, 'NOTE'),
    (5, 2, 1, 'STORED'), (6, 2, 1, 'LINKED'), (7, 2, 1, 'ALONE'), (8, 2, 1, 'OFTRASH'), (9, 2, 1, 'BASED');
CREATE TABLE deletedItems (itemID); INSERT INTO deletedItems VALUES (2);
CREATE TABLE fields (fieldID, fieldName);
INSERT INTO fields VALUES (1, 'title'), (2, 'date'), (3, 'proceedingsTitle'), (4, 'publicationTitle'), (5, 'extra');
CREATE TABLE baseFieldMappings (itemTypeID, baseFieldID, fieldID); INSERT INTO baseFieldMappings VALUES (1, 4, 3);
CREATE TABLE itemDataValues (valueID, value);
INSERT INTO itemDataValues VALUES (1, 'Trees'), (2, '2019-03-00 March 2019'), (3, 'Tree Days'), (4, 'DOI: 10.1000/T');
CREATE TABLE itemData (itemID, fieldID, valueID);
INSERT INTO itemData VALUES (1, 1, 1), (1, 2, 2), (1, 3, 3), (1, 5, 4), (2, 1, 1), (3, 1, 1), (5, 1, 1);
CREATE TABLE creators (creatorID, firstName, lastName); INSERT INTO creators VALUES (1, 'Ada', 'Okoro'), (2, '', 'Tree Group'), (3, 'Bo', 'Lind');
CREATE TABLE creatorTypes (creatorTypeID, creatorType); INSERT INTO creatorTypes VALUES (1, 'author'), (2, 'editor');
CREATE TABLE itemTypeCreatorTypes (itemTypeID, creatorTypeID, primaryField); INSERT INTO itemTypeCreatorTypes VALUES (1, 1, 1), (1, 2, 0);
CREATE TABLE itemCreators (itemID, creatorID, creatorTypeID, orderIndex); INSERT INTO itemCreators VALUES (1, 2, 1, 1), (1, 1, 1, 0), (1, 3, 2, 2);
CREATE TABLE tags (tagID, name); CREATE TABLE itemTags (itemID, tagID);
CREATE TABLE collections (collectionID, collectionName, parentCollectionID);
INSERT INTO collections VALUES (1, 'Thesis', NULL), (2, 'Methods', 1), (3, 'Old', NULL);
CREATE TABLE deletedCollections (collectionID); INSERT INTO deletedCollections VALUES (3);
CREATE TABLE collectionItems (collectionID, itemID); INSERT INTO collectionItems VALUES (2, 1), (3, 1);
CREATE TABLE itemAttachments (itemID, parentItemID, path);
INSERT INTO itemAttachments VALUES (5, 1, 'storage:a.pdf'), (6, 1, 'HOME/linked.pdf'), (7, NULL, 'storage:b.pdf'),
    (8, 2, 'storage:c.pdf'), (9, 1, 'attachments:based.pdf');
"""
ATTACHED = ["Zotero/storage/STORED/a.pdf", "linked.pdf", "base/based.pdf"]


def records(path):
    return [json.loads(result.record) for result in read_export(path.name, path)]


def column(folder, text, field):
    (folder / "table.csv").write_text(text)
    return [record[field] for record in records(folder / "table.csv")]


@pytest.fixture
def zotero(tmp_path, monkeypatch):
    """Return a Zotero data folder, in a home folder that also holds the files that it links to."""
    monkeypatch.setenv("HOME", str(tmp_path))
    others = ["storage/ALONE/b.pdf", "storage/OFTRASH/c.pdf", "zotero.sqlite.1.bak", "styles/apa.csl"]
    for name in [*ATTACHED, *(f"Zotero/{name}" for name in others), ".zotero/zotero/x.default/prefs.js"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f'user_pref("extensions.zotero.baseAttachmentPath", "{tmp_path}/base");')
    with closing(sqlite3.connect(tmp_path / "Zotero/zotero.sqlite")) as database:
        database.executescript(f"BEGIN; {ZOTERO.replace('HOME', str(tmp_path))} COMMIT;")
    return tmp_path / "Zotero"


def test_zotero_gives_its_items_with_their_collections_and_files(zotero):
    assert set(list_folder(zotero).papers) == {zotero / "zotero.sqlite", zotero / "storage/ALONE/b.pdf"}
    (item,) = records(zotero / "zotero.sqlite")
    assert [item[field] for field in ("id", "title", "month", "venue")] == [
        "10.1000/t",
        "Trees",
        "2019-03",
        "Tree Days",
    ]
    assert (item["authors"], item["collections"]) == (["Okoro, Ada", "Tree Group"], ["Thesis/Methods"])
    assert item["attachments"] == [str(zotero.parent / name) for name in ATTACHED]


@pytest.mark.parametrize("journal", ["WAL", "TRUNCATE"])
def test_zotero_is_read_while_it_is_open_and_nothing_is_written(zotero, journal):
    with closing(sqlite3.connect(zotero / "zotero.sqlite", isolation_level=None)) as database:
        database.executescript(
            f"""PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = {journal}; PRAGMA cache_size = 1;
            UPDATE itemDataValues SET value = 'Committed' WHERE valueID = 1;
            BEGIN; UPDATE itemDataValues SET value = 'Pending' WHERE valueID = 1;
            INSERT INTO tags VALUES (1, zeroblob(200000));"""
        )
        before = {path: path.stat().st_mtime_ns for path in [zotero, *zotero.rglob("*")]}
        assert [item["title"] for item in records(zotero / "zotero.sqlite")] == ["Committed"]
        assert {path: path.stat().st_mtime_ns for path in [zotero, *zotero.rglob("*")]} == before


def test_another_database_is_not_taken_for_zotero(tmp_path):
    with closing(sqlite3.connect(tmp_path / "other.db")) as database:
        database.execute("CREATE TABLE things (name)")
    (result,) = read_export("other.db", tmp_path / "other.db")
    assert "not a library of Zotero" in result.error


def test_a_workbook_gives_each_sheet_that_lists_papers(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Notes on the search"])
    wos, mine = workbook.create_sheet("savedrecs"), workbook.create_sheet("mine")
    wos.append(["Article Title", "Times Cited, WoS Core", "Publication Date", "Publication Year"])
    wos.append(["Trees", 0, "MAR 15", 2019])
    for row in (["My papers"], [], ["Title", "Authors", "Date"], ["Roots", "Bo Lind", date(2020, 4, 3)]):
        mine.append(row)
    workbook.save(tmp_path / "papers.xlsx")
    found = [
        (paper["title"], paper["month"], paper["cited_by"]) for paper in records(tmp_path / "papers.xlsx")
    ]
    assert found == [("Trees", "2019-03", 0), ("Roots", "2020-04", None)]


def test_the_table_as_a_whole_tells_whether_the_day_comes_first(tmp_path):
    table = "Title|Authors|Publication Date\nTrees|Bo Lind|04/03/2019\n"
    assert column(tmp_path, table, "month") == [None]
    assert column(tmp_path, f"{table}Roots|Bo Lind|25/03/2019", "month") == ["2019-03", "2019-03"]
    assert column(tmp_path, f"{table}Roots|Bo Lind|03/25/2019", "month") == ["2019-04", "2019-03"]


def test_the_quirks_of_databases_tables_are_read(tmp_path):
    springer = "Item Title,Item DOI,Authors\nTrees,10.1000/t,Ada OkoroBo McLindÉva Wu\n"
    assert column(tmp_path, springer, "authors") == [["Ada Okoro", "Bo McLind", "Éva Wu"]]
    assert column(tmp_path, "Title,DOI,Cited by\nTrees,,3\nTotal,,3\n", "title") == ["Trees"]
    ieee = '"Document Title","DOI"\n"The "new" trees, again","10.1000/t"\n'
    assert column(tmp_path, ieee, "title") == ['The "new" trees, again']
    pubmed = (
        "PMID,Title,Citation,Create Date\n12,Trees,J Trees. 2020 Feb;12(3):34. Epub 2019 Mar 5.,2021/01/01\n"
    )
    assert column(tmp_path, pubmed, "month") == ["2019-03"]
    dimensions = '"About the data: Exported on May 01, 2024. Criteria: trees"\nPublication ID,Title,PubYear,Times cited,DOI\npub.1000000001,Trees,2019,4,\n'
    assert column(tmp_path, dimensions, "cited_by_date") == ["2024-05-01"]


def test_a_metadata_table_with_no_papers_beside_it_lists_the_papers(tmp_path):
    (tmp_path / "metadata.csv").write_text("id,title,abstract,doi\nmine,Trees,They grow.,10.1000/t\n")
    (tmp_path / "citations.csv").write_text("citing,cited\n")
    assert list_folder(tmp_path).papers == [tmp_path / "metadata.csv"]
    assert find_tables(tmp_path) == [None, tmp_path / "citations.csv"]
    assert [record["id"] for record in records(tmp_path / "metadata.csv")] == ["mine"]
    (tmp_path / "mine.pdf").touch()
    assert list_folder(tmp_path) == ([tmp_path / "mine.pdf"], *find_tables(tmp_path))
    assert find_tables(tmp_path)[0] == tmp_path / "metadata.csv"


def test_exports_pass_through_the_workers_and_the_cache(tmp_path, monkeypatch):
    texts = {
        "a.txt": "TY  - JOUR\nTI  - Trees\nER  -\nTY  - JOUR\nER  -\nTY  - JOUR\nTI  - Roots\nER  -\n",
        "b.jsonl": '{"id": "https://openalex.org/W1", "display_name": "Leaves"}\n',
        "c.pdf": "",
    }
    files = {name: tmp_path / name for name in texts}
    for name, path in files.items():
        path.write_text(texts[name])
    store = Cache(tmp_path / "cache")
    results = list(cache.parse_new_files(files, store, "pdfium", 1))
    assert [(result.place, bool(result.error)) for result in results] == [
        *(("a.txt:1", False), ("a.txt:2", True), ("a.txt:3", False)),
        *(("b.jsonl:1", False), ("c.pdf", True)),
    ]
    direct = read_files(list(files.values()), "pdfium", 1)
    assert [result.record for result in direct] == [result.record for result in results]

    monkeypatch.setattr(
        cache, "parse_files", lambda new, *_: iter(()) if not new else pytest.fail("not cached")
    )
    assert list(cache.parse_new_files(files, store, "pdfium", 1)) == results
