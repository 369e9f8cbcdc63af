"""Measure `Lens.similar` against people's judgments of similarity by facet, on CSFCube.

citelens index CSFCUBE/papers --out RESULTS
python benchmarks/csfcube.py RESULTS CSFCUBE

CSFCube is by Mysore and colleagues (github.com/iesl/CSFCube, CC BY-NC 4.0). Its labels of sentences are not
read. Each query's pool of candidates is ranked, and scored by NDCG%20. The four `Settings` are chosen on one
fold of the queries and scored on the other, both ways round. The last row has the settings that the package
ships, which were chosen with both folds in view, so it is no test.
"""

import argparse
from collections.abc import Callable
from itertools import product
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
import pandas as pd

from citelens import Lens
from citelens.corpus.view import Corpus
from citelens.embedding.papers import corpus_sentences, load_paper_vectors
from citelens.search import profiles
from citelens.search.facet_similarity import Weights
from citelens.search.profile_index import build_profile_index
from citelens.search.sentence_roles import ROLES
from citelens.similarity.facets import FACETS

SCORED_SHARE = 0.2  # of a query's pool

Ranker = Callable[[str, str, pd.DataFrame], pd.Series]  # It scores the pool, given the query and the facet.


class Settings(NamedTuple):
    """What is chosen on a fold. The defaults are those of the package."""

    words: float = Weights().words
    facet: float = Weights().facet
    neighbours: bool = True  # whether a paper's meaning is joined with that of its nearest neighbours
    shared_objective: bool = True  # whether a sentence that states the objective counts for the method too


GRID = [Settings(*values) for values in product([0.5, 1, 1.5], [0.5, 1, 2], [False, True], [False, True])]


def profile_variants(lens: Lens) -> dict[tuple[bool, bool], profiles.Profiles]:
    """Return the corpus's profiles for each value of `neighbours` and `shared_objective`."""
    snapshot = lens.results_store.snapshot
    vectors = snapshot.root / "vectors"
    facets_of_role = profiles.FACETS_OF_ROLE.copy()
    facets_of_role[ROLES.index("objective"), FACETS.index("method")] = 0
    with patch.object(profiles, "FACETS_OF_ROLE", facets_of_role):
        unshared = build_profile_index(corpus_sentences(Corpus.open(snapshot.tables)), vectors, 0)
    variants = {}
    for is_shared, variant in enumerate(
        [profiles.Profiles.from_contents(unshared), lens.index.similarity.profiles]
    ):
        variants[True, bool(is_shared)] = variant
        variants[False, bool(is_shared)] = variant._replace(meaning=load_paper_vectors(vectors))
    return variants


def ndcg(grades: np.ndarray) -> float:
    """Return NDCG%20 of the grades in ranked order, with linear gains. Ranks 1 and 2 both weigh 1."""
    n_scored = int(SCORED_SHARE * len(grades))
    discounts = 1 / np.log2(np.arange(1, n_scored + 1).clip(min=2))
    return 100 * (grades[:n_scored] @ discounts) / (np.sort(grades)[::-1][:n_scored] @ discounts)


def evaluate(judgments: pd.DataFrame, ranker: Ranker) -> pd.Series:
    """Return each query's NDCG%20, indexed by fold, facet and query."""
    results = {}
    for (fold, facet, query), pool in judgments.groupby(["test_fold", "facet", "query"]):
        order = np.argsort(-ranker(query, facet, pool).fillna(-np.inf).to_numpy(), kind="stable")
        results[fold, facet, query] = ndcg(pool.grade.to_numpy()[order])
    return pd.Series(results).rename_axis(["fold", "facet", "query"])


def print_row(name: str, results: pd.Series) -> None:
    """Print the mean over the folds' means, for each facet and for all."""
    by_facet = results.groupby(["facet", "fold"]).mean().groupby("facet").mean()
    figures = [*by_facet[list(FACETS)], results.groupby("fold").mean().mean()]
    print(f"| {name} | {' | '.join(f'{figure:.2f}' for figure in figures)} |")


def main() -> None:
    """Print the figures as a Markdown table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("data", type=Path)
    arguments = parser.parse_args()
    judgments = pd.read_csv(
        arguments.data / "judgments.tsv", sep="\t", dtype={"query": str, "candidate": str}
    )
    judgments = judgments[judgments["query"] != judgments.candidate].replace(
        {"facet": {"background": "objective"}}
    )
    lens = Lens(arguments.results, files=False)
    paper_ids = pd.Index(lens.results_store.papers.paper_id)
    similarity, variants = lens.index.similarity, profile_variants(lens)

    def through_lens(query: str, facet: str, pool: pd.DataFrame) -> pd.Series:
        answer = lens.similar(query, same=facet, top=len(paper_ids))
        return pool.candidate.map(answer.set_index("paper_id").score)

    def without_passages(query: str, facet: str, pool: pd.DataFrame) -> pd.Series:
        """Give the same scores as `through_lens` much sooner, for the grid."""
        scores = similarity.scores(lens.index.corpus_papers([paper_ids.get_loc(query)]), facet)[0]
        return pd.Series(scores[paper_ids.get_indexer(pool.candidate)])

    def use(settings: Settings) -> None:
        similarity.weights = Weights(settings.words, settings.facet)
        similarity.profiles = variants[settings.neighbours, settings.shared_objective]

    print("| NDCG%20 | Objective | Method | Result | All |\n|---|---:|---:|---:|---:|")
    print_row("SPECTER, as a check", evaluate(judgments, lambda query, facet, pool: -pool.specter_rank))
    on_grid = {}
    for settings in GRID:
        use(settings)
        on_grid[settings] = evaluate(judgments, without_passages)
    scored = []
    for chosen_on, scored_on in ((1, 2), (2, 1)):
        chosen = max(GRID, key=lambda settings: on_grid[settings][chosen_on].mean())
        use(chosen)
        scored.append(evaluate(judgments[judgments.test_fold == scored_on], through_lens))
        print_row(f"Fold {scored_on}, with {chosen} from fold {chosen_on}", scored[-1])
    print_row("Both folds, each with the other's choice", pd.concat(scored))
    print_row(f"Both folds, with the shipped {Settings()}", on_grid[Settings()])


if __name__ == "__main__":
    main()
