"""What a ranker may know. Hidden links and later papers are taken out here, and nowhere else."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from citelens.corpus.view import OUTSIDE, Corpus
from citelens.similarity.words import Words

_ASKED = ["split", "citing", "month", "context", "heading", "given"]


@dataclass(frozen=True)
class Task:
    n_papers: int
    words: Words
    queries: pd.DataFrame  # split, citing, month, context, heading, given; never the answers
    _view: Corpus
    _hidden: np.ndarray  # links, as `_numbered`

    @classmethod
    def open(cls, corpus_folder: Path, words: Path, queries: Path, name: str) -> "Task":
        own = read_queries(queries, name)
        view = Corpus.open(corpus_folder).as_of(own.until.min())
        hidden = _numbered(own.explode("hidden").rename(columns={"hidden": "cited"}))
        return cls(len(view), Words(words, view), own[_ASKED], view, hidden)

    @classmethod
    def whole(cls, corpus_folder: Path, words: Path) -> "Task":
        """With nothing hidden and nothing asked."""
        view = Corpus.open(corpus_folder)
        return cls(len(view), Words(words, view), pd.DataFrame(columns=_ASKED), view, np.zeros(0, np.int64))

    def holding_out(self, queries: pd.DataFrame) -> "Task":
        """Return this task with these queries, so that nothing is learned from their citing papers."""
        return replace(self, queries=queries.assign(split="dev")[_ASKED])

    @cached_property
    def links(self) -> pd.DataFrame:
        """citing, cited: the citations table and the linked references together."""
        links = pd.concat([self._view.citations[["citing", "cited"]], self._view.references()])
        return self._visible(links).drop_duplicates().sort_values(["citing", "cited"], ignore_index=True)

    @cached_property
    def mentions(self) -> pd.DataFrame:
        """citing, cited, and where each stands: top_section, heading, sentence, enumeration, context."""
        return self._visible(self._view.mentions("cited_id"))

    @property
    def months(self) -> np.ndarray:
        return self._view.papers.known.to_numpy()

    @property
    def authors(self) -> list[list[str]]:
        return self._view.details("authors").authors.tolist()

    @cached_property
    def training_pairs(self) -> pd.DataFrame:
        """Enumerations to learn from: citing, context, heading, listed. None is from a paper that asks."""
        mentions = self.mentions[~self.mentions.citing.isin(self.queries.citing)].dropna(subset="enumeration")
        mentions = mentions.drop_duplicates(["citing", "enumeration", "cited"])
        starts = np.flatnonzero(~mentions.duplicated(["citing", "enumeration"]))
        listed = np.split(mentions.cited.to_numpy(), starts)[1:]
        training_pairs = mentions.iloc[starts][["citing", "context", "heading"]]
        training_pairs = training_pairs.assign(listed=pd.Series(listed, training_pairs.index, object))
        return training_pairs[np.diff(starts, append=len(mentions)) > 1].reset_index(drop=True)

    def _visible(self, links: pd.DataFrame) -> pd.DataFrame:
        hidden = np.isin(_numbered(links), self._hidden)
        return links[(links.citing != OUTSIDE) & (links.cited != OUTSIDE) & ~hidden].reset_index(drop=True)


def _numbered(links: pd.DataFrame) -> np.ndarray:
    return links.citing.to_numpy(np.int64) * 2**32 + links.cited.to_numpy(np.int64)


def read_queries(path: Path, task: str) -> pd.DataFrame:
    """With the answers: for scoring."""
    return pd.read_parquet(path, filters=[("task", "==", task)]).reset_index(drop=True)
