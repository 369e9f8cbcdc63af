"""Test that each format of export gives its papers' records, and that a damaged entry costs only itself."""

import json
import re

import pytest

from citelens.parsing.exports import bibtex_syntax, tagged
from citelens.parsing.exports.bibtex import bibtex_entries
from citelens.parsing.exports.fields import clean_abstract, clean_text, find_doi, read_count
from citelens.parsing.exports.reading import read_export
from citelens.parsing.exports.references import listed_references
from citelens.parsing.jsonl import dump_record, validate_record
from citelens.text.dates import entry_date, entry_day

# Every sample lists this paper, with its number in place of each #.
TITLE = "Parsing with trees #"
ABSTRACT = "Deeper trees help by 5%, if p<0.05 and n>3."
WOS_CITED = "Lind B, 2010, J FOREST, V46, P623, DOI 10.1000/(SICI)1;2-X"
OLDER_CITED = "Lind, B., van Wu, C.-D., Roots; a survey (2010) J Forest, 46 (2), pp. 623-630"
NEWER_CITED = "Lind B.; van Wu C.-D., Roots; a survey, J Forest, 46, 2, pp. 623-630, (2010)"
WORK = {
    "id": "https://openalex.org/W#",
    "doi": "https://doi.org/10.1000/T#",
    "title": "Parsing with <i>trees</i> #",
    "publication_date": "2019-03-15",
    "authorships": [{"author": {"display_name": "Okoro, Ada"}}, {"raw_author_name": "Müller, Bo"}],
    "abstract_inverted_index": {word: [n] for n, word in reversed([*enumerate(ABSTRACT.split())])},
    "primary_location": {"source": {"display_name": "J Trees"}},
    "biblio": {"volume": "12", "first_page": "34"},
    "cited_by_count": 7,
    "updated_date": "2024-05-01T10:00:00.5",
    "counts_by_year": [{"year": 2021, "cited_by_count": 4}, {"year": 2020, "cited_by_count": 3}],
    "referenced_works": ["https://openalex.org/W99"],
}
CSL_ITEM = {
    "id": "#",
    "title": TITLE,
    "DOI": "10.1000/T#",
    "author": [{"family": "Okoro", "given": "Ada"}, {"family": "Müller", "given": "Bo"}],
    "issued": {"date-parts": [["2019", 3]]},
    "abstract": f"<jats:title>Abstract</jats:title><jats:p>{ABSTRACT}</jats:p>",
    "container-title": "J Trees",
    "volume": 12,
    "page": "34–40",
}
XML_ABSTRACT = ABSTRACT.replace("<", "&lt;")
# Each sample is the text before its entries, an entry, the text between two entries, and the text after them.
SAMPLES = {
    "wos": (
        "FN Clarivate\nVR 1.0\n",
        f"PT J\nAU Okoro, A\n   Muller, B\nAF Okoro, Ada\n   Müller, Bo\nTI Parsing with\n   trees #\nSO J Trees\nAB {ABSTRACT} (C) 2019 A Press.\nCR {WOS_CITED}\n   Wu C, THESIS\nNR 2\nTC 7\nZ9 9\nPD JUN\nPY 2019\nVL 12\nBP 34\nDI 10.1000/T#\nEA MAR 2019\nUT WOS:00000000000000#\nDA 2024-05-01\nER\n",
        "\n",
        "\nEF",
    ),
    "wos-tabs": (
        "PT\tAF\tTI\tSO\tAB\tCR\tTC\tPD\tPY\tVL\tBP\tDI\tDA\tFX\n",
        f'J\tOkoro, Ada; Müller, Bo\t{TITLE}\tJ Trees\t{ABSTRACT}\t{WOS_CITED}; Wu C, THESIS\t7\tMAR 15\t2019\t12\t34\t10.1000/T#\t2024-05-01\t"Trees\t\n',
        "",
        "",
    ),
    "wos-bibtex": (
        "",
        f"@article{{ WOS:00000000000000#,\nAuthor = {{Okoro, Ada and Müller,\n   Bo}},\nTitle = {{{{{TITLE}}}}},\nJournal = {{J Trees}},\nYear = {{2019}},\nMonth = {{MAR-APR}},\nVolume = {{12}},\nPages = {{34-40}},\nAbstract = {{{ABSTRACT}}},\nDOI = {{10.1000/T#}},\nCited-References = {{{WOS_CITED}.\n   Wu C, THESIS.}},\nTimes-Cited = {{7}},\nUnique-ID = {{WOS:00000000000000#}},\nDA = {{2024-05-01}},\n}}\n",
        "\n",
        "",
    ),
    "scopus-ris": (
        "",
        f"TY  - JOUR\nTI  - {TITLE}\nT2  - J Trees\nVL  - 12\nSP  - 34\nPY  - 2019\nDA  - 2019/03//\nDO  - 10.1000/T#\nAU  - Okoro, Ada\nAU  - Müller, Bo\nAB  - {ABSTRACT} © 2019 A Press\nN1  - Cited By :7\nN1  - Export Date: 1 May 2024\nN1  - References: {OLDER_CITED}; \nWu, C., (2001) Leaves, , A Press\nER  - \n",
        "\n",
        "",
    ),
    "scopus-csv": (
        "Authors,Author full names,Title,Year,Month,Source title,Volume,Page start,Cited by,DOI,Abstract,References,Export date,Source\n",
        f'Okoro A.; Müller B.,"Okoro, Ada (1); Müller, Bo (2)",{TITLE},2019,3,J Trees,12,34,7,10.1000/T#,"{ABSTRACT}","{NEWER_CITED}; Wu C., Leaves, (2001)",2024-05-01,Scopus\n',
        "",
        "",
    ),
    "scopus-text": (
        "Scopus\nEXPORT DATE: 01 May 2024\n\n",
        f"Okoro A., Müller B.\nAUTHOR FULL NAMES: Okoro, Ada (1); Müller, Bo (2)\n1; 2\n{TITLE}\n(2019) J Trees, 12 (3), pp. 34 - 40, Cited 7 times.\nDOI: 10.1000/T#\nhttps://www.scopus.com/inward/record.uri?eid=2-s2.0-#\n\nABSTRACT: {ABSTRACT}\nREFERENCES: {NEWER_CITED}; \nWu C., Leaves, (2001)\nDOCUMENT TYPE: Article\nSOURCE: Scopus\n",
        "\n",
        "",
    ),
    "biblatex": (
        '@string{jt = "J " }\n@comment{a {remark}}\n',
        '@Article{okoro#,\n  TITLE = "Parsing with {\\emph{trees}} #",\n  author = {Okoro, Ada and M{\\"u}ller, Bo and others},\n  journaltitle = JT @@ {Trees},\n  % year = {1999},\n  date = {2019-03-15/2019-04-02}, volume = 12, pages = {34--40},\n  url = {https://doi.org/10.1000/T#},\n  abstract = {Deeper trees help by 5\\%, if p$<$0.05 and n{\\textgreater}3.}\n}\n',
        "\n",
        "",
    ),
    "endnote-tagged": (
        "",
        f"%0 Journal Article\n%A Okoro, Ada\n%A Müller, Bo\n%T {TITLE}\n%J J Trees\n%V 12\n%P 34-40\n%D 2019\n%8 Mar 15\n%R doi:10.1000/T#\n%X {ABSTRACT}\n",
        "\n",
        "",
    ),
    "refworks": (
        "",
        f"RT Journal Article\nA1 Okoro, Ada; Müller, Bo\nT1 {TITLE}\nJF J Trees\nVO 12\nSP 34\nYR 2019\nFD March\nDO 10.1000/T#\nAB {ABSTRACT}\n",
        "\n",
        "",
    ),
    "endnote-xml": (
        '<?xml version="1.0" encoding="UTF-8"?><xml><records>',
        f"<record><contributors><authors><author><style>Okoro, Ada</style></author><author>Müller, Bo</author></authors></contributors><titles><title><style>Parsing with </style><style>trees #</style></title><secondary-title>J Trees</secondary-title></titles><pages>34-40</pages><volume>12</volume><dates><year>2019</year><pub-dates><date>Mar</date></pub-dates></dates><abstract>{XML_ABSTRACT}\x0b</abstract><electronic-resource-num>10.1000/T#</electronic-resource-num></record>",
        "",
        "</records></xml>",
    ),
    "medline": (
        "\n",
        f"PMID- #\nVI  - 12\nDP  - 2020 Spring\nTI  - Parsing with \n      trees #.\nPG  - 34-40\nLID - S1 [pii]\nLID - 10.1000/T# [doi]\nAB  - {ABSTRACT}\nFAU - Okoro, Ada\nAU  - Okoro A\nFAU - Müller, Bo\nAU  - Müller B\nDEP - 20190315\nJT  - J Trees\n",
        "\n",
        "",
    ),
    "pubmed-xml": (
        '<?xml version="1.0"?>\n<!DOCTYPE PubmedArticleSet>\n<PubmedArticleSet>',
        f'<PubmedArticle><MedlineCitation><PMID>#</PMID><Article><Journal><JournalIssue><Volume>12</Volume><PubDate><MedlineDate>2019 Mar-Apr</MedlineDate></PubDate></JournalIssue><Title>J Trees</Title></Journal><ArticleTitle>Parsing with <i>trees</i> #.</ArticleTitle><Pagination><MedlinePgn>34-40</MedlinePgn></Pagination><Abstract><AbstractText>{XML_ABSTRACT}</AbstractText></Abstract><AuthorList><Author><LastName>Okoro</LastName><ForeName>Ada</ForeName></Author><Author><LastName>Müller</LastName><ForeName>Bo</ForeName></Author></AuthorList></Article></MedlineCitation><PubmedData><ArticleIdList><ArticleId IdType="doi">10.1000/T#</ArticleId></ArticleIdList><ReferenceList><Reference><Citation>Lind B. Roots. J Forest. 2010 Feb;46(2):623-30</Citation><ArticleIdList><ArticleId IdType="doi">10.1000/x</ArticleId><ArticleId IdType="pubmed">99</ArticleId></ArticleIdList></Reference></ReferenceList></PubmedData></PubmedArticle>',
        "\n",
        "</PubmedArticleSet>",
    ),
    "pubmed-text": (
        "",
        f"#. J Trees. 2020 Feb;12(3):34-40. doi: 10.1000/T#. Epub 2019\nMar 15.\n\n{TITLE}.\n\nOkoro, Ada(1); Müller, Bo(1).\n\nAuthor information:\n(1)A Place.\n\n{ABSTRACT}\n\nCopyright © 2019 A Press.\n\nDOI: 10.1000/T#\nPMID: # [Indexed for MEDLINE]\n",
        "\n\n",
        "",
    ),
    "csl": ("[\n", json.dumps(CSL_ITEM, indent=2), ",\n", "\n]"),
    "openalex-page": ('{"meta": {"count": 3}, "results": [', json.dumps(WORK), ", ", '], "group_by": []}'),
    "openalex-lines": ("", json.dumps(WORK), "\n", "\n"),
}


