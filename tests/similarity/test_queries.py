"""How queries are drawn from lists of citations such as [3, 7], and how their rankings are scored."""

import numpy as np
import pandas as pd
import pytest
from builders import make_corpus, paper, paragraph
from sklearn.metrics import ndcg_score

from citelens.config.facets import Queries
from citelens.corpus.view import Corpus
from citelens.similarity.queries import draw_later, draw_sampled, find_enumerations
from citelens.similarity.ranking import ndcg, top_papers
from citelens.text.months import format_month

SIZES = Queries(test=40, dev=20)


def test_a_query_is_a_sentence_with_one_enumeration_that_is_wholly_in_the_corpus(tmp_path):
    text = (
        "Good {c:[3]}, {a:[1]} unlike {b:[2]}. Twice {a:[1]}{b:[2]} or else {b:[2]}{c:[3]}. "
        "Outside {a:[1]}{b:[2]}{z:[4]}. Alone {a:[1]}. Again {a:[1]}{c:[3]}."
    )
    references = [{"key": key, "title": paper(key)["title"]} for key in "abcz"]
    citing = paper("x", sections=[{"paragraphs": [paragraph(text)]}], references=references)
    found = find_enumerations(
        Corpus.open(make_corpus(tmp_path, [*map(paper, "abc"), citing])).mentions("enumeration")
    )
    assert found.values.tolist() == [[3, "Good [CITATION] unlike [CITATION].", "", 2, [0]]]


def test_development_queries_come_from_other_citing_papers(corpus):
    citing = draw_sampled(Corpus.open(corpus), SIZES, 0).groupby("split").citing
    assert citing.size().to_dict() == {"dev": 20, "test": 40}
    assert not set(citing.get_group("dev")) & set(citing.get_group("test"))


@pytest.mark.parametrize(
    ("by_year", "cutoffs"), [(False, ["2020-04", "2020-10"]), (True, ["2019-12", "2020-12"])]
)
def test_later_queries_follow_their_cutoff_and_their_answers_precede_it(tmp_path, records, by_year, cutoffs):
    if by_year:
        records = [record | {"month": None, "year": int(record["month"][:4])} for record in records]
    corpus = Corpus.open(make_corpus(tmp_path, records))
    queries, known = draw_later(corpus, SIZES, 0), corpus.papers.known
    assert list(queries.groupby("split").until.first().map(format_month)) == cutoffs
    assert all(known[q.citing] > q.until >= known[[q.given, *q.hidden]].max() for q in queries.itertuples())
    assert known[queries.citing[queries.split == "dev"]].max() <= queries.until.max()


@pytest.mark.parametrize("papers", [150, 2000])
def test_rankings_leave_out_the_given_and_the_citing_paper_and_ndcg_matches_scikit_learn(papers):
    scores = np.random.default_rng(0).random((3, papers))
    scores[:, :2] = 2
    rankings = top_papers(lambda queries: scores.copy(), pd.DataFrame({"given": [0] * 3, "citing": [1] * 3}))
    assert [list(ranked) for ranked in rankings] == np.argsort(-scores, kind="stable")[:, 2:102].tolist()
    answers = [[5], [7, 90, 120], [2, 3]]
    gains = [np.isin(np.arange(2, papers), hidden) for hidden in answers]
    assert ndcg(rankings, answers).mean() == pytest.approx(ndcg_score(gains, scores[:, 2:], k=100))
    tied = scores.round(1)
    rankings = top_papers(lambda queries: tied.copy(), pd.DataFrame({"given": [0] * 3, "citing": [1] * 3}))
    assert [list(ranked) for ranked in rankings] == np.argsort(-tied, kind="stable")[:, 2:102].tolist()
