"""Find the headings that have no number, by their type and their place between paragraphs.

A line is a candidate if it differs from the body text and follows the end of a paragraph. It is a heading if
running text or another heading comes after it. Weak evidence, such as italics, counts only if several
candidates share it. `style` describes the body text, and sizes and distances are in points.
"""

import math
import re
from collections import Counter
from collections.abc import Container
from typing import NamedTuple

from citelens.parsing.pdf.heading_lines import (
    Heading,
    count_lowercase_words,
    is_wordy,
    lists_contents,
    read_heading,
)
from citelens.parsing.pdf.lines import Line, is_bold
from citelens.parsing.pdf.prose import CAPTION
from citelens.parsing.pdf.style import STRONG_EMPHASIS, Style, is_centred, is_full
from citelens.parsing.prose.numbering import AFTER_ABSTRACT, APPENDIX, STANDARD_HEADING

# This matches labels that are set like headings but open no section, such as "Theorem 2" or "S1 Table".
_NO_SECTION = re.compile(
    r"(?i)(?:theorem|lemma|proof|definition|proposition|corollary|example|remark|claim|step|note|source"
    r"|scheme|s\d+ \w+|fig(?:ure)?|table|box|chart|panel|(?:how to )?cite|citation|received|accepted"
    r"|published|copyright|e-?mail|correspond\w+|address)s?\b(?! (?:of|and|for|analysis|network)\b)"
    r"|(?:tabelle|abbildung|tabe?la|figura|tableau|quadro) \d|contents$"
    r"|.*(?:https?:|www\.|@|\bet al\b|\(continued)"
)
# This matches how a heading may begin: with a capital, or with a term such as "mRNA" or "3D".
_OPENING = re.compile(r"[“‘\"]?(?:[^\W\d_a-z]|[a-z]{1,3}[A-Z]|\d+[A-Z-])")
_PARAGRAPH_END = re.compile(r"(?:[.?!:][)”\"’]?|[\ue002\])])$")
_BULLETS = "■▪●◼◆ "
MAX_HEADING_CHARS = 200


class Appearance(NamedTuple):
    """How a heading is set. Appearances are ordered by size first, so the greatest is the most prominent."""

    size: int  # points, rounded
    is_bold: bool
    is_uppercase: bool
    stands_alone: bool
    font: str

    @classmethod
    def of(cls, line: Line, heading: Heading) -> "Appearance":
        """Return the appearance of the heading that begins on this line."""
        font = line.first_font if heading.run_in_text else line.font
        words = heading.texts[0].split() or [""]
        is_uppercase = words[0].isupper() and 3 * sum(word.isupper() for word in words) >= 2 * len(words)
        return cls(round(line.size), is_bold(font), is_uppercase, not heading.run_in_text, font)

    @property
    def prominence(self) -> tuple[int, bool, bool, bool]:
        """Return the appearance without its font, since fonts have no order."""
        return self[:4]


def find_unnumbered(
    lines: list[Line], style: Style, known: dict[int, Heading], run_in: bool
) -> dict[int, Heading]:
    """Return the headings besides the known ones, by the index of their first line.

    Run-in headings are looked for only with `run_in`, since in many papers they merely label paragraphs.
    """
    candidates = _find_candidates(lines, style, known, run_in)
    # A heading may be followed by a subheading, so the candidates are judged from the last.
    with_text = set(known)
    for index, heading in reversed(candidates.items()):
        if index + len(heading.texts) in with_text or _text_follows(lines, index, heading, style):
            with_text.add(index)
    looks = {index: Appearance.of(lines[index], heading) for index, heading in (known | candidates).items()}
    n_with_text = Counter(looks[index] for index in with_text)
    n_without_text = Counter(look for index, look in looks.items() if index not in with_text)

    def is_heading(index: int) -> bool:
        line, heading, look = lines[index], candidates[index], looks[index]
        is_strong = style.emphasis(line) == STRONG_EMPHASIS and not style.is_small(line)
        if index not in with_text:  # A list or a figure may follow a heading.
            return is_strong and n_with_text[look] > max(2, 2 * n_without_text[look])
        if _is_well_known(heading) and look.stands_alone:
            return True
        n_needed = 1 if is_strong and look.stands_alone else 2
        return n_with_text[look] >= max(n_needed, n_without_text[look] / 2)

    return {index: heading for index, heading in candidates.items() if is_heading(index)}


