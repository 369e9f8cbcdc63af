"""Make, write and read the monthly train and test splits on which citation forecasters are backtested.

The *subset* of month T tests on the papers that appeared in T, and trains on earlier papers with their labels
as they were known in T. The first subset's month is the development month, and the others are test months.
A paper's *row* is its position in the corpus, which is sorted by date. A month is the integer
12 * year + month - 1.
"""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from citelens.config.forecast import Imputation
from citelens.corpus.view import Corpus
from citelens.errors import CitelensError
from citelens.forecast.horizon import citation_horizon, label_month, trainable_months
from citelens.forecast.imputation import YEAR, cumulative_counts, impute
from citelens.forecast.schedule import subset_months
from citelens.io.fingerprints import fingerprint
from citelens.text.months import UNKNOWN, format_month, parse_month


class Subset(NamedTuple):
    """One month's forecasting task: the papers to learn from, their labels, and the papers to forecast.

    Papers are given as rows, oldest first. A row indexes `corpus.papers`, `corpus.details(...)` and any array
    with one entry per corpus paper. So with such an array of features, a forecaster is:

        model = Ridge().fit(features[subset.train], subset.labels)
        predictions = model.predict(features[subset.test])

    The test papers' labels are not here, since they lie in the future. A paper whose month or citations are
    unknown is in neither `train` nor `test`. The arrays must not be modified.

    Attributes:
        month: The month of the test papers, in which the forecast is made. It is the integer
            `12 * year + month - 1`, which `citelens.text.months.format_month` writes as "YYYY-MM".
        train: The rows of the training papers, which are from 1 to `forecast.train_months` months old.
        ages: Each training paper's age in months, at least 1. It runs up to `month` or, where most citations
            are dated only by year, up to the last December, since the labels can count no further.
        labels: Each training paper's log(c + 1), where c is its number of citations in its first year, as far
            as that was known in `month`. Below the age of 12 months that year is not over, and the setting
            `forecast.imputation` decides: "complement" (the default) estimates c, "no_complement" takes the
            count so far, "not_use" leaves the paper out, and "use_full" takes the true future count.
        test: The rows of the papers that appeared in `month`. A forecaster returns its estimate of log(c + 1)
            for each, in this order.
    """

    month: int
    train: np.ndarray  # [training paper], integers
    ages: np.ndarray  # [training paper], integers
    labels: np.ndarray  # [training paper], floats that are never NaN
    test: np.ndarray  # [test paper], integers

    def key(self, text_fingerprints: np.ndarray) -> str:
        """Return a digest of this subset and its papers' texts, for a cache. The fingerprints are by row."""
        return fingerprint(*self, text_fingerprints[self.train], text_fingerprints[self.test])


def make_subset(corpus: Corpus, month: int, train_months: int, imputation: Imputation) -> Subset:
    """Return the month's subset, with training papers that are at most `train_months` months old."""
    view = corpus.as_of(label_month(corpus, month))
    # A paper is "labelled" if its citations are known. The age -1 keeps any other out of training.
    ages = np.where(view.papers.labelled, view.until - view.papers.month, -1)
    train = np.flatnonzero((ages >= 1) & (ages <= train_months))
    # "use_full" is an oracle for ablations, and the only mode that sees later citations.
    counts = cumulative_counts(corpus if imputation == "use_full" else view)
    labels = np.log1p(impute(counts[train], ages[train], imputation))
    has_label = ~np.isnan(labels)
    train = train[has_label]
    test = np.flatnonzero(corpus.papers.labelled & (corpus.papers.month == month))
    return Subset(month, train, ages[train], labels[has_label], test)


def final_labels(corpus: Corpus) -> np.ndarray:
    """Return each row's log(first-year citations + 1). This sees the future, so it is only for scoring."""
    return np.log1p(cumulative_counts(corpus)[:, YEAR])


def write_subsets(
    corpus_folder: Path,
    table: Path,
    plan: Path,
    *,
    subsets: int,
    train_months: int,
    min_train_papers: int,
    imputation: Imputation,
    dev_month: str | None,
    citations_until: str | None,
) -> None:
    """Write the subsets as a Parquet `table`, and a JSON `plan` that lists them or says why there are none.

    The keywords are the config's settings of the same names. A month is usable if there is enough to train
    on, and its papers' first year is over by the last month whose citations are complete.
    """
    corpus = Corpus.open(corpus_folder)
    horizon = citation_horizon(corpus, citations_until)
    labelled_months = set(corpus.papers.month[corpus.papers.labelled])
    trainable = trainable_months(corpus, horizon, train_months, min_train_papers)
    usable = [month for month in trainable if month + YEAR <= horizon and month in labelled_months]
    months = subset_months(usable, dev_month, subsets)
    left_out = None
    if (corpus.papers.month == UNKNOWN).all():
        left_out = "No paper has a month. Give months in the records or in a metadata table."
    elif not horizon:
        left_out = "No citation has a date. Add a citations table, or references that name the papers."
    elif len(usable) < 2:
        left_out = (
            f"Fewer than two months have both a full year of citations after them and {min_train_papers} "
            "papers with known citations from at least a year before. Add papers and citations over a longer "
            "period."
        )
    elif dev_month and parse_month(dev_month) not in usable[:-1]:
        raise CitelensError(
            f"dev_month: {dev_month} cannot be used. Choose a month that has papers, from "
            f"{format_month(usable[0])} to {format_month(usable[-2])}."
        )
    if left_out:
        monthly_subsets = []
        frame = pd.DataFrame()
    else:
        monthly_subsets = [make_subset(corpus, month, train_months, imputation) for month in months]
        frame = pd.concat(_to_frame(subset, corpus) for subset in monthly_subsets)
    frame.to_parquet(table, index=False)
    sizes = [
        {"month": format_month(subset.month), "train": len(subset.train), "test": len(subset.test)}
        for subset in monthly_subsets
    ]
    plan.write_text(json.dumps({"left_out": left_out, "subsets": sizes}, indent=1))


def _to_frame(subset: Subset, corpus: Corpus) -> pd.DataFrame:
    """Return a line for each of the subset's papers. A test paper has the age 0 and no label."""
    rows = np.concatenate([subset.train, subset.test])
    return pd.DataFrame(
        {
            "subset": format_month(subset.month),
            "paper_id": corpus.papers.paper_id.to_numpy()[rows],
            "row": rows,
            "age": np.append(subset.ages, np.zeros_like(subset.test)),
            "label": np.append(subset.labels, np.full(len(subset.test), np.nan)),
        }
    )


def read_subsets(table: Path) -> list[Subset]:
    """Return the subsets that `write_subsets` wrote, in order of month."""
    frame = pd.read_parquet(table)
    subsets = []
    for month, papers in frame.groupby("subset"):
        train = papers[papers.age > 0]
        test = papers[papers.age == 0]
        subset = Subset(
            month=parse_month(month),
            train=train.row.to_numpy(),
            ages=train.age.to_numpy(),
            labels=train.label.to_numpy(),
            test=test.row.to_numpy(),
        )
        subsets.append(subset)
    return subsets
