"""Define the outcome of one check."""

from typing import Literal, NamedTuple

# A "note" is something that is absent but optional. Only a "problem" makes the command fail.
Status = Literal["ok", "note", "problem"]


class Finding(NamedTuple):
    """What was checked, how it went, and a sentence with the details or the next step."""

    subject: str
    status: Status
    detail: str
