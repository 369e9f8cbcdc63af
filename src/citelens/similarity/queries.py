"""Draw the test and development queries on which the rankers are evaluated.

A query is a citing sentence (its "context") with one enumeration, which is a run of markers such as
"[3, 7, 9]". The first paper is given, and the others are hidden, for a ranker to find. There are two
protocols. `sampled` draws queries from the whole corpus. `later` draws them from the newest papers, and lets
the rankers see only what came before.

A paper is named by its row number in the corpus, where the oldest come first. A month is an integer,
12 * year + month - 1. Each query names its `task`, which is the set of queries that are answered from one
state of knowledge, and `until`, the last month that this task may see.
"""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from citelens.config.facets import DEV_TASK, Protocol, Queries
from citelens.corpus.period import last_regular_month
from citelens.corpus.view import OUTSIDE, Corpus
from citelens.text.months import UNKNOWN, format_month

COLUMNS = ["citing", "context", "heading", "given", "hidden"]


def find_enumerations(mentions: pd.DataFrame) -> pd.DataFrame:
    """Return a query for each sentence with exactly one enumeration, all of whose papers are in the corpus.

    `mentions` has a row for each marker that is part of an enumeration. If a paper lists the same papers
    more than once, only the first sentence counts.
    """
    by_sentence = mentions.groupby(["citing", "sentence"])
    has_one_enumeration = by_sentence.enumeration.transform("nunique") == 1
    is_all_in_corpus = by_sentence.cited.transform("min") != OUTSIDE
    listed = mentions[has_one_enumeration & is_all_in_corpus].drop_duplicates(["citing", "sentence", "cited"])

    sentences: dict[tuple[int, int], tuple[str, str, list[int]]] = {}
    for citing, sentence, cited, context, heading in zip(
        listed.citing, listed.sentence, listed.cited, listed.context, listed.heading, strict=True
    ):
        _, _, papers = sentences.setdefault((citing, sentence), (context, heading, []))
        papers.append(cited)

    queries: dict[tuple[int, frozenset[int]], tuple[int, str, str, int, list[int]]] = {}
    for (citing, _), (context, heading, papers) in sentences.items():
        given, *hidden = papers
        if hidden:
            queries.setdefault((citing, frozenset(papers)), (citing, context, heading, given, hidden))
    return pd.DataFrame(queries.values(), columns=COLUMNS).astype({"citing": np.int64, "given": np.int64})


def draw_sampled(corpus: Corpus, settings: Queries, seed: int) -> pd.DataFrame:
    """Draw test and development queries at random from the whole corpus.

    A citing paper's split follows from a hash of its id, so no change to the corpus moves it to the other.
    """
    pool = find_enumerations(corpus.mentions("enumeration")).sample(frac=1, random_state=seed)
    digests = (hashlib.sha256(f"{seed} {paper_id}".encode()).digest() for paper_id in corpus.papers.paper_id)
    uniform_hashes = np.array([int.from_bytes(digest[:4]) / 2**32 for digest in digests])
    is_dev = uniform_hashes[pool.citing] < settings.dev / (settings.dev + settings.test)
    test = pool[~is_dev][: settings.test].assign(split="test")
    dev = pool[is_dev][: settings.dev].assign(split="dev")
    return pd.concat([test, dev]).assign(task="sampled", until=UNKNOWN)


def draw_later(corpus: Corpus, settings: Queries, seed: int) -> pd.DataFrame:
    """Draw test queries from the corpus's last period, and development queries from the period before.

    All the papers that a query lists must be older than its period. If most papers are dated only by year,
    each period is a calendar year.
    """
    dated = corpus.papers[corpus.papers.known != UNKNOWN]  # `known` is December for a paper with only a year.
    if 2 * (dated.month != UNKNOWN).sum() > len(dated):
        dates = corpus.papers.month.to_numpy()
        period_months = settings.later_months
        end = last_regular_month(dates)
    else:
        dates = corpus.papers.known.to_numpy()
        period_months = 12
        end = last_regular_month(dates) // 12 * 12 + 11  # December
    splits = []
    for split, task, size in (("test", "later", settings.test), ("dev", DEV_TASK["later"], settings.dev)):
        until = end - period_months
        pool = find_enumerations(corpus.as_of(end).mentions("enumeration"))
        n_known = len(corpus.as_of(until))
        is_answerable = [
            until < dates[citing] <= end and max(given, *hidden) < n_known
            for citing, given, hidden in zip(pool.citing, pool.given, pool.hidden, strict=True)
        ]
        drawn = pool.loc[np.array(is_answerable, bool)].sample(frac=1, random_state=seed)[:size]
        splits.append(drawn.assign(split=split, task=task, until=until))
        end = until
    return pd.concat(splits)


def write_queries(
    corpus_folder: Path, table: Path, plan: Path, protocols: list[Protocol], settings: Queries, seed: int
) -> None:
    """Write every protocol's queries to the Parquet file `table`, and a summary to the JSON file `plan`.

    The summary says for each protocol what was drawn, or why the protocol is left out of the study.
    """
    corpus = Corpus.open(corpus_folder)
    draw = {"sampled": draw_sampled, "later": draw_later}
    tables, summaries = [], {}
    for protocol in protocols:
        queries = draw[protocol](corpus, settings, seed)
        summaries[protocol] = _summarize(protocol, queries, settings)
        tables.append(queries.assign(month=corpus.papers.known.to_numpy()[queries.citing]))
    pd.concat(tables, ignore_index=True).to_parquet(table)
    plan.write_text(json.dumps(summaries, indent=1))


def _summarize(protocol: Protocol, queries: pd.DataFrame, settings: Queries) -> dict[str, Any]:
    """Return a protocol's numbers of queries, with its cutoff month or the reason why it is left out."""
    test = queries[queries.split == "test"]
    n_test, n_dev = len(test), len(queries) - len(test)
    n_needed = min(settings.minimum, settings.test)
    known_until = left_out = None
    if n_test < n_needed or n_dev == 0:
        where = ", in one of its newest papers" if protocol == "later" else ""
        left_out = (
            f"The corpus gives {n_test} test and {n_dev} development queries, where {n_needed} and 1 are "
            f"needed. A query is a sentence that cites several of its papers side by side{where}. "
            "Add papers that cite each other."
        )
    elif protocol == "later":
        known_until = format_month(test.until.min())
    return {"test": n_test, "dev": n_dev, "known_until": known_until, "left_out": left_out}
