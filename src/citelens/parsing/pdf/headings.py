"""Find the headings among a PDF's lines."""

import re
from collections import Counter
from typing import NamedTuple

from citelens.parsing.pdf.front import AFTER_ABSTRACT
from citelens.parsing.pdf.lines import Line, is_bold
from citelens.parsing.pdf.prose import CAPTION
from citelens.parsing.pdf.style import Style, is_centred, is_full
from citelens.parsing.prose.numbering import APPENDIX, NUMBERED, USUAL, Candidate, count_upwards

_STATEMENT = re.compile(r"(?i)(?:theorem|lemma|proof|definition|proposition|corollary|example|remark|step)\b")


class Heading(NamedTuple):
    words: list[str]  # by line
    number: str | None
    level: int
    n_lines: int
    runs_on: str = ""  # text that follows on the heading's own line


def find_headings(lines: list[Line], style: Style, appendix: bool = False) -> dict[int, Heading]:
    numbered, candidates, plain = {}, [], []
    for index, line in enumerate(lines):
        above = lines[index - 1] if index else None
        loose = above and is_bold(line.font) and (not is_full(above) or style.is_small(above))
        apart = not above or style.stands_apart(line) or loose
        if not apart or line.size < 0.78 * style.size or CAPTION.match(line.text):
            continue
        if (match := NUMBERED.match(line.text)) and (weight := _weight(lines, index, match.end(), style)):
            numbered[index] = match
            candidates.append(Candidate(index, match[1], weight))
        elif _could_head(lines, index, style):
            plain.append(index)
    levels = count_upwards(candidates, lettered=appendix)
    if not appendix:  # appendices may come before the references
        last = max(levels, default=len(lines))
        late = [c for c in candidates if c.place > last and c.weight >= 3]
        levels |= count_upwards(late, lettered=True)
    headings = {
        i: _read(lines, i, numbered[i].end(), style, numbered[i][1], level) for i, level in levels.items()
    }
    return _with_unnumbered(headings, plain, lines, style)


def _with_unnumbered(
    numbered: dict[int, Heading], plain: list[int], lines: list[Line], style: Style
) -> dict[int, Heading]:
    """An unnumbered heading is top-level if it is set like the top-level ones that are known."""
    tops = [index for index, heading in numbered.items() if heading.level == 1]
    looks = Counter(_look(lines[i]) for i in tops or plain if tops or USUAL.fullmatch(lines[i].text))
    top_look = looks.most_common(1)[0][0] if looks else max((_look(lines[i]) for i in plain), default=None)
    first, last = min(numbered, default=-1), max(numbered, default=-1)
    headings: dict[int, Heading] = {}
    depth = free = 0
    for index in sorted([*numbered, *plain]):
        line = lines[index]
        if index in numbered:
            headings[index], depth = numbered[index], numbered[index].level
        elif index >= free:
            usual = USUAL.fullmatch(line.text) and style.emphasis(line) == 2
            if first < index < last:
                is_top = bool(usual) and _look(line) == top_look
            else:
                large = top_look and line.size > top_look[0] - 1.5
                is_top = bool(
                    (usual and (numbered or large)) or _look(line) == top_look or APPENDIX.match(line.text)
                )
            depth = 1 if is_top else depth
            headings[index] = _read(lines, index, 0, style, None, 1 if is_top else max(1, depth) + 1)
        else:
            continue
        free = index + headings[index].n_lines
    return headings


def _look(line: Line) -> tuple[int, bool, bool]:
    return round(line.size), is_bold(line.font), line.text.isupper()


def _is_wordy(text: str) -> bool:
    return sum(map(str.isalpha, text)) >= max(2, 0.65 * len(text.replace(" ", ""))) and "=" not in text


def _weight(lines: list[Line], index: int, start: int, style: Style) -> float:
    line = lines[index]
    words, emphasis = line.text[start:], style.emphasis(line)
    if not _is_wordy(words) or (words[0].islower() and emphasis < 2):
        return 0
    placed = line.left < line.margin + 25 or is_centred(line)
    runs_on = is_full(line) and ". " in words
    if emphasis == 2 and (not style.is_small(line) or words.isupper()):
        weight = 3 - 1.5 * runs_on + (line.size > style.size + style.tolerance)
    elif style.is_small(line):
        return 0.5 * (emphasis == 2)
    elif is_full(line) and not emphasis:
        runs_in = line.first_font != style.font and "." in line.text[: start - 2]
        weight = 1.5 if runs_in else 1.2 * all(word[0].isupper() for word in words.split() if len(word) > 4)
    else:
        spaced = index + 1 < len(lines) and style.stands_apart(lines[index + 1])
        weight = (0.6 + emphasis + spaced) * (not words.endswith((".", ",", ";")) or emphasis)
    return weight and (weight + bool(USUAL.match(words))) * (1 if placed else 0.4)


def _could_head(lines: list[Line], index: int, style: Style) -> bool:
    """A line of its own in heavier type, with running text soon after it."""
    line, text = lines[index], lines[index].text
    emphasis = style.emphasis(line)
    if (
        not text[0].isupper()
        or len(text) > 90
        or not (emphasis or len(text) < 30)
        or AFTER_ABSTRACT.match(text)
    ):
        return False
    if (USUAL.fullmatch(text.rstrip(".:")) or APPENDIX.match(text)) and not is_full(line):
        return bool(emphasis or style.stands_apart(line)) and _text_follows(lines, index, style)
    if emphasis < 2 or (style.is_small(line) and not text.isupper()) or text.endswith((".", ",")):
        return False
    whole = is_bold(line.first_font) == is_bold(line.font) and (
        not is_full(line) or line.size > style.size + 0.5
    )
    placed = abs(line.left - line.margin) < 4 or is_centred(line)
    return (
        whole
        and placed
        and _is_wordy(text)
        and not _STATEMENT.match(text)
        and _text_follows(lines, index, style)
    )


def _text_follows(lines: list[Line], index: int, style: Style) -> bool:
    following = lines[index + 1 : index + 4]
    return any(is_full(line) and line.size > 0.8 * style.size and _is_wordy(line.text) for line in following)


def _read(lines: list[Line], index: int, start: int, style: Style, number: str | None, level: int) -> Heading:
    line = lines[index]
    words = [line.text[start:]]
    stop = re.search(r"(?<=\w\w)[.:] (?=[A-Z])", words[0]) if is_full(line) else None
    if stop and line.size < style.size + 0.5 and (stop[0][0] == "." or not style.emphasis(line)):
        return Heading([words[0][: stop.start()]], number, level, 1, words[0][stop.end() :])
    for below in lines[index + 1 : index + 3] if style.emphasis(line) else ():
        alike = (below.font, _look(below)) == (line.font, _look(line)) and below.gap < 1.45 * line.size
        if not alike or NUMBERED.match(below.text) or is_bold(below.first_font) != is_bold(below.font):
            break
        words.append(below.text)
    return Heading([*words[:-1], words[-1].rstrip(".:")], number, level, len(words))
