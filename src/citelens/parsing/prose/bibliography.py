"""Cut a reference list into entries: by their labels, by hanging indents, or by where author lists begin."""

import re
from bisect import bisect_left, bisect_right
from itertools import accumulate, pairwise

from citelens.parsing.prose.entries import YEAR, YEAR_NEXT, match_authors
from citelens.parsing.prose.repair import Joiner

_NUMBER_LABELS = [
    re.compile(r"\[ ?(\d{1,6}) ?\]"),
    re.compile(r"(?<!\S)\(?(\d{1,6})[.)]?(?= ?[^\W\d_a-z]| v[ao]n )"),
]
_NAME_LABEL = re.compile(r"\[([A-Z][^\[\]]{1,40})\] ?(?=[A-Z])")
_SENTENCE_START = re.compile(r"(?<=[.\d)?]) (?=[^\W\d_])|(?<=[a-z]) (?=[A-Z])")
_YEAR = re.compile(rf"\b{YEAR}[a-z]?\b")
_LOOSE_START = re.compile(
    rf"(?<=[\w)]{{2}}\. )[A-Z](?:[^\d. ]|(?<=[A-Z])\.| (?![a-z]{{4}})){{5,150}}"
    rf"\. {YEAR}[a-z]?\. (?=[A-Z].{{20}})"
)
MIN_ENTRY_CHARS = 20
MAX_LABEL_STEP = 3
Entry = tuple[str | None, str]  # label, text


def split_entries(lines: list[str], join: Joiner, starts: list[bool] | None = None) -> list[Entry]:
    """`starts` marks the lines that begin an entry, where the layout shows it."""
    groups: list[list[str]] = []
    for index, line in enumerate(lines):
        if not groups or (starts[index] if starts else not groups[-1][-1].endswith(("-", "–"))):
            groups.append([])
        groups[-1].append(line)
    pieces = [join(group) for group in groups]
    text = " ".join(pieces)
    line_starts = [0, *accumulate(len(piece) + 1 for piece in pieces[:-1])]
    if labels := _labels(text, set(line_starts)):
        ends = [label.start() for label in labels[1:]] + [len(text)]
        return [(label[1], text[label.end() : end]) for label, end in zip(labels, ends, strict=True)]
    if starts:
        return [(None, piece) for piece in pieces if len(piece) >= MIN_ENTRY_CHARS]
    return [
        (None, text[start:end]) for start, end in pairwise([*_author_starts(text, line_starts), len(text)])
    ]


def _labels(text: str, line_starts: set[int]) -> list[re.Match[str]]:
    for pattern in _NUMBER_LABELS:
        found = list(pattern.finditer(text))
        # Numbers of four digits are years and pages, unless the labels count up to them.
        chain = _longest_count([match for match in found if len(match[1]) < 4], line_starts)
        if chain and int(chain[-1][1]) + MAX_LABEL_STEP >= 1000:
            chain = _longest_count(found, line_starts)
        if chain and chain[0].start() < 300 and (len(chain) > 2 or chain[0].start() < 3):
            return chain
    named = list(_NAME_LABEL.finditer(text))
    return named if named and named[0].start() < 200 and len(named) > len(text) / 700 else []


def _longest_count(found: list[re.Match[str]], line_starts: set[int]) -> list[re.Match[str]]:
    """Return the labels that count up furthest, preferring those that begin lines."""
    opening = [match for match in found if match.start() in line_starts]
    return max(
        map(_count, (opening, found)),
        key=lambda chain: len(chain) * (1.2 if chain and chain[-1].start() in line_starts else 1),
    )


def _count(labels: list[re.Match[str]]) -> list[re.Match[str]]:
    """The labels that count up from 1. A damaged one may be missing."""
    chain: list[re.Match[str]] = []
    for index, label in enumerate(labels):
        last = int(chain[-1][1]) if chain else 0
        step = int(label[1]) - last
        if step == 1 or (
            1 < step <= MAX_LABEL_STEP and all(int(o[1]) != last + 1 for o in labels[index : index + 6])
        ):
            chain.append(label)
    return chain


def _author_starts(text: str, line_starts: list[int]) -> list[int]:
    places = sorted({*line_starts, *(match.end() for match in _SENTENCE_START.finditer(text))})
    opening = set(line_starts)
    dated, undated, reached = [], [], 0
    for place in places:
        if place < reached or not (authors := match_authors(text, place)):
            continue
        before = text[max(0, place - 40) : place]
        after_stop = place in opening or not before[-2:-1].isalpha()
        if year := YEAR_NEXT.match(text, authors.end):
            following = match_authors(text, year.end())  # in "Tree Letters, 2010. B. Lind", it ends an entry
            is_end = year.end() == len(text) or (following and following.form < 2)
            if not is_end and (after_stop or authors.form < 3 or " and " in text[place : authors.end]):
                dated.append(place)
                reached = year.end() + MIN_ENTRY_CHARS
        elif after_stop and _YEAR.search(before) and text[authors.end - 1 : authors.end + 1] != "s,":
            undated.append(place)
    # A list has its years either after the authors or at the ends.
    starts = dated if len(dated) >= len(undated) else sorted(undated + dated)
    if len(dated) >= len(undated):  # and names that fit no form, such as those that lost their spaces
        loose = [
            match.start()
            for match in _LOOSE_START.finditer(text)
            if bisect_right(dated, match.start() - MIN_ENTRY_CHARS) == bisect_left(dated, match.end())
        ]
        starts = sorted(starts + loose)
    return [0, *(start for start in starts if start >= MIN_ENTRY_CHARS)] if text else []
