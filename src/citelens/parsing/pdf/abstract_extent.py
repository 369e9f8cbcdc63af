"""Follow an abstract from its first line to its last, through a PDF's lines in reading order.

Footnotes and a page's end may interrupt an abstract. A structured one has labelled parts, such as "Methods:",
and goes on until its conclusion. `style` describes the body text, and sizes and distances are in points.
"""

import re

from citelens.parsing.pdf.front_pages import overlaps
from citelens.parsing.pdf.heading_lines import count_lowercase_words
from citelens.parsing.pdf.lines import LONG_LINE_CHARS, Line, is_bold
from citelens.parsing.pdf.style import STRONG_EMPHASIS, Style, is_full
from citelens.parsing.prose.numbering import (
    ABSTRACT,
    AFTER_ABSTRACT,
    INTRODUCTION,
    NUMBERED,
    STANDARD_HEADING,
)

# This matches the label of a part of a structured abstract, such as "Methods:" or "MAIN OUTCOMES".
PART = re.compile(
    r"(?i)(?:background|introduction|context|importance|rationale|objectives?|aims?|purposes?|motivation"
    r"|(?:(?:materials?|patients|subjects) (?:and|&) )?method(?:s|ology)?|design|settings?|participants"
    r"|patients|interventions?|exposures?|measurements|(?:main|principal|key) (?!words)\w+|results?|findings"
    r"|discussion|conclusions?|interpretation|limitations|significance|implications|funding|case \w+"
    r"|(?:trial|systematic review) registration|ethics and dissemination)\b"
)
_CONCLUSION = re.compile(r"(?:^|\. )(?:C(?i:onclusion)|I(?i:nterpretation)|D(?i:iscussion))")
_BEFORE_CONCLUSION = re.compile(r"(?i)background|introduction|method|material|result|case")
# This matches the start of a note that a publisher prints under the abstract.
NOTE = re.compile(
    r"(?i)\W*(?:©|copyright\b|\d{4} the author|(?:how )?to cite|cite this|citation ?:|doi\b|https?://|e-?mail"
    r"|received\b:? \w*\.? ?\d|correspond(?:ence|ing author)|abbreviations ?:|acm reference format"
    r"|this (?:is an open.access|(?:article|work) is (?:licensed|distributed))|author summary"
    r"|graphical abstract|electronic supplementary|supplementary information|editor’s summary"
    r"|strengths and limitations|article history|highlights$|contents$)"
)
_SENTENCE_END = re.compile(r"[.?!][)”\"]?(?:\ue001[^\ue001]*\ue002)?$")
MAX_CHARS = 5000  # A longer text is no abstract, but the body of a paper without headings.
MAX_INTERRUPTION = 45  # At most this many lines of footnotes stand between two pages of an abstract.


def collect_abstract(lines: list[Line], start: int, style: Style, has_heading: bool) -> list[int]:
    """Return the indices of the lines of the abstract that begins at index `start`."""
    abstract = _Abstract(lines[start : start + 4], style, has_heading)
    indices = [start]
    in_note = False
    for index, line in enumerate(lines[start + 1 :], start + 1):
        last = abstract.lines[-1]
        is_next = index == indices[-1] + 1 and line.page == last.page and line.y > last.y
        opens_body = INTRODUCTION.fullmatch(line.text) and index > start + 1
        is_keywords = AFTER_ABSTRACT.match(line.text)
        if opens_body or abstract.is_followed_by_section(line) or index - indices[-1] > MAX_INTERRUPTION:
            break
        if is_keywords and (abstract.ends_sentence() or is_next):
            break
        is_apart = abstract.ends_sentence() or not is_next or line.gap > 1.3 * abstract.leading
        opens_note = is_apart and (is_keywords or NOTE.match(line.text))
        in_note = bool(opens_note) or (in_note and (line.gap < 1.6 * line.size or line.text[0] in "•►⇒"))
        if not in_note and abstract.goes_on_with(line, is_next, is_adjacent=index == indices[-1] + 1):
            abstract.append(line)
            indices.append(index)
        elif abstract.may_end() and (in_note or overlaps(line, last)):
            break
    if sum(len(line.text) for line in abstract.lines) > MAX_CHARS:
        ends = (i for i in indices[2:] if _SENTENCE_END.search(lines[i].text) and not is_full(lines[i]))
        end = next(ends, start + 20)
        return [index for index in indices if index <= end]
    return indices


