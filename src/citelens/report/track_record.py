"""The report's table of how the forecasts that `follow` and `update` recorded have fared since."""

from pathlib import Path

import pandas as pd

from citelens.forecast.accuracy import MIN_TEST_PAPERS
from citelens.query.results_store import ResultsStore
from citelens.query.track_record import FOLDER, track_record
from citelens.report.tables import Table

_HEADER = [
    "Recorded in",
    "Papers",
    "Citations since",
    "rho x100 (95%)",
    "References alone",
    "Top tenth's share",
    "First years over",
    "Within the 80% interval",
]
_NOTES = [
    "Each paper's first forecast was recorded on the day it was made, and is judged only by later citations.",
    "rho compares the ranks of papers of one month that were forecast together. It needs "
    f"{MIN_TEST_PAPERS} papers whose citations differ, and is low while they have had little time.",
    "The top tenth's share says how many of these citations went to the tenth with the highest forecasts.",
]


def track_record_table(results: Path, corpus: str, display_name: str) -> Table | None:
    """Return a line for each month in which forecasts were recorded, or None if the corpus has no record."""
    if not (results / corpus / FOLDER).exists():
        return None
    rows = [
        [
            line.made,
            f"{line.papers:,}",
            _cell("{:,}", line.citations_since),
            _cell("{:.1f} ({:.1f} to {:.1f})", 100 * line.rho, 100 * line.rho_low, 100 * line.rho_high),
            _cell("{:.1f}", 100 * line.references_rho),
            _cell("{:.0%}", line.top_tenth_share),
            f"{line.first_years:,}",
            _cell("{:.0%}", line.within_interval),
        ]
        for line in track_record(ResultsStore(results, corpus)).itertuples()
    ]
    return Table(f"Track record: {display_name}", _HEADER, rows, _NOTES)


def _cell(template: str, *values: float) -> str:
    return "" if pd.isna(values[0]) else template.format(*values)
