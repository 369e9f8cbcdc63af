"""Test what the corpus makes of a printed reference without a title, and of a list that is incomplete."""

import pandas as pd
import pytest
from builders import make_corpus, paper

from citelens.parsing.prose.entries import read_entry


def references_of(folder, records):
    return pd.read_parquet(make_corpus(folder, records) / "references.parquet")


def test_a_printed_reference_links_by_its_journal_volume_and_page(tmp_path):
    place = {"venue": "Physical Review D", "volume": "91", "page": "083509"}
    cited = paper("cited", "2015-04", authors=["Ada Okoro"], **place)
    entries = [f"A. Okoro and B. Lind, Phys. Rev. D 91, {page} (2015)." for page in ("083509", "083510")]
    printed = [read_entry(entry, f"b{index}").model_dump() for index, entry in enumerate(entries)]
    references = references_of(tmp_path, [cited, paper("citing", references=printed)])
    assert references.cited_id.fillna("").tolist() == ["cited", ""]


@pytest.mark.parametrize(("is_incomplete", "source"), [(False, "file"), (True, "database")])
def test_an_incomplete_list_does_not_replace_a_databases(tmp_path, is_incomplete, source):
    entry = paper("a", format="export", doi="10.1000/a", references=[{"title": "From the database"}])
    document = entry | {"id": "b", "format": "pdf", "references": [{"title": "From the file"}]}
    references = references_of(tmp_path, [entry, document | {"references_incomplete": is_incomplete}])
    assert references.title.tolist() == [f"From the {source}"]
