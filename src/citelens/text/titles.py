"""Remove the banners that other programs leave in a paper's title, such as "Published as a ... at ICLR"."""

import re

_STATUS = r"(?:published|under review|accepted|submitted|presented|to appear)"
# This matches a note on where a paper appears, which a template prints above the title.
BANNER = re.compile(
    rf"(?i:{_STATUS} (?:as|at|in|to|for) (?:an? )?(?:[\w-]+ )?(?:paper|contribution|submission) (?:at|to|in) "
    r"(?:[\w-]+,? ){1,6}?(?:19|20)\d\d\b|workshop track ?[-–] ?\w+ (?:19|20)\d\d\b"
    rf"|{_STATUS} (?:in|as submission to) (?:transactions on machine learning research|tmlr)(?: \([\d/]+\))?)"
    # IEEE's running head is in capitals, and ends with the number of the first page.
    r"|(?:[A-Z]+ ){0,5}(?:IEEE(?:/ACM)? (?:TRANS|JOURNAL|T[A-Z]{2,4}\b|[A-Z ]{0,60}LETTERS)|JOURNAL OF LATEX)"
    r"[A-Z\d ,./&()-]{0,120}? 1(?= \w|$)"
)
# This matches a note after the title: a template's "A PREPRINT", or "[version 2; peer review: 1 approved]".
_STATUS_NOTE = re.compile(r"(?<!\b(?:OF|IS|AS)) A PREPRINT$| \[v(?:ersion )?\d+; [^\]]*\]$")


def without_banner(title: str) -> str:
    """Return the title without a banner before or after it, unless nothing else would be left."""
    banner = BANNER.match(title)
    rest = title[banner.end() :].lstrip(" .:") if banner else title
    return _STATUS_NOTE.sub("", rest) or title
