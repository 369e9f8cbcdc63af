"""Find the title, authors, abstract and headings among the paragraphs of a Word document.

Styles decide where a document uses them. Many authors only set headings in bold, or number them by hand.
"""

import re
from typing import NamedTuple

from citelens.parsing.drafts.placeholders import has_placeholder
from citelens.parsing.drafts.word_blocks import Block
from citelens.parsing.prose.bylines import names_in_line
from citelens.parsing.prose.numbering import AFTER_ABSTRACT, APPENDIX, NUMBERED, REFERENCES, STANDARD_HEADING
from citelens.parsing.prose.repair import SUPERSCRIPT
from citelens.parsing.text_headings import find_headings

# This matches the abstract's label, alone or before its text, in the commoner languages.
_ABSTRACT = re.compile(
    r"(?i)(?:abstract|summary|résumé|resum(?:en|o)|zusammenfassung|аннотация|摘\s?要)"
    r"(?: ?\([^()]{0,30}\))?(?:[ ]*[.:：—–\n]\s*|$)"
)
_CAPTION = re.compile(
    r"(?i)(?:(?:supplementary|extended data) )?(?:fig(?:ure|\.)?|table) ?S?[\dIVX]+ ?[.:|—–-]"
)
_TITLE_LABEL = re.compile(r"(?i)(?:(?:full|article|manuscript) )?title(?: ?:\s*|$)")
# This matches what a title page may have above the title, such as "Running head: ..." or "Original Article".
_ABOVE_TITLE = re.compile(
    r"(?i)running (?:head|title)|[lr]?rh ?:|short title|title page|word count"
    r"|(?:target )?journal ?:|(?:for )?submi(?:t|ssion)"
    r"|(?:original|research|review|brief)? ?(?:article|research|paper|report|manuscript|draft)\W*$"
)
MAX_HEADING_CHARS = 150
MAX_TITLE_CHARS = 350
MAX_FRONT_BLOCKS = 80  # The title page and the abstract's label lie within this many paragraphs.
MAX_ABSTRACT_WORDS = 700
MIN_PROSE_WORDS = 50  # A paragraph this long is running text, unless it lists names.


class Heading(NamedTuple):
    """A heading's words, its number if that is typed, and its level."""

    text: str
    number: str | None
    level: int


class Front(NamedTuple):
    """The front matter, and the index of the first block after it."""

    title: str
    authors: list[str]
    abstract: str
    end: int


def bare(block: Block) -> str:
    """Return a block's text on one line, without superscripts."""
    return " ".join(SUPERSCRIPT.sub("", block.text).split())


def is_caption(block: Block) -> bool:
    """Return whether the block is the caption of a figure or a table."""
    return "caption" in block.style or bool(_CAPTION.match(block.text))


def read_headings(blocks: list[Block]) -> dict[int, Heading]:
    """Return the headings by the index of their block."""
    lines = [bare(block) if _may_be_heading(block) else "" for block in blocks]
    styled = {index: block.level for index, block in enumerate(blocks) if block.level and lines[index]}
    uses_styles = len(styled) >= 3
    typed = (
        {}
        if uses_styles
        else find_headings([x for line in lines for x in (line, "")], 2 * MAX_HEADING_CHARS, False)
    )
    top = min(styled.values(), default=1)
    headings = {}
    has_standard_heading = False
    for index, line in enumerate(lines):
        number = NUMBERED.match(line)
        if number and number[1].isalpha() and not number[0].startswith(f"{number[1]}."):
            number = None  # "A new method" has no number.
        words = (line[number.end() :] if number else line).rstrip(".: ")
        is_standard = bool(
            STANDARD_HEADING.fullmatch(words)
            or REFERENCES.fullmatch(words)
            or _ABSTRACT.fullmatch(words)
            or (APPENDIX.match(words) and not line.endswith("."))
        )
        is_typed = 2 * index in typed and typed[2 * index].number is not None and not line.endswith(".")
        is_bold = line and blocks[index].bold and (number or not line.endswith("."))
        if index in styled:
            level = styled[index] - top + 1
        elif is_typed:
            level = typed[2 * index].level
        elif is_standard:
            level = 1
        elif is_bold and not uses_styles:
            is_major = not has_standard_heading or STANDARD_HEADING.match(words) or words.isupper()
            level = number[1].count(".") + 1 if number else 1 if is_major else 2
        else:
            continue
        has_standard_heading |= is_standard and not _ABSTRACT.fullmatch(words)
        headings[index] = Heading(words, number[1] if number else None, level)
    return headings