def sample(name, damage=lambda entry: entry):
    """Return an export of three papers, of which the second has passed through `damage`."""
    before, entry, between, after = SAMPLES[name]
    entries = [text.replace("#", str(n)) for n, text in enumerate([entry, damage(entry), entry], 1)]
    return before + between.join(entries).replace("@@", "#") + after


def read(folder, text, encoding="utf-8"):
    (folder / "export").write_bytes(text.encode(encoding))
    return list(read_export("export", folder / "export"))


def papers(folder, text, encoding="utf-8"):
    results = read(folder, text, encoding)
    assert [result.error for result in results] == [None] * len(results)
    return [validate_record(result.record) for result in results]


@pytest.mark.parametrize("name", SAMPLES)
def test_every_format_gives_the_same_papers(tmp_path, name):
    found = papers(tmp_path, sample(name))
    assert [paper.id for paper in found] == ["10.1000/t1", "10.1000/t2", "10.1000/t3"]
    for number, paper in enumerate(found, 1):
        assert (paper.title, paper.abstract) == (f"Parsing with trees {number}", ABSTRACT)
        assert paper.authors == ["Okoro, Ada", "Müller, Bo"]
        assert (paper.year, paper.month) == (2019, None if name == "scopus-text" else "2019-03")
        assert (paper.venue, paper.volume, paper.page, paper.format) == ("J Trees", "12", "34", "export")
        has_counts = name.startswith(("wos", "scopus", "openalex"))
        assert (paper.cited_by, paper.cited_by_date) == ((7, "2024-05-01") if has_counts else (None, None))


