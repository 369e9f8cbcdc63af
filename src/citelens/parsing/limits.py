"""The limits on a paper's file, and the error with which a reader refuses one.

The limits keep a damaged or hostile file from using up memory or time. They lie well above what real papers
reach.
"""

MAX_FILE_BYTES = 200 * 2**20  # bytes of any file, after decompression
MAX_EXPORT_BYTES = 1024 * 2**20  # bytes of an export, which lists many papers
MAX_TEXT_BYTES = 50 * 2**20  # bytes of HTML, XML or a JSON record, also when unpacked from an archive
MAX_PLAIN_BYTES = 5 * 2**20  # bytes of plain text
MAX_PAGES = 1000  # pages of a PDF
MAX_DEPTH = 256  # libxml2's own limit on nested elements
MAX_RANGE = 60  # references that one citation marker such as [3-7] may span
MAX_SECONDS = 60  # seconds to parse one paper's file


class UnreadableError(Exception):
    """Raised when no paper can be read from a file. The message is listed as the reason in skipped.csv."""


def too_large(limit: int) -> str:
    """Return the reason that is given for an input beyond this limit."""
    return f"larger than {limit >> 20} MB, the limit for its format; keep only the paper"


def check_size(size: int, limit: int) -> None:
    """Raise an UnreadableError if the size exceeds the limit. Both are in bytes."""
    if size > limit:
        raise UnreadableError(too_large(limit))
