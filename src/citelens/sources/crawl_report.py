"""Record what became of each item that a crawl set out to fetch, and stop the crawl if too many are lost.

An item is "unavailable" if the service says that it lacks it, and "failed" if no usable reply came, in which
case a later run retries it. Both are "losses". The report is stored as JSON beside the crawl's output.
"""

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path

from citelens.config.crawl import Crawl
from citelens.errors import CitelensError
from citelens.io.fingerprints import fingerprint
from citelens.sources.web.errors import FailedError, StoppedError, ThrottledError, UnavailableError

OUTAGE_FAILURES = 5  # This many failures in a row mean that the service is down.
THROTTLED_FILES = 3  # If this many files in a row are throttled, the client is, and not single files.
RESUME_ADVICE = "What was fetched is cached, and the next run goes on from there."


@dataclass
class CrawlReport:
    """The outcome of one crawl. The field names are the keys of the stored JSON.

    Attributes:
        source: The name of what was crawled, for messages.
        attempt: A hash of the failures that this crawl set out to retry. It is empty for a first crawl.
        listed: The number of items that the crawl set out to fetch.
        fetched: The number that it got.
        unavailable: The reason for each unavailable item, by id.
        failed: The reason for each failed item, by id.
        notes: Sentences for the reader of the run's report.
        complete_until: For citations, the last month that had ended when they were fetched, as "YYYY-MM".
    """

    source: str
    attempt: str = ""
    listed: int = 0
    fetched: int = 0
    unavailable: dict[str, str] = field(default_factory=dict)
    failed: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    complete_until: str | None = None

    def __post_init__(self) -> None:
        self._failures_in_a_row = 0
        self._throttled_in_a_row = 0

    @classmethod
    def read(cls, path: Path) -> "CrawlReport":
        """Load a report from its JSON file."""
        return cls(**json.loads(path.read_text()))

    def write(self, path: Path) -> None:
        """Store the report as a JSON file."""
        path.write_text(json.dumps(asdict(self), indent=1))

    def __str__(self) -> str:
        if not self.failed:
            return self._counts()
        if self.next_attempt() == self.attempt:
            return f"{self._counts()} (`crawl --force` asks once more)"
        return f"{self._counts()} (the next run retries)"

    def _counts(self) -> str:
        return (
            f"{self.source}: {self.listed:,} listed, {self.fetched:,} fetched, "
            f"{len(self.unavailable):,} unavailable, {len(self.failed):,} failed"
        )

    def losses(self) -> dict[str, str]:
        """Return the reason for each unavailable or failed item, by id."""
        unavailable = {name: f"unavailable: {reason}" for name, reason in self.unavailable.items()}
        failed = {name: f"download failed: {reason}" for name, reason in self.failed.items()}
        return unavailable | failed

    def next_attempt(self) -> str:
        """Return the next run's `attempt`. The workflow reruns the crawl if it differs from this run's.

        It differs if anything failed, unless this crawl was a retry that failed on the very same items. All
        later jobs rerun with the crawl, so a paper that never comes must not cause that for ever.
        """
        return fingerprint(sorted(self.failed)) if self.failed else self.attempt

    @contextmanager
    def record_errors(self, *names: str) -> Iterator[None]:
        """Record a download error as a loss of these items and go on, unless the service seems down."""
        try:
            yield
        except UnavailableError as error:
            self.unavailable |= dict.fromkeys(names, str(error))
        except FailedError as error:
            self.failed |= dict.fromkeys(names, str(error))
            self._failures_in_a_row += 1
            if self._failures_in_a_row >= OUTAGE_FAILURES:
                raise StoppedError(
                    f"{OUTAGE_FAILURES} downloads in a row failed ({error}). Run again later."
                ) from None
            return
        self._failures_in_a_row = 0

    @contextmanager
    def set_aside_if_throttled(self) -> Iterator[None]:
        """Let one file's throttling count as its failure. A host may throttle a single file for hours."""
        try:
            yield
        except ThrottledError:
            self._throttled_in_a_row += 1
            if self._throttled_in_a_row >= THROTTLED_FILES:
                raise
            raise FailedError("the host keeps throttling this file") from None
        self._throttled_in_a_row = 0

    def check_losses(self, settings: Crawl) -> None:
        """Stop the crawl if more items failed or are unavailable than the settings allow."""
        if len(self.failed) > math.ceil(settings.max_failed * self.listed):
            raise StoppedError(
                f"Too many downloads failed, as {_describe_first(self.failed)}. "
                "Run again later, or raise crawl.max_failed to go on without them."
            )
        if len(self.unavailable) > settings.max_unavailable * self.listed or not self.fetched:
            raise StoppedError(
                f"Too much is unavailable, as {_describe_first(self.losses())}. Choose another text or "
                "service, raise crawl.max_unavailable, or set crawl.recheck_days to 0 to ask again."
            )

    @contextmanager
    def explain_stop(self) -> Iterator[None]:
        """Turn an error that ends the crawl into a message that says how far it came and what to do."""
        try:
            yield
        except (FailedError, UnavailableError, StoppedError) as error:
            cause = str(error)
            if not isinstance(error, StoppedError):
                cause += ". Check crawl.urls, or run again later."
            message = f"The crawl of {self.source} stopped. {cause} {RESUME_ADVICE}"
            if self.listed:
                message += f"\n{self._counts()}"
            raise CitelensError(message) from None


def _describe_first(losses: dict[str, str]) -> str:
    name, reason = next(iter(losses.items()))
    return f"{name} is ({reason})"
