"""A citations table may cover only some papers or years. What it leaves out is unknown, and not zero."""

import numpy as np
import pandas as pd
import pytest
from builders import make_corpus, make_results, paper

from citelens import CitelensError, Lens
from citelens.corpus.view import Corpus
from citelens.forecast.imputation import cumulative_counts
from citelens.text.months import parse_month


@pytest.fixture(scope="module")
def table(results):
    """Return the corpus's citations as if all came from outside, with the month of the cited paper."""
    citations = pd.read_parquet(results / "field/corpus/citations.parquet")
    months = pd.read_parquet(results / "field/corpus/papers.parquet").set_index("paper_id").month
    columns = {
        "citing": "outside-" + citations.citing_id,
        "cited": citations.cited_id,
        "date": citations.month,
    }
    return pd.DataFrame(columns).assign(published=months[citations.cited_id].to_numpy())


def as_csv(table):
    return table[["citing", "cited", "date"]].to_csv(index=False)


def digest(folder, records, table):
    return Lens(make_results(folder / "field", records, search=False, citations_csv=as_csv(table))).digest()


def labelled(folder, records, table):
    papers = pd.read_parquet(make_corpus(folder, records, citations_csv=as_csv(table)) / "papers.parquet")
    return papers[papers.labelled]


@pytest.fixture(scope="module")
def usual(results):
    return Lens(results).digest()


def assert_like(found, usual):
    assert set(found.paper_id) == set(usual.paper_id)
    assert 0.6 < found.expected.mean() / usual.expected.mean() < 1.6
    assert found.set_index("paper_id").score.corr(usual.set_index("paper_id").score, "spearman") > 0.6


@pytest.mark.parametrize("characters", [7, 4])
def test_a_whole_table_covers_every_paper(tmp_path, published, table, characters):
    table = table.assign(date=table.date.str[:characters])
    assert len(labelled(tmp_path, published, table)) == len(published)


def test_a_table_of_the_older_papers_forecasts_the_newest_at_their_level(tmp_path, published, table, usual):
    found = digest(tmp_path, published, table[table.published < "2020"])
    assert_like(found, usual)
    assert "only for papers up to 2019-12" in found.counts[0]


@pytest.mark.parametrize(
    ("rows", "first", "last"),
    [
        ("published >= '2019'", "2019-01", "2021-04"),
        ("'2019' <= published < '2020'", "2019-01", "2019-12"),
        ("published < '2020' or citing + cited == @stray", "2018-01", "2019-12"),
        ("date >= '2019-07'", "2019-07", "2021-04"),
    ],
)
def test_only_the_covered_period_is_labelled(tmp_path, published, table, rows, first, last):
    stray = (table.citing + table.cited)[table.published == "2020-06"].iloc[0]
    months = labelled(tmp_path, published, table.query(rows, local_dict={"stray": stray})).month
    assert (months.min(), months.max()) == (first, last)


def test_a_table_of_every_other_paper_labels_no_other_cited_paper(tmp_path, published, table):
    half = table[table.cited.str[-1].astype(int) % 2 == 0]
    found = set(labelled(tmp_path, published, half).paper_id)
    assert found & set(table.cited) == set(half.cited)
    assert len(found) == pytest.approx(len(published) / 2, rel=0.1)  # with its share of the uncited ones


@pytest.mark.parametrize("share", [0.3, 0.85, 1])
def test_citations_dated_by_year_keep_the_forecasts_level(tmp_path, published, table, usual, share):
    by_year = np.random.default_rng(0).random(len(table)) < share
    assert_like(
        digest(tmp_path, published, table.assign(date=table.date.mask(by_year, table.date.str[:4]))), usual
    )


def test_a_year_is_an_interval_that_is_known_only_when_it_ends(tmp_path):
    rows = [f"x{year}-{i},a,{year}" for year, n in ((2019, 6), (2020, 24), (2021, 50)) for i in range(n)]
    corpus = Corpus.open(
        make_corpus(tmp_path, [paper("a", "2019-07")], citations_csv="\n".join(["citing,cited,date", *rows]))
    )
    assert cumulative_counts(corpus)[0].tolist() == [1, 2, 3, 4, 5, 6, 8, 10, 12, 14, 16, 18, 20]
    assert cumulative_counts(corpus.as_of(parse_month("2020-11")))[0, -1] == 6


def test_a_table_that_ends_early_says_so_in_every_answer(tmp_path, published, table, usual):
    found = digest(tmp_path, published, table[table.date < "2020"])
    assert_like(found, usual)
    scored = Lens(tmp_path).score(found.paper_id[0])
    for text in (found.attrs["about"], found.counts[0], scored.attrs["about"], scored.warnings[0][0]):
        assert "known only up to 2019-12" in text
    assert "only" not in Lens(tmp_path).digest("2019-12").attrs["about"]


def test_undated_citations_are_named_as_left_out(tmp_path, published, table):
    found = digest(tmp_path, published, table.assign(date=table.date.where(table.index % 4 == 0)))
    assert "without the 75% that have no date" in found.counts[0]


@pytest.mark.parametrize("rows", ["published < '2018-03'", "date < '2018-09'", "index % 2000 == 0"])
def test_with_too_little_left_there_is_no_forecast(tmp_path, published, table, rows):
    with pytest.raises(CitelensError, match="has no forecasts"):
        digest(tmp_path, published, table.query(rows))


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([], "it is empty"),
        (["x,unknown,2020-05"], "not in the corpus: 1"),
        ([f"old,new{i}," for i in range(9)], "swapped"),
    ],
)
def test_a_table_with_no_usable_row_stops_the_run(tmp_path, rows, cause):
    records = [paper("old", "2019-01"), *(paper(f"new{i}") for i in range(9))]
    with pytest.raises(CitelensError, match=cause):
        make_corpus(tmp_path, records, citations_csv="\n".join(["citing,cited,date", *rows]))
