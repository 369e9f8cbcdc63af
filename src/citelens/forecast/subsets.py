"""Monthly subsets: test on month T, train on the years before it with the labels known at T."""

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
    """All that a forecaster is given. Papers are rows of the corpus, oldest first."""

    month: int
    train: np.ndarray
    ages: np.ndarray
    labels: np.ndarray  # log(c + 1)
    test: np.ndarray

    def key(self, texts: np.ndarray) -> str:
        """`texts` has a stamp for each row."""
        return fingerprint(*self, texts[self.train], texts[self.test])


def make_subset(corpus: Corpus, month: int, train_months: int, imputation: Imputation) -> Subset:
    view = corpus.as_of(label_month(corpus, month))
    ages = np.where(view.papers.labelled, view.until - view.papers.month, -1)
    train = np.flatnonzero((ages >= 1) & (ages <= train_months))
    counts = cumulative_counts(corpus if imputation == "use_full" else view)  # the oracle, for ablation
    labels = np.log1p(impute(counts[train], ages[train], imputation))
    kept = ~np.isnan(labels)
    test = np.flatnonzero(corpus.papers.labelled & (corpus.papers.month == month))
    return Subset(month, train[kept], ages[train[kept]], labels[kept], test)


def final_labels(corpus: Corpus) -> np.ndarray:
    """For scoring only."""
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
    """Write the subsets and the plan, which lists their months or says why the study is left out."""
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
    made = [] if left_out else [make_subset(corpus, month, train_months, imputation) for month in months]
    (pd.concat(_frame(subset, corpus) for subset in made) if made else pd.DataFrame()).to_parquet(
        table, index=False
    )
    listed = [{"month": format_month(s.month), "train": len(s.train), "test": len(s.test)} for s in made]
    plan.write_text(json.dumps({"left_out": left_out, "subsets": listed}, indent=1))


def _frame(subset: Subset, corpus: Corpus) -> pd.DataFrame:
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
    frame = pd.read_parquet(table)
    subsets = []
    for month, papers in frame.groupby("subset"):
        train, test = papers[papers.age > 0], papers[papers.age == 0]
        arrays = (column.to_numpy() for column in (train.row, train.age, train.label, test.row))
        subsets.append(Subset(parse_month(month), *arrays))
    return subsets
