"""Score papers by how much they matter to the reader of a library, from what was known at a period's end.

The score is a weighted sum of several kinds of evidence. Those that compare a paper with the library are
standardised over the *pool*: the period's papers, with earlier ones if these are few. A kind that a corpus
lacks is the same for every paper, and so drops out. The weights were chosen with benchmarks/digest.py, on
periods up to 2021-04. A paper's row is its position in the corpus.
"""

from typing import Any

import numpy as np
import pandas as pd

from citelens.query.known_papers import KnownPapers
from citelens.query.library import Library
from citelens.text.matrices import incidence, sum_along, with_data
from citelens.text.months import UNKNOWN
from citelens.text.tfidf import idf

WEIGHTS = {
    "words": 0.32,  # ridge regression on TF-IDF, of the library against the background
    "vectors": 0.22,  # the same on sentence vectors
    "nearest": 0.3,  # the closeness to the nearest library papers
    "cites": 0.4,  # how much it cites the library
    "references": 0.13,  # ridge regression on the works that it cites
    "authors": 0.2,  # its authors in the library
    "cited with": 0.17,  # its citations from papers that cite the library
    "forecast": 0.1,
    "citations": 0.2,  # its citations so far, against those of papers of its age
}
RIDGE_PENALTIES = {"words": 30, "vectors": 30, "references": 16}
RIDGE_TOLERANCE = 0.02  # Conjugate gradients stop at this relative residual, which takes about four steps.
MAX_RIDGE_STEPS = 30
MIN_POOL_PAPERS = 1000
N_NEAREST = 3
# Closeness orders the loosely related papers better than regression does, but the best ones worse. So it is
# capped at this many standard deviations.
MAX_NEAREST = 2
MAX_IMPACT = 5  # So are forecasts and citations, or a famous paper would be listed for every reader.
# Sparse evidence is divided by at least these spreads, or a lone citation would outweigh everything else.
MIN_SPREADS = {"cites": 0.15, "cited with": 0.03, "authors": 0.01, "forecast": 0.5, "citations": 0.5}
# A library paper's weight in the text models halves at this age, counted from the library's newest paper.
HALF_WEIGHT_MONTHS = 12
MAX_AGE_MONTHS = 60  # Older papers all have the weight of this age.


def pool_start(known: KnownPapers, first_row: int) -> int:
    """Return the first row of the pool of a period that starts at `first_row`."""
    return max(known.start, min(first_row, known.end - MIN_POOL_PAPERS))


def library_evidence(
    known: KnownPapers, library: Library, groups: np.ndarray, start: int, nearest: np.ndarray
) -> dict[str, np.ndarray]:
    """Return each kind of evidence that depends on the library, as [paper of the pool, group].

    Args:
        known: The corpus as of the period's end.
        library: The reader's papers.
        groups: A [library paper, group] mask of the parts of the library to score for, each by itself.
        start: The pool's first row.
        nearest: The [paper of the pool, N_NEAREST] closeness to the nearest library papers.
    """
    pool = slice(start - known.start, None)
    is_other = ~np.isin(np.arange(start, known.end), library.copies)
    members = groups.astype(np.float32)
    by_recency = members * _recency_weights(library.months)[:, None]

    def ridge(name: str, weights: np.ndarray) -> np.ndarray:
        background = getattr(known.features, name)
        coefficients = ridge_coefficients(
            background, getattr(library.features, name), weights, RIDGE_PENALTIES[name]
        )
        return background[pool] @ coefficients

    cites = _citations_of_library(known, library, pool) @ members
    raw = {
        "words": ridge("words", by_recency),
        "vectors": ridge("vectors", by_recency),
        "nearest": nearest.sum(1, keepdims=True),
        "cites": cites,
        "references": ridge("references", members),
        "authors": known.features.authors[pool] @ (library.features.authors.T @ members),
        "cited with": _cited_with_library(known, cites, start),
    }
    evidence = {name: _standardized(name, values, is_other) for name, values in raw.items()}
    evidence["nearest"] = np.minimum(evidence["nearest"], MAX_NEAREST)
    evidence["authors"] = np.arcsinh(evidence["authors"])  # Different people share names.

    # Unknown references are not taken for none. The words predict what they would have added.
    has_references = np.diff(known.background.references.counts.indptr)[pool] > 0
    words = evidence["words"][has_references & is_other]
    for name in ("cites", "references"):
        slopes = (words * evidence[name][has_references & is_other]).sum(0) / ((words**2).sum(0) + 1)
        evidence[name][~has_references] = slopes * evidence["words"][~has_references]
    return evidence


