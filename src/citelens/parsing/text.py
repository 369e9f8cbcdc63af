"""Read a paper in plain text into the fields of a paper record: title, abstract, sections and references.

The text is either wrapped, with lines as on the printed page, or unwrapped, with a sentence or a paragraph to
a line. Throughout, `width` is the length of a full line of wrapped text in characters, and None for unwrapped
text. `join` joins lines and removes the hyphens at their ends. A `Draft` collects sections and reference
entries, and links the citation markers at the end.
"""

import re
from itertools import takewhile
from statistics import median
from typing import Any

from citelens.parsing.prose.bibliography import split_entries
from citelens.parsing.prose.draft import Draft
from citelens.parsing.prose.numbering import APPENDIX, REFERENCES
from citelens.parsing.prose.repair import Joiner, repair
from citelens.parsing.text_headings import find_headings, split_heading

WRAPPED_WIDTH = 130  # A text is wrapped if nine lines in ten have fewer characters than this.
MAX_TITLE_CHARS = 200  # A longer first line is a paragraph.
MAX_IMPRINT_CHARS = 1000  # Only this much of a line is searched for an imprint or a page footer.
# This matches the heading in "... future work. References A. Okoro", also when OCR has read an e as a c. It
# does not match a sentence such as "References to earlier work".
_RUN_IN_REFERENCES = re.compile(r"\b(?:R(?i:ef[ec]r[ec]nc[ec]s)|B(?i:ibliography))\b[ :.]*+(?![a-z]{2,} )")
# This matches the abstract's heading with its punctuation, such as "Abstract. ".
_ABSTRACT = re.compile(r"\b(?:Abstract|ABSTRACT)\b[ .:—–-]*")
# This matches a publisher's line above the title, such as "Proceedings of ACL" or "Sofia, August 4-9 2013".
_IMPRINT = re.compile(
    r"Proceedings of|©|, pages \d|\bpp\. ?\d|^arXiv:|\b(?:19|20)\d\d\b.*Association"
    r"|^[A-Z][\w ]+, (?:[\w–-]+ )+(?:19|20)\d\d\b"
)
# This matches a page footer, such as "Proceedings of ACL, pages 1-9" or "©2013 Association for ...".
_FOOTER = re.compile(r"Proceedings of .*, pages \d|.*©.*Association")
_YEAR = re.compile(r"\b(?:19|20)\d\d[a-z]?\b")


def read_text(text: str) -> dict[str, Any]:
    """Return the title, abstract, sections and references of a paper in plain text."""
    text = repair("\n".join(text.splitlines())).replace("\\[", "[").replace("\\]", "]")
    # A line that holds only digits is a page number.
    lines = [" ".join(line.split()) for line in text.split("\n") if not line.strip().isdigit()]
    lengths = sorted(len(line) for line in lines if line) or [0]
    is_wrapped = lengths[len(lengths) * 9 // 10] < WRAPPED_WIDTH
    width = median(lengths[len(lengths) // 2 :]) if is_wrapped else None
    body, reference_lines, appendices = _cut_references(lines)
    join = Joiner(text)
    draft = Draft()
    draft.entries = split_entries([line for line in reference_lines if line], join)
    front_lines = _add_sections(draft, body, width, join, appendix=False)
    _add_sections(draft, appendices, width, join, appendix=True)
    return _front_matter(front_lines, draft, join) | draft.fields()


def _cut_references(lines: list[str]) -> tuple[list[str], list[str], list[str]]:
    """Split the lines into the body, the reference list, and the appendices after it."""
    # "References" may also head a table or a later page of the list. So each place is scored by the years
    # that follow it, and the first of the best is taken.
    best_score = 0.0
    best_cut = None
    for index, line in enumerate(lines):
        if len(line) < 40 and REFERENCES.fullmatch(line):
            before = after = ""
            weight = 3
        elif run_in := _RUN_IN_REFERENCES.search(line):
            before, after = line[: run_in.start()], line[run_in.end() :]
            weight = 1
        else:
            continue
        n_years = len(_YEAR.findall(" ".join([after, *lines[index + 1 : index + 40]])))
        score = weight * min(5, 0.1 + n_years)
        if index <= len(lines) / 3:  # A reference list seldom begins so early.
            score *= 0.2
        if score > best_score:
            best_score = score
            best_cut = (index, before, after)
    if best_cut is None:
        return lines, [], []
    index, before, after = best_cut
    body = [*lines[:index], before]
    rest = [after, *lines[index + 1 :]]
    for end, line in enumerate(rest):
        if line[:1].isupper() and APPENDIX.match(line):
            return body, rest[:end], rest[end:]
    return body, rest, []


def _add_sections(
    draft: Draft, lines: list[str], width: float | None, join: Joiner, appendix: bool
) -> list[str]:
    """Add the sections in these lines to the draft, and return the lines before the first heading."""
    headings = find_headings(lines, width, appendix)
    index = first = min(headings, default=len(lines))
    paragraph: list[str] = []
    while index < len(lines):
        line = lines[index]
        n_lines = 1
        if index in headings:
            number, start, level = headings[index]
            _flush_paragraph(draft, paragraph, join)
            heading, line, n_lines = split_heading(lines, index, start, width)
            appendix = appendix or bool(APPENDIX.match(heading))
            draft.open_section(heading, number, level, appendix)
        is_footer = width and _FOOTER.match(line, 0, MAX_IMPRINT_CHARS)
        if line and not is_footer:
            paragraph.append(line)
        ends_sentence = line.endswith((".", "?", "!")) and not line.endswith(("al.", "e.g.", "i.e."))
        # A wrapped paragraph ends in a short line. In unwrapped text, a long line is a whole paragraph.
        may_end_paragraph = len(line) < 0.8 * width if width else len(line) > 400
        if not line or (ends_sentence and may_end_paragraph):
            _flush_paragraph(draft, paragraph, join)
        index += n_lines
    _flush_paragraph(draft, paragraph, join)
    return lines[:first]


def _flush_paragraph(draft: Draft, paragraph: list[str], join: Joiner) -> None:
    """Add the collected lines to the draft as one paragraph, and empty the list."""
    if paragraph:
        draft.add_paragraph(join(paragraph))
        paragraph.clear()


def _front_matter(lines: list[str], draft: Draft, join: Joiner) -> dict[str, Any]:
    """Return the title and abstract in the lines before the first heading, adding the rest to the draft.

    Plain text does not show where a title ends, so the title is the first line that is no imprint. A metadata
    table can give the real one.
    """
    lines = [line for line in lines if line]
    above = takewhile(lambda line: not _ABSTRACT.search(line), lines)
    title = next((line for line in above if not _IMPRINT.search(line, 0, MAX_IMPRINT_CHARS)), "")
    if len(title) >= MAX_TITLE_CHARS:
        title = ""
    text = join(lines)
    abstract_heading = _ABSTRACT.search(text, 0, 3000)
    rest = text[abstract_heading.end() :] if abstract_heading else text.removeprefix(title).strip()
    # Where the first heading was missed, the front matter runs on into the body.
    cut = len(rest) if len(rest) < 2500 else rest.rfind(". ", 0, 1200) + 1
    if abstract_heading:
        abstract, opening = rest[:cut], rest[cut:].strip()
    else:
        abstract, opening = "", rest
    if opening and (len(opening) > 600 or not draft.sections):
        draft.open_section("", None, 1, False)
        draft.add_paragraph(opening)
        draft.sections.insert(0, draft.sections.pop())
    return {"title": title, "abstract": abstract}
