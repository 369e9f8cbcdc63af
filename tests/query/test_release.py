"""Results that the first release wrote still open, give its answers, and survive a rerun.

The results and the answers are stored in release/, where make_fixture.py says how the release made them.
"""

import json
import re
import shutil
import tarfile
from pathlib import Path

import pandas as pd
import pytest
import yaml
from commands import call
from fake.library import Library
from fake.server import Server

from citelens import Lens
from citelens.config.corpora import Synthetic
from citelens.demo.synthetic import generate_papers
from citelens.query.score import _encoder_predictions

FIXTURE = Path(__file__).with_name("release")
STORED = json.loads((FIXTURE / "answers.json").read_text())
FORECAST_NUMBERS = ["score", "expected", "top_chance", "percentile"]
# In these features the release took a paper that the citation service does not know for an uncited one.
CORRECTED_REASONS = ("how similar papers fare", "how fast its references gain citations")


def unpack(folder):
    """Put the release's results and the draft that it was asked about into a folder."""
    with tarfile.open(FIXTURE / "results.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    (folder / "draft.jsonl").write_text(json.dumps(STORED["draft"]))
    return folder / "results"


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    return unpack(tmp_path_factory.mktemp("release"))


@pytest.fixture(scope="module")
def copied(tmp_path_factory, whole):
    """Return results that hold only `corpus/` and `current/`, without the encoder's pretrained model."""
    folder = tmp_path_factory.mktemp("copied")
    for name in ("corpus", "current"):
        shutil.copytree(whole / "field" / name, folder / "results/field" / name)
    shutil.copy(whole.parent / "draft.jsonl", folder)
    return folder / "results"


def ask(run_command, results, question):
    words = [results.parent / word if word == "draft.jsonl" else word for word in question]
    return pd.DataFrame(json.loads(run_command(results, *words, "--json", stdout_only=True)))


def assert_same_forecasts(answer, released, is_file):
    """Compare stored forecasts exactly. A file's is computed anew, with the corrected features."""
    exact = ["paper_id", "low", "high", "as_of", "counts"]
    pd.testing.assert_frame_equal(answer[exact], released[exact])
    tolerance = 2e-3 if is_file else 1e-9
    pd.testing.assert_frame_equal(answer[FORECAST_NUMBERS], released[FORECAST_NUMBERS], rtol=tolerance)
    for reasons, released_reasons in zip(answer.reasons, released.reasons, strict=True):
        for reason, expected in zip(reasons, released_reasons, strict=True):
            is_corrected = is_file and expected["name"] in CORRECTED_REASONS
            factor = pytest.approx(expected["factor"], rel=2e-3 if is_corrected else 1e-5)
            assert {key: reason[key] for key in expected} == expected | {"factor": factor}


@pytest.mark.parametrize("layout", ["whole", "copied"])
@pytest.mark.parametrize("stored", STORED["answers"], ids=lambda stored: " ".join(stored["question"])[:60])
def test_the_releases_results_give_its_answers(request, run_command, layout, stored):
    question, released = stored["question"], pd.DataFrame(stored["answer"])
    answer = ask(run_command, request.getfixturevalue(layout), question)
    assert len(released) > 0
    assert set(answer.columns) >= set(released.columns)
    # The model gives this small encoder no weight, so the forecast is the same without it.
    if layout == "copied" and question == ["score", "draft.jsonl"]:
        assert "the encoder's part is left out" in str(answer.warnings[0])
    if "--near" in question:  # The release kept a share of the best match, and so also unrelated papers.
        released = released[released.paper_id.isin(answer.paper_id)].reset_index(drop=True)
    if question[0] in ("score", "digest"):
        assert_same_forecasts(answer, released, is_file="draft.jsonl" in question)
    elif "--text-only" in question or "--same" in question:
        pd.testing.assert_frame_equal(answer[released.columns], released, atol=1e-5)
    else:  # The release always used its reranker, which a corpus this small can no longer justify.
        assert answer.score.gt(0).all()


def test_the_releases_encoder_predicts_what_it_did_then(whole):
    results_store = Lens(whole).results_store
    released = pd.read_parquet(whole / "field/current/encoders/hier_first_transformer/run.parquet")
    texts = dict(results_store.corpus.texts())
    predictions = _encoder_predictions(results_store, [texts[row] for row in released.row])
    assert predictions == pytest.approx(released.prediction.to_numpy(), abs=0.02)  # It may have run in bf16.


def test_a_rerun_keeps_the_downloads_and_still_answers(tmp_path, run_command):
    results = unpack(tmp_path)
    files = [path for path in results.glob("downloads/arxiv/*/20*/*") if path.suffix in (".html", ".pdf")]
    contents = [path.read_bytes() for path in files]
    assert len(files) == len(Lens(results).results_store.papers) > 50

    library = Library(list(generate_papers(Synthetic(**STORED["library"]))), tmp_path)
    forecast = STORED["config"]["forecast"] | {"fused": {}, "neural": {}}  # No encoder is trained again.
    with Server(library) as server:
        # A note that a format is unavailable holds for one address and 30 days. Only the port has changed.
        for note in results.glob("downloads/**/*.unavailable"):
            note.write_text(re.sub(r"http://127\.0\.0\.1:\d+", server.url, note.read_text()))
        config = STORED["config"] | {"crawl": server.settings(recheck_days=100_000), "forecast": forecast}
        (tmp_path / "config.yaml").write_text(yaml.safe_dump(config))
        call("citelens", "run", "--", "index", "--configfile", "config.yaml", cwd=tmp_path)

    assert server.asked("arxiv_oai"), "The crawl must have run, or this test shows nothing."
    assert [request.target for request in server.asked("^/(arxiv|ar5iv|arxiv_api)[/?]")] == []
    assert [path.read_bytes() for path in files] == contents
    assert (results / "field/current/latest").is_symlink()
    for stored in STORED["answers"]:
        assert set(ask(run_command, results, stored["question"]).columns) >= stored["answer"][0].keys()