@pytest.mark.parametrize("name", SAMPLES)
def test_records_are_in_the_form_that_the_model_gives(tmp_path, name):
    for result in read(tmp_path, sample(name)):
        assert result.record == dump_record(validate_record(result.record))


@pytest.mark.parametrize("name", [name for name in SAMPLES if name.startswith(("wos", "scopus", "pubmed-x"))])
def test_references_have_what_links_them(tmp_path, name):
    first, *others = papers(tmp_path, sample(name))[1].references
    assert (first.year, first.venue.title(), first.volume, first.page) == (2010, "J Forest", "46", "623")
    if name == "pubmed-xml":
        assert (first.doi, first.ids, others) == ("10.1000/x", ["pmid:99"], [])
    else:
        assert [reference.authors[0][:2] for reference in (first, *others)] == ["Li", "Wu"]
        assert first.doi == "10.1000/(sici)1;2-x" if "wos" in name else first.title == "Roots; a survey"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["wos", "wos-tabs", "scopus-ris", "scopus-csv", "medline", "endnote-xml"])
def test_encodings_and_line_breaks_make_no_difference(tmp_path, name, encoding):
    assert papers(tmp_path, sample(name).replace("\n", "\r\n"), encoding) == papers(tmp_path, sample(name))


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("biblatex", "3.}", "3.{", "line 13"),
        ("wos-bibtex", "Pages = ", "Pages ", "comma is missing"),
        ("scopus-csv", '(2001)"', "(2001)", "quote.*line 3"),
        ("scopus-csv", "with trees", "with, trees", "more cells.*line 3"),
        ("endnote-xml", "</titles>", "", "damaged entry"),
        ("pubmed-xml", "</PubmedArticle>", "", "damaged entry"),
        ("csl", '"Ada"', '"Ada', "not valid JSON"),
        ("openalex-page", '"34"}', '"34"', "not valid JSON"),
        ("openalex-lines", '"cited_by_count": 7', '"cited_by_count": -7', "cited_by"),
        ("medline", SAMPLES["medline"][1], "PMID- 2\n", "neither a title nor an abstract.*line 18"),
    ],
)
def test_a_damaged_entry_costs_only_itself(tmp_path, name, old, new, cause):
    first, damaged, last = read(tmp_path, sample(name, lambda entry: entry.replace(old, new)))
    assert [json.loads(result.record)["id"] for result in (first, last)] == ["10.1000/t1", "10.1000/t3"]
    assert damaged.place == "export:2"
    assert re.search(cause, damaged.error)


