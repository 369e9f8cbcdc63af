"""Test reading author cells of a metadata table, and the key that makes two forms of a name one person."""

import csv
import io
import json

import pandas as pd
import pytest
from builders import make_corpus, paper

from citelens.query.formats import as_bibtex
from citelens.text.names import author_key

ADA, BO, CY = "Ada Okoro", "Bo Lind", "Cy Chen"
CELLS = {
    "Ada Okoro, Bo Lind and Cy Chen": [ADA, BO, CY],
    "Ada Okoro, Bo Lind, and Cy Chen.": [ADA, BO, CY],
    "Ada Okoro, Bo Lind": [ADA, BO],
    "Ada Okoro & Bo Lind": [ADA, BO],
    "Ada Okoro &amp; Bo Lind": [ADA, BO],
    "Ada Okoro | Bo Lind": [ADA, BO],
    "Ada Okoro; Bo Lind; and Cy Chen": [ADA, BO, CY],
    "Ada Okoro\nBo Lind": [ADA, BO],
    "Ada Okoro, Bo\n  Lind, Cy Chen": [ADA, BO, CY],
    "Ada Okoro (Lagos, Nigeria), Bo Lind1,2*": [ADA, BO],
    "Ada Okoro, Bo Lind, et al.": [ADA, BO],
    "Ada Okoro et al.": [ADA],
    "Ada Okoro, Mausam, Bo Lind": [ADA, "Mausam", BO],
    "Di Wu, Le Song": ["Di Wu", "Le Song"],
    "A. Okoro, B.Lind, J.-P. Chen": ["A. Okoro", "B.Lind", "J.-P. Chen"],
    "Okoro, Ada": ["Okoro, Ada"],
    "Okoro, Ada Beth": ["Okoro, Ada Beth"],
    "Curry Rogers, Kristina A.": ["Curry Rogers, Kristina A."],
    "van der Berg, Jan Willem": ["van der Berg, Jan Willem"],
    "Okoro, Ada, Lind, Bo": ["Okoro, Ada", "Lind, Bo"],
    "Okoro, Ada, Bo Lind, and Cy Chen": ["Okoro, Ada", BO, CY],
    "Okoro, Ada and Lind, Bo and others": ["Okoro, Ada", "Lind, Bo"],
    "García Márquez, Gabriel José and Lind, Bo": ["García Márquez, Gabriel José", "Lind, Bo"],
    "Okoro, A., Lind, B. C., & Chen, J.-P.": ["Okoro, A.", "Lind, B. C.", "Chen, J.-P."],
    "Okoro, A., Jr., Dos Santos, B., … Chen, C.": ["Okoro, A., Jr.", "Dos Santos, B.", "Chen, C."],
    "Okoro, Ada (5897); Lind, Bo (5719); ": ["Okoro, Ada", "Lind, Bo"],
    "Okoro AB, Lind C": ["Okoro AB", "Lind C"],
    "Okoro AB, van Lind C Jr, Chen MD.": ["Okoro AB", "van Lind C Jr", "Chen MD"],
    "Okoro AB, Lind C; ALSPAC Study Team.": ["Okoro AB", "Lind C", "ALSPAC Study Team"],
    "Okoro A.B., Lind C.": ["Okoro A.B.", "Lind C."],
    "Okoro, Lind and Chen": ["Okoro", "Lind", "Chen"],
    "Ada Okoro, Jr., Bo Lind III": ["Ada Okoro, Jr.", "Bo Lind III"],
    "Okoro, Jr., Ada and Lind, Bo": ["Okoro, Jr., Ada", "Lind, Bo"],
    r"M{\"u}ller, Ren\'{e} and {Barnes and Noble}": ["Müller, René", "Barnes and Noble"],
    "Centers for Disease Control and Prevention": ["Centers for Disease Control and Prevention"],
    "Food and Drug Administration; Okoro, Ada": ["Food and Drug Administration", "Okoro, Ada"],
    "Ada Okoro and the ATLAS Collaboration": [ADA, "the ATLAS Collaboration"],
    "['Ada Okoro', \"Bo O'Lind\"]": [ADA, "Bo O'Lind"],
    "['Ada Okoro' 'Bo Lind']": [ADA, BO],
    "[Ada Okoro, Bo Lind]": [ADA, BO],
    'c("Ada Okoro", "Bo Lind")': [ADA, BO],
    "[arxiv.Result.Author('Ada Okoro'), arxiv.Result.Author('Bo Lind')]": [ADA, BO],
    "[{'authorId': None, 'name': 'Ada Okoro'}]": [ADA],
    "Okoro, Ada and Mausam and Lind, Bo": ["Okoro, Ada", "Mausam", "Lind, Bo"],
    "{SLA} and {Aalborg University}": ["SLA", "Aalborg University"],
    "王伟, 李娜": ["王伟", "李娜"],
    "Serban IV, Lind C": ["Serban IV", "Lind C"],
    "[]": [],
}
VALUES = [
    (["Okoro, Ada", "Bo Lind", "et al."], ["Okoro, Ada", BO]),
    ([{"name": ADA, "affiliations": ["Lagos"]}, {"name": BO}], [ADA, BO]),
    ([{"given": "Ada", "family": "Okoro"}, {"literal": "The Team"}], [ADA, "The Team"]),
    ([{"first": "Ada", "middle": ["B"], "last": "Okoro", "suffix": ""}], ["Ada B Okoro"]),
    ([{"author": {"id": "A1", "display_name": ADA}, "author_position": "first"}], [ADA]),
    ([["Okoro", "Ada", ""], ["Lind", "Bo", "Jr"]], [ADA, "Bo Lind Jr"]),
    ({"firstName": "Ada", "lastName": "Okoro"}, [ADA]),
]


