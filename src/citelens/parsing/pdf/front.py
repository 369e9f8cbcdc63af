"""Read the title, authors and abstract from the first pages of a PDF, by their position and type.

Sizes and distances are in points, and a line's `y` counts down from the top of its page. `style` describes
the paper's body text, and `join` joins lines and removes the hyphens at their ends. Superscripts, such as the
marks of affiliations, are tagged in the lines' text, and `SUPERSCRIPT` matches them.
"""

import re
from typing import Any

from citelens.parsing.pdf.lines import Line, is_bold
from citelens.parsing.pdf.prose import is_caption, split_blocks
from citelens.parsing.pdf.style import Style
from citelens.parsing.prose.repair import SUPERSCRIPT, Joiner

# This matches the abstract's heading, such as "Abstract—", "A B S T R A C T", or "Summary" alone on a line.
_ABSTRACT = re.compile(
    r"^(?:A ?b ?s ?t ?r ?a ?c ?t(?![a-z])|A ?B ?S ?T ?R ?A ?C ?T(?![A-Z])|Summary$|SUMMARY$)[ .:—–-]*"
)
# This matches the start of a list that follows the abstract, such as "Keywords" or "Index Terms".
AFTER_ABSTRACT = re.compile(r"(?i)key ?words|index terms|categories and subject|ccs concepts|general terms")
# This matches two or more capitalised words or particles in a row, such as "Ada B. van Okoro".
_NAME = re.compile(
    r"(?:[^\W\d_a-z][\w.'’-]*|v[ao]n|de[nrl]?|d[ai])(?: (?:[^\W\d_a-z][\w.'’-]*|v[ao]n|de[nrl]?|d[ai]))+"
)
# This matches what stands between names, such as an affiliation's digit or Greek letter, or "Senior Member".
_NOT_NAME = re.compile(r"[\dα-ω]| AND |(?:Student |Senior )?Member|Fellow")
# This matches a sign of an affiliation or address, such as "University", an "@" or a postal code.
_AFFILIATION = re.compile(
    r"(?i)@|univ|institu|depart|dept|school|college|lab(?:s|orat\w+)?\b|cent(?:er|re)|research|scien|comput"
    r"|\binc\b|corporat|academy|faculty|group|technolog|engineer|language|\bUSA\b|\d{3}|submission"
)
# This finds the id and version in "arXiv:2004.07180v2 [cs.CL]".
_ARXIV_WATERMARK = re.compile(r"arXiv:(\S+?)v(\d+) +\[")


def read_arxiv_watermark(page: list[Line]) -> dict[str, Any]:
    """Return the id and version that arXiv prints down the first page's margin, or an empty dict."""
    found = _ARXIV_WATERMARK.search(" ".join(line.text for line in page if not line.upright))
    return {"arxiv": found[1], "version": int(found[2])} if found else {}


def find_title(page: list[Line]) -> list[Line]:
    """Return the lines of the title, which is the first text in the largest type near the top of the page."""
    top_lines = sorted(page, key=lambda line: (round(line.y / 3), line.left))[:20]
    with_words = [line for line in top_lines if sum(map(str.isalpha, line.text)) > 5]
    if not with_words:
        return []
    largest = max(line.size for line in with_words)
    # Text in capitals may be in small capitals, whose sizes differ more.
    first = next(
        line for line in with_words if line.size >= (0.78 if line.text.isupper() else 0.93) * largest
    )
    title = [line for line in top_lines if abs(line.y - first.y) < 3]
    for line in top_lines[top_lines.index(title[-1]) + 1 :]:
        size_tolerance = (0.22 if line.text.isupper() and first.text.isupper() else 0.1) * largest
        is_close = line.y - title[-1].y < 1.75 * (largest or 12)
        if is_close and abs(line.size - first.size) <= size_tolerance:
            title.append(line)
    return title


def below_authors(lines: list[Line], title: list[Line]) -> tuple[list[Line], bool]:
    """Return the lines from the abstract's heading on, and whether there is such a heading.

    If there is none, all the lines below the title are returned.
    """
    top = title[-1].y + 1 if title else 0
    lines = [line for line in lines if line.page or line.y > top]
    for index, heading in enumerate(lines):
        if heading.page < 2 and _ABSTRACT.match(heading.text):
            # Authors over the second column come after the abstract in reading order.
            return [line for line in lines[index:] if line.page or line.y > heading.y - 20], True
    return lines, False


