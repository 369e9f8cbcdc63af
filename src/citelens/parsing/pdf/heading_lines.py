"""Define a heading, and read how far one reaches over a PDF's lines.

A heading stands alone on up to four lines, or is run in: its section's text follows on its last line.
`style` describes the body text, and sizes and distances are in points.
"""

import re
from typing import NamedTuple

from citelens.parsing.pdf.lines import Line, is_bold
from citelens.parsing.pdf.style import Style, is_full
from citelens.parsing.prose.numbering import NUMBERED
from citelens.parsing.prose.repair import repair

MAX_HEADING_LINES = 4
# This matches the punctuation after a run-in heading, as in "Training data. We use".
_RUN_IN_END = re.compile(r"(?<=[\w)\]][\w)\]])(?:[.:?]|\.? ?[—–]) ?(?=[A-Z(]|$)")
# This matches the end of a line that cannot be the end of a heading.
_UNFINISHED = re.compile(r"(?i)(?:\b(?:and|of|the|for|with|in|on|to|by|from)|[:,-])$")
_LOWERCASE_WORD = re.compile(r" [a-zß-ÿ]")
_PUNCTUATION = ".:—– "


class Heading(NamedTuple):
    """A section's heading, which may span several lines of the PDF."""

    texts: list[str]  # the words on each of its lines, without the number
    run_in_text: str = ""  # the start of the section's text, if it follows on the heading's last line
    number: str | None = None  # as printed, such as "2.1"
    level: int = 1  # 1 for a top-level section


def is_wordy(text: str) -> bool:
    """Return whether the text is mostly letters, unlike a formula or a table's row."""
    return sum(map(str.isalpha, text)) >= max(2, 0.65 * len(text.replace(" ", ""))) and "=" not in text


def count_lowercase_words(text: str) -> int:
    """Count the words after the first that begin in lower case. Prose has many, and an address few."""
    return len(_LOWERCASE_WORD.findall(text))


def lists_contents(line: Line) -> bool:
    """Return whether the line ends with a page number, as the entries of a table of contents do."""
    if not line.text[-1].isdigit():
        return False
    # An entry is mostly empty space, or a row of dots.
    is_sparse = len(line.text) * line.size < 1.5 * (line.right - line.left)
    has_dots = "..." in line.text.replace(" ", "")
    return has_dots or (is_full(line) and is_sparse and line.text.split()[-1].isdigit())


def read_heading(lines: list[Line], index: int, start: int, style: Style) -> Heading:
    """Read the heading whose words begin at lines[index].text[start:]."""
    texts: list[str] = []
    for position, line in enumerate(lines[index : index + MAX_HEADING_LINES], index):
        if texts and not _continues(line, lines[position - 1], lines[index], style):
            break
        begin = 0 if texts else start
        if end := _run_in_end(line, begin, lines[position + 1 : position + 2], style):
            words = line.text[begin:end].rstrip(_PUNCTUATION)
            return Heading([*texts, words], line.text[end:].lstrip(_PUNCTUATION))
        texts.append(line.text[begin:])
    return Heading([*texts[:-1], texts[-1].rstrip(".: ")])


def _continues(line: Line, above: Line, first: Line, style: Style) -> bool:
    """Return whether the line goes on with the heading that `first` begins and `above` has reached."""
    if not style.sets_off(first) or above.text.endswith("."):
        return False
    is_numbered = line.text[0].isdigit() and NUMBERED.match(line.text)
    if is_numbered or line.gap > max(1.5 * line.size, 1.1 * style.leading):
        return False
    keeps_font = line.first_font in {above.font, above.first_font} - style.fonts
    is_large_or_capitals = first.size > style.size + style.tolerance or first.text.isupper()
    has_type = (
        keeps_font
        or (is_bold(line.first_font) and is_bold(above.font))
        or (is_large_or_capitals and line.font == above.font)
    )
    has_size = abs(line.size - first.size) < 0.35 or (keeps_font and bool(line.lead))
    is_acronym = line.text.isupper() and len(line.text) < 15
    has_case = line.text.isupper() == above.text.isupper() or is_acronym
    return has_type and has_size and has_case and not _starts_anew(line, above)


def _starts_anew(line: Line, above: Line) -> bool:
    """Return whether a capitalised line begins although the one above had ample room for its first word."""
    room = above.margin + above.width - above.right
    first_word_width = 0.6 * line.size * len(line.text.split()[0])
    had_room = above.left < above.margin + 30 and room > 0.3 * above.width + first_word_width
    return had_room and line.text[0].isupper() and not _UNFINISHED.search(above.text)


def _run_in_end(line: Line, start: int, following: list[Line], style: Style) -> int | None:
    """Return the offset at which a run-in heading on this line ends, or None if the line is all heading."""
    if line.size > style.size + 1.1 and not line.lead:
        return None
    lead = repair(line.lead).strip()
    if start + 2 < len(lead) < len(line.text) and line.text.startswith(lead[:-1]):
        if re.search(r"[.:?—–]\W{0,3}$", lead):
            return len(lead)
        # Without punctuation, only the change of font ends the heading. A name in italics changes it too.
        text_goes_on = any(below.font in style.fonts and not style.stands_apart(below) for below in following)
        opens_sentence = line.text[len(lead) :].lstrip()[:1].isupper()
        stops_later = _RUN_IN_END.search(line.text[: len(lead) + 25] + " ", len(lead))
        if is_full(line) and text_goes_on and opens_sentence and not stops_later:
            return len(lead)
    stop = _RUN_IN_END.search(line.text, start) if is_full(line) else None
    if stop and stop.end() < len(line.text) and (stop[0][0] == "." or lead or not style.emphasis(line)):
        return stop.end()
    return None
