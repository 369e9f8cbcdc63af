"""Tell a paper in plain text from the notes, logs, lists and program files that lie in the same folder.

Plain text has no signature, so the text reader would make a paper of anything. This check runs on what that
reader found, and refuses the rest with a reason.
"""

import re
from pathlib import Path
from typing import Any

from citelens.parsing.limits import UnreadableError
from citelens.parsing.prose.numbering import STANDARD_HEADING

# This matches a file's name that ends in .txt or .text, or in an arXiv id such as "2004.07180v2".
_TEXT_NAME = re.compile(r".*(?:\.te?xt|\d{4}\.\d{4,5}(?:v\d+)?)", re.DOTALL)
_NOTES = (
    r"notes?|to.?dos?|ideas|meeting|minutes|agenda|memo|scratch|logs?|changelog|changes|history|read.?me"
    r"|licen[cs]e|copying|notice|install|requirements|cmakelists|reading.list|stdout|stderr"
)
# This matches one of those words within a file's name, as in "lab_notes_2020".
_NOTES_NAME = re.compile(rf"(?i)(?<![a-z])(?:{_NOTES})(?![a-z])")
# This matches a first line such as "# Weekly meeting".
_NOTES_HEADING = re.compile(rf"(?i)\W*(?:(?:my|some|reading|lab|group|weekly) )?(?:{_NOTES})\b")
# This matches the wording of private notes, such as "TODO" or "remember to".
_REMINDER = re.compile(
    r"\b(?:TODO|FIXME)\b"
    r"|(?i:\b(?:remember to|don['’]t forget|note to self|action items?|I (?:need|should))\b)"
)
# This matches a line with "12:30:05" or "INFO" near its start, or that begins "2020-03-25" or "Epoch 3".
_LOG_LINE = re.compile(
    r".{0,40}?(?:\b\d\d:\d\d:\d\d|\b(?:DEBUG|INFO|WARN(?:ING)?|ERROR)\b)"
    r"|\W?\d{4}-\d\d-\d\d|(?i:epoch|step) \d"
)
# This matches a line that begins as "- item", "# comment", "[x] done" or "name = value" does.
_LIST_OR_CODE_LINE = re.compile(r"[-*•#$>%/]|\.\. |\[[ x]\]|[\w.-]{1,80} ?[:+?<>~=]?=")
# This matches stock phrases of the MIT, BSD, Apache and GPL licences.
_LICENCE = re.compile(
    r"(?i)permission is hereby granted|redistribution and use in source|(?:apache|general public) license"
    r"|software is provided .as.is"
)
# This matches a full stop or the like at the end of a word, and those of Chinese, Hindi and Arabic.
_SENTENCE_END = re.compile(r"[.?!](?!\S)|[。？！।؟]")
MAX_NOTES_NAME_WORDS = 4  # A longer name or first line is a title.
MIN_PROSE_LINE_BYTES = 25  # A shorter line is not running text.
MAX_LINES_PER_SENTENCE = 10  # Running text ends a sentence at least this often, on average.


def check_is_paper(text: str, fields: dict[str, Any], name: Path) -> None:
    """Raise an UnreadableError unless the text has a paper's parts, or is prose with no sign of notes.

    `fields` holds the abstract, sections and references that the text reader found, and `name` is the file's
    name.
    """
    lines = [line for line in map(str.strip, text.splitlines()) if line]
    if _share(lines, [line for line in lines if _LOG_LINE.match(line)]) > 0.5:
        raise UnreadableError("not a paper but a log: most of its lines give a time, a level or a step")
    n_parts = _count_parts(fields)
    if n_parts >= 2:
        return
    if not _TEXT_NAME.fullmatch(name.name):
        cause = "it is not named as text (.txt)"
    elif _seems_notes(text, lines[0], name):
        cause = "its name or wording is that of notes or of a project's file"
    elif not n_parts and not _is_prose(lines):
        cause = "it is a list, data or code, with little running text"
    else:
        return
    raise UnreadableError(
        f"not a paper: {cause}, and it lacks a paper's abstract, sections or references; "
        "if it is one, give its PDF or a record"
    )


def _count_parts(fields: dict[str, Any]) -> int:
    """Count how many of these the text has: abstract, introduction, other standard sections, references."""
    matches = (STANDARD_HEADING.match(section.heading) for section in fields["sections"])
    headings = {match[0].lower() for match in matches if match}
    has_other_sections = len(headings - {"introduction", "summary"}) >= 2
    has_references = sum(reference.year is not None for reference in fields["references"]) >= 3
    return sum((bool(fields["abstract"]), "introduction" in headings, has_other_sections, has_references))


def _seems_notes(text: str, first_line: str, name: Path) -> bool:
    """Return whether the file's name, first line or wording is that of notes or of a licence."""

    def is_short(label: str) -> bool:
        return len(re.findall(r"[^\W\d_]+", label)) <= MAX_NOTES_NAME_WORDS

    return bool(
        (_NOTES_NAME.search(name.stem) and is_short(name.stem))
        or (_NOTES_HEADING.match(first_line) and is_short(first_line))
        or _LICENCE.search(text)
        or len(_REMINDER.findall(text)) > len(text) / 2000
    )


def _is_prose(lines: list[str]) -> bool:
    """Return whether most of the text is in long lines of words, which end sentences now and then."""
    prose = [
        line
        for line in lines
        if len(line.encode()) >= MIN_PROSE_LINE_BYTES
        and not _LIST_OR_CODE_LINE.match(line)
        and 2 * sum(map(str.isalpha, line)) > len(line)
    ]
    n_sentences = sum(len(_SENTENCE_END.findall(line)) for line in prose)
    return _share(lines, prose) > 0.5 and len(prose) // MAX_LINES_PER_SENTENCE <= n_sentences


def _share(lines: list[str], chosen: list[str]) -> float:
    """Return the chosen lines' share of the characters."""
    return sum(map(len, chosen)) / sum(map(len, lines))
