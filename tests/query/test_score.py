"""A paper is scored by a model that has not seen its citations, and one answer has one scale."""

import json

import pandas as pd
import pytest
from builders import make_results

from citelens import CitelensError, Lens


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
