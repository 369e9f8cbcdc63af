"""Find a PDF's title among the blocks of text on its first pages.

The largest type is often a journal's name or a label such as "Research Article". So each block is scored by
its size, its words, the names beside it, and its likeness to the title in the file's properties.
"""

import math
import re
from dataclasses import replace
from itertools import groupby

from rapidfuzz import fuzz

from citelens.parsing.pdf.byline import people_in
from citelens.parsing.pdf.front_pages import Block, FrontPages, overlaps, split_into_blocks
from citelens.parsing.pdf.lines import Line, is_bold
from citelens.parsing.pdf.properties import Properties
from citelens.parsing.pdf.style import Style
from citelens.parsing.prose.numbering import ABSTRACT, INTRODUCTION, NUMBERED, STANDARD_HEADING
from citelens.parsing.prose.repair import SUPERSCRIPT, Joiner
from citelens.text.identifiers import DOI
from citelens.text.names import normalize_text
from citelens.text.titles import BANNER, without_banner

# This matches a whole text that names the kind of an article, such as "Original Research Paper".
_KIND = re.compile(
    r"(?i)(?:(?:original|research|review|regular|full|short|brief|rapid|invited|case|technical|special|data|mini"
    r"|clinical|scientific|study|systematic|open|access|articles?|papers?|reports?|communications?|letters?"
    r"|notes?|editorial|comment(?:ary)?|perspectives?|protocol|investigation|contribution|length|reviews"
    r"|accepted|manuscript|author|graphical|abstract|highlights|contents|in|press|preprint)\W*)+"
)
# This matches the start of a journal's or an institution's name, or a sign of a link or a citation.
_PUBLISHER = re.compile(
    r"(?i)^(?:the )?(?:\w+ ){0,2}(?:journal|proceedings|transactions|annals|bulletin) (?:of|on|for)\b"
    r"|^(?:\w+ ){0,2}(?:universi\w+|department|faculty|institute?)\b|journal$|\bhosted at\b"
    r"|publish(?:ing|ers)(?: company| group)?$|^(?:short|running) (?:title|head)|^key ?words"
    r"|www\.|https?:|@|©|\b(?:doi|issn)\b|\b(?:vol(?:ume|\.)?|no\.) ?\d|\d \(\d{4}\)|\bet al\b.*\d\d"
)
# This matches a manuscript's label "Title:", or the badge of open access, on the title's first line.
_LABEL = re.compile(r"^(?i:(?:full |article |manuscript )?title ?(?:page ?:?|:) *)|^OPEN (?=.*[a-z]{3})")
_COVER_SHEET = re.compile(
    r"(?i)repository|terms (?:of use|and conditions)|general rights|(?:electronic|pdf) file|researchgate"
    r"|open access archive|nutzungsbedingungen|jstor"
)
MAX_TITLE_LINES = 10
GOOD_SCORE = 4.0  # With a title of this score on one page, later pages are not searched.


def find_title(front: FrontPages, properties: Properties, style: Style) -> Block:
    """Return the lines of the title, or none if the first pages have no text."""
    best: Block = []
    best_score = -math.inf
    # A title on a later page must be clearly better, unless the first is a repository's cover sheet.
    has_cover_sheet = any(_COVER_SHEET.search(part.text) for part in front.parts[0])
    for page, cost in zip(range(len(front)), (0, 0.5, 1.5) if has_cover_sheet else (0, 3, 4), strict=False):
        for block in _candidates(front.lines(page), style):
            score = _score(block, front, properties, style) - cost
            if score > best_score:
                best, best_score = block, score
        if best_score >= GOOD_SCORE:
            break
    return _completed(best, front, properties) if best else []


