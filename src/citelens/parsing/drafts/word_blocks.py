"""Read the paragraphs of a Word document with their formatting, as they stand with all changes accepted.

A paragraph's text is in runs. A field spans runs: it begins, gives its instruction, then its printed result,
and ends. A field that cites works is replaced by a placeholder. Tags are given here without their namespace.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from citelens.parsing.drafts.placeholders import Placeholders, without_reserved
from citelens.parsing.drafts.word_citations import cited_works
from citelens.parsing.limits import MAX_DEPTH
from citelens.parsing.markup.walk import Element
from citelens.parsing.prose.repair import SUPERSCRIPT_END, SUPERSCRIPT_START
from citelens.parsing.record import Reference
from citelens.text.names import normalize_text

# These hold deleted text, formatting, or a second copy of a drawing for older programs.
_SKIPPED = {"del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr", "sectPr"}
_CHARACTERS = {"tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_BIBLIOGRAPHY = re.compile(r"(?i)ZOTERO_BIBL|EN\.REFLIST|(?:CSL|MENDELEY)_BIBLIOGRAPHY|^\s*BIBLIOGRAPHY")
_BODY_LEVEL = 9  # Word's outline levels count from 0, and this one means that a paragraph is no heading.
MAX_STYLE_DEPTH = 20  # styles that are based on one another


@dataclass
class Block:
    """A paragraph, or a row of a table. Superscripts are tagged in its text as they are in a PDF's."""

    text: str = ""
    style: str = ""  # its style's name, in lower case
    level: int | None = None  # its level as a heading, from 1, if its style or formatting gives one
    bold: bool = True  # whether all its letters are
    size: int = 0  # of its largest letters, in half points, or 0 if its style decides
    listed: bool = False  # whether Word numbers it
    aside: bool = False  # whether it is in a table, a text box or a footnote
    in_bibliography: bool = False  # whether a reference manager wrote it


class _Style(NamedTuple):
    name: str = ""
    level: int | None = None
    bold: bool = False
    listed: bool = False


@dataclass
class _Field:
    """A field or content control that has begun. `start` is where its result begins in the block's parts."""

    instruction: list[str] = field(default_factory=list)
    data: str = ""
    start: int | None = None
    is_bibliography: bool = False


def attribute(element: Element | None, name: str = "val") -> str | None:
    """Return an attribute's value, whatever its namespace, or None if it or the element is missing."""
    items = [] if element is None else element.items()
    return next((value for key, value in items if key.rpartition("}")[2] == name), None)


def _is_on(element: Element | None) -> bool:
    return element is not None and attribute(element) not in ("0", "false", "off")


def _level(properties: Element) -> int | None:
    level = attribute(properties.find("pPr/outlineLvl")) or ""
    return int(level) + 1 if re.fullmatch("[0-9]", level) and int(level) != _BODY_LEVEL else None


def _read_styles(root: Element | None) -> dict[str | None, _Style]:
    """Return each style by its id, with what it inherits."""
    elements = {} if root is None else {attribute(style, "styleId"): style for style in root.iter("style")}
    styles = {}
    for identifier, element in elements.items():
        chain = [element]
        while len(chain) < MAX_STYLE_DEPTH and (parent := attribute(chain[-1].find("basedOn"))) in elements:
            chain.append(elements[parent])
        name = (attribute(element.find("name")) or "").lower()
        named = re.search(r"head(?:ing)? ?([1-9])$", name)
        outlined = next((style for style in chain if style.find("pPr/outlineLvl") is not None), element)
        styles[identifier] = _Style(
            name=name,
            level=int(named[1]) if named else _level(outlined),
            bold=any(_is_on(style.find("rPr/b")) for style in chain),
            listed=any(style.find("pPr/numPr") is not None for style in chain),
        )
    return styles


