"""What became of each thing that a crawl set out to fetch, and when the losses are too many."""

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path

from citelens.config.crawl import Crawl
from citelens.errors import CitelensError
from citelens.io.fingerprints import fingerprint
from citelens.sources.web.errors import FailedError, StoppedError, UnavailableError

OUTAGE = 5  # failures in a row
RESUMES = "What was fetched is kept, and the next run goes on from there."


@dataclass
class CrawlReport:
    source: str
    attempt: str = ""  # the failures that this crawl set out to retry
    listed: int = 0
    fetched: int = 0
    unavailable: dict[str, str] = field(default_factory=dict)  # id: reason
    failed: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    complete_until: str | None = None  # of citations: the last month that had ended when they were fetched

    def __post_init__(self) -> None:
        self._in_a_row = 0

    @classmethod
    def read(cls, path: Path) -> "CrawlReport":
        return cls(**json.loads(path.read_text()))

    def write(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self), indent=1))

    def __str__(self) -> str:
        counts = f"{self.listed:,} listed, {self.fetched:,} fetched, {len(self.unavailable):,} unavailable"
        again = (
            "`crawl --force` asks once more"
            if self.next_attempt() == self.attempt
            else "the next run retries"
        )
        return f"{self.source}: {counts}, {len(self.failed):,} failed" + f" ({again})" * bool(self.failed)

    def losses(self) -> dict[str, str]:
        kinds = {"unavailable": self.unavailable, "download failed": self.failed}
        return {name: f"{kind}: {reason}" for kind, own in kinds.items() for name, reason in own.items()}

    def next_attempt(self) -> str:
        """Differs from `attempt`, and so reruns the crawl, unless it has just failed on the very same things.

        All later jobs rerun with the crawl, so a paper that never comes must not do that for ever.
        """
        return fingerprint(sorted(self.failed)) if self.failed else self.attempt

    @contextmanager
    def trying(self, *names: str) -> Iterator[None]:
        """Note a loss of these things and go on, unless the service seems to be down."""
        try:
            yield
        except UnavailableError as error:
            self.unavailable |= dict.fromkeys(names, str(error))
        except FailedError as error:
            self.failed |= dict.fromkeys(names, str(error))
            self._in_a_row += 1
            if self._in_a_row >= OUTAGE:
                raise StoppedError(
                    f"{OUTAGE} downloads in a row failed ({error}). Run again later."
                ) from None
            return
        self._in_a_row = 0

    def judge(self, settings: Crawl) -> None:
        if len(self.failed) > math.ceil(settings.max_failed * self.listed):
            raise StoppedError(
                f"Too many downloads failed, as {_first(self.failed)}. "
                "Run again later, or raise crawl.max_failed to go on without them."
            )
        if len(self.unavailable) > settings.max_unavailable * self.listed or not self.fetched:
            raise StoppedError(
                f"Too much is unavailable, as {_first(self.losses())}. Choose another text or "
                "service, raise crawl.max_unavailable, or set crawl.recheck_days to 0 to ask again."
            )

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """A crawl that stops says how far it came."""
        try:
            yield
        except (FailedError, UnavailableError, StoppedError) as error:
            cause = (
                error
                if isinstance(error, StoppedError)
                else f"{error}. Check crawl.urls, or run again later."
            )
            counts = f"\n{str(self).partition(' (')[0]}" * bool(self.listed)
            raise CitelensError(f"The crawl of {self.source} stopped. {cause} {RESUMES}{counts}") from None


def _first(losses: dict[str, str]) -> str:
    return "{} is ({})".format(*next(iter(losses.items())))
