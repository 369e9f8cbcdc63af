"""Plain text: lines as on the page, or one sentence or paragraph to a line, with headings that may run on."""

import re
from itertools import takewhile
from statistics import median
from typing import Any

from citelens.parsing.prose.bibliography import split_entries
from citelens.parsing.prose.draft import Draft
from citelens.parsing.prose.numbering import APPENDIX, NUMBERED, REFERENCES, USUAL, Candidate, count_upwards
from citelens.parsing.prose.repair import Joiner, repair

WRAPPED_WIDTH = 130
MAX_TITLE_CHARS = 200
MAX_IMPRINT_CHARS = 1000  # of a line that are searched for an imprint or a page's foot
_RUN_IN_REFERENCES = re.compile(r"\b(?:R(?i:ef[ec]r[ec]nc[ec]s)|B(?i:ibliography))\b[ :.]*+(?![a-z]{2,} )")
_ABSTRACT = re.compile(r"\b(?:Abstract|ABSTRACT)\b[ .:—–-]*")
_IMPRINT = re.compile(
    r"Proceedings of|©|, pages \d|\bpp\. ?\d|^arXiv:|\b(?:19|20)\d\d\b.*Association"
    r"|^[A-Z][\w ]+, (?:[\w–-]+ )+(?:19|20)\d\d\b"
)
_FOOT = re.compile(r"Proceedings of .*, pages \d|.*©.*Association")
_YEAR = re.compile(r"\b(?:19|20)\d\d[a-z]?\b")
_OPENER = re.compile(
    r"The|This|These|There|We|Our|In|An?|As|To|For|It|One|Given|Since|When|While|Table|Figure"
)
_WHOLE_HEADING = re.compile(
    r"(?i)(?:introduction|conclusions?|discussion|(?:related|previous|future) work)\b"
)
_LINKS = {"a", "an", "and", "as", "by", "for", "from", "in", "of", "on", "the", "to", "vs.", "with", "&"}


