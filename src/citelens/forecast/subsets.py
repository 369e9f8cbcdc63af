"""Monthly subsets: test on month T, train on the years before it with the labels known at T."""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from citelens.config.forecast import Imputation
from citelens.corpus.view import Corpus, read_summary
from citelens.errors import CitelensError
from citelens.forecast.imputation import YEAR, cumulative_counts, impute
from citelens.months import UNKNOWN, format_month, parse_month
from citelens.stamps import stamp

STRAY_SHARE = 0.1  # of a usual month's citations


class Subset(NamedTuple):
    """All that a forecaster is given. Papers are rows of the corpus, oldest first."""

    month: int
    train: np.ndarray
    ages: np.ndarray
    labels: np.ndarray  # log(c + 1)
    test: np.ndarray

    def key(self, texts: np.ndarray) -> str:
        """`texts` has a stamp for each row."""
        return stamp(*self, texts[self.train], texts[self.test])


def make_subset(corpus: Corpus, month: int, train_months: int, imputation: Imputation) -> Subset:
    view = corpus.as_of(month)
    ages = np.where(view.papers.labelled, month - view.papers.month, -1)
    train = np.flatnonzero((ages >= 1) & (ages <= train_months))
    counts = cumulative_counts(corpus if imputation == "use_full" else view)  # the oracle, for ablation
    labels = np.log1p(impute(counts[train], ages[train], imputation))
    kept = ~np.isnan(labels)
    return Subset(month, train[kept], ages[train[kept]], labels[kept], np.flatnonzero(ages == 0))


def final_labels(corpus: Corpus) -> np.ndarray:
    """For scoring only."""
    return np.log1p(cumulative_counts(corpus)[:, YEAR])


def last_covered_month(citation_months: np.ndarray) -> int:
    """A few stray later dates must not make unfinished first years look complete."""
    months, counts = np.unique(citation_months, return_counts=True)
    end = len(months) - 1
    while end > 0 and counts[end] < STRAY_SHARE * np.median(counts[max(0, end - YEAR) : end]):
        end -= 1
    return int(months[end]) if len(months) else 0


def citation_horizon(corpus: Corpus, citations_until: str | None) -> int:
    """The last month whose citations are complete, or 0 if none has a month."""
    cited = corpus.citations.month[corpus.citations.month != UNKNOWN].to_numpy()
    horizon = parse_month(citations_until) if citations_until and len(cited) else last_covered_month(cited)
    fetched_until = read_summary(corpus.folder)["citations_until"]
    return min(horizon, parse_month(fetched_until)) if fetched_until else horizon


def _published(corpus: Corpus) -> np.ndarray:
    return corpus.papers.month[(corpus.papers.month != UNKNOWN) & corpus.papers.labelled].to_numpy()


def trainable_months(corpus: Corpus, train_months: int, min_train_papers: int) -> list[int]:
    """Those with papers of their own, and enough training papers that are a year old."""
    published = _published(corpus)
    return [
        month
        for month in np.unique(published).tolist()
        if np.sum((published >= month - train_months) & (published <= month - YEAR)) >= min_train_papers
    ]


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
    usable = [
        month for month in trainable_months(corpus, train_months, min_train_papers) if month + YEAR <= horizon
    ]
    months = (
        [month for month in usable if month >= parse_month(dev_month)] if dev_month else usable[-subsets:]
    )

    left_out = None
    if not len(_published(corpus)):
        left_out = "No paper has a month. Give months in the records or in a metadata table."
    elif not horizon:
        left_out = "No citation has a month. Add a citations table, or references that name the papers."
    elif len(usable) < 2:
        left_out = (
            f"Fewer than two months have both a full year of citations after them and {min_train_papers} "
            "papers from at least a year before. Add papers over a longer period."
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


def read_subsets(table: Path, months: str = "all") -> list[Subset]:
    frame = pd.read_parquet(table, filters=None if months == "all" else [("subset", "==", months)])
    subsets = []
    for month, papers in frame.groupby("subset"):
        train, test = papers[papers.age > 0], papers[papers.age == 0]
        arrays = (column.to_numpy() for column in (train.row, train.age, train.label, test.row))
        subsets.append(Subset(parse_month(month), *arrays))
    return subsets