@pytest.mark.parametrize(
    ("name", "line"),
    [("wos", "\nER"), ("wos", "PT J\n"), ("scopus-ris", "ER  - "), ("scopus-ris", "TY  - JOUR")],
)
def test_an_entry_may_lose_its_first_or_last_line(tmp_path, name, line):
    found = papers(tmp_path, sample(name, lambda entry: entry.replace(line, "")))
    assert [(paper.id[-1], len(paper.authors)) for paper in found] == [("1", 2), ("2", 2), ("3", 2)]


def test_entries_that_have_run_together_are_reported(tmp_path):
    merged, last = read(tmp_path, sample("medline", lambda entry: entry.replace("PMID- #\n", "")))
    assert "run together" in merged.error
    assert not last.error


def test_tagged_fields_may_span_the_chunks_in_which_a_file_is_read(tmp_path, monkeypatch):
    whole = read(tmp_path, sample("wos") + "\nPT J\nER")
    monkeypatch.setattr(tagged, "CHUNK_CHARS", 7)
    assert read(tmp_path, sample("wos") + "\nPT J\nER") == whole


def test_openalex_gives_counts_by_year_and_no_month_for_the_first_of_january(tmp_path):
    paper = papers(tmp_path, sample("openalex-lines").replace("2019-03-15", "2019-01-01"))[0]
    assert (paper.year, paper.month, paper.ids) == (2019, None, ["openalex:w1"])
    assert [(counted.year, counted.count) for counted in paper.cited_by_year] == [(2020, 3), (2021, 4)]
    assert paper.references[0].ids == ["openalex:w99"]


