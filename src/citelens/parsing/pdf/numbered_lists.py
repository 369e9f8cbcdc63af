"""Find numbered reference lists among a PDF's lines, by the labels that count up at the starts of lines.

Such a list needs no heading, and may be interrupted by figures or by whole sections, as where the methods
have references of their own that continue the numbering. Dynamic programming finds the chain of rising labels
whose lines look most like references. Sizes and distances are in points.
"""

import math
import re
from bisect import bisect_left
from typing import NamedTuple

from citelens.parsing.pdf.lines import Line
from citelens.parsing.prose.bibliography import END_OF_LIST, MAX_LABEL_STEP

# This matches "[12]", "(12)", "12.", "12)" or "12" at the start of a line. Each style has its own group.
_LABEL = re.compile(
    r"\[ ?(\d{1,4}) ?\]\.? ?|\((\d{1,4})\) ?(?=\D)|(\d{1,4}) ?\.(?: |(?=\D))|(\d{1,4})\) ?"
    r"|(\d{1,4})(?: (?=[^\W\d]|[(“‘])|(?=[A-Z][a-z.]))"
)
# This matches a year, or what stands in its place in an entry.
_DATE = re.compile(r"(?<![\d.])(?:1[89]|20)\d\d(?!\d)|https?:|www\.|arXiv|doi|in press")
# This matches initials or "et al", as in "A. Okoro", "Okoro, A" or "Okoro AB,".
_AUTHOR = re.compile(r"\b[A-Z]\.|[^\W\d],? [A-Z]{1,3}(?:[,.:;]| \(?\d| and )|et al| and [A-Z]\w+ [A-Z]")
MAX_ENTRY_LINES = 70  # An entry with many parts may be this long. A greater distance is an interruption.
INTERRUPTION_COST = 1.5  # A chain gains at most 1 for each label, and loses this much for an interruption.
HEADING_BONUS = 3  # It gains this much if it begins below a list's heading.
LINES_BELOW_HEADING = 15  # Notes may stand between the heading and the first entry.
MIN_UNHEADED_ENTRIES = 3
MAX_LISTS = 40  # A thesis may have one for each chapter.


class NumberedEntry(NamedTuple):
    """An entry of a numbered list."""

    number: int
    label_chars: int  # the length of the label in its first line
    lines: list[int]  # the indices of its lines


class _Label(NamedTuple):
    """A number at the start of a line."""

    line: int
    style: int
    number: int
    n_chars: int
    weight: float  # how much the text after it looks like a reference, up to 1
    is_below_heading: bool


class _Chain(NamedTuple):
    """A chain of rising labels, as a linked list."""

    score: float
    last: _Label
    before: "_Chain | None"


def find_numbered_lists(lines: list[Line], headings: list[int]) -> list[list[NumberedEntry]]:
    """Return the numbered lists in the paper's order. `headings` are the indices of lists' headings.

    Only the best list may lack a heading, since tables and footnotes can look like further ones.
    """
    labels = _find_labels(lines, headings)
    lists: list[list[NumberedEntry]] = []
    for _ in range(MAX_LISTS):
        chain = _best_chain(labels, lines, needs_heading=bool(lists))
        if not chain:
            break
        lists.append(_entries(chain, lines))
        taken = {index for entry in lists[-1] for index in entry.lines}
        labels = [label for label in labels if label.line not in taken]
    return sorted(lists, key=lambda entries: entries[0].lines[0])


def _find_labels(lines: list[Line], headings: list[int]) -> list[_Label]:
    labels = []
    for index, line in enumerate(lines):
        match = _LABEL.match(line.text)
        if not match or not match.lastindex:
            continue
        text = " ".join(other.text for other in lines[index : index + 6])[match.end() :]
        has_date, has_author = bool(_DATE.search(text)), bool(_AUTHOR.search(text, 0, 50))
        weight = 1 if has_date and has_author else 0.3 if has_date or has_author else 0.01
        n_above = bisect_left(headings, index)
        is_below = bool(n_above) and index - headings[n_above - 1] <= LINES_BELOW_HEADING
        labels.append(
            _Label(index, match.lastindex, int(match[match.lastindex]), match.end(), weight, is_below)
        )
    return labels


