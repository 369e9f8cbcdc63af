"""Read the date on which a PDF's paper was published or posted.

The dates on which it was received, accepted, typeset or downloaded are no such date, nor is the one that
LaTeX prints under a title, which is that of the last compilation. A paper without a month gets only its year.
"""

import re

from citelens.parsing.pdf.imprint import YEAR, Imprint
from citelens.text.dates import entry_date
from citelens.text.months import DateRange, this_month

_MONTH = (
    r"(?i:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
_DAY = r"\d\d?(?:st|nd|rd|th)?"
# This matches a date with the name of its month, such as "5 May 2020", "May 5-7, 2020" or "2020 May".
_NAMED_DATE = re.compile(
    rf"((?:{_DAY} ?)?\b{_MONTH}(?: ?{_DAY})?(?: ?[-–/] ?(?:{_MONTH} ?)?(?:{_DAY})?)?,? ?{YEAR}"
    rf"|{YEAR} {_MONTH})"
)
_DATE = rf"({_NAMED_DATE.pattern}|\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{{4}})"
_PUBLISHED = re.compile(
    r"(?i:(?<!latest )published|(?<!for )publication(?: date)?|(?<!for )online|\be-?pub|posted)"
    rf"(?i: online| on the web| on| first| ahead of print| at \S+| in print|[ :;,])*{_DATE}"
)
_VERSION_POSTED = re.compile(rf"(?i:this version posted|latest published):? {_DATE}")
_ACCEPTED = re.compile(rf"(?i:accepted)(?i: for publication| on|[ :;,])*{_DATE}")
# This matches a date that is not that of publication, with its label.
_OTHER_DATE = re.compile(
    r"(?i:received|revised|accepted|submitted|download|accessed|retrieved|dated|draft|version|printed"
    rf"|compiled|generated)[^©|]{{0,160}}?(?:{_DATE}|{YEAR})"
)
# This matches signs that a header or a footer cites the paper's journal or conference.
_CITATION = re.compile(
    r"(?i:\bvol(?:ume|\.)? ?\d|\b(?:issue|no\.) ?\d|\b(?:proceedings|conference|workshop|symposium|doi)\b"
    rf"|pages \d)|\d ?\({YEAR}\)|\({YEAR}\),? ?\d|{YEAR}[,;] ?\d+ ?[,:(]|\d[-–]\d+, {YEAR}"
)
# This finds the year in a copyright notice. Many fonts give another character for the sign.
_COPYRIGHT = re.compile(
    rf"(?:\(c\)|(?i:copyright))[ :©]*({YEAR})|(?:©\D{{0,70}}|The Author\(s\)\.? )({YEAR})"
    rf"|({YEAR}) (?:IEEE|ACM|The Author|Elsevier)"
)


def publication_date(imprint: Imprint, stated: str) -> tuple[DateRange, str | None]:
    """Return when the paper appeared, and the month of this text if it is known.

    `stated` is the date in the file's properties, which counts only if the page prints its year.
    """
    if imprint.is_from_template:
        return DateRange.of(None), None
    texts = [*imprint.notes, *imprint.citations, *imprint.histories]
    if published := _dates(_PUBLISHED, texts):
        date = min(published, key=lambda date: (date.year, not date.month, date))
        revised = _dates(_VERSION_POSTED, texts)
        return date, max(revised).month if revised else date.month

    citations = [_OTHER_DATE.sub("", text) for text in imprint.citations if _CITATION.search(text)]
    years = [int(year) for text in citations for year in re.findall(YEAR, text)]
    years += [int("".join(groups)) for text in texts for groups in _COPYRIGHT.findall(text)]
    accepted = min(_dates(_ACCEPTED, texts), default=DateRange.of(None)).year
    years = [year for year in years if (accepted or 0) <= year <= this_month() // 12 + 1]
    for date in [*_dates(_NAMED_DATE, citations), entry_date(stated)]:
        if date.month and date.year in years:
            return date, None
    return DateRange.of(None, years[0] if years else None), None


def _dates(pattern: re.Pattern[str], texts: list[str]) -> list[DateRange]:
    """Return the dates that the pattern's first group finds in the texts, but none in the far future."""
    dates = (entry_date(match[1]) for text in texts for match in pattern.finditer(text))
    return [date for date in dates if date.year and date.earliest <= this_month() + 12]
