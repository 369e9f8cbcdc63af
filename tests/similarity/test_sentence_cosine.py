"""The sentence encoder's baseline is marked in the report, and left out where the run has no encoder."""

import numpy as np
import pandas as pd
from builders import make_corpus, make_vectors

from citelens.config.facets import Queries
from citelens.config.root import validate
from citelens.corpus.view import Corpus
from citelens.embedding.papers import load_paper_vectors
from citelens.plugins import load_methods
from citelens.report import eccp
from citelens.similarity.queries import write_queries
from citelens.similarity.rankers import RankerInputs
from citelens.similarity.ranking import write_rankings
from citelens.similarity.task import Task, read_queries
from citelens.similarity.words import index_words


def run_study(root, records, encoder):
    """Return the rankings, the CSV records and the table of two rankers under `later`."""
    corpus, folder = make_corpus(root, records), root / "eccp"
    folder.mkdir()
    inputs = RankerInputs({}, None, 0, 1, load_paper_vectors(make_vectors(root, corpus, encoder)))
    write_queries(corpus, folder / "queries", folder / "plan.json", ["later"], Queries(test=30, dev=5), 0)
    index_words(corpus, folder / "words")
    task = Task.open(corpus, folder / "words", folder / "queries", "later")
    config = {"corpora": {"demo": {"synthetic": {}}}, "facets": {"rankers": ["sentence_cosine", "tfidf"]}}
    rankers = load_methods(validate(config)).rankers
    for name, ranker in rankers.items():
        write_rankings(task, read_queries(folder / "queries", "later"), ranker, inputs, corpus, folder / name)
    rankings = pd.concat(pd.read_parquet(folder / name) for name in rankers)
    rankings.to_parquet(folder / "rankings.parquet")
    csv_records, (table,) = eccp.report(folder, "demo", "demo", rankers)
    return rankings, csv_records, table


def test_the_encoders_row_ranks_by_its_cosine_and_is_marked_in_every_format(tmp_path, records):
    rankings, csv_records, table = run_study(tmp_path, records, encoder=True)
    corpus, vectors = Corpus.open(tmp_path / "corpus"), load_paper_vectors(tmp_path / "vectors")
    query = rankings.iloc[0]
    cosines = vectors[corpus.rows(list(query.ranked_ids))] @ vectors[corpus.rows([query.given_id])[0]]
    assert (np.diff(cosines) <= 1e-6).all()
    assert cosines[0] > cosines[-1]
    assert [record["citation_trained_encoder"] for record in csv_records] == [True, False]
    assert set(csv_records[0]) == set(eccp.COLUMNS)
    assert {row[0] for row in table.rows} == {"sentence_cosine*", "tfidf"}
    for text in (table.markdown(), table.latex()):
        assert "trained on citation pairs" in text


def test_without_an_encoder_its_row_is_left_out_and_the_table_says_why(tmp_path, records):
    _, _, table = run_study(tmp_path, records, encoder=False)
    assert [row[0] for row in table.rows] == ["tfidf"]
    assert table.notes[-1].startswith("sentence_cosine is left out, because ")
    assert "citation pairs" not in table.markdown()