def _may_be_heading(block: Block) -> bool:
    if block.aside or is_caption(block) or block.style.startswith("toc") or has_placeholder(block.text):
        return False
    return len(block.text) <= MAX_HEADING_CHARS and any(map(str.isalpha, block.text))


def read_front(blocks: list[Block], headings: dict[int, Heading]) -> Front:
    """Return the front matter. It ends with the abstract, or else at the first section or running text."""
    opening = blocks[:MAX_FRONT_BLOCKS]
    standard = [
        i for i, heading in headings.items() if STANDARD_HEADING.match(heading.text) or heading.number
    ]
    introduction = next((i for i in standard if headings[i].text.lower() == "introduction"), None)
    labelled = (
        i for i, b in enumerate(opening[:introduction]) if _ABSTRACT.match(b.text) or "abstract" in b.style
    )
    abstract_start = next(labelled, None)
    prose = (i for i, b in enumerate(opening) if len(re.findall(" [a-z]{2}", b.text)) >= MIN_PROSE_WORDS)
    first_prose = next(prose, len(opening))
    page_end = min(first_prose, *standard[:1], len(opening)) if abstract_start is None else abstract_start
    title_index, title = _title(blocks[:page_end])
    authors = _authors(blocks[title_index + 1 : page_end])
    if abstract_start is not None:
        return Front(title, authors, *_abstract(blocks, headings, abstract_start, introduction))
    if introduction is not None and first_prose < introduction:  # The abstract has no label.
        return Front(title, authors, bare(blocks[first_prose]), introduction)
    # Without the signs of a title page, all but the title is the document's text.
    return Front(title, authors, "", page_end if authors and page_end < len(opening) else title_index + 1)


def _title(page: list[Block]) -> tuple[int, str]:
    """Return the index of the title's block and the title, or -1 and nothing."""
    candidates = {}
    for index, block in enumerate(page):
        text = _TITLE_LABEL.sub("", bare(block), count=1) if _TITLE_LABEL.match(block.text) else bare(block)
        if text and len(text) <= MAX_TITLE_CHARS and not _ABOVE_TITLE.match(text):
            if re.fullmatch(r"(?:.*(?:paper|article|mdpi)\W?.*)?title", block.style) or text != bare(block):
                return index, text
            candidates[index] = text
    first_few = list(candidates)[:3]
    index = max(first_few, key=lambda index: page[index].size, default=-1)
    if index >= 0 and not page[first_few[0]].size:  # Its style may make it the largest.
        index = first_few[0]
    return index, candidates.get(index, "").rstrip("*†‡ ")


def _authors(blocks: list[Block]) -> list[str]:
    """Return the names in the blocks under the title, up to the first address."""
    styled = [block for block in blocks if re.search(r"author(?:s|.?names?)?$", block.style)]
    names: list[str] = []
    for line in (line for block in styled or blocks for line in block.text.split("\n")):
        # An affiliation begins with its mark, and a name ends with it.
        found = [] if SUPERSCRIPT.match(line) else names_in_line(SUPERSCRIPT.sub(",", line))
        if names and not found and not styled:
            break
        names += found
    return list(dict.fromkeys(names))


def _abstract(
    blocks: list[Block], headings: dict[int, Heading], start: int, introduction: int | None
) -> tuple[str, int]:
    """Return the abstract that begins in this block, and the index of the block after it and its keywords."""
    label = _ABSTRACT.match(blocks[start].text)
    texts = [" ".join(SUPERSCRIPT.sub("", blocks[start].text[label.end() if label else 0 :]).split())]
    n_words = len(texts[0].split())
    seen: set[str] = set()  # A structured abstract has headings, such as "Methods", which the body repeats.
    for index in range(start + 1, len(blocks)):
        text = bare(blocks[index])
        if AFTER_ABSTRACT.match(text):
            return " ".join(texts).strip(), index + 1
        heading = headings.get(index)
        if heading:
            is_structured = (seen or not n_words) and not heading.number and heading.text not in seen
            has_ended = any(earlier.lower().startswith(("conclusion", "interpretation")) for earlier in seen)
            if not is_structured or has_ended or (index == introduction and n_words):
                return " ".join(texts).strip(), index
            seen.add(heading.text)
            continue
        n_words += len(text.split())
        leaves_style = "abstract" in blocks[index - 1].style and "abstract" not in blocks[index].style
        if any(texts) and (n_words > MAX_ABSTRACT_WORDS or leaves_style):
            return " ".join(texts).strip(), index
        texts.append(text)
    return " ".join(texts).strip(), len(blocks)
