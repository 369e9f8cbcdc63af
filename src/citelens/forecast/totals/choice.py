"""Choose a corpus's current model by held-out evidence, and say how accurate it is.

There are three candidates. The model of citation totals comes first, since totals count citations worldwide.
It gives way to the last `fused` model, which has learned from dated citations, if it is untested or ranks the
totals clearly worse. Either gives way to the number of references if it is clearly worse than that.
"""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from citelens.config.forecast import Forecast
from citelens.corpus.period import last_regular_month
from citelens.corpus.view import OUTSIDE, Corpus
from citelens.forecast.accuracy import (
    MIN_TEST_PAPERS,
    Accuracy,
    is_clearly_worse,
    measure_accuracy,
    n_comparable,
)
from citelens.forecast.horizon import MIN_CITED_PAPERS
from citelens.forecast.imputation import YEAR, cumulative_counts
from citelens.forecast.totals.counts import Observations, Totals, first_year_observations
from citelens.forecast.totals.inputs import count_references
from citelens.forecast.totals.training import HeldOut, Training
from citelens.text.months import UNKNOWN, format_month

Description = dict[str, Any]  # It has the keys "accuracy", "notes" and "totals", as docs/formats.md says.
# Above this size, an export with totals gets no models of single months, which every update would fit again.
MAX_PAPERS_FOR_BOTH = 10_000
NO_COUNTS = (
    "Too few papers were counted at the age of about a year, so forecasts rank papers but give no counts."
)


def can_learn_from(totals: Totals, settings: Forecast) -> bool:
    """Return whether enough papers have a total, and enough of those have been cited."""
    n_cited = np.sum(totals.counts > 0)
    min_papers = settings.min_train_papers
    return bool(len(totals.rows) >= min_papers and n_cited >= min(MIN_CITED_PAPERS, min_papers / 2))


def why_totals_suffice(corpus: Corpus, horizon: int, totals: Totals, settings: Forecast) -> str | None:
    """Return why no models of single months are worth their time, or None if they may be.

    That is so in an export whose only dated citations are the links between its own papers, if those are few
    or the export is large.
    """
    dated = corpus.citations[corpus.citations.known != UNKNOWN]
    is_export = np.mean(corpus.details("format").format == "export") > 1 / 2
    has_totals = can_learn_from(totals, settings) and len(totals.rows) > len(corpus) / 2
    is_year_old = corpus.papers.month.to_numpy() + YEAR <= horizon
    if not (is_export and has_totals and is_year_old.any()) or (dated.citing == OUTSIDE).any():
        return None
    if len(corpus) > MAX_PAPERS_FOR_BOTH:
        return (
            "Its totals do not say when each citation was made, and a model for each month from the links "
            "between its papers would take long. Add dated citations."
        )
    uncited_share = np.mean(cumulative_counts(corpus)[is_year_old, YEAR] == 0)
    if uncited_share <= 1 / 2:
        return None
    return (
        "Its totals do not say when each citation was made, and the links between its papers are too few: "
        f"{uncited_share:.0%} of them have none in their first year. Add dated citations."
    )


def choose_current_model(
    corpus: Corpus,
    terms_folder: Path,
    settings: Forecast,
    totals: Totals,
    dated_scores: pd.Series | None,
    horizon: int,
    out: Path,
) -> Description:
    """Describe the current model, and save it in `out / "totals"` unless it is the last `fused` one.

    `dated_scores` are the `fused` models' out-of-time predictions by row, if there are such models. `horizon`
    is the last month whose dated citations are complete.
    """
    notes = []
    if can_learn_from(totals, settings):
        training = Training(corpus, terms_folder, settings, totals)
        test = training.held_out()
        accuracy = measure_accuracy(
            test.scores,
            training.n_references[test.rows],
            totals.counts[test.rows],
            totals.ages[test.rows],
            target="citation totals",
            held_out=test.phrase,
        )
        if dated_scores is None or (accuracy and not _is_worse_than_dated(test, dated_scores, totals)):
            return _save_totals_model(corpus, training, totals, accuracy, out / "totals")
        notes.append(
            "The citation totals are not used: a model of them was untestable, or ranked them worse."
        )
    elif dated_scores is None:
        return {"accuracy": None, "notes": notes, "totals": None}
    tested = _test_dated_model(corpus, terms_folder, settings, dated_scores, horizon, out / "totals")
    return {"accuracy": None, "notes": notes, "totals": None} | tested


