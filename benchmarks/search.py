"""Measure `citelens search` on the arxiv-ml corpus, through `Lens.find`.

python benchmarks/search.py RESULTS sentences --month 2021-10   citing sentences of the next six months
python benchmarks/search.py RESULTS queries --split test        names, authors, needs and other fields' topics
python benchmarks/search.py RESULTS titles                      titles of papers that are left out
python benchmarks/search.py RESULTS speed                       whole processes, and words beside two peers

Settings were chosen on the month 2021-04 and the development split. search_queries.json holds the queries.
search_labels.json holds model-labelled judgments of the needs' results; one without a label counts as wrong.
"""

import argparse
import json
import os
import re
import shutil
import sqlite3
import statistics
import subprocess
import sys
from collections.abc import Callable, Collection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from citelens import CitelensError, Lens
from citelens.corpus.truncate import write_truncated
from citelens.corpus.view import OUTSIDE, Corpus
from citelens.io import store
from citelens.parsing.markers import MASK
from citelens.query.resolver import PaperResolver
from citelens.query.retriever import retriever_of
from citelens.query.snapshots import publish
from citelens.search.retrieval import build_retrieval_index, index_front_matter
from citelens.search.terms import STOP_WORDS
from citelens.search.word_index import FRONT_FIELDS, WordIndex
from citelens.text.matrices import top_k_columns
from citelens.text.months import parse_month
from citelens.text.names import normalize_text

HERE = Path(__file__).parent
N_SENTENCES = 500
ASKING_MONTHS = 6

Search = Callable[[str], Collection[int]]  # This gives the ten best rows for a text.


def sentence_queries(corpus: Corpus, month: int) -> pd.DataFrame:
    """Return later sentences of 8 to 60 words that each cite one earlier paper, one for each paper."""
    n_known, n_asking = len(corpus.as_of(month)), len(corpus.as_of(month + ASKING_MONTHS))
    mentions = corpus.mentions("cited_id").query(
        f"{n_known} <= citing < {n_asking} and {OUTSIDE} < cited < {n_known}"
    )
    is_alone = mentions.enumeration.isna() & (mentions.context.str.count(re.escape(MASK)) == 1)
    mentions = mentions[is_alone & mentions.sentence.notna()]
    mentions = mentions.assign(text=mentions.context.str.replace(MASK, " ", regex=False))
    mentions = mentions[mentions.text.str.split().str.len().between(8, 60)]
    return mentions.sample(frac=1, random_state=0).drop_duplicates("cited")[["text", "cited"]][:N_SENTENCES]


def results_as_of(lens: Lens, month: int, folder: Path) -> Lens:
    """Return a lens on a copy of the results from which everything after the month is absent."""

    def hide_none(citing: np.ndarray, cited: np.ndarray) -> np.ndarray:
        return np.zeros(len(citing), bool)

    snapshot = lens.results_store.snapshot
    write_truncated(lens.results_store.corpus, month, hide_none, folder / "corpus")
    corpus = Corpus.open(folder / "corpus").as_of(month)
    build_retrieval_index(corpus, folder / "search/retrieval")
    shutil.copytree(snapshot.root / "vectors", folder / "vectors")
    vectors = store.load(snapshot.root / "vectors")  # A paper's vector depends on no other paper.
    cut = {"papers": vectors["papers"][: len(corpus)], "corpus": corpus.identity}
    store.save(folder / "vectors", vectors | cut)
    publish(folder / "results/cut/current", {part: folder / part for part in ("corpus", "search", "vectors")})
    return Lens(folder / "results")


def measure_sentences(lens: Lens, month: int) -> None:
    """Print recall@10 on the first 500 papers that a shuffle of the sentences asks for."""
    queries = sentence_queries(lens.results_store.corpus, month)
    with TemporaryDirectory() as folder:
        earlier = results_as_of(lens, month, Path(folder))
        ids = earlier.results_store.papers.paper_id
        answers = [earlier.find(text).paper_id.tolist() for text in queries.text]
        found = {"`Lens.find`": [ids[row] in top for row, top in zip(queries.cited, answers, strict=True)]}
        for name, fields in {
            "Words of titles and abstracts": FRONT_FIELDS,
            "With citing sentences": (*FRONT_FIELDS, "citations", "anchors"),
            "With bodies too": None,
        }.items():
            scores = retriever_of(earlier.results_store).words.scores(queries.text.tolist(), fields)
            found[name] = (scores >= scores[np.arange(len(scores)), queries.cited][:, None]).sum(1) <= 10
    print(f"| {len(queries)} queries | Recall@10 |\n|---|---:|")
    for name, hits in found.items():
        print(f"| {name} | {np.mean(hits):.3f} |")
    print(f"\nNothing fits for {np.mean([not top for top in answers]):.1%} of the sentences.")


def resolved(resolver: PaperResolver, name: str) -> int | None:
    """Return the row that a name resolves to, or None if it is refused."""
    try:
        return resolver.resolve(name)
    except CitelensError:
        return None


