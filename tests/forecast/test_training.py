"""Checks the gradients, the learning-rate schedule and the resumption of neural training."""

import numpy as np
import pytest
import torch
from builders import training_run

from citelens.config.forecast import Forecast, Hardware
from citelens.corpus.view import Corpus
from citelens.errors import CitelensError
from citelens.forecast.neural import training_loop
from citelens.forecast.neural.backtest import Development
from citelens.forecast.neural.budget import Budget
from citelens.forecast.neural.training import make_optimizer, plan_steps, take_step
from citelens.forecast.neural.training_loop import build_model, train_months
from citelens.forecast.subsets import make_subset
from citelens.text.months import parse_month

METHOD = "hier_split_transformer"
CONFIG = Forecast(neural={"chunk_tokens": 32, "overlap": 4, "dropout": 0, "batch_size": 8})
CPU = torch.device("cpu")


def train_config(**changes):
    return training_run(METHOD, CONFIG, None, None, **changes).config


@pytest.fixture
def subsets(corpus):
    return [
        make_subset(Corpus.open(corpus), parse_month(m), 60, "complement") for m in ("2019-03", "2019-04")
    ]


@pytest.fixture
def run(checkpoint, tokens):
    return training_run(METHOD, CONFIG, checkpoint, tokens)


def plain_forecast(model, paper):
    """Return the forecast of the hierarchical model as the study describes it, on Hugging Face's modules."""

    def encode(chunk):
        types = (torch.arange(len(chunk.tokens)) >= chunk.second_segment).long()
        inputs = {"input_ids": torch.from_numpy(chunk.tokens)[None], "token_type_ids": types[None]}
        return model.encoder.model(**inputs).last_hidden_state[0, 0]

    sections = torch.stack([torch.stack([encode(chunk) for chunk in section]).mean(0) for section in paper])
    return model.head.linear(model.mixer.layer(sections[None])[0].mean(0))[0]


@pytest.mark.parametrize("budget", [40, 700, 100_000], ids=["below a paper", "some papers", "the batch"])
def test_any_token_budget_gives_the_plain_models_full_batch_gradient(run, subsets, budget):
    budget = Budget(CPU, False, budget)
    ours, plain = build_model(run, budget), build_model(run, budget).eval()
    for config in (ours.encoder.model.config, ours.mixer.config):
        config.hidden_dropout_prob = config.attention_probs_dropout_prob = 0
    step = plan_steps(subsets[0], run.config, 0, warm=False)[0]._replace(learning_rate=0)
    for _ in range(2):  # The rate is 0, and the second step must not keep the first one's gradient.
        take_step(ours, make_optimizer(ours, run.config), step, "mse", budget)
    forecasts = torch.stack([plain_forecast(plain, plain.read(row)) for row in step.rows])
    torch.nn.functional.mse_loss(forecasts, torch.tensor(step.labels).float()).backward()
    gradients = (
        {n: 0 * p if p.grad is None else p.grad for n, p in m.named_parameters()} for m in (ours, plain)
    )
    torch.testing.assert_close(*gradients, atol=1e-5, rtol=1e-3)


def test_the_rate_warms_up_for_a_tenth_and_then_falls(subsets):
    steps = plan_steps(subsets[0], train_config(batch_size=21, epochs=5, rate=1), 0, warm=False)
    assert [step.learning_rate for step in steps] == pytest.approx([0.5, 1, *(np.arange(18, 0, -1) / 18)])
    assert sorted(np.concatenate([step.rows for step in steps[:4]])) == list(subsets[0].train)


def test_a_warm_month_is_brief_and_sees_every_new_paper(subsets):
    rows = np.concatenate(
        [step.rows for step in plan_steps(subsets[1], train_config(epochs=2), 0, warm=True)]
    )
    assert len(rows) == round(train_config().warm_share * 2 * len(subsets[1].train))
    assert set(subsets[0].test) <= set(rows)


