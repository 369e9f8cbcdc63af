"""ECCP queries: a sentence with one enumeration, whose first paper is given and whose others are hidden."""

import hashlib
import json
from pathlib import Path

import numpy as np
import pandas as pd

from citelens.config.facets import DEV_TASK, Protocol, Queries
from citelens.corpus.period import last_regular_month
from citelens.corpus.view import OUTSIDE, Corpus
from citelens.text.months import UNKNOWN, format_month

COLUMNS = ["citing", "context", "heading", "given", "hidden"]


def find_enumerations(mentions: pd.DataFrame) -> pd.DataFrame:
    """Sentences with exactly one enumeration, all of whose papers are in the view."""
    sentences = mentions.groupby(["citing", "sentence"])
    whole = (sentences.enumeration.transform("nunique") == 1) & (sentences.cited.transform("min") != OUTSIDE)
    listed = mentions[whole].drop_duplicates(["citing", "sentence", "cited"])
    found: dict[tuple[int, int], tuple[str, str, list[int]]] = {}
    for citing, sentence, cited, context, heading in zip(
        listed.citing, listed.sentence, listed.cited, listed.context, listed.heading, strict=True
    ):
        found.setdefault((citing, sentence), (context, heading, []))[2].append(cited)
    distinct: dict[tuple[int, frozenset[int]], tuple[int, str, str, int, list[int]]] = {}
    for (citing, _), (context, heading, (given, *hidden)) in found.items():
        if hidden:
            distinct.setdefault(
                (citing, frozenset([given, *hidden])), (citing, context, heading, given, hidden)
            )
    return pd.DataFrame(distinct.values(), columns=COLUMNS).astype({"citing": np.int64, "given": np.int64})


def draw_sampled(corpus: Corpus, settings: Queries, seed: int) -> pd.DataFrame:
    """A citing paper's split follows from its id, so no change to the corpus moves it from dev to test."""
    pool = find_enumerations(corpus.mentions("enumeration")).sample(frac=1, random_state=seed)
    digests = (hashlib.sha256(f"{seed} {name}".encode()).digest() for name in corpus.papers.paper_id)
    places = np.array([int.from_bytes(digest[:4]) / 2**32 for digest in digests])
    is_dev = places[pool.citing] < settings.dev / (settings.dev + settings.test)
    splits = [
        pool[~is_dev][: settings.test].assign(split="test"),
        pool[is_dev][: settings.dev].assign(split="dev"),
    ]
    return pd.concat(splits).assign(task="sampled", until=UNKNOWN)


def draw_later(corpus: Corpus, settings: Queries, seed: int) -> pd.DataFrame:
    dated = corpus.papers[corpus.papers.known != UNKNOWN]
    monthly = 2 * (dated.month != UNKNOWN).sum() > len(dated)
    dates = corpus.papers["month" if monthly else "known"].to_numpy()
    end = last_regular_month(dates)
    if not monthly:
        end += 11 - end % 12
    splits = []
    for split, task, size in (("test", "later", settings.test), ("dev", DEV_TASK["later"], settings.dev)):
        until = end - (settings.later_months if monthly else 12)
        pool, n_known = find_enumerations(corpus.as_of(end).mentions("enumeration")), len(corpus.as_of(until))
        answerable = [
            until < dates[citing] <= end and max(given, *hidden) < n_known
            for citing, _, _, given, hidden in pool.itertuples(index=False)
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
        drawn.append(queries.assign(month=corpus.papers.known.to_numpy()[queries.citing]))
    pd.concat(drawn, ignore_index=True).to_parquet(table)
    plan.write_text(json.dumps(plans, indent=1))
