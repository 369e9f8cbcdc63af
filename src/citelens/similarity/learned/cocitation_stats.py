"""Compute which papers are cited together, and in what words, from a chosen subset of the citing papers.

The reranker's features come from these statistics. Computing them over a subset keeps a query's citing paper,
which holds the answers, out of them.

Papers are cited together at four levels: in one enumeration (a run of markers such as "[3, 7]"), one
sentence, one top-level section, or one paper. A "group" is one such enumeration, sentence, section or paper.
A "context" is a citing sentence. A paper is named by its row number in the corpus.
"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from citelens.similarity.learned.facet_encoder import FacetEncoder
from citelens.similarity.task import Task
from citelens.text.matrices import (
    Matrix,
    incidence,
    normalize_rows,
    row_indices,
    scale_rows,
    sum_along,
    top_k_per_row,
    with_data,
)
from citelens.text.tfidf import document_frequency, drop_common_columns

LEVELS = ("enumeration", "sentence", "section", "paper")
LEVELS_WITH_CONTEXT = ("enumeration", "sentence")  # Each of their groups lies within one sentence.
ANCHOR_TEXT_WORDS = 100  # A paper's anchor text keeps this many of its heaviest words.
MAX_SENTENCES_PER_WORD = 1500  # A commoner word is not used to look for similar sentences.
MAX_WORD_FREQUENCY = 0.05  # A word that is in a larger share of the citing sentences points to no paper.
SMOOTHING_SENTENCES = 3  # A paper's citing sentences are smoothed with this many average ones.
# The key under which each field is stored. Stored indexes depend on these keys.
_GROUP_KEY_SUFFIXES = {
    "members": "",
    "members_transposed": ".turned",
    "counts": ".counts",
    "months": ".months",
    "citing": ".citing",
    "contexts": ".contexts",
}
_MATRIX_KEYS = {
    "profile": "company",
    "profile_transposed": "company.turned",
    "anchor_text": "described",
    "anchor_text_transposed": "described.turned",
    "follows": "follows",
    "precedes": "follows.turned",
    "sentences_by_word": "contexts.turned",
    "word_log_odds": "word_log_odds",
    "word_shares": "word_shares",
    "transitions": "transitions",
}


class Groups(NamedTuple):
    """The groups of one level, such as all sentences, with the papers that each cites."""

    members: Matrix  # [group, paper]: 1 where the group cites the paper
    members_transposed: Matrix  # [paper, group]
    counts: np.ndarray  # [paper]: how many groups cite it
    months: np.ndarray  # [group]: the month of its citing paper
    citing: np.ndarray  # [group]: the row of its citing paper; None in an index of the first release
    contexts: Matrix | None  # [group, word]: its sentence's TF-IDF vector, at the LEVELS_WITH_CONTEXT


class Cocitations(NamedTuple):
    """What some citing papers show about the papers that they cite.

    Transposes are stored too, because making one for each question would be slow.
    """

    groups: dict[str, Groups]  # by level
    profile: Matrix  # [paper, paper], unit rows: how much each is enumerated with each other, and with itself
    profile_transposed: Matrix
    anchor_text: Matrix  # [paper, word], unit rows: the words of the sentences that cite it
    anchor_text_transposed: Matrix
    follows: Matrix  # [paper, paper]: how often the column comes right after the row in an enumeration
    precedes: Matrix  # the transpose of `follows`
    sentences_by_word: Matrix  # [word, sentence]: an inverted index of the contexts, without common words
    # These three are None in an index of the first release.
    word_log_odds: Matrix  # [word, paper]: how much likelier the word is in sentences that cite the paper
    word_shares: Matrix  # [word, paper]: the share of the sentences with the word that cite the paper
    transitions: Matrix  # [paper, paper]: the column's share of what the row is enumerated with

    def contents(self) -> dict[str, Any]:
        """Return the matrices and arrays under their stored keys, ready to be saved."""
        contents = {}
        for level, groups in self.groups.items():
            for field, suffix in _GROUP_KEY_SUFFIXES.items():
                if getattr(groups, field) is not None:
                    contents[level + suffix] = getattr(groups, field)
        return contents | {key: getattr(self, field) for field, key in _MATRIX_KEYS.items()}

    @classmethod
    def from_contents(cls, contents: dict[str, Any]) -> "Cocitations":
        """Rebuild the statistics from what `contents` gave."""
        groups = {
            level: Groups._make(contents.get(level + _GROUP_KEY_SUFFIXES[field]) for field in Groups._fields)
            for level in LEVELS
        }
        return cls(groups, **{field: contents.get(key) for field, key in _MATRIX_KEYS.items()})


class CocitationStats:
    """Groups a task's citations once, so that statistics over any subset of citing papers come quickly."""

    def __init__(self, task: Task, encoder: FacetEncoder) -> None:
        self._n_papers = task.n_papers
        self._months = task.months
        # Sentences are numbered by their text, so that each distinct one is encoded once.
        mentions = task.mentions.assign(sentence=pd.factorize(task.mentions.context)[0])
        enumerated = mentions.dropna(subset="enumeration").drop_duplicates(["citing", "enumeration", "cited"])
        self._groups = {
            "enumeration": self._group(enumerated, "enumeration"),
            "sentence": self._group(mentions, "sentence"),
            "section": self._group(mentions, "top_section"),
            "paper": self._group(task.links.assign(whole_paper=0), "whole_paper"),
        }
        contexts = encoder.context_tfidf(mentions.context.unique())
        self._contexts = {}
        for level in LEVELS_WITH_CONTEXT:
            _, first_links = self._groups[level]
            self._contexts[level] = contexts[first_links.sentence.to_numpy()]
        next_cited = enumerated.groupby(["citing", "enumeration"]).cited.shift(-1)
        self._adjacent_pairs = enumerated.assign(next_cited=next_cited).dropna(subset="next_cited")

    def compute(self, use_citing: np.ndarray) -> Cocitations:
        """Return the statistics over the citing papers that the [paper] mask `use_citing` marks."""
        groups = {level: self._select(level, use_citing) for level in LEVELS}
        together = _enumerated_together(groups["enumeration"])
        profile = normalize_rows(with_data(together, np.sqrt(together.data)))
        anchor_text = _anchor_text(groups["sentence"])
        pairs = self._adjacent_pairs[use_citing[self._adjacent_pairs.citing]]
        ones = np.ones(len(pairs), np.float32)
        follows = Matrix(
            (ones, (pairs.cited, pairs.next_cited.astype(int))), (self._n_papers, self._n_papers)
        )
        searchable = drop_common_columns(groups["sentence"].contexts, MAX_SENTENCES_PER_WORD)
        word_log_odds, word_shares = _word_statistics(groups["sentence"])
        return Cocitations(
            groups=groups,
            profile=profile,
            profile_transposed=profile.T.tocsr(),
            anchor_text=anchor_text,
            anchor_text_transposed=anchor_text.T.tocsr(),
            follows=follows,
            precedes=follows.T.tocsr(),
            sentences_by_word=searchable.T.tocsr(),
            word_log_odds=word_log_odds,
            word_shares=word_shares,
            transitions=_transitions(together),
        )

    def _group(self, links: pd.DataFrame, column: str) -> tuple[Matrix, pd.DataFrame]:
        """Group each citing paper's links by a column. Return [group, paper] and each group's first link."""
        group_ids = links.groupby(["citing", column], sort=False).ngroup().to_numpy()
        first_links = links[~pd.Series(group_ids).duplicated().to_numpy()]
        return incidence(group_ids, links.cited, (len(first_links), self._n_papers)), first_links

    def _select(self, level: str, use_citing: np.ndarray) -> Groups:
        """Return the level's groups that stand in the marked citing papers."""
        all_members, first_links = self._groups[level]
        selected = use_citing[first_links.citing]
        members = all_members[selected]
        citing = first_links.citing.to_numpy()[selected]
        return Groups(
            members=members,
            members_transposed=members.T.tocsr(),
            counts=sum_along(members, 0),
            months=self._months[citing],
            citing=citing,
            contexts=self._contexts[level][selected] if level in self._contexts else None,
        )


