"""The names that databases, reference managers and people give to the columns of a table of papers.

A name is compared by its letters and digits alone, in lower case. Each tuple is in order of preference.
"""

import re
from collections.abc import Iterable

from citelens.text.dates import DATE_COLUMNS
from citelens.text.names import normalize_text

TITLE = (
    *("title", "articletitle", "documenttitle", "itemtitle", "papertitle", "primarytitle", "displayname"),
    *("titleprimary", "titles", "ti", "t1", "originaltitle", "titel", "titre", "titulo"),
)
AUTHORS = (
    *("authorfullnames", "authors", "author", "authornames", "authorname", "authorlist", "authorslist"),
    *("authorshipsauthordisplayname", "authorshipsrawauthorname", "authordisplayname", "authorstring"),
    *("authorships", "authorsparsed", "creators", "creator", "af", "au", "firstauthors", "firstauthor"),
    *("autoren", "autor", "auteurs", "auteur", "autores", "authorsprimary", "primaryauthors"),
    *("contributors", "corporateauthors", "editor", "editors"),
)
ABSTRACT = ("abstract", "abstractnote", "abstracttext", "ab", "abstracts", "notesabstract", "summary")
DOI = ("doi", "itemdoi", "digitalobjectidentifier", "doilink", "doiurl", "idsdoi", "di", "do")
VENUE = (
    *("sourcetitle", "journal", "journaltitle", "journalname", "journalbook", "publicationtitle", "venue"),
    *("primarylocationsourcedisplayname", "hostvenuedisplayname", "sourcedisplayname", "containertitle"),
    *("sourcetitleanthologytitle", "pubtitle", "secondarytitle", "publication", "booktitle", "so", "source"),
    *("periodicalfull", "periodicalabbrev", "titlesecondary", "proceedingstitle", "journalref"),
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
# These match the names of columns that only resemble those of a paper's title and of its authors.
_OTHER_TITLE = re.compile(r"source|journal|pub|book|series|conference|container|secondary|tertiary|subtitle")
_OTHER_AUTHORS = re.compile(r"^n(?:o|um|b)?(?:of)?authors|number|count|total|affiliation|corresponding")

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
        bool(count(AUTHORS, ABSTRACT, DOI, PUBMED_ID, ARXIV_ID))
        or count(DATE_COLUMNS, VENUE, CITED_BY, ("shorttitle",)) > 1
    )


def title_columns(names: Iterable[str]) -> tuple[str, ...]:
    """Return the columns that may hold a title. Without a usual name, one such as "Study title" is taken."""
    names = list(names)
    if not set(names).isdisjoint(TITLE):
        return TITLE
    return tuple(name for name in names if "title" in name and not _OTHER_TITLE.search(name))


def author_columns(names: Iterable[str]) -> tuple[str, ...]:
    """Return the columns that may hold the authors: those of the usual names, then such as "All authors"."""
    others = (name for name in names if name.endswith("authors") and not _OTHER_AUTHORS.search(name))
    return (*AUTHORS, *others)


def is_web_of_science(names: Iterable[str]) -> bool:
    """Return whether the columns are those of an export from Web of Science."""
    present = set(names)
    return {"pt", "ti"} <= present or bool(present & {"utuniquewosid", "utuniqueid", "timescitedwoscore"})
