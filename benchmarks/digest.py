"""Measure `Lens.digest` for libraries that are made of later papers' reference lists.

python benchmarks/digest.py RESULTS --month 2021-04

The papers of the six months after month T ask. Such a paper's references up to T-6 are a library, if there
are at least 8. The digest ranks the papers of the six months to T, and those that the paper cites are
relevant. The figure is the nDCG of the top 20.

Settings were chosen on T = 2020-10 and 2021-04. The test is T = 2021-10.

With --titles, each library is a BibTeX file of titles alone, none of which is looked up in the corpus.
With --mixed, a large library gets six papers of a distant one, to see whether both interests are served.
"""

import argparse
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from unittest import mock

import numpy as np

from citelens import Lens
from citelens.query import interests, relevance
from citelens.query.vectors import PaperVectors
from citelens.text.matrices import normalize_rows
from citelens.text.months import format_month, parse_month

PERIOD_MONTHS = 6
MIN_LIBRARY_PAPERS = 8
TOP = 20
DISCOUNTS = 1 / np.log2(np.arange(TOP) + 2)
LIBRARIES_IN_LARGE = 8  # The large interest is the union of this many similar libraries.
SMALL_PAPERS = 6
EVIDENCE = {
    "all": tuple(relevance.WEIGHTS),
    "text": ("words", "vectors", "nearest"),  # This is what a corpus of abstracts gives.
    "words": ("words", "nearest"),  # And this, if it has no sentence vectors.
}


class Reader(NamedTuple):
    """The rows of a library, and of the period's papers that are relevant to it."""

    library: np.ndarray
    relevant: np.ndarray


def readers(lens: Lens, month: int) -> list[Reader]:
    """Return a reader for each later paper that has a library and cites a paper of the period."""
    corpus = lens.results_store.corpus
    months = corpus.papers.month.to_numpy()
    links = corpus.citations[corpus.citations.citing >= 0]
    asks = (months[links.citing] > month) & (months[links.citing] <= month + PERIOD_MONTHS)
    found = []
    for _, cited in links[asks].groupby("citing").cited:
        rows = cited.to_numpy()
        is_old = months[rows] <= month - PERIOD_MONTHS
        reader = Reader(rows[is_old], rows[~is_old & (months[rows] <= month)])
        if len(reader.library) >= MIN_LIBRARY_PAPERS and len(reader.relevant):
            found.append(reader)
    return found


def ask(lens: Lens, library: np.ndarray, month: int, titles_only: bool = False) -> np.ndarray:
    """Return the rows of the digest for a library."""
    papers = lens.results_store.papers.iloc[library]
    since, until = format_month(month - PERIOD_MONTHS + 1), format_month(month)
    with as_bibtex(papers.title) if titles_only else nullcontext(papers.paper_id.tolist()) as given:
        table = lens.digest(library=given, since=since, until=until, top=TOP)
    return lens.results_store.corpus.rows(table.paper_id)


@contextmanager
def as_bibtex(titles: Iterable[str]) -> Iterator[Path]:
    """Give a file with these titles, and treat them as papers that the corpus lacks."""
    with (
        TemporaryDirectory() as folder,
        mock.patch("citelens.query.library._matches", return_value={}),
        mock.patch("citelens.query.library_entries.user_cache_path", return_value=Path(folder)),
    ):
        file = Path(folder, "library.bib")
        plain = (re.sub(r"[{}\\]", "", title) for title in titles)
        file.write_text("".join(f"@misc{{{i}, title = {{{title}}}}}\n" for i, title in enumerate(plain)))
        yield file


def ndcg(ranked: np.ndarray, relevant: np.ndarray) -> float:
    """Return the nDCG of a ranking, with binary gains."""
    return np.isin(ranked, relevant) @ DISCOUNTS[: len(ranked)] / DISCOUNTS[: len(relevant)].sum()


@contextmanager
def only(evidence: str) -> Iterator[None]:
    """Give all other evidence no weight, as if the corpus lacked it."""
    unused = {name: 0 for name in relevance.WEIGHTS if name not in EVIDENCE[evidence]}
    open_vectors = PaperVectors.open if "vectors" in EVIDENCE[evidence] else lambda _: None
    with mock.patch.dict(relevance.WEIGHTS, unused), mock.patch.object(PaperVectors, "open", open_vectors):
        yield


def mixed_readers(lens: Lens, every: list[Reader], count: int) -> Iterator[tuple[Reader, Reader]]:
    """Yield pairs of a large interest and a small one from another part of the field."""
    vectors = PaperVectors.open(lens.results_store).papers
    vectors = normalize_rows(vectors - vectors.mean(0))
    centres = normalize_rows(np.array([vectors[reader.library].mean(0) for reader in every]))
    random = np.random.default_rng(0)
    for first in random.permutation(len(every))[:count]:
        cosines = centres @ centres[first]
        similar = [every[i] for i in np.argsort(-cosines)[:LIBRARIES_IN_LARGE]]
        large = Reader._make(np.unique(np.concatenate(rows)) for rows in zip(*similar, strict=True))
        other = random.choice(np.flatnonzero(cosines < 0))
        rows = np.setdiff1d(every[other].library, large.library)
        typical = rows[np.argsort(-vectors[rows] @ centres[other])[:SMALL_PAPERS]]
        yield large, Reader(typical, every[other].relevant)


def show_mixed(lens: Lens, pairs: list[tuple[Reader, Reader]], month: int) -> None:
    """Print how each of two interests fares, with the library split into interests and without."""
    print("| Interests | nDCG, large | nDCG, small | Any hit for the small |\n|---|---:|---:|---:|")
    for name, limit in (("served", interests.MAX_INTERESTS), ("not told apart", 0)):
        figures = []
        with mock.patch.object(interests, "MAX_INTERESTS", limit):
            for large, small in pairs:
                ranked = ask(lens, np.append(large.library, small.library), month)
                figures.append([ndcg(ranked, large.relevant), ndcg(ranked, small.relevant)])
        of_large, of_small = np.array(figures).T
        print(f"| {name} | {of_large.mean():.3f} | {of_small.mean():.3f} | {np.mean(of_small > 0):.0%} |")


def main() -> None:
    """Print the figures for one month."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("results", type=Path)
    parser.add_argument("--month", type=parse_month, default="2021-04", help="T, as YYYY-MM")
    parser.add_argument("--evidence", nargs="*", choices=EVIDENCE, default=list(EVIDENCE))
    parser.add_argument("--mixed", type=int, default=0, help="how many libraries with two interests to try")
    parser.add_argument("--titles", action="store_true", help="give each library as titles alone")
    parser.add_argument("--every", type=int, default=1, help="ask for only every n-th library")
    options = parser.parse_args()
    lens = Lens(options.results)
    every = readers(lens, options.month)
    asking = every[:: options.every]
    print(f"{len(asking)} libraries\n\n| Evidence | nDCG@{TOP} | Standard error |\n|---|---:|---:|")
    for evidence in options.evidence:
        with only(evidence):
            anew = Lens(options.results)  # It shares nothing with the earlier questions.
            scores = [
                ndcg(ask(anew, library, options.month, options.titles), relevant)
                for library, relevant in asking
            ]
        print(
            f"| {evidence} | {np.mean(scores):.3f} | {np.std(scores) / len(scores) ** 0.5:.3f} |", flush=True
        )
    if options.mixed:
        show_mixed(lens, list(mixed_readers(lens, every, options.mixed)), options.month)


if __name__ == "__main__":
    main()
