"""From a job's error to its cause and the next step."""

import errno
import os
import traceback
from zipfile import BadZipFile

from citelens.errors import CitelensError

AGAIN = "What is finished is kept."


def explain(error: Exception, log_file: str) -> str:
    """Libraries wrap these causes in errors of their own, so the whole chain is read."""
    if isinstance(error, CitelensError):
        return str(error)
    said = "".join(traceback.format_exception(error, limit=0)).lower()
    if any(os.strerror(code).lower() in said for code in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)):
        return f"The disk or the quota is full. Free some space, and run again. {AGAIN}"
    if isinstance(error, MemoryError) or "out of memory" in said or "can't allocate memory" in said:
        return (
            "Memory ran out. Run fewer jobs at once, or for an encoder lower forecast.hardware.token_budget. "
            + AGAIN
        )
    if isinstance(error, BadZipFile | EOFError) or "parquet magic bytes" in said or "jsondecodeerror" in said:
        return f"An input of this job is damaged ({error}). Run again with --forcerun and the stage before."
    if isinstance(error, OSError):
        return f"{error}. Check the path and the free space, and run again. {AGAIN}"
    return f"{error!r}. This is a fault in citelens; report it with {log_file}."
