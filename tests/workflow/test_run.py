"""The whole workflow, as users start it."""

import json
import os
from collections import Counter

import pandas as pd
import pytest
import yaml
from builders import make_corpus, paper
from commands import call, jobs_in
from known import extra_runs, record
from known.stages import VERSIONED_STAGES, summarize_stage
from snakemake.utils import update_config
from tiny_encoder import save_tiny_encoder

from citelens import Lens
from citelens.corpus.view import Corpus
from citelens.forecast.neural.current import read_papers
from citelens.forecast.registry import FORECASTERS
from citelens.io.versions import VERSIONS
from citelens.similarity.registry import RANKERS
from citelens.workflow.bundle import WORKFLOW
from citelens.workflow.launch import read_config
from citelens.workflow.stages import STAGES


def planned(root, *arguments):
    output = call("citelens", "run", "--", *arguments, "--dry-run", "--configfile", "small.yaml", cwd=root)
    return jobs_in(output)


@pytest.fixture(scope="module")
def demo(tmp_path_factory, checkpoint):
    root = tmp_path_factory.mktemp("a démo")
    small = {
        "corpora": {"demo": {"synthetic": {"papers": 240, "months": 40}}},
        "forecast": {
            "subsets": 3,
            "neural": {"checkpoint": str(checkpoint), "epochs": 1},
            "hardware": {"device": "cpu", "precision": "fp32"},
            "overrides": {"schubert": {"epochs": 1}},
        },
        "facets": {"queries": {"test": 40, "dev": 20}},
        "embedding": {"model": str(save_tiny_encoder(root / "tiny_encoder"))},
    }
    config = read_config(WORKFLOW / "config/config.yaml")
    update_config(config, small)
    (root / "small.yaml").write_text(yaml.safe_dump(config))
    call("citelens", "run", "--", "--configfile", "small.yaml", cwd=root)
    return root


def test_every_method_answers_and_the_report_says_that_the_corpus_is_synthetic(demo):
    results = demo / "results"
    predictions = pd.read_parquet(results / "demo/forecast/predictions.parquet")
    sizes = predictions.groupby(["method", "split"]).prediction.count().to_dict()
    assert sizes == {
        (entry.name, split): n for entry in FORECASTERS for split, n in (("dev", 6), ("test", 12))
    }
    rankings = pd.read_parquet(results / "demo/eccp/rankings.parquet")
    sizes = rankings.groupby(["protocol", "method"]).size().to_dict()
    assert sizes == {(protocol, entry.name): 40 for protocol in ("sampled", "later") for entry in RANKERS}
    for name in ("index.html", "forecast.md", "forecast.tex", "eccp.md", "eccp.tex"):
        assert "demo (synthetic)" in (results / "report" / name).read_text()
    assert "heading table" in (results / "report/index.html").read_text()
    scores = pd.read_csv(results / "report/eccp.csv").set_index(["protocol", "method"])
    assert scores.synthetic.all()
    assert scores.ndcg[:, "facet_text"].mean() > 0.2  # the planted facets; a random order gives about 0.12


def test_no_stage_changes_its_known_results_without_a_new_version(demo, server, tmp_path):
    extra_runs.fetch_all(server, tmp_path)
    extra_runs.read_samples(demo / "results/demo/generated", tmp_path)
    extra_runs.rank_by_facets(demo / "results/demo", tmp_path)
    folders = {"demo": demo / "results", "extra": tmp_path}
    results = {name: summarize_stage(stage, folders) for name, stage in VERSIONED_STAGES.items()}
    recording = os.environ.get("CITELENS_RECORD_RESULTS") == "1"
    if problems := record.check(results, VERSIONED_STAGES, VERSIONS, record=recording):
        pytest.fail("\n".join(problems), pytrace=False)


