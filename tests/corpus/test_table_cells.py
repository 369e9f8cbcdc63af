"""Test quotes and dates in users' tables, and control characters in the tables that citelens writes."""

import csv

import pandas as pd
import pytest
from builders import make_corpus, paper

from citelens.errors import CitelensError
from citelens.io.spreadsheet import write_csv


def papers(folder, **tables):
    records = [paper("a", None), paper("b", None, version=2), paper("c", None)]
    table = pd.read_parquet(make_corpus(folder, records, **tables) / "papers.parquet")
    return table.astype(object).where(table.notna(), None).set_index("paper_id").sort_index()


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ('id,title\na,"Trees\nb,Graphs\nc,Paths\n', 2),
        ('id,title,date\na,Trees,2020\nb,"Graphs,2021', 3),
        ('id,title\na,"Trees\nb,Graphs\nc,"Paths"\n', 2),
        ('id,title\na,"Trees\nb,Disks of 5"\nc,Paths\n', 2),
        ('title,id\n"Trees,a\nDisks of 5",b\n', 2),
        ('id,title\n"a,Trees\nb",Graphs\n', 2),
        ('id,title,authors,date\na,"Trees,"Okoro, Ada",2020\n', 2),
        ('id,"title,date\na,Trees\n', 1),
        ('id,title\na,"Trees\n' + "b,Graphs\n" * 20_000, 2),
    ],
    ids=range(9),
)
def test_an_unclosed_quote_is_refused_with_its_line(tmp_path, text, line):
    with pytest.raises(CitelensError, match=f"line {line}: a quote"):
        papers(tmp_path, metadata_csv=text)


def test_an_unclosed_quote_among_citations_is_refused(tmp_path):
    with pytest.raises(CitelensError, match="line 2: a quote"):
        papers(tmp_path, citations_csv='citing,cited,note\nx1,a,"see\nx2,a,also"\n')


def test_quotes_and_line_breaks_within_cells_are_read(tmp_path):
    text = 'id,title\na,"Trees,\nroots, and ""leaves"""\nb,Disks of 5"\nc,"Paths" again\n'
    titles = ['Trees, roots, and "leaves"', 'Disks of 5"', "Paths again"]
    assert list(papers(tmp_path, metadata_csv=text).title) == titles


@pytest.mark.parametrize(
    ("text", "month"),
    [
        ("id,date\na,3/25/75", "1975-03"),
        ("id,date\na,25.03.68", "1968-03"),
        ("id,date\na,25-Mar-55", "1955-03"),
        ("id,date\na,3/25/20", "2020-03"),
        ("id,date\na,05-03-25\nb,98-11-02", "2005-03"),
        ("id,date\na,2020.1\nb,2020.03", "2020-10"),
        ("id,date\na,2020.1\nb,2020.10", "2020-01"),
        ("id,publication_date\na,2020-03-25", "2020-03"),
        ("id,Pub Date\na,2020 Mar 25", "2020-03"),
        ("id,publicationDate,year\na,2020-03-25,2020", "2020-03"),
        ("id,Publication Year,Publication Date\na,2020,MAR 15", "2020-03"),
        ("id,Published Year,Published Month\na,2020,March", "2020-03"),
        ('id,Date Published\na,="3/25/2020"', "2020-03"),
        ("id,published\na,2020-03-25T17:59:59Z", "2020-03"),
        ("id,date,published\na,2020-03-25,2021-01-01", "2020-03"),
        ("id,issued\na,\"{'date-parts': [[2020, 3, 25]]}\"", "2020-03"),
        ("id,published\na,10.1101/2020.03.25", None),
        ("id,published,Date Added\na,true,2020-03-25", None),
    ],
)
def test_a_date_is_read_from_its_usual_columns_and_formats(tmp_path, text, month):
    assert papers(tmp_path, metadata_csv=text).month["a"] == month


def test_a_season_or_a_range_of_months_gives_only_the_year(tmp_path):
    found = papers(tmp_path, metadata_csv="id,pubdate,PY\na,Spring 2020,\nb,MAR-APR,2019\nc,n.d.,2018")
    assert (list(found.month), list(found.year)) == ([None] * 3, [2020, 2019, 2018])


@pytest.mark.parametrize(
    "tables",
    [
        {"metadata_csv": "id,date\na,2020.1\nb,2020.3"},
        {"metadata_csv": "id;month\na;2020,1"},
        {"metadata_jsonl": '{"id": "a", "date": 2020.1}'},
    ],
)
def test_a_month_that_may_have_lost_its_zero_is_refused(tmp_path, tables):
    with pytest.raises(CitelensError, match="could be January, or October"):
        papers(tmp_path, **tables)


@pytest.mark.parametrize(
    ("text", "months"),
    [
        ("id,version_date\na,2021-05-02\nb,2021", ["2021-05", None, None]),
        ("id,Version Month\nb,May 2021", [None, "2021-05", None]),
        ("id,version,updated\na,1,soon\nb,,2021-05-02\nc,v3,2022-01-09", [None, "2021-05", "2022-01"]),
    ],
)
def test_the_table_dates_a_revised_text(tmp_path, text, months):
    assert list(papers(tmp_path, metadata_csv=text).version_month) == months


def test_written_tables_hold_no_control_characters(tmp_path):
    cells = ["a\x1b[2J\x9b\x07b\rc\u202e", "\t=1+1", "می\u200cشود  é"]
    write_csv(tmp_path / "out.csv", ["x\x1b", "y", "z"], [cells])
    rows = list(csv.reader((tmp_path / "out.csv").read_text("utf-8").splitlines()))
    assert rows == [["x?", "y", "z"], ["a?[2J??b c?", "' =1+1", cells[2]]]
