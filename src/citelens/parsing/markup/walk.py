"""One walk for all tagged formats. A format only says what role each element has."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import pairwise
from typing import Any, NamedTuple

from lxml import etree

from citelens.parsing.limits import MAX_RANGE
from citelens.parsing.record import Paragraph, Section

Element = Any
_SPACE = re.compile(r"\s+")
_DASH = re.compile(r"[\])]? ?[-–—−‐]{1,2} ?[\[(]?")
_RANGE = re.compile(r"\W*(\d{1,9}) ?[-–—−] ?(\d{1,9})\W*")


class Role(Enum):
    SKIP = auto()
    SECTION = auto()
    APPENDIX = auto()  # a section that is one
    HEADING = auto()
    NUMBER = auto()
    PARAGRAPH = auto()
    ASIDE = auto()  # a caption, table or footnote: no prose, but its citations count
    MARKER = auto()
    FORMULA = auto()
    SPACE = auto()


class Format(NamedTuple):
    role: Callable[[Element], Role | None]
    keys: Callable[[Element], list[str | None]]  # of a marker
    formula: Callable[[Element], str]


@dataclass
class _Text:
    """A text that is being read. It is kept in parts, since adding to one string would copy it each time."""

    role: Role
    parts: list[str] = field(default_factory=list)
    length: int = 0
    cites: list[tuple[int, int, str | None]] = field(default_factory=list)

    def add(self, text: str | None) -> None:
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


def plain_text(element: Element | None, form: Format) -> str:
    """All of an element's prose as one line."""
    if element is None:
        return ""
    walk = _Walk(form, [], _Text(Role.PARAGRAPH))
    walk.run(element)
    return " ".join(p.text for section in walk.sections for p in section.paragraphs if not p.aside)


def read_sections(roots: list[Element], form: Format, keys: list[str | None]) -> list[Section]:
    """`keys` is the reference list's order, which fills in ranges such as 3-5."""
    walk = _Walk(form, keys, _Text(Role.SKIP))
    for root in roots:
        walk.run(root)
    return walk.sections


class _Walk:
    def __init__(self, form: Format, keys: list[str | None], outermost: _Text) -> None:
        self.form, self.keys, self.places = form, keys, {key: place for place, key in enumerate(keys) if key}
        self.sections: list[Section] = []
        self.open: list[Section] = []
        self.texts = [outermost]

    def run(self, root: Element) -> None:
        walk = etree.iterwalk(root, events=("start", "end"))
        roles: list[tuple[Role | None, int]] = []
        for event, element in walk:
            if event == "start":
                role = self._enter(element, self.form.role(element), element is root)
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
        current = self.texts[-1]
        if is_root and current.role is Role.PARAGRAPH:  # asked for by name, whatever its role
            return None
        if role in (Role.SECTION, Role.APPENDIX, Role.HEADING, Role.NUMBER, Role.PARAGRAPH, Role.ASIDE):
            inside = current.role in (Role.ASIDE, Role.NUMBER) or (current.role, role) == (
                Role.HEADING,
                Role.PARAGRAPH,
            )
            if inside or (self.texts[0].role is Role.PARAGRAPH and role is not Role.ASIDE):
                role = Role.SPACE
        if role in (Role.SECTION, Role.APPENDIX):
            appendix = role is Role.APPENDIX or any(section.appendix for section in self.open)
            self.open.append(Section(level=len(self.open) + 1, appendix=appendix))
            self.sections.append(self.open[-1])
        elif role in (Role.HEADING, Role.NUMBER, Role.PARAGRAPH, Role.ASIDE):
            if role is current.role is Role.PARAGRAPH:  # a list inside a paragraph
                self._flush(current)
            self.texts.append(_Text(role))
        elif role is Role.FORMULA:
            current.add(self.form.formula(element))
        elif role is Role.SPACE:
            current.add(" ")
        return role

    def _leave(self, element: Element, role: Role | None, start: int) -> None:
        current = self.texts[-1]
        if role in (Role.SECTION, Role.APPENDIX):
            self.open.pop()
        elif role is Role.MARKER:
            end = current.end()
            current.cites += [
                (min(start, end), end, key if key in self.places else None) for key in self.form.keys(element)
            ]
        elif role is Role.SPACE:
            current.add(" ")
        elif role in (Role.HEADING, Role.NUMBER, Role.PARAGRAPH, Role.ASIDE):
            self.texts.pop()
            if role is Role.HEADING and self.open:
                self.open[-1].heading = self.open[-1].heading or current.joined()
            elif role is Role.NUMBER and self.open:
                number = re.sub(r"(?i)^(?:appendix|§)\s*", "", current.joined())
                self.open[-1].number = number.rstrip(". ") or None
            self._flush(current)

    def _flush(self, current: _Text) -> None:
        text, aside = current.joined(), current.role is not Role.PARAGRAPH
        if current.cites or (text and not aside):
            if not self.sections:
                self.sections.append(Section(level=1))
            cites = self._with_ranges(text, current.cites)
            self.sections[-1].paragraphs.append(Paragraph(text=text, cites=cites, aside=aside))
        current.parts, current.length, current.cites = [], 0, []

    def _with_ranges(
        self, text: str, cites: list[tuple[int, int, str | None]]
    ) -> list[tuple[int, int, str | None]]:
        """Markup links only the ends of a range, or only its first reference."""
        filled = []
        for (start, end, key), (next_start, next_end, next_key) in pairwise([*cites, (0, 0, None)]):
            filled.append((start, end, key))
            first = self.places.get(key or "")
            if first is None:
                continue
            if (
                (last := self.places.get(next_key or ""))
                and end < next_start
                and _DASH.fullmatch(text, end, next_start)
            ):
                if last - first <= MAX_RANGE:
                    filled += [(start, next_end, k) for k in self.keys[first + 1 : last]]
            elif (own := _RANGE.fullmatch(text, start, end)) and int(own[1]) == first + 1:
                filled += [
                    (start, end, k) for k in self.keys[first + 1 : min(int(own[2]), first + MAX_RANGE)]
                ]
        return list(dict.fromkeys(filled))
