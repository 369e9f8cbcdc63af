"""Estimate when the stored text of each paper appeared.

A paper is dated by its first version. If the stored text is a revision, then that text and every link that it
makes came later, and using them earlier would leak the future. A month is `12 * year + month - 1`.
"""

from citelens.corpus.schema import Row
from citelens.text.identifiers import arxiv_month
from citelens.text.months import DateRange, date_of, format_month, parse_month, this_month


class NewestReferences:
    """The date of each paper's newest reference, before which its text cannot have been written."""

    def __init__(self) -> None:
        self._months: dict[str, int] = {}
        self._today = this_month()

    def add(self, citing_id: str, date: DateRange) -> None:
        """Record that the paper cites a work of this date. A date in the future is a misread number."""
        if self._months.get(citing_id, 0) < date.earliest <= self._today:
            self._months[citing_id] = date.earliest

    def add_reference(self, reference: Row) -> None:
        """Record the dates that an entry of a reference list shows by itself."""
        self.add(reference["paper_id"], DateRange.of(None, reference["year"]))
        if reference["arxiv"]:
            self.add(reference["paper_id"], DateRange.of(arxiv_month(reference["arxiv"])))

    def text_month(self, paper: Row) -> str | None:
        """Return the month from which the paper's text is known, if that is after the paper's date."""
        if paper["version"] == 1:
            return None
        stated = paper["version_month"]
        month = parse_month(stated) if stated else self._months.get(paper["paper_id"], 0)
        return format_month(month) if month > date_of(paper).latest else None
