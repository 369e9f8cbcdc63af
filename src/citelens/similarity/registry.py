"""The registry of rankers: what an entry states, and the built-in entries.

A ranker gets a sentence that cites several papers side by side, and the first of those papers. It scores the
corpus for the hidden others. The workflow reads this module while it plans, so a ranker's code is imported
only when the ranker runs.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Literal

from citelens.config.facets import Averaging, FacetLine, Line
from citelens.config.methods import Entry
from citelens.io.versions import VERSIONS

if TYPE_CHECKING:
    from citelens.similarity.rankers import RankerInputs, Scorer
    from citelens.similarity.task import Task


@dataclass(frozen=True, kw_only=True)
class Ranker(Entry):
    """The registry entry of a method for enumerated co-citation prediction."""

    # It learns from what the task allows, and returns a function from queries to [query, paper] scores.
    fit: Callable[["Task", "RankerInputs"], "Scorer"]
    # What is trained for it first: word vectors, the study's facet vectors, or the learned facets.
    vectors: Literal["word_vectors.npz", "facets.npz", "profiles"] | None = None
    sentence_vectors: bool = False  # Whether it is given the papers' vectors from the sentence encoder.
    # Whether it uses a pretrained encoder that was trained on citation pairs, and so may have seen the
    # answers. The report marks its rows.
    citation_trained_encoder: bool = False


def _built_in(name: str, function: str, published: float | None = None, **fields: Any) -> Ranker:
    """Return the entry of a function in rankers.py. `published` is from Kobayashi and Matsumoto's table 3."""
    return Ranker(
        name=name,
        fit=lambda task, inputs: resolve_name(f"citelens.similarity.rankers:{function}")(task, inputs),
        published={"acl": {"sampled": published}} if published else {},
        version=VERSIONS[f"rank.{name}"],
        check_leaks=False,
        **fields,
    )


_LINE_GRID = ("order", "hops", "rate", "samples")
RANKERS = [
    _built_in(
        "fasttext",
        "fasttext",
        published=0.44,
        vectors="word_vectors.npz",
        settings=lambda config: config.averaging.plain(),
        schema=Averaging,
    ),
    _built_in(
        "line",
        "line",
        published=0.46,
        settings=lambda config: config.line.plain(),
        schema=Line,
        grid=_LINE_GRID,
    ),
    _built_in("facet_text", "facet_text", published=0.51, vectors="facets.npz"),
    _built_in(
        "facet_line",
        "facet_line",
        published=0.58,
        vectors="facets.npz",
        settings=lambda config: config.facet_line.plain(),
        schema=FacetLine,
        grid=(*_LINE_GRID, "start_norm"),
    ),
    _built_in("tfidf", "tfidf_cosine", baseline=True),
    _built_in(
        "sentence_cosine",
        "sentence_cosine",
        sentence_vectors=True,
        citation_trained_encoder=True,
        baseline=True,
    ),
    _built_in("cocitation", "cocitation", baseline=True),
    _built_in("facet_learned", "facet_learned", vectors="profiles"),
    _built_in(
        "reranked", "reranked", vectors="profiles", sentence_vectors=True, citation_trained_encoder=True
    ),
]
