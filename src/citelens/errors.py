"""The errors that users see. Each has a message that names the cause and the next step."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError

MAX_LISTED_ERRORS = 3


class CitelensError(Exception):
    """An error that the user can fix. It is shown without a traceback."""


class ConfigError(CitelensError):
    """A config that cannot be run. The cause starts with the key that is wrong."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"Fix the config and run again. {cause}")


class DamagedError(CitelensError):
    """A file or folder of the results that cannot be read."""

    def __init__(self, path: object, cause: object) -> None:
        super().__init__(f"{path} is damaged ({cause}). Delete it, and run the workflow again.")


def format_validation_error(error: "ValidationError", within: str = "") -> str:
    """Return the first errors of a failed validation, each as "dotted.key: cause"."""
    messages = []
    for details in error.errors()[:MAX_LISTED_ERRORS]:
        key = ".".join(str(part) for part in (within, *details["loc"]) if part != "")
        cause = details["msg"].removeprefix("Value error, ")
        messages.append(f"{key}: {cause}" if key else cause)
    return "; ".join(messages)