def _enumerated_together(enumerations: Groups) -> Matrix:
    """Return how often two papers are enumerated together. A long list counts for less."""
    sizes = sum_along(enumerations.members)
    return enumerations.members_transposed @ scale_rows(enumerations.members, 1 / np.sqrt(sizes))


def _transitions(together: Matrix) -> Matrix:
    """Return each paper's counts with other papers as shares, which are smaller where there are few."""
    with_others = with_data(together, together.data * (together.indices != row_indices(together)))
    return scale_rows(with_others, 1 / (sum_along(with_others) + 1))


def _anchor_text(sentences: Groups) -> Matrix:
    """Return the damped sum of each paper's citing sentences. One that cites many papers counts for less."""
    sizes = sum_along(sentences.members)
    words = sentences.members_transposed @ scale_rows(sentences.contexts, 1 / np.sqrt(sizes))
    return normalize_rows(top_k_per_row(with_data(words, words.data**0.7), ANCHOR_TEXT_WORDS))


def _word_statistics(sentences: Groups) -> tuple[Matrix, Matrix]:
    """Return `word_log_odds` and `word_shares`. A sentence is shared among the papers that it cites.

    A sum of the first over a context's words is the query likelihood model with Dirichlet smoothing (Zhai
    and Lafferty, 2001), in which a paper's document is the sentences that cite it.
    """
    n_sentences = len(sentences.months)
    contexts = drop_common_columns(sentences.contexts, int(MAX_WORD_FREQUENCY * n_sentences))
    members = scale_rows(sentences.members, 1 / sum_along(sentences.members))
    counts = contexts.sign().T.tocsr() @ members  # [word, paper]
    frequencies = document_frequency(contexts)[row_indices(counts)]
    lengths = sum_along(members, 0)[counts.indices] + SMOOTHING_SENTENCES
    log_odds = np.log1p(counts.data / lengths * n_sentences / (frequencies + 1))
    return with_data(counts, log_odds), with_data(counts, counts.data / (frequencies + 2))
