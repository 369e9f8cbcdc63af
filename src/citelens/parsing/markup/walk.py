"""Turn an HTML or XML tree into sections and paragraphs, with one walk for all markup formats.

A format only says what role each element has, such as heading, paragraph or citation marker. A marker is the
text that cites a reference, such as "[3]". It is stored in its paragraph as (start, end, key), where the key
is the id of an entry in the reference list, or None if it has no such entry.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import pairwise
from typing import Any, NamedTuple

from lxml import etree

from citelens.parsing.limits import MAX_RANGE
from citelens.parsing.record import Paragraph, Section

Element = Any  # an lxml element
_SPACE = re.compile(r"\s+")
# This matches what stands between the two markers of a range, such as the "]-[" of "[3]-[5]".
_DASH = re.compile(r"[\])]? ?[-–—−‐]{1,2} ?[\[(]?")
# This matches the numbers within one marker, such as "[3-5]" or "2,3", and one number or range among them.
_NUMBERS = re.compile(r"\W*(\d{1,9})(?: ?[-–—−,;] ?\d{1,9})+\W*")
_RANGE = re.compile(r"(\d+)(?: ?[-–—−] ?(\d+))?")


class Role(Enum):
    """What an element means for the structure of a paper."""

    SKIP = auto()  # left out, with all that it holds
    SECTION = auto()
    APPENDIX = auto()  # a section that is an appendix
    HEADING = auto()
    NUMBER = auto()  # a section's number
    PARAGRAPH = auto()
    ASIDE = auto()  # a caption, table or footnote, which is not running text but whose citations count
    MARKER = auto()  # a citation marker
    FORMULA = auto()
    SPACE = auto()  # text that is set off by spaces, such as a table's cell


_SECTION_ROLES = (Role.SECTION, Role.APPENDIX)
_TEXT_ROLES = (Role.HEADING, Role.NUMBER, Role.PARAGRAPH, Role.ASIDE)  # Each collects its text separately.


class Format(NamedTuple):
    """The three functions by which a markup format explains its elements to the walk."""

    role: Callable[[Element], Role | None]  # None for an element that only holds text
    keys: Callable[[Element], list[str | None]]  # the keys of the references that a marker cites
    formula: Callable[[Element], str]  # the text that stands for a formula


def link_target(marker: Element) -> list[str | None]:
    """Return the key that an HTML link cites, as a list of one: "ref-3" for href="#ref-3"."""
    return [marker.get("href", "").partition("#")[2] or None]


@dataclass
class _TextBuffer:
    """A text that is collected in parts, since adding to one string would copy it each time."""

    role: Role
    parts: list[str] = field(default_factory=list)
    length: int = 0
    cites: list[tuple[int, int, str | None]] = field(default_factory=list)

    def add(self, text: str | None) -> None:
        """Append text, with each run of white space reduced to one space."""
        if not text:
            return
        text = _SPACE.sub(" ", text)
        if not self.parts or self.parts[-1].endswith(" "):
            text = text.lstrip()
        if text:
            self.parts.append(text)
            self.length += len(text)

    def joined(self) -> str:
        """Return the text without a space at its end."""
        return "".join(self.parts).rstrip()

    def end(self) -> int:
        """Return the length of the joined text."""
        return self.length - 1 if self.parts and self.parts[-1].endswith(" ") else self.length


def plain_text(element: Element | None, markup: Format) -> str:
    """Return an element's running text as one line, without captions, tables and footnotes."""
    if element is None:
        return ""
    walk = _Walk(markup, [], _TextBuffer(Role.PARAGRAPH))
    walk.run(element)
    return " ".join(p.text for section in walk.sections for p in section.paragraphs if not p.aside)


def read_sections(roots: list[Element], markup: Format, keys: list[str | None]) -> list[Section]:
    """Return the sections under these elements as a flat list, in reading order.

    `keys` holds the references' keys in the order of the reference list, which fills in ranges such as 3-5.
    """
    walk = _Walk(markup, keys, _TextBuffer(Role.SKIP))
    for root in roots:
        walk.run(root)
    return walk.sections


