"""Find the section headings among a PDF's lines, which are in reading order.

Lines that begin with a number are weighted by how much they look like headings, and the best sequence of
rising numbers is chosen. Unnumbered headings are then recognised by their type. Sizes and distances are in
points. `style` describes the body text, from which a line stands out by its emphasis: strongly if it is bold,
large or in capitals, and weakly if it is only in another font. A line is full if it reaches its column's
right edge.
"""

import re
from collections import Counter
from typing import NamedTuple

from citelens.parsing.pdf.front import AFTER_ABSTRACT
from citelens.parsing.pdf.lines import Line, is_bold
from citelens.parsing.pdf.prose import CAPTION
from citelens.parsing.pdf.style import STRONG_EMPHASIS, Style, is_centred, is_full
from citelens.parsing.prose.numbering import APPENDIX, NUMBERED, STANDARD_HEADING, Candidate, select_headings

# This matches labels that are set like headings but open no section, such as "Theorem 2" or "Proof".
_STATEMENT = re.compile(r"(?i)(?:theorem|lemma|proof|definition|proposition|corollary|example|remark|step)\b")


class Heading(NamedTuple):
    """A section's heading, which may span several lines of the PDF."""

    texts: list[str]  # the words on each of its lines, without the number
    number: str | None  # as printed, such as "2.1"
    level: int  # 1 for a top-level section
    n_lines: int
    run_in_text: str = ""  # the start of the section's text, if it follows on the heading's line


class _Appearance(NamedTuple):
    """How a line is set. Appearances are ordered by size first, so the greatest is the most prominent."""

    size: int  # points, rounded
    is_bold: bool
    is_uppercase: bool


def find_headings(lines: list[Line], style: Style, appendix: bool = False) -> dict[int, Heading]:
    """Return the headings in order, by the index of their first line.

    With `appendix`, the lines are those after the references, where sections are numbered A, A.1, B.
    """
    numbers = {}
    candidates = []
    unnumbered = []
    for index, line in enumerate(lines):
        if index and not _is_set_off(line, lines[index - 1], style):
            continue
        if line.size < 0.78 * style.size or CAPTION.match(line.text):
            continue
        number = NUMBERED.match(line.text)
        weight = _heading_weight(lines, index, number.end(), style) if number else 0
        if number and weight:
            numbers[index] = number
            candidates.append(Candidate(index, number[1], weight))
        elif _is_unnumbered_heading(lines, index, style):
            unnumbered.append(index)
    levels = select_headings(candidates, lettered=appendix)
    if not appendix:  # Appendices may also come before the references.
        last = max(levels, default=len(lines))
        late = [candidate for candidate in candidates if candidate.line > last and candidate.weight >= 3]
        levels |= select_headings(late, lettered=True)
    numbered = {
        index: _read_heading(lines, index, numbers[index].end(), style, numbers[index][1], level)
        for index, level in levels.items()
    }
    return _with_unnumbered(numbered, unnumbered, lines, style)


def _is_set_off(line: Line, above: Line, style: Style) -> bool:
    """Return whether the line has extra space above it, or is bold and follows a short or small line."""
    return style.stands_apart(line) or (is_bold(line.font) and (not is_full(above) or style.is_small(above)))


def _with_unnumbered(
    numbered: dict[int, Heading], unnumbered: list[int], lines: list[Line], style: Style
) -> dict[int, Heading]:
    """Return the numbered headings together with those that begin at the `unnumbered` lines.

    An unnumbered heading is top-level if it is set like the known top-level ones. Otherwise it is one level
    below the last numbered or top-level heading.
    """
    top_appearance = _top_level_appearance(numbered, unnumbered, lines)
    first_numbered = min(numbered, default=-1)
    last_numbered = max(numbered, default=-1)
    headings: dict[int, Heading] = {}
    parent_level = 1
    previous_end = 0
    for index in sorted([*numbered, *unnumbered]):
        line = lines[index]
        if index in numbered:
            headings[index] = numbered[index]
            parent_level = numbered[index].level
        elif index < previous_end:  # This line continues the previous heading.
            continue
        else:
            is_standard = STANDARD_HEADING.fullmatch(line.text) and style.emphasis(line) == STRONG_EMPHASIS
            looks_top_level = _appearance(line) == top_appearance
            if first_numbered < index < last_numbered:
                is_top_level = bool(is_standard and looks_top_level)
            else:
                is_large = top_appearance and line.size > top_appearance.size - 1.5
                is_top_level = bool(
                    (is_standard and (numbered or is_large)) or looks_top_level or APPENDIX.match(line.text)
                )
            if is_top_level:
                level = parent_level = 1
            else:
                level = parent_level + 1
            headings[index] = _read_heading(lines, index, 0, style, None, level)
        previous_end = index + headings[index].n_lines
    return headings