def measure_queries(lens: Lens, split: str) -> None:
    """Print how well the written queries are answered, and the results that still need a label."""
    queries = json.loads((HERE / "search_queries.json").read_text())[split]
    ids = lens.results_store.papers.paper_id
    for kind in ("names", "authors"):
        wanted = queries[kind]
        missed = [name for name in wanted if wanted[name] not in lens.find(name, 3).paper_id.tolist()]
        rows = {name: row for name in wanted if (row := resolved(lens.resolver, name)) is not None}
        wrong = [name for name, row in rows.items() if ids[row] != wanted[name]]
        print(f"{kind}: {len(wanted) - len(missed)} of {len(wanted)} in the top 3, missed {missed}")
        print(f"  as PAPER: {len(rows) - len(wrong)} right, {len(wanted) - len(rows)} refused, wrong {wrong}")
    answered = [text for text in queries["off_topic"] if len(lens.find(text))]
    print(f"off topic: {len(answered)} of {len(queries['off_topic'])} get an answer: {answered}")

    labels = json.loads((HERE / "search_labels.json").read_text())
    n_relevant = 0
    for need in queries["needs"]:
        judged = labels.get(need, {"relevant": [], "irrelevant": []})
        for paper in lens.find(need, 5).itertuples():
            n_relevant += paper.paper_id in judged["relevant"]
            if paper.paper_id not in judged["relevant"] + judged["irrelevant"]:
                print(f"  no label: {need} | {paper.paper_id} | {paper.title}")
    print(f"needs: {n_relevant} of {5 * len(queries['needs'])} results in the top 5 are relevant")


def measure_titles(lens: Lens, n_titles: int = 600) -> None:
    """Print how many titles name another paper when their own is left out, and how many parts still work."""
    papers = lens.results_store.papers
    keys = papers.title.map(normalize_text)
    sample = papers[~keys.duplicated(keep=False)].sample(n_titles, random_state=1)
    with TemporaryDirectory() as folder:
        # This copy has no index, so no reference list can warn of a work outside it.
        source, tables = lens.results_store.snapshot.tables, Path(folder, "rest/corpus")
        tables.mkdir(parents=True)
        shutil.copy(source / "summary.json", tables)
        rest = pd.read_parquet(source / "papers.parquet").drop(sample.index)
        rest.to_parquet(tables / "papers.parquet", index=False)
        pd.read_parquet(source / "citations.parquet")[:0].to_parquet(tables / "citations.parquet")
        resolver = Lens(folder).resolver
        wrong = {title: row for title in sample.title if (row := resolved(resolver, title)) is not None}
    print(f"{len(wrong)} of {n_titles} left-out titles name another paper")
    for title, row in wrong.items():
        print(f"  {title} -> {rest.title.iloc[row]}")
    for name, titles in {"whole": sample.title, "first 40 characters": sample.title.str[:40]}.items():
        rows = pd.Series([resolved(lens.resolver, title) for title in titles], sample.index).dropna()
        print(f"{name}: {(rows == rows.index).sum()} right, {(rows != rows.index).sum()} wrong")


def cpu_timed(work: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[float, Any]:
    """Call `work`, and return the CPU-seconds that it and its child processes took, and its result."""
    start = sum(os.times()[:4])
    result = work(*arguments, **options)
    return sum(os.times()[:4]) - start, result


def measure_speed(lens: Lens, month: int) -> None:
    """Time whole processes, and then an index of titles and abstracts beside bm25s and SQLite's FTS5."""
    import bm25s
    from Stemmer import Stemmer

    queries = json.loads((HERE / "search_queries.json").read_text())["development"]
    command = [Path(sys.executable).with_name("citelens"), "search", "--results", lens.results_store.results]
    for kind in ("names", "authors", "needs"):
        runs = ([*command, text] for text in list(queries[kind])[:3])
        seconds = [cpu_timed(subprocess.run, run, check=True, capture_output=True)[0] for run in runs]
        print(f"{kind}: median {statistics.median(seconds):.2f} s, slowest {max(seconds):.2f} s")

    corpus = lens.results_store.corpus.as_of(month)
    sentences = sentence_queries(lens.results_store.corpus, month)
    papers = corpus.details("title", "abstract")
    texts = (papers.title + " " + papers.abstract).tolist()

    def with_citelens() -> Search:
        index = WordIndex(index_front_matter(corpus))
        return lambda text: top_k_columns(index.scores([text]), 10)[0]

    def with_bm25s() -> Search:
        options = {"stemmer": Stemmer("english"), "show_progress": False}
        index = bm25s.BM25()
        index.index(bm25s.tokenize(texts, **options), show_progress=False)
        return lambda text: index.retrieve(bm25s.tokenize(text, **options), k=10, show_progress=False)[0][0]

    def with_fts5() -> Search:
        database = sqlite3.connect(":memory:")
        database.execute("create virtual table papers using fts5(text, tokenize='porter unicode61')")
        database.executemany("insert into papers(rowid, text) values (?, ?)", enumerate(texts))

        def search(text: str) -> list[int]:
            words = " OR ".join(f'"{word}"' for word in set(re.findall(r"\w+", text.lower())) - STOP_WORDS)
            statement = "select rowid from papers where papers match ? order by rank limit 10"
            return [row for (row,) in database.execute(statement, [words or '""'])]

        return search

    print(f"\n| {len(texts):,} abstracts | Indexing | A query | Recall@10 |\n|---|---:|---:|---:|")
    for name, build in {"citelens": with_citelens, "bm25s": with_bm25s, "SQLite FTS5": with_fts5}.items():
        build_seconds, search = cpu_timed(build)
        seconds, answers = cpu_timed(list, map(search, sentences.text))
        recall = np.mean([row in top for row, top in zip(sentences.cited, answers, strict=True)])
        print(f"| {name} | {build_seconds:.1f} s | {1000 * seconds / len(answers):.2f} ms | {recall:.3f} |")


def main() -> None:
    """Run one of the measurements."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("results", type=Path)
    parser.add_argument("task", choices=["sentences", "queries", "titles", "speed"])
    parser.add_argument("--month", type=parse_month, default="2021-04")
    parser.add_argument("--split", choices=["development", "test"], default="development")
    options = parser.parse_args()
    lens = Lens(options.results)
    if options.task == "sentences":
        measure_sentences(lens, options.month)
    elif options.task == "queries":
        measure_queries(lens, options.split)
    elif options.task == "titles":
        measure_titles(lens)
    else:
        measure_speed(lens, options.month)


if __name__ == "__main__":
    main()