def _is_worse_than_dated(test: HeldOut, dated_scores: pd.Series, totals: Totals) -> bool:
    """Return whether the `fused` models rank the held-out papers' totals clearly better."""
    rival = dated_scores.reindex(test.rows).to_numpy()
    has_both = ~np.isnan(rival)
    counts, ages = totals.counts[test.rows[has_both]], totals.ages[test.rows[has_both]]
    if n_comparable(counts, ages) < MIN_TEST_PAPERS:
        return False
    return is_clearly_worse(test.scores[has_both], rival[has_both], counts, ages)


def _save_totals_model(
    corpus: Corpus, training: Training, totals: Totals, accuracy: Accuracy | None, out: Path
) -> Description:
    """Save the model of the totals, or the baseline if that is clearly better, and describe it."""
    baseline_rho = accuracy.baseline_rho if accuracy and accuracy.falls_back else None
    model = training.model(first_year_observations(corpus, totals), baseline_rho)
    training.save(model, out)

    as_of = int(totals.counted[totals.rows].max())
    # The papers without a total have had a part in the vocabulary, so the model is no older than they are.
    other_months = totals.appeared[np.isnan(totals.counts) & ~np.isnan(totals.appeared)]
    known_from = int(other_months.max(initial=as_of))
    notes = []
    if not totals.is_inference_sound:
        known_from = UNKNOWN
        notes.append(
            "The export does not say when its totals were counted, nor do its newest papers show it."
        )
    elif not totals.is_date_stated[totals.rows].all():
        inferred = format_month(int(totals.counted[totals.rows][~totals.is_date_stated[totals.rows]].max()))
        notes.append(
            f"Totals without a date are taken to be of {inferred}, as the newest of their papers are."
        )
    if not model.distribution:
        notes.append(NO_COUNTS)
    return {
        "accuracy": accuracy and accuracy._asdict(),
        "notes": notes,
        "totals": {"as_of": as_of, "known_from": known_from, "counted": "citations worldwide"},
    }


def _test_dated_model(
    corpus: Corpus, terms_folder: Path, settings: Forecast, scores: pd.Series, horizon: int, out: Path
) -> Description:
    """Test the `fused` models on the newest finished year, and save the baseline if it is clearly better."""
    months = corpus.papers.month.to_numpy()
    last_month = last_regular_month(months)
    known_until = min(horizon, last_month)
    view = corpus.as_of(known_until)
    counts = np.full(len(corpus), np.nan)
    counts[: len(view)] = cumulative_counts(view)[:, YEAR]
    counts[(months + YEAR > known_until) | ~corpus.papers.labelled] = np.nan
    scores = scores[~np.isnan(counts[scores.index])]
    if scores.empty:
        return {}
    scores = scores[months[scores.index] > months[scores.index].max() - YEAR]
    rows = scores.index.to_numpy()
    accuracy = measure_accuracy(
        scores.to_numpy(),
        count_references(corpus.details("reference_count"), corpus.bibliographies())[rows],
        counts[rows],
        months[rows],
        target="first-year citations",
        held_out=f"of {format_month(months[rows].min())} to {format_month(months[rows].max())}",
    )
    if not accuracy:
        return {}
    if not accuracy.falls_back:
        return {"accuracy": accuracy._asdict()}

    # A first-year count is a total that was counted at the age of a year.
    appeared = np.where(months == UNKNOWN, np.nan, months)
    first_years = Totals(counts, appeared, appeared + YEAR, ~np.isnan(counts), is_inference_sound=True)
    observations = Observations(
        first_years.rows, counts[first_years.rows], first_years.ages[first_years.rows]
    )
    training = Training(corpus, terms_folder, settings, first_years)
    training.save(training.model(observations, accuracy.baseline_rho), out)
    baseline = {"as_of": last_month + 1, "known_from": last_month + 1, "counted": None}
    return {"accuracy": accuracy._asdict(), "totals": baseline}