def _top_level_appearance(
    numbered: dict[int, Heading], unnumbered: list[int], lines: list[Line]
) -> _Appearance | None:
    """Return how top-level headings are set, or None if there is no heading to tell.

    The numbered top-level headings decide, or else standard ones such as "Introduction", or else the largest.
    """
    examples = [index for index, heading in numbered.items() if heading.level == 1]
    if not examples:
        examples = [index for index in unnumbered if STANDARD_HEADING.fullmatch(lines[index].text)]
    if examples:
        return Counter(_appearance(lines[index]) for index in examples).most_common(1)[0][0]
    return max((_appearance(lines[index]) for index in unnumbered), default=None)


def _appearance(line: Line) -> _Appearance:
    return _Appearance(round(line.size), is_bold(line.font), line.text.isupper())


def _is_wordy(text: str) -> bool:
    """Return whether the text is mostly letters, unlike a formula or a table's row."""
    return sum(map(str.isalpha, text)) >= max(2, 0.65 * len(text.replace(" ", ""))) and "=" not in text


def _heading_weight(lines: list[Line], index: int, start: int, style: Style) -> float:
    """Score how much a numbered line looks like a heading, from 0 to 5. Its words begin at `start`."""
    line = lines[index]
    words = line.text[start:]
    emphasis = style.emphasis(line)
    is_strong = emphasis == STRONG_EMPHASIS
    if not _is_wordy(words) or (words[0].islower() and not is_strong):
        return 0
    if is_strong and (not style.is_small(line) or words.isupper()):
        text_runs_in = is_full(line) and ". " in words
        weight = 1.5 if text_runs_in else 3.0
        if line.size > style.size + style.tolerance:
            weight += 1
    elif style.is_small(line):
        return 0.5 if is_strong else 0
    elif is_full(line) and not emphasis:
        # The line looks like body text. It may open with a subsection's heading in another font, or be a
        # long heading in title case.
        if line.first_font != style.font and "." in line.text[: start - 2]:
            weight = 1.5
        elif all(word[0].isupper() for word in words.split() if len(word) > 4):
            weight = 1.2
        else:
            return 0
    elif not emphasis and words.endswith((".", ",", ";")):
        return 0  # This is an item of a list.
    else:
        weight = 0.6 + emphasis
        if index + 1 < len(lines) and style.stands_apart(lines[index + 1]):
            weight += 1
    if STANDARD_HEADING.match(words):
        weight += 1
    is_aligned = line.left < line.margin + 25 or is_centred(line)
    return weight if is_aligned else weight * 0.4


def _is_unnumbered_heading(lines: list[Line], index: int, style: Style) -> bool:
    """Return whether the line stands alone in heavier type, with running text soon after it."""
    line = lines[index]
    text = line.text
    emphasis = style.emphasis(line)
    if not text[0].isupper() or len(text) > 90 or AFTER_ABSTRACT.match(text):
        return False
    if not emphasis and len(text) >= 30:
        return False
    # A well-known heading, such as "Discussion", needs less evidence from its type.
    if (STANDARD_HEADING.fullmatch(text.rstrip(".:")) or APPENDIX.match(text)) and not is_full(line):
        return bool(emphasis or style.stands_apart(line)) and _text_follows(lines, index, style)
    if (
        emphasis < STRONG_EMPHASIS
        or (style.is_small(line) and not text.isupper())
        or text.endswith((".", ","))
    ):
        return False
    has_one_weight = is_bold(line.first_font) == is_bold(line.font)
    is_short_or_large = not is_full(line) or line.size > style.size + 0.5
    is_aligned = abs(line.left - line.margin) < 4 or is_centred(line)
    return (
        has_one_weight
        and is_short_or_large
        and is_aligned
        and _is_wordy(text)
        and not _STATEMENT.match(text)
        and _text_follows(lines, index, style)
    )


def _text_follows(lines: list[Line], index: int, style: Style) -> bool:
    """Return whether one of the next three lines is a full line of running text."""
    following = lines[index + 1 : index + 4]
    return any(is_full(line) and line.size > 0.8 * style.size and _is_wordy(line.text) for line in following)


def _read_heading(
    lines: list[Line], index: int, start: int, style: Style, number: str | None, level: int
) -> Heading:
    """Read the heading whose words begin at lines[index].text[start:], and find where it ends."""
    line = lines[index]
    text = line.text[start:]
    # A run-in heading ends at a full stop or colon, as in "Training data. We use".
    stop = re.search(r"(?<=\w\w)[.:] (?=[A-Z])", text) if is_full(line) else None
    if stop and line.size < style.size + 0.5 and (stop[0][0] == "." or not style.emphasis(line)):
        return Heading([text[: stop.start()]], number, level, n_lines=1, run_in_text=text[stop.end() :])
    texts = [text]
    if style.emphasis(line):  # The heading may go on for two more lines in the same type.
        for below in lines[index + 1 : index + 3]:
            same_type = below.font == line.font and _appearance(below) == _appearance(line)
            is_close = below.gap < 1.45 * line.size
            has_one_weight = is_bold(below.first_font) == is_bold(below.font)
            if not (same_type and is_close and has_one_weight) or NUMBERED.match(below.text):
                break
            texts.append(below.text)
    texts[-1] = texts[-1].rstrip(".:")
    return Heading(texts, number, level, n_lines=len(texts))