def repeated_title(title: Block, front: FrontPages, style: Style) -> Block | None:
    """Return the title as a later page prints it again, which shows that the first is a cover sheet."""
    wanted = _letters(title)
    for page in range(title[0].page + 1, len(front)):
        if any(INTRODUCTION.fullmatch(part.text) for part in front.parts[page - 1]):
            break  # The paper has begun, and a section's heading may repeat much of its title.
        large = [part for part in front.parts[page] if part.size > 1.1 * style.size and len(part.text) > 10]
        if not any(normalize_text(part.text) in wanted for part in large):
            continue
        for block in _candidates(front.lines(page), style):
            likeness = fuzz.ratio(_letters(block), wanted) if block[0].size > 1.1 * style.size else 0
            if likeness > 92 or (likeness > 75 and _has_names_below(block, front)):
                return block
    return None


def title_text(title: Block, join: Joiner) -> str:
    """Return the title without a label before it, and without the marks of footnotes."""
    text = SUPERSCRIPT.sub("", join([line.text for line in title]))
    return _LABEL.sub("", text).rstrip("∗*†‡§¶☆★⋆✩ ")


def _worded(lines: list[Line]) -> list[Line]:
    """Return the lines without rules that are drawn with dots or underscores."""
    return [line for line in lines if any(map(str.isalnum, line.text))]


def _below(block: Block, front: FrontPages) -> list[Line]:
    lines = front.lines(block[0].page)
    return _worded([line for line in lines if line.y > block[-1].y + 3 and overlaps(line, block[0])][:8])


def _letters(block: Block) -> str:
    return normalize_text("".join(line.text for line in block))


def _candidates(lines: list[Line], style: Style) -> list[Block]:
    """Return the blocks that may be a title. In a manuscript, only its weight may part it from the names."""
    spacing = max(1.8, 1.15 * style.leading / style.size)
    lines = [line for line in _worded(lines) if line.size > 0.9 * style.size or not line.size]
    candidates = []
    for block in split_into_blocks(_with_rows_merged(lines, style), spacing):
        is_large = block[0].size > 1.3 * style.size
        while len(block) > 1 and _is_label(block[0].text):
            del block[0]
        runs = [block] if is_large else [list(run) for _, run in groupby(block, _has_bold)]
        candidates += [part for run in runs for part in _split_at_names(run, is_large)]
    return [block for block in candidates if len(block) <= MAX_TITLE_LINES and len(_letters(block)) > 3]


def _has_bold(line: Line) -> bool:
    return is_bold(line.font) or is_bold(line.first_font)


def _with_rows_merged(lines: list[Line], style: Style) -> list[Line]:
    """Merge large text that only a wide space divides, as in a justified title."""
    merged: list[Line] = []
    for line in lines:
        last = merged[-1] if merged else line
        is_beside = abs(line.y - last.y) < 2 and 0 < line.left - last.right < 1.5 * line.size
        if is_beside and line.size > 1.25 * style.size and abs(line.size - last.size) < 0.5:
            text = f"{last.text} {line.text}"
            merged[-1] = replace(last, text=text, right=line.right)
        else:
            merged.append(line)
    return merged


def _is_label(text: str) -> bool:
    """Return whether a line is a note such as "Case Report" above a title, and not its first words."""
    last_word = text.split()[-1].lower().rstrip(":s")
    names_kind = last_word in ("article", "paper", "report", "review", "communication") and " " in text
    is_citation = DOI.search(text) or re.search(r"\bet al\b.*\d[-–]\d+$", text)
    return bool(BANNER.match(text) or is_citation or (names_kind and _KIND.fullmatch(text)))


def _split_at_names(block: Block, is_large: bool) -> list[Block]:
    """Split a block before a line of names. Words in title case pass for names, so more signs are needed."""
    for index, line in enumerate(block[1:], 1):
        above = block[index - 1]
        changes_font = not {line.font, line.first_font} & {above.font, above.first_font}
        has_marks = bool(re.search(r"[*∗†\ue001].|[a-z]\d,|\b[A-Z]\. ", line.text))
        n_names = len(people_in(line.text, set()))
        if is_large:
            is_byline = n_names > 1 and has_marks and (changes_font or line.size < above.size - 0.3)
        else:
            is_byline = n_names > 1 or (n_names == 1 and (has_marks or changes_font))
        if is_byline:
            return [block[:index], block[index:]]
    return [block]


