"""Read the date on which a PDF's paper was published or posted.

The dates on which it was received, accepted or downloaded are no such date, nor is the one that LaTeX prints
under a title, which is that of the last compilation. Many journals print only the day of acceptance and a
year. Then the month in which the publisher made the file stands in, if it soon follows the acceptance.
Otherwise the paper gets only its year.
"""

import re

from citelens.parsing.pdf.imprint import YEAR, Imprint
from citelens.parsing.pdf.properties import Properties
from citelens.text.dates import day_orders, entry_date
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
_NUMERIC_DATE = r"\d\d?[-/.]\d\d?[-/.]\d{4}"
_DATE = rf"({_NAMED_DATE.pattern}|\d{{4}}[-/.]\d\d?[-/.]\d\d?|{_NUMERIC_DATE})"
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
MAX_DELAY_MONTHS = 3
MAX_NOTE_CHARS = 400  # A longer note with the DOI is more than the paper's own citation.


def publication_date(
    imprint: Imprint, doi: str | None, properties: Properties
) -> tuple[DateRange, str | None]:
    """Return when the paper appeared, and the month of this text if it is known."""
    if imprint.is_from_template:
        return DateRange.of(None), None
    texts = [*imprint.notes, *imprint.citations, *imprint.histories]
    if published := _dates(_PUBLISHED, texts):
        date = min(published, key=lambda date: (date.year, not date.month, date))
        if revised := _dates(_VERSION_POSTED, texts):
            return date, max(revised).month
        # Any version of a preprint may state when the first was posted.
        return date, None if any("first posted" in text for text in texts) else date.month

    with_doi = [text for text in imprint.notes if doi and doi in text.lower() and len(text) < MAX_NOTE_CHARS]
    citations = [_OTHER_DATE.sub("", text) for text in imprint.citations + with_doi if _CITATION.search(text)]
    years = [int(year) for text in citations for year in re.findall(YEAR, text)]
    years += [int("".join(groups)) for text in texts for groups in _COPYRIGHT.findall(text)]
    accepted = max(_dates(_ACCEPTED, texts), default=DateRange.of(None))
    years = [year for year in years if (accepted.year or 0) <= year <= this_month() // 12 + 1]
    stated = entry_date(properties.date)
    if _soon_follows(stated, accepted):
        return stated, None
    for date in [*_dates(_NAMED_DATE, citations), stated]:
        if date.month and date.year in years:
            return date, None
    created = entry_date(properties.created)
    if doi and _soon_follows(created, accepted) and (created.year in years or not years):
        return created, None
    return DateRange.of(None, years[0] if years else None), None


def _soon_follows(date: DateRange, accepted: DateRange) -> bool:
    """Return whether a month lies within the usual delay between a paper's acceptance and its publication."""
    return bool(date.month and accepted.month) and 0 <= date.latest - accepted.latest <= MAX_DELAY_MONTHS


def _dates(pattern: re.Pattern[str], texts: list[str]) -> list[DateRange]:
    """Return the dates that the pattern's first group finds in the texts, but none in the far future."""
    # "Accepted 26-12-2017" tells what "Published 08-02-2018" beside it means.
    dates = (
        entry_date(match[1], orders=day_orders(re.findall(_NUMERIC_DATE, text)))
        for text in texts
        for match in pattern.finditer(text)
    )
    return [date for date in dates if date.year and date.earliest <= this_month() + 12]