def read_text(text: str) -> dict[str, Any]:
    text = repair("\n".join(text.splitlines())).replace("\\[", "[").replace("\\]", "]")
    lines = [" ".join(line.split()) for line in text.split("\n") if not line.strip().isdigit()]
    lengths = sorted(len(line) for line in lines if line) or [0]
    wrapped = lengths[len(lengths) * 9 // 10] < WRAPPED_WIDTH
    width = median(lengths[len(lengths) // 2 :]) if wrapped else None
    body, listed, after = _cut_references(lines)
    join, draft = Joiner(text), Draft()
    draft.entries = split_entries([line for line in listed if line], join)
    front = _add_sections(draft, body, width, join, appendix=False)
    _add_sections(draft, after, width, join, appendix=True)
    return _front_matter(front, draft, join) | draft.fields()


def _cut_references(lines: list[str]) -> tuple[list[str], list[str], list[str]]:
    """The body, the reference list, and the appendices after it."""
    cuts = []
    for index, line in enumerate(lines):
        if len(line) < 40 and REFERENCES.fullmatch(line):
            cuts.append((index, "", "", 3))
        elif found := _RUN_IN_REFERENCES.search(line):
            cuts.append((index, line[: found.start()], line[found.end() :], 1))
    # The word may also head a table or a later page of the list: take the first with a list behind it.
    scores = [
        w * min(5, 0.1 + len(_YEAR.findall(" ".join([rest, *lines[i + 1 : i + 40]]))))
        for i, _, rest, w in cuts
    ]
    late = [score * (1 if cut[0] > len(lines) / 3 else 0.2) for score, cut in zip(scores, cuts, strict=True)]
    if not any(late):
        return lines, [], []
    index, before, rest, _ = cuts[late.index(max(late))]
    listed = [rest, *lines[index + 1 :]]
    end = next(
        (i for i, line in enumerate(listed) if line[:1].isupper() and APPENDIX.match(line)), len(listed)
    )
    return [*lines[:index], before], listed[:end], listed[end:]


def _heading(lines: list[str], index: int, start: int, width: float | None) -> tuple[str, str, int]:
    """The heading that begins at this place, the text that runs on after it, and the lines that they use."""
    own, following = lines[index][start:], lines[index + 1] if index + 1 < len(lines) else ""
    broken = start and " " not in own and following and not NUMBERED.match(following)  # "2 Related" / "Work"
    if broken and _WHOLE_HEADING.fullmatch(own) and following[0].isupper():
        return own, "", 1
    if width:
        short = len(following) < 0.75 * width and not following.endswith((".", ":", ","))
        return (f"{own} {following}", "", 2) if broken and short else (own, "", 1)
    words = (f"{own} {following}" if broken else own).split()
    if len(words) < 9 and not words[-1].endswith((".", ":")):
        return " ".join(words), "", 1 + bool(broken)
    if (whole := _WHOLE_HEADING.match(joined := " ".join(words))) and joined[whole.end() :][:2].istitle():
        return whole[0], joined[whole.end() :].strip(), 1 + bool(broken)
    for end, word in enumerate(words[1:12], 1):
        before, after = words[end - 1], words[end + 1 : end + 2] or [""]
        sentence_case = before.islower() and before not in _LINKS
        opens = (
            _OPENER.fullmatch(word)
            or sentence_case
            or word[-1] == ","
            or (after[0].islower() and after[0] not in _LINKS)
        )
        if word[0].isdigit() or (word[0].isupper() and before not in _LINKS and opens):
            break
    else:
        end = 1  # no sentence begins anywhere near, so the first word is all there is
    return " ".join(words[:end]), " ".join(words[end:]), 1 + bool(broken)


def _find_headings(
    lines: list[str], width: float | None, appendix: bool
) -> dict[int, tuple[str | None, int, int]]:
    """By line: the number, where the words begin, and the level."""
    numbered, candidates, unnumbered = {}, [], {}
    for index, line in enumerate(lines):
        if (match := NUMBERED.match(line)) and line[match.end()].isupper():
            heading = _heading(lines, index, match.end(), width)[0]
            if len(heading) < 90 and sum(map(str.isdigit, heading)) < 4:
                weight = 1 + 2 * bool(USUAL.match(heading)) + 0.5 * heading.istitle() - 0.7 * ("," in heading)
                weight -= 0.8 * (heading.endswith((".", "-")) or len(heading) > 0.85 * (width or 90))
                numbered[index] = match
                candidates.append(Candidate(index, match[1], weight))
        elif line[:1].isupper() and (usual := USUAL.match(line) or APPENDIX.match(line)):
            rest = line[usual.end() :].lstrip(" .:")
            is_sentence = re.match(r"\w [a-z]", rest) and APPENDIX.match(line)  # "Appendix A shows"
            if not rest or (
                rest[0].isupper() and not is_sentence and (not width or len(line) < 0.75 * width)
            ):
                unnumbered[index] = (None, 0, 1)
    levels = count_upwards(candidates, lettered=appendix)
    if len(levels) > 2:  # then only back matter goes without a number
        last = max(levels)
        unnumbered = {index: found for index, found in unnumbered.items() if index > last}
    return unnumbered | {i: (numbered[i][1], numbered[i].end(), level) for i, level in levels.items()}


def _add_sections(
    draft: Draft, lines: list[str], width: float | None, join: Joiner, appendix: bool
) -> list[str]:
    """Return the lines before the first heading."""
    headings = _find_headings(lines, width, appendix)
    index = first = min(headings, default=len(lines))
    paragraph: list[str] = []
    while index < len(lines):
        line, used = lines[index], 1
        if index in headings:
            number, start, level = headings[index]
            _close(draft, paragraph, join)
            heading, line, used = _heading(lines, index, start, width)
            appendix = appendix or bool(APPENDIX.match(heading))
            draft.open_section(heading, number, level, appendix)
        if line and not (width and _FOOT.match(line, 0, MAX_IMPRINT_CHARS)):
            paragraph.append(line)
        ends = line.endswith((".", "?", "!")) and not line.endswith(("al.", "e.g.", "i.e."))
        if not line or (ends and (len(line) < 0.8 * width if width else len(line) > 400)):
            _close(draft, paragraph, join)
        index += used
    _close(draft, paragraph, join)
    return lines[:first]


def _close(draft: Draft, paragraph: list[str], join: Joiner) -> None:
    if paragraph:
        draft.add_paragraph(join(paragraph))
        paragraph.clear()


def _front_matter(lines: list[str], draft: Draft, join: Joiner) -> dict[str, Any]:
    """Text does not show where a title ends: it is the first line. A metadata table can give the real one."""
    lines = [line for line in lines if line]
    above = takewhile(lambda line: not _ABSTRACT.search(line), lines)
    title = next((line for line in above if not _IMPRINT.search(line, 0, MAX_IMPRINT_CHARS)), "")
    if len(title) >= MAX_TITLE_CHARS:  # then it is a paragraph
        title = ""
    text = join(lines)
    marked = _ABSTRACT.search(text, 0, 3000)
    rest = text[marked.end() :] if marked else text.removeprefix(title).strip()
    # Where the first heading was missed, the front matter runs on into the body.
    cut = len(rest) if len(rest) < 2500 else rest.rfind(". ", 0, 1200) + 1
    abstract, opening = (rest[:cut], rest[cut:].strip()) if marked else ("", rest)
    if opening and (len(opening) > 600 or not draft.sections):
        draft.open_section("", None, 1, False)
        draft.add_paragraph(opening)
        draft.sections.insert(0, draft.sections.pop())
    return {"title": title, "abstract": abstract}
