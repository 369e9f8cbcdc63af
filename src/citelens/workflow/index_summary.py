"""Describe a finished index in a few lines: what it holds, what was skipped, and what can be asked of it."""

import csv
import re
import shlex
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import pyarrow.parquet as pq

from citelens.config.root import Config
from citelens.corpus.view import read_summary
from citelens.query.accuracy import accuracy_lines
from citelens.query.results_store import ResultsStore
from citelens.query.snapshots import latest_snapshot

SKIPPED = Path("corpus/skipped.csv")  # This is the list's path within a corpus's results.
MAX_REASONS = 5  # So many of the commonest reasons for skipping are shown.
MAX_EXAMPLE_CHARS = 60  # A longer id would make an example command hard to read.
# This matches the part of a reason that differs from file to file, such as a quotation or a paper's id.
_PARTICULARS = re.compile(r"(?<=^another record of) .*|[:(].*|\s'.*|\d+", re.DOTALL)


class _Counts(NamedTuple):
    """How many papers there are, and how many of them have each part."""

    papers: int
    abstracts: int
    full_texts: int
    references: int
    totals: int


def summary_lines(results: Path, corpus: str) -> list[str]:
    """Return the lines with which `citelens index` ends."""
    results_store = ResultsStore(results, corpus)
    papers = results_store.corpus.details("paper_id", "title", "abstract", "cited_by")
    counts = _count(papers, results_store.snapshot.tables)
    return [
        *_content_lines(counts, results_store),
        *_skipped_lines(results / corpus),
        "",
        *_question_lines(results_store, papers),
        *_advice_lines(results_store, counts),
    ]


def _count(papers: pd.DataFrame, tables: Path) -> _Counts:
    def n_papers_in(table: str) -> int:
        return len(pq.ParquetFile(tables / f"{table}.parquet").read(["paper_id"])["paper_id"].unique())

    return _Counts(
        papers=len(papers),
        abstracts=int((papers.abstract != "").sum()),
        full_texts=n_papers_in("sections"),
        references=n_papers_in("references"),
        totals=int(papers.cited_by.count()),
    )


def _counted(number: int, singular: str, plural: str = "") -> str:
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"


def _content_lines(counts: _Counts, results_store: ResultsStore) -> list[str]:
    summary = read_summary(results_store.snapshot.tables)
    lines = [
        f"Indexed {_counted(counts.papers, 'paper')} in {results_store.results}: "
        f"{counts.abstracts:,} with an abstract, {counts.full_texts:,} with full text, "
        f"{counts.references:,} with references, {counts.totals:,} with a citation total."
    ]
    if n_entries := summary.get("merged_entries"):
        lines.append(f"Merged {_counted(n_entries, 'repeated entry', 'repeated entries')}.")
    if n_documents := summary.get("merged_documents"):
        lines.append(f"Joined {_counted(n_documents, 'entry with its file', 'entries with their files')}.")
    return lines


def read_skipped(corpus: Path) -> list[tuple[str, str]]:
    """Return each input that the corpus in this folder left out, with the reason."""
    with (corpus / SKIPPED).open(newline="", encoding="utf-8-sig") as file:
        return [(row["file"], row["reason"]) for row in csv.DictReader(file)]


def _skipped_lines(corpus: Path) -> list[str]:
    """Return the number of skipped inputs, and the commonest reasons with an example of each."""
    groups: dict[str, list[str]] = defaultdict(list)
    for file, reason in read_skipped(corpus):
        groups[_PARTICULARS.sub("", reason)].append(f"{file}: {reason}")
    if not groups:
        return []
    lines = [f"Skipped {sum(map(len, groups.values())):,}, all listed in {corpus / SKIPPED}:"]
    by_size = sorted(groups.values(), key=len, reverse=True)
    for first, *others in by_size[:MAX_REASONS]:
        lines.append(f"  {len(others) + 1:,} like {first}" if others else f"  {first}")
    if n_rest := sum(map(len, by_size[MAX_REASONS:])):
        lines.append(f"  {n_rest:,} for other reasons")
    return lines


def _question_lines(results_store: ResultsStore, papers: pd.DataFrame) -> list[str]:
    """Return an example command for each question that the index can answer."""
    results = results_store.results
    options = [] if results == Config.model_fields["results"].default else ["--results", str(results)]
    lines = []
    others = [
        folder.name
        for folder in sorted(results.glob("*/"))
        if folder.name != results_store.name and (latest_snapshot(folder).tables / "summary.json").exists()
    ]
    if others:
        options += ["--corpus", results_store.name]
        lines.append(f"{results} also holds {', '.join(others)}, so questions need --corpus to choose one.")

    questions = [["explore"], ["search", "WORDS"]]
    if len(papers) > 1:
        questions.append(["similar", _example_paper(papers)])
    questions.append(["suggest", "DRAFT"])
    questions.append(["digest", "--for", "LIBRARY"])
    if results_store.has_forecasts:
        questions += [["digest"], ["score", "DRAFT"]]
    commands = (shlex.join(["citelens", *question, *options]) for question in questions)
    return [*lines, "You can now ask:", *(f"  {command}" for command in commands)]


def _example_paper(papers: pd.DataFrame) -> str:
    """Return the id of the newest paper that has an abstract, or else of the newest."""
    usable = papers[papers.paper_id.str.len().le(MAX_EXAMPLE_CHARS) & ~papers.paper_id.str.startswith("-")]
    ids = [*usable.paper_id, *usable.paper_id[usable.abstract != ""]]
    return ids[-1] if ids else "PAPER"


def _advice_lines(results_store: ResultsStore, counts: _Counts) -> list[str]:
    """Return how accurate the forecasts are or what would enable them, and what would improve answers."""
    lines = accuracy_lines(results_store)
    if not results_store.has_forecasts:
        lines = [" ".join(["`score` and a plain `digest` will not answer.", *lines])]
    if 2 * (counts.abstracts + counts.full_texts) < counts.papers:
        lines.append("Most papers have only a title. Their abstracts or PDFs would give better answers.")
    elif not counts.full_texts:
        lines.append("With PDFs, `similar` and `suggest` would also use the papers' sections and citations.")
    return ["", *lines] if lines else []
