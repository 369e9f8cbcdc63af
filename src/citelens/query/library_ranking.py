"""Rank a period's papers for the reader of a library, and say why each is listed.

A paper's row is its position in the corpus. Closeness is that of `KnownPapers.closeness`.
"""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from citelens.query.answers import no_known_word
from citelens.query.interests import even_sample, find_interests, shared_order
from citelens.query.known_papers import KnownPapers
from citelens.query.library import Library
from citelens.query.relevance import N_NEAREST, impact_evidence, library_evidence, pool_start, weighted_sum
from citelens.text.matrices import sum_along

if TYPE_CHECKING:
    from citelens.query.lens import Lens

COPY_WORD_COSINE = 0.7  # A paper with this cosine to an outside library paper may be it, under another title.
MAX_RETITLED_COPIES = 50  # This many further papers are checked, to take the places of such copies.


def rank_for_library(
    lens: "Lens", known: KnownPapers, library: Library, rows: np.ndarray, forecasts: np.ndarray, top: int
) -> pd.DataFrame:
    """Return the `top` of these rows, with the columns row, relevance, cites_library, closest and why.

    `forecasts` has each row's predicted log(citations + 1), or NaN. The relevance falls from line to line: a
    paper that moves up for a smaller interest takes the relevance of its new place.
    """
    features = library.features
    if not (features.words.nnz or features.vectors.any() or library.works.nnz):
        raise no_known_word(lens.results_store, "the library")
    start = pool_start(known, rows.min(initial=known.end))
    pool = known.features.take(slice(start - known.start, None))
    with_text = np.flatnonzero(sum_along(features.words) + np.abs(features.vectors).sum(1))
    sample = with_text[even_sample(len(with_text))]
    interests = find_interests(known.closeness(features.take(sample), features.take(sample)))
    groups = np.zeros((len(library.titles), 1 + len(interests)), bool)
    groups[:, 0] = True
    for group, members in enumerate(interests, 1):
        groups[sample[members], group] = True

    neighbours, closeness = known.nearest(pool, features.take(sample), N_NEAREST)
    in_pool = rows - start
    scores = weighted_sum(library_evidence(known, library, groups, start, closeness))[in_pool]
    scores += weighted_sum(impact_evidence(known, rows, forecasts))
    is_close = closeness[in_pool] >= known.min_closeness
    fits = np.any(groups[sample[neighbours[in_pool]], 1:] & is_close[..., None], axis=1)
    order = shared_order(scores[:, 0], np.where(fits, scores[:, 1:], -np.inf), groups[:, 1:].sum(0))
    ranking = pd.DataFrame({"row": rows[order], "relevance": np.sort(scores[:, 0])[::-1]})

    ranking = ranking[: top + min(len(library.outside_abstracts), MAX_RETITLED_COPIES)]
    ranking = ranking[~_are_retitled_copies(lens, known, library, ranking.row.to_numpy())][:top]
    return ranking.reset_index(drop=True).join(_reasons(known, library, with_text, ranking.row.to_numpy()))


def _are_retitled_copies(lens: "Lens", known: KnownPapers, library: Library, rows: np.ndarray) -> np.ndarray:
    """Return a mask of the papers that the library holds under another title, as their abstracts show."""
    first_outside = len(library.titles) - len(library.outside_abstracts)
    cosines = known.features.words[rows - known.start] @ library.features.words[first_outside:].T
    is_copy = np.zeros(len(rows), bool)
    for paper, entry in zip(*(cosines >= COPY_WORD_COSINE).nonzero(), strict=True):
        title, abstract = library.titles[first_outside + entry], library.outside_abstracts[entry]
        is_copy[paper] |= lens.resolver.corpus_match(title, abstract, None) == rows[paper]
    return is_copy


def _reasons(known: KnownPapers, library: Library, with_text: np.ndarray, rows: np.ndarray) -> pd.DataFrame:
    """Return how many library papers each paper cites, the closest one's title, and the reasons in words."""
    papers = known.features.take(rows - known.start)
    references = known.background.references.counts[rows - known.start]
    n_cited = np.diff((references @ library.works.T).indptr)
    shares_author = np.diff((papers.authors @ library.features.authors.T).indptr) > 0
    citations = known.citation_counts(rows)
    neighbours, closeness = known.nearest(papers, library.features.take(with_text), 1)
    closest = [library.titles[with_text[found[0]]] if len(found) else None for found in neighbours]

    reasons = []
    for paper, title in enumerate(closest):
        phrases = [f"cites {n_cited[paper]} of yours"] if n_cited[paper] else []
        if title and closeness[paper, 0] >= known.min_closeness:
            phrases.append(f"close to '{title}'")
        if shares_author[paper] and not phrases:  # Different people share names, so this is a weak reason.
            phrases.append("shares an author's name with yours")
        if not phrases:
            phrases.append(f"only loosely related, most to '{title}'" if title else "not linked to yours")
        if citations[paper] > 0:
            times = "once" if citations[paper] == 1 else f"{citations[paper]:,.0f} times"
            phrases.append(f"cited {times} so far")
        reasons.append("; ".join(phrases))
    cites_library = pd.Series(n_cited, dtype="Int64").where(np.diff(references.indptr) > 0)
    return pd.DataFrame({"cites_library": cites_library, "closest": closest, "why": reasons})