def read_front(
    lines: list[Line], page: list[Line], title: list[Line], style: Style, join: Joiner
) -> tuple[dict[str, Any], list[Line]]:
    """Return the title, authors and abstract as a dict, and those of the lines that follow the abstract.

    `lines` are those before the first section's heading, and `page` is the whole first page.
    """
    start = _abstract_start(lines, style)
    abstract, n_lines = _collect_abstract(lines[start:], style)
    if len(abstract) > 30 and not _ABSTRACT.match(abstract[0].text):  # The paper opens with its body.
        abstract = []
        n_lines = 0
    authors_top = title[-1].y + 1 if title else 0
    starts_on_first_page = lines and lines[start].page == 0
    authors_bottom = lines[start].y - 1 if starts_on_first_page else authors_top + 150
    fields = {
        "title": SUPERSCRIPT.sub("", join([line.text for line in title])).rstrip("∗*†‡ "),
        "authors": _authors([line for line in page if authors_top < line.y < authors_bottom]),
        "abstract": _abstract_text(abstract, join),
    }
    return fields, lines[start + n_lines :]


def _abstract_start(lines: list[Line], style: Style) -> int:
    """Return the index of the abstract's heading, or else of the first real paragraph or the last line."""
    for index, line in enumerate(lines):
        if _ABSTRACT.match(line.text):
            return index
    for block in split_blocks(lines, style):
        n_lowercase_words = sum(len(re.findall(" [a-z]", line.text)) for line in block)
        if n_lowercase_words > 25:
            return lines.index(block[0])
    return lines.index(lines[-1]) if lines else 0


def _collect_abstract(lines: list[Line], style: Style) -> tuple[list[Line], int]:
    """Return the abstract that these lines begin with, and how many lines it spans, with any captions."""
    abstract: list[Line] = []
    n_lines = 0
    for block in split_blocks(lines, style):
        # The first blocks, such as the heading, are taken whatever their type.
        belongs = True
        if len(abstract) >= 2:
            first, previous = block[0], abstract[-1]
            belongs = first.font == previous.font and round(first.size) == round(previous.size)
            is_next_paragraph = belongs and first.gap < 2 * style.leading and len(abstract) < 25
            if previous.text.endswith(".") and not is_next_paragraph:
                break
        n_lines += len(block)
        if belongs and not is_caption(block):
            abstract += block
    return abstract, n_lines


def _abstract_text(abstract: list[Line], join: Joiner) -> str:
    """Join the abstract's lines, without its heading, its superscripts, and any keywords after it."""
    texts = []
    for index, line in enumerate(abstract):
        text = _ABSTRACT.sub("", line.text) if index == 0 else line.text
        if AFTER_ABSTRACT.match(text):
            break
        if text:
            texts.append(text)
    return SUPERSCRIPT.sub("", join(texts))


def _authors(lines: list[Line]) -> list[str]:
    """Return the distinct names in the lines between the title and the abstract.

    Names are set in the same type as the first line under the title. Affiliations are in another type, or
    hold a word such as "University".
    """
    lines = [line for line in lines if len(line.text) > 4]
    if not lines:
        return []
    lines.sort(key=lambda line: (round(line.y / 4), line.left))
    first = max(lines[:2], key=lambda line: round(line.size))
    names = []
    for line in lines:
        same_type = line.first_font == first.first_font and (
            is_bold(line.first_font) or abs(line.size - first.size) < 1
        )
        if same_type and not _AFFILIATION.search(line.text):
            without_marks = _NOT_NAME.sub(",", SUPERSCRIPT.sub(",", line.text))
            for run in _NAME.findall(without_marks):
                names += _split_adjacent_names(run.split())
    return list(dict.fromkeys(names))


def _split_adjacent_names(words: list[str]) -> list[str]:
    """Split names that have only a space between them, such as "Ada B. Okoro Bo van Lind".

    A name ends with the first full word after its first word. A word that is left over joins the last name.
    """
    names: list[list[str]] = [[]]
    for word in words:
        if len(names[-1]) > 1:
            last = names[-1][-1]
            if len(last) > 1 and not last.endswith(".") and not last.islower():
                names.append([])
        names[-1].append(word)
    if len(names) > 1 and len(names[-1]) == 1:
        names[-2:] = [names[-2] + names[-1]]
    return [" ".join(name) for name in names]