@pytest.mark.parametrize("width", [1280, 375])
def test_the_report_is_one_page_with_its_figures(demo, page, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.goto((demo / "results/report/index.html").as_uri())
    text = page.inner_text("body")
    for part in (
        "Rho by month",
        "against actual",
        "error by age",
        "nDCG by facet",
        "papers used",
        "Training curves",
        "only that month's score is held out",
        "Cost per",
        "Versions",
    ):
        assert part in text
    assert page.locator(".grid figure svg").count() == 6
    neural = [entry.name for entry in FORECASTERS if entry.architecture]
    assert page.locator(".curves figcaption").all_inner_texts() == neural
    assert page.locator(".curves svg").count() == 2 * len(neural)
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert str(demo.parent) not in page.content()


def test_the_report_opens_with_its_conclusions_and_prints_on_a4(demo, page):
    page.goto((demo / "results/report/index.html").as_uri())
    assert len(conclusions := page.locator(".conclusion").all_inner_texts()) == 3
    assert all("noise" in text for text in conclusions)
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 680, "height": 1000})  # A4's width within the margins, at 96 dpi
    assert page.evaluate("document.documentElement.scrollWidth") == 680


def test_each_table_and_figure_of_the_report_has_a_file(demo):
    tables = list((demo / "results/report/tables").glob("*.tex"))
    assert len(tables) >= 8
    assert all(f"\\label{{tab:{table.stem}}}" in table.read_text() for table in tables)
    figures = Counter(file.suffix for file in (demo / "results/report/figures").glob("[!.]*"))
    assert figures == {".svg": 6, ".pdf": 6}


def test_snakemakes_own_report_holds_ours(demo):
    call("citelens", "run", "--", "--report", demo / "all.html", "--configfile", "small.yaml", cwd=demo)
    assert "eccp.csv" in (demo / "all.html").read_text()


def test_the_run_answers_questions_with_the_backtests_forecasts(demo):
    predictions = pd.read_parquet(demo / "results/demo/forecast/predictions.parquet").query(
        "method == 'fused'"
    )
    month = predictions[predictions.month == predictions.month.max()]
    answers = json.loads(call("citelens", "digest", month.month.iloc[0], "--json", cwd=demo))
    expected = dict(zip(month.paper_id, month.prediction, strict=True))
    assert {answer["paper_id"]: answer["score"] for answer in answers} == pytest.approx(expected)


def test_a_second_run_does_nothing(demo):
    assert "Nothing to be done" in call("citelens", "run", "--", "--configfile", "small.yaml", cwd=demo)


def test_every_training_job_has_a_curve(demo):
    curves = pd.read_csv(demo / "results/report/curves.csv")
    assert curves.groupby("method").month.nunique().to_dict() == {
        e.name: 3 for e in FORECASTERS if e.architecture
    }
    assert curves.loss.notna().all()
    assert curves.groupby(["method", "month"]).development_rho.last(skipna=False).notna().all()


def test_plain_snakemake_says_how_to_force_a_stage(tmp_path):
    options = ["--snakefile", WORKFLOW / "Snakefile", "--cores", "1"]
    output = call("snakemake", "parse", "--force", *options, cwd=tmp_path, succeeds=False)
    assert "--forcerun read_papers link_papers --config recompute=parse" in output


@pytest.mark.parametrize("stage", STAGES)
@pytest.mark.slow
def test_a_stage_can_be_forced_alone(demo, stage):
    rules = set(planned(demo, stage, "--force"))
    assert {rule for rule in STAGES[stage] if not rule.startswith(("fetch_", "train_encoder"))} <= rules
    assert not rules & {rule for other, own in STAGES.items() if other != stage for rule in own}


TABLES = {"collect_predictions", "write_report"}
RANKINGS = {"collect_rankings", "write_report"}
RERUNS = {
    "forecast={overrides: {bert_first: {rate: 0.01}}}": {"backtest": 1, **dict.fromkeys(TABLES, 1)},
    "forecast={overrides: {schubert: {gru_width: 8}}}": {"backtest": 1, **dict.fromkeys(TABLES, 1)},
    "forecast={tfidf: {penalty: [0.3, 3, 9]}}": dict.fromkeys(
        {"try_point", "choose_point", "backtest", *TABLES}, 1
    ),
    "forecast={fused: {penalty: 2}}": {
        "fuse": 5,
        "train_current": 1,
        "publish_index": 1,
        **dict.fromkeys(TABLES, 1),
    },
    "forecast={methods: [tfidf]}": dict.fromkeys(TABLES, 1),
    "facets={line: {dimension: 8}}": {"tune_ranker": 2, "rank": 2, **dict.fromkeys(RANKINGS, 1)},
    "facets={section_classifier: {rate: 0.2}}": {
        **{"learn_facets": 3, "tune_ranker": 2, "rank": 4},
        **dict.fromkeys(RANKINGS, 1),
    },
    "forecast={hardware: {save_seconds: 5}}": {},
    "forecast={hardware: {token_budget: 64}}": {},
    "threads=2": {},
}


