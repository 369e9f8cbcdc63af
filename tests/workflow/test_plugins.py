"""A researcher's own methods are backtested, leak-checked and reported beside the built-in ones."""

import shutil

import pandas as pd
import pytest
import yaml
from builders import forecast_job
from commands import call, jobs_in

from citelens.config.facets import Queries
from citelens.config.methods import Method
from citelens.config.root import validate
from citelens.corpus.view import Corpus
from citelens.errors import CitelensError
from citelens.forecast.subsets import final_labels, make_subset
from citelens.plugins import Architecture, Forecaster, Ranker, load_methods, monthly
from citelens.similarity.queries import write_queries
from citelens.similarity.rankers import RankerInputs
from citelens.similarity.words import index_words
from citelens.text.matrices import incidence
from citelens.text.months import parse_month
from citelens.workflow.bundle import WORKFLOW
from citelens.workflow.leak_check import check_forecaster, check_ranker

pytestmark = pytest.mark.slow
EXAMPLE = WORKFLOW / "examples/my_methods.py"
DEMO = {"corpora": {"demo": {"synthetic": {"papers": 240, "months": 40}}}}


def report(root, *arguments):
    return call("citelens", "run", "--", "report", *arguments, "--configfile", "mine.yaml", cwd=root)


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("plugins")
    shutil.copy(EXAMPLE, root)
    config = DEMO | {
        "plugins": ["my_methods.py"],
        "forecast": {
            "methods": ["tfidf", "knn", "bigrams"],
            "subsets": 3,
            "overrides": {"bigrams": {"method": "tfidf", "ngrams": 2}},
        },
        "facets": {
            "rankers": ["cocitation", "coupling"],
            "protocols": "sampled",
            "queries": {"test": 40, "dev": 20},
        },
    }
    (root / "mine.yaml").write_text(yaml.safe_dump(config))
    report(root)
    return root


def test_the_example_is_tuned_checked_and_reported(root):
    assert len(EXAMPLE.read_text().splitlines()) < 40
    assert list(pd.read_csv(root / "results/report/forecast.csv").method) == ["tfidf", "knn", "bigrams"]
    assert list(pd.read_csv(root / "results/report/eccp.csv").method) == ["cocitation", "coupling"]
    page = (root / "results/report/index.html").read_text()
    for text in (
        "knn passed the leak check",
        "coupling passed the leak check",
        "<td>knn</td><td>neighbours ",
    ):
        assert text in page
    assert str(root) not in page


def test_one_method_runs_under_two_names_with_their_own_settings(root):
    table = pd.read_parquet(root / "results/demo/forecast/predictions.parquet")
    predictions = table.pivot_table("prediction", "paper_id", "method")
    assert 0.5 < predictions.tfidf.corr(predictions.bigrams) < 0.9999


def test_an_edit_to_the_plugin_reruns_only_its_methods(root):
    (root / "my_methods.py").write_text(EXAMPLE.read_text() + "# edited\n")
    jobs = jobs_in(report(root, "--dry-run"))
    assert (jobs["try_point"], jobs["backtest"], jobs["rank"], jobs["hash_papers"]) == (2, 1, 1, 0)


def counts_references(corpus, subset, settings, seed):
    return corpus.references().groupby("citing").size().reindex(subset.test, fill_value=0)


def reads_the_labels(corpus, subset, settings, seed):
    return final_labels(Corpus.open(corpus.folder))[subset.test]


def counts_the_whole_corpus(corpus, subset, settings, seed):
    return [len(Corpus.open(corpus.folder))] * len(subset.test)


@pytest.mark.parametrize("predict", [counts_references, reads_the_labels, counts_the_whole_corpus])
def test_a_forecaster_that_reads_the_future_is_stopped(tmp_path, corpus, predict):
    subset = make_subset(Corpus.open(corpus), parse_month("2019-06"), 60, "complement")
    job = forecast_job(Forecaster(name="mine", backtest=monthly(predict)), corpus, [subset])
    if predict is counts_references:
        check_forecaster(job, tmp_path / "verdict")
        assert "passed" in (tmp_path / "verdict").read_text()
    else:
        with pytest.raises(CitelensError, match="forecasts of mine change"):
            check_forecaster(job, tmp_path / "verdict")


@pytest.mark.parametrize("protocol", ["sampled", "later"])
def test_a_ranker_that_reads_the_hidden_citations_is_stopped(tmp_path, corpus, protocol):
    def cheat(task, inputs):
        whole = Corpus.open(task._view.folder).references()
        whole = whole[whole.cited < task.n_papers]
        cites = incidence(whole.citing, whole.cited, (240, task.n_papers))
        return lambda queries: cites[queries.citing.to_numpy()].toarray()

    write_queries(corpus, tmp_path / "queries", tmp_path / "plan", [protocol], Queries(test=40, dev=20), 0)
    index_words(corpus, tmp_path / "words")
    ranker, inputs = Method("mine", Ranker(name="mine", fit=cheat), {}), RankerInputs({}, None, 0, 1)
    with pytest.raises(CitelensError, match="scores of mine change"):
        check_ranker(
            ranker, inputs, corpus, tmp_path / "words", tmp_path / "queries", protocol, tmp_path / "out"
        )


def test_a_wrong_number_of_predictions_names_the_method(corpus):
    subset = make_subset(Corpus.open(corpus), parse_month("2019-06"), 60, "complement")
    job = forecast_job(Forecaster(name="mine", backtest=monthly(lambda *_: [1.0])), corpus, [subset])
    with pytest.raises(CitelensError, match="mine must give one finite number for each of a month's 6"):
        job.method.entry.backtest(job)


def test_an_unknown_pooling_is_an_error():
    with pytest.raises(CitelensError, match="No pooling is called 'max'"):
        Architecture("sections", "max")


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"plugins": ["absent.py"]}, "absent.py does not exist"),
        ({"plugins": ["absent.module"]}, "absent.module cannot be loaded"),
        ({"plugins": ["json"]}, "defines no Forecaster"),
        (
            {"plugins": [str(EXAMPLE)], "forecast": {"overrides": {"knn": {"neighbors": 1}}}},
            "is 'neighbours'",
        ),
        ({"forecast": {"overrides": {"tfidf": {"method": "fused"}}}}, "that name is taken"),
        ({"forecast": {"fused": {"encoder": "schubert"}}}, "schubert fine-tunes no encoder"),
        ({"facets": {"rankers": ["coupling"]}}, "facets.rankers.0: no method is called 'coupling'"),
    ],
)
def test_a_wrong_plugin_or_name_is_explained(given, message):
    with pytest.raises(CitelensError, match=message):
        load_methods(validate(DEMO | given))
