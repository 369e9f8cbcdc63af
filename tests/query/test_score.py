"""`score`: which model answers, the forecast as of a later date, and what the reasons and warnings say."""

import json
import math
import re

import pandas as pd
import pytest
from builders import make_results

from citelens import CitelensError, Lens
from citelens.cli.terminal import show
from citelens.forecast.fused.history import AUTHORS, MOMENTUM, RECENCY
from citelens.forecast.fused.linear import WORKS
from citelens.query.formats import FORMATTERS


def write(folder, records):
    folder.mkdir(exist_ok=True)
    for record in records:
        (folder / f"{record['id']}.jsonl").write_text(json.dumps(record))
    return folder


@pytest.fixture(scope="module")
def lens(tmp_path_factory, published):
    """Spread the same papers over twice the time, so that the early months' models are not saved."""
    months = pd.period_range("2015-01", periods=80, freq="M").astype(str)
    records = [record | {"month": months[row // 6]} for row, record in enumerate(published)]
    return Lens(make_results(tmp_path_factory.mktemp("long") / "field", records))


def test_an_old_corpus_paper_has_one_forecast_as_a_file_and_by_id(tmp_path, lens, published):
    old = published[200]
    (by_file,) = lens.score(write(tmp_path, [old | {"id": "mine", "month": None}])).itertuples()
    (by_id,) = lens.score(old["id"]).itertuples()
    assert (by_file.paper_id, by_file.as_of) == ("mine", "2017-10")
    assert (by_file.expected, by_file.percentile) == (by_id.expected, by_id.percentile)


def test_a_paper_from_before_any_model_is_refused_as_a_file_too(tmp_path, lens, published):
    with pytest.raises(CitelensError, match="too few papers came before it"):
        lens.score(write(tmp_path, published[:1]))
    table = lens.score(write(tmp_path, [published[0], published[200], published[470]]))
    assert table.paper_id.tolist() == [published[200]["id"], published[470]["id"]]
    assert len(table.attrs["faults"]) == 1


def test_percentiles_follow_the_forecasts_across_months(tmp_path, lens, published):
    table = lens.score(write(tmp_path, published[150::7])).sort_values("score")
    assert table.as_of.nunique() > 20
    assert table.percentile.is_monotonic_increasing
    assert table.percentile.nunique() > 10
    assert "year to 2021-08" in table.attrs["about"]


def score_records(lens, folder, *records):
    """Score the records as new drafts."""
    new = {"month": None, "title": "A draft about galaxies", "abstract": "We study the weather with graphs."}
    return lens.score(write(folder, [record | new | {"id": f"draft{i}"} for i, record in enumerate(records)]))


def reasons_by_name(paper):
    return {reason["name"]: reason for reason in paper.reasons}


def test_a_corpus_paper_has_its_citations_so_far_and_an_old_one_what_happened(tmp_path, results, published):
    lens = Lens(results)
    citations = pd.read_parquet(results / "field/corpus/citations.parquet")
    young = citations.cited_id[citations.cited_id.isin([r["id"] for r in published[400:420]])].mode()[0]
    dates = citations.month[citations.cited_id == young]
    now, then = lens.score(young).iloc[0], lens.score(young, as_of="2021-01-15").iloc[0]
    assert (now.updated_as_of, now.citations_so_far) == ("2021-04", len(dates))
    assert (then.updated_as_of, then.citations_so_far) == ("2021-01", sum(dates <= "2021-01"))
    assert then.citations_so_far < now.citations_so_far <= now.updated_low <= now.updated_high
    assert (then.expected, then.as_of) == (now.expected, now.as_of)
    assert pd.isna(now.observed)

    old = published[300]  # of 2020-02
    by_id, by_file = lens.score(old["id"], write(tmp_path, [old | {"id": "mine"}])).itertuples()
    in_first_year = sum((citations.cited_id == old["id"]) & (citations.month <= "2021-02"))
    assert by_id.observed == by_file.observed == by_id.updated_expected == in_first_year
    assert [r["details"] for r in by_file.reasons] == [r["details"] for r in by_id.reasons]


def test_a_date_without_known_citations_is_explained(tmp_path, results, published, run_command):
    lens, name = Lens(results), published[400]["id"]
    with pytest.raises(CitelensError, match="appeared in 2020-10, so it has no forecast as of 2020-09"):
        lens.score(name, as_of="2020-09")
    assert "only up to 2021-04" in run_command(results, "score", name, "--as-of", "2030")
    score_records(lens, tmp_path, published[470])
    (draft,) = lens.score(tmp_path, as_of="2021-04").itertuples()
    assert pd.isna(draft.citations_so_far)
    assert "citations are unknown" in str(draft.warnings)


def test_references_that_the_text_never_cites_change_nothing(tmp_path, lens, published):
    draft = published[470]
    padding = [{"key": f"extra{i}", "title": record["title"]} for i, record in enumerate(published[440:470])]
    padded = draft | {"references": padding + draft["references"]}
    sections = [s | {"paragraphs": [{"text": p["text"]} for p in s["paragraphs"]]} for s in draft["sections"]]
    unmarked = {"sections": sections}
    table = score_records(lens, tmp_path, draft, padded, draft | unmarked, padded | unmarked)
    assert table.score[0] == table.score[1] == table.score[2] != table.score[3]
    assert f"30 of its {len(padded['references'])} references are left out" in str(table.warnings[1])
    assert "left out" not in str(table.warnings[[0, 2, 3]].tolist())


def test_unknown_references_count_as_average_and_untitled_ones_as_works(tmp_path, lens, published):
    draft = published[470]
    untitled = [
        {"key": reference["key"], "authors": ["Okoro A"], "year": 2001, "volume": "7", "page": str(page)}
        for page, reference in enumerate(draft["references"], 1)
    ]
    changes = [{"references": []}, {"references_incomplete": True}, {"references": untitled}]
    none, incomplete, by_page = score_records(lens, tmp_path, *(draft | c for c in changes)).itertuples()
    assert none.score == incomplete.score
    assert WORKS not in reasons_by_name(none)
    for name in (RECENCY, MOMENTUM):
        assert reasons_by_name(none)[name]["factor"] == pytest.approx(1, abs=0.05)
    assert "count as average" in str(incomplete.warnings)
    assert reasons_by_name(by_page)[RECENCY]["details"] == [
        f"0 of {len(untitled)} references from 2020 or later",
        'newest "Okoro A 2001" (2001)',
    ]


def test_no_name_moves_the_figure_without_authors(tmp_path, lens, published):
    table = score_records(lens, tmp_path, published[470], published[470] | {"authors": ["Ada Newcomer"]})
    assert table.expected[0] != table.expected[1]
    for column in ("score", "expected", "percentile"):
        assert table[f"{column}_without_authors"][0] == pytest.approx(table[f"{column}_without_authors"][1])
    assert reasons_by_name(table.iloc[1])[AUTHORS]["details"] == ["Ada Newcomer (no earlier paper)"]


def test_reasons_name_what_the_paper_has_and_the_printed_product_adds_up(results, published, run_command):
    record = published[470]
    table = Lens(results).score(record["id"], published[471]["id"])
    assert table.baseline[0] == pytest.approx(table.baseline[1], rel=1e-5)  # One month's model has one.
    reasons = reasons_by_name(table.iloc[0])
    assert {detail.split(" (")[0] for detail in reasons[AUTHORS]["details"]} == set(record["authors"])
    titles = [reference["title"] for reference in record["references"]]
    assert reasons[WORKS]["details"]
    for work in reasons[WORKS]["details"]:
        assert any(title.startswith(work.strip('".')) for title in titles)
    section = max(record["sections"], key=lambda section: len(reasons[section["heading"]]["details"]))
    words = re.findall(r"\w+", " ".join(reasons[section["heading"]]["details"]))
    assert words
    assert all(word in json.dumps(section).lower() for word in words)

    printed = run_command(results, "score", record["id"])
    baseline = re.search(r"([\d.]+) citations for an average paper", printed)[1]
    factors = re.findall(r" x(\d+\.\d\d) ", printed)
    assert "everything else" in printed
    assert math.prod(map(float, [baseline, *factors])) == pytest.approx(table.expected[0], rel=0.04)


def test_every_format_copes_with_a_forecast_that_has_no_counts(results, published, capsys):
    table = Lens(results).score(published[470]["id"])
    missing = ["expected", "low", "high", "top_chance", "baseline", "expected_without_authors"]
    table = table.assign(**dict.fromkeys(missing, math.nan), cited_by=1234, cited_by_date="2019-08-05")
    table.attrs |= {"updated": "2021-04-30T00:00:00Z", "scope": "field"}
    show(table)
    for text in (capsys.readouterr().out, FORMATTERS["markdown"](table), FORMATTERS["atom"](table)):
        assert "no count of citations" in text
        assert "1,234 citations in all" in text
    assert not re.search(r"\bnan\b", FORMATTERS["csv"](table) + FORMATTERS["json"](table), re.IGNORECASE)
