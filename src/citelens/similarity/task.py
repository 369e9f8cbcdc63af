"""Define `Task`: everything that a ranker may know, and the queries that it must answer.

Rankers are evaluated on enumerations, which are runs of citation markers such as "[3, 7, 9]". A query gives
an enumeration's first paper and the sentence around it, and the ranker must find the other, hidden papers.
The hidden citations and any papers after the task's cutoff are taken out here, and nowhere else. So a ranker
that reads only its task's public attributes cannot see the answers.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from citelens.corpus.view import OUTSIDE, Corpus
from citelens.similarity.words import Words

_QUERY_COLUMNS = [
    "split",
    "citing",
    "month",
    "context",
    "heading",
    "given",
]  # The answers are not among them.


@dataclass(frozen=True)
class Task:
    """The papers, texts and citations that a ranker may learn from, and its queries without their answers.

    A ranker takes a task and returns a function from some rows of `queries` to a [query, paper] array of
    scores, in which higher is better. This one prefers the papers that are cited most:

        counts = np.bincount(task.links.cited, minlength=task.n_papers).astype(np.float32)
        return lambda queries: np.tile(counts, (len(queries), 1))

    A paper is named everywhere by its row number, from 0 to `n_papers - 1`, with the oldest first. A month is
    the integer 12 * year + month - 1, with months counted from 1, or `citelens.text.months.UNKNOWN`, which is
    later than any real one. The tables are computed once and shared, so a ranker must not change them.

    Attributes:
        n_papers: The number of visible papers. All of them are candidates.
        words: The papers' texts as word ids, without citation markers. For a sparse [paper, word] matrix of
            counts, call `words.counts(words.papers())`.
        queries: A row for each query, with these columns:

            - `given`: the row of the enumeration's first paper.
            - `context`: the citing sentence, with "[CITATION]" in place of each run of markers.
            - `heading`: the heading of the top-level section that holds the sentence.
            - `citing`: the row of the paper that holds it. Under the `later` protocol that paper comes after
              the cutoff, so its row is `n_papers` or more and indexes nothing here.
            - `month`: the citing paper's month.
            - `split`: "dev" for the queries that choose the settings, or "test".
    """

    n_papers: int
    words: Words
    queries: pd.DataFrame
    _view: Corpus  # the corpus as of the cutoff, which still holds the hidden citations
    _hidden_links: np.ndarray  # as `_link_keys` gives them

    @classmethod
    def open(cls, corpus_folder: Path, words: Path, queries: Path, name: str) -> "Task":
        """Open the task `name`, such as "sampled" or "later", with the answers to its queries hidden.

        `words` is the folder that `index_words` wrote, and `queries` the table that `write_queries` wrote.
        """
        table = read_queries(queries, name)
        view = Corpus.open(corpus_folder).as_of(table.until.min())
        hidden_links = _link_keys(table.explode("hidden").rename(columns={"hidden": "cited"}))
        return cls(len(view), Words(words, view), table[_QUERY_COLUMNS], view, hidden_links)

    @classmethod
    def whole(cls, corpus_folder: Path, words: Path) -> "Task":
        """Open the whole corpus as a task that has no queries and hides nothing."""
        view = Corpus.open(corpus_folder)
        no_queries = pd.DataFrame(columns=_QUERY_COLUMNS)
        return cls(len(view), Words(words, view), no_queries, view, np.zeros(0, np.int64))

    def holding_out(self, queries: pd.DataFrame) -> "Task":
        """Return this task with other queries, whose citing papers are then left out of `training_pairs`.

        Their citations stay in `links` and `mentions`.
        """
        return replace(self, queries=queries.assign(split="dev")[_QUERY_COLUMNS])

    @cached_property
    def links(self) -> pd.DataFrame:
        """Return the citation graph as distinct, sorted pairs of rows, in the columns `citing` and `cited`.

        It joins the corpus's citations table with the references that were linked to its papers.
        """
        links = pd.concat([self._view.citations[["citing", "cited"]], self._view.references()])
        return self._visible(links).drop_duplicates().sort_values(["citing", "cited"], ignore_index=True)

    @cached_property
    def mentions(self) -> pd.DataFrame:
        """Return a row for each place in a text where one visible paper cites another, in reading order.

        `citing` and `cited` are the two papers' rows. `top_section`, `sentence` and `enumeration` number the
        places within the citing paper; `enumeration` is missing for a marker that stands alone. `heading` is
        the top-level section's, and `context` is the sentence with its markers masked.
        """
        return self._visible(self._view.mentions("cited_id"))

    @property
    def months(self) -> np.ndarray:
        """Return each paper's month. It is December for a paper that is dated only by its year."""
        return self._view.papers.known.to_numpy()

    @property
    def authors(self) -> list[list[str]]:
        """Return the names of each paper's authors. Each call reads them from disk."""
        return self._view.details("authors").authors.tolist()

    @cached_property
    def training_pairs(self) -> pd.DataFrame:
        """Return the enumerations to train on, in which any two listed papers make a positive pair.

        Each row has `citing`, `context` and `heading`, as a query does, and `listed`, an array of the rows of
        two or more papers in their cited order. None comes from the citing paper of a query.
        """
        mentions = self.mentions[~self.mentions.citing.isin(self.queries.citing)].dropna(subset="enumeration")
        mentions = mentions.drop_duplicates(["citing", "enumeration", "cited"])
        starts = np.flatnonzero(~mentions.duplicated(["citing", "enumeration"]))
        sizes = np.diff(starts, append=len(mentions))
        listed = np.split(mentions.cited.to_numpy(), starts)[1:]
        enumerations = mentions.iloc[starts][["citing", "context", "heading"]]
        enumerations = enumerations.assign(listed=pd.Series(listed, enumerations.index, object))
        return enumerations[sizes > 1].reset_index(drop=True)

    def _visible(self, links: pd.DataFrame) -> pd.DataFrame:
        """Return the links that join two of the task's papers and are no query's answer."""
        is_inside = (links.citing != OUTSIDE) & (links.cited != OUTSIDE)
        is_hidden = np.isin(_link_keys(links), self._hidden_links)
        return links[is_inside & ~is_hidden].reset_index(drop=True)


def _link_keys(links: pd.DataFrame) -> np.ndarray:
    """Pack each (citing, cited) pair into one integer, so that sets of links can be compared quickly."""
    return links.citing.to_numpy(np.int64) * 2**32 + links.cited.to_numpy(np.int64)


def read_queries(path: Path, task: str) -> pd.DataFrame:
    """Return a task's queries with their answers, in the column `hidden`. No ranker may call this."""
    return pd.read_parquet(path, filters=[("task", "==", task)]).reset_index(drop=True)