@pytest.mark.parametrize(("name", "count"), [("scopus-csv", "34,7"), ("scopus-ris", "N1  - Cited By :7")])
def test_scopus_gives_no_count_for_an_uncited_paper(tmp_path, name, count):
    text = sample(name, lambda entry: entry.replace(count, "34," if name == "scopus-csv" else ""))
    assert [paper.cited_by for paper in papers(tmp_path, text)] == [7, 0, 7]


def test_a_paper_without_identifiers_has_the_same_id_in_two_formats(tmp_path):
    (ris,) = papers(tmp_path, "ty  - JOUR\nti  - Parsing with Trees.\nau  - Okoro, A.\npy  - 2019\ner  -\n")
    (table,) = papers(tmp_path, "id;TITLE;Author;Year\n1;Parsing with trees;Ada Okoro;2019\n")
    assert ris.id == table.id
    assert ris.id.startswith("okoro2019-")


def test_bibtex_entries_resolve_crossref_eprint_and_names():
    entries = bibtex_entries(
        "@inproceedings{a, title = {On {$\\alpha$}-trees at \\$5}, crossref = {Proc},\n"
        " author = {Lind, Jr., Bo and {Food and Drug Office} and Fran\\c{c}ois Sm{\\o}r}}\n"
        "@proceedings{proc, title = {Tree Days}, year = 2018, month = jul, doi = {10.1000/days}}\n"
        "@misc{b, title = {Roots}, year = {2021}\n eprint = {2004.07180v2}, archivePrefix = {arXiv}}\n"
        "@misc{untitled, year = 2000}"
    )
    assert list(entries) == ["a", "proc", "b"]
    chapter = [entries["a"][field] for field in ("id", "title", "venue", "month", "doi")]
    assert chapter == ["a", "On α-trees at $5", "Tree Days", "2018-07", None]
    assert entries["a"]["authors"] == ["Lind, Bo, Jr.", "Food and Drug Office", "François Smør"]
    assert (entries["b"]["id"], entries["b"]["month"]) == ("2004.07180", "2020-04")


def test_plain_bibtex_is_split_as_bibtexparser_splits_it(monkeypatch):
    text = sample("wos-bibtex") + "@book{x,a b={c{d\\}}, e=f},a b={again},\nmonth = jan}"
    assert bibtex_syntax._plain_entry(text[text.index("@book") :], {})
    fast = bibtex_syntax.parse_bibtex(text)
    monkeypatch.setattr(bibtex_syntax, "_plain_entry", lambda *_: None)
    assert bibtex_syntax.parse_bibtex(text) == fast


