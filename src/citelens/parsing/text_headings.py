"""Find the section headings of a paper in plain text, where no font sets them apart.

Throughout, `width` is the length of a full line in characters if the text is wrapped as on the printed page,
and None if it has a sentence or a paragraph to a line. In the second case a heading may run in, which means
that the section's text follows on the same line: "2 Related Work We build on ...".
"""

import re
from typing import NamedTuple

from citelens.parsing.prose.numbering import APPENDIX, NUMBERED, STANDARD_HEADING, Candidate, select_headings

_SENTENCE_OPENER = re.compile(
    r"The|This|These|There|We|Our|In|An?|As|To|For|It|One|Given|Since|When|While|Table|Figure"
)
# This matches headings that are complete as they stand, such as "Related Work".
_WHOLE_HEADING = re.compile(
    r"(?i)(?:introduction|conclusions?|discussion|(?:related|previous|future) work)\b"
)
# These words are in lower case even within a heading in title case.
_MINOR_WORDS = {
    "a",
    "an",
    "and",
    "as",
    "by",
    "for",
    "from",
    "in",
    "of",
    "on",
    "the",
    "to",
    "vs.",
    "with",
    "&",
}


class HeadingStart(NamedTuple):
    """The beginning of a heading within its line."""

    number: str | None  # as printed, such as "2.1"
    start: int  # the offset of the heading's words, after the number
    level: int  # 1 for a top-level section


def find_headings(lines: list[str], width: float | None, appendix: bool) -> dict[int, HeadingStart]:
    """Return the headings by the index of their line. In an `appendix` they are numbered A, A.1, B."""
    numbers = {}
    candidates = []
    headings = {}
    for index, line in enumerate(lines):
        number = NUMBERED.match(line)
        if number and line[number.end()].isupper():
            words, _, _ = split_heading(lines, index, number.end(), width)
            if len(words) < 90 and sum(map(str.isdigit, words)) < 4:
                numbers[index] = number
                candidates.append(Candidate(index, number[1], _heading_weight(words, width)))
        elif _is_unnumbered_heading(line, width):
            headings[index] = HeadingStart(number=None, start=0, level=1)
    levels = select_headings(candidates, lettered=appendix)
    if len(levels) > 2:  # The paper numbers its sections, so only back matter goes without a number.
        last = max(levels)
        headings = {index: heading for index, heading in headings.items() if index > last}
    for index, level in levels.items():
        headings[index] = HeadingStart(numbers[index][1], numbers[index].end(), level)
    return headings


def _heading_weight(words: str, width: float | None) -> float:
    """Score how much the words after a number look like a heading."""
    weight = 1.0
    if STANDARD_HEADING.match(words):
        weight += 2
    if words.istitle():
        weight += 0.5
    if "," in words:
        weight -= 0.7
    if words.endswith((".", "-")) or len(words) > 0.85 * (width or 90):
        weight -= 0.8
    return weight


def _is_unnumbered_heading(line: str, width: float | None) -> bool:
    """Return whether the line opens with a heading such as "Introduction" or "Appendix"."""
    heading = line[:1].isupper() and (STANDARD_HEADING.match(line) or APPENDIX.match(line))
    if not heading:
        return False
    rest = line[heading.end() :].lstrip(" .:")
    if not rest:
        return True
    is_sentence = re.match(r"\w [a-z]", rest) and APPENDIX.match(line)  # "Appendix A shows"
    return rest[0].isupper() and not is_sentence and (not width or len(line) < 0.75 * width)


def split_heading(lines: list[str], index: int, start: int, width: float | None) -> tuple[str, str, int]:
    """Return the heading at lines[index][start:], the run-in text after it, and how many lines they use."""
    text = lines[index][start:]
    next_line = lines[index + 1] if index + 1 < len(lines) else ""
    # A numbered heading of one word may go on in the next line: "2 Related" above "Work".
    may_continue = start and " " not in text and next_line and not NUMBERED.match(next_line)
    if may_continue and _WHOLE_HEADING.fullmatch(text) and next_line[0].isupper():
        return text, "", 1
    if width:
        if may_continue and len(next_line) < 0.75 * width and not next_line.endswith((".", ":", ",")):
            return f"{text} {next_line}", "", 2
        return text, "", 1

    n_lines = 1
    if may_continue:
        text = f"{text} {next_line}"
        n_lines = 2
    words = text.split()
    text = " ".join(words)
    if len(words) < 9 and not words[-1].endswith((".", ":")):
        return text, "", n_lines
    whole = _WHOLE_HEADING.match(text)
    if whole and text[whole.end() :][:2].istitle():
        return whole[0], text[whole.end() :].strip(), n_lines
    end = _first_sentence_start(words)
    return " ".join(words[:end]), " ".join(words[end:]), n_lines


def _first_sentence_start(words: list[str]) -> int:
    """Return the index of the word at which a run-in heading ends and the section's text begins."""
    for index, word in enumerate(words[1:12], 1):
        before = words[index - 1]
        after = words[index + 1] if index + 1 < len(words) else ""
        opens_sentence = (
            _SENTENCE_OPENER.fullmatch(word)
            or before.islower()
            or word[-1] == ","
            or (after.islower() and after not in _MINOR_WORDS)
        )
        if word[0].isdigit() or (word[0].isupper() and before not in _MINOR_WORDS and opens_sentence):
            return index
    return 1  # No sentence begins anywhere near, so the first word is the whole heading.
