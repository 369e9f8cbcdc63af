"""ECCP queries: a sentence with one enumeration, whose first paper is given and whose others are hidden."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

from citelens.config.facets import DEV_TASK, Protocol, Queries
from citelens.corpus.view import OUTSIDE, Corpus
from citelens.months import UNKNOWN, format_month

COLUMNS = ["citing", "context", "given", "hidden"]


def find_enumerations(view: Corpus) -> pd.DataFrame:
    """Sentences with exactly one enumeration, all of whose papers are in the view."""
    mentions = view.mentions().dropna(subset="enumeration")
    sentences = mentions.groupby(["citing", "sentence"])
    whole = (sentences.enumeration.transform("nunique") == 1) & (sentences.cited.transform("min") != OUTSIDE)
    listed = mentions[whole].drop_duplicates(["citing", "sentence", "cited"])
    found: dict[tuple[int, int], tuple[str, list[int]]] = {}
    for citing, sentence, cited, context in zip(
        listed.citing, listed.sentence, listed.cited, listed.context, strict=True
    ):
        found.setdefault((citing, sentence), (context, []))[1].append(cited)
    distinct: dict[tuple[int, frozenset[int]], tuple[int, str, int, list[int]]] = {}
    for (citing, _), (context, (given, *hidden)) in found.items():
        if hidden:
            distinct.setdefault((citing, frozenset([given, *hidden])), (citing, context, given, hidden))
    return pd.DataFrame(distinct.values(), columns=COLUMNS)


def draw_sampled(corpus: Corpus, settings: Queries, seed: int) -> pd.DataFrame:
    pool = find_enumerations(corpus).sample(frac=1, random_state=seed)
    citing = pool.citing.unique()
    dev_share = settings.dev / (settings.dev + settings.test)
    is_dev = pool.citing.isin(
        np.random.default_rng(seed).permutation(citing)[: round(dev_share * len(citing))]
    )
    splits = [
        pool[~is_dev][: settings.test].assign(split="test"),
        pool[is_dev][: settings.dev].assign(split="dev"),
    ]
    return pd.concat(splits).assign(task="sampled", until=UNKNOWN)


def draw_later(corpus: Corpus, settings: Queries, seed: int) -> pd.DataFrame:
    dated = corpus.papers[corpus.papers.known != UNKNOWN]
    monthly = 2 * (dated.month != UNKNOWN).sum() > len(dated)
    dates = corpus.papers["month" if monthly else "known"].to_numpy()
    end = dates[dates != UNKNOWN].max(initial=0)
    if not monthly:
        end += 11 - end % 12
    splits = []
    for split, task, size in (("test", "later", settings.test), ("dev", DEV_TASK["later"], settings.dev)):
        until = end - (settings.later_months if monthly else 12)
        pool, n_known = find_enumerations(corpus.as_of(end)), len(corpus.as_of(until))
        answerable = [
            until < dates[citing] <= end and max(given, *hidden) < n_known
            for citing, _, given, hidden in pool.itertuples(index=False)
        ]
        drawn = pool.loc[np.array(answerable, bool)].sample(frac=1, random_state=seed)[:size]
        splits.append(drawn.assign(split=split, task=task, until=until))
        end = until
    return pd.concat(splits)


def write_queries(
    corpus_folder: Path, table: Path, plan: Path, protocols: list[Protocol], settings: Queries, seed: int
) -> None:
    """Write the queries and the plan, which says for each protocol what was drawn or why it is left out."""
    corpus = Corpus.open(corpus_folder)
    drawn, plans = [], {}
    for protocol in protocols:
        queries = {"sampled": draw_sampled, "later": draw_later}[protocol](corpus, settings, seed)
        test = queries[queries.split == "test"]
        n_test, n_dev = len(test), len(queries) - len(test)
        needed = min(settings.minimum, settings.test)
        enough = n_test >= needed and n_dev > 0
        reason = (
            f"The corpus gives {n_test} test and {n_dev} development queries, where {needed} and 1 are "
            "needed. A query is a sentence that cites several of its papers side by side"
            f"{', in one of its newest papers' * (protocol == 'later')}. Add papers that cite each other."
        )
        plans[protocol] = {
            "test": n_test,
            "dev": n_dev,
            "known_until": format_month(test.until.min()) if enough and protocol == "later" else None,
            "left_out": None if enough else reason,
        }
        drawn.append(queries)
    pd.concat(drawn, ignore_index=True).to_parquet(table)
    plan.write_text(json.dumps(plans, indent=1))
