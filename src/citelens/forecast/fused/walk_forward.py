"""Walk forward through the months: fit on what is known, forecast, and calibrate on the earlier forecasts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from citelens.config.forecast import Forecast
from citelens.corpus.view import Corpus
from citelens.forecast.fused.attributes import extract_attributes
from citelens.forecast.fused.calibration import calibrate, window
from citelens.forecast.fused.design import MIN_TERM_PAPERS, NGRAMS, Design, design
from citelens.forecast.fused.fitting import fit
from citelens.forecast.fused.history import AUTHORS, THEMES, HistoryFeatures
from citelens.forecast.fused.linear import Linear
from citelens.forecast.fused.model import Model, encoder_residual
from citelens.forecast.fused.variants import VARIANTS
from citelens.forecast.horizon import label_month
from citelens.forecast.imputation import YEAR
from citelens.forecast.subsets import make_subset
from citelens.forecast.terms import StoredTexts
from citelens.forecast.vocabulary import Vocabulary
from citelens.io.cache import Cache
from citelens.io.fingerprints import fingerprint
from citelens.io.progress import track
from citelens.io.ragged import RaggedArrays
from citelens.text.matrices import RowStack
from citelens.text.months import UNKNOWN
from citelens.text.tfidf import document_frequency

MIN_PAPERS = 10  # to fit anything on


class WalkForward:
    """Over the papers up to month `last`. `encoder` holds a neural method's predictions, by row.

    Only the models from month `saved_from` on get what they need to read papers from outside the corpus.
    """

    def __init__(
        self,
        corpus: Corpus,
        words: Path,
        last: int,
        method: str,
        settings: Forecast,
        encoder: pd.Series | None = None,
        cache: Cache = Cache(),
        saved_from: int = UNKNOWN,
    ) -> None:
        self._corpus = self._teacher = corpus
        self._settings, variant = settings, VARIANTS[method]
        view, pieces, trusted = corpus.as_of(last), RaggedArrays(words), None
        if not variant.revised_links:
            trusted = (corpus.details("version").version <= 1).to_numpy()  # An unknown version may be later.
            counted = np.append(trusted, True)[corpus.citations.citing]
            self._teacher = replace(corpus, citations=corpus.citations[counted])
        self.texts, self._headings = StoredTexts(pieces, len(view)), view.headings()
        papers = view.details("title", "abstract", "authors").assign(known=view.papers.known)
        self.traits = extract_attributes(papers, view.bibliographies(), self.texts, view, None)
        self.vocabulary = Vocabulary.of(self.texts if variant.text else [], NGRAMS, MIN_TERM_PAPERS)
        self._known, self._cache = view.papers.known.to_numpy(), cache
        self._text_known = view.papers.text_known.to_numpy()
        self._months = np.where(view.papers.labelled, view.papers.month, UNKNOWN)
        self._holders: dict[int, np.ndarray] = {}  # by month: the papers before it that have each term
        self._stamps: dict[int, str] = {}  # of each month's design
        self.design = self._describe(trusted, saved_from, last)
        self._used = variant.authors | (self.design.themes != THEMES.index(AUTHORS))
        self._scores = np.zeros(len(view))
        self._encoder = (
            (pd.Series(dtype=float) if encoder is None else encoder).reindex(range(len(view))).to_numpy()
        )

    def _describe(self, trusted: np.ndarray | None, saved_from: int, last: int) -> Design:
        keys = (self.traits.works, self.vocabulary.terms)  # unlike their columns, these outlast new months
        features, stacks = [], [RowStack(len(own) + 1) for own in keys]
        holding = np.zeros(len(self.vocabulary.terms) + 1, np.int32)
        for month in track(months := np.unique(self._known).tolist(), "months described", len(months)):
            start, end = self._span(month)
            counts = self.vocabulary.count(self.texts[start:end], NGRAMS)
            past = HistoryFeatures(self._teacher, self.traits, month, trusted)
            part = design(past, self.traits.part(start, end), counts, holding)
            features.append(part.features)
            self._stamps[month] = fingerprint(part.features)
            for stack, matrix, own in zip(stacks, (part.works, part.text), keys, strict=True):
                stack.extend(matrix)
                self._stamps[month] += fingerprint(matrix.data, matrix.indptr, own[matrix.indices])
            if month >= saved_from:
                self._holders[month] = holding
            holding = holding + document_frequency(counts).astype(np.int32)
        self._holders[last + 1] = holding
        return Design(np.vstack(features), stacks[0].matrix(), stacks[1].matrix(), part.themes)

    def forecasts(
        self, months: Sequence[int], horizon: int = UNKNOWN
    ) -> Iterator[tuple[int, Model, pd.DataFrame]]:
        """For each month, the model and a forecast for each of its papers. Citations end with `horizon`."""
        first = window(self._months, label_month(self._corpus, min(months[0], horizon))).min(
            initial=months[0]
        )
        walked = np.unique(self._known[self._known >= first])
        for month in track(walked.tolist(), "months fitted", len(walked)):
            (start, end), now = self._span(month), label_month(self._corpus, min(month, horizon))
            if linear := self._fit(now):
                self._scores[start:end] = linear.parts(self.design.part(start, end)).sum(1)
            if linear and month in months:
                model = self._calibrated(linear, month, now)
                own = (self.design.part(start, end), self.texts[start:end], self._headings[start:end])
                table = model.forecast(*own, self.vocabulary, self._encoder[start:end]).assign(
                    row=range(start, end)
                )
                yield month, model, table[self._corpus.papers.month.to_numpy()[start:end] == month]

    def next_model(self, month: int, last_model: Model, readings: pd.Series | None, horizon: int) -> Model:
        """Return the model for papers of the month after the last, once `forecasts` has walked there.

        `readings` are the last month's predictions by the encoder that will read those papers.
        """
        model = self._calibrated(last_model.linear, month, label_month(self._corpus, horizon))
        if readings is not None:  # each trained encoder has a level of its own
            model.blend[0] = np.mean(readings - model.blend[1] * self._scores[readings.index])
        return model

    def _span(self, month: int) -> tuple[int, int]:
        start, end = np.searchsorted(self._known, [month, month + 1])
        return int(start), int(end)

    def _fit(self, month: int) -> Linear | None:
        settings, ages = self._settings, month - self._months
        grown = np.any((ages >= YEAR) & (ages <= settings.train_months))  # imputation learns from these
        subset = make_subset(
            self._teacher, month, settings.train_months, settings.imputation if grown else "no_complement"
        )
        written = self._text_known[subset.train] <= month  # A later revision's references are not known yet.
        subset = subset._replace(
            train=subset.train[written], ages=subset.ages[written], labels=subset.labels[written]
        )
        if len(subset.train) < min(MIN_PAPERS, settings.min_train_papers):
            return None
        first, last = self._known[subset.train[[0, -1]]]
        spanned = [own for known, own in self._stamps.items() if first <= known <= last]
        content = fingerprint(*spanned, int(subset.train[0]) - self._span(first)[0])
        return fit(self.design, subset, settings.fused, self._used, self._cache, content)

    def _calibrated(self, linear: Linear, month: int, now: int) -> Model:
        rows = np.flatnonzero(np.isin(self._months, window(self._months, now)) & (self._text_known <= now))
        scores, readings, blend = self._scores[rows], self._encoder[rows], np.zeros(3)
        if (seen := ~np.isnan(readings)).sum() >= MIN_PAPERS:
            basis = np.column_stack([np.ones(len(rows)), scores])
            blend[:] = *np.linalg.lstsq(basis[seen], readings[seen])[0], 1
        months = self._corpus.papers.month.to_numpy()[: len(self._scores)]
        newest = np.flatnonzero(np.isin(months, window(months, month)) & (self._text_known <= month))
        counts, weight = calibrate(
            self._corpus.as_of(now),
            rows,
            np.column_stack([newest, months[newest]]),
            self._scores,
            encoder_residual(blend, self._scores, self._encoder),
        )
        blend[2] *= weight
        recent = newest[months[newest] > months[newest[-1]] - YEAR]
        return Model(
            linear,
            counts,
            blend,
            np.sort((self._scores + encoder_residual(blend, self._scores, self._encoder))[recent]),
            self._holders.get(month, np.zeros(0, np.int32)),
        )
