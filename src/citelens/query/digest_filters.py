"""Keep those of a period's papers that are about a topic or near a paper, for `--topic` and `--near`.

The period does not move their thresholds, so few papers pass when few fit. A paper's row is its position in
the corpus.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from citelens.query.answers import QueryPaper
from citelens.query.known_papers import Features, KnownPapers
from citelens.query.library_entries import encode_once

if TYPE_CHECKING:
    from citelens.query.lens import Lens


def topic_fit(lens: "Lens", topics: Sequence[str], rows: np.ndarray, n_known: int) -> np.ndarray:
    """Return each row's best score for a topic that it is about, or minus infinity, from `n_known` rows."""
    from citelens.query.retriever import topic_relevance

    fits = (topic_relevance(lens, topic, n_known) for topic in topics)
    return np.max([np.where(is_about, scores, -np.inf)[rows] for scores, is_about in fits], 0)


def near_fit(lens: "Lens", known: KnownPapers, papers: Sequence[QueryPaper], rows: np.ndarray) -> np.ndarray:
    """Return each row's closeness to the nearest of the papers, or minus infinity if it is near none."""
    candidates = known.features.take(rows - known.start)
    closeness = np.hstack(
        [known.closeness(candidates, _features(lens, known, paper)) for paper in papers]
    ).max(1)
    return np.where(closeness >= known.min_closeness, closeness, -np.inf)


def _features(lens: "Lens", known: KnownPapers, paper: QueryPaper) -> Features:
    """Return the features of a paper's file, or else of its row."""
    if paper.parsed_file is None:
        rows = np.array([paper.row])
        return known.features_of(known.bags(rows), known.vectors(rows))
    from citelens.embedding.papers import abstract_or_opening
    from citelens.search.digest_index import count_bags

    abstract = abstract_or_opening(paper.parsed_file.texts(masked=False)[0])
    no_references = pd.DataFrame({"citing": [], "work": [], "weight": []}).astype({"citing": int})
    bags = count_bags(paper.parsed_file.papers.assign(abstract=abstract), no_references)
    return known.features_of(bags, encode_once(lens.results_store, [paper.title], [abstract]))
