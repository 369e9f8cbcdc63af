"""Measure whether a search for "same method, different objective", or the reverse, finds what it says.

python benchmarks/facets.py RESULTS/CORPUS

Papers whose titles name both a method and an objective (facet_keywords.json) are searched among each other.
Their titles are the labels, so `facet_learned` and `tfidf` are made anew without them. The queries are the
papers in odd rows of the corpus: the even ones served to choose the design.
"""

import argparse
import json
from dataclasses import replace
from pathlib import Path

import numpy as np

from citelens.corpus.view import Corpus
from citelens.query.search_index import DIFFERENT_FACET_WEIGHT
from citelens.report.bootstrap import interval, resampled_means
from citelens.similarity.labels import read_headings
from citelens.similarity.learned.facet_training import fit_facet_encoder
from citelens.similarity.task import Task
from citelens.similarity.words import Words
from citelens.text.tfidf import fit_tfidf
from citelens.workflow.bundle import HEADINGS

TOP = 10  # Precision is measured at this rank.
OBJECTIVE = 0  # indices of the two facets
METHOD = 1


class WordsWithoutTitles(Words):
    """The papers' tokenised texts, in which `sections` gives an empty title for the `hidden_rows`."""

    hidden_rows: frozenset[int] = frozenset()

    def sections(self, row: int) -> list[tuple[np.ndarray, np.ndarray]]:
        """Return a paper's word ids as (title, abstract), then (heading, text) for each section."""
        (title, abstract), *body = super().sections(row)
        if row in self.hidden_rows:
            title = title[:0]
        return [(title, abstract), *body]


def label_by_title(corpus: Corpus) -> tuple[np.ndarray, list[np.ndarray]]:
    """Return the rows of the papers whose titles name both facets, and which of them share a keyword.

    The second result is a [paper, paper] mask for the objective, and one for the method.
    """
    titles = corpus.details("title").title.str.lower()
    patterns = json.loads(Path(__file__).with_name("facet_keywords.json").read_text())
    keywords = [  # Each is [paper, keyword].
        np.column_stack([titles.str.contains(pattern) for pattern in patterns[facet].values()])
        for facet in ("objective", "method")
    ]
    rows = np.flatnonzero(keywords[OBJECTIVE].any(1) & keywords[METHOD].any(1))
    return rows, [matches[rows] @ matches[rows].T for matches in keywords]


def main() -> None:
    """Print each ranker's precision for both searches as a Markdown table, with bootstrap intervals."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    corpus = Corpus.open(folder / "corpus")
    rows, shares_keyword = label_by_title(corpus)
    is_query = rows % 2 == 1

    words = WordsWithoutTitles(folder / "eccp/words", corpus)
    words.hidden_rows = frozenset(rows.tolist())
    task = replace(Task.whole(folder / "corpus", folder / "eccp/words"), words=words)
    texts = (
        np.concatenate([part for section in words.sections(row) for part in section])
        for row in range(len(corpus))
    )
    tfidf = fit_tfidf(words.counts(texts))[rows]
    with np.load(folder / "eccp/sampled/facets.npz") as published:
        facet_vectors = {"facet_text (which saw the titles)": published["papers"]}
    facet_vectors["facet_learned"] = fit_facet_encoder(task, read_headings(HEADINGS), 0)["facets"]

    def precision(scores: np.ndarray, same: int, different: int) -> str:
        best = np.argsort(99 * np.eye(len(rows)) - scores, axis=1)[:, :TOP]  # A paper itself comes last.
        is_relevant = shares_keyword[same] & ~shares_keyword[different]
        percents = 100 * np.take_along_axis(is_relevant, best, 1)[is_query].mean(1)
        low, high = interval(resampled_means(percents))
        return f"{percents.mean():.0f}% ({low:.0f} to {high:.0f})"

    print(f"{is_query.sum()} queries among {len(rows)} papers; precision in the top {TOP}\n")
    print("| Ranked by | Same method, different objective | Same objective, different method |")
    print("|---|---:|---:|")
    searches = [(METHOD, OBJECTIVE), (OBJECTIVE, METHOD)]
    baselines = {
        "chance": np.random.default_rng(0).random((len(rows), len(rows))),
        "tfidf": (tfidf @ tfidf.T).toarray(),
    }
    for name, scores in baselines.items():
        cells = [precision(scores, same, different) for same, different in searches]
        print(f"| {name} | {' | '.join(cells)} |")
    for name, vectors in facet_vectors.items():
        cosines = vectors[:, rows] @ vectors[:, rows].transpose(0, 2, 1)  # [facet, paper, paper]
        cells = [
            precision(cosines[same] - DIFFERENT_FACET_WEIGHT * cosines[different], same, different)
            for same, different in searches
        ]
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
