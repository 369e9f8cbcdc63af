"""Measure whether a search for "same method, different objective", or the reverse, finds what it says.

python benchmarks/facets.py RESULTS/CORPUS

Papers whose titles name both a method and an objective (facet_keywords.json) are searched among each other.
Their titles are the labels, so all that is compared is made anew without them. The queries are the papers in
odd rows of the corpus: the even ones served to choose the design.
"""

import argparse
import json
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from citelens.corpus.view import Corpus
from citelens.embedding.encoder import SentenceEncoder
from citelens.embedding.papers import MODEL_FOLDER, corpus_sentences
from citelens.report.bootstrap import interval, resampled_means
from citelens.search.facet_similarity import (
    LEARNED_ONLY_PENALTY,
    FacetSimilarity,
    GivenPapers,
    LearnedSimilarity,
)
from citelens.search.profile_index import build_profile_index
from citelens.search.profiles import Profiles, pool_facets, sentence_weights
from citelens.similarity.facets import FACETS
from citelens.similarity.labels import read_headings
from citelens.similarity.learned.facet_training import fit_facet_encoder
from citelens.similarity.learned.paper_features import PaperFeatures, cites_matrix
from citelens.similarity.task import Task
from citelens.similarity.words import Words
from citelens.text.matrices import Matrix
from citelens.text.tfidf import fit_tfidf
from citelens.workflow.bundle import HEADINGS

TOP = 10  # Precision is measured at this rank.
OBJECTIVE = 0  # indices of the two facets
METHOD = 1

Search = Callable[[int, int], np.ndarray]  # From the same and the different facet to [paper, paper] scores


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


def similarities(folder: Path, task: Task, rows: np.ndarray) -> dict[str, Search]:
    """Return each way of searching among the papers in these rows, by its name. None sees their titles.

    The terms' weights and the learned vectors come from the whole corpus.
    """
    fitted = fit_facet_encoder(task, read_headings(HEADINGS), 0)
    cites = cites_matrix(task.links, task.n_papers, task.n_papers)
    fitted |= {"cites": cites, "authors": Matrix((task.n_papers, 1)), "months": task.months}
    features = PaperFeatures.from_contents(fitted).take(rows)
    papers = corpus_sentences(Corpus.open(folder / "corpus"))
    for row in rows:
        papers[row][0] = ""
    index = build_profile_index(papers, None, len(task.training_pairs))
    index["key_norms"] = index["key_norms"][:, rows]
    by_words = Profiles.from_contents(index).take(rows)

    searched = [papers[row] for row in rows]
    wholes, sentences = zip(
        *SentenceEncoder(folder / "vectors" / MODEL_FOLDER).encode_papers(searched), strict=True
    )
    with_meaning = by_words._replace(
        meaning=np.stack(wholes), facet_meaning=pool_facets(sentences, map(sentence_weights, searched))
    )

    def search(profiles: Profiles | None, **changes: float) -> Search:
        candidates = features.transposed()
        similarity = (
            FacetSimilarity(candidates, index | profiles.contents() | changes)
            if profiles
            else LearnedSimilarity(candidates)
        )
        given = GivenPapers(features, profiles)
        return lambda same, different: similarity.scores(given, FACETS[same], FACETS[different])

    return {
        "facet_learned": search(None),
        "`similar`, by words alone": search(by_words),
        "`similar`, without citations": search(with_meaning, citation_support=0),
        "`similar`": search(with_meaning),
    }


def main() -> None:
    """Print each ranker's precision for both searches as a Markdown table, with bootstrap intervals."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--development", action="store_true", help="Ask with the papers in even rows.")
    arguments = parser.parse_args()
    folder = arguments.folder
    corpus = Corpus.open(folder / "corpus")
    rows, shares_keyword = label_by_title(corpus)
    is_query = rows % 2 == (0 if arguments.development else 1)

    words = WordsWithoutTitles(folder / "eccp/words", corpus)
    words.hidden_rows = frozenset(rows.tolist())
    task = replace(Task.whole(folder / "corpus", folder / "eccp/words"), words=words)
    texts = (
        np.concatenate([part for section in words.sections(row) for part in section])
        for row in range(len(corpus))
    )
    tfidf = fit_tfidf(words.counts(texts))[rows]

    def precision(scores: np.ndarray, same: int, different: int) -> str:
        best = np.argsort(99 * np.eye(len(rows)) - scores, axis=1)[:, :TOP]  # A paper itself comes last.
        is_relevant = shares_keyword[same] & ~shares_keyword[different]
        percents = 100 * np.take_along_axis(is_relevant, best, 1)[is_query].mean(1)
        low, high = interval(resampled_means(percents))
        return f"{percents.mean():.1f}% ({low:.0f} to {high:.0f})"

    print(f"{is_query.sum()} queries among {len(rows)} papers; precision in the top {TOP}\n")
    print("| Ranked by | Same method, different objective | Same objective, different method |")
    print("|---|---:|---:|")

    def print_row(name: str, search: Search) -> None:
        cells = [precision(search(*facets), *facets) for facets in ((METHOD, OBJECTIVE), (OBJECTIVE, METHOD))]
        print(f"| {name} | {' | '.join(cells)} |")

    print_row("chance", lambda *_: np.random.default_rng(0).random((len(rows), len(rows))))
    print_row("tfidf", lambda *_: (tfidf @ tfidf.T).toarray())
    if (study_vectors := folder / "eccp/sampled/facets.npz").exists():
        with np.load(study_vectors) as published:
            vectors = published["papers"][:, rows]
        cosines = vectors @ vectors.transpose(0, 2, 1)  # [facet, paper, paper]
        print_row(
            "facet_text (which saw the titles)",
            lambda same, different: cosines[same] - LEARNED_ONLY_PENALTY * cosines[different],
        )
    for name, search in similarities(folder, task, rows).items():
        print_row(name, search)


if __name__ == "__main__":
    main()
