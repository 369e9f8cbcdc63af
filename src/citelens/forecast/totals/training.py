"""Test, train and save a corpus's model of citation totals, with the forecasts of the corpus's own papers."""

from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from citelens.config.forecast import Forecast
from citelens.corpus.view import Corpus
from citelens.corpus.works import WORK_COLUMNS
from citelens.forecast.accuracy import MIN_TEST_PAPERS, n_comparable
from citelens.forecast.fused.history import AUTHORS
from citelens.forecast.fused.variants import VARIANTS
from citelens.forecast.imputation import YEAR
from citelens.forecast.terms import StoredTexts
from citelens.forecast.totals.calibration import calibrate
from citelens.forecast.totals.counts import Observations, Totals, make_labels
from citelens.forecast.totals.design import Columns, known_term_share
from citelens.forecast.totals.fitting import Regression, reference_baseline
from citelens.forecast.totals.inputs import PAPER_COLUMNS, THEMES, VENUE, count_references, describe
from citelens.forecast.totals.linear import LinearModel
from citelens.forecast.totals.model import NO_FOLD, TotalsModel, cross_fitted_contributions, folds_of
from citelens.forecast.usable_references import usable_references
from citelens.io.progress import track
from citelens.io.ragged import RaggedArrays

MIN_MEAN_TOTAL = 1  # A year whose papers average fewer citations is too young to test on.
MIN_RECENT_PAPERS = 200  # Percentiles are among the last year's papers, or this many if that is more.
# A paper is out of domain if its share of known terms is well below that of nearly all corpus papers. Those
# have helped to make their own terms known, which the margin allows for.
OUT_OF_DOMAIN_PERCENTILE = 1
OUT_OF_DOMAIN_MARGIN = 0.8


class HeldOut(NamedTuple):
    """Papers with scores by regressions that had not seen their totals."""

    rows: np.ndarray
    scores: np.ndarray
    phrase: str  # It says which papers they are, such as "of 2018".


class Training:
    """The training of one corpus's model. Creating it describes all the papers."""

    def __init__(self, corpus: Corpus, terms_folder: Path, settings: Forecast, totals: Totals) -> None:
        self._settings = settings
        self._totals = totals
        self._folds = folds_of(corpus.papers.paper_id.tolist())
        papers = corpus.details(*PAPER_COLUMNS)
        references = usable_references(corpus, *WORK_COLUMNS)
        self.n_references = count_references(papers, references)
        # An undated paper is described as if it were new.
        appeared = np.nan_to_num(totals.appeared, nan=np.nanmax(totals.appeared))
        inputs = describe(papers, references, StoredTexts(RaggedArrays(terms_folder), len(corpus)), appeared)
        themes = set(THEMES)
        if not VARIANTS[settings.current_method].authors:
            themes.remove(AUTHORS)
        if not settings.current_uses_venue:
            themes.remove(VENUE)
        self._columns = Columns.fit(inputs, themes)
        self._design = self._columns.design(inputs)

    @cached_property
    def _regression(self) -> Regression:
        return Regression(self._design, self._totals, self._settings.fused.penalty)

    @cached_property
    def _fold_regressions(self) -> list[LinearModel]:
        rows = self._totals.rows
        folds = track(range(NO_FOLD + 1), "models of the totals fitted", NO_FOLD + 1)
        return [self._regression.fit(rows[self._folds[rows] != fold]) for fold in folds]

    def held_out(self) -> HeldOut:
        """Score the newest year that has had time to be cited, by a regression on the years before it.

        A year with too few papers is joined by those before it. If that leaves too few to learn from, all
        papers are scored by their folds' regressions.
        """
        totals = self._totals
        rows = totals.rows
        years = (totals.appeared[rows] // YEAR).astype(int)
        usable = [
            year for year in np.unique(years) if totals.counts[rows[years == year]].mean() >= MIN_MEAN_TOTAL
        ]
        for first in reversed(usable):
            test, train = rows[(years >= first) & (years <= usable[-1])], rows[years < first]
            if len(train) < max(self._settings.min_train_papers, len(test) / 2):
                break
            if n_comparable(totals.counts[test], totals.ages[test]) >= MIN_TEST_PAPERS:
                scores = self._regression.fit(train).contributions(self._design, len(self._folds)).sum(1)
                phrase = f"of {first}" if first == usable[-1] else f"of {first} to {usable[-1]}"
                return HeldOut(test, scores[test], phrase)
        return HeldOut(rows, self._scores(self._fold_regressions)[rows], "drawn at random from all years")

    def model(self, observations: Observations, baseline_rho: float | None = None) -> TotalsModel:
        """Return the calibrated model. With `baseline_rho`, it goes by the number of references alone."""
        totals = self._totals
        if baseline_rho is None:
            regressions = self._fold_regressions
        else:
            regressions = [reference_baseline(baseline_rho)] * (NO_FOLD + 1)
        scores = self._scores(regressions)
        distribution = calibrate(observations, scores, totals.appeared)
        labels = make_labels(totals.counts[totals.rows], totals.ages[totals.rows])
        slope = (
            distribution.slope if distribution else np.average(labels.log_spread, weights=labels.reliability)
        )

        dates = np.nan_to_num(totals.appeared)
        first_recent = min(dates.max() - YEAR + 1, np.sort(dates)[-MIN_RECENT_PAPERS:][0])
        shares = known_term_share(self._design)
        shares = shares[~np.isnan(shares)]
        usual_share = np.percentile(shares, OUT_OF_DOMAIN_PERCENTILE) if len(shares) else 0
        return TotalsModel(
            self._columns,
            regressions,
            distribution,
            float(slope),
            np.sort(scores[dates >= first_recent]),
            float(OUT_OF_DOMAIN_MARGIN * usual_share),
        )

    def save(self, model: TotalsModel, out: Path) -> None:
        """Write the model, and each corpus paper's forecast by the regression of its fold."""
        model.save(out)
        forecasts = model.forecast(self._design, self._folds).assign(row=range(len(self._folds)))
        table = pa.Table.from_pandas(forecasts, preserve_index=False)
        pq.write_table(table, out / "forecasts.parquet", row_group_size=1024, compression="zstd")

    def _scores(self, regressions: list[LinearModel]) -> np.ndarray:
        return cross_fitted_contributions(regressions, self._design, self._folds).sum(1)
