"""Errors as users see them."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class CitelensError(Exception):
    """A fault the user can mend. The message names the cause and the next step."""


class DamagedError(CitelensError):
    def __init__(self, path: object, cause: object) -> None:
        super().__init__(f"{path} is damaged ({cause}). Delete it, and run the workflow again.")


def format_validation_error(error: "ValidationError", within: str = "") -> str:
    """The first faults of a failed validation, each as "dotted.key: cause"."""
    faults = []
    for fault in error.errors()[:3]:
        key = ".".join(str(part) for part in (within, *fault["loc"]) if part != "")
        cause = fault["msg"].removeprefix("Value error, ")
        faults.append(f"{key}: {cause}" if key else cause)
    return "; ".join(faults)