def _best_chain(labels: list[_Label], lines: list[Line], needs_heading: bool) -> list[_Label]:
    """Return the chain of labels with the highest score, or nothing if it is no reference list."""
    recent: dict[tuple[int, int], list[_Chain]] = {}  # the last chains that end in each style and number
    best = None
    for label in labels:
        options = []
        if label.is_below_heading and label.number <= MAX_LABEL_STEP:
            options.append(_Chain(HEADING_BONUS + label.weight - label.number + 1, label, None))
        elif label.number == 1 and not needs_heading:
            options.append(_Chain(label.weight, label, None))
        for step in range(1, MAX_LABEL_STEP + 1):
            for chain in recent.get((label.style, label.number - step), ()):
                score = chain.score + label.weight - _link_cost(chain.last, label, lines)
                options.append(_Chain(score, label, chain))
        if options:
            chain = max(options, key=lambda option: option.score)
            key = label.style, label.number
            recent[key] = [*recent.get(key, [])[-3:], chain]
            if best is None or chain.score > best.score:
                best = chain
    found: list[_Label] = []
    while best is not None:
        found.append(best.last)
        best = best.before
    found.reverse()
    return found if found and _is_reference_list(found) else []


def _link_cost(before: _Label, label: _Label, lines: list[Line]) -> float:
    """Return what a chain loses by going on from one label to the next."""
    cost = 0.6 * (label.number - before.number - 1) + 0.0001 * min(label.line - before.line, 50)
    size, other_size = lines[before.line].size, lines[label.line].size
    if abs(size - other_size) > 0.12 * size:
        cost += 0.9
    between = lines[before.line + 1 : min(label.line, before.line + 9)]
    # Footnotes count up too, but the body's larger type stands between them.
    is_interrupted = label.line - before.line > 8 and any(line.size > 1.12 * size for line in between)
    return cost + INTERRUPTION_COST * (is_interrupted or label.line - before.line > MAX_ENTRY_LINES)


def _is_reference_list(chain: list[_Label]) -> bool:
    weight = sum(label.weight for label in chain) / len(chain)
    if chain[0].is_below_heading:
        # An unnumbered list may have a line or two that begin with a small number.
        is_label = chain[0].style == 1 or chain[0].weight == 1
        return weight >= 0.25 and (
            len(chain) > 2 or (is_label and chain[0].number == 1 and chain[0].style < 5)
        )
    return len(chain) >= MIN_UNHEADED_ENTRIES and weight > 0.7


def _entries(chain: list[_Label], lines: list[Line]) -> list[NumberedEntry]:
    """Return the entry that begins at each label."""
    size = sorted(lines[label.line].size for label in chain)[len(chain) // 2]
    gaps = sorted(line.gap for label in chain for line in lines[label.line + 1 : label.line + 2]) or [12]
    spacing = min(gaps[len(gaps) // 2], 3 * size)
    entries = []
    for label, following in zip(chain, [*chain[1:], None], strict=True):
        end = min(following.line if following else len(lines), label.line + MAX_ENTRY_LINES)
        is_last = following is None or following.line > end
        indices = [label.line]
        for index in range(label.line + 1, end):
            line, above = lines[index], lines[indices[-1]]
            is_foreign = abs(line.size - size) > 0.12 * size and line.size > 0.7 * size
            is_apart = 1.45 * spacing < line.gap < math.inf or index > indices[-1] + 1 or line.gap == math.inf
            # After a break, only an unfinished entry goes on, or one that the next label soon follows.
            is_unfinished = above.right > above.margin + 0.8 * above.width and not above.text.endswith(".")
            may_resume = is_unfinished or (not is_last and end - index < 6)
            if is_foreign or END_OF_LIST.match(line.text) or (is_apart and not may_resume):
                if is_last:
                    break
            else:
                indices.append(index)
        entries.append(NumberedEntry(label.number, label.n_chars, indices))
    return entries