class BlockReader:
    """Reads one document. `works` collects what its fields cite, by the keys in the placeholders."""

    def __init__(self, styles: Element | None, notes: dict[tuple[str, str | None], Element]) -> None:
        """`notes` has each footnote and endnote by its tag and its id."""
        self.placeholders = Placeholders()
        self.works: dict[str, Reference] = {}
        self._styles = _read_styles(styles)
        self._notes = notes
        self._fields: list[_Field] = []
        self._parts: list[str] = []
        self._block = Block()
        self._asides: list[Element] = []  # the notes and text boxes that the current block refers to

    def blocks(self, parent: Element, aside: bool = False) -> Iterator[Block]:
        """Yield the blocks under an element, each followed by its notes and text boxes."""
        for element in parent:
            if element.tag in _SKIPPED or element.find("trPr/del") is not None:
                continue
            if element.tag not in ("p", "tr"):
                is_bibliography = _BIBLIOGRAPHY.search(attribute(element.find("sdtPr/tag")) or "")
                for block in self.blocks(element, aside):
                    block.in_bibliography |= bool(is_bibliography)
                    yield block
                continue
            style = self._styles.get(attribute(element.find("pPr/pStyle")), _Style())
            self._read(element, style)
            if element.find("pPr/rPr/del") is not None:  # Its end was deleted, so it joins the next one.
                continue
            block, asides = self._finish_block(), self._asides
            self._asides = []
            block.style = style.name
            block.level = _level(element) or style.level
            block.listed = style.listed or element.find("pPr/numPr") is not None
            block.aside = aside or element.tag == "tr"
            if block.text:
                yield block
            for holder in asides:
                yield from self.blocks(holder, aside=True)

    def _finish_block(self) -> Block:
        block = self._block
        text = "".join(self._parts).replace(SUPERSCRIPT_END + SUPERSCRIPT_START, "")
        block.text = "\n".join(filter(None, (" ".join(line.split()) for line in text.split("\n"))))
        self._block, self._parts = Block(), []
        for open_field in self._fields:
            open_field.start = None if open_field.start is None else 0
        return block

    def _read(self, parent: Element, style: _Style) -> None:
        """Add the text under an element to the current block."""
        for element in parent:
            tag = element.tag
            if tag in _SKIPPED:
                continue
            if tag == "t":
                self._add_text(element.text or "", parent, style)
            elif tag in _CHARACTERS:
                self._parts.append(_CHARACTERS[tag])
            elif tag == "fldChar":
                self._field_character(element)
            elif tag == "instrText" and self._fields:
                self._fields[-1].instruction.append(element.text or "")
            elif tag in ("fldSimple", "sdt"):
                code = attribute(element, "instr") or attribute(element.find("sdtPr/tag")) or ""
                whole = _Field([code], element.findtext("fldData", ""), len(self._parts))
                self._read(element, style)
                self._close(whole)
            elif tag in ("footnoteReference", "endnoteReference"):
                note = self._notes.pop((tag.removesuffix("Reference"), attribute(element, "id")), None)
                self._asides += [] if note is None else [note]
            elif tag == "txbxContent":
                self._asides.append(element)
            else:
                self._read(element, style)
                if tag == "p":  # It is in a table's cell.
                    self._parts.append("\n")

    def _add_text(self, text: str, run: Element, style: _Style) -> None:
        is_instruction = any(open_field.start is None for open_field in self._fields[-MAX_DEPTH:])
        if is_instruction or _is_on(run.find("rPr/vanish")):
            return
        text = without_reserved(text)
        if attribute(run.find("rPr/vertAlign")) == "superscript":
            text = SUPERSCRIPT_START + text + SUPERSCRIPT_END
        elif any(map(str.isalpha, text)):
            bold = run.find("rPr/b")
            run_style = self._styles.get(attribute(run.find("rPr/rStyle")), _Style())
            self._block.bold &= (style.bold or run_style.bold) if bold is None else _is_on(bold)
            size = attribute(run.find("rPr/sz")) or ""
            self._block.size = max(self._block.size, int(size) if re.fullmatch("[0-9]{1,4}", size) else 0)
        self._block.in_bibliography |= bool(self._fields) and self._fields[0].is_bibliography
        self._parts.append(text)

    def _field_character(self, element: Element) -> None:
        kind = attribute(element, "fldCharType")
        if kind == "begin":
            self._fields.append(_Field(data=element.findtext("fldData", "")))
        elif kind == "separate" and self._fields:
            current = self._fields[-1]
            current.start = len(self._parts)
            current.is_bibliography = bool(_BIBLIOGRAPHY.search("".join(current.instruction)[:2000]))
        elif kind == "end" and self._fields:
            ended = self._fields.pop()
            if self._fields and self._fields[-1].start is None:  # EndNote nests a field that holds the data.
                self._fields[-1].data = self._fields[-1].data or ended.data
            else:
                self._close(ended)

    def _close(self, ended: _Field) -> None:
        """Replace a field's result by a placeholder, if the field cites."""
        works = cited_works("".join(ended.instruction), ended.data) if ended.start is not None else []
        if not works:
            return
        keys = []
        for work in works:
            # Co-authors cite one work from their own libraries, in which it has different ids.
            key = f"{normalize_text(work.title) or work.doi or work.authors} {work.year}"
            self.works.setdefault(key, work)
            keys.append(key)
        printed = self.placeholders.plain("".join(self._parts[ended.start :]))
        printed = printed.replace(SUPERSCRIPT_END + SUPERSCRIPT_START, "")
        printed = printed.replace(SUPERSCRIPT_START, "[").replace(SUPERSCRIPT_END, "]")
        self._parts[ended.start :] = [self.placeholders.add(printed, keys)]