def interrupted(monkeypatch, after, *arguments):
    """Run a backtest that dies after so many steps. Return its result, if any, and the steps it took."""
    taken = []

    def dying_step(*step):
        if len(taken) == after:
            raise KeyboardInterrupt
        taken.append(take_step(*step))
        return taken[-1]

    monkeypatch.setattr(training_loop, "take_step", dying_step)
    try:
        return [tuple(month) for month in train_months(*arguments)[0]], len(taken)
    except KeyboardInterrupt:
        return None, len(taken)


def test_a_killed_job_resumes_to_the_same_bits(run, subsets, tmp_path, monkeypatch):
    arguments = (run, subsets, Hardware(device="cpu", save_seconds=0), tmp_path / "state")
    unbroken, total = interrupted(monkeypatch, None, *arguments)
    assert interrupted(monkeypatch, total - 2, *arguments)[0] is None
    resumed, steps = interrupted(monkeypatch, None, *arguments)
    assert steps == 2
    np.testing.assert_equal(resumed, unbroken)
    assert not (tmp_path / "state").exists()


def test_a_state_saved_under_other_settings_is_not_taken_up(run, subsets, tmp_path, monkeypatch):
    rest = (subsets, Hardware(device="cpu", save_seconds=0), tmp_path / "state")
    _, total = interrupted(monkeypatch, None, run, *rest)
    interrupted(monkeypatch, 3, run, *rest)
    assert interrupted(monkeypatch, None, run._replace(config=train_config(rate=2e-3)), *rest)[1] == total


def test_a_further_month_goes_on_from_the_last_state_to_the_same_bits(run, subsets, tmp_path, monkeypatch):
    rest = (Hardware(device="cpu"), tmp_path / "state")
    unbroken, total = interrupted(monkeypatch, None, run, subsets, *rest)
    _, first = interrupted(monkeypatch, None, run, subsets[:1], *rest, True)
    extended, steps = interrupted(monkeypatch, None, run, subsets, *rest, True)
    assert 0 < steps == total - first
    np.testing.assert_equal(extended, unbroken)
    (tmp_path / "state").write_bytes((tmp_path / "state").read_bytes()[:9000])
    assert interrupted(monkeypatch, None, run, subsets, *rest)[1] == total


def test_a_lower_token_budget_resumes_the_same_state(run, subsets, tmp_path, monkeypatch):
    def steps_taken(after, **hardware):
        settings = Hardware(device="cpu", save_seconds=0, **hardware)
        return interrupted(monkeypatch, after, run, subsets, settings, tmp_path / "state")[1]

    total = steps_taken(None)
    assert steps_taken(3) + steps_taken(None, token_budget=64) == total


def test_the_curve_has_the_loss_and_each_epochs_development_score_and_changes_no_forecast(run, subsets):
    run, month = run._replace(config=train_config(epochs=3)), subsets[:1]
    (plain,), _ = train_months(run, month, Hardware(device="cpu"))
    development = Development(month[0].test, plain.predictions)  # So the last score must be perfect.
    (scored,), _ = train_months(run, month, Hardware(device="cpu"), development=development)
    np.testing.assert_array_equal(scored.predictions, plain.predictions)
    epochs, losses, rhos = scored.curve.T
    assert list(epochs[~np.isnan(rhos)]) == [1, 2, 3]
    assert rhos[-1] == pytest.approx(100)
    assert losses[-1] < losses[0] < 2 * np.mean(month[0].labels ** 2)


def test_divergence_is_an_error(run, subsets, tmp_path):
    with pytest.raises(CitelensError, match="diverged"):
        train_months(
            run._replace(config=train_config(rate=1e30)), subsets, Hardware(device="cpu"), tmp_path / "state"
        )


def test_chunks_longer_than_the_encoder_reads_are_refused(run):
    with pytest.raises(CitelensError, match="reads at most 66"):
        build_model(run._replace(config=train_config(chunk_tokens=128)), Budget(CPU, False, 1))
