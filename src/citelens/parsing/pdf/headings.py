"""Find the section headings among a PDF's lines, which are in reading order, and give each its level.

Lines that begin with a number are weighted by how much they look like headings, and the best sequence of
rising numbers is chosen. The file's bookmarks add the headings that they name, and the remaining ones are
recognised by their type. Sizes and distances are in points. `style` describes the body text, from which a
line stands out by its emphasis: strongly if it is bold, large or in capitals, and weakly if it is only in
another font. A line is full if it reaches its column's right edge.
"""

import re
from collections.abc import Sequence

from citelens.parsing.pdf.bookmarks import find_bookmarked
from citelens.parsing.pdf.heading_levels import with_levels
from citelens.parsing.pdf.heading_lines import Heading, is_wordy, lists_contents, read_heading
from citelens.parsing.pdf.lines import Line, is_bold
from citelens.parsing.pdf.properties import Bookmark
from citelens.parsing.pdf.prose import CAPTION
from citelens.parsing.pdf.style import STRONG_EMPHASIS, Style, is_centred, is_full
from citelens.parsing.pdf.unnumbered_headings import find_unnumbered
from citelens.parsing.prose.numbering import NUMBERED, STANDARD_HEADING, Candidate, select_headings


def find_headings(
    lines: list[Line], style: Style, bookmarks: Sequence[Bookmark], appendix: bool = False
) -> dict[int, Heading]:
    """Return the headings in order, by the index of their first line.

    With `appendix`, the lines are those after the references, where sections are numbered A, A.1, B.
    """
    numbered = _find_numbered(lines, style, appendix)
    bookmarked = find_bookmarked(lines, style, bookmarks)
    headings = bookmarked | numbered
    for index, heading in bookmarked.items():
        if index in numbered and heading.number:  # A bookmark tells best where a heading ends.
            headings[index] = heading._replace(level=numbered[index].level)
    # Beside numbered or bookmarked sections, run-in words only label paragraphs, unless bookmarks name some.
    has_outline = appendix or len(headings) >= 3
    run_in = not has_outline or any(heading.run_in_text for heading in bookmarked.values())
    headings |= find_unnumbered(lines, style, headings, run_in)
    return with_levels(dict(sorted(headings.items())), set(numbered), bookmarked, lines, style)


def _find_numbered(lines: list[Line], style: Style, appendix: bool) -> dict[int, Heading]:
    """Return the headings whose numbers make the best rising sequence."""
    numbers = {}
    candidates = []
    for index, line in enumerate(lines):
        number = NUMBERED.match(line.text)
        if not number or line.size < 0.78 * style.size or CAPTION.match(line.text) or lists_contents(line):
            continue
        is_subsection = "." in number[1] and number[1][0].isdigit()
        if index and not _is_set_off(line, lines[index - 1], style, is_subsection):
            continue
        if weight := _heading_weight(lines, index, number.end(), style):
            numbers[index] = number
            candidates.append(Candidate(index, number[1], weight))
    levels = select_headings(candidates, lettered=appendix)
    if not appendix:  # Appendices may also come before the references.
        last = max(levels, default=len(lines))
        late = [candidate for candidate in candidates if candidate.line > last and candidate.weight >= 3]
        levels |= select_headings(late, lettered=True)
    headings = {}
    for index, level in levels.items():
        heading = read_heading(lines, index, numbers[index].end(), style)
        headings[index] = heading._replace(number=numbers[index][1], level=level)
    return headings


def _is_set_off(line: Line, above: Line, style: Style, is_subsection: bool) -> bool:
    """Return whether the line has extra space above it, or has other type and follows a paragraph's end."""
    if style.stands_apart(line):
        return True
    if is_subsection and line.first_font not in style.fonts:
        return not is_full(above) or above.text.endswith((".", "\ue002"))
    return is_bold(line.font) and (not is_full(above) or style.is_small(above))


def _heading_weight(lines: list[Line], index: int, start: int, style: Style) -> float:
    """Score how much a numbered line looks like a heading, from 0 to 5. Its words begin at `start`."""
    line = lines[index]
    words = line.text[start:]
    emphasis = style.emphasis(line)
    is_strong = emphasis == STRONG_EMPHASIS
    if not is_wordy(line.lead[start:] or words) and not is_wordy(words):
        return 0
    if words[0].islower() and not is_strong:
        return 0
    is_subsection = re.match(r"\d+\.\d", line.text)
    if is_subsection and line.first_font not in style.fonts and is_full(line) and not is_strong:
        weight = 1.5  # The subsection's text runs in, and may be in small type.
    elif is_strong and (not style.is_small(line) or words.isupper()):
        text_runs_in = is_full(line) and ". " in words
        weight = 1.5 if text_runs_in else 3.0
        if line.size > style.size + style.tolerance:
            weight += 1
    elif style.is_small(line):
        return 0.5 if is_strong else 0
    elif is_full(line) and not emphasis:
        # The line looks like body text. It may open with a subsection's heading in another font, or be a
        # long heading in title case.
        if line.first_font not in style.fonts and "." in line.text[: start - 2]:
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
