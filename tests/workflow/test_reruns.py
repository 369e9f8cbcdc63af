"""What a second run does, after new papers, new code or a failure."""

import json
import re
import shutil

import pandas as pd
import pytest
import yaml
from commands import call, jobs_in

from citelens.workflow.bundle import WORKFLOW

PARTS = ("Snakefile", "config", "envs", "profiles", "resources", "rules", "src", "workflow")


def write_papers(root, records):
    for month, own in pd.Series(records).groupby([record["month"] for record in records]):
        if not (file := root / "papers" / f"{month}.jsonl").exists():
            file.write_text("\n".join(map(json.dumps, own)))


def train(root, *arguments, **options):
    return call(
        "citelens", "run", "--", "train", *arguments, "--configfile", "small.yaml", cwd=root, **options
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
    assert re.findall(r"fitted (\S+)", (root / "results/logs/mine/fuse/fused/0.log").read_text()) == [
        "2020-04"
    ]
    after = pd.read_parquet(table)
    assert list(after.prediction[after.month < "2020-04"]) == list(before.prediction)
    assert after[after.month == "2020-04"].prediction.count() == 3 * 6


def test_a_new_method_leaves_the_others_alone(root):
    jobs = jobs_in(train(root, "-n", "--config", "forecast={methods: [bert_first, tfidf, fused, history]}"))
    assert jobs == {"fuse": 1, "collect_predictions": 1, "train": 1}


@pytest.mark.parametrize(
    ("module", "rules"),
    [
        ("forecast/fused/history.py", {"fuse", "collect_predictions", "train"}),
        ("forecast/neural/attention.py", {"backtest", "collect_predictions", "train"}),
        ("facets/line.py", set()),
    ],
)
def test_a_change_to_library_code_reruns_what_imports_it(root, module, rules):
    code = (file := root / "code/src/citelens" / module).read_text()
    file.write_text(code + "CHANGED = True\n")
    jobs = jobs_in(train(root, "-n"))
    file.write_text(code)
    assert set(jobs) == rules


def test_after_a_failed_rerun_the_old_tables_do_not_pass_for_new(root):
    diverging = ("--config", "forecast={neural: {rate: 1.0e+30}}")
    assert "Training diverged" in train(root, *diverging, succeeds=False)
    assert "backtest" in jobs_in(train(root, "-n", *diverging))
    assert re.search(r"bert_first 0 all\] 0 of \d months are new", train(root))


def test_forced_training_takes_nothing_that_is_kept(root):
    output = train(root, "--force", "--config", "forecast={methods: [tfidf]}")
    assert re.search(r"(\d) of \1 months are new", output)
