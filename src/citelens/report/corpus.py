"""What a corpus is made of: from the papers listed to the citations counted."""

from pathlib import Path

import pandas as pd

from citelens.config.corpora import Source
from citelens.corpus.view import Corpus, read_summary
from citelens.report.tables import Table
from citelens.sources.crawl_report import CrawlReport
from citelens.text.months import UNKNOWN

AR5IV = (
    "The texts are ar5iv's, as in the publication. ar5iv may hold a later version of a paper, which can "
    "reveal its future, and the titles and abstracts are the latest too. `text: v1` gives version 1."
)


def caveats(source: Source) -> list[str]:
    return [AR5IV] if source.arxiv and source.arxiv.text == "ar5iv" else []


def funnel(folder: Path, forecasts: bool) -> list[tuple[str, int]]:
    """How many papers are left after each step."""
    summary, papers = read_summary(folder / "corpus"), Corpus.open(folder / "corpus").papers
    steps = [("Listed", summary["papers"] + summary["skipped"]), ("Read, without duplicates", len(papers))]
    if forecasts:
        subsets, dated = pd.read_parquet(folder / "forecast/subsets.parquet"), papers.month != UNKNOWN
        steps += [("With a month", dated.sum()), ("With known citations", (dated & papers.labelled).sum())]
        tested = (subsets.age == 0) & (subsets.subset > subsets.subset.min())
        steps += [("In a subset", subsets.row.nunique()), ("Tested on", tested.sum())]
    return [(name, int(count)) for name, count in steps]


def report(folder: Path, source: Source, shown: str) -> Table:
    summary = read_summary(folder / "corpus")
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
        "Citations dated only by year": summary["citations_without_month"]
        - summary["citations_without_date"],
        "Citations without a date, which count in no label": summary["citations_without_date"],
    } | {f"Citations dropped: {reason}": count for reason, count in summary["dropped_citations"].items()}
    rows = [
        [name, f"{count:,}"] for name, count in counts.items() if count or name in ("Papers", "Citations")
    ]
    crawls = {"papers": source.repository, "citations": source.service}
    tallies = [
        CrawlReport.read(folder / "crawl" / f"{kind}.json") for kind, crawled in crawls.items() if crawled
    ]
    notes = [f"Forecast labels count the citations from {summary['citation_source']}."]
    notes += [" ".join([f"{tally}.", *tally.notes[:5]]) for tally in tallies]
    return Table(f"Corpus: {shown}", ["What", "Count"], rows, notes + caveats(source))
