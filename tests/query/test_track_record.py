"""Test the track record, on an index that is rebuilt as its papers age."""

import shutil

import numpy as np
import pandas as pd
import pytest
from builders import make_results, paper

from citelens import Lens
from citelens.corpus.namesakes import author_keys
from citelens.query.track_record import FOLDER, append_track_record
from citelens.report.track_record import track_record_table
from citelens.text.months import format_month, parse_month
from citelens.text.names import author_key

FIRST_MONTH = parse_month("2019-01")
PER_MONTH = 20


def publish(folder, last_month, database="s2"):
    """Index the papers up to the month, with their totals then. The abstract tells the rate of citations."""
    records = []
    last = parse_month(last_month)
    for number in range(PER_MONTH * (last - FIRST_MONTH + 1)):
        month, rate = FIRST_MONTH + number // PER_MONTH, number % 4
        records.append(
            paper(
                f"p{number}",
                format_month(month),
                abstract=f"A {('dull', 'plain', 'useful', 'seminal')[rate]} study.",
                ids=[f"{database}:w{number}"],
                cited_by=int(np.random.default_rng(number).poisson(rate + 0.1, last - month + 1).sum()),
                cited_by_date=last_month,
            )
        )
    for name in ("corpus", "staged", "terms", "index"):
        shutil.rmtree(folder / name, ignore_errors=True)
    return make_results(folder, records, search=False, encoder=False)


def test_forecasts_are_recorded_once_and_judged_by_later_citations_only(tmp_path):
    results = publish(tmp_path / "field", "2020-12")
    lens = Lens(results)
    assert lens.track_record().empty
    assert track_record_table(results, "field", "field") is None
    assert append_track_record(results, "field") == 3 * PER_MONTH
    assert append_track_record(results, "field") == 0
    (file,) = (results / "field" / FOLDER).rglob("*.parquet")
    content, first = file.read_bytes(), lens.track_record(papers=True)
    (line,) = lens.track_record().itertuples()
    assert first.citations_then.sum() > 0
    assert (line.citations_since, line.first_years) == (0, 0)
    assert np.isnan(line.rho)

    publish(tmp_path / "field", "2021-11")
    assert append_track_record(results, "field") == 11 * PER_MONTH  # No month is skipped after a long pause.
    later = lens.track_record(papers=True)[: len(first)]
    assert file.read_bytes() == content
    assert later.score.tolist() == first.score.tolist()
    totals = lens.results_store.cited_by.cited_by.set_axis(lens.results_store.papers.paper_id)[later.paper_id]
    assert later.citations_since.tolist() == (totals.to_numpy() - first.citations_then).tolist()
    assert set(later.month[later.first_year.notna()]) == {"2020-10", "2020-11"}
    (line,) = lens.track_record().itertuples()
    assert line.rho > 0.8
    assert line.top_tenth_share > 0.1
    assert line.within_interval == pytest.approx(0.8, abs=0.2)
    assert track_record_table(results, "field", "field").rows[0][1] == str(14 * PER_MONTH)

    publish(tmp_path / "field", "2021-11", database="openalex")
    assert lens.track_record(papers=True).citations_since.isna().all()


def test_a_corpus_without_totals_is_judged_by_its_dated_citations(tmp_path, records):
    results = make_results(tmp_path / "field", records, search=False, encoder=False)
    assert append_track_record(results, "field") == 18
    recorded = Lens(results).track_record(papers=True)
    assert set(recorded.counted_by) == {"dated citations"}
    assert set(recorded.citations_since) == {0}


def test_author_ids_part_namesakes_and_leave_other_names_as_drafts_have_them():
    papers = pd.DataFrame(
        {
            "authors": [["Wei Wang", "Ada Okoro"], ["Wei Wang", "Ada B. Okoro"], ["Wei Wang"], ["Ada Okoro"]],
            "author_ids": [["s2:1", "s2:3"], ["s2:2", "s2:3"], ["s2:1"], None],
        }
    )
    first, second, third, without_ids = author_keys(papers, author_key)
    assert first[0] == third[0] != second[0]
    assert first[1] == second[1] == without_ids[0] == author_key("Ada Okoro")
    assert author_key("Wei Wang") not in (first[0], second[0])
    in_order = author_keys(papers, author_key, first_keeps_name=True)
    assert in_order[:1] == author_keys(papers[:1], author_key)
    assert in_order[0][0] == in_order[2][0] != in_order[1][0]
