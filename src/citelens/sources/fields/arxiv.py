"""List the papers of arXiv's categories as paper records, through OAI-PMH.

arXiv lists by the day of a paper's last change, and describes its latest version. So a record's title and
abstract may be later than its month, and its `version_month` says so.
"""

from citelens.config.fields import Followed
from citelens.parsing.exports.fields import clean_text
from citelens.sources.fields.listing import Page, Window
from citelens.sources.fields.store import Record
from citelens.sources.repositories.arxiv_listing import ArxivRecord, listing_params, read_page
from citelens.sources.web.cache import Downloads


class ArxivCatalogue:
    """arXiv's listing of some categories."""

    lag_days = 7
    lists_again = False  # A paper that is announced late, or changed, is in the recent window.

    def __init__(self, downloads: Downloads, field: Followed) -> None:
        self._client = downloads.client("arxiv_oai")
        self.parts = field.query.split(",")

    def page(self, part: str, window: Window, token: str | None, n_received: int) -> Page:
        """Request one page of the papers of the category `part` that last changed within the window."""
        params = {"resumptionToken": token} if token else listing_params(part, *window)
        rows, next_token = self._client.request("", read_page, {"verb": "ListRecords"} | params)
        return Page({row.id: _paper_record(row) for row in rows}, next_token or None, len(rows))

    def split(self, window: Window) -> list[Window]:
        """Return the window whole, since the days of change say little about the papers' age."""
        return [window]


def _paper_record(listed: ArxivRecord) -> Record:
    fields = listed.fields or {}
    return {
        "id": listed.id,
        "arxiv": listed.id,
        "month": listed.month,
        "year": int(listed.month[:4]),
        "version": listed.versions,
        "version_month": listed.latest_month,
        "title": clean_text(fields["title"]),
        "abstract": clean_text(fields["abstract"]),
        "authors": fields["authors"],
        # As `doi`, the publication's DOI would tell the forecaster which journal later took the paper.
        "ids": [listed.doi.lower()] if listed.doi else [],
        "format": "export",
    }
