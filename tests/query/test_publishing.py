"""Questions use the last complete index, whatever a rerun has done since."""

import json
import shutil

import pandas as pd
import pytest
from builders import make_results
from commands import call

from citelens import Lens
from citelens.explorer.views import Views
from citelens.query.snapshots import migrate, publish


@pytest.fixture
def copied(tmp_path, results):
    return shutil.copytree(results, tmp_path / "results", symlinks=True)


def rerun(results, records):
    for name in ("corpus", "index", "terms", "words"):  # Snakemake deletes outputs before their jobs.
        shutil.rmtree(results / "field" / name)
    make_results(results / "field", records)


def test_an_open_explorer_follows_a_rerun(copied, published):
    views = Views(Lens(copied))
    views.warm_up()
    rerun(copied, published[24:])
    assert views.paper("synthetic-000300") == Views(Lens(copied)).paper("synthetic-000300")
    assert views.about()["papers"] == len(published) - 24


def test_only_the_last_two_snapshots_remain(copied):
    folder = copied / "field"
    for _ in range(3):
        publish(folder / "current", {"corpus": folder / "corpus", "search": folder / "index/search"})
    assert sorted(path.name for path in (folder / "current/snapshots").iterdir()) == ["3", "4"]
    assert not (folder / "current/forecast").is_symlink()


def test_an_index_without_snapshots_survives_the_start_of_a_rerun(copied, results, published):
    shutil.rmtree(copied / "field/current")
    shutil.copytree(copied / "field/index", copied / "field/current")
    migrate(copied / "field")
    shutil.rmtree(copied / "field/corpus")
    pd.testing.assert_frame_equal(Lens(copied).digest(), Lens(results).digest())
    (copied / "field/corpus").mkdir()
    rerun(copied, published[:-12])
    assert Lens(copied).digest().month[0] == "2021-03"
    assert (copied / "field/current/forecast/forecasts.parquet").exists()


@pytest.mark.slow
def test_answers_stay_after_parsing_alone_and_after_a_failed_rerun(tmp_path, published):
    (folder := tmp_path / "papers").mkdir()
    (folder / "papers.jsonl").write_text("\n".join(map(json.dumps, published[:360])))
    (draft := tmp_path / "draft.jsonl").write_text(json.dumps(published[365]))
    call("citelens", "run", "papers", "--", "index", cwd=tmp_path)
    before = Lens(tmp_path / "results").score(draft)

    (folder / "citations.csv").write_text("citing,cited,date\nx,synthetic-000001,2019-01")
    call("citelens", "run", "papers", "--", "parse", cwd=tmp_path)
    pd.testing.assert_frame_equal(Lens(tmp_path / "results").score(draft), before)

    (folder / "citations.csv").write_text("citing,cited,date\nx,unknown,2019-01")
    assert "no usable row" in call("citelens", "run", "papers", "--", "index", cwd=tmp_path, succeeds=False)
    pd.testing.assert_frame_equal(Lens(tmp_path / "results").score(draft), before)