def _score(block: Block, front: FrontPages, properties: Properties, style: Style) -> float:
    """Score how much the block looks like a title. A usual title scores above 4, and other text below 2."""
    first = block[0]
    text = without_banner(" ".join(line.text for line in block))
    n_words = len(re.findall(r"[^\W\d]{2,}", text)) or 1
    size = max(line.size for line in block) or style.size
    score = 4 * math.log2(min(size / style.size, 2.2)) + 0.7 * is_bold(first.font) + 0.5 * text.isupper()
    score += {1: -2.5, 2: -0.7, 3: 0.5}.get(n_words, 1.5 if n_words < 35 else -1.5)
    score -= first.y / 300
    stated = normalize_text(properties.title)
    if len(stated) > 12 and fuzz.ratio(_letters(block), stated) > 80:
        score += 4
    if _LABEL.match(text):
        score += 2
    if score < 0:  # The remaining tests are slow, and could not make this a title.
        return score - 4
    is_heading = ABSTRACT.fullmatch(text) or STANDARD_HEADING.fullmatch(NUMBERED.sub("", text, 1))
    if _KIND.fullmatch(text) or BANNER.match(text) or is_heading:
        score -= 6
    if _PUBLISHER.search(text) or _is_journal_name(block, front, properties):
        score -= 4
    if people_in(text, front.common_words):
        score -= 1.5
    if text[0].islower() or (text.endswith(".") and not text.isupper()) or first.lead.endswith(": "):
        score -= 1.5
    return score + 1.5 * _has_names_below(block, front)


def _has_names_below(block: Block, front: FrontPages) -> bool:
    size = max(line.size for line in block)
    lines = [line for line in _below(block, front)[:2] if line.size <= size]
    return any(people_in(line.text, front.common_words) for line in lines)


def _is_journal_name(block: Block, front: FrontPages, properties: Properties) -> bool:
    """Return whether the block's text is also printed before a year or a volume, or in a link."""
    name = _letters(block)
    if len(name) > 60:
        return False
    if name == normalize_text(properties.venue):
        return True
    cited = (line.text for line in front.lines(block[0].page) if re.search(r"(?:19|20)\d\d|www\.", line.text))
    return any(re.search(rf"{name}(?:vol|\d|com|org)", normalize_text(text)) for text in cited)


def _completed(title: Block, front: FrontPages, properties: Properties) -> Block:
    """Return the title with the lines that its block lacks, or without a label.

    The title in the file's properties settles that, if the lines can be made to match it.
    """
    stated = normalize_text(properties.title)
    below = _below(title, front)
    options = [title, title[1:], *(title + below[:count] for count in (1, 2, 3))]
    best = max(options, key=lambda block: fuzz.ratio(_letters(block), stated))
    if stated and fuzz.ratio(_letters(best), stated) > 96:
        return best
    if below and _is_widely_spaced_line(below[0], title[-1], front):
        return [*title, below[0]]
    if title[-1].text.endswith(":") and below and not people_in(below[0].text, front.common_words):
        return title + split_into_blocks(below[:3], 1.8)[0]
    return title


def _is_widely_spaced_line(line: Line, above: Line, front: FrontPages) -> bool:
    """Return whether a line goes on with a double-spaced title, whose last line so far is long."""
    has_type = line.font == above.font and abs(line.size - above.size) < 0.1
    has_place = line.y - above.y < 2.6 * line.size and len(above.text) > max(45, len(line.text))
    has_case = line.text.isupper() == above.text.isupper()
    is_heading = ABSTRACT.match(line.text) or INTRODUCTION.fullmatch(line.text)
    is_other = is_heading or _PUBLISHER.search(line.text) or people_in(line.text, front.common_words)
    return has_type and has_place and has_case and not is_other
