"""Remember which papers a digest has shown, so that `--new` can leave them out.

Each pair of a library and a corpus has one JSON file in the user's state folder. So the record outlives any
rebuild of the index, and readers who share results do not share it. Months are integers
(12 * year + month - 1).
"""

import fcntl
import json
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from platformdirs import user_state_path

from citelens.errors import CitelensError
from citelens.io.atomic import atomic_write
from citelens.text.months import format_month, parse_month

# A paper is recognised by any of these, since its id may change when its library is exported again.
ID_COLUMNS = ("paper_id", "arxiv", "doi")


class Shown(NamedTuple):
    """What the earlier digests of one reader have shown."""

    ids: dict[str, list[str]]  # by each of the ID_COLUMNS
    since: int | None  # the month in which the next digest starts, unless it is given a period

    @classmethod
    def read(cls, file: Path) -> "Shown":
        """Return the record in a file, or an empty one if the file does not exist."""
        if not file.exists():
            return cls({column: [] for column in ID_COLUMNS}, None)
        try:
            saved = json.loads(file.read_bytes())
            since = parse_month(saved["since"]) if saved["since"] else None
            return cls({column: list(saved[column]) for column in ID_COLUMNS}, since)
        except (ValueError, KeyError, TypeError) as error:
            raise CitelensError(
                f"{file}, the record of what was shown, is damaged ({error}). Delete it to start afresh."
            ) from None

    def holds(self, papers: pd.DataFrame) -> np.ndarray:
        """Return a mask of the papers that were shown."""
        return np.any([papers[column].isin(self.ids[column]) for column in ID_COLUMNS], 0)


def shown_file(reader: str) -> Path:
    """Return the file of a reader's fingerprint. Its folder is made now, to fail before any output."""
    folder = user_state_path("citelens") / "shown"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder / f"{reader}.json"


def mark_shown(papers: pd.DataFrame, file: str, since: str | None) -> None:
    """Add the papers to the record, and any month `since` (YYYY-MM) in which the next digest starts."""
    path = Path(file)
    with path.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # Two digests that end at once must both be recorded.
        shown = Shown.read(path)
        ids = {column: sorted({*shown.ids[column], *papers[column].dropna()}) for column in ID_COLUMNS}
        if since is None and shown.since is not None:
            since = format_month(shown.since)
        with atomic_write(path) as written:
            written.write(json.dumps({"since": since} | ids, indent=1).encode())