@pytest.mark.parametrize("setting", RERUNS)
@pytest.mark.slow
def test_a_setting_reruns_exactly_the_jobs_that_depend_on_it(demo, setting):
    assert planned(demo, "--config", setting) == RERUNS[setting]


@pytest.mark.slow
def test_snakemake_alone_runs_the_scratch_schedule_with_a_grid_and_seeds(tmp_path, checkpoint):
    neural = {
        "checkpoint": str(checkpoint),
        "chunk_tokens": 32,
        "overlap": 4,
        "epochs": 1,
        "rate": [1e-9, 1e-2],
    }
    config = {
        "corpora": {"cl": {"synthetic": {"papers": 240, "months": 40}}},
        "forecast": {
            "methods": ["bert_first"],
            "subsets": 2,
            "seeds": [0, 1],
            "neural": neural,
            "fused": {"encoder": "bert_first"},
        },
        "facets": {"rankers": []},
    }
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(config))
    options = ["--snakefile", WORKFLOW / "Snakefile", "--configfile", "config.yaml", "--cores", "2"]
    call("snakemake", "all", *options, "--resources", "gpu=1", cwd=tmp_path)
    forecast = tmp_path / "results/cl/forecast"
    assert (len(list(forecast.glob("trials/*/*"))), len(list(forecast.glob("runs/*/*/*")))) == (2, 4)
    (row,) = pd.read_csv(tmp_path / "results/report/forecast.csv").itertuples()
    assert (row.seeds, row.rho_published) == (2, 38.5)
    assert row.mse_sd > 0

    # The saved encoder reads a file as it read the corpus's own copy.
    folder, corpus = (
        tmp_path / "results/cl/current/encoders/bert_first",
        Corpus.open(tmp_path / "results/cl/corpus"),
    )
    saved = json.loads((folder / "contents.json").read_text())["values"]["recipe"]
    chosen = json.loads((forecast / "grid/bert_first.json").read_text())["chosen"]
    assert {key: saved[key] for key in ("epochs", "rate")} == chosen
    run, texts = pd.read_parquet(folder / "run.parquet"), dict(corpus.texts())
    again = read_papers(folder, tmp_path / "results/checkpoints", [texts[row] for row in run.row])
    assert again == pytest.approx(run.prediction.to_numpy(), abs=0.02)
    lens, file = Lens(tmp_path / "results"), tmp_path / "results/cl/generated/synthetic-000239.html"
    assert "encoder of that month" in str(lens.score(file).warnings[0])
    assert "encoder" not in str(lens.score(file, month="2021-05").warnings[0])


def test_a_study_that_the_folder_cannot_support_is_left_out_with_its_reason(tmp_path):
    make_corpus(tmp_path, [paper("a", None), "damaged"])
    call("citelens", "run", ".", cwd=tmp_path / "papers")
    results = tmp_path / "papers/results"
    page = (results / "report/index.html").read_text()
    assert "No paper has a month" in page
    assert "gives 0 test and 0 development queries" in page
    assert list(pd.read_csv(results / "papers/corpus/skipped.csv").file) == ["papers.jsonl:2"]
    assert "Nothing to be done" in call("citelens", "run", ".", cwd=tmp_path / "papers")


@pytest.mark.parametrize(
    "command",
    [["citelens", "run", "--"], ["snakemake", "--snakefile", WORKFLOW / "Snakefile", "--cores", "1"]],
)
def test_a_bad_config_stops_before_any_job(tmp_path, command):
    output = call(*command, "--config", "forecast={seed: 1}", cwd=tmp_path, succeeds=False)
    assert "forecast: unknown key 'seed'; the nearest known one is 'seeds'" in output
    assert not (tmp_path / "results").exists()
