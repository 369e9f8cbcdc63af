"""The names that databases, reference managers and people give to the columns of a table of papers.

A name is compared by its letters and digits alone, in lower case. Each tuple is in order of preference.
"""

from collections.abc import Iterable

from citelens.text.dates import DATE_COLUMNS
from citelens.text.names import normalize_text

TITLE = (
    *("title", "articletitle", "documenttitle", "itemtitle", "papertitle", "primarytitle", "displayname"),
    *("titles", "ti", "t1", "originaltitle", "titel", "titre", "titulo"),
)
AUTHORS = (
    *("authorfullnames", "authors", "author", "authornames", "authorname", "authorlist", "authorslist"),
    *("authorshipsauthordisplayname", "authorshipsrawauthorname", "authordisplayname", "authorstring"),
    *("authorships", "authorsparsed", "creators", "creator", "af", "au", "firstauthors", "firstauthor"),
    *("autoren", "autor", "auteurs", "auteur", "autores", "corporateauthors", "editor", "editors"),
)
ABSTRACT = ("abstract", "abstractnote", "abstracttext", "ab", "abstracts", "notesabstract", "summary")
DOI = ("doi", "itemdoi", "digitalobjectidentifier", "doilink", "doiurl", "idsdoi", "di", "do")
VENUE = (
    *("sourcetitle", "journal", "journaltitle", "journalname", "journalbook", "publicationtitle", "venue"),
    *("primarylocationsourcedisplayname", "hostvenuedisplayname", "sourcedisplayname", "containertitle"),
    *("sourcetitleanthologytitle", "pubtitle", "secondarytitle", "publication", "booktitle", "so", "source"),
)
VOLUME = ("volume", "journalvolume", "bibliovolume", "vol", "vl")
PAGES = (
    *("pagestart", "startpage", "firstpage", "bibliofirstpage", "pages", "page", "pagination", "artno"),
    "articlenumber",
)
KIND = (
    *("documenttype", "itemtype", "publicationtype", "doctype", "contenttype", "referencetype", "type"),
    "typeofreference",
)
KEYWORDS = (
    *("authorkeywords", "keywords", "keywordsdisplayname", "indexkeywords", "manualtags", "automatictags"),
    *("meshterms", "subjects", "subjectterms", "ieeeterms"),
)
CITED_BY = (
    *("citedby", "citedbycount", "timescited", "citingworkscount", "articlecitationcount", "citationcount"),
    *("cites", "citations", "numberofcitations", "numcitations", "ncitations", "totalcitations", "tc"),
)
COUNTED_ON = ("citedbydate", "querydate", "dateofexport", "exportdate")
REFERENCES = ("references", "citedreferences", "referencedworks", "cr")
REFERENCE_COUNT = ("referencecount", "referencedworkscount", "citedreferencecount", "referencescount", "nr")
ONLINE_DATE = ("onlinedate", "publicationdateonline", "earlyaccessdate", "publishedonline", "epubdate")
PUBMED_ID = ("pmid", "pubmedid", "medlinepmid", "idspmid")
ARXIV_ID = ("arxiv", "arxivid", "eprint")
LINKS = (
    *(
        "id",
        "paperid",
        "eid",
        "lensid",
        "publicationid",
        "openalexid",
        "accessionnumber",
        "ut",
        "url",
        "link",
    ),
    *("articleurl", "externalurl", "primarylocationlandingpageurl", "doi"),
)
NOTES = ("extra", "notes", "note")
ATTACHMENTS = ("fileattachments",)

# These give the tag for each column of Web of Science's Excel export. Its other tables use the tags.
WOS_TAGS = {
    **{"authors": "AU", "authorfullnames": "AF", "groupauthors": "CA", "articletitle": "TI", "doi": "DI"},
    **{"sourcetitle": "SO", "documenttype": "DT", "authorkeywords": "DE", "keywordsplus": "ID"},
    **{"abstract": "AB", "citedreferences": "CR", "citedreferencecount": "NR", "timescitedwoscore": "TC"},
    **{"timescitedalldatabases": "Z9", "publicationdate": "PD", "publicationyear": "PY", "volume": "VL"},
    **{"startpage": "BP", "articlenumber": "AR", "earlyaccessdate": "EA", "pubmedid": "PM"},
    **{"dateofexport": "DA", "utuniquewosid": "UT", "utuniqueid": "UT", "conferencetitle": "CT"},
}


def column_names(header: Iterable[str]) -> list[str]:
    """Return the header's cells in the form in which they are compared."""
    return [normalize_text(cell) for cell in header]


def lists_papers(names: Iterable[str]) -> bool:
    """Return whether such columns describe papers. A title and a year alone may describe anything."""
    present = set(names)

    def count(*groups: tuple[str, ...]) -> int:
        return sum(not present.isdisjoint(group) for group in groups)

    if is_web_of_science(present):
        return bool(count(TITLE))
    if not count(TITLE):
        return "abstract" in present and bool(count(DOI, PUBMED_ID, ("id", "paperid")))
    return (
        bool(count(AUTHORS, ABSTRACT, DOI, PUBMED_ID, ARXIV_ID)) or count(DATE_COLUMNS, VENUE, CITED_BY) > 1
    )


def is_web_of_science(names: Iterable[str]) -> bool:
    """Return whether the columns are those of an export from Web of Science."""
    present = set(names)
    return {"pt", "ti"} <= present or bool(present & {"utuniquewosid", "utuniqueid", "timescitedwoscore"})
