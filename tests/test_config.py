import pytest
from builders import forecaster
from commands import call

from citelens.config.repeated_keys import refuse_repeated_keys
from citelens.config.root import validate
from citelens.errors import CitelensError
from citelens.plugins import load_methods
from citelens.report.departures import departures
from citelens.workflow.bundle import WORKFLOW
from citelens.workflow.launch import compose

DEMO = {"corpora": {"demo": {"synthetic": {}}}}


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"forcast": {}}, "unknown key 'forcast'; the nearest known one is 'forecast'"),
        ({"forecast": {"neural": {"epoch": 3}}}, "forecast.neural: unknown key 'epoch'.*'epochs'"),
        ({"forecast": {"neural": {"rate": -1}}}, "forecast.neural.rate.0"),
        ({"forecast": {"neural": {"chunk_tokens": 64}}}, "overlap must be at most half"),
        ({"forecast": {"methods": ["bert"]}}, "forecast.methods.0: no method is called 'bert'"),
        ({"forecast": {"overrides": {"schubert": {"epochs": 0}}}}, "overrides.schubert.epochs"),
        ({"forecast": {"overrides": {"shubert": {}}}}, "overrides.shubert"),
        ({"facets": {"labels": {"nlm": "no/such/file"}}}, "facets.labels.nlm: .* does not exist"),
        ({"corpora": {"mine": {}}}, "corpora.mine: give one of 'folder'"),
        ({"corpora": {"report": {"synthetic": {}}}}, "call the corpus something else"),
        ({"corpora": {"../up": {"synthetic": {}}}}, "corpora.../up"),
    ],
)
def test_a_bad_config_names_the_key(given, message):
    with pytest.raises(CitelensError, match=message):
        load_methods(validate(DEMO | given))


def test_a_method_keeps_its_own_row_unless_overridden():
    forecast = validate(
        DEMO | {"forecast": {"neural": {"epochs": 1, "overlap": 7}, "overrides": {"schubert": {"rate": 0.5}}}}
    ).forecast
    schubert = forecaster("schubert", forecast).settings
    assert (schubert["epochs"], schubert["overlap"], schubert["rate"]) == ([20, 30, 40], 7, [0.5])
    assert forecaster("bert_first", forecast).settings["epochs"] == [1]


def test_the_full_preset_has_the_published_forecast_settings(tmp_path):
    assert departures(compose(tmp_path, "full", []), only="forecast").rows == []


def test_a_folder_gets_the_laptop_preset_and_its_own_name(tmp_path):
    folder = tmp_path / "my papers é"
    folder.mkdir()
    config = compose(folder, None, [{"forecast": {"seeds": [5]}}])
    assert list(config.corpora) == ["my-papers-é"]
    assert (config.forecast.schedule, config.forecast.seeds) == ("warm", [5])


@pytest.mark.parametrize("out", ["papers", "."])
def test_results_are_never_written_among_the_papers(tmp_path, out):
    (tmp_path / "papers").mkdir()
    with pytest.raises(CitelensError, match="would lie among the papers"):
        compose(tmp_path / "papers", None, [{"results": tmp_path / out}])


@pytest.mark.parametrize(
    "command", [("citelens", "run", "--"), ("snakemake", "-s", WORKFLOW / "Snakefile")], ids=["run", "plain"]
)
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--configfile", "twice.yaml"], "the key 'seeds' twice, on lines 2 and 4"),
        (["--config", "forecast={seeds: 1, seeds: 2}"], "the key 'seeds' twice"),
    ],
)
def test_a_repeated_key_is_refused(tmp_path, command, arguments, message):
    (tmp_path / "twice.yaml").write_text("forecast:\n  seeds: 1\n  schedule: warm\n  seeds: 2\n")
    assert message in call(*command, "--dry-run", *arguments, cwd=tmp_path, succeeds=False)


def test_a_key_may_override_a_merged_one_or_recur_in_another_block():
    refuse_repeated_keys([], ["forecast={a: &a {rate: 1}, b: {<<: *a, rate: 2}}"])
    with pytest.raises(CitelensError, match="'rate' twice"):
        refuse_repeated_keys([], ['forecast=[{"rate": 1,\t"rate": 2}]'])
