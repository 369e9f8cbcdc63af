"""What a ranker may know. Hidden links and later papers are taken out here, and nowhere else."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from citelens.corpus.view import OUTSIDE, Corpus
from citelens.facets.words import Words


@dataclass(frozen=True)
class Task:
    n_papers: int
    words: Words
    queries: pd.DataFrame  # split, citing, context, given; never the answers
    _view: Corpus
    _hidden: pd.MultiIndex

    @classmethod
    def open(cls, corpus_folder: Path, words: Path, queries: Path, name: str) -> "Task":
        own = read_queries(queries, name)
        view = Corpus.open(corpus_folder).as_of(own.until.min())
        hidden = pd.MultiIndex.from_frame(own[["citing", "hidden"]].explode("hidden").astype(np.int64))
        return cls(len(view), Words(words, view), own[["split", "citing", "context", "given"]], view, hidden)

    @cached_property
    def links(self) -> pd.DataFrame:
        """citing, cited: the citations table and the linked references together."""
        links = pd.concat([self._view.citations[["citing", "cited"]], self._view.references()])
        return self._visible(links).drop_duplicates().sort_values(["citing", "cited"], ignore_index=True)

    @cached_property
    def mentions(self) -> pd.DataFrame:
        """citing, cited, top_section, context"""
        return self._visible(self._view.mentions())[["citing", "cited", "top_section", "context"]]

    def _visible(self, links: pd.DataFrame) -> pd.DataFrame:
        hidden = pd.MultiIndex.from_frame(links[["citing", "cited"]]).isin(self._hidden)
        return links[(links.citing != OUTSIDE) & (links.cited != OUTSIDE) & ~hidden].reset_index(drop=True)


def read_queries(path: Path, task: str) -> pd.DataFrame:
    """With the answers: for scoring."""
    return pd.read_parquet(path, filters=[("task", "==", task)]).reset_index(drop=True)
