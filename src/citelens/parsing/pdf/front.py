"""The first page: title, authors and abstract."""

import re
from typing import Any

from citelens.parsing.pdf.lines import Line, is_bold
from citelens.parsing.pdf.prose import blocks, is_caption
from citelens.parsing.pdf.style import Style
from citelens.parsing.prose.repair import SUPERSCRIPT, Joiner

_ABSTRACT = re.compile(
    r"^(?:A ?b ?s ?t ?r ?a ?c ?t(?![a-z])|A ?B ?S ?T ?R ?A ?C ?T(?![A-Z])|Summary$|SUMMARY$)[ .:—–-]*"
)
AFTER_ABSTRACT = re.compile(r"(?i)key ?words|index terms|categories and subject|ccs concepts|general terms")
_NAME = re.compile(
    r"(?:[^\W\d_a-z][\w.'’-]*|v[ao]n|de[nrl]?|d[ai])(?: (?:[^\W\d_a-z][\w.'’-]*|v[ao]n|de[nrl]?|d[ai]))+"
)
_NOT_NAME = re.compile(r"[\dα-ω]| AND |(?:Student |Senior )?Member|Fellow")
_PLACE = re.compile(
    r"(?i)@|univ|institu|depart|dept|school|college|lab(?:s|orat\w+)?\b|cent(?:er|re)|research|scien|comput"
    r"|\binc\b|corporat|academy|faculty|group|technolog|engineer|language|\bUSA\b|\d{3}|submission"
)
_ARXIV_STAMP = re.compile(r"arXiv:(\S+?)v(\d+) +\[")


def read_stamp(page: list[Line]) -> dict[str, Any]:
    """arXiv prints the id and the version down the margin."""
    found = _ARXIV_STAMP.search(" ".join(line.text for line in page if not line.upright))
    return {"arxiv": found[1], "version": int(found[2])} if found else {}


def find_title(page: list[Line]) -> list[Line]:
    """The largest type near the top."""
    top = sorted(page, key=lambda line: (round(line.y / 3), line.left))[:20]
    worded = [line for line in top if sum(map(str.isalpha, line.text)) > 5]
    if not worded:
        return []
    largest = max(line.size for line in worded)
    first = next(line for line in worded if line.size >= (0.78 if line.text.isupper() else 0.93) * largest)
    title = [line for line in top if abs(line.y - first.y) < 3]
    for line in top[top.index(title[-1]) + 1 :]:
        spread = (0.22 if line.text.isupper() and first.text.isupper() else 0.1) * largest  # small capitals
        if line.y - title[-1].y < 1.75 * (largest or 12) and abs(line.size - first.size) <= spread:
            title.append(line)
    return title


def below_authors(lines: list[Line], title: list[Line]) -> tuple[list[Line], bool]:
    """The lines from the abstract's heading on and True or, if it has none, those under the title."""
    top = title[-1].y + 1 if title else 0
    lines = [line for line in lines if line.page or line.y > top]
    for index, marked in enumerate(lines):
        if marked.page < 2 and _ABSTRACT.match(marked.text):
            # Authors over the second column come after the abstract in reading order.
            return [line for line in lines[index:] if line.page or line.y > marked.y - 20], True
    return lines, False


def read_front(
    lines: list[Line], page: list[Line], title: list[Line], style: Style, join: Joiner
) -> tuple[dict[str, Any], list[Line]]:
    """Read the lines before the first heading, and return those that belong to the body."""
    marked = next((i for i, line in enumerate(lines) if _ABSTRACT.match(line.text)), None)
    if marked is None:  # then it is the first real paragraph
        long = (b for b in blocks(lines, style) if sum(len(re.findall(" [a-z]", x.text)) for x in b) > 25)
        marked = lines.index(next(long, lines[-1:])[0]) if lines else 0
    abstract: list[Line] = []
    end = marked
    for block in blocks(lines[marked:], style):
        unfinished = (abstract and not abstract[-1].text.endswith(".")) or len(abstract) < 2
        alike = abstract and (block[0].font, round(block[0].size)) == (
            abstract[-1].font,
            round(abstract[-1].size),
        )
        if not unfinished and not (alike and block[0].gap < 2 * style.leading and len(abstract) < 25):
            break
        end += len(block)
        if not is_caption(block) and (len(abstract) < 2 or alike):
            abstract += block
    under_title = title[-1].y + 1 if title else 0
    above_text = lines[marked].y - 1 if lines and not lines[marked].page else under_title + 150
    if len(abstract) > 30 and not _ABSTRACT.match(abstract[0].text):  # the paper opens with its body
        abstract, end = [], marked
    texts = list(
        filter(
            None, (_ABSTRACT.sub("", line.text) if line is abstract[0] else line.text for line in abstract)
        )
    )
    texts = texts[: next((i for i, text in enumerate(texts) if AFTER_ABSTRACT.match(text)), len(texts))]
    fields = {
        "title": SUPERSCRIPT.sub("", join([line.text for line in title])).rstrip("∗*†‡ "),
        "authors": _authors([line for line in page if under_title < line.y < above_text]),
        "abstract": SUPERSCRIPT.sub("", join(texts)),
    }
    return fields, lines[end:]


def _authors(lines: list[Line]) -> list[str]:
    """Names are in the type of the first line under the title. Affiliations are in another, or say so."""
    lines = sorted(
        (line for line in lines if len(line.text) > 4), key=lambda line: (round(line.y / 4), line.left)
    )
    model = max(lines[:2], key=lambda line: round(line.size), default=None)
    names = []
    for line in lines:
        alike = (
            model
            and line.first_font == model.first_font
            and (is_bold(line.first_font) or abs(line.size - model.size) < 1)
        )
        if alike and not _PLACE.search(line.text):
            for run in _NAME.findall(_NOT_NAME.sub(",", SUPERSCRIPT.sub(",", line.text))):
                names += _separate(run.split())
    return list(dict.fromkeys(names))


def _separate(words: list[str]) -> list[str]:
    """Names set side by side with only space between them end at the first full word after their first."""
    names: list[list[str]] = [[]]
    for word in words:
        last = names[-1][-1] if len(names[-1]) > 1 else "."
        if len(last) > 1 and not last.endswith(".") and not last.islower():
            names.append([])
        names[-1].append(word)
    if len(names) > 1 and len(names[-1]) == 1:
        names[-2:] = [names[-2] + names[-1]]
    return [" ".join(name) for name in names]
