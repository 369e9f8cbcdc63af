"""The report's account of a corpus: how many papers each step kept, and the references and citations found.

A subset is one month's papers, which are tested on, with the earlier papers that a model trains on. The first
subset is for development. A paper's label is its first-year citation count.
"""

from pathlib import Path

import pandas as pd

from citelens.config.corpora import Source
from citelens.corpus.view import Corpus, read_summary
from citelens.report.tables import Table
from citelens.sources.crawl_report import CrawlReport
from citelens.text.months import UNKNOWN

AR5IV_CAVEAT = (
    "The texts are ar5iv's, as in the publication. ar5iv may hold a later version of a paper, which can "
    "reveal its future, and the titles and abstracts are the latest too. `text: v1` gives version 1."
)
MAX_CRAWL_NOTES = 5  # for each crawl


def caveats(source: Source) -> list[str]:
    """Return the warnings that belong under every result from this source of papers."""
    return [AR5IV_CAVEAT] if source.arxiv and source.arxiv.text == "ar5iv" else []


def funnel(folder: Path, has_forecasts: bool) -> list[tuple[str, int]]:
    """Return each step's name and the number of papers left after it. `folder` is the corpus's results."""
    summary = read_summary(folder / "corpus")
    papers = Corpus.open(folder / "corpus").papers
    steps = [("Listed", summary["papers"] + summary["skipped"]), ("Read, without duplicates", len(papers))]
    if has_forecasts:
        subsets = pd.read_parquet(folder / "forecast/subsets.parquet")  # a line for each subset and paper
        is_dated = papers.month != UNKNOWN
        is_tested = (subsets.age == 0) & (subsets.subset > subsets.subset.min())
        steps += [
            ("With a month", is_dated.sum()),
            ("With known citations", (is_dated & papers.labelled).sum()),
            ("In a subset", subsets.row.nunique()),
            ("Tested on", is_tested.sum()),
        ]
    return [(name, int(count)) for name, count in steps]


def summary_table(folder: Path, source: Source, display_name: str) -> Table:
    """Return the corpus's counts of papers, references and citations, with a note on each crawl."""
    summary = read_summary(folder / "corpus")
    dated_by_year = summary["citations_without_month"] - summary["citations_without_date"]
    counts = {
        "Papers": summary["papers"],
        **{f"Texts from {origin}": count for origin, count in summary["texts"].items()},
        "Inputs skipped (see skipped.csv)": summary["skipped"],
        "Papers without a label, since their citations are unknown": summary["unlabelled"],
        "Metadata rows that name no paper": summary["unused_metadata_rows"],
        "References": summary["references"],
        "References linked to a corpus paper": summary["linked_references"],
        "References to a later paper, left unlinked": summary["references_to_later_papers"],
        "Citations": summary["citations"],
        "Citations dated only by year": dated_by_year,
        "Citations without a date, which count in no label": summary["citations_without_date"],
        **{f"Citations dropped: {reason}": count for reason, count in summary["dropped_citations"].items()},
    }
    shown_when_zero = ("Papers", "Citations")
    rows = [[name, f"{count:,}"] for name, count in counts.items() if count or name in shown_when_zero]

    notes = [f"Forecast labels count the citations from {summary['citation_source']}."]
    for kind, was_crawled in (("papers", source.repository), ("citations", source.service)):
        if was_crawled:
            crawl = CrawlReport.read(folder / "crawl" / f"{kind}.json")
            notes.append(" ".join([f"{crawl}.", *crawl.notes[:MAX_CRAWL_NOTES]]))
    return Table(f"Corpus: {display_name}", ["What", "Count"], rows, notes + caveats(source))
