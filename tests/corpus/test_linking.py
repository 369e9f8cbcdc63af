"""Test which corpus paper a reference is linked to, if any."""

import pandas as pd
import pytest
from builders import make_corpus, paper

TITLE = "Parsing with Trees: a Naïve Approach to Everything"
PAPERS = [
    paper("1901.00001", "2019-01", title=TITLE, authors=["Ada Okoro"], doi="10.1/ABC"),
    paper("short", "2019-01", title="Deep parsing", authors=["Ada Okoro"]),
    paper("twin1", "2018-01", title="A report on the shared task of this year"),
    paper("twin2", "2019-01", title="A report on the shared task of this year"),
    paper("task", "2019-01", title="Results of shared task 4", authors=["Ada Okoro"]),
    paper("volume", "2019-01", title="Proceedings of the Tenth Meeting on Trees"),
    paper("future", "2021-01", title=TITLE, authors=["Ada Okoro"]),
]


@pytest.mark.parametrize(
    ("reference", "cited"),
    [
        ({"arxiv": "arXiv:1901.00001v3"}, "1901.00001"),
        ({"doi": "https://doi.org/10.1/abc"}, "1901.00001"),
        ({"title": "parsing with trees - a naive approach to every-thing", "year": 2021}, "1901.00001"),
        ({"title": f"{TITLE}. In Proceedings of a Meeting"}, "1901.00001"),
        ({"title": TITLE, "year": 1995, "authors": ["Lind"]}, None),
        ({"title": "Deep parsing", "authors": ["Okoro"]}, "short"),
        ({"title": "Deep parsing", "authors": ["Lind"]}, None),
        ({"title": "A report on the shared task of this year", "year": "2018a"}, "twin1"),
        ({"title": "A report on the shared task of this year"}, None),
        ({"arxiv": "future"}, None),
        ({"title": "Parsng with trees: a naive aproach to everythlng", "authors": ["Okoro"]}, "1901.00001"),
        ({"title": "Parsng with trees: a naive aproach to everythlng", "authors": ["Lind"]}, None),
        ({"title": "Okoro", "text": f"Ada, Okoro, {TITLE}, Press, 2019."}, "1901.00001"),
        ({"title": "Beyond deep parsing of trees", "authors": ["Okoro"], "year": 2019}, None),
        ({"title": "Deep parsing", "authors": ["Okoro"], "year": 2017}, None),
        ({"title": "Deep parsing", "year": 2019, "text": "A. Okoro. 2019. Deep parsing. PhD thesis."}, None),
        ({"title": "Results of shared task 4", "authors": ["Okoro"], "year": 2019}, "task"),
        ({"title": "Results of shared task 5", "authors": ["Okoro"], "year": 2019}, None),
        ({"title": "Proceedings of the Tenth Meeting on Trees", "year": 2019}, None),
    ],
)
def test_a_reference_links_to_the_right_earlier_paper_or_to_none(tmp_path, reference, cited):
    corpus = make_corpus(tmp_path, [*PAPERS, paper("citing", references=[reference])])
    assert pd.read_parquet(corpus / "references.parquet").cited_id.fillna("")[0] == (cited or "")


def test_entries_that_ran_together_give_a_link_each_and_the_key_to_the_first(tmp_path):
    text = f"A. Okoro. 2019. Deep parsing. {'In a Meeting. ' * 12} A. Okoro. 2019. {TITLE}. Press."
    reference = {"key": "b0", "title": "Deep parsing", "year": 2019, "text": text}
    corpus = make_corpus(tmp_path, [*PAPERS, paper("citing", references=[reference])])
    rows = pd.read_parquet(corpus / "references.parquet")[["key", "cited_id"]].fillna("")
    assert rows.values.tolist() == [["b0", "short"], ["", "1901.00001"]]
