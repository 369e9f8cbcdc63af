"""Split the lines of a reference list, from a PDF or plain text, into one string for each entry.

Three methods are tried in turn: the entries' labels, such as "[3]"; the starts that the page's layout shows,
such as hanging indents; and the places where a list of authors begins. `prose.entries` then parses each
entry.
"""

import re
from bisect import bisect_left, bisect_right
from itertools import accumulate, pairwise

from citelens.parsing.prose.author_lists import YEAR, YEAR_NEXT, match_authors
from citelens.parsing.prose.repair import Joiner

_NUMBER_LABELS = [
    re.compile(r"\[ ?(\d{1,6}) ?\]"),  # "[12]"
    re.compile(r"(?<!\S)\(?(\d{1,6})[.)]?(?= ?[^\W\d_a-z]| v[ao]n )"),  # "12." or "(12)" before a name
]
# This matches a label made of names, such as "[OL10]" or "[Okoro et al., 2010]".
_NAME_LABEL = re.compile(r"\[([A-Z][^\[\]]{1,40})\] ?(?=[A-Z])")
# This matches a space after which a new entry may begin, such as the last one in "pages 1-9. Okoro".
_SENTENCE_START = re.compile(r"(?<=[.\d)?]) (?=[^\W\d_])|(?<=[a-z]) (?=[A-Z])")
_YEAR = re.compile(rf"\b{YEAR}[a-z]?\b")
# This matches names in any form and their year, such as "AdaOkoro and BoLind. 2010. ", before a title.
_LOOSE_START = re.compile(
    rf"(?<=[\w)]{{2}}\. )[A-Z](?:[^\d. ]|(?<=[A-Z])\.| (?![a-z]{{4}})){{5,150}}"
    rf"\. {YEAR}[a-z]?\. (?=[A-Z].{{20}})"
)
# This matches the start of a note that publishers print after the last entry, often in the same type.
END_OF_LIST = re.compile(
    r"(?i)(?:conflicts? of interests?(?: statement)?|competing (?:financial )?interests?|acknowledge?ments?"
    r"|publisher[’']?s note|(?:how )?to cite this|cite this article|copyright|©|open access this"
    r"|(?:manuscript )?received(?: for publication| on)?:? (?:\d|[a-z]+ \d)|disclaimer/|author contributions"
    r"|_{10,}$|supplementary information is|submit your (?:next )?manuscript)(?![a-z])"
)
MIN_ENTRY_CHARS = 20  # A shorter text is no entry.
MAX_LABEL_STEP = 3  # A label may exceed the one before it by this much, since damaged labels are missed.
Entry = tuple[str | None, str]  # the label, such as "3", if there is one, and the text


def split_entries(lines: list[str], join: Joiner, starts: list[bool] | None = None) -> list[Entry]:
    """Return the entries of a reference list.

    `join` joins lines and removes the hyphens at their ends. `starts` marks the lines that begin an entry, if
    the layout shows it.
    """
    # Each group holds lines that certainly belong to one entry.
    groups: list[list[str]] = []
    for index, line in enumerate(lines):
        if not groups or (starts[index] if starts else not groups[-1][-1].endswith(("-", "–"))):
            groups.append([])
        groups[-1].append(line)
    parts = [join(group) for group in groups]
    text = " ".join(parts)
    line_starts = [0, *accumulate(len(part) + 1 for part in parts[:-1])]
    if labels := _labels(text, set(line_starts)):
        ends = [label.start() for label in labels[1:]] + [len(text)]
        return [(label[1], text[label.end() : end]) for label, end in zip(labels, ends, strict=True)]
    if starts:
        return [(None, part) for part in parts if len(part) >= MIN_ENTRY_CHARS]
    bounds = [*_author_starts(text, line_starts), len(text)]
    return [(None, text[start:end]) for start, end in pairwise(bounds)]


