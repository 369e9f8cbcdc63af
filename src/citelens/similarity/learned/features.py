"""Gather a query's candidates from text, facets and graph, and describe each to the network."""

from typing import NamedTuple

import numpy as np

from citelens.similarity.facets import FACETS
from citelens.similarity.learned.cocitation_stats import LEVELS, Evidence
from citelens.similarity.learned.facet_encoder import FacetEncoder
from citelens.similarity.learned.paper_features import NO_PAPER, PaperFeatures, one_hot_rows
from citelens.similarity.learned.recency import months_between, recency_weights
from citelens.text.matrices import (
    Matrix,
    incidence,
    normalize_rows,
    row_indices,
    sum_along,
    top_k_columns,
    top_k_per_row,
    with_data,
)
from citelens.text.tfidf import idf

CANDIDATES = 320
NEAR_SENTENCES, NEAR_PAPERS = 40, 20
# The signals that gather candidates, each at most 1 for a query, and their weights.
_GATHERING = {
    "enumeration": 2,
    "paper cosine": 1.5,
    "company": 1,
    "facets": 2,
    "whole": 0.7,
    "described": 1,
    "context, described": 1,
    "context, abstract": 0.7,
    "near sentences": 0.7,
    "cites": 0.2,
    "borrowed company": 0.3,
    "company, facets": 0.3,
}


class QueryBatch(NamedTuple):
    """Queries. Any of the given paper, the context and the heading may be blank."""

    rows: np.ndarray  # of the given papers, or NONE for one outside the corpus
    given: PaperFeatures
    contexts: Matrix
    under: np.ndarray  # the facet of each context's heading
    months: np.ndarray  # in which they are asked
    barred: Matrix  # [query, paper]: no candidates


def query_batch_size(n_papers: int) -> int:
    """How many queries to gather for together. Each signal is a dense [query, paper] array."""
    return 128 if n_papers <= 16_384 else 32


