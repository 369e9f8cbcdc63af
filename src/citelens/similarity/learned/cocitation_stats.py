"""What some citing papers say of the others: which they cite together, and in what words."""

from typing import Any

import numpy as np
import pandas as pd

from citelens.similarity.learned.facet_encoder import FacetEncoder
from citelens.similarity.task import Task
from citelens.text.matrices import (
    Matrix,
    incidence,
    normalize_rows,
    scale_rows,
    sum_along,
    top_k_per_row,
    with_data,
)
from citelens.text.tfidf import drop_common_columns

Evidence = dict[str, Any]  # matrices and arrays, so that it can be saved as it is
LEVELS = ("enumeration", "sentence", "section", "paper")  # the groups in which papers are cited together
DESCRIPTION_WORDS = 100
COMMON = 1500  # sentences


class CocitationStats:
    """All the citing papers of a task, of which any part can be heard."""

    def __init__(self, task: Task, reader: FacetEncoder) -> None:
        self._n, self._months = task.n_papers, task.months
        mentions = task.mentions.assign(sentence=pd.factorize(task.mentions.context)[0])
        listed = mentions.dropna(subset="enumeration").drop_duplicates(["citing", "enumeration", "cited"])
        self._groups = {
            "enumeration": self._group(listed, "enumeration"),
            "sentence": self._group(mentions, "sentence"),
            "section": self._group(mentions, "top_section"),
            "paper": self._group(task.links.assign(whole=0), "whole"),
        }
        said = reader.context_tfidf(mentions.context.unique())
        self._contexts = {level: said[self._groups[level][1].sentence.to_numpy()] for level in LEVELS[:2]}
        following = listed.groupby(["citing", "enumeration"]).cited.shift(-1)
        self._order = listed.assign(following=following).dropna(subset="following")

    def _group(self, links: pd.DataFrame, key: str) -> tuple[Matrix, pd.DataFrame]:
        """[group, paper], and each group's first link."""
        groups = links.groupby(["citing", key], sort=False).ngroup().to_numpy()
        firsts = links[~pd.Series(groups).duplicated().to_numpy()]
        return incidence(groups, links.cited, (len(firsts), self._n)), firsts

    def compute(self, heard: np.ndarray) -> Evidence:
        """`heard` marks the citing papers."""
        evidence: Evidence = {}
        for level, (members, firsts) in self._groups.items():
            kept = heard[firsts.citing]
            members = members[kept]
            evidence |= {
                level: members,
                f"{level}.turned": members.T.tocsr(),
                f"{level}.counts": sum_along(members, 0),
                f"{level}.months": self._months[firsts.citing[kept]],
            }
            if level in self._contexts:
                evidence[f"{level}.contexts"] = self._contexts[level][kept]
        lists, contexts = evidence["enumeration"], evidence["sentence.contexts"]
        company = evidence["enumeration.turned"] @ scale_rows(lists, 1 / np.sqrt(sum_along(lists)))
        company = normalize_rows(with_data(company, np.sqrt(company.data)))
        described = evidence["sentence.turned"] @ scale_rows(
            contexts, 1 / np.sqrt(sum_along(evidence["sentence"]))
        )
        described = normalize_rows(
            top_k_per_row(with_data(described, described.data**0.7), DESCRIPTION_WORDS)
        )
        order = self._order[heard[self._order.citing]]
        ones = np.ones(len(order), np.float32)
        follows = Matrix((ones, (order.cited, order.following.astype(int))), (self._n, self._n))
        for name, matrix in (("company", company), ("described", described), ("follows", follows)):
            evidence |= {name: matrix, f"{name}.turned": matrix.T.tocsr()}
        return evidence | {"contexts.turned": drop_common_columns(contexts, COMMON).T.tocsr()}