def impact_evidence(known: KnownPapers, rows: np.ndarray, forecasts: np.ndarray) -> dict[str, np.ndarray]:
    """Return the evidence that is the same for every reader, as [paper, 1]. The unknown counts as average."""
    citations = pd.Series(np.log1p(known.citation_counts(rows)))
    citations -= citations.groupby(known.index["known"][rows]).transform("mean")
    evidence = {}
    for name, values in (("forecast", forecasts), ("citations", citations.to_numpy())):
        standardized = _standardized(name, values[:, None], ~np.isnan(values))
        evidence[name] = np.minimum(np.nan_to_num(standardized), MAX_IMPACT)
    return evidence


def weighted_sum(evidence: dict[str, np.ndarray]) -> np.ndarray:
    """Return the [paper, group] scores that some kinds of evidence give."""
    return np.asarray(sum(WEIGHTS[name] * values for name, values in evidence.items()), float)


def ridge_coefficients(background: Any, examples: Any, weights: np.ndarray, penalty: float) -> np.ndarray:
    """Return the [feature, group] coefficients that tell each group of examples from the background.

    With X the centred background, they solve (X'X + penalty * I) w = the group's mean - the background's
    mean. This is ridge regression on a label that is 1 for the group. `weights` is [example, group].
    """
    has_features = sum_along(abs(examples)) > 0
    weights = weights * has_features[:, None]
    totals = weights.sum(0)
    mean = np.ones(background.shape[0], np.float32) @ background / background.shape[0]
    residual = (examples.T @ weights - np.outer(mean, totals)) / np.maximum(totals, 1e-9)

    # These are conjugate gradients for all groups at once. SciPy's take one group, and long to import.
    coefficients = np.zeros_like(residual)
    direction = residual.copy()
    squares = first_squares = (residual**2).sum(0)
    for _ in range(MAX_RIDGE_STEPS):
        if (squares <= RIDGE_TOLERANCE**2 * first_squares).all():
            break
        scores = background @ direction
        product = background.T @ (scores - scores.mean(0)) + penalty * direction
        step = squares / ((direction * product).sum(0) + 1e-30)
        coefficients += step * direction
        residual -= step * product
        squares, previous = (residual**2).sum(0), squares
        direction = residual + squares / (previous + 1e-30) * direction
    return coefficients


def _recency_weights(months: np.ndarray) -> np.ndarray:
    """Return each library paper's weight, which is highest for the newest. An undated one gets the median."""
    is_dated = months != UNKNOWN
    if not is_dated.any():
        return np.ones(len(months), np.float32)
    ages = np.minimum(months[is_dated].max() - months, MAX_AGE_MONTHS)
    ages = np.where(is_dated, ages, np.median(ages[is_dated]))
    return (HALF_WEIGHT_MONTHS / (HALF_WEIGHT_MONTHS + ages)).astype(np.float32)


def _citations_of_library(known: KnownPapers, library: Library, pool: slice) -> Any:
    """Return a sparse [paper of the pool, library paper] matrix of how much the first cites the second.

    One entry in a reference list counts 1 if no other paper cites that work, less for a work that many cite,
    and more if the text mentions it often.
    """
    references = known.background.references.counts[pool]
    n_papers = known.end - known.start
    weights = (idf(known.frequencies["references"], n_papers) / idf(np.ones(1), n_papers)) ** 2
    return (
        with_data(references, (1 + np.log(references.data)) * weights[references.indices]) @ library.works.T
    )


def _cited_with_library(known: KnownPapers, cites: np.ndarray, start: int) -> np.ndarray:
    """Return each pool paper's citations from the pool, weighted by how much each citer `cites` a group."""
    citing, cited = known.citations
    in_pool = (citing >= start) & (cited >= start)
    links = incidence(cited[in_pool] - start, citing[in_pool] - start, (len(cites), len(cites)))
    return links @ (cites / np.maximum(cites.max(0), 1)) ** 2


def _standardized(name: str, values: np.ndarray, is_counted: np.ndarray) -> np.ndarray:
    """Return each column in standard deviations from its mean, with both taken from the counted rows."""
    if not is_counted.any():
        return np.zeros_like(values)
    counted = values[is_counted]
    return (values - counted.mean(0)) / np.maximum(counted.std(0), MIN_SPREADS.get(name, 1e-9))
