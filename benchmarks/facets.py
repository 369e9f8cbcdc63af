"""Does "same method, different objective" find what it says?

python benchmarks/facets.py RESULTS/CORPUS

Papers whose titles name both a method and an objective (facet_keywords.json) are searched among each other.
Their titles are the labels, so `facet_learned` and `tfidf` are made anew without them. The queries are the
papers in odd rows: the even ones served to choose the design.
"""

import argparse
import json
from dataclasses import replace
from pathlib import Path

import numpy as np

from citelens.corpus.view import Corpus
from citelens.query.search_index import DIFFERENCE
from citelens.report.bootstrap import interval, resamples
from citelens.similarity.labels import read_headings
from citelens.similarity.learned.facet_training import fit_facet_encoder
from citelens.similarity.task import Task
from citelens.similarity.words import Words
from citelens.text.tfidf import fit_tfidf
from citelens.workflow.bundle import HEADINGS

TOP = 10


class Untitled(Words):
    hidden: frozenset[int] = frozenset()

    def sections(self, row: int) -> list[tuple[np.ndarray, np.ndarray]]:
        (title, abstract), *body = super().sections(row)
        return [(title[:0] if row in self.hidden else title, abstract), *body]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    corpus = Corpus.open(folder / "corpus")
    titles = corpus.details("title").title.str.lower()
    patterns = json.loads(Path(__file__).with_name("facet_keywords.json").read_text())
    named = [
        np.column_stack([titles.str.contains(p) for p in patterns[f].values()])
        for f in ("objective", "method")
    ]
    rows = np.flatnonzero(named[0].any(1) & named[1].any(1))
    share = [own[rows] @ own[rows].T for own in named]
    words = Untitled(folder / "eccp/words", corpus)
    words.hidden = frozenset(rows.tolist())
    task = replace(Task.whole(folder / "corpus", folder / "eccp/words"), words=words)
    bags = fit_tfidf(
        words.counts(np.concatenate(sum(words.sections(row), ())) for row in range(len(corpus)))
    )[rows]
    with np.load(folder / "eccp/sampled/facets.npz") as published:
        facets = {"facet_text (which saw the titles)": published["papers"]}
    facets["facet_learned"] = fit_facet_encoder(task, read_headings(HEADINGS), 0)["facets"]
    cosines = {name: own[:, rows] @ own[:, rows].transpose(0, 2, 1) for name, own in facets.items()}
    asks = rows % 2 == 1

    def precision(scores: np.ndarray, same: int) -> str:
        best = np.argsort(99 * np.eye(len(rows)) - scores, axis=1)[:, :TOP]
        hits = 100 * np.take_along_axis(share[same] & ~share[1 - same], best, 1)[asks].mean(1)
        return "{:.0f}% ({:.0f} to {:.0f})".format(hits.mean(), *interval(hits[resamples(len(hits))].mean(1)))

    print(f"{asks.sum()} queries among {len(rows)} papers; precision in the top {TOP}\n")
    print(
        "| Ranked by | Same method, different objective | Same objective, different method |\n|---|---:|---:|"
    )
    plain = {"chance": np.random.default_rng(0).random(share[0].shape), "tfidf": (bags @ bags.T).toarray()}
    for name, scores in plain.items():
        print(f"| {name} | {precision(scores, 1)} | {precision(scores, 0)} |")
    for name, own in cosines.items():
        cells = (precision(own[same] - DIFFERENCE * own[1 - same], same) for same in (1, 0))
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
