"""Read a Word document (.docx) into the fields of a paper record.

Citations that a reference manager inserted give exact references. Typed markers and a typed reference list
are read as those of a PDF are. A document may have both.
"""

import re
from typing import Any
from zipfile import ZipFile

from rapidfuzz.fuzz import partial_ratio

from citelens.parsing.drafts.placeholders import has_placeholder
from citelens.parsing.drafts.word_blocks import Block, BlockReader, attribute
from citelens.parsing.drafts.word_outline import Heading, bare, is_caption, read_front, read_headings
from citelens.parsing.limits import MAX_PLAIN_BYTES, MAX_TEXT_BYTES, UnreadableError, check_size
from citelens.parsing.markup.documents import parse_xml
from citelens.parsing.markup.walk import Element
from citelens.parsing.prose.bibliography import MIN_ENTRY_CHARS, Entry, split_entries
from citelens.parsing.prose.cites import link_markers
from citelens.parsing.prose.entries import read_entry
from citelens.parsing.prose.numbering import APPENDIX, REFERENCES
from citelens.parsing.prose.repair import SUPERSCRIPT, SUPERSCRIPT_END, SUPERSCRIPT_START, Joiner
from citelens.parsing.record import Paragraph, Reference, Section
from citelens.parsing.zips import read_member
from citelens.text.names import normalize_text, surname

_MAIN_PART = re.compile(r"word/document\d?\.xml")  # Word on the web writes document2.xml.
_NUMBERS = re.compile(r"[\d\s,;–—−-]*\d")
_ENTRY_STYLE = re.compile(r"bibliograph|reference(?!.*(?:head|title))")
MIN_FIELD_SHARE = 0.8  # If fields cite this share of the references, nothing else is taken for a marker.
MIN_TITLE_SIMILARITY = 90  # percent, between a cited work's title and the best part of a list's entry
MAX_COMPARISONS = 250_000  # of titles with entries. Beyond that, titles must match exactly.


def read_word(archive: ZipFile) -> dict[str, Any] | None:
    """Return the record's fields for a Word document, or None if the archive is none."""
    document = _part(archive, next(filter(_MAIN_PART.fullmatch, archive.namelist()), "word/document.xml"))
    if document is None:
        return None
    note_parts = (_part(archive, f"word/{kind}.xml") for kind in ("footnotes", "endnotes"))
    notes = {(n.tag, attribute(n, "id")): n for part in note_parts if part is not None for n in part}
    reader = BlockReader(_part(archive, "word/styles.xml"), notes)
    blocks = list(reader.blocks(document))
    if not blocks:
        raise UnreadableError("the Word document has no text; if it holds scans, make a PDF of it by OCR")
    check_size(sum(len(block.text) for block in blocks), MAX_PLAIN_BYTES)
    headings = read_headings(blocks)
    front = read_front(blocks, headings)
    sections, listed = _sections(blocks, headings, front.end)
    references = _link(sections, _entries(listed), reader)
    return {
        "title": reader.placeholders.plain(front.title),
        "authors": front.authors,
        "abstract": reader.placeholders.plain(front.abstract),
        "sections": sections,
        "references": references,
    }


def _part(archive: ZipFile, name: str) -> Element | None:
    content = read_member(archive, name, MAX_TEXT_BYTES)
    return None if content is None else parse_xml(content)


def _sections(
    blocks: list[Block], headings: dict[int, Heading], start: int
) -> tuple[list[Section], list[Block]]:
    """Return the sections from this block on, with their markers unlinked, and the list of references."""
    sections: list[Section] = []
    listed: list[Block] = []
    in_list = in_appendix = False
    for index, block in enumerate(blocks[start:], start):
        heading = headings.get(index)
        if heading and REFERENCES.fullmatch(heading.text):
            in_list = True
        elif block.in_bibliography or (_ENTRY_STYLE.search(block.style) and not heading):
            listed.append(block)
            in_list = in_list and not block.in_bibliography
        elif heading:
            in_list = False
            in_appendix = in_appendix or bool(heading.level == 1 and APPENDIX.match(heading.text))
            text, number, level = heading
            sections.append(Section(heading=text, number=number, level=level, appendix=in_appendix))
        elif in_list and not is_caption(block) and not has_placeholder(block.text):
            listed.append(block)
        elif not block.style.startswith("toc"):
            in_list = False  # Captions and tables often follow the list with no heading.
            if not sections:
                sections.append(Section(level=1))
            text = SUPERSCRIPT.sub(_keep_numeric_superscript, " ".join(block.text.split()))
            sections[-1].paragraphs.append(Paragraph(text=text, aside=block.aside or is_caption(block)))
    return sections, listed


