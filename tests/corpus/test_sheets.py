"""Test reading metadata and citations tables as spreadsheets save them."""

import pandas as pd
import pytest
from builders import make_corpus, paper

from citelens.errors import CitelensError

PAPERS = [paper("2004.10000", None), paper("2004.10001", None), paper("other", None, doi="10.1/x")]


def months(tmp_path, **tables):
    papers = pd.read_parquet(make_corpus(tmp_path, PAPERS, **tables) / "papers.parquet")
    return papers.set_index("paper_id").month[["2004.10000", "other"]].tolist()


@pytest.mark.parametrize(
    "tables",
    [
        {"metadata_csv": "id,date\n2004.10000,2020-03-25\nother,2019-11-02\n"},
        {"metadata_csv": "\ufeffMine;\r\n ID ;Date\r\n2004,1;25.03.2020\r\n;\r\nOTHER;02.11.2019\r\n"},
        {"Metadata_TSV": "id\tdate\narXiv:2004.10000v2\t3/25/2020\nhttps://doi.org/10.1/X\t11/2/2019"},
        {"metadata_csv": 'id,date\nhttps://arxiv.org/abs/2004.10000,"March 25, 2020"\nother,Nov 2019'},
        {"metadata_csv": "id,year,month\n2004.1,2020,3\nid,year,month\nother,2019,November"},
        {"metadata_csv": "id,date\n2004.10000,20200325\nother,2019/11/02 10:00"},
        {"metadata_jsonl": '{"id": 2004.10000, "month": "2020-03"}\n\n{"id": "other", "date": "2019-11"}'},
    ],
)
def test_tables_as_people_save_them_give_the_clean_result(tmp_path, tables):
    assert months(tmp_path, **tables) == ["2020-03", "2019-11"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,date\nother,04/03/2020", "line 2: '04/03/2020' could be day/month or month/day"),
        ("id,date\nother,soon", "line 2: 'soon' is no date"),
        ("id,date\nother,43915", "line 2: '43915' is no date"),
        ("id,date\nother,Mar-20", "line 2: 'Mar-20' is no date"),
        ("name,date\nother,2020", "Name the columns 'file' or 'id'"),
        ("id,title\nother,Trees, graphs", "line 2: the row has more cells"),
        ("id,date\nother,2020-01\nother,2020-02", "line 3: an earlier row gives other another month"),
        ("id,date\nnobody,2020-01", "No row"),
    ],
)
def test_an_unclear_table_is_refused_with_its_line(tmp_path, text, message):
    with pytest.raises(CitelensError, match=message):
        months(tmp_path, metadata_csv=text)


def test_metadata_can_name_a_paper_by_its_file(tmp_path):
    corpus = make_corpus(
        tmp_path, [paper("a")], metadata_csv='file,authors\nPapers.jsonl,"Okoro, A.; Lind, B."'
    )
    assert list(pd.read_parquet(corpus / "papers.parquet").authors[0]) == ["Okoro, A.", "Lind, B."]
