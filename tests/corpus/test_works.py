"""Test that references to one work get one key, whether or not they have a title."""

import pyarrow as pa

from citelens.corpus.schema import SCHEMAS
from citelens.corpus.works import work_keys

ARTICLE = {"authors": ["Van Noort, AB"], "year": 2004, "volume": "12", "page": "345", "venue": "J MOTH RES"}


def keys_of(*references):
    return work_keys(pa.Table.from_pylist(list(references), SCHEMAS["references"]).to_pandas()).tolist()


def test_a_title_is_the_key_where_it_is_long_enough():
    assert keys_of(ARTICLE | {"title": "Moths, by Night."}, {"title": "Moths"}) == ["mothsbynight", ""]


def test_an_article_has_one_key_with_and_without_its_doi():
    respelled = {"authors": ["VANNOORT A"], "page": "345-350", "venue": "Journal of Moth Research"}
    assert len(set(keys_of(ARTICLE, ARTICLE | {"doi": "10.1/a"}, ARTICLE | respelled))) == 1


def test_different_works_have_different_keys():
    changes = [
        {},
        {"page": "346"},
        {"volume": "13"},
        {"year": 2005},
        {"authors": ["Okoro A"]},
        {"page": None},
    ]
    others = [{"doi": "10.1/a"}, {"arxiv": "2004.07180"}, {"ids": ["openalex:w1"]}]
    keys = keys_of(*(ARTICLE | change for change in changes), *others)
    assert all(keys)
    assert len(set(keys)) == len(keys)


def test_a_reference_that_tells_too_little_has_no_key():
    assert keys_of({}, {"authors": ["Okoro A"], "year": 2004}, {"year": 2004, "venue": "MOTHS"}) == [""] * 3
    assert keys_of() == []
