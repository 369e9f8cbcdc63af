"""Run the `fused` citation forecaster month by month, so that no forecast uses anything from its future.

First each paper is described by what was known before its month. Then, for each month in turn, a ridge
regression is fitted on the earlier papers, and scores that month's papers. The earlier months' scores, which
were made out of time in the same way, calibrate the map from a score to a count of citations.

Months are integers (12 * year + month - 1). A paper's *row* is its position in the corpus, which is sorted by
date. A paper is *labelled* if its citations are known. A month's *label month* is the one up to which
citations can be counted in it: the same month, unless the citations end earlier or are dated only by year.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from citelens.config.forecast import Forecast
from citelens.corpus.view import Corpus
from citelens.corpus.works import WORK_COLUMNS
from citelens.forecast.fused.attributes import extract_attributes
from citelens.forecast.fused.calibration import calibrate, calibration_months
from citelens.forecast.fused.design import MIN_TERM_PAPERS, NGRAMS, Design, build_design
from citelens.forecast.fused.details import Details, Names
from citelens.forecast.fused.fitting import fit
from citelens.forecast.fused.history import AUTHORS, THEMES, HistoryFeatures
from citelens.forecast.fused.linear import LinearModel
from citelens.forecast.fused.model import EncoderBlend, Model
from citelens.forecast.fused.references import original_references
from citelens.forecast.fused.variants import VARIANTS
from citelens.forecast.horizon import label_month
from citelens.forecast.imputation import YEAR
from citelens.forecast.subsets import make_subset
from citelens.forecast.terms import StoredTexts, words_by_hash
from citelens.forecast.usable_references import marked_references
from citelens.forecast.vocabulary import Vocabulary
from citelens.io.cache import Cache
from citelens.io.fingerprints import fingerprint
from citelens.io.progress import track
from citelens.io.ragged import RaggedArrays
from citelens.text.matrices import Matrix, RowStack
from citelens.text.months import UNKNOWN
from citelens.text.tfidf import document_frequency

MIN_PAPERS = 10  # Neither the ridge regression nor the encoder's blend is fitted on fewer papers.


class WalkForward:
    """The walk-forward run of one method of the `fused` family. Creating it describes all the papers.

    Args:
        corpus: The whole corpus.
        terms_folder: The folder of the papers' hashed words.
        last_month: The month of the last papers to describe.
        method: The name of the family's member, which decides the inputs that are used.
        settings: The forecasting settings.
        encoder_predictions: A neural method's out-of-time predictions, by row, if they are to be blended in.
        cache: Where the months' ridge solutions are cached.
        saved_from: The first month whose model gets the document frequencies that it needs to describe papers
            from outside the corpus. By default only the model after `last_month` does.
    """

    def __init__(
        self,
        corpus: Corpus,
        terms_folder: Path,
        last_month: int,
        method: str,
        settings: Forecast,
        encoder_predictions: pd.Series | None = None,
        cache: Cache = Cache(),
        saved_from: int = UNKNOWN,
    ) -> None:
        variant = VARIANTS[method]
        self._corpus = corpus
        self._settings = settings
        self._cache = cache
        self._training_corpus = corpus  # Its citations make the features and the training labels.
        self._trusted = None  # This marks the papers whose references count, where not all do.
        if not variant.revised_links:
            # An unknown version may be a later one.
            self._trusted = (corpus.details("version").version <= 1).to_numpy()
            # A citing paper from outside the corpus has the row -1, which selects the appended True.
            is_counted = np.append(self._trusted, True)[corpus.citations.citing]
            self._training_corpus = replace(corpus, citations=corpus.citations[is_counted])

        view = corpus.as_of(last_month)
        self._known_months = view.papers.known.to_numpy()  # by when each paper had appeared
        self._text_months = view.papers.text_known.to_numpy()  # by when its stored, maybe revised, text had
        self._labelled_months = np.where(view.papers.labelled, view.papers.month, UNKNOWN)
        self._headings = view.headings()
        self.texts = StoredTexts(RaggedArrays(terms_folder), len(view))
        papers = view.details("title", "abstract", "authors", "author_ids")
        references = original_references(self._known_months, marked_references(view, *WORK_COLUMNS), view)
        self.attributes = extract_attributes(papers, references, self.texts, None)
        # Every reference is evidence on the work that it names, but only the usable ones describe its paper.
        self._usable_attributes = self.attributes._replace(
            references=self.attributes.references[references.usable]
        )
        words = words_by_hash([*papers.title, *papers.abstract])  # Reasons name no other words.
        self._names = Names(
            papers.authors.tolist(), references.label[references.usable], papers.title.tolist(), words
        )
        self.vocabulary = Vocabulary.from_texts(self.texts if variant.text else [], NGRAMS, MIN_TERM_PAPERS)

        self._document_frequencies: dict[int, np.ndarray] = {}  # by month, over the papers before it
        self._design_fingerprints: dict[int, str] = {}  # by month, of its papers' inputs
        self.design = self._describe_papers(saved_from, last_month)
        self._feature_mask = np.ones(len(self.design.themes), bool)
        if not variant.authors:
            self._feature_mask[self.design.themes == THEMES.index(AUTHORS)] = False

        self._scores = np.zeros(len(view))  # `forecasts` fills these in, month by month.
        if encoder_predictions is None:
            encoder_predictions = pd.Series(dtype=float)
        self._encoder_predictions = encoder_predictions.reindex(range(len(view))).to_numpy()  # NaN if none

    def forecasts(
        self, months: Sequence[int], horizon: int = UNKNOWN, with_details: bool = True
    ) -> Iterator[tuple[int, Model, pd.DataFrame]]:
        """Yield each of the months with its model and its papers' forecasts. Citations end with `horizon`.

        The months before the first are fitted and scored too, as far back as its calibration reaches.
        `with_details`, the reasons name the authors, works and words behind them.
        """
        first_label_month = label_month(self._corpus, min(months[0], horizon))
        first_month = calibration_months(self._labelled_months, first_label_month).min(initial=months[0])
        all_months = np.unique(self._known_months[self._known_months >= first_month]).tolist()
        for month in track(all_months, "months fitted", len(all_months)):
            labels_until = label_month(self._corpus, min(month, horizon))
            linear = self.fit_linear(labels_until)
            if linear is None:
                continue
            start, end = self._row_range(month)
            inputs = self.design.slice(start, end)
            self._scores[start:end] = linear.contributions(inputs).sum(1)
            if month not in months:
                continue
            model = self._calibrate(linear, month, labels_until)
            table = model.forecast(
                inputs,
                self.texts[start:end],
                self._headings[start:end],
                self.vocabulary,
                self._encoder_predictions[start:end],
                self._details(linear, month) if with_details else None,
            )
            # Papers that are dated only by year are among December's rows, but get no forecast.
            has_month = self._corpus.papers.month.to_numpy()[start:end] == month
            yield month, model, table.assign(row=range(start, end))[has_month]

    def next_model(
        self, month: int, last_model: Model, encoder_predictions: pd.Series | None, horizon: int
    ) -> Model:
        """Return the model for papers of the month after the last, once `forecasts` has walked there.

        `encoder_predictions` are for the last month's rows, by the encoder that will read the new papers.
        """
        model = self._calibrate(last_model.linear, month, label_month(self._corpus, horizon))
        if encoder_predictions is None:
            return model
        # Each trained encoder's predictions have a different offset.
        intercept = np.mean(encoder_predictions - model.blend.slope * self._scores[encoder_predictions.index])
        return model._replace(blend=model.blend._replace(intercept=intercept))

    def fit_linear(self, month: int) -> LinearModel | None:
        """Return the ridge regression on the labels known in this month, or None if they are too few."""
        settings = self._settings
        ages = month - self._labelled_months
        can_impute = np.any((ages >= YEAR) & (ages <= settings.train_months))  # It learns from these papers.
        imputation = settings.imputation if can_impute else "no_complement"
        subset = make_subset(self._training_corpus, month, settings.train_months, imputation)
        # A later revision's references are not known yet, so such a paper is not trained on.
        has_text = self._text_months[subset.train] <= month
        subset = subset._replace(
            train=subset.train[has_text], ages=subset.ages[has_text], labels=subset.labels[has_text]
        )
        if len(subset.train) < min(MIN_PAPERS, settings.min_train_papers):
            return None
        design_fingerprint = self._training_fingerprint(subset.train)
        return fit(self.design, subset, settings.fused, self._feature_mask, self._cache, design_fingerprint)

    def _describe_papers(self, saved_from: int, last_month: int) -> Design:
        """Return all papers' inputs, and record the months' fingerprints and document frequencies."""
        features = []
        works = RowStack(len(self.attributes.works) + 1)
        text = RowStack(len(self.vocabulary.terms) + 1)
        neighbours = RowStack(len(self._known_months))
        frequency = np.zeros(len(self.vocabulary.terms) + 1, np.int32)
        months = np.unique(self._known_months).tolist()
        for month in track(months, "months described", len(months)):
            start, end = self._row_range(month)
            term_counts = self.vocabulary.count(self.texts[start:end], NGRAMS)
            inputs = build_design(
                self._history(month), self._usable_attributes.slice(start, end), term_counts, frequency
            )
            features.append(inputs.features)
            works.extend(inputs.works)
            text.extend(inputs.text)
            neighbours.extend(inputs.neighbours)
            self._design_fingerprints[month] = (
                fingerprint(inputs.features)
                + _matrix_fingerprint(inputs.works, self.attributes.works)
                + _matrix_fingerprint(inputs.text, self.vocabulary.terms)
            )
            if month >= saved_from:
                self._document_frequencies[month] = frequency
            frequency = frequency + document_frequency(term_counts).astype(np.int32)
        self._document_frequencies[last_month + 1] = frequency
        return Design(np.vstack(features), works.matrix(), text.matrix(), inputs.themes, neighbours.matrix())

    def _history(self, month: int) -> HistoryFeatures:
        return HistoryFeatures(self._training_corpus, self.attributes, month, self._trusted)

    def _details(self, linear: LinearModel, month: int) -> Details:
        """Return what is behind the reasons of the month's papers."""
        start, end = self._row_range(month)
        first, last = np.searchsorted(self._usable_attributes.reference_columns.citing, [start, end])
        names = self._names._replace(
            authors=self._names.authors[start:end], works=self._names.works.iloc[first:last]
        )
        papers = self._usable_attributes.slice(start, end)
        return Details(self._history(month), linear, papers, self.design.slice(start, end), names)

    def _row_range(self, month: int) -> tuple[int, int]:
        """Return the start and the exclusive end of the rows that became known in this month."""
        start, end = np.searchsorted(self._known_months, [month, month + 1])
        return int(start), int(end)

    def _training_fingerprint(self, rows: np.ndarray) -> str:
        """Return a digest of the inputs of the months that the rows span, and of where the rows start."""
        first_month, last_month = self._known_months[rows[[0, -1]]]
        digests = [
            digest
            for month, digest in self._design_fingerprints.items()
            if first_month <= month <= last_month
        ]
        month_start, _ = self._row_range(first_month)
        return fingerprint(*digests, int(rows[0]) - month_start)

    def _calibrate(self, linear: LinearModel, month: int, labels_until: int) -> Model:
        """Return the month's whole model, calibrated on the scores of earlier months."""
        in_window = np.isin(self._labelled_months, calibration_months(self._labelled_months, labels_until))
        rows = np.flatnonzero(in_window & (self._text_months <= labels_until))
        # The newest papers need no labels, so they reach up to the month itself.
        paper_months = self._corpus.papers.month.to_numpy()[: len(self._scores)]
        is_new = np.isin(paper_months, calibration_months(paper_months, month))
        newest_rows = np.flatnonzero(is_new & (self._text_months <= month))
        newest_months = paper_months[newest_rows]

        blend = _regress_encoder(self._scores[rows], self._encoder_predictions[rows])
        residuals = blend.correction(self._scores, self._encoder_predictions)
        distribution, residual_weight = calibrate(
            self._corpus.as_of(labels_until), rows, newest_rows, newest_months, self._scores, residuals
        )
        blend = blend._replace(weight=blend.weight * residual_weight)
        scores = self._scores + blend.correction(self._scores, self._encoder_predictions)
        last_year_rows = newest_rows[newest_months > newest_months[-1] - YEAR]
        frequency = self._document_frequencies.get(month, np.zeros(0, np.int32))
        return Model(linear, distribution, blend, np.sort(scores[last_year_rows]), frequency)


def _regress_encoder(scores: np.ndarray, encoder_predictions: np.ndarray) -> EncoderBlend:
    """Regress the predictions on the scores, and return that line with weight 1. Too few give zeros."""
    has_prediction = ~np.isnan(encoder_predictions)
    if has_prediction.sum() < MIN_PAPERS:
        return EncoderBlend(*np.zeros(3))
    basis = np.column_stack([np.ones(len(scores)), scores])
    intercept, slope = np.linalg.lstsq(basis[has_prediction], encoder_predictions[has_prediction])[0]
    return EncoderBlend(intercept, slope, weight=np.float64(1))


def _matrix_fingerprint(matrix: Matrix, column_hashes: np.ndarray) -> str:
    """Return a digest that names columns by their hashes, since new months' papers renumber the columns."""
    return fingerprint(matrix.data, matrix.indptr, column_hashes[matrix.indices])
