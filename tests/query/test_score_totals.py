"""An export's citation totals train the current model, and reach neither the past nor their own papers."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from builders import forecast_job, make_corpus, make_results, synthetic_records

from citelens import Lens
from citelens.config.forecast import Forecast
from citelens.errors import CitelensError
from citelens.forecast.accuracy import Accuracy, cohort_rho
from citelens.forecast.fused.current import train_current
from citelens.forecast.subsets import read_subsets, write_subsets
from citelens.forecast.terms import hash_papers
from citelens.forecast.totals import choice
from citelens.query.accuracy import FALLS_BACK, UNTESTED, accuracy_lines
from citelens.query.known_forecasts import known_forecasts
from citelens.query.score_totals import NO_FIRST_YEAR
from citelens.query.snapshots import publish
from citelens.text.months import format_month, parse_month

END = parse_month("2020-06")
VENUES = ["Marsh Notes", "Pond Letters", "River Studies", "Global Waters"]  # from the least cited
NAMES = [f"Ada {first}{last}" for first in ("Ok", "Lin", "Mar") for last in ("oro", "den", "sch", "ari")]
WORDS = [f"{first}{last}" for first in ("newt", "reed", "silt", "tide", "fen") for last in "abcdefghijkl"]


def export(n=400, end=END, months=48, seed=0):
    """Records whose totals follow their venue, their first author, their references and their age."""
    random = np.random.default_rng(seed)
    records = []
    for index in range(n):
        month = end - index % months
        venue, author, n_references = random.integers([0, 0, 3], [4, len(NAMES), 12])
        rate = np.exp(0.6 * venue + 0.8 * (author < 4) + 0.08 * n_references - 1)
        works = random.choice(40, n_references, replace=False).tolist()
        records.append(
            {
                "id": f"e{seed}-{index}",
                "month": format_month(month) if index % 7 else None,
                "year": month // 12,
                "title": " ".join(random.choice(WORDS, 6)),
                "abstract": " ".join(random.choice(WORDS, 40)),
                "authors": [NAMES[author]],
                "venue": VENUES[venue],
                "format": "export",
                "references": [
                    {"key": str(work), "authors": ["Roy A"], "year": 2010, "volume": str(work), "page": "1"}
                    for work in works
                ],
                "cited_by": int(random.poisson(rate * (max(END - month, 0) / 12) ** 1.5)),
                "cited_by_date": "2020-06-15",
            }
        )
    return records


@pytest.fixture(scope="module")
def lens(tmp_path_factory):
    return Lens(make_results(tmp_path_factory.mktemp("results") / "export", export()))


def retrained(root, records, like=None, **settings):
    """Results for the records, with the search index of `like`, which must have the same papers."""
    corpus = make_corpus(root / "c", records)
    hash_papers(corpus, root / "c/terms")
    train_current(corpus, root / "c/terms", Forecast(**settings), None, None, root / "c/forecast")
    search = {"search": like.results_store.snapshot.root / "search"} if like else {}
    publish(root / "c/current", {"corpus": corpus, "forecast": root / "c/forecast"} | search)
    return Lens(root)


def score(lens, root, records, **options):
    (root / "new.jsonl").write_text("\n".join(map(json.dumps, records)))
    return lens.score(root / "new.jsonl", **options)


def new_paper(**fields):
    return export(2, END + 3, seed=1)[1] | fields


def test_new_papers_are_ranked_and_their_reasons_multiply_up(lens, tmp_path):
    records = export(60, END + 1, months=1, seed=1)
    table = score(lens, tmp_path, records)
    venues = np.array([VENUES.index(record["venue"]) for record in records])
    assert cohort_rho(table.score.to_numpy(), venues, np.zeros(60)) > 0.6
    products = [np.prod([reason["factor"] for reason in reasons]) for reasons in table.reasons]
    assert (table.baseline * products).tolist() == pytest.approx(table.expected.tolist(), rel=1e-4)
    reasons = {reason["name"]: reason for reason in table.reasons[0]}
    assert reasons["its venue"]["details"] == [records[0]["venue"]]
    authors = reasons["its authors' record"]
    assert authors["details"] == records[0]["authors"]
    assert table.expected_without_authors[0] * authors["factor"] == pytest.approx(table.expected[0])
    assert set(table.as_of) == {"2020-06"}
    assert table.cited_by.isna().all()
    assert "held-out papers of 2019" in table.attrs["about"]


def test_a_papers_own_total_does_not_reach_its_score(lens, tmp_path):
    counted = {"cited_by": 5000, "cited_by_year": [{"year": 2020, "count": 5000}]}
    assert score(lens, tmp_path, [new_paper(), new_paper(**counted)]).score.nunique() == 1

    # The calibration is shared by all folds, so a paper's factors are compared by their ratios of logs.
    def regression_shares(lens, name):
        effects = np.log([reason["factor"] for reason in lens.score(name).reasons[0]])
        return pytest.approx(effects / effects[0], abs=1e-6)

    records = export()
    records[40]["cited_by"] = 5000
    changed = retrained(tmp_path, records, like=lens)
    assert regression_shares(changed, "e0-40").expected == regression_shares(lens, "e0-40")
    assert any(
        regression_shares(changed, name).expected != regression_shares(lens, name)
        for name in ("e0-41", "e0-42")
    )
    stored = changed.score("e0-40").iloc[0]
    assert (stored.cited_by, stored.cited_by_date, stored.as_of) == (5000, "2020-06-15", "2020-06")
    assert score(changed, tmp_path, [records[40]]).score[0] == pytest.approx(stored.score, abs=1e-5)


def test_nothing_is_forecast_for_a_month_before_the_count(lens):
    with pytest.raises(CitelensError, match="became known only in 2020-06"):
        lens.score("e0-40", month="2020-05")
    assert known_forecasts(lens.results_store, [5, 3], END - 1).score.isna().all()
    today = known_forecasts(lens.results_store, [5, 3], END)
    assert today.score[1] == lens.score(lens.results_store.papers.paper_id[3]).score[0]


def test_a_young_papers_total_updates_its_forecast(lens):
    records = export()
    table = lens.score(*(record["id"] for record in records[:96]), as_of="2020-06")
    ages = np.array([END - parse_month(r["month"]) if r["month"] else np.nan for r in records[:96]])
    young = table[ages < 12]
    assert young.citations_so_far.tolist() == young.cited_by.tolist()
    assert (young.updated_low >= young.cited_by).all()
    assert (young.expected_to_come > 0).all()
    assert table.observed.dropna().tolist() == table.cited_by[ages == 12].tolist()
    assert table.updated_expected[~(ages <= 12)].isna().all()
    assert table.warnings[13] == [NO_FIRST_YEAR]
    assert "only up to 2020-06" in lens.score("e0-3", as_of="2021").warnings[0][0]
    with pytest.raises(CitelensError, match="became known only in 2020-06"):
        lens.score("e0-3", as_of="2020-05")


def test_an_incomplete_reference_list_counts_as_unknown(lens, tmp_path):
    papers = [new_paper(references_incomplete=True), new_paper(references=[]), new_paper()]
    table = score(lens, tmp_path, papers)
    assert table.score[0] == table.score[1] != table.score[2]
    assert "Only a part of its reference list" in table.warnings[0][0]


def test_references_that_are_never_cited_and_a_missing_venue_have_no_effect(lens, tmp_path):
    cited = new_paper()["references"][0]["key"]
    body = {"sections": [{"heading": "Aim", "paragraphs": [{"text": "See [1].", "cites": [[4, 7, cited]]}]}]}
    short = new_paper(**body, references=new_paper()["references"][:1])
    table = score(lens, tmp_path, [new_paper(**body), short, new_paper(venue=None)])
    assert table.score[0] == table.score[1]
    assert "its venue" not in [reason["name"] for reason in table.reasons[2]]
    assert table.warnings[2] == ["No venue was found, so it counts as average."]


def test_a_text_that_is_no_paper_is_refused_beside_the_others(lens, tmp_path):
    repeated = {"id": "spam", "title": "A study", "abstract": "We improve on the state of the art. " * 300}
    table = score(lens, tmp_path, [repeated, new_paper()])
    assert table.paper_id.tolist() == [new_paper()["id"]]
    assert "is not a paper" in table.attrs["faults"][0]


@pytest.mark.parametrize(
    ("current", "authors_count", "venue_counts"),
    [
        ("fused_no_authors", False, True),
        ("fused_no_venue", True, False),
        ("fused_no_authors_no_venue", False, False),
    ],
)
def test_the_authors_and_the_venue_can_be_switched_off(lens, tmp_path, current, authors_count, venue_counts):
    blind = retrained(tmp_path, export(), like=lens, current=current)
    plain = new_paper(authors=NAMES[-1:], venue=VENUES[0])
    scores = score(
        blind, tmp_path, [plain, plain | {"authors": NAMES[:2]}, plain | {"venue": VENUES[3]}]
    ).score
    assert (scores[1] != scores[0], scores[2] != scores[0]) == (authors_count, venue_counts)


def test_a_bare_export_of_old_papers_ranks_without_counts(tmp_path, run_command):
    bare = {"abstract": "", "references": [], "month": None, "cited_by_date": None}
    records = [
        record | bare | {"reference_count": len(record["references"])} for record in export(end=END - 66)
    ]
    lens = retrained(tmp_path, records)
    table = lens.score("e0-1", "e0-2")
    assert table[["expected", "low", "high", "top_chance", "baseline"]].isna().all(axis=None)
    assert table[["score", "percentile"]].notna().all(axis=None)
    assert "does not say when its totals were counted" in table.attrs["about"]
    assert lens.results_store.forecast_summary["accuracy"]["low"] > 0.4
    assert (
        json.loads(run_command(tmp_path, "score", "e0-1", "--json", stdout_only=True))[0]["expected"] is None
    )


def test_small_exports_are_untested_or_have_no_forecasts(tmp_path):
    few = retrained(tmp_path / "few", export(30)).results_store
    assert not few.has_forecasts
    assert "citation totals" in accuracy_lines(few)[0]
    assert retrained(tmp_path / "some", export(60, END - 20)).score("e0-1").warnings[0] == [UNTESTED]


def test_a_model_that_is_clearly_worse_gives_way_to_the_number_of_references(tmp_path):
    records = export()
    for record in records:  # The venue that was best stops mattering in the held-out year.
        if record["year"] >= 2019:
            record["cited_by"] = len(record["references"])
    lens = retrained(tmp_path, records)
    assert FALLS_BACK in accuracy_lines(lens.results_store)
    table = lens.score(*(record["id"] for record in records[:12]))
    n_references = np.array([len(record["references"]) for record in records[:12]])
    assert cohort_rho(table.score.to_numpy(), n_references, np.zeros(12)) == pytest.approx(1)


def with_totals(records, seed):
    """The records with venues, and with totals that follow the venues in an order that the seed sets."""
    random = np.random.default_rng(seed)
    levels = 10 * (1 + random.permutation(4))
    return [
        record
        | {"venue": VENUES[i % 4], "cited_by": int(random.poisson(levels[i % 4])), "cited_by_date": "2024-01"}
        for i, record in enumerate(records)
    ]


def test_other_totals_change_the_current_model_but_no_backtest_and_no_dated_forecast(tmp_path):
    records = synthetic_records(papers=240, months=30)
    outcomes = []
    for seed in (0, 1):
        root = tmp_path / str(seed)
        lens = retrained(root, with_totals(records, seed), min_train_papers=20)
        limits = {"subsets": 2, "train_months": 60, "min_train_papers": 20, "citations_until": None}
        write_subsets(
            root / "c/corpus",
            root / "subsets",
            root / "plan",
            imputation="complement",
            dev_month=None,
            **limits,
        )
        subsets = read_subsets(root / "subsets")
        forecast_job("fused", root / "c/corpus", subsets, prepared=root / "c/terms").run(root / "backtest")
        newest = lens.results_store.papers.iloc[-1]
        dated = (path for path in (root / "c/forecast").rglob("*.*") if "totals" not in path.parts[-3:])
        outcomes.append(
            {
                "backtest": pd.read_parquet(root / "backtest").prediction.tolist(),
                "files": {
                    path.relative_to(root): path.read_bytes()
                    for path in dated
                    if path.parent.name != "forecast"
                },
                "stored": known_forecasts(lens.results_store, range(240), parse_month("2023-12")).to_json(),
                "month": lens.score(newest.paper_id, month=newest.month).score[0],
                "today": lens.score(newest.paper_id).score[0],
            }
        )
    assert outcomes[0]["files"]
    assert [key for key in outcomes[0] if outcomes[0][key] != outcomes[1][key]] == ["today"]


def test_a_dated_model_that_fails_its_test_gives_way_too(tmp_path, monkeypatch):
    failed = Accuracy("first-year citations", "of 2019", 100, 0, -0.2, 0.2, 0.4, falls_back=True)
    monkeypatch.setattr(choice, "measure_accuracy", lambda *arguments, **names: failed)
    records = synthetic_records(papers=240, months=30)
    table = retrained(tmp_path, records, min_train_papers=20).score(records[-1]["id"])
    assert [reason["name"] for reason in table.reasons[0]] == ["the number and age of its references"]
    assert table.expected[0] > 0
    assert (table.warnings[0], table.counts[0]) == ([FALLS_BACK], "citations from inside the corpus")


def test_scoring_loads_no_library_for_training(lens, tmp_path):
    score(lens, tmp_path, [new_paper()])
    code = (
        "import sys, citelens; citelens.Lens(sys.argv[1]).score(sys.argv[2]);"
        "print({'torch', 'numba', 'sklearn', 'scipy.stats'} & set(sys.modules))"
    )
    arguments = [sys.executable, "-c", code, lens.results_store.results, tmp_path / "new.jsonl"]
    assert subprocess.run(arguments, capture_output=True, text=True, check=True).stdout == "set()\n"