class _Abstract:
    """The lines of an abstract so far, and the type that its opening lines show."""

    def __init__(self, opening: list[Line], style: Style, has_heading: bool) -> None:
        long = [line for line in opening if len(line.text) > LONG_LINE_CHARS] or opening[:1]
        sizes = sorted(line.size for line in long[:3])
        self._size = sizes[len(sizes) // 2]
        gaps = (line.gap for line in long[1:] if line.gap > 0.9 * self._size)
        self.leading = min(gaps, default=style.leading)
        self._style = style
        self._is_structured = bool(PART.match(ABSTRACT.sub("", opening[0].text)))
        self._may_have_paragraphs = has_heading or self._is_structured
        self._is_concluded = False
        self._openings: set[str] = set()  # the first letters of each line, which hold the parts' labels
        self.lines: list[Line] = []
        self.append(opening[0])

    def append(self, line: Line) -> None:
        """Add a line to the abstract."""
        self.lines.append(line)
        self._is_concluded |= bool(_CONCLUSION.search(line.text))
        if line.text[0].isupper():
            self._openings.add(ABSTRACT.sub("", line.text)[:8].lower())

    def ends_sentence(self) -> bool:
        """Return whether the last line ends a sentence."""
        return bool(_SENTENCE_END.search(self.lines[-1].text))

    def may_end(self) -> bool:
        """Return whether the abstract could be complete."""
        return self.ends_sentence() and (self._is_concluded or not self._is_structured)

    def is_followed_by_section(self, line: Line) -> bool:
        """Return whether the line is a section's heading, which ends an abstract even without a full stop."""
        is_prominent = line.size > self._size + 1 and self._style.emphasis(line) == STRONG_EMPHASIS
        is_heading = STANDARD_HEADING.fullmatch(line.text) or NUMBERED.match(line.text)
        return is_prominent and bool(is_heading) and not self._opens_part(line)

    def goes_on_with(self, line: Line, is_next: bool, is_adjacent: bool) -> bool:
        """Return whether the line is more of the abstract.

        It is adjacent if it follows the last line in reading order, and next if it also stands below it.
        """
        last = self.lines[-1]
        has_size = abs(line.size - self._size) < max(0.06 * self._size, self._style.tolerance)
        if is_next and line.y - last.y < 1.25 * self.leading and overlaps(line, last):
            return has_size or not self.ends_sentence() or self._opens_part(line) or len(line.text) < 15
        if self._opens_part(line):
            return abs(line.size - self._size) < 0.25 * self._size
        if not self.ends_sentence():
            return has_size and (is_next or count_lowercase_words(line.text) > 2 or line.text[0].islower())
        return has_size and is_adjacent and self._opens_paragraph(line, is_next)

    def _opens_part(self, line: Line) -> bool:
        """Return whether the line has a part's label. The body's headings repeat those labels."""
        if not self._is_structured or not PART.match(line.text) or line.text[:8].lower() in self._openings:
            return False
        return not (self._is_concluded and _BEFORE_CONCLUSION.match(line.text))

    def _opens_paragraph(self, line: Line, is_next: bool) -> bool:
        """Return whether a line after a full stop and a gap opens a further paragraph of the abstract."""
        last = self.lines[-1]
        is_heading = len(line.text) < 35 or (NUMBERED.match(line.text) and not is_full(line))
        turns_bold = is_bold(line.font) and not is_bold(last.font) and not line.lead
        if is_heading or turns_bold or all(line.font != other.font for other in self.lines):
            return False
        if is_next:
            is_aligned = abs(line.left - min(other.left for other in self.lines)) < 25
            return self._may_have_paragraphs and is_aligned and line.y - last.y < 2.3 * self.leading
        is_body_type = abs(line.size - self._style.size) < 0.3 and line.font in self._style.fonts
        return not is_body_type and is_full(last) and count_lowercase_words(line.text) > 4