def _find_candidates(
    lines: list[Line], style: Style, known: dict[int, Heading], run_in: bool
) -> dict[int, Heading]:
    """Return what has the type, the place and the words of a heading, outside tables and known headings."""
    taken = {index + offset for index, heading in known.items() for offset in range(len(heading.texts))}
    candidates = {}
    in_table = False
    for index, line in enumerate(lines):
        in_table = _is_in_table(line, in_table, style)
        if in_table or index in taken or not _may_open_heading(lines, index, style, taken):
            continue
        heading = read_heading(lines, index, len(line.text) - len(line.text.lstrip(_BULLETS)), style)
        end = index + len(heading.texts)
        if _has_heading_words(heading, line) and _has_heading_type(heading, lines[index:end], style, run_in):
            candidates[index] = heading
            taken.update(range(index, end))
    # A running head in large type is kept among the lines, but opens several pages.
    page_openers = Counter(
        heading.texts[0] for index, heading in candidates.items() if lines[index - 1].page < lines[index].page
    )
    return {index: heading for index, heading in candidates.items() if page_openers[heading.texts[0]] < 2}


def _is_in_table(line: Line, follows_table: bool, style: Style) -> bool:
    """Return whether the line belongs to a table, which runs from its caption until the type grows again."""
    if line.text.startswith(("Table", "TABLE")) and CAPTION.match(line.text):
        return True
    if not follows_table or not style.is_small(line):
        return False
    is_far_below = 2.5 * style.leading < line.gap < math.inf
    return not (is_far_below and is_bold(line.font) and line.size > 0.85 * style.size)


def _is_well_known(heading: Heading) -> bool:
    return bool(STANDARD_HEADING.fullmatch(heading.texts[0]) or APPENDIX.match(heading.texts[0]))


def _may_open_heading(lines: list[Line], index: int, style: Style, heading_lines: Container[int]) -> bool:
    """Return whether the line differs from the body text, and stands where a paragraph could begin."""
    line = lines[index]
    if not style.sets_off(line):
        # A well-known heading, such as "Discussion", needs no evidence from its type.
        return style.stands_apart(line) and bool(STANDARD_HEADING.fullmatch(line.text.rstrip(".:")))
    is_aligned = line.left < line.margin + 2.6 * style.size or is_centred(line)
    if line.size < 0.7 * style.size or not is_aligned:
        return False
    above = lines[index - 1]
    if not index or index - 1 in heading_lines or line.gap > 1.3 * style.leading:
        return True
    if style.stands_apart(line) and above.font != line.font:
        return True
    if above.font == line.first_font or not _PARAGRAPH_END.search(above.text):
        return False
    has_label = line.lead.endswith((". ", ": "))
    return not is_full(above) or style.stands_apart(line) or is_bold(line.first_font) or has_label


def _has_heading_words(heading: Heading, first: Line) -> bool:
    """Return whether the words could be a heading's, unlike those of a caption, a note or a formula."""
    text = " ".join(heading.texts)
    if not 2 < len(text) < MAX_HEADING_CHARS or not _OPENING.match(text) or text.endswith((",", ";", "-")):
        return False
    if lists_contents(first):
        return False
    is_other_label = CAPTION.match(first.text) or _NO_SECTION.match(text) or AFTER_ABSTRACT.match(text)
    return is_wordy(text) and text.count("(") == text.count(")") and not is_other_label


def _has_heading_type(heading: Heading, lines: list[Line], style: Style, run_in: bool) -> bool:
    """Return whether most of the heading on these lines is set off, and it is no emphasised sentence."""
    if heading.run_in_text:
        is_mostly_lead = 2 * len(lines[-1].lead) > len(heading.texts[-1])
        has_size = lines[0].size > 0.8 * style.size
        return run_in and lines[0].first_font not in style.fonts and is_mostly_lead and has_size
    if lines[-1].text.endswith(".") and not (run_in and is_bold(lines[0].first_font)):
        return False
    return any(map(style.emphasis, lines)) or _is_well_known(heading)


def _text_follows(lines: list[Line], index: int, heading: Heading, style: Style) -> bool:
    """Return whether a paragraph begins right after the heading."""
    end = index + len(heading.texts)
    following = lines[end : end + 2]
    if not following or CAPTION.match(following[0].text):
        return False
    first_word = following[0].text.split()[0]
    above = lines[index - 1]
    follows_paragraph = above.text.endswith(".") and above.font in style.fonts and not style.is_small(above)
    is_mid_sentence = first_word[0].islower() and first_word.islower()
    is_sure = _is_well_known(heading) or (follows_paragraph and is_bold(lines[index].font))
    if is_mid_sentence and not heading.run_in_text and not is_sure:
        return False
    smallest = max(min(style.size, lines[index].size) - 1.6, 0.78 * style.size)
    return any(
        is_full(line) and line.size > smallest and count_lowercase_words(line.text) > 2 for line in following
    )
