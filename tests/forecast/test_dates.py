"""Stray dates do not move the present, and a revised text's links are known only from its own date."""

import json

import numpy as np
import pandas as pd
import pytest
from builders import forecast_job, make_corpus, make_results, paper, paragraph

from citelens import Lens
from citelens.corpus.period import last_regular_month
from citelens.corpus.view import Corpus
from citelens.forecast.fused.backtest import backtest
from citelens.forecast.horizon import citation_horizon, last_covered_month
from citelens.forecast.subsets import final_labels, make_subset
from citelens.forecast.terms import hash_papers
from citelens.text.months import parse_month


@pytest.mark.parametrize(
    ("per_month", "later", "last"),
    [
        (200, [70], 47),
        (200, [48], 47),
        (200, [50, 61, 61, 900], 47),
        (200, [48] * 60 + [70], 48),
        (2, [70], 47),
        (2, [48], 48),
        (12, [70] * 12, 70),
    ],
)
def test_only_a_few_late_dates_are_strays(per_month, later, last):
    assert last_regular_month(np.append(np.repeat(np.arange(48), per_month), later)) == last


def test_citations_that_resume_after_a_gap_complete_no_year():
    assert last_covered_month(np.repeat([*range(48), 70, 71], 100)) == 47
    assert last_covered_month(np.repeat([6, 18, 30, 42], 100)) == 42  # a yearly conference


@pytest.fixture(scope="module")
def draft(tmp_path_factory, published):
    file = tmp_path_factory.mktemp("draft") / "draft.jsonl"
    changes = {"id": "draft", "month": None, "title": "A new draft", "abstract": "It is about a tree."}
    file.write_text(json.dumps(published[470] | changes))
    return file


def test_one_late_paper_changes_no_other_answer(tmp_path, results, published, draft):
    late = published[475] | {
        "id": "late",
        "month": "2023-03",
        "title": "A much later paper",
        "abstract": "Late.",
    }
    lens, usual = Lens(make_results(tmp_path / "field", [*published, late])), Lens(results)
    pd.testing.assert_frame_equal(lens.digest(), usual.digest())
    pd.testing.assert_frame_equal(lens.score(draft), usual.score(draft))
    assert citation_horizon(Corpus.open(tmp_path / "field/corpus"), None) == parse_month("2021-04")
    assert "up to 2023-03" in lens.digest().attrs["about"]
    assert lens.digest("2023-03").paper_id.tolist() == ["late"]
    assert lens.score("late").as_of[0] == "2021-05"


def test_the_current_model_sees_no_citation_after_the_corpus(tmp_path, results, published, draft):
    table = pd.read_parquet(results / "field/corpus/citations.parquet")[["citing_id", "cited_id", "month"]]
    later = "".join(
        f"x{month}-{i},{record['id']},2021-{month:02d}\n"
        for month in range(5, 13)
        for i, record in enumerate(published[-60:])
    )
    lens = Lens(make_results(tmp_path / "field", published, citations_csv=table.to_csv(index=False) + later))
    assert lens.score(draft).score[0] == Lens(results).score(draft).score[0]


@pytest.mark.parametrize(
    ("fields", "newest", "known"),
    [
        ({"version": 2, "version_month": "2020-09"}, {}, "2020-09"),
        ({"version": 3}, {"arxiv": "2007.01234"}, "2020-07"),
        ({"version": 2}, {"title": "The long and distinctive title of paper next"}, "2020-11"),
        ({}, {"year": 2021}, "2021-01"),
        ({}, {"year": 2999}, "2020-01"),
        ({"version": 1}, {"year": 2021}, "2020-01"),
    ],
)
@pytest.mark.parametrize("tables", [{}, {"citations_csv": "citing,cited\nrevised,old"}])
def test_a_link_is_known_from_the_date_of_its_text(tmp_path, fields, newest, known, tables):
    old = paper("old", "2019-06")
    references = [{"key": "b1", "title": old["title"]}, {"title": "Something else entirely"} | newest]
    sections = [{"paragraphs": [paragraph("We follow {b1:[1]}.")]}]
    revised = paper("revised", "2020-01", references=references, sections=sections, **fields)
    corpus = Corpus.open(make_corpus(tmp_path, [old, revised, paper("next", "2020-11")], **tables))
    for month, links in ((parse_month(known) - 1, 0), (parse_month(known), 1)):
        view = corpus.as_of(month)
        assert [len(view.citations), len(view.references()), len(view.mentions("cited_id"))] == [links] * 3
        assert make_subset(corpus, month, 60, "no_complement").labels[0] == np.log1p(links)
    assert final_labels(corpus)[0] == np.log1p(1)  # The label keeps the published definition.


def fused_run(folder, records, method, month):
    hash_papers(make_corpus(folder / "field", records), folder / "field/terms")
    subset = make_subset(Corpus.open(folder / "field/corpus"), parse_month(month), 60, "complement")
    return backtest(forecast_job(method, folder / "field/corpus", [subset], prepared=folder / "field/terms"))


def test_links_of_a_later_revision_shape_no_earlier_forecast(tmp_path, published):
    def forecasts(version_month, cited):
        revision = {
            "version": 2,
            "version_month": version_month,
            "references": [{"title": r["title"]} for r in cited],
        }
        records = [r | revision if 200 < row < 300 and row % 3 == 0 else r for row, r in enumerate(published)]
        folder = tmp_path / f"{version_month}-{cited[0]['id']}"
        return fused_run(folder, records, "fused", "2020-04").prediction.tolist()

    assert forecasts("2020-05", published[150:165]) == forecasts("2020-05", published[165:180])
    assert forecasts("2020-03", published[150:165]) != forecasts("2020-03", published[165:180])


def test_fused_v1_takes_an_unknown_version_for_a_revision(tmp_path, published):
    def run(version, every):
        records = [r | {"version": version} if i % every == 0 else r for i, r in enumerate(published)]
        return fused_run(tmp_path / f"{version}-{every}", records, "fused_v1", "2020-04")

    assert run(None, 2).prediction.tolist() == run(2, 2).prediction.tolist() != run(1, 2).prediction.tolist()
    assert run(None, 1).empty
