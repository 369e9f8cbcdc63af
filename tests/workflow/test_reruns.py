"""What a second run does, after new papers, new code or a failure."""

import json
import re
import shutil

import pandas as pd
import pytest
import yaml
from commands import call, jobs_in

from citelens.workflow.bundle import WORKFLOW

pytestmark = pytest.mark.slow
PARTS = ("Snakefile", "config", "envs", "profiles", "resources", "rules", "src", "workflow")


def write_papers(root, records):
    for month, own in pd.Series(records).groupby([record["month"] for record in records]):
        if not (file := root / "papers" / f"{month}.jsonl").exists():
            file.write_text("\n".join(map(json.dumps, own)))


def train(root, *arguments, **options):
    return call(
        "citelens",
        "run",
        "--verbose",
        "--",
        "train",
        *arguments,
        "--configfile",
        "small.yaml",
        cwd=root,
        **options,
    )


@pytest.fixture(scope="module")
def root(tmp_path_factory, records, checkpoint):
    """A run to 2021-03, from a copy of the code."""
    root = tmp_path_factory.mktemp("reruns")
    (root / "papers").mkdir()
    (root / "code").mkdir()
    for part in (WORKFLOW / name for name in PARTS):
        (shutil.copytree if part.is_dir() else shutil.copy)(part, root / "code" / part.name)
    neural = {"checkpoint": str(checkpoint), "chunk_tokens": 32, "overlap": 4, "epochs": 1, "rate": 1e-3}
    config = {
        "threads": 1,
        "corpora": {"mine": {"folder": "papers", "dev_month": "2020-02"}},
        "forecast": {
            "methods": ["bert_first", "tfidf", "fused"],
            "seeds": 0,
            "schedule": "warm",
            "neural": neural,
        },
    }
    (root / "small.yaml").write_text(yaml.safe_dump(config))
    write_papers(root, records[:-6])
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(root / "code/src"))
        train(root)
        yield root


def test_a_new_month_is_all_that_is_tokenised_and_backtested(root, records):
    table = root / "results/mine/forecast/predictions.parquet"
    before = pd.read_parquet(table)
    write_papers(root, records)
    output = train(root)
    assert output.count("6 of 240 papers were new") == 2  # tokens and terms
    assert output.count("1 of 3 months are new") == 2
    assert "resuming after step" in output
    assert re.findall(r"fitted (\S+)", (root / "results/logs/mine/fuse/fused/0/all.log").read_text()) == [
        "2020-04"
    ]
    after = pd.read_parquet(table)
    assert list(after.prediction[after.month < "2020-04"]) == list(before.prediction)
    assert after[after.month == "2020-04"].prediction.count() == 3 * 6


def test_a_new_method_leaves_the_others_alone(root):
    jobs = jobs_in(train(root, "-n", "--config", "forecast={methods: [bert_first, tfidf, fused, history]}"))
    assert jobs == {"fuse": 1, "collect_predictions": 1, "train": 1}


def jobs_after_edit(root, module, old, new):
    code = (file := root / "code/src/citelens" / module).read_text()
    assert old in code
    file.write_text(code.replace(old, new, 1))
    try:
        return set(jobs_in(train(root, "-n")))
    finally:
        file.write_text(code)


def test_an_edit_without_a_new_version_reruns_nothing(root):
    assert not jobs_after_edit(root, "text/months.py", "import ", "import  ")


@pytest.mark.parametrize(
    ("stage", "rules"),
    [
        ("forecast.fused", {"fuse", "collect_predictions", "train"}),
        ("tokenize", {"tokenize", "backtest", "collect_predictions", "train"}),
        ("rank.line", set()),
    ],
)
def test_a_new_version_reruns_that_stage_and_what_follows(root, stage, rules):
    assert jobs_after_edit(root, "io/versions.py", f'"{stage}": ', f'"{stage}": 1000 + ') == rules


def files_in(results):
    """Snakemake's own logs are left out."""
    files = (file for file in results.rglob("*") if file.is_file() and ".snakemake/log" not in str(file))
    return {file: file.stat().st_mtime_ns for file in files if "iocache" not in str(file)}


def test_a_dry_run_changes_no_file(root):
    unfinished = root / "results/.running/unfinished.json"
    unfinished.write_text('["mine/forecast/predictions.parquet"]')  # as a killed job leaves it
    before = files_in(root / "results")
    train(root, "-n", "--config", "crawl={timeout: 1}")
    assert files_in(root / "results") == before
    unfinished.unlink()


def test_after_a_failed_rerun_the_old_tables_do_not_pass_for_new(root):
    diverging = ("--config", "forecast={neural: {rate: 1.0e+30}}")
    assert "Training diverged" in train(root, *diverging, succeeds=False)
    assert "backtest" in jobs_in(train(root, "-n", *diverging))
    assert re.search(r"bert_first 0 all\] 0 of \d months are new", train(root))


def test_after_a_failed_parse_the_old_corpus_does_not_pass_for_new(root):
    (table := root / "papers/citations.csv").write_text("citing,cited\nx,unknown")
    assert "no usable row" in train(root, succeeds=False)
    assert "link_papers" in jobs_in(train(root, "-n"))
    table.unlink()


@pytest.mark.parametrize("forcing", [["--force"], ["--forcerun", "backtest"]])
def test_forced_training_bypasses_the_cache_and_deletes_nothing(root, forcing):
    before = {*root.glob("results/mine/kept/cache/*/*"), *root.glob("results/mine/forecast/runs/**/*.resume")}
    output = train(root, *forcing, "--config", "forecast={methods: [tfidf]}")
    assert re.search(r"(\d) of \1 months are new", output)
    assert any(file.suffix == ".resume" for file in before)
    assert all(file.exists() for file in before)