def _labels(text: str, line_starts: set[int]) -> list[re.Match[str]]:
    """Return the entries' labels, or none if the text does not open with labels that go on through it."""
    for pattern in _NUMBER_LABELS:
        found = list(pattern.finditer(text))
        # Numbers of four digits are years and pages, unless the labels count up to them.
        chain = _longest_chain([match for match in found if len(match[1]) < 4], line_starts)
        if chain and int(chain[-1][1]) + MAX_LABEL_STEP >= 1000:
            chain = _longest_chain(found, line_starts)
        if chain and chain[0].start() < 300 and (len(chain) > 2 or chain[0].start() < 3):
            return chain
    named = list(_NAME_LABEL.finditer(text))
    return named if named and named[0].start() < 200 and len(named) > len(text) / 700 else []


def _longest_chain(labels: list[re.Match[str]], line_starts: set[int]) -> list[re.Match[str]]:
    """Return the labels that count up furthest, preferring those that begin lines."""

    def score(chain: list[re.Match[str]]) -> float:
        ends_at_line_start = chain and chain[-1].start() in line_starts
        return len(chain) * (1.2 if ends_at_line_start else 1)

    at_line_starts = [label for label in labels if label.start() in line_starts]
    return max(_rising_chain(at_line_starts), _rising_chain(labels), key=score)


def _rising_chain(labels: list[re.Match[str]]) -> list[re.Match[str]]:
    """Return the labels that count up from 1. A number may be skipped if it does not follow soon."""
    chain: list[re.Match[str]] = []
    last = 0
    for index, label in enumerate(labels):
        number = int(label[1])
        if not last < number <= last + MAX_LABEL_STEP:
            continue
        if number == last + 1 or all(int(later[1]) != last + 1 for later in labels[index : index + 6]):
            chain.append(label)
            last = number
    return chain


def _author_starts(text: str, line_starts: list[int]) -> list[int]:
    """Return the offsets at which entries begin, judged by where lists of authors do."""
    candidates = sorted({*line_starts, *(match.end() for match in _SENTENCE_START.finditer(text))})
    line_start_set = set(line_starts)
    year_after = []  # starts whose authors are followed by a year
    year_before = []  # starts that come just after a year, which ends the previous entry
    next_allowed = 0
    for start in candidates:
        if start < next_allowed:
            continue
        authors = match_authors(text, start)
        if not authors:
            continue
        before = text[max(0, start - 40) : start]
        after_stop = start in line_start_set or not before[-2:-1].isalpha()
        if year := YEAR_NEXT.match(text, authors.end):
            # In "Tree Letters, 2010. B. Lind", the words only look like a name, and the year ends an entry.
            following = match_authors(text, year.end())
            ends_entry = year.end() == len(text) or (following and following.form.has_punctuated_initials)
            is_plausible = after_stop or authors.form.has_initials or " and " in text[start : authors.end]
            if is_plausible and not ends_entry:
                year_after.append(start)
                next_allowed = year.end() + MIN_ENTRY_CHARS
        # A plural before a comma, as in "Tree Letters, 12", is more likely a journal than a name.
        elif after_stop and _YEAR.search(before) and text[authors.end - 1 : authors.end + 1] != "s,":
            year_before.append(start)
    # A list has its years either after the authors or at the ends of its entries.
    if len(year_after) >= len(year_before):
        starts = sorted(year_after + _loose_starts(text, year_after))
    else:
        starts = sorted(year_before + year_after)
    return [0, *(start for start in starts if start >= MIN_ENTRY_CHARS)] if text else []


def _loose_starts(text: str, known_starts: list[int]) -> list[int]:
    """Return further starts, away from the known ones, whose names fit no form, as when spaces were lost."""
    return [
        match.start()
        for match in _LOOSE_START.finditer(text)
        if bisect_right(known_starts, match.start() - MIN_ENTRY_CHARS)
        == bisect_left(known_starts, match.end())
    ]
