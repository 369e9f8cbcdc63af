"""List a field's papers into its store, the newest first, in a way that a stopped run can continue.

The period is cut into *windows* of days. The *recent* window has no end, and every update lists it again.
It starts a little before the last update, since a service learns of papers late. Each window's progress is
stored after each page, with the service's token for the next.
"""

import time
from collections.abc import Callable, Iterator
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple, Protocol

from citelens.config.fields import Followed
from citelens.io.progress import track
from citelens.sources.fields.store import PAPERS, FieldStore, Record
from citelens.sources.repositories.arxiv_listing import MAX_HARVESTS, ExpiredTokenError
from citelens.sources.web.errors import FailedError
from citelens.text.months import date_of, format_month, parse_month, this_month

FIRST_WINDOW_DAYS = 60  # The very first recent window reaches back this far.
MONTHS = "months"  # This kind of answer holds each paper's month alone, which is quick to read for all.
_PROGRESS = "progress"


class Window(NamedTuple):
    """A range of days, written as "2020-06-30". Both ends are included."""

    first: str
    last: str | None


class Page(NamedTuple):
    """One page of a listing."""

    records: dict[str, Record]  # These are the papers by their ids at the service.
    token: str | None  # It asks for the next page, if there is one.
    n_rows: int  # This also counts the rows that gave no record.


class Catalogue(Protocol):
    """A service that lists a field's papers by date."""

    parts: list[str]  # Each of these, such as a category, is listed by itself.
    lag_days: int  # A paper may be listed this long after its date.
    lists_again: bool  # Whether older windows must be listed again now and then, to find late papers.

    def page(self, part: str, window: Window, token: str | None, n_received: int) -> Page:
        """Request a window's first page, or the one that the token asks for."""

    def split(self, window: Window) -> list[Window]:
        """Return the windows in which a long one is listed, the newest first."""


class Listing:
    """The listing of one field.

    Attributes:
        months: The last month in which each listed paper may have appeared, as an integer, by id.
    """

    def __init__(
        self,
        store: FieldStore,
        catalogue: Catalogue,
        field: Followed,
        on_page: Callable[[list[Record]], object],
    ) -> None:
        """Open the listing so far. `on_page` is given each further page's records."""
        self._store, self._catalogue, self._field, self._on_page = store, catalogue, field, on_page
        self._first_month = parse_month(field.since)
        months = {name: store.value(MONTHS, name)["month"] for name in store.times(MONTHS)}
        self.months: dict[str, int] = {name: m for name, m in months.items() if m >= self._first_month}

    def list_recent(self) -> None:
        """List the newest papers, unless that has been done since the field's `listed_since`."""
        newest = date.fromisoformat(f"{format_month(self.newest_month())}-01")
        for part in self._catalogue.parts:
            name = f"{part} recent"
            start = datetime.now(UTC).date() - timedelta(FIRST_WINDOW_DAYS)
            if progress := self._store.value(_PROGRESS, name):
                last_listed = datetime.fromtimestamp(progress["began"], UTC).date()
                # A service that has fallen behind will yet list papers from its newest month on.
                start = min(last_listed, newest) - timedelta(self._catalogue.lag_days)
            self._list(name, part, Window(str(start), None), self._field.listed_since)

    def list_older(self, relist_before: float, enough: int | None) -> None:
        """List the papers before the recent window, but stop once there are more than `enough`.

        Where the service needs it, a window is listed again if that was last done before `relist_before`.
        """
        listed_since = relist_before if self._catalogue.lists_again else 0
        for part in self._catalogue.parts:
            whole = Window(f"{self._field.since}-01", self._store.value(_PROGRESS, f"{part} recent")["first"])
            for window in self._catalogue.split(whole) if whole.first < (whole.last or "") else []:
                if enough is None or len(self.months) <= enough:
                    self._list(f"{part} from {window.first}", part, window, listed_since)

    def newest_month(self) -> int:
        """Return the month of the newest paper, leaving out those that are dated ahead."""
        present = this_month()
        return max((month for month in self.months.values() if month <= present), default=present)

    def newest_first(self) -> list[str]:
        """Return the ids of the listed papers."""
        return sorted(self.months, key=lambda name: (self.months[name], name), reverse=True)

    def _list(self, name: str, part: str, window: Window, listed_since: float) -> None:
        """Finish an interrupted listing, and then list the window unless that began since `listed_since`."""
        progress = self._store.value(_PROGRESS, name)
        if progress and not progress["finished"]:
            self._finish(name, part, progress)
        if not progress or progress["began"] < listed_since:
            start = {"began": time.time(), "token": None, "n_received": 0, "finished": False}
            self._finish(name, part, window._asdict() | start)

    def _finish(self, name: str, part: str, progress: Record) -> None:
        """Store the remaining pages of a window. If the service's token has expired, start it again."""
        for _ in range(MAX_HARVESTS):
            try:
                for _ in track(self._pages(name, part, progress), f"pages listed from {progress['first']}"):
                    pass
                return
            except ExpiredTokenError:
                progress |= {"token": None, "n_received": 0}
        raise FailedError("the service keeps refusing its own tokens for the next page")

    def _pages(self, name: str, part: str, progress: Record) -> Iterator[None]:
        window = Window(progress["first"], progress["last"])
        tokens = set()
        while not progress["finished"]:
            page = self._catalogue.page(part, window, progress["token"], progress["n_received"])
            if page.token in tokens:
                raise ExpiredTokenError
            tokens.add(page.token)
            months = {paper: date_of(record).latest for paper, record in page.records.items()}
            self._store.put(PAPERS, page.records)
            self._store.put(MONTHS, {paper: {"month": month} for paper, month in months.items()})
            wanted = {paper: month for paper, month in months.items() if month >= self._first_month}
            self.months |= wanted
            self._on_page([page.records[paper] for paper in wanted])
            n_received = progress["n_received"] + page.n_rows
            progress |= {"token": page.token, "n_received": n_received, "finished": not page.token}
            self._store.put(_PROGRESS, {name: progress})
            yield