class _Walk:
    """The state of a depth-first walk: the sections so far, and stacks of the open sections and texts.

    The outermost text receives whatever lies outside all headings and paragraphs. Its role is PARAGRAPH when
    the caller wants plain text, and SKIP when the caller wants sections.
    """

    def __init__(self, markup: Format, keys: list[str | None], outermost: _TextBuffer) -> None:
        self.markup = markup
        self.keys = keys
        self.key_positions = {key: position for position, key in enumerate(keys) if key}
        self.sections: list[Section] = []
        self.open_sections: list[Section] = []
        self.texts = [outermost]

    def run(self, root: Element) -> None:
        """Walk the tree under `root`, adding what it holds to `sections`."""
        walk = etree.iterwalk(root, events=("start", "end"))
        roles: list[tuple[Role | None, int]] = []  # each open element's role, and where its text starts
        for event, element in walk:
            if event == "start":
                role = self._enter(element, self.markup.role(element), element is root)
                roles.append((role, self.texts[-1].length))
                if role in (Role.SKIP, Role.FORMULA):
                    walk.skip_subtree()
                else:
                    self.texts[-1].add(element.text)
            else:
                self._leave(element, *roles.pop())
                self.texts[-1].add(element.tail if element is not root else None)
        self._flush(self.texts[0])

    def _enter(self, element: Element, role: Role | None, is_root: bool) -> Role | None:
        """Open the section or text that the element begins, and return the role that it has in this place."""
        current = self.texts[-1]
        if is_root and current.role is Role.PARAGRAPH:  # The caller wants its text, whatever its role.
            return None
        if role in _SECTION_ROLES or role in _TEXT_ROLES:
            # Structure is flattened within asides, numbers and headings, and in plain text.
            is_nested = current.role in (Role.ASIDE, Role.NUMBER) or (
                current.role is Role.HEADING and role is Role.PARAGRAPH
            )
            wants_plain_text = self.texts[0].role is Role.PARAGRAPH
            if is_nested or (wants_plain_text and role is not Role.ASIDE):
                role = Role.SPACE
        if role in _SECTION_ROLES:
            appendix = role is Role.APPENDIX or any(section.appendix for section in self.open_sections)
            section = Section(level=len(self.open_sections) + 1, appendix=appendix)
            self.open_sections.append(section)
            self.sections.append(section)
        elif role in _TEXT_ROLES:
            if role is current.role is Role.PARAGRAPH:  # This is a list inside a paragraph.
                self._flush(current)
            self.texts.append(_TextBuffer(role))
        elif role is Role.FORMULA:
            current.add(self.markup.formula(element))
        elif role is Role.SPACE:
            current.add(" ")
        return role

    def _leave(self, element: Element, role: Role | None, start: int) -> None:
        """Close what the element opened. `start` is where its text begins within the current text."""
        current = self.texts[-1]
        if role in _SECTION_ROLES:
            self.open_sections.pop()
        elif role is Role.MARKER:
            end = current.end()
            for key in self.markup.keys(element):
                current.cites.append((min(start, end), end, key if key in self.key_positions else None))
        elif role is Role.SPACE:
            current.add(" ")
        elif role in _TEXT_ROLES:
            self.texts.pop()
            if role is Role.HEADING and self.open_sections:
                section = self.open_sections[-1]
                section.heading = section.heading or current.joined()
            elif role is Role.NUMBER and self.open_sections:
                number = re.sub(r"(?i)^(?:appendix|§)\s*", "", current.joined())  # "Appendix A" gives "A".
                self.open_sections[-1].number = number.rstrip(". ") or None
            self._flush(current)

    def _flush(self, current: _TextBuffer) -> None:
        """Move the text into the last section. Text that is no paragraph is added only if it cites."""
        text = current.joined()
        aside = current.role is not Role.PARAGRAPH
        if current.cites or (text and not aside):
            if not self.sections:
                self.sections.append(Section(level=1))
            cites = self._with_ranges(text, current.cites)
            self.sections[-1].paragraphs.append(Paragraph(text=text, cites=cites, aside=aside))
        current.parts = []
        current.length = 0
        current.cites = []

    def _with_ranges(
        self, text: str, cites: list[tuple[int, int, str | None]]
    ) -> list[tuple[int, int, str | None]]:
        """Add the references inside each range or list, since markup may link only its ends or first."""
        filled = []
        for (start, end, key), (next_start, next_end, next_key) in pairwise([*cites, (0, 0, None)]):
            filled.append((start, end, key))
            first = self.key_positions.get(key or "")
            if first is None:
                continue
            last = self.key_positions.get(next_key or "")
            if last and end < next_start and _DASH.fullmatch(text, end, next_start):
                if last - first <= MAX_RANGE:
                    filled += [(start, next_end, inner) for inner in self.keys[first + 1 : last]]
                continue
            numbers = _NUMBERS.fullmatch(text, start, end)
            if numbers and int(numbers[1]) == first + 1:
                for low, high in _RANGE.findall(numbers[0]):
                    stop = min(int(high or low), int(low) + MAX_RANGE)
                    filled += [(start, end, inner) for inner in self.keys[max(0, int(low) - 1) : stop]]
        return list(dict.fromkeys(filled))