def _keep_numeric_superscript(match: re.Match[str]) -> str:
    """Return a superscript with its tags if it may be a marker such as "3,5", or else as plain text."""
    content = match[0][1:-1]
    if not _NUMBERS.fullmatch(content.strip()):
        return content
    return SUPERSCRIPT_START + content.strip() + SUPERSCRIPT_END + content[len(content.rstrip()) :]


def _entries(blocks: list[Block]) -> list[Entry]:
    """Return the entries of the reference list, which has a paragraph for each."""
    if blocks and 2 * sum(block.listed for block in blocks) > len(
        blocks
    ):  # Word's numbers are not in the text.
        numbered = (block for block in blocks if block.listed)
        return [(str(number), bare(block)) for number, block in enumerate(numbered, 1)]
    lines = [" ".join(re.sub(f"[{SUPERSCRIPT_START}{SUPERSCRIPT_END}]", " ", b.text).split()) for b in blocks]
    # A list that was pasted from a PDF has a paragraph for each line, and most of those have no year.
    are_entries = 3 * sum(bool(re.search(r"(?:19|20)\d\d", line)) for line in lines) >= 2 * len(lines)
    # The paragraph after one that ends with the authors' year holds that entry's title.
    starts = [not re.search(r"^\D+\(\d{4}[a-z]?\)\.$", before) for before in ["", *lines[:-1]]]
    entries = split_entries(lines, Joiner(""), starts if are_entries else None)
    return [(label, text) for label, text in entries if label or len(text) >= MIN_ENTRY_CHARS]


def _link(sections: list[Section], entries: list[Entry], reader: BlockReader) -> list[Reference]:
    """Link the sections' markers, and return the references: the list's, and any others that fields cite."""
    references = [read_entry(text, f"b{index}") for index, (_, text) in enumerate(entries)]
    keys = _merge_cited_works(references, reader.works)
    labels = [label for label, _ in entries] + [None] * (len(references) - len(entries))
    has_typed_markers = not keys or len(keys) < MIN_FIELD_SHARE * len(references)
    texts = [paragraph.text for section in sections for paragraph in section.paragraphs]
    linked = iter(link_markers(texts, references, labels) if has_typed_markers else map(_unmarked, texts))
    for section in sections:
        paragraphs = []
        for paragraph in section.paragraphs:
            resolved = reader.placeholders.resolve(next(linked), keys)
            if resolved.cites or not paragraph.aside:
                paragraphs.append(resolved.model_copy(update={"aside": paragraph.aside}))
        section.paragraphs = paragraphs
    return references


def _unmarked(text: str) -> Paragraph:
    return Paragraph(text=text.replace(SUPERSCRIPT_START, "").replace(SUPERSCRIPT_END, ""))


def _merge_cited_works(references: list[Reference], works: dict[str, Reference]) -> dict[str, str]:
    """Put each cited work in the place of its entry, or else at the list's end, and return its new key."""
    unmatched = {index: normalize_text(reference.text or "") for index, reference in enumerate(references)}
    may_compare = len(works) * len(references) <= MAX_COMPARISONS
    keys = {}
    for work_key, work in works.items():
        index = _find_entry(work, unmatched, may_compare)
        if index is None:
            index = len(references)
            references.append(work)
        unmatched.pop(index, None)
        keys[work_key] = f"b{index}"
        entry = references[index]
        references[index] = work.model_copy(
            update={"key": f"b{index}", "text": entry.text, "suffix": entry.suffix}
        )
    return keys


def _find_entry(work: Reference, entries: dict[int, str], may_compare: bool) -> int | None:
    """Return the index of the entry that prints this work, given the entries' normalised texts, or None."""
    title = normalize_text(work.title)
    dated = {index: text for index, text in entries.items() if str(work.year or "") in text}
    found = [index for index, text in dated.items() if title and title in text]
    if not found and may_compare and title:
        found = [i for i, text in dated.items() if partial_ratio(title, text) >= MIN_TITLE_SIMILARITY]
    if not found and work.authors and work.volume and work.page:  # Some styles print no titles.
        signs = (surname(work.authors[0]), normalize_text(work.volume), normalize_text(work.page))
        found = [index for index, text in dated.items() if all(sign in text for sign in signs)]
    return min(found, key=lambda index: len(entries[index]), default=None)