@pytest.mark.parametrize(
    "field",
    [
        "file = {Snapshot:gone.html:text/html;Full Text:files/a b_c.pdf:application/pdf}",
        "file = {:files/a b\\_c.pdf:PDF}",
        "file = {FOLDER/files/a b_c.pdf}",
        "file = {:RELATIVE/files/a b{\\_}c.pdf:pdf}",
    ],
)
def test_attached_files_are_found(tmp_path, field):
    (tmp_path / "files").mkdir()
    (tmp_path / "files/a b_c.pdf").touch()
    field = field.replace("FOLDER", str(tmp_path)).replace("RELATIVE", str(tmp_path)[1:])
    (result,) = read(tmp_path, f"@article{{a, title = {{Trees}}, {field}}}")
    assert json.loads(result.record)["attachments"] == [str(tmp_path / "files/a b_c.pdf")]
    assert not result.cacheable


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("<1>\nUI  - 123\nTI  - Trees\n", "Ovid.*as RIS"),
        ("1: Okoro A. Trees. J Trees. 2019;12:34.\nPMID: 123.\n", "Summary.*format 'PubMed'"),
        ("FN Clarivate\nVR 1.0\nEF\n", "lists no papers"),
    ],
)
def test_an_export_that_gives_no_papers_says_why(tmp_path, text, advice):
    (result,) = read(tmp_path, text)
    assert result.place == "export"
    assert re.search(advice, result.error)


@pytest.mark.parametrize(
    ("text", "year", "expected"),
    [
        ("SEPT 3", "2019", "2019-09"),
        ("15-Mar", "2019", "2019-03"),
        ("Jun2019", "", "2019-06"),
        ("2019/03/15/", "", "2019-03"),
        ("2019///", "2019", 2019),
        ("25/03/2019", "", "2019-03"),
        ("04/03/2019", "", 2019),
        ("03/2019", "", "2019-03"),
        ("2019 Dec-2020 Jan", "", "2019-12"),
        ("DEC-JAN", "2019", 2019),
        ("JAN-JUN", "2019", 2019),
        ("SPR", "2019", 2019),
        ("21", "2019", 2019),
        ("2019-2020", "", 2019),
        ("2023-03-15", "2019", 2019),
        ("2019.1", "", 2019),
        ("43549", "", "2019-03"),
        ("in press", "", None),
    ],
)
def test_a_date_is_read_only_as_far_as_it_is_certain(text, year, expected):
    date = entry_date(text, year)
    assert (date.month or date.year) == expected


@pytest.mark.parametrize(
    ("clean", "text", "expected"),
    [
        (clean_text, "CO<inf>2</inf> &amp;amp; <span class='x'>a<b and b>c</span>", "CO2 & a<b and b>c"),
        (clean_abstract, "[No abstract available]", ""),
        (
            clean_abstract,
            "Trees grow in (a) and (c) 12 plots. Crown Copyright © 2019",
            "Trees grow in (a) and (c) 12 plots.",
        ),
        (
            clean_abstract,
            "© 2019 A Press. Copyright law is studied.",
            "© 2019 A Press. Copyright law is studied.",
        ),
        (find_doi, "(https://doi.org/10.1000%2FA(1)b).", "10.1000/a(1)b"),
        (read_count, "1,204", 1204),
        (read_count, "12.0", 12),
        (read_count, "1.204E+03", 1204),
        (read_count, "2.5", None),
        (entry_day, "5 August 2019", "2019-08-05"),
        (entry_day, "8/25/2019", "2019-08-25"),
        (entry_day, "2019", None),
    ],
)
def test_values_are_cleaned(clean, text, expected):
    assert clean(text) == expected


@pytest.mark.parametrize(
    ("cell", "field", "expected"),
    [
        (
            "000-928-794-577-26X; 008-908-495-450-944",
            "ids",
            [["lens:000-928-794-577-26x"], ["lens:008-908-495-450-944"]],
        ),
        ("10.1000/a;10.1000/b", "doi", ["10.1000/a", "10.1000/b"]),
        (
            "[Lind, B.; Wu, C.]|[]|J Forest|2010|46|2|623-630||pub.1000000001|5;[]|[]||2001|||||pub.1000000002|1",
            "year",
            [2010, 2001],
        ),
        (
            "Lind, Bo C., Roots, J Forest, 46, (2010); Wu CD, Et al., Leaves, (2001)",
            "authors",
            [["Lind, Bo C."], ["Wu CD"]],
        ),
        ("12", "doi", []),
    ],
)
def test_a_cell_of_references_is_read_by_its_form(cell, field, expected):
    assert [reference[field] for reference in listed_references(cell)] == expected