def retrieve_candidates(
    asked: QueryBatch,
    papers: PaperFeatures,
    evidence: Evidence,
    reader: FacetEncoder,
    n_known: int,
    wanted: int = 0,
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """[query, candidate] rows among the first `n_known` of the turned `papers`, and their features.

    A feature that needs an unknown month is NaN.
    """
    signals = _text(asked, papers, evidence, reader) | _graph(asked, papers, evidence)
    barred = (asked.barred + one_hot_rows(asked.rows, len(papers.months))).toarray()[:, :n_known] > 0
    appeal = np.float32(0.02) * np.log1p(evidence["paper.counts"][:n_known]) - np.float32(99) * barred
    for name, weight in _GATHERING.items():
        values = np.where(barred, 0, signals[name][:, :n_known])
        appeal += values * (weight / (values.max(1, keepdims=True) + 1e-6))
    rows = np.sort(
        top_k_columns(appeal, min(max(CANDIDATES, wanted), max(1, n_known - barred.sum(1).max()))), axis=1
    )
    flat = rows + len(papers.months) * np.arange(len(rows))[:, None]
    found = {"appeal": np.take_along_axis(appeal, rows, 1) / 10}
    found |= {name: np.log1p(3 * np.maximum(values.ravel()[flat], 0)) for name, values in signals.items()}
    for name in filter(_GATHERING.__contains__, signals):
        found[f"{name}, against the best"] = found[name] / (found[name].max(1, keepdims=True) + 0.01)
    return rows, found | _standing(asked, papers, evidence, rows)


def stack_features(features: dict[str, np.ndarray]) -> np.ndarray:
    """[query, candidate, feature]"""
    return np.stack(np.broadcast_arrays(*features.values()), dtype=np.float16, casting="unsafe").transpose(
        1, 2, 0
    )


def _text(
    asked: QueryBatch, papers: PaperFeatures, evidence: Evidence, reader: FacetEncoder
) -> dict[str, np.ndarray]:
    given, contexts = asked.given, asked.contexts
    cosines = given.facets @ papers.facets.transpose(0, 2, 1)
    hinted = np.stack([reader.place(reader.lean(contexts, f), f) for f in range(len(FACETS))])
    hinted *= np.diff(contexts.indptr)[:, None] > 0
    described = one_hot_rows(asked.rows, len(papers.months)) @ evidence["described"]
    facets = np.einsum("qf,fqp->qp", reader.facet_weights(contexts, asked.under), cosines)
    # A paper that few have cited borrows the company of those like it, and lends its own to such candidates.
    alike = top_k_columns(facets, NEAR_PAPERS)
    alike = incidence(np.arange(len(alike)).repeat(alike.shape[1]), alike.ravel(), facets.shape)
    borrowed = normalize_rows(alike.multiply(np.maximum(facets, 0) ** 3).tocsr()) @ evidence["company"]
    company = one_hot_rows(asked.rows, len(papers.months)) @ evidence["company"]
    centres = normalize_rows(np.stack([with_data(company, company.data**2) @ own for own in papers.facets]))
    near = top_k_per_row(contexts @ evidence["contexts.turned"], NEAR_SENTENCES)
    products = {
        "whole": given.whole @ papers.whole,
        "abstract": given.abstract @ papers.abstract,
        "title": given.title @ papers.title,
        "described": described @ evidence["described.turned"],
        "described, abstract": described @ papers.abstract,
        "context, described": contexts @ evidence["described.turned"],
        "context, abstract": contexts @ papers.abstract,
        "context, title": contexts @ papers.title,
        "context, whole": contexts @ papers.whole,
        "near sentences": with_data(near, 10 * near.data**3) @ evidence["sentence"],
        "borrowed company": borrowed,
        "authors": normalize_rows(given.authors) @ papers.authors,
    }
    return {name: product.toarray() for name, product in products.items()} | {
        **dict(zip(FACETS, cosines, strict=True)),
        "facets": facets,
        "company, facets": (centres @ papers.facets.transpose(0, 2, 1)).mean(0),
        "context, facets": (hinted @ papers.facets.transpose(0, 2, 1)).sum(0),
    }


def _graph(asked: QueryBatch, papers: PaperFeatures, evidence: Evidence) -> dict[str, np.ndarray]:
    given, signals = one_hot_rows(asked.rows, len(papers.months)), {}
    months, which = np.unique(asked.months, return_inverse=True)
    for level in LEVELS:
        members, counts = evidence[level], evidence[f"{level}.counts"]
        groups = given @ evidence[f"{level}.turned"]  # [query, group]: those that hold the given paper
        queries = row_indices(groups)
        signals[level] = (groups @ members).toarray()
        signals[f"{level} cosine"] = signals[level] / np.sqrt((given @ counts + 1)[:, None] * (counts + 1))
        if level in ("enumeration", "paper"):
            recency = recency_weights(evidence[f"{level}.months"], months)[groups.indices, which[queries]]
            signals[f"{level} lately"] = (with_data(groups, recency) @ members).toarray()
        if level in ("enumeration", "sentence"):
            alike = sum_along(evidence[f"{level}.contexts"][groups.indices].multiply(asked.contexts[queries]))
            signals[f"{level} said alike"] = (with_data(groups, 10 * alike**2) @ members).toarray()
        if level in ("enumeration", "section"):
            sizes = np.diff(members.indptr)[groups.indices]
            signals[f"short {level}"] = (with_data(groups, 1 / sizes**2) @ members).toarray()
    references = asked.given.cites
    weights = idf(evidence["paper.counts"], len(papers.months))
    coupled = (
        normalize_rows(with_data(references, references.data * weights[references.indices] ** 2))
        @ papers.cites
    )
    products = {
        "company": given @ evidence["company"] @ evidence["company.turned"],
        "follows": given @ evidence["follows"],
        "precedes": given @ evidence["follows.turned"],
        "cites": references,
        "cited by": given @ papers.cites,
        "coupled": coupled,
        "listed with its references": normalize_rows(references) @ evidence["company"],
    }
    return signals | {name: product.toarray() for name, product in products.items()}


def _standing(
    asked: QueryBatch, papers: PaperFeatures, evidence: Evidence, rows: np.ndarray
) -> dict[str, np.ndarray]:
    """Of the candidates: how often and how lately they are cited, and their age. Then of the query."""
    counts = {level: np.log1p(evidence[f"{level}.counts"]) for level in ("enumeration", "sentence", "paper")}
    months, which = np.unique(asked.months, return_inverse=True)
    fading = recency_weights(evidence["paper.months"], months)
    lately = (evidence["paper.turned"] @ fading)[rows, which[:, None]]
    ages = months_between(papers.months[rows], asked.months[:, None])
    blank = ~asked.given.facets.any((0, 2)).reshape(-1, 1)
    gaps = np.where(blank, 0, months_between(asked.given.months[:, None], papers.months[rows]))
    return {
        **{f"{level} count": own[rows] for level, own in counts.items()},
        "cited lately": np.log1p(lately),
        "share cited lately": np.log1p(1000 * lately / (fading.sum(0)[which, None] + 10)),
        "age": np.log1p(np.maximum(ages, 0)),
        "age to come": np.log1p(np.maximum(-ages, 0)),
        "age below 0": np.heaviside(-ages, 0),
        "age gap": np.log1p(np.abs(gaps)),
        "age gap's sign": np.tanh(gaps / 12),
        "none given": blank,
        "context's length": np.log1p(np.diff(asked.contexts.indptr))[:, None],
        **{
            f"given's {level} count": (counts[level][asked.rows] * (asked.rows != NO_PAPER))[:, None]
            for level in ("enumeration", "paper")
        },
        **{f"context under {name}": (asked.under == facet)[:, None] for facet, name in enumerate(FACETS)},
    }
