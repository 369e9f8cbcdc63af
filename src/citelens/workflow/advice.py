"""Turn the exception that ended a workflow job into a short message for the user."""

import errno
import os
import traceback
from zipfile import BadZipFile

from citelens.errors import CitelensError

_NOTHING_LOST = "Finished work is saved."
_DISK_FULL_CODES = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def explain(error: Exception, log_file: str) -> str:
    """Return a message that names the error's likely cause and the user's next step.

    Libraries wrap such causes in other exceptions, so the messages of the whole chain are searched.
    """
    if isinstance(error, CitelensError):
        return str(error)
    messages = "".join(traceback.format_exception(error, limit=0)).lower()

    def mentions(*phrases: str) -> bool:
        return any(phrase.lower() in messages for phrase in phrases)

    if mentions(*map(os.strerror, _DISK_FULL_CODES)):
        return f"The disk or the quota is full. Free some space, and run again. {_NOTHING_LOST}"
    if isinstance(error, MemoryError) or mentions("out of memory", "can't allocate memory"):
        return (
            "Memory ran out. Run fewer jobs at once, or for an encoder lower forecast.hardware.token_budget. "
            + _NOTHING_LOST
        )
    if isinstance(error, BadZipFile | EOFError) or mentions("Parquet magic bytes", "JSONDecodeError"):
        return f"An input of this job is damaged ({error}). Run again with --forcerun and the stage before."
    if isinstance(error, OSError):
        return f"{error}. Check the path and the free space, and run again. {_NOTHING_LOST}"
    return f"{error!r}. This is a bug in citelens; report it with {log_file}."