def authors(folder, cells, form):
    rows = [{"id": f"p{index}", "authors": cell} for index, cell in enumerate(cells)]
    if form == "jsonl":
        text = "\n".join(map(json.dumps, rows))
    else:
        csv.writer(file := io.StringIO()).writerows([rows[0], *(row.values() for row in rows)])
        text = file.getvalue()
    corpus = make_corpus(folder, [paper(row["id"]) for row in rows], **{f"metadata_{form}": text})
    found = pd.read_parquet(corpus / "papers.parquet").set_index("paper_id").authors
    return [list(found[row["id"]]) for row in rows]


@pytest.mark.parametrize("form", ["csv", "jsonl"])
def test_every_usual_format_gives_the_authors(tmp_path, form):
    assert dict(zip(CELLS, authors(tmp_path, CELLS, form), strict=True)) == CELLS


@pytest.mark.parametrize(("form", "serialize"), [("jsonl", lambda v: v), ("csv", json.dumps), ("csv", repr)])
def test_lists_and_objects_leave_only_names(tmp_path, form, serialize):
    assert authors(tmp_path, [serialize(value) for value, _ in VALUES], form) == [
        names for _, names in VALUES
    ]


def test_the_column_shows_whether_one_comma_separates_two_people(tmp_path):
    cells = ["García Márquez, Gabriel José", "Okoro, Ada; Lind, Bo", "Lind, Bo", "Chen, C."]
    assert authors(tmp_path, cells, "csv")[0] == ["García Márquez, Gabriel José"]


def test_one_person_has_one_key_and_no_two_share_one():
    people = [
        [ADA, "Okoro, Ada B.", "ADA OKORO", "OKORO Ada", "Dr. Ada Okoro, PhD", "Ada Okoro, MD"],
        ["Bo Lind", "Bo Lind Jr.", "Bo Lind, Jr.", "Lind, Bo, Jr.", "Lind, Jr., Bo", "Lind III, Bo"],
        ["Bo Chen Jr.", "Chen, Bo"],
        ["Jan van der Berg", "van der Berg, Jan", "Berg, Jan van der"],
        ["A. B. Okoro", "A.B.Okoro", "Okoro AB", "Okoro, AB", "Okoro A.B.", "Okoro, A. B.", "AB Okoro"],
        ["J.-P. Müller", "Muller JP", "Müller, J-P", "Muller JR"],
        ["Wei Li", "Wei LI", "LI Wei", "Li, Wei"],
        ["The ATLAS Collaboration", "ATLAS Collaboration"],
        ["The CMS Collaboration"],
    ]
    keys = [{author_key(name) for name in names} for names in people]
    assert [len(found) for found in keys] == [1] * len(people), keys
    assert len(set().union(*keys)) == len(people)


def test_bibtex_keeps_initials_and_institutions_apart_from_family_names():
    names = ["Okoro AB", "Bo Lind", "Chen, Cy", "ATLAS Collaboration"]
    row = {"paper_id": "a", "title": "Trees", "authors": names, "year": 2020, "arxiv": None, "doi": None}
    assert "{Okoro, A. B. and Bo Lind and Chen, Cy and {ATLAS Collaboration}}" in as_bibtex(
        pd.DataFrame([row])
    )
