"""What a reader refuses. The limits lie well above what real papers reach."""

MAX_FILE_BYTES = 200 * 2**20
MAX_TEXT_BYTES = 50 * 2**20  # of HTML, XML or a JSON record, also when unpacked from an archive
MAX_PLAIN_BYTES = 5 * 2**20
MAX_PAGES = 1000
MAX_DEPTH = 256  # libxml2's own limit on nested elements
MAX_RANGE = 60  # references that one marker such as [3-7] may span
MAX_SECONDS = 60


class UnreadableError(Exception):
    """A file that gives no paper. The message is its reason in skipped.csv."""


def too_large(limit: int) -> str:
    """Return the reason that is given for an input beyond this limit."""
    return f"larger than {limit >> 20} MB, the limit for its format; keep only the paper"


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise UnreadableError(too_large(limit))
