"""Test the forms in which particular databases and programs write their exports."""

import json

import pytest

from citelens.parsing.exports.reading import read_export

NAMES = ["Okoro, Ada", "Müller, Bo"]
PAPER = {"title": "Parsing with trees", "authors": NAMES, "year": 2019}
DIALECTS = {
    "refworks": "Authors, Primary\tTitle Primary\tPub Year\tAbstract\n"
    "Okoro, Ada;Müller, Bo\tParsing with trees\t2019\tWe parse.\n",
    "unusual names": "Source title,Study title,Number of authors,All authors,Year,Abstract,DOI\n"
    'J Trees,Parsing with trees,2,"Okoro, Ada; Müller, Bo",2019,We parse.,10.1000/t\n',
    "publish or perish": json.dumps([PAPER | {"cites": 9, "volume": 0}]),
    "semantic scholar": json.dumps(
        {"total": 1, "data": [PAPER | {"authors": [{"authorId": "1", "name": name} for name in NAMES]}]}
    ),
    "ebsco": "<records><record><title>Parsing with trees</title><publicationDate>20190301</publicationDate>"
    "<authors>Okoro, Ada ; Müller, Bo</authors></record></records>",
    "pasted medline": "PMID- 1\nTI\xa0\xa0– Parsing with trees\nFAU - Okoro, Ada\nFAU - Müller, Bo\nDP  - 2019\n",
    "wrongly decoded": "TY  - JOUR\nTI  - \x1b[1mParsing with trees\x1b[0m\nAU  - Okoro, Ada\nAU  - MÃ¼ller, Bo\n"
    "PY  - 2019\nER  - \n",
}


def read(folder, content, *fields):
    (folder / "export").write_bytes(content if isinstance(content, bytes) else content.encode())
    results = list(read_export("export", folder / "export"))
    assert [result.error for result in results] == [None] * len(results)
    return [[json.loads(result.record)[field] for field in fields] for result in results]


@pytest.mark.parametrize("name", DIALECTS)
def test_each_dialect_gives_the_paper(tmp_path, name):
    assert read(tmp_path, DIALECTS[name], *PAPER, "volume") == [[*PAPER.values(), None]]


def test_refworks_names_may_lack_a_given_name_or_have_a_second_comma(tmp_path):
    export = "Authors, Primary\tTitle Primary\tPub Year\nOkoro,null;Lind,Bo,C.\tTrees\t2019\n"
    assert read(tmp_path, export, "authors") == [[["Okoro", "Lind, Bo C."]]]


def test_better_bibtex_json_gives_its_items(tmp_path):
    item = {"title": "Trees", "date": "2019-03", "creators": [{"firstName": "Ada", "lastName": "Okoro"}]}
    export = json.dumps({"config": {"label": "BetterBibTeX JSON"}, "items": [item | {"DOI": "10.1000/t"}]})
    assert read(tmp_path, export, "doi", "authors", "month") == [["10.1000/t", ["Ada Okoro"], "2019-03"]]


def test_one_byte_in_another_encoding_spoils_no_other_name(tmp_path):
    content = "Title,Authors\nTrees,Bo Müller\n".encode() + "Birds,Zoé Lind\n".encode("cp1252")
    assert read(tmp_path, content, "authors") == [[["Bo Müller"]], [["Zoé Lind"]]]


def test_endnote_entries_may_begin_with_their_title(tmp_path):
    export = "%T Trees\n%0 Journal Article\n%D 2019\n\n%T Birds\n%D 2020\n\n%T Bees\n%0 Book\n%D 2021\n"
    assert read(tmp_path, export, "title", "year") == [["Trees", 2019], ["Birds", 2020], ["Bees", 2021]]


def test_scopus_rows_may_have_more_or_fewer_funding_texts_than_the_header(tmp_path):
    export = "Title,DOI,Funding Details,Funding Text 1,Document Type,EID\n" + "".join(
        f"Trees,,Council,{'Thanks,' * n}Review,2-s2.0-8500000000{n}\n" for n in range(3)
    )
    assert read(tmp_path, export, "kind") == [["review"]] * 3


def test_ieee_leaves_the_count_of_an_uncited_paper_empty(tmp_path):
    export = "Document Title,Authors,Article Citation Count\nTrees,A. Okoro,\nBirds,B. Lind,3\n"
    assert read(tmp_path, export, "cited_by") == [[0], [3]]


def test_a_spreadsheets_formats_change_no_volume_page_or_date_of_counting(tmp_path):
    export = (
        "Title,Authors,Volume,Start Page,Cites,Query Date\n"
        'Trees,A. Okoro,12.0,"7,030",1,04/03/2024\nBirds,B. Lind,4.1E+01,12-19,2,25/03/2024\n'
    )
    found = read(tmp_path, export, "volume", "page", "cited_by_date")
    assert found == [["12", "7030", "2024-03-04"], ["41", "12", "2024-03-25"]]
